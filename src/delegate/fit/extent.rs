//! An extent is how much a file or an item has to send.

use super::{estimate, likely_tokens};
use crate::base::fingerprint::Fingerprint;

/// How much there is in some segments.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub fingerprint: Fingerprint,
    /// By the cautious estimate, which decides how it is split.
    pub tokens: usize,
    /// What the model is likely to make of it. Only a dry run counts that.
    pub likely_tokens: usize,
    pub pictures: usize,
    pub is_match: bool,
}

impl Extent {
    /// Counts the tokens of more text.
    pub fn add_text(&mut self, text: &str, is_dry_run: bool) {
        self.tokens += estimate(text);
        if is_dry_run {
            self.likely_tokens += likely_tokens(text);
        }
    }

    /// About how many requests it takes, if each has `room` for text: one for each part, and one to
    /// combine several.
    pub fn requests(&self, room: usize) -> u64 {
        match self.pictures + self.tokens.div_ceil(room.max(1)) {
            0 | 1 => 1,
            parts => parts as u64 + 1 + parts as u64 / 8,
        }
    }
}
