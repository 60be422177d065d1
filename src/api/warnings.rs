//! Warnings for replies that succeed and still mislead.

use serde_json::{Number, Value};

use super::token_floor;
use crate::{contract::results::Notice, pico::Body};

pub const CUT: &str = "The answer was cut off by the token limit.";
pub const EMPTY: &str = "The answer is empty.";
pub const SPENT_ON_REASONING: &str = "The answer is empty because reasoning used the whole token limit. Raise the limit, or turn reasoning off.";
pub const ONLY_REASONING: &str = "The answer is empty: the model wrote only reasoning.";

/// How a generation ended.
pub struct Completion<'a> {
    pub answer: &'a str,
    pub reasoning: &'a str,
    /// There are tool calls or a refusal, which explain an empty answer.
    pub has_other_output: bool,
    pub is_cut: bool,
}

impl Completion<'_> {
    pub fn warning(&self) -> Option<&'static str> {
        let is_empty = self.answer.trim().is_empty() && !self.has_other_output;
        match (is_empty, self.is_cut, self.reasoning.is_empty()) {
            (true, true, false) => Some(SPENT_ON_REASONING),
            (true, false, false) => Some(ONLY_REASONING),
            (true, false, true) => Some(EMPTY),
            (true, true, true) => Some("The answer is empty: it was cut off by the token limit."),
            (false, true, _) => Some(CUT),
            (false, false, _) => None,
        }
    }

    /// All warnings for the reply to `sent`.
    pub fn warnings(&self, sent: &Body, prompt_tokens: Option<&Number>) -> Vec<Notice> {
        let dropped = prompt_tokens
            .and_then(Number::as_u64)
            .and_then(|reported| dropped_input(sent, reported));
        self.warning()
            .map(str::to_owned)
            .into_iter()
            .chain(dropped)
            .map(Notice)
            .collect()
    }
}

/// Whether the engine wrote all that it was allowed to. Not every engine says so itself.
pub fn reached_limit(written: Option<&Number>, limit: Option<&Value>) -> bool {
    written
        .and_then(Number::as_u64)
        .zip(limit.and_then(Value::as_u64))
        .is_some_and(|(written, limit)| limit > 0 && written >= limit)
}

fn dropped_input(sent: &Body, reported: u64) -> Option<String> {
    let inputs = ["messages", "input", "instructions"]
        .iter()
        .filter_map(|key| sent.fields.get(*key));
    let floor = inputs.map(text_floor).sum();
    token_floor::is_implausibly_low(reported, floor).then(|| {
        format!(
            "The server counted {reported} prompt tokens, but about {floor} or more were sent. \
             It probably cut the prompt to fit the model's context, so the model did not see all of it."
        )
    })
}

fn text_floor(value: &Value) -> usize {
    match value {
        Value::String(text) => token_floor::floor(text),
        Value::Array(items) => items.iter().map(text_floor).sum(),
        Value::Object(fields) => ["content", "text", "output"]
            .iter()
            .filter_map(|key| fields.get(*key))
            .map(text_floor)
            .sum(),
        _ => 0,
    }
}
