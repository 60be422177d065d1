//! Checks a reply against its source: which quotes and values stand there, and where. It knows no model.

mod quotes;
pub mod values;
mod words;

pub use quotes::{MOST, add, locate};
