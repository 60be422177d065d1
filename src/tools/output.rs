//! A tool's output, and the one place where it is redacted and becomes JSON and text.

use serde::Serialize;
use serde_json::Value;

use crate::{
    base::{
        json,
        secret::{Redact, Secret},
    },
    contract::{error::Error, results::RawReply},
};

/// A typed result that has not been redacted yet. Nothing else can be done with it.
pub struct Output(Box<dyn FnOnce(&Secret) -> ToolResult + Send>);

/// What the client gets. Some hosts show only `structured` and some only `text`, so each holds everything.
pub struct ToolResult {
    pub structured: Value,
    pub text: String,
    pub is_error: bool,
}

impl Output {
    fn new<T>(result: T, is_error: bool, text: impl FnOnce(&T) -> String + Send + 'static) -> Self
    where
        T: Redact + Serialize + Send + 'static,
    {
        Self(Box::new(move |secret| {
            let result = secret.hide(result);
            ToolResult { text: text(&result), structured: json::value(result), is_error }
        }))
    }

    pub fn success(result: impl Redact + Serialize + Send + 'static) -> Self {
        Self::new(result, false, json::to_text)
    }

    /// An error that keeps a result's shape.
    pub fn failure(summary: &'static str, result: impl Redact + Serialize + Send + 'static) -> Self {
        Self::new(result, true, move |result| format!("{summary}\n{}", json::to_text(result)))
    }

    pub fn raw(reply: RawReply) -> Self {
        Self::new(reply, false, |reply| reply.body.as_str().map_or_else(|| json::to_text(&reply.body), str::to_owned))
    }

    pub(super) fn finish(self, secret: &Secret) -> ToolResult {
        (self.0)(secret)
    }
}

impl From<Error> for Output {
    fn from(error: Error) -> Self {
        Self::new(*error.failure, true, |failure| failure.describe())
    }
}
