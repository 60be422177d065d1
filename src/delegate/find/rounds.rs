//! The ranked passages, dealt out to the model a few at a time.

use std::collections::VecDeque;

use crate::{
    contract::error::Result,
    delegate::fit::{Material, Packer, Part, Piece, Ruler, estimate},
};

/// The least and the most that the first round shows. Each later one shows this many times more.
const FIRST_STEP_BYTES: (usize, usize) = (900, 2400);
const STEP_GROWTH: usize = 3;

pub struct Rounds {
    /// Best first.
    passages: VecDeque<Piece>,
    read_tokens: usize,
    first_step_bytes: usize,
    /// The tokens of each round so far.
    spent: Vec<usize>,
}

impl Rounds {
    /// Each passage more costs time and distracts a small model, so the first round has only the `leaders`.
    pub fn new(passages: Vec<Piece>, leaders: usize, read_tokens: usize) -> Self {
        let leading_bytes: usize = passages.iter().take(leaders).map(|passage| passage.as_str().len()).sum();
        let first_step_bytes = leading_bytes.clamp(FIRST_STEP_BYTES.0, FIRST_STEP_BYTES.1);
        Self { passages: passages.into(), read_tokens, first_step_bytes, spent: Vec::new() }
    }

    pub fn count(&self) -> u64 {
        self.spent.len() as u64
    }

    pub fn is_empty(&self) -> bool {
        self.passages.is_empty()
    }

    /// How much more the model reads if it finds nothing.
    pub fn tokens_to_read(&self) -> usize {
        let all: usize = self.passages.iter().take(1000).map(|passage| estimate(passage.as_str())).sum();
        all.min(self.tokens_left())
    }

    fn tokens_left(&self) -> usize {
        self.read_tokens.saturating_sub(self.spent.iter().sum())
    }

    /// The next best passages, in at most `room` tokens.
    /// A passage is split only if it fits in no request, or if nothing would be shown otherwise.
    pub fn next(&mut self, ruler: &Ruler, room: usize) -> Result<Option<Part>> {
        let step_bytes = self.first_step_bytes.saturating_mul(STEP_GROWTH.saturating_pow(self.count() as u32));
        let may_split_first = self.spent.is_empty() || room < self.tokens_left();
        let room = room.min(self.tokens_left());
        let mut part = Part::default();
        while let Some(passage) = self.passages.pop_front() {
            let mut packer = Packer::of(vec![passage.clone()]);
            let packed = packer.pack(ruler, room.saturating_sub(part.tokens))?;
            let is_whole = packer.is_empty()?;
            let is_taken = match part.pieces.is_empty() {
                true => is_whole || may_split_first,
                false => is_whole && (part.length() + passage.length()) as usize <= step_bytes,
            };
            if !is_taken {
                self.passages.push_front(passage);
                break;
            }
            part.tokens += packed.tokens;
            part.pieces.extend(packed.pieces);
            if !is_whole {
                let rest = packer.pack(ruler, u32::MAX as usize)?;
                rest.pieces.into_iter().for_each(|rest| self.passages.push_front(rest));
                break;
            }
        }
        Ok(Some(part).filter(|part| !part.pieces.is_empty()).inspect(|part| self.spent.push(part.tokens)))
    }
}

impl Material for Rounds {
    type Part = Part;

    fn put_back(&mut self, part: Part) {
        self.spent.pop();
        part.pieces.into_iter().rev().for_each(|piece| self.passages.push_front(piece));
    }
}
