//! Signs that a rewritten part is not its whole source. They are warnings, because the prompt may have asked for them.

const SHORT: &str = "The answer for a part is far shorter than its text, so the model may have left some out.";
const LONG: &str = "The answer for a part is far longer than its text, so the model may have made some up.";
const FEWER: &str = "The answer for a part has fewer paragraphs than its text, so the model may have left some out.";
pub const WARNINGS: [&str; 3] = [SHORT, LONG, FEWER];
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

fn paragraphs(text: &str) -> usize {
    let is_blank: Vec<bool> = text.lines().map(|line| line.trim().is_empty()).collect();
    is_blank.chunk_by(bool::eq).filter(|run| !run[0]).count()
}
