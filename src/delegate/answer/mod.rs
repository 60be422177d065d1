//! Getting an answer from the model. One turn goes down through these layers, each of which owns
//! its state: `checked` (JSON), `overflow`, `blank`, `request` and `sender`. For long material,
//! `condense` takes many turns.

mod blank;
mod checked;
mod condense;
mod confidence;
mod generation;
mod json_answer;
mod json_text;
mod meter;
mod model;
mod notebook;
mod notes;
mod overflow;
mod reasoning;
mod request;
mod sampling;
mod sender;
mod speeds;
pub mod support;
mod turn;
pub mod wrapper;

pub use checked::{Answer, AnswerValue};
pub use condense::Condenser;
pub use generation::ABORTED;
pub use json_answer::JsonSchema;
pub use model::{Cost, Model, ModelOptions};
pub use notebook::{Notebook, UnfinishedAsks};
pub use notes::room_for_part;
pub use speeds::Speeds;
pub use turn::{Lead, Purpose, Turn};
