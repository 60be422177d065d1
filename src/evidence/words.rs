//! Text as a row of words, so that a quote can be matched whatever its case, spacing and punctuation.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::negation;
use crate::{
    base::{fingerprint::QuickHash, text},
    contract::results::{Evidence, Verbatim},
    documents::Passage,
};

/// A word's weight. A letter of a script without spaces counts as a word of its own, with a lower weight.
pub const WORD: usize = 10;
const UNSPACED_LETTER: usize = 6;
/// How many words before a quote a negation can stand, and still turn it around.
const NEGATION_REACH: usize = 3;
const QUOTE_CHARACTERS: usize = 300;

pub struct Word {
    pub hash: QuickHash,
    pub bytes: Range<usize>,
    pub weight: usize,
    pub has_digit: bool,
    pub starts_line: bool,
    /// A line end, a quotation mark or a colon comes before it.
    pub starts_phrase: bool,
    /// Punctuation that ends a clause comes before it.
    pub starts_clause: bool,
}

/// A passage of the source, ready to be searched.
pub struct Source<'a> {
    pub passage: &'a Passage,
    pub words: Vec<Word>,
}

pub fn split(text: &str) -> Vec<Word> {
    let mut words = Vec::<Word>::new();
    let mut is_open = false;
    let mut starts_line = true;
    let mut starts_phrase = true;
    let mut starts_clause = true;
    for (at, character) in text.char_indices() {
        let end = at + character.len_utf8();
        let is_digit_at = |index: usize| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
        // A number stays whole, so that 1,234 does not match the start of 1,234,000.
        let joins_digits = is_open && matches!(character, '.' | ',' | ':') && is_digit_at(at - 1) && is_digit_at(end);
        let is_mark = !character.is_ascii() && is_combining_mark(character);
        if !(character.is_alphanumeric() || joins_digits || is_mark) {
            starts_line |= character == '\n';
            starts_phrase |=
                matches!(character, '\n' | ':' | '"' | '“' | '”' | '«' | '»' | '「' | '」' | '`' | '[' | ']');
            starts_clause |= ".,;:!?|。，、；：！？".contains(character);
            is_open = false;
            continue;
        }
        let is_unspaced = text::is_unspaced(character);
        if (!is_open || is_unspaced) && (!is_mark || words.is_empty()) {
            let weight = if is_unspaced { UNSPACED_LETTER } else { WORD };
            words.push(Word {
                hash: QuickHash::EMPTY,
                bytes: at..end,
                weight,
                has_digit: false,
                starts_line,
                starts_phrase,
                starts_clause,
            });
            starts_line = false;
            starts_phrase = false;
            starts_clause = false;
        }
        if let Some(word) = words.last_mut() {
            decompose_compatible(character, |part| word.hash = part.to_lowercase().fold(word.hash, QuickHash::with));
            word.bytes.end = end;
            word.has_digit = word.has_digit || character.is_numeric();
        }
        is_open = !is_unspaced;
    }
    words
}

impl Word {
    /// `text` is what the word was split from.
    pub fn is_negation(&self, text: &str) -> bool {
        negation::is_negation(&text[..self.bytes.start], &text[self.bytes.clone()], &text[self.bytes.end..])
    }
}

/// Whether a negation stands just before `range` of the words, and whether one stands just after it, in the same clause.
pub fn negations_around(text: &str, words: &[Word], range: Range<usize>) -> [bool; 2] {
    let is_joined = |index: usize| words.get(index).is_some_and(|word| !word.starts_clause);
    let mut before = (0..range.start).rev().take(NEGATION_REACH).take_while(|index| is_joined(index + 1));
    [
        before.any(|index| words[index].is_negation(text)),
        is_joined(range.end) && !words[range.end].starts_line && words[range.end].is_negation(text),
    ]
}

impl<'a> Source<'a> {
    pub fn new(passage: &'a Passage) -> Self {
        Self { passage, words: split(passage.text.as_str()) }
    }

    /// Whether these words are a whole row of a table.
    pub fn is_row(&self, words: Range<usize>) -> bool {
        let is_whole_line =
            self.words[words.start].starts_line && self.words.get(words.end).is_none_or(|next| next.starts_line);
        let line = &self.passage.text[self.words[words.start].bytes.start..self.words[words.end - 1].bytes.end];
        is_whole_line && !line.contains('\n') && (line.contains(['|', '\t', ',', ';']) || line.contains("  "))
    }

    pub fn cite_words(&self, words: Range<usize>) -> Evidence {
        self.cite(self.words[words.start].bytes.start..self.words[words.end - 1].bytes.end)
    }

    /// The source's own text at `bytes`. It is widened to whole sentences where they fit, so that it can be judged alone.
    pub fn cite(&self, bytes: Range<usize>) -> Evidence {
        let text = self.passage.text.as_str();
        let fits = |range: Range<usize>| text[range].chars().nth(QUOTE_CHARACTERS).is_none();
        let from = text.floor_char_boundary(bytes.start.saturating_sub(4 * QUOTE_CHARACTERS));
        let before = &text[from..bytes.start];
        let after = &text[bytes.end..text.floor_char_boundary(bytes.end + 4 * QUOTE_CHARACTERS)];
        let start =
            from + text::sentence_ends(before).next_back().max(before.rfind('\n').map(|at| at + 1)).unwrap_or(0);
        let end = bytes.end + text::sentence_ends(after).take(1).chain(after.find('\n')).min().unwrap_or(after.len());
        let start = if fits(start..bytes.end) { start } else { bytes.start };
        let quote: String = text[start..end].trim().chars().take(QUOTE_CHARACTERS).collect();
        let place = self.passage.place.after(&text[..start]).fields();
        Evidence { path: Verbatim(self.passage.name.to_string()), quote, field: None, place }
    }
}
