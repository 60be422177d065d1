//! A passage is a stretch of a file's text that can be ranked, shown and quoted on its own.

use std::sync::Arc;

use super::Place;

#[derive(Clone)]
pub struct Passage {
    /// The file's name.
    pub name: Arc<str>,
    /// Where the text starts.
    pub place: Place,
    pub text: String,
    /// What a reader must be told beside the text, such as a table's header or how many lines it stands for.
    pub tag: Option<String>,
}
