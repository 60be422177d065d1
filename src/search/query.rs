//! A query is the terms of a question. It counts them in a text in one pass, without building any index.
//!
//! A term is the start of a word, so that "ending" finds "endings". An identifier such as `parseHTTPHeader` also counts
//! as its parts. In a script without spaces, each letter and each pair of letters is a term.

use std::array;

use unicode_normalization::char::{decompose_canonical, is_combining_mark};
use wide::u8x16;

use crate::base::{fingerprint::QuickHash, text};

const STEM_LETTERS: usize = 5;
/// Terms are numbered by a byte.
const MOST_TERMS: usize = 255;
const FILTER_BITS: u32 = 12;
/// How many bytes are searched for words at once.
const BLOCK: usize = 64;
/// These say nothing of the subject. In a log they are rare enough to outrank a fatal error.
const FILLER: &str = "a an and any are as at be by can did do does for from had has have how i in is it its me my of on or \
    that the their there this to was were what when where which who whom whose why will with";

/// It has eight bytes more, so that the start of any word in it can be read as one number.
type Block = [u8; BLOCK + 8];

pub struct Query {
    terms: Vec<QuickHash>,
    /// Most words are ruled out by one look here.
    filter: [bool; 1 << FILTER_BITS],
}

/// How often each term occurs in a text, and how many words that has.
#[derive(Clone, Default)]
pub struct Hits {
    pub counts: Vec<(u8, u8)>,
    pub words: u32,
}

impl Query {
    pub fn new(question: &str, more: &[String]) -> Self {
        let mut filler = Vec::new();
        let mut terms = Vec::new();
        each_term(FILLER, &mut |term| filler.push(term));
        for text in more.iter().map(String::as_str).chain([question]) {
            each_term(text, &mut |term| {
                terms.extend((terms.len() < MOST_TERMS && !terms.contains(&term)).then_some(term))
            });
        }
        if terms.iter().any(|term| !filler.contains(term)) {
            terms.retain(|term| !filler.contains(term));
        }
        Self::of(terms)
    }

    /// The terms that `answer` adds to those of `question`.
    pub fn of_new_terms(answer: &str, question: &str) -> Self {
        let mut known = Vec::new();
        each_term(&[question, FILLER].join(" "), &mut |term| known.push(term));
        Self::of(Self::new(answer, &[]).terms.into_iter().filter(|term| !known.contains(term)).collect())
    }

    fn of(terms: Vec<QuickHash>) -> Self {
        let mut filter = [false; _];
        terms.iter().for_each(|term| filter[bucket(*term)] = true);
        Self { terms, filter }
    }

    /// How many of the terms are in `text`.
    pub fn found_in(&self, text: &str) -> usize {
        let mut hits = Hits::default();
        self.count(text, &mut hits);
        hits.counts.len()
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    /// Replaces what `hits` held, so that one allocation serves every passage.
    pub fn count(&self, text: &str, hits: &mut Hits) {
        hits.counts.clear();
        hits.words = 0;
        each_term(text, &mut |term| {
            hits.words += 1;
            if self.filter[bucket(term)] {
                self.terms.iter().position(|known| *known == term).into_iter().for_each(|index| hits.add(index as u8));
            }
        });
    }
}

impl Hits {
    pub fn add(&mut self, term: u8) {
        match self.counts.iter_mut().find(|(known, _)| *known == term) {
            Some((_, count)) => *count = count.saturating_add(1),
            None => self.counts.push((term, 1)),
        }
    }
}

#[inline(always)]
fn bucket(term: QuickHash) -> usize {
    (term.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - FILTER_BITS)) as usize
}

/// Which bytes of a block belong to words, as a bit for each byte.
#[derive(Default)]
struct Marks {
    letters: u64,
    capitals: u64,
    /// Digits, and the bytes of characters beyond ASCII.
    others: u64,
}

impl Marks {
    #[inline(always)]
    fn of(block: &Block) -> Self {
        let mut marks = Self::default();
        for (index, lane) in block[..BLOCK].as_chunks().0.iter().enumerate() {
            let bytes = u8x16::from_array(*lane);
            let within = |first: u8, last: u8| {
                let found = bytes.max(u8x16::splat(first)).min(u8x16::splat(last)).simd_eq(bytes);
                u64::from(found.to_bitmask()) << (16 * index)
            };
            marks.capitals |= within(b'A', b'Z');
            marks.letters |= within(b'a', b'z') | marks.capitals;
            marks.others |= within(b'0', b'9') | within(0x80, 0xFF);
        }
        marks
    }
}

/// Ranking spends its time here. Words are found a block at a time, because a loop over the bytes would cost a
/// mispredicted branch at the end of every word. Only a word that is not plain letters is looked at more closely.
#[inline(always)]
fn each_term(text: &str, found: &mut impl FnMut(QuickHash)) {
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut padded = [0; _];
    while at < bytes.len() {
        let block: &Block = bytes[at..].first_chunk().unwrap_or_else(|| {
            padded.fill(0);
            padded[..bytes.len() - at].copy_from_slice(&bytes[at..]);
            &padded
        });
        let marks = Marks::of(block);
        let in_word = marks.letters | marks.others;
        let mut starts = in_word & !(in_word << 1);
        let mut ends = !in_word & (in_word << 1);
        let unusual = marks.others | marks.capitals & !starts;
        while ends != 0 {
            let start = starts.trailing_zeros() as usize % BLOCK;
            let end = ends.trailing_zeros() as usize;
            if unusual & ((1 << end) - (1 << start)) == 0 {
                found(stem(&block[start..], end - start));
            } else {
                unusual_terms(&text[at + start..at + end], found);
            }
            starts = starts & (starts - 1);
            ends = ends & (ends - 1);
        }
        // A word that runs past the block starts the next one, unless it is longer than a block.
        at += if starts == 1 {
            let length = bytes[at..].iter().take_while(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric()).count();
            unusual_terms(&text[at..at + length], found);
            length
        } else {
            starts.trailing_zeros() as usize
        };
    }
}

