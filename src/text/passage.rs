//! A passage is a stretch of a file's text that can be ranked, shown and quoted on its own.

use std::sync::Arc;

use super::{Place, TableHead};
use crate::contract::results::Evidence;

#[derive(Clone)]
pub struct Passage {
    /// The file's name.
    pub name: Arc<str>,
    /// Where the text starts.
    pub place: Place,
    pub text: String,
    /// What a reader must be told beside the text, such as a table's header or how many lines it stands for.
    pub tag: Option<String>,
    /// Of the table that the text starts in.
    pub head: TableHead,
}

impl Passage {
    /// With no tag, and in no table.
    pub fn new(name: Arc<str>, place: Place, text: String) -> Self {
        Self { name, place, text, tag: None, head: TableHead::default() }
    }

    /// Whether `evidence` is a quote from it.
    pub fn holds(&self, evidence: &Evidence) -> bool {
        evidence.path.0 == *self.name && self.text.contains(&evidence.quote)
    }
}
