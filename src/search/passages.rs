//! Cuts a file into the passages that are ranked: paragraphs of prose, runs of code or rows, and
//! the kinds of line in a log.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use regex::Regex;

use super::{
    counter::{Counter, Hits},
    fold::{Fold, Totals},
    scoring::PassageFacts,
};
use crate::text::{
    Content, Fault, Label, Ocr, Passage, Place, Segment, TableHeads, cutting, outline::Outline,
};

/// A shorter paragraph, such as a heading, joins the next. Runs of spaces do not count towards
/// these lengths.
const SHORTEST: usize = 400;
const LONGEST: usize = 1000;
/// The rows of a table stand alone, so fewer of them make a passage.
const LONGEST_OF_ROWS: usize = 500;
const OVERLAP_BYTES: usize = 90;
const LONGEST_LOG_LINE: usize = 3000;

static TIME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("^.{0,60}[0-9]{2}:[0-9]{2}:[0-9]{2}").expect("a valid pattern"));
/// Words that mark a line as severe, with the bonus that each gives it. A word of the question is
/// worth about 3 to 6.
const SEVERITIES: [(&[&str], f32); 3] = [
    (
        &["fatal", "panic", "critical", "emerg", "segfault", "severe"],
        2.5,
    ),
    (
        &["error", "exception", "fail", "denied", "refused", "killed"],
        1.5,
    ),
    (&["warn", "timeout", "timed out"], 0.8),
];

pub type Take<'a> = &'a mut dyn FnMut(Passage, PassageFacts);

/// One file while it is cut.
struct Cutter<'a, 'q> {
    name: &'a Arc<str>,
    counter: &'a mut Counter<'q>,
    outline: Outline,
    heads: TableHeads,
    /// Of the segment that is being cut.
    ocr: Ocr,
    /// Of the values in a log. None once groups were given early, since the counts would then fall
    /// short.
    totals: Option<Totals>,
    take: Take<'a>,
}

/// Gives the size of the file's text.
pub fn cut(
    name: &Arc<str>,
    segments: impl Iterator<Item = Result<Segment, Fault>>,
    is_log: bool,
    counter: &mut Counter,
    take: Take,
) -> Result<u64, Fault> {
    let extension = Path::new(&**name).extension().unwrap_or_default();
    let is_table = ["csv", "tsv"]
        .iter()
        .any(|table| extension.eq_ignore_ascii_case(table));
    let mut cutter = Cutter {
        name,
        counter,
        outline: Outline::new(name),
        heads: TableHeads::new(name),
        ocr: None,
        totals: Some(Totals::default()),
        take,
    };
    let mut log = is_log.then(Fold::default);
    let mut bytes = 0;
    for segment in segments {
        let Segment {
            place,
            content: Content::Text(text),
            heading_level,
            ocr,
            ..
        } = segment?
        else {
            continue;
        };
        cutter.ocr = ocr;
        if let Some(level) = heading_level {
            cutter
                .outline
                .enter_section(level, text.lines().next().unwrap_or_default());
        }
        if bytes == 0
            && matches!(place, Place::Line(_))
            && !is_table
            && (extension == "log" || looks_like_log(&text))
        {
            log = Some(Fold::default());
        }
        bytes += text.len() as u64;
        let are_rows = is_table || matches!(place, Place::Row { .. });
        match &mut log {
            Some(fold) => cutter.fold_lines(fold, place, &text),
            None => cutter.cut_paragraphs(
                place,
                &text,
                if are_rows { LONGEST_OF_ROWS } else { LONGEST },
            ),
        }
    }
    if let Some(fold) = &mut log {
        cutter.give_groups(fold);
    }
    Ok(bytes)
}

/// Most of its first lines start with a time.
fn looks_like_log(start: &str) -> bool {
    let lines: Vec<&str> = start
        .lines()
        .filter(|line| !line.trim().is_empty())
        .take(50)
        .collect();
    let is_timed =
        |line: &str| line.len() < LONGEST_LOG_LINE && line.contains(':') && TIME.is_match(line);
    lines.len() >= 10 && 2 * lines.iter().filter(|line| is_timed(line)).count() > lines.len()
}

