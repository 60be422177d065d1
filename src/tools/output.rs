//! The one way out for results: here they are redacted, and become JSON and text.

use serde::Serialize;
use serde_json::Value;

use crate::{
    base::{
        json,
        secret::{Redact, Secret},
    },
    contract::{
        error::Error,
        results::{RawReply, StoppedMap},
    },
    jobs::{Outcome, Report},
};

/// A typed result that has not been redacted yet. Nothing else can be done with it.
pub struct Output(Box<dyn FnOnce(&Secret) -> ToolResult + Send>);

/// What the client gets. Some hosts show only `structured` and some only `text`, so each holds
/// everything.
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
            let result = redacted(result, secret);
            ToolResult {
                text: text(&result),
                structured: json::value(result),
                is_error,
            }
        }))
    }

    pub fn success(result: impl Redact + Serialize + Send + 'static) -> Self {
        Self::new(result, false, json::to_text)
    }

    /// An error that keeps a result's shape.
    pub fn failure(
        summary: &'static str,
        result: impl Redact + Serialize + Send + 'static,
    ) -> Self {
        Self::new(result, true, move |result| {
            format!("{summary}\n{}", json::to_text(result))
        })
    }

    /// A body that is text is shown as it is.
    pub fn raw(reply: RawReply) -> Self {
        Self::new(reply, false, |reply| {
            reply
                .body
                .as_str()
                .map_or_else(|| json::to_text(&reply.body), str::to_owned)
        })
    }

    /// For a page of an outcome that `redacted_outcome` gave.
    pub fn of_job(outcome: Result<Report, Error>) -> Self {
        let result = match outcome {
            Ok(page) => ToolResult {
                text: json::to_text(&page),
                structured: json::value(page),
                is_error: false,
            },
            Err(error) => ToolResult {
                text: error.failure.describe(),
                structured: json::value(error.failure),
                is_error: true,
            },
        };
        Self(Box::new(|_| result))
    }

    /// For a caller who cannot come back for pages. An error then also has the `rows` that had
    /// finished.
    pub fn whole_job(outcome: &Outcome) -> Self {
        let whole = outcome
            .report
            .as_ref()
            .map(|report| report.page("", 0, usize::MAX).0);
        let Some(error) = outcome.error.clone() else {
            return Self::of_job(whole.ok_or_else(Error::internal));
        };
        let rows = if let Some(Report::Map(result, _)) = whole {
            result.rows
        } else {
            None
        };
        let text = error.failure.describe();
        let structured = json::value(StoppedMap {
            failure: *error.failure,
            rows,
        });
        Self(Box::new(|_| ToolResult {
            structured,
            text,
            is_error: true,
        }))
    }

    /// The one way to get at the result.
    pub(super) fn finish(self, secret: &Secret) -> ToolResult {
        (self.0)(secret)
    }
}

pub fn redacted<T: Redact>(result: T, secret: &Secret) -> T {
    secret.hide(result)
}

/// A job's outcome is redacted whole, since the end of a page could cut the key in two.
pub fn redacted_outcome(Outcome { report, mut error }: Outcome, secret: &Secret) -> Outcome {
    if let Some(error) = &mut error {
        error.failure.redact(secret);
    }
    Outcome {
        report: redacted(report, &secret.for_answers()),
        error,
    }
}

impl From<Error> for Output {
    fn from(error: Error) -> Self {
        Self::new(*error.failure, true, |failure| failure.describe())
    }
}
