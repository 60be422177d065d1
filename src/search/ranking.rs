//! Keeps the best passages of any amount of text, in one pass and in bounded memory.
//!
//! A score needs to know how rare each term is in all of the text. The counts so far stand in for
//! that whenever the candidates are thinned out, which first happens after thousands of passages.
//! The last sort uses the final counts.

use std::sync::Arc;

use super::{
    counter::Counter,
    passages,
    query::Query,
    scoring::{Corpus, FileFacts, PassageFacts, Scorer},
    subject::Subject,
};
use crate::text::{Fault, Passage, Place, Segment};

/// The candidates that are kept hold several times what may be read, within these bounds.
const KEPT_BYTES: (usize, usize) = (3 << 20, 12 << 20);
const CANDIDATE_OVERHEAD: usize = 300;
/// A passage that trails the best one by more than this share of that one's own score is seldom the
/// right one.
const LAG: f32 = 0.3;
const MOST_TWINS: usize = 5;

pub struct Ranking<'a> {
    query: &'a Query,
    counter: Counter<'a>,
    corpus: Corpus,
    candidates: Candidates,
    total_bytes: u64,
}

/// The passages, best first.
pub struct Ranked {
    pub passages: Vec<RankedPassage>,
    /// How many of them have nearly the best score.
    pub leaders: usize,
    pub total_bytes: u64,
    pub has_hits: bool,
    /// No passage was dropped, apart from those with the same text as another.
    pub is_complete: bool,
}

#[derive(Clone)]
pub struct RankedPassage {
    pub passage: Passage,
    /// Its position among all the passages that were ranked.
    pub position: u64,
    /// Above 0 if something speaks for it: a term in it, above it or in its file, or a severe word
    /// in a log.
    pub score: f32,
    /// A passage with this score or more is about as good.
    pub least_rival: f32,
    /// Its own text has a term of the query.
    pub has_terms: bool,
    /// The first few other places that have the same text.
    pub twins: Vec<(Arc<str>, Place)>,
}

#[derive(Default)]
struct Candidates {
    all: Vec<Candidate>,
    bytes: usize,
    kept_bytes: usize,
    offered: u64,
    has_dropped: bool,
}

struct Candidate {
    ranked: RankedPassage,
    facts: PassageFacts,
    file: Arc<FileFacts>,
}

impl<'a> Ranking<'a> {
    pub fn new(query: &'a Query, read_tokens: usize) -> Self {
        let kept_bytes = read_tokens
            .saturating_mul(16)
            .clamp(KEPT_BYTES.0, KEPT_BYTES.1);
        Self {
            query,
            counter: Counter::new(query),
            corpus: Corpus::new(query),
            candidates: Candidates {
                kept_bytes,
                ..Candidates::default()
            },
            total_bytes: 0,
        }
    }

    /// A file's passages are held apart until its end, when its own score is known. One with a
    /// fault adds none. `is_log` has its lines folded even if it does not look like a log.
    pub fn add_file(
        &mut self,
        name: &Arc<str>,
        segments: impl Iterator<Item = Result<Segment, Fault>>,
        is_log: bool,
    ) -> Result<(), Fault> {
        let mut segments = segments.peekable();
        let start = segments.peek().and_then(|first| first.as_ref().ok());
        let subject = Subject::of(name, start, &mut self.counter);
        let so_far = Arc::new(FileFacts {
            subject: subject.clone(),
            ..FileFacts::default()
        });
        let mut file = FileFacts {
            subject,
            counts: vec![0; self.query.len()],
            words: 0,
        };
        let mut own = Candidates {
            kept_bytes: self.candidates.kept_bytes,
            offered: self.candidates.offered,
            ..Candidates::default()
        };

        self.total_bytes += passages::cut(
            name,
            segments,
            is_log,
            &mut self.counter,
            &mut |passage, facts| {
                self.corpus
                    .passages
                    .add(facts.own.terms(), facts.own.words.into());
                file.words += u64::from(facts.own.words);
                for &(term, count) in &facts.own.counts {
                    let total = &mut file.counts[usize::from(term)];
                    *total = total.saturating_add(count.into());
                }
                own.offered += 1;
                own.add(Candidate {
                    ranked: RankedPassage {
                        passage,
                        position: own.offered,
                        score: 0.0,
                        least_rival: 0.0,
                        has_terms: !facts.own.counts.is_empty(),
                        twins: Vec::new(),
                    },
                    facts,
                    file: so_far.clone(),
                });
                own.thin_out(|| Scorer::new(self.query, &self.corpus));
            },
        )?;

        self.corpus.add_file(&file);
        let file = Arc::new(file);
        self.candidates.offered = own.offered;
        self.candidates.has_dropped |= own.has_dropped;
        for candidate in own.all {
            self.candidates.add(Candidate {
                file: file.clone(),
                ..candidate
            });
        }
        self.candidates
            .thin_out(|| Scorer::new(self.query, &self.corpus));
        Ok(())
    }

    /// Sorts the passages by the final counts.
    pub fn finish(mut self) -> Ranked {
        let scorer = Scorer::new(self.query, &self.corpus);
        self.candidates.sort(&scorer);
        let passages: Vec<_> = self
            .candidates
            .all
            .into_iter()
            .map(|candidate| candidate.ranked)
            .collect();
        let least = passages.first().map_or(0.0, |best| best.least_rival);
        Ranked {
            leaders: passages.partition_point(|ranked| ranked.score >= least),
            passages,
            total_bytes: self.total_bytes,
            has_hits: self.corpus.files.has_hits(),
            is_complete: !self.candidates.has_dropped,
        }
    }
}

impl Candidates {
    fn add(&mut self, candidate: Candidate) {
        self.bytes += candidate.bytes();
        self.all.push(candidate);
    }

    fn thin_out(&mut self, scorer: impl FnOnce() -> Scorer) {
        if self.bytes <= 2 * self.kept_bytes {
            return;
        }
        self.sort(&scorer());
        self.bytes = 0;
        let kept = self.all.iter().take_while(|candidate| {
            self.bytes += candidate.bytes();
            self.bytes <= self.kept_bytes
        });
        let count = kept.count();
        self.has_dropped |= count < self.all.len();
        self.all.truncate(count);
    }

    /// Of passages with the same text and score only the first is kept, since the model would learn
    /// nothing from more.
    fn sort(&mut self, scorer: &Scorer) {
        self.all
            .sort_unstable_by_key(|candidate| candidate.ranked.position);
        for of_one_file in self.all.chunk_by_mut(|a, b| Arc::ptr_eq(&a.file, &b.file)) {
            let file_score = scorer.of_file(&of_one_file[0].file);
            for Candidate {
                ranked,
                facts,
                file,
            } in of_one_file
            {
                let own = scorer.of_passage(facts, file);
                ranked.score = file_score + own;
                ranked.least_rival = ranked.score - LAG * own;
            }
        }
        self.all
            .sort_by(|a, b| b.ranked.score.total_cmp(&a.ranked.score));
        self.all.dedup_by(
            |Candidate { ranked: later, .. }, Candidate { ranked: first, .. }| {
                let is_twin =
                    later.score == first.score && later.passage.text == first.passage.text;
                if is_twin && first.twins.len() < MOST_TWINS {
                    first
                        .twins
                        .push((later.passage.name.clone(), later.passage.place.clone()));
                }
                is_twin
            },
        );
    }
}

impl Candidate {
    fn bytes(&self) -> usize {
        self.ranked.passage.text.len() + CANDIDATE_OVERHEAD
    }
}
