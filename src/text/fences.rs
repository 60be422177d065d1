//! Finds the code fences of Markdown. A file is followed line by line with `Fences`.
//! A model's reply is looser, so `outer_lines` and `contents` also take fences that Markdown would
//! not.

/// Follows which lines are in a fenced block.
#[derive(Default)]
pub struct Fences {
    /// The mark that opened the block which the next line is in.
    open: Option<String>,
}

impl Fences {
    /// Says whether `line` belongs to a block, its two fences included.
    pub fn pass(&mut self, line: &str) -> bool {
        let line = line.trim();
        let Some(open) = &self.open else {
            self.open = mark(line).map(str::to_owned);
            return self.is_open();
        };
        if mark(line) == Some(line) && line.starts_with(open.as_str()) {
            self.open = None;
        }
        true
    }

    /// Whether the next line is inside a block.
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}

/// The backticks or tildes with which a line opens or closes a fence.
fn mark(line: &str) -> Option<&str> {
    let first = line
        .chars()
        .next()
        .filter(|first| matches!(first, '`' | '~'))?;
    let (mark, rest) = line.split_at(line.len() - line.trim_start_matches(first).len());
    (mark.len() >= 3 && !rest.contains(first)).then_some(mark)
}

/// Each line that starts with a fence and is not indented, with its position.
pub fn outer_lines(text: &str) -> Vec<(usize, &str)> {
    let mut fences = Vec::new();
    let mut position = 0;
    for line in text.split_inclusive('\n') {
        if line.starts_with("```") || line.starts_with("~~~") {
            fences.push((position, line));
        }
        position += line.len();
    }
    fences
}

/// The content of each code fence, also of one within a line.
pub fn contents(text: &str) -> impl Iterator<Item = &str> {
    text.split("```")
        .skip(1)
        .step_by(2)
        .map(|fence| match fence.split_once('\n') {
            Some((language, code))
                if language.trim().chars().all(char::is_alphabetic) && !code.trim().is_empty() =>
            {
                code
            }
            _ => fence.trim_start_matches("json"),
        })
}
