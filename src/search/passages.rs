//! Cuts a file into the passages that are ranked: paragraphs of prose, runs of code or rows, and the kinds of line in a log.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use regex::Regex;

use super::{
    fold::{Fold, template},
    query::{Counter, Hits},
    ranking::Ranking,
};
use crate::{
    base::text,
    documents::{Content, Fault, Passage, Place, Segment},
};

/// A shorter paragraph, such as a heading, joins the next.
const SHORTEST: usize = 160;
const LONGEST: usize = 1500;
/// The rows of a table stand alone, so fewer of them make a passage.
const LONGEST_OF_ROWS: usize = 500;

static TIME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("^.{0,60}[0-9]{2}:[0-9]{2}:[0-9]{2}").ok());
/// Words that mark a line as severe, with the bonus that each gives it. A word of the question is worth about 3 to 6.
const SEVERITIES: [(&[&str], f32); 3] = [
    (&["fatal", "panic", "critical", "emerg", "segfault", "severe"], 2.5),
    (&["error", "exception", "fail", "denied", "refused", "killed"], 1.5),
    (&["warn", "timeout", "timed out"], 0.8),
];

/// One file on its way into the ranking.
struct Cutter<'a, 'q> {
    name: &'a Arc<str>,
    counter: &'a mut Counter<'q>,
    ranking: &'a mut Ranking,
    /// The terms in the file's name, which count for each of its passages.
    in_name: Hits,
}

pub fn offer_all(
    name: &Arc<str>,
    segments: impl Iterator<Item = Result<Segment, Fault>>,
    counter: &mut Counter,
    ranking: &mut Ranking,
) {
    let path = Path::new(&**name);
    let in_name = counter.count(&path.file_stem().unwrap_or_default().to_string_lossy());
    let is_table = path
        .extension()
        .is_some_and(|extension| ["csv", "tsv"].iter().any(|table| extension.eq_ignore_ascii_case(table)));
    let mut cutter = Cutter { name, counter, ranking, in_name };
    let mut log = None;
    let mut header: Option<(Place, String)> = None;
    for (index, segment) in segments.enumerate() {
        // The file is reported as skipped, so its folded lines are not offered.
        let Ok(segment) = segment else { return };
        let (place, Content::Text(text)) = (segment.place, segment.content) else { continue };
        cutter.ranking.total_bytes += text.len() as u64;
        if index == 0 && matches!(place, Place::Line(_)) && !is_table && (name.ends_with(".log") || is_log(&text)) {
            log = Some(Fold::default());
        }
        let starts_table = match (&place, &header) {
            (Place::Row { sheet, .. }, Some((Place::Row { sheet: last, .. }, _))) => sheet != last,
            (place, None) => is_table || matches!(place, Place::Row { .. }),
            _ => false,
        };
        if starts_table {
            header = Some((place.clone(), text::clip(text.lines().next().unwrap_or_default(), 200)));
        }
        match &mut log {
            Some(fold) => cutter.fold_lines(fold, place, &text),
            None => cutter.offer_paragraphs(place, &text, header.as_ref().map(|(_, columns)| columns.as_str())),
        }
    }
    log.iter_mut().for_each(|fold| cutter.offer_groups(fold));
}

/// Most of its first lines start with a time.
fn is_log(start: &str) -> bool {
    let lines: Vec<&str> = start.lines().filter(|line| !line.trim().is_empty()).take(50).collect();
    let is_timed = |line: &str| {
        line.len() < 2 * LONGEST && line.contains(':') && TIME.as_ref().is_some_and(|time| time.is_match(line))
    };
    lines.len() >= 10 && 2 * lines.iter().filter(|line| is_timed(line)).count() > lines.len()
}

impl Cutter<'_, '_> {
    /// `columns` is a table's first row, without which its other rows mean little.
    fn offer_paragraphs(&mut self, mut place: Place, mut rest: &str, columns: Option<&str>) {
        while !rest.is_empty() {
            let blank = rest.len() - rest.trim_start_matches('\n').len();
            place = place.after(&rest[..blank]);
            rest = &rest[blank..];
            let passage;
            (passage, rest) =
                rest.split_at(passage_length(rest, if columns.is_some() { LONGEST_OF_ROWS } else { LONGEST }));
            let mut hits = self.counter.count(passage);
            if hits.words > 0 {
                self.in_name.counts.iter().for_each(|(term, _)| hits.add_term(*term));
                self.ranking.offer(&hits, 0.0, || {
                    let tag = columns.map(|columns| format!("{}, under: {columns}", place.to_string().trim()));
                    Passage { name: self.name.clone(), place: place.clone(), text: passage.to_owned(), tag }
                });
            }
            place = place.after(passage);
        }
    }

    /// Lines fold together only if they hold the same terms, so the line with the id that was asked for stands alone.
    fn fold_lines(&mut self, fold: &mut Fold<Hits>, mut place: Place, text: &str) {
        for line in text.split_inclusive('\n') {
            if line.len() > 2 * LONGEST {
                self.offer_paragraphs(place.clone(), line, None);
            } else if !line.trim().is_empty() {
                let hits = self.counter.count(line);
                let key = hits.counts.iter().fold(template(line), |key, (term, _)| key.with(*term));
                fold.add(key, &place, line.trim_end(), || hits);
            }
            place = place.after(line);
        }
        if fold.is_full() {
            self.offer_groups(fold);
        }
    }

    /// After the lines that the question names come the severe ones, and then the rare ones.
    fn offer_groups(&mut self, fold: &mut Fold<Hits>) {
        for mut group in fold.take() {
            let lower = group.text.to_ascii_lowercase();
            let mut hits = std::mem::take(&mut group.noted);
            let severity = SEVERITIES.iter().find(|(words, _)| words.iter().any(|word| lower.contains(word)));
            let bonus = severity.map_or(0.0, |(_, bonus)| *bonus) + 0.5 / group.count as f32;
            self.in_name.counts.iter().for_each(|(term, _)| hits.add_term(*term));
            self.ranking.offer(&hits, bonus, || group.into_passage(self.name.clone()));
        }
    }
}

/// A passage ends with its paragraph. One that would be too long ends with a sentence, or else with a line or a word.
fn passage_length(text: &str, longest: usize) -> usize {
    let start = &text[..text.floor_char_boundary(longest)];
    let mut line_ends = memchr::memchr_iter(b'\n', start.as_bytes());
    if let Some(end) = line_ends.find(|end| *end >= SHORTEST && text.as_bytes().get(end + 1) == Some(&b'\n')) {
        return end + 1;
    }
    if start.len() == text.len() {
        return text.len();
    }
    let sentence = text::sentence_ends(start).next_back();
    let line = start.rfind('\n').map(|at| at + 1);
    let ends = if longest == LONGEST { [sentence, line] } else { [line, sentence] };
    ends.into_iter()
        .chain([start.rfind(' ').map(|at| at + 1)])
        .flatten()
        .find(|end| *end > longest / 4)
        .unwrap_or(start.len())
}
