//! Finding the parts of a text that matter: words, passages, ranking, and folding logs. It knows no
//! model.

mod counter;
pub mod fold;
mod matching;
mod passages;
mod query;
mod ranking;
mod scoring;
mod similar;
mod subject;
mod words;

pub use matching::matching;
pub use query::Query;
pub use ranking::{Ranked, RankedPassage, Ranking};
pub use similar::Similar;
