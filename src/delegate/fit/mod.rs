//! Fitting text into a model's context: counting tokens, sharing out the room, and packing.

mod budget;
mod packer;
mod piece;
mod ruler;
mod sending;
mod tokens;

pub use budget::Budget;
pub use packer::{Packer, Pieces};
pub use piece::{Label, Part, Piece, PieceContent};
pub use ruler::{Kind, LEAST_LESSON, Ruler};
pub use sending::{Material, Sent, send_in_parts};
pub use tokens::{estimate, likely_prefix_within, likely_tokens, prefix_within};

#[cfg(test)]
mod properties;
