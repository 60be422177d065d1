//! A caller's JSON schema: asking for it in words, and finding and checking the JSON in a reply.

use jsonschema::Validator;
use serde_json::{Map, Value};

use crate::{
    api::chat,
    base::json,
    contract::{
        error::{Error, ErrorKind, Result},
        results::ChatAnswer,
        violation,
    },
    delegate::fit::tokens,
};

pub const ATTEMPTS: usize = 3;

pub struct JsonSchema {
    validator: Validator,
    /// Engines may ignore `response_format`, so the prompt asks too.
    pub request: String,
    feedback_tokens: usize,
}

/// Why a reply was not accepted.
pub struct Mismatch {
    /// Quotes nothing from the reply.
    summary: &'static str,
    detail: Option<String>,
}

impl JsonSchema {
    pub fn new(schema: Map<String, Value>, context: u64) -> Result<Self> {
        let schema = Value::Object(schema);
        let invalid =
            |error| Error::invalid_arguments(format!("json_schema is not a usable JSON Schema: {}", violation(&error)));
        Ok(Self {
            validator: jsonschema::validator_for(&schema).map_err(invalid)?,
            request: format!("\nReply with only JSON that fits this schema: {schema}"),
            feedback_tokens: (context / 16).clamp(32, 200) as usize,
        })
    }

    /// The room that it needs in a prompt, that of a retry included.
    pub fn tokens(&self) -> usize {
        tokens::estimate(&self.request) + self.feedback_tokens
    }

    /// What a retry adds to the prompt.
    pub fn feedback(&self, mismatch: &Mismatch) -> String {
        let mut feedback =
            format!("\nYour last reply failed: {}", mismatch.detail.as_deref().unwrap_or(mismatch.summary));
        feedback.truncate(tokens::fit(&feedback, self.feedback_tokens));
        feedback
    }

    pub fn check(&self, reply: &ChatAnswer) -> Result<Value, Mismatch> {
        // Some engines put the JSON in the reasoning field and leave the answer empty.
        let text = if reply.answer.trim().is_empty() { &reply.reasoning } else { &reply.answer }.trim();
        if chat::completion(reply).is_cut {
            // A cut text can still hold whole JSON, such as one item of its list. Only a closed whole is the answer.
            let whole = json::parse_exact(text).ok().filter(|value| value.is_object() || value.is_array());
            return self
                .validate(whole.ok_or(Mismatch { summary: "it was cut off by the token limit", detail: None })?);
        }
        let mut first_mismatch = None;
        for value in candidates(text).filter_map(|candidate| json::parse_exact(candidate).ok()) {
            match self.validate(value) {
                Ok(value) => return Ok(value),
                Err(mismatch) => first_mismatch.get_or_insert(mismatch),
            };
        }
        let summary = if text.is_empty() { "it was empty" } else { "it was not valid JSON" };
        Err(first_mismatch.unwrap_or(Mismatch { summary, detail: None }))
    }

    fn validate(&self, value: Value) -> Result<Value, Mismatch> {
        match self.validator.validate(&value).map_err(|error| violation(&error)) {
            Ok(()) => Ok(value),
            Err(detail) => Err(Mismatch { summary: "it broke the schema", detail: Some(detail) }),
        }
    }
}

impl Mismatch {
    /// The detail names the reply's keys, which a private call must not reveal.
    pub fn into_error(self, is_private: bool) -> Error {
        let detail = self.detail.filter(|_| !is_private).map(|detail| format!(" ({detail})")).unwrap_or_default();
        let message = format!(
            "The model gave no fitting JSON in {ATTEMPTS} attempts. Of the last reply: {}{detail}.",
            self.summary
        );
        Error::new(ErrorKind::SchemaMismatch, message)
            .with_hint("Try a simpler schema, a higher max_tokens or a larger model.")
    }
}

/// Where the JSON may be: the whole text, a code fence (the last first), or amid prose.
fn candidates(text: &str) -> impl Iterator<Item = &str> {
    let fences: Vec<&str> = text.split("```").skip(1).step_by(2).collect();
    let fenced = fences.into_iter().rev().map(|fence| match fence.split_once('\n') {
        Some((language, code)) if language.trim().chars().all(char::is_alphabetic) && !code.trim().is_empty() => code,
        _ => fence.trim_start_matches("json"),
    });
    std::iter::once(text).chain(fenced).chain(outermost_brackets(text).into_iter().rev())
}

/// The bracketed spans that nothing encloses. A span inside one that never closes is a fragment, and is left out.
fn outermost_brackets(text: &str) -> Vec<&str> {
    let (mut spans, mut start, mut depth, mut in_string, mut escaped) = (Vec::new(), 0, 0_usize, false, false);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'"' if depth > 0 && !escaped => in_string = !in_string,
            b'{' | b'[' if !in_string => {
                start = if depth == 0 { index } else { start };
                depth += 1;
            }
            b'}' | b']' if !in_string && depth > 0 => {
                depth -= 1;
                spans.extend((depth == 0).then(|| &text[start..=index]));
            }
            _ => {}
        }
        escaped = in_string && byte == b'\\' && !escaped;
    }
    if depth == 0 { spans } else { Vec::new() }
}
