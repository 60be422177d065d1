//! A small model overlooks names, so words that look like one are hidden as well.

mod capitalised;
mod lower_case;

use std::{collections::HashSet, ops::Range};

use super::{
    ordinary,
    words::{Word, words},
};

const ARTICLES: &str = "the a an this these its their";
/// German capitalises every noun.
const GERMAN: &str = "der die das und ist nicht ein eine mit fur sie wir";
const ROMANCE: &str = "les une est dans pour que qui et el los las una por para con che gli em nao";

#[derive(PartialEq)]
enum Language {
    German,
    /// The bridge does not know its everyday words.
    Romance,
    /// Also a list or a table, which shows no language.
    English,
}

/// A text in which names are guessed. A run is a range of its words.
pub struct Guesser<'a> {
    text: &'a str,
    words: Vec<Word>,
    language: Language,
    seen_in_lower_case: HashSet<String>,
}

impl<'a> Guesser<'a> {
    pub fn new(text: &'a str) -> Self {
        let words: Vec<Word> = words(text).collect();
        let mut seen_in_lower_case = HashSet::new();
        for word in &words {
            if !word.is_capitalised && stands_alone(text, word) {
                seen_in_lower_case.insert(word.folded.clone());
            }
        }
        Self {
            text,
            language: language_of(&words),
            words,
            seen_in_lower_case,
        }
    }

    /// Whether what stands before a word may stand within a name.
    fn is_joined(&self, index: usize) -> bool {
        match self.gap_before(index) {
            " " | "  " | "\u{A0}" | "-" => true,
            ". " | "'" | "’" => is_filler(&self.words[index - 1]),
            _ => false,
        }
    }

    fn written(&self, run: Range<usize>) -> &'a str {
        &self.text[self.words[run.start].bytes.start..self.words[run.end - 1].bytes.end]
    }

    /// What stands between a word and the one before it.
    fn gap_before(&self, index: usize) -> &'a str {
        let start = match index {
            0 => 0,
            _ => self.words[index - 1].bytes.end,
        };
        &self.text[start..self.words[index].bytes.start]
    }
}

fn language_of(words: &[Word]) -> Language {
    for (language, list) in [(Language::German, GERMAN), (Language::Romance, ROMANCE)] {
        let is_listed = |word: &&Word| ordinary::is_in(list, &word.folded);
        if 20 * words.iter().filter(is_listed).count() > words.len() {
            return language;
        }
    }
    Language::English
}

/// Whether it is no part of a mail address or a path, where names are in lower case too.
fn stands_alone(text: &str, word: &Word) -> bool {
    let after = text[word.bytes.end..].trim_start_matches(['.', ',', ';', ':', '!', '?']);
    text[..word.bytes.start].ends_with(' ') && after.chars().next().is_none_or(char::is_whitespace)
}

/// An initial, or a word such as "van".
fn is_filler(word: &Word) -> bool {
    let is_initial = word.folded.len() == 1 && (word.is_capitalised || word.folded != "a");
    is_initial || ordinary::is_in(ordinary::PARTICLES, &word.folded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guessed(text: &str) -> String {
        let guesser = Guesser::new(text);
        let names = [guesser.capitalised_names(), guesser.lower_case_names()];
        names.concat().join("|")
    }

    #[test]
    fn names_are_guessed_wherever_they_stand() {
        for (text, names) in [
            ("Who came? Osric. Nobody else.", "Osric"),
            ("Pembleton drove home.", "Pembleton"),
            ("Rose, come here.", "Rose"),
            ("we met Will Pembleton there", "Will Pembleton"),
            ("by Osric\u{A0}J. van Rill today", "Osric\u{A0}J. van Rill"),
            ("by Osric O'Rill today", "Osric O'Rill"),
            ("PAYMENT TO OSRIC PEMBLETON", "OSRIC PEMBLETON"),
            ("we met the Pembleton family", "Pembleton"),
            ("Is this Osric Rill?", "Osric Rill"),
            ("Ask Rill at rill@example.com", "Rill"),
            ("i spoke with osric rill today", "osric rill"),
            ("thanks\n> osric j. pembleton\n", "osric j. pembleton"),
        ] {
            assert_eq!(guessed(text), names, "{text}");
        }
    }

    #[test]
    fn other_words_are_left() {
        for text in [
            "Following that, we left. Payments stopped. Nevertheless it held.",
            "It went to the Court of Appeal on 4 May.",
            "THE FACTS\n\nDon't send a PDF.",
            "we took the zinc heron out",
            "kind regards\nsenior engineer\n",
            "Demain les enfants et les parents partent pour que tout soit calme.",
            "Die Rechnung ist nicht mit der Lieferung gekommen.",
        ] {
            assert_eq!(guessed(text), "", "{text}");
        }
    }
}
