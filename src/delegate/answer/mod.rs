//! Getting an answer from the model: one turn with its retries, many turns for long material, and checking the result.

mod condense;
pub mod evidence;
mod fields;
mod generation;
mod json_answer;
mod meter;
mod model;
mod notebook;
mod patience;
mod reasoning;
mod words;

pub use condense::{Answer, Condenser, Given, WARNINGS};
pub use json_answer::JsonSchema;
pub use model::{Model, Purpose, Turn};
pub use notebook::{Notebook, UnfinishedAsks};
