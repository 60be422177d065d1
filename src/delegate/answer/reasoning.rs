//! Separates an answer from the reasoning that an engine has left in it, in each family's notation.

/// How reasoning opens and closes.
const NOTATIONS: [(&str, &str); 11] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|end|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
];
/// What some models put around the answer that follows their reasoning.
const WRAPPERS: [(&str, &str); 5] = [
    (
        "<|start|>assistant<|channel|>final<|message|>",
        "<|return|>",
    ),
    ("<|channel|>final<|message|>", "<|end|>"),
    ("<|begin_of_solution|>", "<|end_of_solution|>"),
    ("<|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<answer>", "</answer>"),
];

/// Some engines leave the token that ends a turn in the text.
const END_TOKENS: [&str; 12] = [
    "<end_of_turn>",
    "<eos>",
    "<turn|>",
    "<|im_end|>",
    "<|eot_id|>",
    "<|endoftext|>",
    "<|end_of_text|>",
    "<|end|>",
    "<|return|>",
    "<end_of_utterance>",
    "<｜end▁of▁sentence｜>",
    "</s>",
];
/// The heading with which Qwen3.5 begins to reason. Its template has opened the tag already.
const REASONING_HEADING: &str = "Thinking Process:";
/// How other models begin. An answer may too, so these count only in a reply that was cut off.
const REASONING_OPENINGS: [&str; 6] = [
    "Okay, let",
    "Okay, so",
    "Okay, the user",
    "The user wants",
    "The user is asking",
    "Let me think",
];

pub struct Separated {
    pub answer: String,
    pub has_reasoning: bool,
}

/// A tag that stands in `prompt` may be quoted from there, and then it is part of the answer.
pub fn separate(reply: &str, prompt: &str, is_cut: bool) -> Separated {
    let mut answer = reply.to_owned();
    // gpt-oss's last channel holds the answer, whatever came before.
    if let Some((_, last)) = reply.rsplit_once("<|channel|>final")
        && !prompt.contains("<|channel|>final")
    {
        let text = last
            .split_once("<|message|>")
            .map_or(last, |(_, text)| text);
        answer = text
            .trim_end()
            .trim_end_matches("<|return|>")
            .trim_end_matches("<|end|>")
            .to_owned();
    }
    for (open, close) in NOTATIONS {
        if answer.contains(open) || answer.contains(close) {
            answer = strip(&answer, open, close, prompt);
        }
    }
    let has_reasoning = answer.len() < reply.len();
    if has_reasoning {
        let unwrap = |(open, close): &(&str, &str)| {
            Some(answer.trim().strip_prefix(open)?.trim_end_matches(close))
        };
        let inner = WRAPPERS
            .iter()
            .filter(|(open, _)| !prompt.contains(open))
            .find_map(unwrap);
        answer = inner.map_or(answer.trim_start(), str::trim).to_owned();
    }
    if !has_reasoning && is_bare_reasoning(reply, prompt, is_cut) {
        return Separated {
            answer: String::new(),
            has_reasoning: true,
        };
    }
    answer.truncate(without_end_tokens(&answer, prompt).len());
    Separated {
        answer,
        has_reasoning,
    }
}

fn is_bare_reasoning(reply: &str, prompt: &str, is_cut: bool) -> bool {
    let opens_with = |words: &str| {
        reply
            .trim_start_matches(['\n', ' ', '*', '#'])
            .starts_with(words)
            && !prompt.contains(words)
    };
    opens_with(REASONING_HEADING) || is_cut && REASONING_OPENINGS.into_iter().any(opens_with)
}

fn without_end_tokens<'a>(mut answer: &'a str, prompt: &str) -> &'a str {
    while let Some(token) = END_TOKENS
        .iter()
        .find(|token| answer.trim_end().ends_with(**token) && !prompt.contains(**token))
    {
        answer = answer.trim_end()[..answer.trim_end().len() - token.len()].trim_end();
    }
    answer
}

fn strip(mut rest: &str, open: &str, close: &str, prompt: &str) -> String {
    let stands_alone = |text: &str| text.lines().any(|line| line.trim() == close);
    if let Some(opened) = rest.trim_start().strip_prefix(open) {
        // If the caller asks for a tag such as <reasoning>, it is wanted. Nobody asks for <think>.
        if !prompt.contains(open) || open == "<think>" {
            // Without its end, the token limit fell inside the reasoning.
            rest = opened.split_once(close).map_or("", |(_, after)| after);
        }
    } else if let Some((before, after)) = rest.split_once(close)
        && !before.contains(open)
        && close != "<|end|>"
        && (!prompt.contains(close)
            || stands_alone(&rest[..before.len() + close.len()]) && !stands_alone(prompt))
    {
        // Some templates open the block in the prompt, so that only its end is in the reply.
        rest = after;
    }
    let mut answer = String::new();
    while !prompt.contains(open)
        && let Some((before, opened)) = rest.split_once(open)
        && let Some((_, after)) = opened.split_once(close)
    {
        answer += before;
        rest = after;
    }
    answer + rest
}
