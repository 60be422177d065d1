//! Where to cut a text that is too long. The rules differ by what the cut is for: a rewriting must
//! keep paragraphs and code together, a ranked passage should end with a sentence, and a request is
//! filled with as many lines as fit.

use std::{ops::Range, sync::LazyLock};

use memchr::memmem::Finder;

use super::fences::Fences;

static SPACES: LazyLock<Finder> = LazyLock::new(|| Finder::new("   "));

/// The length of the next part of `text`, which starts at a line and of which `fits` bytes fit.
///
/// The cut falls between paragraphs. Failing that it falls between lines, such as the rows of a
/// table, then between sentences, and then between words. It is inside a code fence only if the
/// fence itself does not fit.
pub fn next_part(text: &str, fits: usize) -> usize {
    if text.get(fits..).is_none_or(|rest| {
        rest.starts_with(char::is_whitespace) && rest.trim_start().is_empty() || rest.is_empty()
    }) {
        return text.len();
    }
    let mut end = 0;
    let mut fences = Fences::default();
    let mut paragraph = None;
    let mut line = None;
    let mut fenced_line = None;
    for current in text[..text.ceil_char_boundary(fits + 2)]
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'))
    {
        if end + current.trim_end().len() > fits {
            break;
        }
        end += current.len();
        fences.pass(current);
        if fences.is_open() {
            fenced_line = Some(end);
        } else if current.trim().is_empty() {
            paragraph = Some(end);
        } else {
            line = Some(end);
        }
    }
    let start = &text[..fits];
    paragraph
        .or(line)
        .or(fenced_line)
        .or_else(|| sentence_ends(start).next_back())
        .or_else(|| last_word_end(start).filter(|end| *end > 1))
        .unwrap_or(text.ceil_char_boundary(fits.max(1)))
}

/// The length of the next passage of `text`, which ends with its paragraph if that has one of these
/// `lengths`. One that would be too long ends with a sentence, or with a line if its lines
/// `are_rows`, or else with a word.
pub fn next_passage(text: &str, lengths: Range<usize>, are_rows: bool) -> usize {
    let start = &text[..bytes_within(text, lengths.end)];
    let shortest = bytes_within(text, lengths.start);
    for end in memchr::memchr_iter(b'\n', start.as_bytes()) {
        if end >= shortest && text.as_bytes().get(end + 1) == Some(&b'\n') {
            return end + 1;
        }
    }
    if start.len() == text.len() {
        return text.len();
    }
    let sentence = sentence_ends(start).next_back();
    let line = last_line_end(start);
    let [best, next] = if are_rows {
        [line, sentence]
    } else {
        [sentence, line]
    };
    let mut ends = [best, next, last_word_end(start), after_punctuation(start)]
        .into_iter()
        .flatten();
    ends.find(|end| *end > start.len() / 4)
        .unwrap_or(start.len())
}

/// How much of `text` to take, of which `fits` bytes fit: all of it, or whole lines if it
/// `may_split`. Only a line that `starts_part` and still does not fit is cut inside, between words
/// if it has any.
pub fn whole_lines(text: &str, fits: usize, starts_part: bool, may_split: bool) -> usize {
    // A passage ends with a line end either way, so its own is free.
    let fits = fits + usize::from(text[fits..].starts_with('\n'));
    match last_line_end(&text[..fits]) {
        _ if fits == text.len() => fits,
        Some(end) if may_split || starts_part => end,
        _ if starts_part => last_word_end(&text[..fits])
            .filter(|end| *end > fits / 2 + 1)
            .unwrap_or(fits),
        _ => 0,
    }
}

/// The position after the last line end in `text`.
pub fn last_line_end(text: &str) -> Option<usize> {
    Some(text.rfind('\n')? + 1)
}

/// The position after the last space in `text`.
pub fn last_word_end(text: &str) -> Option<usize> {
    Some(text.rfind(' ')? + 1)
}

/// The position after each sentence that ends in `text`.
pub fn sentence_ends(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    text.rmatch_indices(['.', '?', '!', '。', '？', '！', '।'])
        .rev()
        .filter_map(|(at, mark)| {
            let end = at + mark.len();
            if mark.is_ascii() {
                text[end..].starts_with([' ', '\n']).then_some(end + 1)
            } else {
                Some(end)
            }
        })
}

/// How much of `text` is `length` bytes long once its runs of spaces are shortened.
pub fn bytes_within(text: &str, length: usize) -> usize {
    let plain = text.floor_char_boundary(length);
    if SPACES.find(&text.as_bytes()[..plain]).is_none() {
        return plain;
    }
    let bytes = &text.as_bytes()[..text.len().min(10 * length)];
    let mut counted = (0..bytes.len()).filter(|at| !bytes[..=*at].ends_with(b"   "));
    text.floor_char_boundary(counted.nth(length).unwrap_or(bytes.len()))
}

fn after_punctuation(text: &str) -> Option<usize> {
    let is_mark =
        |mark: &char| mark.is_ascii_punctuation() && *mark != '_' || "、，；：".contains(*mark);
    text.char_indices()
        .rfind(|(_, mark)| is_mark(mark))
        .map(|(at, mark)| at + mark.len_utf8())
}

/// Whether `line` goes on with the text of the line before it, which was wrapped. Both are trimmed.
pub fn is_wrapped(previous: &str, line: &str) -> bool {
    const FULL_LINE: usize = 50;
    let is_open = previous.ends_with(|last: char| last.is_alphabetic() || ",;".contains(last));
    let is_full = previous.len() >= FULL_LINE;
    line.starts_with(char::is_lowercase) && (is_full || is_open && previous.contains(' '))
        || line.starts_with(char::is_alphabetic) && is_full && is_open
}
