//! Turns text into terms, in stages: runs of letters, the words in a run, folding, the parts of an
//! identifier, and stems.

use std::iter;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use crate::text::{
    words,
    words::{is_unspaced, runs},
};

const STEM_LETTERS: usize = 7;
const OTHER_STEM_LETTERS: usize = 5;

/// The terms of `text` in order, with repeats.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for run in runs(text) {
        each_term(run, &mut |term| terms.push(term.to_owned()));
    }
    terms
}

/// Calls `found` for each term of one run.
pub fn each_term(run: &str, found: &mut dyn FnMut(&str)) {
    for word in words::split(run) {
        if word.starts_with(is_unspaced) {
            for term in letters_and_pairs(word) {
                found(term);
            }
            continue;
        }
        let word = without_accents(word);
        let parts = identifier_parts(&word);
        for part in parts
            .iter()
            .filter(|part| parts.len() == 1 || part.len() > 1 || part.starts_with(char::is_numeric))
        {
            found(&stem(&part.to_lowercase()));
        }
        if parts.len() > 1 {
            found(&word.to_lowercase());
        }
    }
}

/// In a script without spaces, each letter and each pair of letters is a term.
fn letters_and_pairs(word: &str) -> impl Iterator<Item = &str> {
    let mut previous = None;
    word.char_indices().flat_map(move |(at, letter)| {
        let end = at + letter.len_utf8();
        iter::once(at)
            .chain(previous.replace(at))
            .map(move |start| &word[start..end])
    })
}

/// People often do not type accents, or the vowel marks of Hebrew and Arabic. The marks of Indian
/// scripts stay.
fn without_accents(word: &str) -> String {
    if word.is_ascii() {
        return word.to_owned();
    }
    let mut plain = String::with_capacity(word.len());
    for character in word.chars() {
        decompose_canonical(character, |part| {
            if part >= '\u{900}' || !is_combining_mark(part) {
                plain.push(part);
            }
        });
    }
    plain
}

/// `parseHTTPHeader2` is `parse`, `HTTP`, `Header` and `2`. An ordinary word is its own only part.
fn identifier_parts(word: &str) -> Vec<&str> {
    let bytes = word.as_bytes();
    let starts_part = |&at: &usize| match (bytes[at - 1], bytes[at]) {
        (b'A'..=b'Z', b'A'..=b'Z') => {
            bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase) && bytes[at + 1..] != *b"s"
        }
        (b'a'..=b'z', b'A'..=b'Z') => true,
        (before, after) => before.is_ascii_digit() != after.is_ascii_digit(),
    };
    if !word.is_ascii() {
        return vec![word];
    }
    let ends = (1..bytes.len()).filter(starts_part).chain([bytes.len()]);
    ends.scan(0, |start, end| {
        Some(&word[std::mem::replace(start, end)..end])
    })
    .collect()
}

/// Snowball's English stem, cut to a few letters so that the forms of other languages' words meet
/// too. A word with a digit stays whole, and so does "does", which would otherwise be the name Doe.
fn stem(word: &str) -> String {
    if word.contains(|letter: char| letter.is_ascii_digit()) || word == "does" {
        word.to_owned()
    } else if word.is_ascii() {
        Stemmer::create(Algorithm::English)
            .stem(word)
            .chars()
            .take(STEM_LETTERS)
            .collect()
    } else {
        word.strip_prefix("ال")
            .unwrap_or(word)
            .chars()
            .take(OTHER_STEM_LETTERS)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_letters_and_digits_make_words() {
        for mark in (0..128).map(char::from) {
            assert_eq!(
                runs(&format!("ab{mark}cd")).eq(["ab", "cd"]),
                !mark.is_ascii_alphanumeric(),
                "{mark:?}"
            );
        }
        assert!(words::split("«l’été»とPDF").eq(["l", "été", "と", "PDF"]));
    }

    #[test]
    fn identifiers_have_parts() {
        assert_eq!(
            identifier_parts("parseHTTPHeader2"),
            ["parse", "HTTP", "Header", "2"]
        );
        assert_eq!(identifier_parts("URLs"), ["URLs"]);
    }

    #[test]
    fn a_script_without_spaces_gives_letters_and_pairs() {
        assert_eq!(terms("日本語"), ["日", "本", "日本", "語", "本語"]);
    }

    #[test]
    fn forms_of_a_word_are_one_term() {
        assert_eq!(
            terms("Cats ending houses café failed"),
            terms("cat ends HOUSE CAFE fail")
        );
        assert_ne!(terms("contract"), terms("control"));
    }
}
