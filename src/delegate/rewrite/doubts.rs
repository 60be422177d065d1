//! Signs that a rewritten part is not its whole source. They are warnings, because the prompt may have asked for them.

use std::collections::HashSet;

use crate::{delegate::answer::wrapper::paragraphs, text::words::alphabetic};

const SHORT: &str = "The answer for a part is far shorter than its text, so the model may have left some out.";
const LONG: &str = "The answer for a part is far longer than its text, so the model may have made some up.";
const FEWER: &str = "The answer for a part has fewer paragraphs than its text, so the model may have left some out.";
pub const UNCHANGED: &str = "The model changed nothing.";
pub const WARNINGS: [&str; 4] = [SHORT, LONG, FEWER, UNCHANGED];
/// Below this, lengths vary too much to mean anything.
const LEAST_BYTES: usize = 200;

pub fn about(answer: &str, source: &str) -> Option<&'static str> {
    if source.len() > LEAST_BYTES.max(3 * answer.len()) {
        Some(SHORT)
    } else if answer.len() > LEAST_BYTES.max(5 * source.len()) {
        Some(LONG)
    } else {
        (paragraphs(answer) < paragraphs(source)).then_some(FEWER)
    }
}

/// Whether the answer for one piece is too long to be that piece. Some scripts take three bytes a letter.
pub fn runs_on(answer: &str, source: &str) -> bool {
    answer.chars().count() > 30 + source.len() * 5 / 2
}

/// Whether it is so long that the source's own text is the smaller harm.
pub fn is_essay(answer: &str, source: &str) -> bool {
    answer.chars().count() > 100 + 4 * source.len()
}

/// Whether `answer` still has the words of `source`. None if it has too few to tell, or has about half of them.
pub fn is_copy(answer: &str, source: &str) -> Option<bool> {
    let words = |text: &'_ str| -> HashSet<String> {
        alphabetic(text).filter(|word| word.len() > 1).map(str::to_owned).collect()
    };
    let before = words(source);
    match before.intersection(&words(answer)).count() * 100 / before.len().max(1) {
        _ if before.len() < 3 => None,
        ..40 => Some(false),
        40..90 => None,
        _ => Some(true),
    }
}
