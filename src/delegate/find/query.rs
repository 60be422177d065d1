//! A query is the terms of a question. It counts them in a text in one pass, without building any index.
//!
//! A term is the start of a word, so that "ending" finds "endings". An identifier such as `parseHTTPHeader` also counts
//! as its parts. In a script without spaces, each letter and each pair of letters is a term.

use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use crate::base::{fingerprint::QuickHash, text};

const STEM_LETTERS: usize = 5;
/// Terms are numbered by a byte.
const MOST_TERMS: usize = 255;
const FILTER_BITS: u32 = 12;
/// How many bytes are tested at once.
const WINDOW: usize = 16;
/// These say nothing of the subject. In a log they are rare enough to outrank a fatal error.
const FILLER: &str = "a an and any are as at be by can did do does for from had has have how i in is it its me my of on or \
    that the their there this to was were what when where which who whom whose why will with";

pub struct Query {
    terms: Vec<QuickHash>,
    /// Most words are ruled out by one look here.
    filter: Vec<bool>,
}

/// How often each term occurs in a text, and how many words that has.
#[derive(Clone, Default)]
pub struct Hits {
    pub counts: Vec<(u8, u8)>,
    pub words: u32,
}

impl Query {
    pub fn new(question: &str, more: &[String]) -> Self {
        let (mut filler, mut terms) = (Vec::new(), Vec::new());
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
        let mut filter = vec![false; 1 << FILTER_BITS];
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

/// What each byte is: nothing, a lower-case letter, a capital, a digit, or part of a character beyond ASCII.
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' => LOWER,
            b'A'..=b'Z' => UPPER,
            b'0'..=b'9' => DIGIT,
            0x80.. => WIDE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};
const LOWER: u8 = 1;
const UPPER: u8 = 2;
const DIGIT: u8 = 4;
const WIDE: u8 = 8;

/// Ranking spends its time here. A plain word takes the short way, and only the others are looked at more closely.
#[inline(always)]
fn each_term(text: &str, found: &mut impl FnMut(QuickHash)) {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        if let Some(window) = bytes[at..].first_chunk()
            && let length @ 1..WINDOW = leading_letters(window)
            && CLASSES[window[length] as usize] == 0
        {
            found(stem_in(window, length));
            at += length + 1;
            continue;
        }
        let (start, mut classes) = (at, 0);
        while at < bytes.len() && CLASSES[bytes[at] as usize] != 0 {
            classes |= CLASSES[bytes[at] as usize];
            at += 1;
        }
        match classes {
            0 => {}
            WIDE.. => wide_terms(&text[start..at], found),
            _ if at == start + 1 && classes != DIGIT => found(stem(&bytes[start..at])),
            _ => identifier_terms(&bytes[start..at], found),
        }
        at += 1;
    }
}

/// How many lower-case letters the window starts with. The first may be a capital.
///
/// All bytes are tested at once, because a loop would cost a mispredicted branch at the end of every word.
#[inline(always)]
fn leading_letters(window: &[u8; WINDOW]) -> usize {
    const EACH_BYTE: u128 = u128::MAX / 255;
    let bytes = u128::from_le_bytes(*window) | 0x20;
    let ascii = bytes & (EACH_BYTE * 0x7F);
    // The top bit of a byte is set by the first sum from `a` on, and by the second after `z`.
    let (from_a, after_z) = (ascii + EACH_BYTE * (0x80 - b'a' as u128), ascii + EACH_BYTE * (0x7F - b'z' as u128));
    ((!from_a | after_z | bytes) & (EACH_BYTE * 0x80)).trailing_zeros() as usize / 8
}

/// The first few ASCII letters in lower case, packed into a number. A plural's `s` does not count.
#[inline(always)]
fn stem_in(window: &[u8; WINDOW], length: usize) -> QuickHash {
    let is_s = |from_end: usize| window[length.wrapping_sub(from_end) % WINDOW] | 0x20 == b's';
    let letters = STEM_LETTERS.min(length - usize::from((length > 3) & is_s(1) & !is_s(2)));
    let first = (u128::from_be_bytes(*window) >> 64) as u64;
    QuickHash((first | u64::from_be_bytes([0x20; 8])) >> (64 - 8 * letters))
}

fn stem(word: &[u8]) -> QuickHash {
    let (mut window, length) = ([0; WINDOW], word.len().min(WINDOW));
    window[..length].copy_from_slice(&word[..length]);
    stem_in(&window, length)
}

fn whole(word: &[u8]) -> QuickHash {
    word.iter().fold(QuickHash::EMPTY, |hash, byte| hash.with(byte | 0x20))
}

/// The parts of an ASCII word with capitals or digits in it, and all of it if it has several.
fn identifier_terms(word: &[u8], found: &mut impl FnMut(QuickHash)) {
    let (class, mut start) = (|index: usize| word.get(index).map_or(0, |byte| CLASSES[*byte as usize]), 0);
    for end in 1..=word.len() {
        let ends_part = match (class(end - 1), class(end)) {
            (UPPER, UPPER) => class(end + 1) == LOWER && word[end + 1..] != *b"s",
            (before, after) => before != after && (before, after) != (UPPER, LOWER),
        };
        if ends_part {
            let part = &word[start..end];
            match class(start) {
                DIGIT => found(whole(part)),
                _ if part.len() > 1 => found(stem(part)),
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
    let (mut word, mut previous) = (String::new(), None);
    for character in run.chars().chain([' ']) {
        let is_unspaced = text::is_unspaced(character);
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

    /// The last words of a text have no full window, so they go the long way.
    #[test]
    fn a_word_gives_the_same_terms_by_the_short_way_and_the_long() {
        let words = ["a", "I", "7", "cats", "Class", "internationalisations", "fifteenlettersx", "parseHTTP", "café"];
        for word in
            words.into_iter().map(str::to_owned).chain((0..128).map(|byte| format!("{0}ab{0}c", byte as u8 as char)))
        {
            let terms = |text: &str| Query::new(text, &[]).terms;
            assert!(terms(&word) == terms(&format!("{word}{:20}", "")), "{word:?}");
        }
    }
}
