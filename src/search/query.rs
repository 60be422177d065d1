//! A query is the terms of a question. They are counted in a text in one pass, with no index.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::words;

/// Terms are numbered by a byte.
const MOST_TERMS: usize = 255;
/// How many runs a counter remembers. A language's common words fit.
const REMEMBERED_RUNS: usize = 1 << 16;
/// These say nothing of the subject. In a log they are rare enough to outrank a fatal error.
const FILLER: &str = "a an and any are as at be by can did do does for from had has have how i in is it its me my of on or \
    that the their there this to was were what when where which who whom whose why will with";

pub struct Query {
    terms: IndexSet<String, FxBuildHasher>,
    /// The first so many come from the caller's `terms`.
    pub chosen: usize,
}

/// How often each term occurs in a text, and how many words that has.
#[derive(Clone, Default)]
pub struct Hits {
    pub counts: Vec<(u8, u8)>,
    pub words: u32,
}

/// Counts a query's terms. Making terms is slow and words repeat, so it remembers what each run gave.
pub struct Counter<'a> {
    query: &'a Query,
    /// By the run's hash. It starts over when it is full.
    known: FxHashMap<u64, Known>,
}

#[derive(Clone, Copy, Default)]
struct Known {
    words: u8,
    hit_count: u8,
    hits: [u8; 6],
}

impl Query {
    pub fn new(question: &str, more: &[String]) -> Self {
        let mut terms: IndexSet<_, _> = more.iter().flat_map(|text| telling_terms(text)).collect();
        let chosen = terms.len();
        terms.extend(telling_terms(question));
        terms.extend(joined_names(question));
        if terms.is_empty() {
            terms.extend(words::terms(question));
        }
        terms.truncate(MOST_TERMS);
        Self { terms, chosen }
    }

    /// The terms that `answer` adds to those of `question`.
    pub fn of_new_terms(answer: &str, question: &str) -> Self {
        let known = words::terms(&[question, FILLER].join(" "));
        let mut query = Self::new(answer, &[]);
        query.terms.retain(|term| !known.contains(term));
        query
    }

    /// Of exactly these words, however many.
    pub fn of_words<'a>(all: impl Iterator<Item = &'a str>) -> Self {
        Self { terms: all.flat_map(words::terms).collect(), chosen: 0 }
    }

    /// How many of the terms are in `text`.
    pub fn found_in(&self, text: &str) -> usize {
        let mut hits = Hits::default();
        words::runs(text).for_each(|run| self.count_run(run, &mut |term| hits.add(term)));
        hits.counts.len()
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    /// Calls `found` for each word of `run`, with the number of its term if it is one of the query's.
    fn count_run(&self, run: &str, found: &mut dyn FnMut(Option<u8>)) {
        words::each_term(run, &mut |term| found(self.terms.get_index_of(term).map(|index| index as u8)));
    }
}

/// Filler is left out before it is stemmed, since a word that matters may share its stem.
fn telling_terms(text: &str) -> Vec<String> {
    let is_filler = |run: &&str| FILLER.split(' ').any(|filler| filler.eq_ignore_ascii_case(run));
    words::runs(text).filter(|run| !is_filler(run)).flat_map(words::terms).collect()
}

/// Paths and identifiers often write a name such as "Acme Tools" as one word.
fn joined_names(text: &str) -> Vec<String> {
    let runs: Vec<&str> = words::runs(text).collect();
    let names =
        runs.windows(2).filter(|pair| pair.iter().all(|run| run.len() > 1 && run.starts_with(char::is_uppercase)));
    let is_new = |pair: &[&str], term: &String| !words::terms(pair[0]).contains(term);
    names
        .flat_map(|pair| words::terms(&pair.concat().to_lowercase()).into_iter().filter(move |term| is_new(pair, term)))
        .collect()
}

impl<'a> Counter<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self { query, known: FxHashMap::default() }
    }

    pub fn count(&mut self, text: &str) -> Hits {
        let mut hits = Hits::default();
        for run in words::runs(text) {
            let hash = FxBuildHasher.hash_one(run);
            match self.known.get(&hash) {
                Some(known) => known.add_to(&mut hits),
                None => self.learn(run, hash, &mut hits),
            }
        }
        hits
    }

    fn learn(&mut self, run: &str, hash: u64, hits: &mut Hits) {
        let mut learned = Some(Known::default());
        self.query.count_run(run, &mut |term| {
            hits.add(term);
            learned = learned.and_then(|known| known.with(term));
        });
        if self.known.len() == REMEMBERED_RUNS {
            self.known.clear();
        }
        self.known.extend(learned.map(|known| (hash, known)));
    }
}

impl Known {
    fn add_to(&self, hits: &mut Hits) {
        hits.words += u32::from(self.words);
        self.hits[..usize::from(self.hit_count)].iter().for_each(|term| hits.add_term(*term));
    }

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
    fn add(&mut self, term: Option<u8>) {
        self.words += 1;
        term.into_iter().for_each(|term| self.add_term(term));
    }

    pub fn terms(&self) -> impl Iterator<Item = u8> {
        self.counts.iter().map(|(term, _)| *term)
    }

    pub fn has(&self, term: u8) -> bool {
        self.counts.iter().any(|(known, _)| *known == term)
    }

    pub fn add_term(&mut self, term: u8) {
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
}
