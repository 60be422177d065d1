//! Fitting text into a model's context: counting tokens, sharing out the room, and packing.

mod budget;
mod extent;
mod packer;
mod part;
mod ruler;
mod sending;
mod tokens;

pub use budget::Budget;
pub use extent::Extent;
pub use packer::{Packer, Passages};
pub use part::Part;
pub use ruler::{Kind, LEAST_LESSON, Ruler};
pub use sending::{Material, Sent, send_in_parts};
pub use tokens::{estimate, likely_prefix_within, likely_tokens, prefix_within};

#[cfg(test)]
mod properties;
