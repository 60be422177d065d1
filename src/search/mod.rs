//! Finding the parts of a text that matter: words, passages, ranking, and folding logs. It knows no model.

pub mod fold;
pub mod passages;
mod query;
mod ranking;

pub use query::Query;
pub use ranking::Ranking;
