//! A chat reply as delegation reads it: the answer without its reasoning, and how it ended.

use super::{confidence, reasoning};
use crate::{
    api::chat,
    base::json,
    contract::{
        Checked,
        error::{Error, ErrorKind, Result},
        replies::{DelegatedCompletion, MessageContent, TokenProbabilities},
    },
    engine::Kind,
};

pub const ABORTED: &str =
    "The engine broke the answer off, as Ollama does when a model repeats itself.";

/// What the model answered. Once it leaves `Model::generate`, it is never blank.
pub struct ModelText {
    pub text: String,
    /// It ended before the model was done, at the token limit or because the engine gave up.
    pub is_cut: bool,
    is_aborted: bool,
    /// From 0 to 1, if the engine gave the probabilities of its tokens.
    pub confidence: Option<f64>,
}

/// A reply, with its reasoning taken out.
pub struct Generation {
    pub written: ModelText,
    pub has_reasoning: bool,
    pub prompt_tokens: Option<u64>,
}

impl ModelText {
    /// Whether the token limit cut it off.
    pub fn is_at_limit(&self) -> bool {
        self.is_cut && !self.is_aborted
    }

    /// An answer that was cut off is no answer.
    pub fn finished(self) -> Result<Self> {
        if self.is_aborted {
            return Err(Error::new(ErrorKind::NoAnswer, ABORTED)
                .with_hint("Reword the prompt, or try another model."));
        }
        if self.is_cut {
            let message = "The token limit cut the answer off, also when the model was asked without reasoning.";
            let hint = "Raise max_tokens or context_tokens, or ask for a shorter answer.";
            return Err(Error::new(ErrorKind::NoAnswer, message).with_hint(hint));
        }
        Ok(self)
    }

    /// Whether the engine gave up on it, as opposed to reaching the token limit.
    pub fn is_aborted(&self) -> bool {
        self.is_aborted
    }
}

impl Generation {
    /// None if the reply has no choice.
    pub fn read(
        reply: DelegatedCompletion,
        kind: Kind,
        prompt: &str,
        wants_json: bool,
    ) -> Option<Self> {
        let choice = reply.choices?.into_iter().next()?;
        let counted = chat::counts(reply.usage.as_ref())
            .prompt_tokens
            .and_then(|count| count.as_u64());
        // Other servers may never give a reason. Behind a proxy, Ollama still shows itself by its
        // count of 0.
        let is_aborted = match choice.finish_reason.as_deref() {
            None | Some("") => kind == Kind::Ollama || counted == Some(0),
            Some(reason) => ["abort", "error", "content_filter"].contains(&reason),
        };
        let is_cut = is_aborted || choice.finish_reason.as_deref() == Some("length");
        let (content, has_other_parts) = match choice.message.content {
            Some(MessageContent::String(text)) => (text, false),
            Some(MessageContent::Array(parts)) => {
                let (texts, others): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| {
                    part.type_.ends_with("text") && !part.type_.contains("reason")
                });
                (
                    texts.into_iter().filter_map(|part| part.text).collect(),
                    !others.is_empty(),
                )
            }
            Some(MessageContent::Null) | None => (String::new(), false),
        };
        let reasoning::Separated {
            mut answer,
            has_reasoning,
        } = reasoning::separate(&content, prompt, is_cut);
        let thought = [choice.message.reasoning_content, choice.message.reasoning]
            .into_iter()
            .flatten()
            .find(|text| !text.trim().is_empty());
        // Some engines hold the reasoning to the schema, and leave the answer empty.
        if let Some(thought) = thought.as_ref().filter(|thought| {
            wants_json && answer.trim().is_empty() && json::parse_exact(thought).is_ok()
        }) {
            answer.clone_from(thought);
        }
        let has_reasoning = has_reasoning || has_other_parts || thought.is_some();
        // With a schema, Ollama lets the model reason and then prompts it again with that. It
        // counts the second prompt.
        let counts_reasoning =
            wants_json && has_reasoning && matches!(kind, Kind::Ollama | Kind::Unknown);
        let prompt_tokens = counted.filter(|count| *count > 0 && !counts_reasoning);
        let probabilities = choice
            .logprobs
            .and_then(|given| TokenProbabilities::decode(given).ok());
        let confidence = probabilities
            .and_then(|given| confidence::of(&answer, wants_json, has_reasoning, &given));
        Some(Self {
            written: ModelText {
                text: answer,
                is_cut,
                is_aborted,
                confidence,
            },
            has_reasoning,
            prompt_tokens,
        })
    }

    /// Whether reasoning took so much of the token limit that the answer was cut off, or never
    /// began.
    pub fn is_cut_by_reasoning(&self) -> bool {
        // An engine may hide the reasoning, and then the tokens have gone with nothing to show.
        (self.has_reasoning || self.is_blank()) && self.written.is_at_limit()
    }

    /// The error for a second blank reply.
    pub fn no_answer(&self) -> Error {
        let (what, hint) = match self.has_reasoning {
            true => (
                "only reasoning",
                "Raise max_tokens or context_tokens, or use a model that can answer without reasoning.",
            ),
            false => ("nothing", "Reword the prompt, or try another model."),
        };
        Error::new(
            ErrorKind::NoAnswer,
            format!("The model wrote {what}, also when it was asked again without reasoning."),
        )
        .with_hint(hint)
    }

    pub fn is_blank(&self) -> bool {
        self.written.text.trim().is_empty()
    }
}
