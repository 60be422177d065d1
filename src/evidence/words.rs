//! Text as a row of words, so that a quote can be matched whatever its case, spacing and
//! punctuation.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::negation;
use crate::{base::fingerprint::QuickHash, text::words::is_unspaced};

/// A word's weight. A letter of a script without spaces counts as a word of its own, with a lower
/// weight.
pub const WORD: usize = 10;
const UNSPACED_LETTER: usize = 6;
/// How many words before a quote a negation can stand, and still turn it around.
const NEGATION_REACH: usize = 3;
/// The least weight of a quote that counts as evidence. One that is a whole line of the source may
/// be shorter.
pub const PASSAGE: usize = 5 * WORD - 2;
pub const WHOLE_LINE: usize = 3 * WORD;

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

/// Some of a text's words, among the others.
pub struct Stretch<'a> {
    pub text: &'a str,
    pub words: &'a [Word],
    pub range: Range<usize>,
}

/// The words of `text`. A number with its points and commas is one.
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
        let joins_digits = is_open
            && matches!(character, '.' | ',' | ':')
            && is_digit_at(at - 1)
            && is_digit_at(end);
        let is_mark = !character.is_ascii() && is_combining_mark(character);
        if !(character.is_alphanumeric() || joins_digits || is_mark) {
            starts_line |= character == '\n';
            starts_phrase |= matches!(
                character,
                '\n' | ':' | '"' | '“' | '”' | '«' | '»' | '「' | '」' | '`' | '[' | ']'
            );
            starts_clause |= ".,;:!?|。，、；：！？".contains(character);
            is_open = false;
            continue;
        }
        let is_unspaced = is_unspaced(character);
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
            word.hash = hashed(word.hash, character);
            word.bytes.end = end;
            word.has_digit = word.has_digit || character.is_numeric();
        }
        is_open = !is_unspaced;
    }
    words
}

fn hashed(mut hash: QuickHash, character: char) -> QuickHash {
    decompose_compatible(character, |part| {
        hash = part.to_lowercase().fold(hash, QuickHash::with)
    });
    hash
}

/// How much these words count towards a quote's least length.
pub fn weight(words: &[Word]) -> usize {
    words.iter().map(|word| word.weight).sum()
}

impl Word {
    /// Its letters in the `text` that it was split from.
    pub fn of<'a>(&self, text: &'a str) -> &'a str {
        &text[self.bytes.clone()]
    }

    pub fn is_article(&self, text: &str) -> bool {
        ["a", "an", "the"]
            .iter()
            .any(|article| article.eq_ignore_ascii_case(self.of(text)))
    }

    /// Whether it is `first` and `second` of `text` written as one, as "cooperate" is. Numbers are
    /// never joined.
    pub fn joins(&self, first: &Self, second: &Self, text: &str) -> bool {
        let are_numbers = first.has_digit && second.has_digit;
        !are_numbers && self.hash == second.of(text).chars().fold(first.hash, hashed)
    }

    /// `text` is what the word was split from.
    pub fn is_negation(&self, text: &str) -> bool {
        negation::is_negation(
            &text[..self.bytes.start],
            &text[self.bytes.clone()],
            &text[self.bytes.end..],
        )
    }
}

/// Whether a negation stands just before `range` of the words, and whether one stands just after
/// it, in the same clause.
fn negations_around(text: &str, words: &[Word], range: Range<usize>) -> [bool; 2] {
    let is_joined = |index: usize| words.get(index).is_some_and(|word| !word.starts_clause);
    let mut before = (0..range.start)
        .rev()
        .take(NEGATION_REACH)
        .take_while(|index| is_joined(index + 1));
    [
        before.any(|index| words[index].is_negation(text)),
        is_joined(range.end) && !words[range.end].starts_line && words[range.end].is_negation(text),
    ]
}

/// Whether the words around a match negate it in one text, but not in the other.
pub fn differ_around(reply: &Stretch, source: &Stretch) -> bool {
    let [mut own_before, own_after] =
        negations_around(reply.text, reply.words, reply.range.clone());
    let [before, after] = negations_around(source.text, source.words, source.range.clone());
    // What the reply says ahead of its quotation marks is its own, and no part of the quote.
    own_before &= before || !reply.words[reply.range.start].starts_phrase;
    let mut neighbours = reply.neighbours().into_iter().zip(source.neighbours());
    own_before != before
        || own_after != after
        || neighbours
            .any(|pair| matches!(pair, (Some(a), Some(b)) if negation::are_opposites(a, b)))
}

impl<'a> Stretch<'a> {
    /// The word before it, and the word after it.
    fn neighbours(&self) -> [Option<&'a str>; 2] {
        [self.range.start.checked_sub(1), Some(self.range.end)]
            .map(|index| Some(self.words.get(index?)?.of(self.text)))
    }
}

/// The positions of the `words` that start within `bytes`.
pub fn within(words: &[Word], bytes: &Range<usize>) -> Range<usize> {
    let first = words.partition_point(|word| word.bytes.start < bytes.start);
    first..words.partition_point(|word| word.bytes.start < bytes.end)
}
