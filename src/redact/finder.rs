//! Gives each detail its token, and finds all of them in a text in one pass.

use std::{collections::HashMap, ops::Range};

use indexmap::IndexMap;

use super::{
    Found, ordinary,
    words::{Word, phrase, words},
};
use crate::{base::json, contract::replies::DetailKind as Kind};

/// More signs than this between two words part them, whatever the detail has there.
const MOST_SIGNS: usize = 8;

pub struct Detail {
    pub found: Found,
    /// Such as `PERSON 1`.
    pub token: String,
    is_guessed: bool,
}

/// What a sequence of words stands for.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// None for a text that is kept.
    pub detail: Option<usize>,
    pub needs_capital: bool,
}

#[derive(Default)]
pub struct Finder {
    pub details: Vec<Detail>,
    /// A tree of words: from a node by a word to the next node. The root is 0.
    steps: HashMap<(usize, String), usize>,
    entries: HashMap<usize, Entry>,
    /// Each entry with its words.
    pub(super) phrases: Vec<(String, Entry)>,
    counts: HashMap<Kind, usize>,
    /// How many details have had their halves added.
    halved: usize,
}

impl Finder {
    /// Nothing happens if its words are known already.
    pub(super) fn add(&mut self, found: Found, needs_capital: bool) -> bool {
        let entry = Entry {
            detail: Some(self.details.len()),
            needs_capital,
        };
        if !self.insert(&phrase(&found.text), entry) {
            return false;
        }
        let count = self.counts.entry(found.kind).or_default();
        *count += 1;
        let token = format!("{} {count}", json::name(found.kind).to_uppercase());
        self.details.push(Detail {
            found,
            token,
            is_guessed: false,
        });
        true
    }

    /// A guess may be wrong, so one word of it counts only where it is capitalised.
    pub(super) fn add_guess(&mut self, found: Found) {
        let is_one_word = !found.text.contains(' ');
        if self.add(found, is_one_word)
            && let Some(added) = self.details.last_mut()
        {
            added.is_guessed = true;
        }
    }

    pub(super) fn keep(&mut self, text: &str) {
        self.insert(
            &phrase(text),
            Entry {
                detail: None,
                needs_capital: false,
            },
        );
    }

    /// A first name or a surname alone stands for its person. One that two people share gets a
    /// token of its own.
    pub(super) fn add_halves(&mut self) {
        let mut halves = IndexMap::<String, (String, Vec<usize>)>::new();
        for (index, detail) in self.details.iter().enumerate().skip(self.halved) {
            let name = &detail.found.text;
            if detail.found.kind != Kind::Person || !name.contains([' ', '\n', ',', '\u{3000}']) {
                continue;
            }
            let joined = phrase(name).replace(' ', "");
            for half in name
                .split(|sign: char| sign.is_whitespace() || ",.-_()".contains(sign))
                .chain([&*joined])
            {
                let words = phrase(half);
                let is_word = half.starts_with(char::is_lowercase)
                    && (!ordinary::is_unusual(&words)
                        || name.contains(char::is_uppercase) && half != joined);
                if half.chars().filter(|letter| letter.is_alphabetic()).count() > 1
                    && !is_word
                    && (ordinary::is_also_name(&words) || !ordinary::is_common(&words))
                {
                    halves
                        .entry(words)
                        .or_insert((half.to_owned(), Vec::new()))
                        .1
                        .push(index);
                }
            }
        }
        for (words, (text, owners)) in halves {
            let is_guessed = owners.iter().all(|owner| self.details[*owner].is_guessed)
                && !text.starts_with(char::is_lowercase);
            let needs_capital =
                is_guessed && words.len() < 7 || words.len() < 3 || !ordinary::is_unusual(&words);
            match owners[..] {
                [owner] => self.insert(
                    &words,
                    Entry {
                        detail: Some(owner),
                        needs_capital,
                    },
                ),
                _ => self.add(
                    Found {
                        kind: Kind::Person,
                        text,
                    },
                    needs_capital,
                ),
            };
        }
        self.halved = self.details.len();
    }

    fn insert(&mut self, words: &str, entry: Entry) -> bool {
        if words.is_empty() {
            return false;
        }
        let mut node = 0;
        for word in words.split(' ') {
            let new = self.steps.len() + 1;
            node = *self.steps.entry((node, word.to_owned())).or_insert(new);
        }
        if self.entries.contains_key(&node) {
            return false;
        }
        self.entries.insert(node, entry);
        self.phrases.push((words.to_owned(), entry));
        true
    }

    /// The stretches of `text` with words that no detail and no kept text covers.
    pub(super) fn unknown_in(&self, text: &str) -> Vec<String> {
        let all: Vec<Word> = words(text).collect();
        let mut unknown = Vec::new();
        let mut position = 0;
        for (covered, _) in self.matches(text, &all) {
            unknown.push(&text[position..all[covered.start].bytes.start]);
            position = all[covered.end - 1].bytes.end;
        }
        unknown.push(&text[position..]);
        let is_name = |stretch: &&str| {
            words(stretch).any(|word| word.is_capitalised && word.folded.len() > 1)
        };
        unknown
            .into_iter()
            .filter(is_name)
            .map(|stretch| stretch.trim_matches([' ', '-', '.']).to_owned())
            .collect()
    }

    /// Which of `all` the words of `text` each entry covers. Of two that overlap, the later gets
    /// what is left.
    pub(super) fn matches(&self, text: &str, all: &[Word]) -> Vec<(Range<usize>, Entry)> {
        let mut matches = Vec::new();
        let mut covered = 0;
        for first in 0..all.len() {
            let mut longest = None;
            let mut node = 0;
            for last in first..all.len() {
                let Some(next) = self.steps.get(&(node, all[last].folded.clone())) else {
                    break;
                };
                if last > first && is_break(&text[all[last - 1].bytes.end..all[last].bytes.start]) {
                    break;
                }
                node = *next;
                let entry = self
                    .entries
                    .get(&node)
                    .filter(|entry| !entry.needs_capital || all[first].is_capitalised);
                longest = entry.map(|entry| (last + 1, *entry)).or(longest);
            }
            if let Some((end, entry)) = longest.filter(|(end, _)| *end > covered) {
                matches.push((first.max(covered)..end, entry));
                covered = end;
            }
        }
        matches
    }
}

fn is_break(gap: &str) -> bool {
    gap.chars().filter(|sign| !sign.is_whitespace()).count() > MOST_SIGNS
}
