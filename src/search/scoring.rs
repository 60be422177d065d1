//! Scores a passage by BM25 on its own words, and adds what its file and its place in the file say for it.

use super::query::{Hits, Query};

/// BM25's usual constants: how soon repeats of a term stop counting, and how much a text's length does.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// The weight of the whole file's own score, and of the terms in its path, beside the passage's score.
const FILE: f32 = 2.5;
const PATH: f32 = 3.0;
/// The weight of a term in the heading or definition above a passage.
const TITLE: f32 = 0.5;
/// A term in a file's name or at its start says what all of the file is about, and so little of where to look in it.
const SUBJECT: f32 = 0.35;
/// The caller chose `terms` as words that the text would use, which those of a question need not be.
const CHOSEN: f32 = 1.5;

/// What is known of a passage.
#[derive(Clone, Default)]
pub struct PassageFacts {
    pub own: Hits,
    pub in_titles: Hits,
    /// Added to its score.
    pub bonus: f32,
}

/// What is known of a file.
#[derive(Default)]
pub struct FileFacts {
    pub in_path: Hits,
    /// The terms in its name and at its start.
    pub subject: Hits,
    /// By term.
    pub counts: Vec<u32>,
    pub words: u64,
}

/// How common each term is among some texts: all passages, or all files.
pub struct Statistics {
    holding: Vec<u32>,
    texts: u32,
    words: u64,
}

pub struct Scorer {
    passages: Weights,
    files: Weights,
}

struct Weights {
    by_term: Vec<f32>,
    usual_words: f32,
}

impl Statistics {
    pub fn new(query: &Query) -> Self {
        Self { holding: vec![0; query.len()], texts: 0, words: 0 }
    }

    pub fn add(&mut self, terms: impl Iterator<Item = u8>, words: u64) {
        terms.for_each(|term| self.holding[usize::from(term)] += 1);
        self.texts = self.texts.saturating_add(1);
        self.words += words;
    }

    pub fn has_hits(&self) -> bool {
        self.holding.iter().any(|count| *count > 0)
    }

    fn weights(&self, query: &Query) -> Weights {
        let texts = self.texts as f32;
        let weight = |(term, holding): (usize, &u32)| {
            let rarity = (1.0 + (texts - *holding as f32 + 0.5) / (*holding as f32 + 0.5)).ln();
            if term < query.chosen { rarity * CHOSEN } else { rarity }
        };
        Weights {
            by_term: self.holding.iter().enumerate().map(weight).collect(),
            usual_words: (self.words as f32 / texts.max(1.0)).max(1.0),
        }
    }
}

impl Scorer {
    pub fn new(query: &Query, passages: &Statistics, files: &Statistics) -> Self {
        Self { passages: passages.weights(query), files: files.weights(query) }
    }

    /// What every passage of the file gets.
    pub fn of_file(&self, file: &FileFacts) -> f32 {
        let in_text = (0..=u8::MAX)
            .zip(&file.counts)
            .map(|(term, count)| self.files.gain(term, *count as f32, file.words as f32));
        let in_path = file.in_path.terms().map(|term| self.files.by_term[usize::from(term)]);
        FILE * in_text.sum::<f32>() + PATH * in_path.sum::<f32>()
    }

    pub fn of_passage(&self, passage: &PassageFacts, file: &FileFacts) -> f32 {
        let share = |term: u8| if file.subject.has(term) { SUBJECT } else { 1.0 };
        let own = passage
            .own
            .counts
            .iter()
            .map(|&(term, count)| share(term) * self.passages.gain(term, count.into(), passage.own.words as f32));
        let in_titles = passage.in_titles.terms().map(|term| share(term) * self.passages.by_term[usize::from(term)]);
        own.sum::<f32>() + TITLE * in_titles.sum::<f32>() + passage.bonus
    }
}

impl Weights {
    fn gain(&self, term: u8, count: f32, words: f32) -> f32 {
        let damping = K1 * (1.0 - B + B * words / self.usual_words);
        self.by_term[usize::from(term)] * count * (K1 + 1.0) / (count + damping)
    }
}
