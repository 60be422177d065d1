//! Finding the parts of a text that matter: words, passages, ranking, and folding logs. It knows no model.

pub mod fold;
mod matching;
pub mod passages;
mod query;
mod ranking;
mod words;

pub use matching::matching;
pub use query::{Counter, Query};
pub use ranking::Ranking;
