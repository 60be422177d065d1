//! Finds the texts that are most like another, by the runs of letters that they share.
//! Those forgive typing mistakes and word forms, which short texts are full of.

use rustc_hash::FxHashMap;

use crate::{base::fingerprint::QuickHash, text::words::runs};

const RUN_LETTERS: std::ops::RangeInclusive<usize> = 2..=4;
/// Only a text's start is compared.
const COMPARED_BYTES: usize = 2000;
/// Runs take some twenty times the room of their text. With more text than this, whole words are
/// compared instead.
const MOST_BYTES_IN_RUNS: usize = 2 << 20;

pub struct Similar {
    by_words: bool,
    /// For each run, the texts that hold it, with its weight there.
    postings: FxHashMap<QuickHash, Vec<(u32, f32)>>,
    count: usize,
}

impl Similar {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Self {
        let bytes: usize = texts
            .clone()
            .map(|text| text.len().min(COMPARED_BYTES))
            .sum();
        let mut similar = Self {
            by_words: bytes > MOST_BYTES_IN_RUNS,
            postings: FxHashMap::default(),
            count: 0,
        };
        for text in texts {
            for (run, weight) in letter_runs(text, similar.by_words) {
                similar
                    .postings
                    .entry(run)
                    .or_default()
                    .push((similar.count as u32, weight))
            }
            similar.count += 1;
        }

        // TF-IDF, with each text's weights scaled to a length of 1.
        let mut squares = vec![0.0; similar.count];
        for posting in similar.postings.values_mut() {
            let rarity = rarity(similar.count, posting.len());
            for (text, weight) in posting {
                *weight *= rarity;
                squares[*text as usize] += *weight * *weight;
            }
        }
        for (text, weight) in similar.postings.values_mut().flatten() {
            *weight /= f32::sqrt(squares[*text as usize]);
        }
        similar
    }

    /// The indexes of the `most` nearest texts that are `allowed`, nearest first.
    pub fn nearest(&self, text: &str, most: usize, allowed: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut scores = vec![0.0_f32; self.count];
        for (run, own) in letter_runs(text, self.by_words) {
            let Some(posting) = self.postings.get(&run) else {
                continue;
            };
            let own = own * rarity(self.count, posting.len());
            for (text, weight) in posting {
                scores[*text as usize] += own * weight;
            }
        }
        let mut best = Vec::<usize>::new();
        for (index, score) in scores.iter().enumerate() {
            if (best.len() < most || best.last().is_some_and(|last| *score > scores[*last]))
                && allowed(index)
            {
                best.insert(
                    best.partition_point(|other| scores[*other] >= *score),
                    index,
                );
                best.truncate(most);
            }
        }
        best
    }
}

fn rarity(texts: usize, holding: usize) -> f32 {
    ((texts as f32 + 1.0) / (holding as f32 + 0.5)).ln()
}

/// Each run with a weight that grows slowly with its count. A word's start and end count as
/// letters.
fn letter_runs(text: &str, by_words: bool) -> FxHashMap<QuickHash, f32> {
    let mut counts = FxHashMap::default();
    for word in runs(&text[..text.floor_char_boundary(COMPARED_BYTES)].to_lowercase()) {
        let letters: Vec<char> = format!(" {word} ").chars().collect();
        let lengths = if by_words {
            letters.len()..=letters.len()
        } else {
            RUN_LETTERS
        };
        for run in lengths.flat_map(|length| letters.windows(length)) {
            *counts
                .entry(run.iter().copied().fold(QuickHash::EMPTY, QuickHash::with))
                .or_insert(0.0_f32) += 1.0;
        }
    }
    for count in counts.values_mut() {
        *count = 1.0 + count.ln();
    }
    counts
}
