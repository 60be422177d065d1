//! Text as a row of words, so that a quote can be matched whatever its case, spacing and punctuation.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use crate::{
    base::{fingerprint::QuickHash, text},
    contract::results::{Evidence, Verbatim},
    documents::Passage,
};

/// A word's weight. A letter of a script without spaces counts as a word of its own, with a lower weight.
pub const WORD: usize = 10;
const UNSPACED_LETTER: usize = 6;
const QUOTE_CHARACTERS: usize = 300;

pub struct Word {
    pub hash: QuickHash,
    pub bytes: Range<usize>,
    pub weight: usize,
    pub has_digit: bool,
    pub starts_line: bool,
    /// A line end, a quotation mark or a colon comes before it.
    pub starts_phrase: bool,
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
            });
            starts_line = false;
            starts_phrase = false;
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

impl<'a> Source<'a> {
    pub fn new(passage: &'a Passage) -> Self {
        Self { passage, words: split(passage.text.as_str()) }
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
