//! Finding the parts of a text that matter: ranking, matching, comparing, and folding logs. It
//! knows no model.

pub mod compare;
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

pub use matching::{Matcher, matching};
pub use query::Query;
pub use ranking::{Ranked, RankedPassage, Ranking};
pub use similar::Similar;
