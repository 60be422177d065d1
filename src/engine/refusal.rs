//! What an engine's error means. Engines differ in status and wording, so both are read.

use std::sync::LazyLock;

use regex::Regex;

use crate::{contract::replies::ContextOverflow, pico::Reply};

/// No engine has a smaller context, so a smaller number is something else.
pub const SMALLEST_CONTEXT: u64 = 256;

/// A number that follows words for the context, as in "maximum context length is 4096".
static STATED_CONTEXT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:context (?:length|size|window)|n_ctx|max_model_len)[^0-9.]{0,30}([0-9]+)")
        .expect("a valid pattern")
});

/// The server is overloaded, loading a model or restarting behind a proxy. That passes.
pub fn is_busy(status: u16) -> bool {
    matches!(status, 429 | 502 | 503)
}

/// Whether the error says that the prompt, or the prompt and its answer, did not fit. `text` is in
/// lower case.
pub fn says_too_long(status: u16, text: &str) -> bool {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let names_context = says(&[
        "context size",
        "context length",
        "context_length",
        "context window",
        "context limit",
        "context overflow",
        "exceed_context",
        "maximum context",
        "max_model_len",
        "maximum model length",
        "n_ctx",
        "too many tokens",
    ]);
    let names_input = says(&[
        "prompt",
        "input",
        "message is",
        "messages are",
        "sequence",
        "token",
    ]) && says(&[
        "too long",
        "too large",
        "exceed",
        "longer than",
        "must be <=",
        "not fit",
    ]);
    // These sound alike, and a smaller prompt would not help.
    let is_other = says(&[
        "took too",
        "taking too",
        "timed out",
        "timeout",
        "deadline",
        "rate limit",
        "per minute",
        "quota",
        "memory",
        "image",
    ]);
    status == 413
        || matches!(status, 200 | 400 | 422 | 500) && (names_context || names_input) && !is_other
}

/// llama-server's slots share one context by default. When they fill it together, each of them gets
/// this.
pub fn says_context_is_full(reply: &Reply) -> bool {
    reply.status == 500 && reply.wording().contains("context size has been exceeded")
}

/// The context that the error names, if it does.
pub fn stated_context(reply: &Reply) -> Option<u64> {
    if let Ok(overflow) = reply.peek::<ContextOverflow>() {
        return Some(overflow.error.n_ctx);
    }
    let text = reply.wording();
    let numbers = STATED_CONTEXT
        .captures_iter(&text)
        .filter_map(|found| found[1].parse().ok());
    numbers.filter(|number| *number >= SMALLEST_CONTEXT).min()
}

pub fn says_model_needed(status: u16, text: &str) -> bool {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    matches!(status, 400 | 404 | 422)
        && text.contains("model")
        && says(&["required", "missing", "specify", "provide", "no model id"])
}
