//! A redaction's counts and warnings. Its answer is the copies, so standard output gets nothing.

use crate::{
    base::json,
    cli::{delegate::hints::Hints, log},
    contract::results::RedactResult,
};

pub fn show(result: &RedactResult, hints: &Hints) {
    for failed in &result.failures {
        log(&format!(
            "File {} in sorted order has no copy: {}.",
            failed.position,
            hints.for_terminal(&failed.cause.0)
        ));
    }
    let mut counts = Vec::new();
    for (kind, count) in json::value(&result.hidden)
        .as_object()
        .into_iter()
        .flatten()
    {
        if count != 0 {
            counts.push(format!("{kind} {count}"));
        }
    }
    let hidden = if counts.is_empty() {
        "nothing".to_owned()
    } else {
        counts.join(", ")
    };
    log(&format!(
        "Wrote {} of {} copies to {}. Hidden: {hidden}.",
        result.succeeded, result.total, result.output_dir.0
    ));
    for warning in &result.warnings {
        log(&warning.0);
    }
}
