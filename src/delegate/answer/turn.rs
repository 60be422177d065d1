//! A turn is one question to the model, however many requests it takes to get it answered.

use crate::delegate::fit::{Budget, Part, estimate};

/// For what a turn says beside the prompt and the material.
const INSTRUCTION_TOKENS: usize = 48;

#[derive(Clone, Copy)]
pub struct Turn<'a> {
    /// What the messages before the last one hold.
    pub lead: Lead<'a>,
    /// The last message.
    pub text: &'a str,
    /// The material in it.
    pub part: &'a Part,
    pub budget: &'a Budget,
    pub max_tokens: usize,
    pub purpose: Purpose,
}

/// With a lead, the last message holds only the material, and an engine can reuse the task from its
/// cache.
#[derive(Clone, Copy, Default)]
pub struct Lead<'a> {
    /// It follows the caller's own system message.
    pub task: &'a str,
    /// Each is some material and its right answer, as if the model had given it.
    pub examples: &'a [(String, String)],
}

impl Lead<'_> {
    /// All of it as one text, for counting its tokens.
    pub fn text(&self) -> String {
        self.examples
            .iter()
            .fold(self.task.to_owned(), |all, (material, answer)| {
                [&all, material.as_str(), answer].join("\n")
            })
    }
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
    /// With a token limit of all that the context has left, for a model that cannot stop reasoning.
    /// The caller's own limit on the answer still holds.
    pub fn with_all_room(self) -> Self {
        if self.purpose != Purpose::Note && self.budget.is_answer_limited() {
            return self;
        }
        let sent = self.part.tokens + estimate(&self.lead.text()) + INSTRUCTION_TOKENS;
        Self {
            max_tokens: self.max_tokens.max(self.budget.left_after(sent)),
            ..self
        }
    }

    /// An image cannot be split, and its tokens cannot be told from the text's.
    pub fn is_text(&self) -> bool {
        self.part.picture().is_none()
    }
}
