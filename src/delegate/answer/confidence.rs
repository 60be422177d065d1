//! How sure the engine was of an answer: the probability of the answer's own tokens.

use std::ops::Range;

use crate::{base::json, contract::replies::TokenProbabilities};

/// Of JSON only the values count, since its names and its punctuation say nothing of the answer.
/// None if the tokens do not spell the answer.
pub fn of(
    answer: &str,
    is_json: bool,
    has_reasoning: bool,
    probabilities: &TokenProbabilities,
) -> Option<f64> {
    // mlx-lm gives no token's text. All of them count then, unless some are of reasoning.
    if !probabilities.content.is_empty()
        && probabilities
            .content
            .iter()
            .all(|token| token.token.is_none() && token.bytes.is_none())
    {
        let sum: Option<f64> = probabilities
            .content
            .iter()
            .map(|token| token.logprob.as_f64())
            .sum();
        return if has_reasoning {
            None
        } else {
            Some(sum?.exp().min(1.0))
        };
    }
    let mut written = Vec::new();
    let mut tokens = Vec::new();
    for token in &probabilities.content {
        let start = written.len();
        // A token may be half a letter, which only its bytes can hold.
        match token.bytes.as_ref().filter(|bytes| !bytes.is_empty()) {
            Some(bytes) => written.extend(bytes.iter().map(|byte| *byte as u8)),
            None => written.extend(token.token.as_deref().unwrap_or_default().bytes()),
        }
        tokens.push((start..written.len(), token.logprob.as_f64()?));
    }
    // Reasoning may come before the answer.
    let answer = answer.trim();
    let start = memchr::memmem::rfind(&written, answer.as_bytes())?;
    let counted: Vec<Range<usize>> = if is_json {
        json_values(answer)
    } else {
        std::iter::once(0..answer.len()).collect()
    };
    let is_counted = |token: &Range<usize>| {
        let next = counted.partition_point(|value| start + value.end <= token.start);
        counted
            .get(next)
            .is_some_and(|value| start + value.start < token.end)
    };
    Some(
        tokens
            .iter()
            .filter(|(token, _)| is_counted(token))
            .map(|(_, logprob)| logprob)
            .sum::<f64>()
            .exp()
            .min(1.0),
    )
}

/// Where the strings, numbers and truths stand, without their quotation marks.
fn json_values(answer: &str) -> Vec<Range<usize>> {
    let is_string = answer.starts_with('"');
    let start = match answer.find(['{', '[']) {
        Some(start) if !is_string => start,
        _ => 0,
    };
    let end = answer
        .rfind(['}', ']'])
        .filter(|end| *end > start && !answer.starts_with('"'))
        .unwrap_or(answer.len());
    json::scalars(&answer[start..end])
        .map(|value| start + value.start..start + value.end)
        .collect()
}
