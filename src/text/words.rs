//! Splits text into words. `runs` is apart from `split` because the ranking calls it for every byte
//! of a search. Quotes are matched by `evidence/words.rs`, which also needs each word's position
//! and the punctuation before it.

use std::iter;

use unicode_normalization::char::is_combining_mark;

/// Whether it can be part of a word: a letter, a digit, or a mark on one.
pub fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || is_combining_mark(character)
}

/// Whether a letter is from a script that puts no spaces between words, such as Chinese, Japanese
/// or Thai. Korean is among them, because its words carry their particles.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3040}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

/// The words of `text`. One ends where the text passes between a script with spaces and one
/// without.
pub fn split(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        text = &text[text.find(is_letter)?..];
        let is_in_unspaced = text.starts_with(is_unspaced);
        let end = text
            .find(|character| !is_letter(character) || is_unspaced(character) != is_in_unspaced);
        let word;
        (word, text) = text.split_at(end.unwrap_or(text.len()));
        Some(word)
    })
}

/// The stretches of letters in `text`, so that `40kg` gives `kg`.
pub fn alphabetic(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
}

/// What stands between ASCII spaces and punctuation. In most text a run is one word.
pub fn runs(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let mut at = 0;
    iter::from_fn(move || {
        while at < bytes.len() && !IS_IN_RUN[usize::from(bytes[at])] {
            at += 1;
        }
        let start = at;
        while at < bytes.len() && IS_IN_RUN[usize::from(bytes[at])] {
            at += 1;
        }
        (start < at).then(|| &text[start..at])
    })
}

static IS_IN_RUN: [bool; 256] = {
    let mut table = [true; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

/// Whether a letter is from a script that is read from right to left, such as Hebrew or Arabic.
pub fn is_leftward(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8FF}') && !letter.is_numeric()
}
