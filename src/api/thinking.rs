//! Separates a model's answer from its reasoning, which may arrive inline or in fields of its own.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

pub struct Separated {
    pub answer: String,
    pub reasoning: String,
}

/// Inline reasoning, if `split` is on, comes before that of `fields`.
pub fn separate(text: String, split: bool, fields: impl IntoIterator<Item = String>) -> Separated {
    let (answer, mut thoughts) = if split && text.contains(CLOSE) {
        split_inline(&text)
    } else {
        (text, Vec::new())
    };
    thoughts.extend(fields);
    thoughts.retain(|thought| !thought.is_empty());
    Separated {
        answer,
        reasoning: thoughts.join("\n"),
    }
}

fn split_inline(mut rest: &str) -> (String, Vec<String>) {
    let mut answer = String::new();
    let mut thoughts = Vec::new();
    // Some templates open the block in the prompt, so that only its end is in the reply.
    if let Some((thought, after)) = rest
        .split_once(CLOSE)
        .filter(|(before, _)| !before.contains(OPEN))
    {
        thoughts.push(thought.trim().to_owned());
        rest = after;
    }
    while let Some((before, opened)) = rest.split_once(OPEN)
        && let Some((thought, after)) = opened.split_once(CLOSE)
    {
        answer += before;
        thoughts.push(thought.trim().to_owned());
        rest = after;
    }
    (answer + rest, thoughts)
}
