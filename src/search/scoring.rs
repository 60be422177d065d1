//! Scores a passage by BM25 on its own words, and adds what its file and its place in the file say
//! for it.

use super::{
    counter::Hits,
    query::{Query, TermKind},
    subject::Subject,
};

/// BM25's usual constants: how soon repeats of a term stop counting, and how much a text's length
/// does.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// The weight of the whole file's own score beside the passage's: for a word, and for a name.
const FILE: f32 = 1.0;
const NAME_IN_FILE: f32 = 2.5;
/// The weight of a term in the file's path, and on its first page.
const PATH: f32 = 3.0;
const FIRST_PAGE: f32 = 0.5;
/// A name may be in many files, and still be in the path or on the first page of only the right
/// ones.
const NAME_IN_PATH: f32 = 3.5;
const NAME_ON_FIRST_PAGE: f32 = 4.0;
/// The scores of a file of the question's year are so many times higher. One that has nothing else
/// gains little.
const YEAR: f32 = 1.3;
/// A term in a file's name or title says what all of the file is about, and so little of where to
/// look in it.
const SUBJECT: f32 = 0.5;
const NAME_AS_SUBJECT: f32 = 0.1;
/// The weight of a term in the heading or definition above a passage.
const TITLE: f32 = 0.8;
/// The caller chose `terms` as words that the text would use, which those of a question need not
/// be.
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
    pub subject: Subject,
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

/// The statistics of all that has been read so far.
pub struct Corpus {
    pub passages: Statistics,
    pub files: Statistics,
    paths: Statistics,
    first_pages: Statistics,
}

pub struct Scorer {
    kinds: Vec<TermKind>,
    passages: Weights,
    files: Weights,
    paths: Weights,
    first_pages: Weights,
}

struct Weights {
    by_term: Vec<f32>,
    usual_words: f32,
}

impl Statistics {
    fn new(query: &Query) -> Self {
        Self {
            holding: vec![0; query.len()],
            texts: 0,
            words: 0,
        }
    }

    /// Counts one more text, which holds these terms.
    pub fn add(&mut self, terms: impl Iterator<Item = u8>, words: u64) {
        for term in terms {
            self.holding[usize::from(term)] += 1;
        }
        self.texts = self.texts.saturating_add(1);
        self.words += words;
    }

    /// Whether any text holds any term.
    pub fn has_hits(&self) -> bool {
        self.holding.iter().any(|count| *count > 0)
    }

    /// The first `chosen` terms count more.
    fn weights(&self, chosen: usize) -> Weights {
        let texts = self.texts as f32;
        let weight = |(term, holding): (usize, &u32)| {
            let rarity = (1.0 + (texts - *holding as f32 + 0.5) / (*holding as f32 + 0.5)).ln();
            if term < chosen {
                rarity * CHOSEN
            } else {
                rarity
            }
        };
        Weights {
            by_term: self.holding.iter().enumerate().map(weight).collect(),
            usual_words: (self.words as f32 / texts.max(1.0)).max(1.0),
        }
    }
}

impl Corpus {
    pub fn new(query: &Query) -> Self {
        let [passages, files, paths, first_pages] = [(); 4].map(|()| Statistics::new(query));
        Self {
            passages,
            files,
            paths,
            first_pages,
        }
    }

    pub fn add_file(&mut self, file: &FileFacts) {
        let Subject {
            in_path,
            on_first_page,
            ..
        } = &file.subject;
        let held = (0..=u8::MAX)
            .zip(&file.counts)
            .filter(|(term, count)| **count > 0 || in_path.has(*term));
        self.files.add(held.map(|(term, _)| term), file.words);
        self.paths.add(in_path.terms(), 0);
        self.first_pages.add(on_first_page.terms(), 0);
    }
}

impl Scorer {
    pub fn new(query: &Query, corpus: &Corpus) -> Self {
        Self {
            kinds: (0..query.len()).map(|term| query.kind_of(term)).collect(),
            passages: corpus.passages.weights(query.chosen),
            files: corpus.files.weights(query.chosen),
            paths: corpus.paths.weights(0),
            first_pages: corpus.first_pages.weights(0),
        }
    }

    /// What every passage of the file gets.
    pub fn of_file(&self, file: &FileFacts) -> f32 {
        let mut score = 0.0;
        for (term, count) in (0..=u8::MAX).zip(&file.counts) {
            let weight = match self.kinds[usize::from(term)] {
                TermKind::Word => FILE,
                TermKind::Name => NAME_IN_FILE,
                TermKind::Phrase => 0.0,
            };
            score += weight * self.files.gain(term, *count as f32, file.words as f32);
        }
        for term in file.subject.in_path.terms() {
            score += PATH * self.files.of(term);
            if self.is_name(term) {
                score += NAME_IN_PATH * self.paths.of(term);
            }
        }
        for term in file.subject.on_first_page.terms() {
            let weight = if self.is_name(term) {
                NAME_ON_FIRST_PAGE
            } else {
                FIRST_PAGE
            };
            score += weight * self.first_pages.of(term);
        }
        score * year_factor(file)
    }

    /// What the passage gets beside its file's score.
    pub fn of_passage(&self, passage: &PassageFacts, file: &FileFacts) -> f32 {
        let mut score = passage.bonus;
        for &(term, count) in &passage.own.counts {
            score += self.share(term, file)
                * self
                    .passages
                    .gain(term, count.into(), passage.own.words as f32);
        }
        for term in passage.in_titles.terms() {
            score += TITLE * self.share(term, file) * self.passages.of(term);
        }
        score * year_factor(file)
    }

    /// How much a term says of where to look in this file.
    fn share(&self, term: u8, file: &FileFacts) -> f32 {
        match file.subject.in_title.has(term) {
            false => 1.0,
            true if self.is_name(term) => NAME_AS_SUBJECT,
            true => SUBJECT,
        }
    }

    fn is_name(&self, term: u8) -> bool {
        self.kinds[usize::from(term)] == TermKind::Name
    }
}

fn year_factor(file: &FileFacts) -> f32 {
    if file.subject.is_of_year { YEAR } else { 1.0 }
}

impl Weights {
    fn of(&self, term: u8) -> f32 {
        self.by_term[usize::from(term)]
    }

    fn gain(&self, term: u8, count: f32, words: f32) -> f32 {
        let damping = K1 * (1.0 - B + B * words / self.usual_words);
        self.of(term) * count * (K1 + 1.0) / (count + damping)
    }
}
