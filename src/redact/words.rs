//! Details are compared as sequences of words, whatever their case, their accents and what stands
//! between them. A word is a run of letters, a run of digits, or one sign of a script without
//! spaces.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::text::words::is_unspaced;

pub struct Word {
    pub bytes: Range<usize>,
    pub folded: String,
    pub is_capitalised: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Letter,
    Digit,
    /// A word of its own. Korean is among these, since its particles follow a name with no space.
    Sign,
    /// An accent or an invisible character, which belongs to the word before it.
    Mark,
    Between,
}

pub fn class_of(character: char) -> Class {
    match character {
        'a'..='z' | 'A'..='Z' => Class::Letter,
        '0'..='9' => Class::Digit,
        _ if character.is_ascii() => Class::Between,
        '\u{AD}' | '\u{200B}'..='\u{200D}' | '\u{2060}' => Class::Mark,
        _ if is_combining_mark(character) => Class::Mark,
        _ if character.is_numeric() => Class::Digit,
        _ if !character.is_alphabetic() => Class::Between,
        _ if is_unspaced(character) || ('가'..='힣').contains(&character) => Class::Sign,
        _ => Class::Letter,
    }
}

pub fn words(text: &str) -> impl Iterator<Item = Word> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters
            .find(|(_, first)| !matches!(class_of(*first), Class::Between | Class::Mark))?;
        let class = class_of(first);
        let goes_on = |next: Class| next == Class::Mark || next == class && class != Class::Sign;
        while characters
            .next_if(|(_, next)| goes_on(class_of(*next)))
            .is_some()
        {}
        let end = characters.peek().map_or(text.len(), |(end, _)| *end);
        Some(Word {
            bytes: start..end,
            folded: folded(&text[start..end]),
            is_capitalised: !first.is_lowercase(),
        })
    })
}

/// The words of `text`, with a space between them.
pub fn phrase(text: &str) -> String {
    Vec::from_iter(words(text).map(|word| word.folded)).join(" ")
}

pub fn folded(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let mut folded = String::new();
    for letter in word.nfkd().flat_map(char::to_lowercase) {
        match letter {
            '\u{300}'..='\u{36F}' | '\u{AD}' | '\u{200B}'..='\u{200D}' | '\u{2060}' => {}
            'ß' => folded += "ss",
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            other => folded.push(other),
        }
    }
    folded
}
