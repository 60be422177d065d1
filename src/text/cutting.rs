//! Where to cut a text that is rewritten part by part.

use crate::base::strings;

/// The length of the next part of `text`, which starts at a line and of which `fits` bytes fit.
///
/// The cut falls between paragraphs. Failing that it falls between lines, such as the rows of a table, then between
/// sentences, and then between words. It is inside a code fence only if the fence itself does not fit.
pub fn next_part(text: &str, fits: usize) -> usize {
    if text
        .get(fits..)
        .is_none_or(|rest| rest.starts_with(char::is_whitespace) && rest.trim_start().is_empty() || rest.is_empty())
    {
        return text.len();
    }
    let mut end = 0;
    let mut fence = None;
    let mut paragraph = None;
    let mut line = None;
    let mut fenced_line = None;
    for current in text[..text.ceil_char_boundary(fits + 2)].split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        if end + current.trim_end().len() > fits {
            break;
        }
        end += current.len();
        fence = match (fence, fence_mark(current)) {
            (None, opening) => opening,
            (Some(open), Some(mark)) if mark.starts_with(open) && current.trim() == mark => None,
            (open, _) => open,
        };
        match fence {
            Some(_) => fenced_line = Some(end),
            None if current.trim().is_empty() => paragraph = Some(end),
            None => line = Some(end),
        }
    }
    let start = &text[..fits];
    let in_line =
        || strings::sentence_ends(start).next_back().or_else(|| Some(start.rfind(' ').filter(|at| *at > 0)? + 1));
    paragraph.or(line).or(fenced_line).or_else(in_line).unwrap_or(text.ceil_char_boundary(fits.max(1)))
}

/// The backticks or tildes with which a line opens or closes a code fence.
fn fence_mark(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let first = line.chars().next().filter(|first| matches!(first, '`' | '~'))?;
    let (mark, rest) = line.split_at(line.len() - line.trim_start_matches(first).len());
    (mark.len() >= 3 && !rest.contains(mark)).then_some(mark)
}
