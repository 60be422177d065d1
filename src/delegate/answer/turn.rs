//! A turn is one question to the model, however many requests it takes to get it answered.

use crate::delegate::fit::{Budget, Part};

#[derive(Clone, Copy)]
pub struct Turn<'a> {
    /// The user's message.
    pub text: &'a str,
    /// The material in it.
    pub part: &'a Part,
    pub budget: &'a Budget,
    pub max_tokens: usize,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The answer itself, as JSON if the caller gave a schema.
    Answer,
    /// Notes on one of several parts.
    Note,
    Rewriting,
}

impl Turn<'_> {
    /// An image cannot be split, and its tokens cannot be told from the text's.
    pub fn is_text(&self) -> bool {
        self.part.picture().is_none()
    }
}
