//! Signs that a rewritten part is not its whole source. They are warnings, because the prompt may
//! have asked for them.

use std::collections::HashSet;

use crate::{
    contract::warning::Warning,
    delegate::answer::wrapper::paragraphs,
    text::{cutting, words::alphabetic},
};

/// Below this, lengths vary too much to mean anything.
const LEAST_BYTES: usize = 200;

/// A warning if `answer` differs much from `source` in length or in paragraphs.
pub fn about(answer: &str, source: &str) -> Option<Warning> {
    if source.len() > LEAST_BYTES.max(3 * answer.len()) {
        Some(Warning::FarShorter)
    } else if answer.len() > LEAST_BYTES.max(5 * source.len()) {
        Some(Warning::FarLonger)
    } else if paragraphs(answer) < paragraphs(source) {
        Some(Warning::FewerParagraphs)
    } else {
        (filled_lines(answer).len() < unwrapped_lines(source)).then_some(Warning::FewerLines)
    }
}

fn filled_lines(text: &str) -> Vec<&str> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect()
}

/// A model may join the lines of a wrapped paragraph, and lose nothing.
fn unwrapped_lines(text: &str) -> usize {
    filled_lines(text)
        .chunk_by(|previous, line| cutting::is_wrapped(previous, line))
        .count()
}

/// Whether `text` is surely no name, title or command, which a translation might rightly copy.
pub fn is_sentence(text: &str) -> bool {
    let ordinary = text
        .split_whitespace()
        .filter(|word| word.chars().all(char::is_lowercase));
    ordinary.count() >= 4 && text.trim_end().ends_with(['.', '?', '!', ':'])
}

/// Whether the answer for one piece is too long to be that piece. Some scripts take three bytes a
/// letter.
pub fn runs_on(answer: &str, source: &str) -> bool {
    answer.chars().count() > 30 + source.len() * 5 / 2
}

/// Whether it is so long that the source's own text is the smaller harm.
pub fn is_essay(answer: &str, source: &str) -> bool {
    answer.chars().count() > 100 + 4 * source.len()
}

/// Whether `answer` still has the words of `source`. None if it has too few to tell, or has about
/// half of them.
pub fn is_copy(answer: &str, source: &str) -> Option<bool> {
    let words = |text: &'_ str| -> HashSet<String> {
        alphabetic(text)
            .filter(|word| word.len() > 1)
            .map(str::to_owned)
            .collect()
    };
    let before = words(source);
    match before.intersection(&words(answer)).count() * 100 / before.len().max(1) {
        _ if before.len() < 3 => None,
        ..40 => Some(false),
        40..90 => None,
        _ => Some(true),
    }
}
