//! A query is the terms of a question: its words, its names, its year, and the phrases that the
//! caller gave.

use std::collections::HashSet;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::words;
use crate::text::{numbers::is_year, words::runs};

/// Terms are numbered by a byte.
const MOST_TERMS: usize = 255;
const MOST_PHRASES: usize = 32;
/// These say nothing of the subject. In a log they are rare enough to outrank a fatal error.
const FILLER: &str = "a an and any are as at be by can did do does for from had has have how i in is it its me my of on or \
    that the their there this to was were what when where which who whom whose why will with";

#[derive(Default)]
pub struct Query {
    terms: IndexSet<String, FxBuildHasher>,
    /// The first so many come from the caller's `terms`.
    pub(super) chosen: usize,
    /// The terms that are written as names are, with a capital. They mostly say which file is
    /// meant.
    names: HashSet<String>,
    /// The term of the latest year that is named. Earlier ones are usually there to be compared
    /// with it.
    pub(super) year: Option<u8>,
    /// The terms of each phrase, in order. A phrase counts as one more term, and is numbered after
    /// the others.
    pub(super) phrases: Vec<Vec<u8>>,
}

impl Query {
    pub fn new(question: &str, more: &[String]) -> Self {
        let mut query = Self::default();
        query
            .terms
            .extend(more.iter().flat_map(|text| telling_terms(text)));
        query.chosen = query.terms.len();
        query.terms.extend(telling_terms(question));
        query.names.extend(joined_names(question));
        query.terms.extend(joined_names(question));
        if query.terms.is_empty() {
            query.terms.extend(words::terms(question));
        }
        query.terms.truncate(MOST_TERMS - MOST_PHRASES);

        query.names.extend(capitalised_terms(question, true));
        for text in more {
            query.names.extend(capitalised_terms(text, false));
            query.add_phrase(text);
        }
        query.names.retain(|name| !is_year(name));
        let year = query.terms.iter().filter(|term| is_year(term)).max();
        query.year = year.and_then(|year| query.number_of(year));
        query
    }

    /// The terms that `answer` adds to those of `question`.
    pub fn of_new_terms(answer: &str, question: &str) -> Self {
        let known = words::terms(&[question, FILLER].join(" "));
        let terms = telling_terms(answer)
            .into_iter()
            .filter(|term| !known.contains(term));
        Self {
            terms: terms.collect(),
            ..Self::default()
        }
    }

    /// Of exactly these words, however many.
    pub fn of_words<'a>(all: impl Iterator<Item = &'a str>) -> Self {
        Self {
            terms: all.flat_map(words::terms).collect(),
            ..Self::default()
        }
    }

    /// How many of the terms are in `text`.
    pub fn found_in(&self, text: &str) -> usize {
        let found: HashSet<String> = words::terms(text)
            .into_iter()
            .filter(|term| self.terms.contains(term))
            .collect();
        found.len()
    }

    /// How many terms it has, phrases included.
    pub fn len(&self) -> usize {
        self.terms.len() + self.phrases.len()
    }

    /// None for a term that the query lacks.
    pub(super) fn number_of(&self, term: &str) -> Option<u8> {
        self.terms.get_index_of(term).map(|index| index as u8)
    }

    pub(super) fn number_of_phrase(&self, index: usize) -> u8 {
        (self.terms.len() + index) as u8
    }

    pub(super) fn kind_of(&self, term: usize) -> TermKind {
        match self.terms.get_index(term) {
            None => TermKind::Phrase,
            Some(word) if self.names.contains(word) => TermKind::Name,
            Some(_) => TermKind::Word,
        }
    }

    fn add_phrase(&mut self, text: &str) {
        let is_phrase = runs(text).filter(|run| !is_filler(run)).count() > 1;
        let phrase: Option<Vec<u8>> = telling_terms(text)
            .iter()
            .map(|term| self.number_of(term))
            .collect();
        if let Some(phrase) = phrase
            && is_phrase
            && phrase.len() > 1
            && self.phrases.len() < MOST_PHRASES
            && !self.phrases.contains(&phrase)
        {
            self.phrases.push(phrase);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum TermKind {
    Word,
    Name,
    Phrase,
}

/// Whether a word says nothing of a question's subject.
pub fn is_filler(run: &str) -> bool {
    run.len() <= 5
        && FILLER
            .split(' ')
            .any(|filler| filler.eq_ignore_ascii_case(run))
}

/// Filler is left out before it is stemmed, since a word that matters may share its stem.
fn telling_terms(text: &str) -> Vec<String> {
    runs(text)
        .filter(|run| !is_filler(run))
        .flat_map(words::terms)
        .collect()
}

/// In text that `has_sentences`, the capital that starts one does not count.
fn capitalised_terms(text: &str, has_sentences: bool) -> Vec<String> {
    let mut terms = Vec::new();
    for sentence in text.split(['.', '?', '!']) {
        for (index, run) in runs(sentence).enumerate() {
            let skipped = usize::from(has_sentences && index == 0);
            if run.chars().skip(skipped).any(char::is_uppercase) && !is_filler(run) {
                terms.extend(words::terms(run));
            }
        }
    }
    terms
}

/// Paths and identifiers often write a name such as "Acme Tools" as one word.
fn joined_names(text: &str) -> Vec<String> {
    let runs: Vec<&str> = runs(text).collect();
    let names = runs.windows(2).filter(|pair| {
        pair.iter()
            .all(|run| run.len() > 1 && run.starts_with(char::is_uppercase))
    });
    let is_new = |pair: &[&str], term: &String| !words::terms(pair[0]).contains(term);
    names
        .flat_map(|pair| {
            words::terms(&pair.concat().to_lowercase())
                .into_iter()
                .filter(move |term| is_new(pair, term))
        })
        .collect()
}
