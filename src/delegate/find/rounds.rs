//! The ranked passages, dealt out to the model a few at a time. Each round shows the best ones
//! again before its new ones, because an answer often needs two places. An engine that caches the
//! start of a prompt reads them for free.

use std::collections::VecDeque;

use crate::{
    delegate::fit::{Material, Part, Ruler, estimate, likely_prefix_within, likely_tokens},
    text::{Label, Passage, cutting},
};

/// The least and the most that the first round shows. Each later one adds this many times more.
const FIRST_STEP_BYTES: (usize, usize) = (900, 2400);
const STEP_GROWTH: usize = 3;
/// What is shown again takes at most this share of a request.
const REPEATED_SHARE: usize = 3;

pub struct Rounds {
    /// Best first, as is `read`.
    unread: VecDeque<Passage>,
    read: Vec<Passage>,
    read_tokens: usize,
    first_step_bytes: usize,
    /// The tokens of each round's new passages.
    spent: Vec<usize>,
}

/// One request's passages.
#[derive(Default)]
pub struct Round {
    pub part: Part,
    /// The passages of `part`, with the source's own spacing.
    pub passages: Vec<Passage>,
    /// The first so many were shown before.
    repeated: usize,
}

impl Round {
    /// The size of the passages that no earlier round showed.
    pub fn new_bytes(&self) -> u64 {
        self.passages[self.repeated..]
            .iter()
            .map(|passage| passage.text.len() as u64)
            .sum()
    }

    /// False if it does not fit in `room`.
    fn add(&mut self, passage: &Passage, ruler: &Ruler, room: usize) -> bool {
        let shown = passage.shortened();
        let tokens = self.part.tokens + label_tokens(&shown) + ruler.measure(&shown.text);
        if tokens > room {
            return false;
        }
        self.part.tokens = tokens;
        self.part.passages.push(shown);
        self.passages.push(passage.clone());
        true
    }

    /// Puts the new passages of each file together, so that its name is given once.
    fn group_by_file(&mut self) {
        let names: Vec<_> = self.passages[self.repeated..]
            .iter()
            .map(|passage| passage.name.clone())
            .collect();
        self.passages[self.repeated..]
            .sort_by_cached_key(|passage| names.iter().position(|name| *name == passage.name));
        self.part.passages = self.passages.iter().map(Passage::shortened).collect();
    }
}

impl Rounds {
    /// Each passage more costs time and distracts a small model, so the first round has only the
    /// `leaders`.
    pub fn new(passages: Vec<Passage>, leaders: usize, read_tokens: usize) -> Self {
        let leading_bytes: usize = passages
            .iter()
            .take(leaders)
            .map(|passage| passage.text.len())
            .sum();
        let first_step_bytes = leading_bytes.clamp(FIRST_STEP_BYTES.0, FIRST_STEP_BYTES.1);
        Self {
            unread: passages.into(),
            read: Vec::new(),
            read_tokens,
            first_step_bytes,
            spent: Vec::new(),
        }
    }

    /// How many rounds have been dealt out.
    pub fn count(&self) -> u64 {
        self.spent.len() as u64
    }

    /// Whether every passage has been shown.
    pub fn is_empty(&self) -> bool {
        self.unread.is_empty()
    }

    /// About how much more the model reads if it finds nothing.
    pub fn tokens_to_read(&self) -> usize {
        let bytes: usize = self
            .unread
            .iter()
            .take(1000)
            .map(|passage| passage.text.len())
            .sum();
        self.tokens_left().min(bytes / 4)
    }

    fn tokens_left(&self) -> usize {
        self.read_tokens.saturating_sub(self.spent.iter().sum())
    }

    /// The next round, in at most `room` tokens of the context. None when `read_tokens` or the
    /// passages are spent.
    pub fn next(&mut self, ruler: &Ruler, room: usize) -> Option<Round> {
        self.shorten_first(ruler, room);
        let first = self.unread.front()?.shortened();
        let for_repeats = (room / REPEATED_SHARE)
            .min(room.saturating_sub(label_tokens(&first) + ruler.measure(&first.text)));
        let mut round = Round::default();
        round.repeated = self
            .read
            .iter()
            .take_while(|passage| round.add(passage, ruler, for_repeats))
            .count();

        let step_bytes = self
            .first_step_bytes
            .saturating_mul(STEP_GROWTH.saturating_pow(self.count() as u32));
        let mut bytes = 0;
        let mut tokens = 0;
        while let Some(passage) = self.unread.front() {
            let shown = passage.shortened();
            let of_same_file = round.part.passages[round.repeated..]
                .iter()
                .find(|other| other.name == shown.name);
            let cost = likely_tokens(&shown.label_after(of_same_file)) + likely_tokens(&shown.text);
            let is_wanted = bytes == 0 || bytes + shown.text.len() <= step_bytes;
            let is_affordable = tokens + cost <= self.tokens_left() || self.read.is_empty();
            if !is_wanted || !is_affordable || !round.add(passage, ruler, room) {
                break;
            }
            bytes += shown.text.len();
            tokens += cost;
            self.read.extend(self.unread.pop_front());
        }
        (bytes > 0).then(|| {
            self.spent.push(tokens);
            round.group_by_file();
            round
        })
    }

    /// A passage is split only if it fits in no request, or if nothing would be shown otherwise.
    fn shorten_first(&mut self, ruler: &Ruler, room: usize) {
        let Some(first) = self.unread.front_mut() else {
            return;
        };
        if label_tokens(&first.shortened()) > room / 2 {
            first.label = Label::Heading;
        }
        let passage = first.shortened();
        let free = room.saturating_sub(label_tokens(&passage));
        let mut fits = if ruler.measure(&passage.text) <= free {
            first.text.len()
        } else {
            ruler.fit(&first.text, free).0
        };
        if self.read.is_empty() {
            fits = fits.min(likely_prefix_within(&first.text, self.read_tokens));
        }
        if 0 < fits && fits < first.text.len() {
            let start = &first.text[..fits];
            let end = cutting::last_line_end(start)
                .max(cutting::last_word_end(start))
                .unwrap_or(fits);
            let text = first.text.split_off(end);
            let mut rest = Passage {
                place: first.place.after(&first.text),
                text,
                label: Label::Heading,
                ..first.clone()
            };
            rest.head.pass(&first.text);
            self.unread.insert(1, rest);
        }
    }
}

/// The most that a passage's label can take of the context.
fn label_tokens(passage: &Passage) -> usize {
    estimate(&passage.label_after(None)) + 1
}

impl Material for Rounds {
    type Part = Round;

    fn put_back(&mut self, round: Round) {
        self.spent.pop();
        let kept = self.read.len() - (round.passages.len() - round.repeated);
        for passage in self.read.drain(kept..).rev() {
            self.unread.push_front(passage);
        }
    }
}
