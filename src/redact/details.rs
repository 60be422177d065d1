//! The details of one call are gathered from all its files before any is replaced.

use indexmap::{IndexMap, IndexSet};

use super::{
    finder::Finder,
    forms,
    guesses::Guesser,
    ordinary,
    words::{Word, phrase, words},
};
use crate::contract::replies::DetailKind as Kind;

#[derive(Clone)]
pub struct Found {
    pub kind: Kind,
    pub text: String,
}

#[derive(Default)]
pub struct Details {
    /// By their words. The first kind that one is given holds.
    found: IndexMap<String, Found>,
    guessed: IndexSet<String>,
}

impl Details {
    /// Adds what code finds in a file's `text`.
    pub fn search(&mut self, text: &str) {
        for found in forms::find(text) {
            self.add(found);
        }
        let guesser = Guesser::new(text);
        for name in guesser.capitalised_names() {
            self.guessed.insert(name.to_owned());
        }
        for name in guesser.lower_case_names() {
            self.add(Found {
                kind: Kind::Person,
                text: name.to_owned(),
            });
        }
    }

    pub fn add(&mut self, mut found: Found) {
        if found.kind == Kind::Person {
            let is_name = |word: &Word| !ordinary::is_in(ordinary::TITLES, &word.folded);
            let first = words(&found.text).find(is_name);
            let title = ..first.map_or(0, |first| first.bytes.start);
            found.text.replace_range(title, "");
        }
        found.text = found.text.trim().to_owned();
        self.found.entry(phrase(&found.text)).or_insert(found);
    }

    /// Gives each detail its token. `hide` and `keep` are the caller's, and outrank all that was
    /// found.
    pub fn into_finder(self, hide: &[String], keep: &[String]) -> Finder {
        let mut finder = Finder::default();
        for text in hide {
            let kind = self
                .found
                .get(&phrase(text))
                .map_or(Kind::Other, |found| found.kind);
            finder.add(
                Found {
                    kind,
                    text: text.clone(),
                },
                false,
            );
        }
        for text in keep {
            finder.keep(text);
        }
        // One word may be half of a longer name, and then has that name's token.
        let is_one_word =
            |found: &Found| found.kind == Kind::Person && !found.text.contains(char::is_whitespace);
        let (single, others): (Vec<Found>, Vec<Found>) =
            self.found.into_values().partition(is_one_word);
        for found in others {
            finder.add(found, false);
        }
        finder.add_halves();
        for found in single {
            let needs_capital = found.text.starts_with(char::is_uppercase)
                && !ordinary::is_unusual(&phrase(&found.text));
            finder.add(found, needs_capital);
        }
        let (several, single): (Vec<String>, Vec<String>) = self
            .guessed
            .into_iter()
            .partition(|name| name.contains(' '));
        for (names, kind) in [(several, Kind::Person), (single, Kind::Other)] {
            for name in names {
                for text in finder.unknown_in(&name) {
                    finder.add_guess(Found { kind, text });
                }
            }
            finder.add_halves();
        }
        finder
    }
}
