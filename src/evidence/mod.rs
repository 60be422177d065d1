//! Checks a reply against its source: which quotes, figures and values stand there, and where. It knows no model.

mod dates;
mod equality;
mod figures;
mod negation;
mod numbers;
mod quotes;
pub mod values;
mod words;

pub use equality::are_equal;
pub use figures::Figures;
pub use quotes::{MOST, add, locate};
