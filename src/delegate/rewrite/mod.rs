//! Rewrites one file whole: as text in parts, or with `keep_format` piece by piece through an
//! editor.

mod batches;
mod corrections;
mod doubts;
mod figures;
mod marks;
mod memory;
pub mod parts;
mod pieces;
mod progress;
#[cfg(test)]
mod properties;
mod revision;
mod slips;

pub use batches::{BatchSize, Batches, USUAL_TOKENS as USUAL_BATCH_TOKENS};
pub use memory::Memory;
pub use progress::Progress;
pub use revision::Revision;

use super::{answer::Model, input::survey::Input};
use crate::base::fingerprint::Fingerprint;

/// The caller's prompt follows. Told more, or told to keep anything, a small model copies the text
/// unchanged.
pub const INSTRUCTIONS: &str = "Write no remarks.\n";
/// A model leaves more out of a longer text, however large its context is.
pub const LONGEST_PART: usize = 2000;

/// One file's work.
pub struct Job<'a> {
    pub model: &'a Model<'a>,
    /// What the model is told, before the text.
    pub task: String,
    pub input: &'a Input,
    /// What the survey saw of the file.
    pub surveyed: Fingerprint,
    pub progress: Progress,
}
