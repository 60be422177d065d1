//! Keeps the best passages of any amount of text, by BM25, in one pass and in bounded memory.
//!
//! BM25 needs to know how rare each term is in all of the text. The counts so far stand in for that whenever the
//! candidates are thinned out, which first happens after thousands of passages. The last sort uses the final counts.

use super::query::{Hits, Query};
use crate::documents::Passage;

/// BM25's usual constants: how soon repeats of a term stop counting, and how much a passage's length does.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// The candidates that are kept hold several times what the model may read, within these bounds.
const KEPT_BYTES: (usize, usize) = (2 << 20, 16 << 20);
/// A passage with less than this share of the best score is seldom the right one.
const LEAD: f32 = 0.7;
const CANDIDATE_OVERHEAD: usize = 200;

pub struct Ranking {
    candidates: Vec<Candidate>,
    bytes: usize,
    kept_bytes: usize,
    /// In how many passages each term occurs.
    frequencies: Vec<u32>,
    passages: u32,
    words: u64,
    /// The weights and the lowest kept score at the last thinning. A passage that scores no more is not even copied.
    bar: Option<(Weights, f32)>,
    pub total_bytes: u64,
    /// No passage has been dropped.
    pub is_complete: bool,
}

struct Candidate {
    passage: Passage,
    hits: Hits,
    bonus: f32,
    score: f32,
}

struct Weights {
    rarity: Vec<f32>,
    usual_words: f32,
}

impl Ranking {
    pub fn new(query: &Query, read_tokens: usize) -> Self {
        let kept_bytes = read_tokens.saturating_mul(16).clamp(KEPT_BYTES.0, KEPT_BYTES.1);
        let frequencies = vec![0; query.len()];
        Self {
            candidates: Vec::new(),
            bytes: 0,
            kept_bytes,
            frequencies,
            passages: 0,
            words: 0,
            bar: None,
            total_bytes: 0,
            is_complete: true,
        }
    }

    /// `bonus` is added to the passage's score.
    pub fn offer(&mut self, hits: &Hits, bonus: f32, passage: impl FnOnce() -> Passage) {
        hits.counts.iter().for_each(|(term, _)| self.frequencies[*term as usize] += 1);
        self.passages = self.passages.saturating_add(1);
        self.words += u64::from(hits.words);
        // A term that was unseen when the bar was set has the greatest weight there, so it gets in.
        if self.bar.as_ref().is_some_and(|(weights, lowest)| weights.score(hits) + bonus <= *lowest) {
            return;
        }
        let passage = passage();
        self.bytes += passage.text.len() + CANDIDATE_OVERHEAD;
        self.candidates.push(Candidate { passage, hits: hits.clone(), bonus, score: 0.0 });
        if self.bytes > 2 * self.kept_bytes {
            self.thin_out();
        }
    }

    pub fn has_hits(&self) -> bool {
        self.frequencies.iter().any(|count| *count > 0)
    }

    /// Best first. Of passages with the same text only the first is kept, since the model would learn nothing from more.
    /// It also gives how many of them are in the lead, with nearly the best score.
    pub fn into_best(mut self) -> (Vec<Passage>, usize) {
        self.sort();
        let best = self.candidates.first().map_or(0.0, |best| best.score);
        let leaders = self.candidates.partition_point(|candidate| candidate.score >= LEAD * best);
        (self.candidates.into_iter().map(|candidate| candidate.passage).collect(), leaders)
    }

    fn thin_out(&mut self) {
        let weights = self.sort();
        let count = self.candidates.len();
        let mut bytes = 0;
        self.candidates.retain(|candidate| {
            let is_kept = bytes < self.kept_bytes;
            bytes += if is_kept { candidate.passage.text.len() + CANDIDATE_OVERHEAD } else { 0 };
            is_kept
        });
        self.bytes = bytes;
        if self.candidates.len() < count {
            self.bar = self.candidates.last().map(|lowest| (weights, lowest.score));
            self.is_complete = false;
        }
    }

    fn sort(&mut self) -> Weights {
        let total = self.passages as f32;
        let rarity = self
            .frequencies
            .iter()
            .map(|count| (1.0 + (total - *count as f32 + 0.5) / (*count as f32 + 0.5)).ln())
            .collect();
        let weights = Weights { rarity, usual_words: (self.words as f32 / total.max(1.0)).max(1.0) };
        self.candidates
            .iter_mut()
            .for_each(|candidate| candidate.score = weights.score(&candidate.hits) + candidate.bonus);
        self.candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        self.candidates.dedup_by(|a, b| a.score == b.score && a.passage.text == b.passage.text);
        weights
    }
}

impl Weights {
    fn score(&self, hits: &Hits) -> f32 {
        let damping = K1 * (1.0 - B + B * hits.words as f32 / self.usual_words);
        let gain = |(term, count): &(u8, u8)| {
            self.rarity[*term as usize] * f32::from(*count) * (K1 + 1.0) / (f32::from(*count) + damping)
        };
        hits.counts.iter().map(gain).sum()
    }
}
