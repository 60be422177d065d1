//! The quotes of a reply: what it puts in quotation marks. Each must be the source's own words.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    negation,
    source::Source,
    wording::Wording,
    words,
    words::{PASSAGE, Stretch, WHOLE_LINE, Word},
};
use crate::{contract::results::Evidence, text::cutting};

/// This bounds the work for a reply that repeats itself.
const MOST_QUOTES: usize = 200;
/// How many words an ellipsis may stand for, beside a part that is too short to count alone.
const LONGEST_CUT: usize = 80;

static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"“[^”]+”|„[^“”]+[“”]|«[^»]+»|「[^」]+」|\B"[^"\n]+""#).expect("a valid pattern")
});
/// The label that the model was shown above a passage, which it may copy too.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^.?\s*\[[^\]\n]*(?:lines?|page|slide|row|sheet|section) [^\]\n]*\]")
        .expect("a valid pattern")
});

/// One line of what stands in quotation marks, or one long sentence of it.
pub struct Quote {
    pub bytes: Range<usize>,
    /// The reply's words between its ellipses.
    parts: Vec<Range<usize>>,
    pub is_verified: bool,
    /// Empty for a quote that is too short to show anything.
    pub evidence: Vec<Evidence>,
}

/// The bytes of `reply` that are in quotation marks.
pub fn marked(reply: &str) -> impl Iterator<Item = Range<usize>> {
    QUOTED.find_iter(reply).map(|found| found.range())
}

/// `words` are those of `reply`.
pub fn all(reply: &str, words: &[Word]) -> Vec<Quote> {
    let mut quotes = Vec::new();
    for bytes in marked(reply) {
        let start = bytes.start
            + LABEL
                .find(&reply[bytes.clone()])
                .map_or(0, |label| label.end());
        let count = quotes.len();
        split(
            reply,
            words,
            words::within(words, &(start..bytes.end)),
            &mut quotes,
        );
        // A lone quote is listed with its own punctuation.
        if let [only] = &mut quotes[count..] {
            only.bytes = bytes;
        }
    }
    quotes.truncate(MOST_QUOTES);
    quotes
}

/// Lines, and long sentences or parts, may come from different places. A short part must be near
/// its neighbour.
fn split(reply: &str, words: &[Word], all: Range<usize>, quotes: &mut Vec<Quote>) {
    let mut parts = Vec::new();
    let mut quote_start = all.start;
    let mut part_start = all.start;
    for next in all.start + 1..=all.end {
        let is_last = next == all.end || words[next].starts_line;
        let gap = if is_last {
            ""
        } else {
            &reply[words[next - 1].bytes.end..words[next].bytes.start]
        };
        let is_cut = gap.contains('…') || gap.contains("...");
        let is_break = is_cut
            || cutting::sentence_ends(gap).next().is_some() && words[next - 1].bytes.len() > 2;
        let ends_quote = is_last
            || is_break && is_long(&words[quote_start..next]) && is_long(&words[next..all.end]);
        if is_cut || ends_quote {
            parts.push(part_start..next);
            part_start = next;
        }
        if ends_quote {
            let bytes = words[quote_start].bytes.start..words[next - 1].bytes.end;
            quotes.push(Quote {
                bytes,
                parts: std::mem::take(&mut parts),
                is_verified: false,
                evidence: Vec::new(),
            });
            quote_start = next;
        }
    }
}

fn is_long(words: &[Word]) -> bool {
    words::weight(&words[..words.len().min(PASSAGE)]) >= PASSAGE
}

impl Quote {
    /// Its positions among the reply's words.
    pub fn words(&self) -> Range<usize> {
        self.parts[0].start..self.parts[self.parts.len() - 1].end
    }

    pub fn look_up(&mut self, reply: &str, words: &[Word], source: &Source) {
        if !self.evidence.is_empty() {
            return;
        }
        let wording = |part: &Range<usize>| Wording {
            text: reply,
            words: &words[part.clone()],
            may_lose_articles: true,
        };
        let parts: Vec<Wording> = self.parts.iter().map(wording).collect();
        let weight = words::weight(&words[self.words()]);
        for start in parts[0].starts(source) {
            let Some(found) = find_in_order(&parts, source, start) else {
                continue;
            };
            let whole = start..found[found.len() - 1].end;
            let in_reply = Stretch {
                text: reply,
                words,
                range: self.words(),
            };
            let in_source = Stretch {
                text: source.text(),
                words: &source.words,
                range: whole.clone(),
            };
            // A name or a term stands in the source whatever is said of it.
            if weight >= PASSAGE && words::differ_around(&in_reply, &in_source) {
                continue;
            }
            self.is_verified = true;
            let is_line = weight >= WHOLE_LINE && source.is_whole_line(whole.clone());
            if weight >= PASSAGE || is_line || source.is_row(whole) {
                self.evidence = found
                    .into_iter()
                    .map(|part| source.cite(source.bytes_of(part)))
                    .collect();
                return;
            }
        }
    }
}

/// Where each part stands, if the first is at `start` and each cut is within a sentence and hides
/// no negation.
fn find_in_order(parts: &[Wording], source: &Source, start: usize) -> Option<Vec<Range<usize>>> {
    let text = source.text();
    let mut found = vec![parts[0].at(source, start)?];
    for part in &parts[1..] {
        let from = found[found.len() - 1].end;
        let next = (from..source.words.len().min(from + LONGEST_CUT))
            .find_map(|start| part.at(source, start))?;
        let gap = &text[source.words[from - 1].bytes.end..source.words[next.start].bytes.start];
        let mut cut = source.words[from..next.start].iter();
        let hides_negation =
            cut.any(|word| word.is_negation(text) || negation::is_exception(word.of(text)));
        if hides_negation || cutting::sentence_ends(gap).next().is_some() {
            return None;
        }
        found.push(next);
    }
    Some(found)
}
