//! Gives every line that matches a pattern, a page at a time. All the files are counted for each
//! page.

use regex::Regex;

use crate::{
    base::strings,
    contract::{
        error::Result,
        results::{JobReport, ReadPassage, ReadResult},
    },
    delegate::{
        allowance::Allowance,
        input::survey::{Input, Survey, Vision, Visited},
        task::Task,
    },
    documents::Shape,
    search::Matcher,
    text::{Content, Fault, Passage, Segment, Segments},
    workspace::Selection,
};

/// Of a longer line, a host gets only this much around its first match.
const LONGEST_LINE: usize = 2000;

#[derive(Clone)]
struct Page<'a> {
    pattern: &'a Regex,
    around: usize,
    allowance: Allowance,
    /// The lines so far, those before the page included.
    lines: u64,
    offset: u64,
    next_offset: Option<u64>,
    matches: u64,
    matched_files: u64,
}

/// `offset` counts the lines that are given, those around a match included.
pub fn find(
    task: &Task,
    selection: Selection,
    pattern: &Regex,
    around: usize,
    offset: u64,
    allowance: Allowance,
) -> Result<ReadResult> {
    let mut page = Page {
        pattern,
        around,
        allowance,
        lines: 0,
        offset,
        next_offset: None,
        matches: 0,
        matched_files: 0,
    };
    let mut passages = Vec::new();
    let survey = Survey::take(
        &task.opener(Shape::Text)?,
        selection,
        Vision::Off("only text is searched"),
        |_, input, segments| {
            // A file that turns out to be damaged is skipped, and so must not count.
            let mut with_file = page.clone();
            passages.extend(with_file.add_file(input, segments)?);
            page = with_file;
            Ok(Visited {
                tokens: 0,
                is_enough: false,
            })
        },
    )?;
    Ok(ReadResult {
        passages: Some(passages),
        matches: Some(page.matches),
        matched_files: Some(page.matched_files),
        job_report: JobReport {
            next_offset: page.next_offset,
            ..survey.report()
        },
        ..ReadResult::default()
    })
}

impl Page<'_> {
    fn add_file(&mut self, input: &Input, segments: Segments) -> Result<Vec<ReadPassage>, Fault> {
        let mut matcher = Matcher::new(input.name.clone(), self.pattern.clone(), self.around);
        let mut passages = Vec::new();
        let mut matches = 0;
        for segment in segments {
            let Segment {
                place,
                content: Content::Text(text),
                ocr,
                ..
            } = segment?
            else {
                continue;
            };
            let found = matcher.find(&place, &text);
            matches += found.len() as u64;
            if self.next_offset.is_none() {
                for line in matcher.lines(&place, &text, &found) {
                    self.add_line(
                        Passage {
                            ocr: ocr.clone(),
                            ..line
                        },
                        &mut passages,
                    );
                }
            }
        }
        self.matches += matches;
        self.matched_files += u64::from(matches > 0);
        Ok(passages)
    }

    fn add_line(&mut self, line: Passage, passages: &mut Vec<ReadPassage>) {
        self.lines += 1;
        if self.lines <= self.offset || self.next_offset.is_some() {
            return;
        }
        let passage = ReadPassage {
            path: (*line.name).into(),
            text: self.shortened(&line.text),
            header: line.head.header_of(line.text.trim_end()),
            context: None,
            ocr: line.ocr.is_some().then_some(true),
            place: line.place.fields(),
        };
        // Lines that follow each other share a passage, which saves the tokens of its fields.
        let last = passages.last_mut().filter(|last| {
            let next_line = last
                .place
                .line
                .map(|first| first + last.text.matches('\n').count() as u64);
            next_line.is_some() && next_line == passage.place.line && last.header == passage.header
        });
        match last {
            Some(last) if self.allowance.take(&passage.text) => last.text += &passage.text,
            None if self.allowance.take(&passage) => passages.push(passage),
            _ => self.next_offset = Some(self.lines - 1),
        }
    }

    fn shortened(&self, line: &str) -> String {
        if line.len() <= LONGEST_LINE || !self.allowance.is_paged() {
            return line.to_owned();
        }
        let found = self.pattern.find(line).map_or(0, |found| found.start());
        let start = line.floor_char_boundary(found.saturating_sub(LONGEST_LINE / 8));
        // It starts and ends between words if it can, which keeps an API key in one piece for
        // redaction.
        let start = match line[start..found].find(' ') {
            Some(space) if start > 0 => start + space,
            _ => start,
        };
        let mark = if start > 0 { "…" } else { "" };
        format!(
            "{mark}{}\n",
            strings::clip(line[start..].trim_end(), LONGEST_LINE / 2)
        )
    }
}
