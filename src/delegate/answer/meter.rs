//! A meter keeps what a job has learned from the engine's token counts, and says when a count is
//! suspicious.
//!
//! Ollama cuts a prompt that is too long without a word, to its context or to half of it. The count
//! that it then reports is the only sign.

use std::cell::Cell;

use crate::{
    api::token_floor,
    delegate::fit::{LEAST_LESSON, Ruler, estimate},
};

/// No engine overflows on less, so an empty reply to a shorter prompt has another cause.
const ALWAYS_FITS: usize = 512;

#[derive(Default)]
pub struct Meter {
    pub ruler: Ruler,
    /// The most tokens that the engine is known to take: its loaded context, or the longest prompt
    /// that it read whole.
    proven: Cell<u64>,
}

impl Meter {
    /// The engine is now known to take this many tokens.
    pub fn prove(&self, tokens: u64) {
        self.proven.set(self.proven.get().max(tokens));
    }

    /// The engine now takes no more than this, whatever it took before.
    pub fn limit(&self, tokens: u64) {
        self.proven.set(self.proven.get().min(tokens));
    }

    /// The engine read all of `prompt`.
    pub fn record(&self, prompt: &str, count: Option<u64>) {
        let floor = token_floor::floor(prompt);
        self.prove(count.unwrap_or(floor as u64));
        // Some engines leave out the tokens that they had cached.
        if let Some(count) = count.filter(|count| *count >= floor as u64 * 3 / 4) {
            self.ruler.learn(prompt, count);
        }
    }

    /// Whether `count` may be that of a cut prompt, so that a second request should check.
    pub fn doubts(&self, prompt: &str, count: u64) -> bool {
        if estimate(prompt) as u64 <= self.proven.get() {
            return false;
        }
        // A context is a round number, and a cut prompt ends up within a few tokens of it or of its
        // half.
        let is_near = |step: u64| count + 4 >= step && (count + 4) % step <= 8;
        let is_round =
            is_near(512) || is_near(500) || count.abs_diff(256) <= 4 || count.abs_diff(128) <= 4;
        let is_unexpected = || {
            self.ruler
                .fewest(prompt)
                .is_none_or(|fewest| (count as f64) < 0.85 * fewest)
        };
        token_floor::is_implausibly_low(count, token_floor::floor(prompt))
            || count >= LEAST_LESSON && (is_round || is_unexpected())
    }

    /// Whether an unclear failure could be an overflow. It cannot if as much has fitted before.
    pub fn may_overflow(&self, prompt: &str, count: Option<u64>) -> bool {
        count.unwrap_or(estimate(prompt) as u64) > self.proven.get().max(ALWAYS_FITS as u64)
    }
}
