//! Finds the text in a block of HTML. Each stretch between two tags that take lines of their own
//! is a piece.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    dialects::{Mask, is_block_tag},
    inline::Found,
    label_of,
};
use crate::editors::{Role, Span};

/// A tag, code in backticks, words in brackets, or a line end with the indent after it.
static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<[/!?]?[A-Za-z](?:[^<>"']|"[^"]*"|'[^']*')*>|`[^`\n]+`|\[[^\[\]<>\n]+\]|[ \t]*\r?\n[\s>]*"#)
        .expect("a valid pattern")
});

/// The pieces in those `bytes` of `page`. One of the `labels` in brackets is a link, and stays.
pub fn pieces(
    page: &str,
    mask: &Mask,
    labels: &HashSet<String>,
    bytes: Range<usize>,
) -> Vec<Found> {
    let mut pieces = Vec::new();
    let mut piece = Found::default();
    // The syntax since the last words. It joins the piece only if more words follow.
    let mut pending: Vec<Range<usize>> = Vec::new();
    let mut position = bytes.start;
    let syntax = SYNTAX
        .find_iter(&mask.text[bytes.clone()])
        .filter(|found| {
            !found.as_str().starts_with('[')
                || labels.contains(&label_of(found.as_str().trim_matches(['[', ']'])))
        })
        .map(|found| bytes.start + found.start()..bytes.start + found.end());
    for next in syntax.chain(std::iter::once(bytes.end..bytes.end)) {
        let text = &mask.text[position..next.start];
        if text.trim_matches([' ', '\t', '%']).is_empty() {
            pending.push(position..next.start);
        } else {
            add_words(&mut piece, &pending, position..next.start, page, mask);
            pending.clear();
        }
        position = next.end;
        let is_line_end =
            mask.text[next.clone()].contains('\n') && !mask.text[next.clone()].starts_with('<');
        let ends_piece = next.is_empty()
            || is_block_tag(&page[next.clone()])
            || is_line_end && (pending.len() > 1 || starts_item(&page[next.end..]));
        if ends_piece {
            pieces.push(std::mem::take(&mut piece));
            pending.clear();
        } else {
            pending.push(next);
        }
    }
    pieces
}

/// Markdown's lists and headings can stand inside HTML, and their markers must start a line.
fn starts_item(rest: &str) -> bool {
    rest.starts_with(['-', '*', '#', '|'])
}

fn add_words(
    piece: &mut Found,
    syntax: &[Range<usize>],
    mut words: Range<usize>,
    page: &str,
    mask: &Mask,
) {
    if piece.spans.is_empty() {
        words.start = words.end
            - page[words.clone()]
                .trim_start_matches([' ', '\t', '-', '#'])
                .len();
        piece.bytes = words.start..words.start;
    }
    let start = piece.bytes.start;
    for bytes in syntax.iter().filter(|bytes| bytes.start > start) {
        let raw = &page[bytes.clone()];
        if raw.contains('\n') && raw.starts_with(char::is_whitespace) {
            piece.spans.push(Span::Text("\n".to_owned()));
            piece.breaks.push(raw.to_owned());
        } else if raw.trim().is_empty() {
            piece.spans.push(Span::Text(raw.to_owned()));
        } else {
            let role = if raw.starts_with(['`', '[']) {
                Role::Word
            } else {
                Role::Anchor
            };
            piece.spans.push(Span::markup(role, raw));
        }
    }
    piece.bytes.end = words.end;
    piece.spans.extend(mask.spans(page, words));
}

/// Text as HTML writes it.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