#[inline(never)]
fn unusual_terms(word: &str, found: &mut impl FnMut(QuickHash)) {
    if word.is_ascii() { identifier_terms(word.as_bytes(), found) } else { wide_terms(word, found) }
}

/// The first few of the `length` ASCII letters that `text` starts with, in lower case and packed into a number.
/// A plural's `s` does not count.
#[inline(always)]
fn stem(text: &[u8], length: usize) -> QuickHash {
    let eight = text.first_chunk().copied().unwrap_or_else(|| array::from_fn(|at| *text.get(at).unwrap_or(&0)));
    // A longer word loses its last letter anyway.
    let length = length.min(STEM_LETTERS + 1);
    let letters = (u64::from_be_bytes(eight) | u64::from_be_bytes([0x20; 8])) >> (64 - 8 * length);
    let is_plural = (length > 3) & (letters as u8 == b's') & ((letters >> 8) as u8 != b's');
    QuickHash(letters >> (8 * u32::from(is_plural | (length > STEM_LETTERS))))
}

fn whole(word: &[u8]) -> QuickHash {
    word.iter().fold(QuickHash::EMPTY, |hash, byte| hash.with(byte | 0x20))
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Lower,
    Upper,
    Digit,
    End,
}

/// The parts of an ASCII word with capitals or digits in it, and all of it if it has several.
fn identifier_terms(word: &[u8], found: &mut impl FnMut(QuickHash)) {
    use Class::{Digit, End, Lower, Upper};
    let class = |index: usize| match word.get(index) {
        Some(b'a'..) => Lower,
        Some(b'A'..) => Upper,
        Some(_) => Digit,
        None => End,
    };
    let mut start = 0;
    for end in 1..=word.len() {
        let ends_part = match (class(end - 1), class(end)) {
            (Upper, Upper) => class(end + 1) == Lower && word[end + 1..] != *b"s",
            (before, after) => before != after && (before, after) != (Upper, Lower),
        };
        if ends_part {
            let part = &word[start..end];
            match class(start) {
                Digit => found(whole(part)),
                _ if part.len() > 1 => found(stem(&word[start..], part.len())),
                _ => {}
            }
            if start > 0 && end == word.len() {
                found(whole(word));
            }
            start = end;
        }
    }
}

/// The terms of a run that has characters beyond ASCII: letters of any script, and punctuation too.
fn wide_terms(run: &str, found: &mut impl FnMut(QuickHash)) {
    let mut word = String::new();
    let mut previous = None;
    for character in run.chars().chain([' ']) {
        let is_unspaced = !character.is_ascii() && text::is_unspaced(character);
        if character.is_ascii_alphanumeric() {
            word.push(character);
        } else if !is_unspaced && (character.is_alphanumeric() || is_combining_mark(character)) {
            // Accents, and the vowel marks of Hebrew and Arabic, are left out: people often do not type them.
            decompose_canonical(character, |part| {
                word.extend((part >= '\u{900}' || !is_combining_mark(part)).then_some(part))
            });
        } else if word.is_ascii() {
            if !word.is_empty() {
                identifier_terms(word.as_bytes(), found);
            }
            word.clear();
        } else {
            let letters = word.strip_prefix("ال").unwrap_or(&word).chars().flat_map(char::to_lowercase);
            found(letters.take(STEM_LETTERS).fold(QuickHash::EMPTY, QuickHash::with));
            word.clear();
        }
        if is_unspaced {
            found(QuickHash::EMPTY.with(character));
            previous.into_iter().for_each(|previous: char| found(QuickHash::EMPTY.with(previous).with(character)));
        }
        previous = is_unspaced.then_some(character);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> Vec<u64> {
        let mut terms = Vec::new();
        each_term(text, &mut |term| terms.push(term.0));
        terms
    }

    #[test]
    fn a_word_gives_the_same_terms_wherever_the_blocks_end() {
        let long = ["x".repeat(63), "x".repeat(64), "é".repeat(70), "語".repeat(30)];
        let words = ["a", "7", "cats", "Class", "parseHTTP", "café"].into_iter().chain(long.iter().map(String::as_str));
        for (word, indent) in words.flat_map(|word| (0..2 * BLOCK).map(move |indent| (word, indent))) {
            assert!(!terms(word).is_empty());
            assert_eq!(terms(&format!("{:indent$}{word},{word}", "")), terms(word).repeat(2), "{word} at {indent}");
        }
    }

    #[test]
    fn forms_of_a_word_are_one_term_and_only_letters_and_digits_make_words() {
        assert_eq!(terms("Cats ending houses gas"), terms("cat endings HOUSE GAS"));
        assert!(terms("class gas") != terms("clas ga") && terms("parseHeader").starts_with(&terms("parse header")));
        for mark in (0..128).map(char::from) {
            assert_eq!(terms(&format!("ab{mark}cd")) == terms("ab cd"), !mark.is_ascii_alphanumeric(), "{mark:?}");
        }
    }
}
