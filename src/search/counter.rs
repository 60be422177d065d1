//! Counts a query's terms in a text, in one pass and with no index.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHasher};

use super::{query, query::Query, words};
use crate::text::words::runs;

/// How many runs a counter remembers. A language's common words fit.
const REMEMBERED_RUNS: usize = 1 << 16;

/// How often each term occurs in a text, and how many words that has.
#[derive(Clone, Default)]
pub struct Hits {
    pub counts: Vec<(u8, u8)>,
    pub words: u32,
}

/// Making terms is slow and words repeat, so it remembers what each run gave.
pub struct Counter<'a> {
    pub query: &'a Query,
    /// By the run's hash. It starts over when it is full.
    known: FxHashMap<u64, Known>,
    /// The latest terms, since the last word that was neither a term nor filler. They may end in a
    /// phrase.
    in_a_row: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Known {
    words: u8,
    is_filler: bool,
    hit_count: u8,
    hits: [u8; 5],
}

impl<'a> Counter<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self {
            query,
            known: FxHashMap::default(),
            in_a_row: Vec::new(),
        }
    }

    /// The query's terms in `text`.
    pub fn count(&mut self, text: &str) -> Hits {
        let mut hits = Hits::default();
        self.in_a_row.clear();
        for run in runs(text) {
            let mut hasher = FxHasher::default();
            hasher.write(run.as_bytes());
            let hash = hasher.finish();
            let Some(&known) = self.known.get(&hash) else {
                self.learn(run, hash, &mut hits);
                continue;
            };
            hits.words += u32::from(known.words);
            if known.hit_count == 0 && !known.is_filler {
                self.in_a_row.clear();
            }
            for term in &known.hits[..usize::from(known.hit_count)] {
                self.add(*term, &mut hits);
            }
        }
        hits
    }

    fn learn(&mut self, run: &str, hash: u64, hits: &mut Hits) {
        let is_filler = query::is_filler(run);
        let mut learned = Some(Known {
            is_filler,
            ..Known::default()
        });
        let mut has_hit = false;
        words::each_term(run, &mut |term| {
            let term = self.query.number_of(term);
            hits.words += 1;
            if let Some(term) = term {
                has_hit = true;
                self.add(term, hits);
            }
            learned = learned.and_then(|known| known.with(term));
        });
        if !has_hit && !is_filler {
            self.in_a_row.clear();
        }
        if self.known.len() == REMEMBERED_RUNS {
            self.known.clear();
        }
        self.known.extend(learned.map(|known| (hash, known)));
    }

    fn add(&mut self, term: u8, hits: &mut Hits) {
        hits.add(term);
        if self.query.phrases.is_empty() {
            return;
        }
        self.in_a_row.push(term);
        for (index, phrase) in self.query.phrases.iter().enumerate() {
            if phrase.last() == Some(&term) && self.in_a_row.ends_with(phrase) {
                hits.add(self.query.number_of_phrase(index));
            }
        }
    }
}

impl Known {
    /// None if the run is too long to remember.
    fn with(mut self, term: Option<u8>) -> Option<Self> {
        self.words = self.words.checked_add(1)?;
        if let Some(term) = term {
            *self.hits.get_mut(usize::from(self.hit_count))? = term;
            self.hit_count += 1;
        }
        Some(self)
    }
}

impl Hits {
    pub fn terms(&self) -> impl Iterator<Item = u8> {
        self.counts.iter().map(|(term, _)| *term)
    }

    pub fn has(&self, term: u8) -> bool {
        self.counts.iter().any(|(known, _)| *known == term)
    }

    fn add(&mut self, term: u8) {
        match self.counts.iter_mut().find(|(known, _)| *known == term) {
            Some((_, count)) => *count = count.saturating_add(1),
            None => self.counts.push((term, 1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remembered_run_counts_as_it_did_at_first() {
        let query = Query::new("parse header 日本", &[]);
        let text = format!("parseHeader of a header {}", "日本".repeat(200));
        let mut counter = Counter::new(&query);
        let first = counter.count(&text);
        let again = counter.count(&text);
        assert_eq!(first.counts[..2], [(0, 1), (1, 2)]);
        assert_eq!((first.counts, first.words), (again.counts, again.words));
    }

    #[test]
    fn a_phrase_counts_where_only_filler_parts_its_words() {
        let query = Query::new("", &["cost of sales".to_owned()]);
        let mut counter = Counter::new(&query);
        for (text, has_phrase) in [
            ("Costs of sale", true),
            ("the cost of new sales", false),
            ("sales cost", false),
        ] {
            assert_eq!(
                counter.count(text).has(query.number_of_phrase(0)),
                has_phrase,
                "{text}"
            );
        }
    }
}