impl Cutter<'_, '_> {
    fn cut_paragraphs(&mut self, mut place: Place, mut rest: &str, longest: usize) {
        let fields = place.fields();
        let section = fields.section.or(fields.sheet).unwrap_or_default();
        while !rest.is_empty() {
            let blank = rest.len() - rest.trim_start_matches('\n').len();
            place = place.after(&rest[..blank]);
            rest = &rest[blank..];
            let (text, after) = rest.split_at(cutting::next_passage(
                rest,
                SHORTEST..longest,
                longest == LONGEST_OF_ROWS,
            ));
            let passed;
            (passed, rest) = rest.split_at(text.len() - overlap(text, after));

            self.outline.arrive_at(text);
            let head = self.heads.pass(&place, text);
            let own = self.counter.count(text);
            if own.words > 0 {
                let titles = self
                    .outline
                    .titles()
                    .chain([section.as_str()])
                    .collect::<Vec<_>>()
                    .join(" ");
                let facts = PassageFacts {
                    own,
                    in_titles: self.counter.count(&titles),
                    bonus: 0.0,
                };
                // A table's rows mean little without its header.
                let header = if self.outline.is_code() {
                    None
                } else {
                    head.header_of_first_row(text)
                };
                let above = header.map(|header| header.replace('\n', " "));
                let above = above.as_deref().or(self.outline.innermost());
                let label = match above {
                    Some(above) => Label::under(&place, above),
                    None => Label::Heading,
                };
                let passage = Passage {
                    label,
                    head,
                    ocr: self.ocr.clone(),
                    ..Passage::new(self.name.clone(), place.clone(), text.to_owned())
                };
                (self.take)(passage, facts);
            }
            self.outline.pass(text);
            place = place.after(passed);
        }
    }

    /// Lines fold together only if they hold the same terms, so the line with the id that was asked
    /// for stands alone.
    fn fold_lines(&mut self, fold: &mut Fold<Hits>, mut place: Place, text: &str) {
        for line in text.split_inclusive('\n') {
            if line.len() > LONGEST_LOG_LINE {
                self.cut_paragraphs(place.clone(), line, LONGEST);
            } else if !line.trim().is_empty() {
                let hits = self.counter.count(line);
                fold.add(
                    line.trim_end(),
                    &place,
                    hits.terms(),
                    self.totals.as_mut(),
                    || hits.clone(),
                );
            }
            place = place.after(line);
        }
        if fold.is_full() {
            self.totals = None;
            self.give_groups(fold);
        }
    }

    /// After the lines that the question names come the severe ones, and then the rare ones.
    fn give_groups(&mut self, fold: &mut Fold<Hits>) {
        let totals = self.totals.take().unwrap_or_default();
        for mut group in fold.take() {
            let lower = group.text.to_ascii_lowercase();
            let severity = SEVERITIES
                .iter()
                .find(|(words, _)| words.iter().any(|word| lower.contains(word)));
            let bonus = severity.map_or(0.0, |(_, bonus)| *bonus) + 0.5 / group.count as f32;
            let mut own = std::mem::take(&mut group.noted);
            // A group holds a term as often as all its lines do, so the usual case outranks the odd
            // one.
            for (_, count) in &mut own.counts {
                *count = count.saturating_mul(group.count.ilog2() as u8 + 1);
            }
            (self.take)(
                group.into_passage(self.name.clone(), &totals, "this file"),
                PassageFacts {
                    own,
                    bonus,
                    ..PassageFacts::default()
                },
            );
        }
    }
}

/// How much of the end of `text` the next passage starts with. A cut amid letters may be inside a
/// word.
fn overlap(text: &str, rest: &str) -> usize {
    if !text.ends_with(char::is_alphanumeric) || !rest.starts_with(char::is_alphanumeric) {
        return 0;
    }
    text.len()
        - text.ceil_char_boundary(text.len().saturating_sub(OVERLAP_BYTES).max(text.len() / 2))
}
