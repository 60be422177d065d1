//! Cuts a file into the units that are compared: sentences, headings, the items of lists, rows and
//! lines of code.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::pages;
use crate::{
    base::{limits, media::extension, strings::one_line},
    tables::delimited::{self, Dialect},
    text::{Content, Fault, Place, Segments, cutting},
};

/// The text of these is wrapped prose. In any other text file a line is a unit.
const PROSE: [&str; 10] = [
    "", "txt", "text", "md", "markdown", "mdx", "rst", "adoc", "tex", "org",
];
/// A longer stretch with no end of a sentence is a list of lines.
const LONGEST_SENTENCE: usize = 1500;
const RUNNING_SECTIONS: [&str; 3] = ["Header", "Footer", "Headers and footers"];

#[derive(Default)]
pub struct Units {
    pub(super) all: Vec<Unit>,
    /// The keys of the running headers and page numbers that were left out.
    running: HashSet<String>,
    /// The lines of the paragraph that is being read.
    paragraph: Vec<(Place, String)>,
}

pub struct Unit {
    /// On one line.
    pub text: String,
    /// What is left of it without its layout.
    pub key: String,
    pub place: Place,
    /// Wrapping may have added a hyphen to it, or taken one away.
    pub may_be_hyphenated: bool,
}

impl Units {
    /// `name` tells prose from tables and code.
    pub fn read(name: &str, segments: Segments) -> Result<Self, Fault> {
        let mut units = Self::default();
        let mut texts = Vec::new();
        let mut bytes = 0;
        for segment in segments {
            let segment = segment?;
            let Content::Text(text) = segment.content else {
                continue;
            };
            bytes += text.len();
            if bytes > limits::COMPARED_BYTES {
                return Err(Fault::too_large(
                    "for comparing, its text",
                    limits::COMPARED_BYTES,
                ));
            }
            match &segment.place {
                Place::Section(title)
                    if segment.heading_level.is_none() && RUNNING_SECTIONS.contains(&&**title) =>
                {
                    units.running.extend(text.lines().map(key_of));
                }
                _ => texts.push((segment.place, text)),
            }
        }
        let extension = extension(name.trim_end_matches(".gz"));
        if ["csv", "tsv"].contains(&extension.as_str()) {
            units.add_rows(texts, (extension == "tsv").then_some(b'\t'))?;
            return Ok(units);
        }
        units
            .running
            .extend(pages::remove_running_lines(&mut texts));
        for (place, text) in texts {
            let are_lines = matches!(place, Place::Row { .. })
                || matches!(place, Place::Line(_)) && !PROSE.contains(&extension.as_str());
            units.add_text(place, &text, are_lines);
        }
        units.end_paragraph();
        Ok(units)
    }

    pub(super) fn is_running(&self, text: &str) -> bool {
        !self.running.is_empty() && self.running.contains(&key_of(text))
    }

    /// Its rows read as those of a sheet or a Word table do.
    fn add_rows(
        &mut self,
        texts: Vec<(Place, String)>,
        delimiter: Option<u8>,
    ) -> Result<(), Fault> {
        let dialect = Dialect::sniff(texts.first().map_or("", |(_, text)| text), delimiter);
        for row in delimited::rows(texts.into_iter().map(|(_, text)| Ok(text)), dialect) {
            let row = row?;
            let cells: Vec<&str> = row.cells().collect();
            self.add_row(
                Place::Row {
                    sheet: None,
                    row: row.number,
                },
                &cells.join(" | "),
            );
        }
        Ok(())
    }

    /// A sentence goes on over the end of a page, and of a text file's segment.
    fn add_text(&mut self, mut place: Place, text: &str, are_lines: bool) {
        let is_page = matches!(place, Place::Page(_));
        if !is_page && !matches!(place, Place::Line(_)) {
            self.end_paragraph();
        }
        for line in if is_page { text.trim() } else { text }.split_inclusive('\n') {
            let words = line.trim();
            if words.contains("| ") || words.starts_with('|') {
                self.add_row(place.clone(), words);
            } else if are_lines {
                self.add(place.clone(), words);
            } else if words.is_empty() || is_rule(words) {
                self.end_paragraph();
            } else if let Some(heading) = words.trim_start_matches('#').strip_prefix(' ') {
                self.end_paragraph();
                self.add(place.clone(), heading.trim_end_matches(['#', ' ']));
            } else if let Some(item) = ["- ", "* ", "+ ", "• "]
                .iter()
                .find_map(|bullet| words.strip_prefix(bullet))
            {
                self.end_paragraph();
                self.paragraph.push((place.clone(), one_line(item)));
            } else {
                self.paragraph.push((place.clone(), one_line(words)));
            }
            place = place.after(line);
        }
    }

    fn add_row(&mut self, place: Place, line: &str) {
        self.end_paragraph();
        // Markdown has a bar at each end of a row, and other formats have none.
        let inner = line
            .strip_prefix('|')
            .and_then(|rest| rest.strip_suffix('|'))
            .unwrap_or(line);
        if !is_rule(inner) {
            self.add(place, inner.trim_end_matches(['|', ' ']));
        }
    }

    fn end_paragraph(&mut self) {
        let lines = std::mem::take(&mut self.paragraph);
        let mut text = String::new();
        let mut starts = Vec::new();
        for (_, line) in &lines {
            starts.push(text.len());
            text.extend([line, " "]);
        }
        let mut start = 0;
        for end in cutting::sentence_ends(&text).chain([text.len()]) {
            let first = starts
                .partition_point(|line| *line <= start)
                .saturating_sub(1);
            if end - start > LONGEST_SENTENCE {
                for line in first + 1..starts.partition_point(|line| *line < end) {
                    self.add(lines[line - 1].0.clone(), &text[start..starts[line]]);
                    start = starts[line];
                }
            }
            if start < end {
                let line = starts.partition_point(|line| *line <= start) - 1;
                self.add(lines[line].0.clone(), &text[start..end]);
            }
            start = end;
        }
    }

    fn add(&mut self, place: Place, text: &str) {
        let text = one_line(text);
        let key = key_of(&text);
        if !key.is_empty() {
            let may_be_hyphenated = matches!(place, Place::Page(_)) || text.contains("- ");
            self.all.push(Unit {
                text,
                key,
                place,
                may_be_hyphenated,
            });
        }
    }
}

/// A line under a heading or a table's header, or between two parts of a text.
fn is_rule(line: &str) -> bool {
    line.contains("---") && line.chars().all(|sign| "-|: ".contains(sign))
        || line.len() > 2 && line.bytes().all(|sign| sign == b'=')
}

/// `text` without its spaces, and without the hyphens inside its words. A space between two digits
/// stays.
pub fn key_of(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    let mut has_space = false;
    let mut has_hyphen = false;
    for character in text.nfc() {
        match character {
            '\u{AD}' | '\u{200B}' | '\u{FEFF}' => continue,
            _ if character.is_whitespace() => {
                has_space = true;
                continue;
            }
            '-' | '\u{2010}' | '\u{2011}'
                if !has_hyphen && !has_space && key.ends_with(char::is_alphabetic) =>
            {
                has_hyphen = true;
                continue;
            }
            _ if has_hyphen && !character.is_alphabetic() => key.push('-'),
            _ if has_space
                && character.is_ascii_digit()
                && key.ends_with(|last: char| last.is_ascii_digit()) =>
            {
                key.push(' ')
            }
            _ => {}
        }
        key.push(match character {
            '‘' | '’' => '\'',
            '“' | '”' => '"',
            other => other,
        });
        (has_space, has_hyphen) = (false, false);
    }
    key
}
