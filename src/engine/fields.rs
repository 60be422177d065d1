//! Request fields that help on some engines and are refused by others. A job goes on without one
//! that is refused.

use std::{cell::RefCell, collections::HashSet};

use serde_json::{Map, Value, json};

use super::Kind;
use crate::pico::Body;

const RESPONSE_FORMAT: &str = "response_format";
const LOGPROBS: &str = "logprobs";

#[derive(Default)]
pub struct OptionalFields {
    refused: RefCell<Vec<&'static str>>,
    taken: RefCell<HashSet<&'static str>>,
}

/// What a request would like of the engine.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub think: Option<bool>,
    pub schema: Option<&'a Map<String, Value>>,
    pub probabilities: bool,
}

impl OptionalFields {
    /// Adds those that apply to `body`, apart from those `left_out` for a try, and gives their
    /// names.
    pub fn add(
        &self,
        body: &mut Body,
        engine: Kind,
        wanted: Wanted,
        left_out: &[&str],
    ) -> Vec<&'static str> {
        let Wanted {
            think,
            schema,
            probabilities,
        } = wanted;
        let format =
            schema.map(|schema| json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}));
        let may_be_pico = matches!(engine, Kind::Pico | Kind::Unknown);
        let fields = [
            (RESPONSE_FORMAT, format),
            (LOGPROBS, probabilities.then_some(Value::Bool(true))),
            // Pico would otherwise offer the model tools of its own.
            ("tool_choice", may_be_pico.then(|| json!("none"))),
            // Ollama and LM Studio read this one. It has no value that means only "on".
            (
                "reasoning_effort",
                (think == Some(false) && engine != Kind::Pico).then(|| json!("none")),
            ),
            // Pico, llama-server, mlx-lm and vLLM read this one.
            (
                "chat_template_kwargs",
                think.map(|think| json!({"enable_thinking": think})),
            ),
            ("think", think.filter(|_| may_be_pico).map(Value::from)),
        ];
        let wanted = fields.into_iter().filter(|(name, value)| {
            value.is_some() && !left_out.contains(name) && !self.refused.borrow().contains(name)
        });
        wanted
            .map(|(name, value)| (name, body.set(name, value)).0)
            .collect()
    }

    /// Not every engine that refuses a field names it. This is the next of `sent` to try a request
    /// without.
    pub fn suspect(&self, sent: &[&'static str]) -> Option<&'static str> {
        [LOGPROBS, RESPONSE_FORMAT]
            .into_iter()
            .find(|name| sent.contains(name) && !self.taken.borrow().contains(name))
    }

    /// The request went through once the last of `left_out` was gone, so that one was refused.
    pub fn note_success(&self, sent: &[&'static str], left_out: &[&'static str]) {
        self.taken.borrow_mut().extend(sent);
        self.refused.borrow_mut().extend(left_out.last());
    }

    pub fn refuse(&self, name: &'static str) {
        self.refused.borrow_mut().push(name);
    }
}

/// The field among `sent` that an error's `text` complains of.
pub fn named_in(text: &str, sent: &[&'static str]) -> Option<&'static str> {
    let words: Vec<&str> = text
        .split(|character: char| !character.is_alphanumeric() && character != '_')
        .collect();
    sent.iter()
        .copied()
        .find(|name| is_named(name, text, &words))
}

/// `words` are those of `text`.
fn is_named(field: &str, text: &str, words: &[&str]) -> bool {
    let is_word = words.contains(&field);
    match field {
        // This one is also an ordinary word, which an error may quote from the prompt.
        "think" => ["'think'", "\"think\\\"", "`think`", ": think"]
            .iter()
            .any(|quoted| text.contains(quoted)),
        "reasoning_effort" => {
            is_word || text.contains("reasoning value") || text.contains("support thinking")
        }
        _ => is_word,
    }
}
