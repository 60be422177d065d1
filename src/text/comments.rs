//! Takes the comments out of Markdown and HTML, since no reader sees them. Their line ends stay,
//! and so do line numbers.

use super::{Content, Place, Segments, fences::Fences};
use crate::base::media::extension;

const OPENING: &str = "<!--";
const CLOSING: &str = "-->";

#[derive(Default)]
struct Scanner {
    is_markdown: bool,
    is_in_comment: bool,
    fences: Fences,
    /// Whether the last line was blank or indented code, so that an indented line is code.
    may_be_code: bool,
}

/// The segments of the file `name`. Those of any other format stay as they are.
pub fn removed(name: &str, segments: Segments) -> Segments {
    let is_markdown = match extension(name).as_str() {
        "md" | "markdown" | "mdx" => true,
        "html" | "htm" | "xhtml" => false,
        _ => return segments,
    };
    let mut scanner = Scanner {
        is_markdown,
        may_be_code: true,
        ..Scanner::default()
    };
    Box::new(segments.map(move |segment| {
        let mut segment = segment?;
        // A converted page has no lines of its own, and shows whatever looks like a comment in it.
        if let (Place::Line(_), Content::Text(text)) = (&segment.place, &mut segment.content) {
            *text = scanner.shown(text);
        }
        Ok(segment)
    }))
}

impl Scanner {
    fn shown(&mut self, text: &str) -> String {
        let mut shown = String::with_capacity(text.len());
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            if self.is_markdown && !self.is_in_comment && self.is_code(line) {
                shown += line;
            } else if self.is_markdown && is_link_comment(line) {
                shown.push('\n');
            } else {
                self.copy_shown(line, &text[start + line.len()..], &mut shown);
            }
            start += line.len();
        }
        shown
    }

    fn is_code(&mut self, line: &str) -> bool {
        let bare = line.trim_start_matches([' ', '\t', '>']).trim_end();
        let is_indented_code =
            self.may_be_code && line.starts_with("    ") && !bare.starts_with(OPENING);
        self.may_be_code = is_indented_code || bare.is_empty();
        self.fences.pass(bare) || is_indented_code
    }

    fn copy_shown(&mut self, line: &str, below: &str, shown: &mut String) {
        let mut rest = line;
        let mut backticks = 0;
        loop {
            if self.is_in_comment {
                let Some((_, after)) = rest.split_once(CLOSING) else {
                    *shown += if rest.ends_with('\n') { "\n" } else { "" };
                    return;
                };
                self.is_in_comment = false;
                rest = after;
            }
            let Some((before, after)) = rest.split_once(OPENING) else {
                *shown += rest;
                return;
            };
            *shown += before;
            backticks += before.matches('`').count();
            // Inside a paragraph of Markdown, a comment that is in a code span or is never closed
            // is text.
            let is_in_paragraph = self.is_markdown && !line.trim_start().starts_with(OPENING);
            if is_in_paragraph
                && (backticks % 2 == 1 || before.ends_with('\\') || !is_closed(after, below))
            {
                *shown += OPENING;
            } else {
                self.is_in_comment = true;
            }
            rest = after;
        }
    }
}

/// Whether a comment ends within the rest of its line, or in the next lines of its paragraph.
fn is_closed(rest_of_line: &str, below: &str) -> bool {
    const REACH: usize = 4000;
    let paragraph = below[..below.floor_char_boundary(REACH)]
        .lines()
        .take_while(|line| !line.trim().is_empty());
    let near = &rest_of_line[..rest_of_line.floor_char_boundary(REACH)];
    paragraph.chain([near]).any(|line| line.contains(CLOSING))
}

/// Markdown has no comment of its own, so people write a link definition that nothing refers to.
fn is_link_comment(line: &str) -> bool {
    line.starts_with('[')
        && line
            .split_once("]: ")
            .is_some_and(|(_, rest)| rest.starts_with("# ") || rest.starts_with("<> "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_markdown_hides_is_removed() {
        for (text, shown) in [
            ("a <!-- b --> c\n<!--\nd\n\n-->e\n", "a  c\n\n\n\ne\n"),
            ("[//]: # (a)\nb\n", "\nb\n"),
            (
                "```\n<!-- a -->\n```\n<!-- b -->\n",
                "```\n<!-- a -->\n```\n\n",
            ),
            ("Write `<!-- a -->`.\n", "Write `<!-- a -->`.\n"),
            (
                "It starts with <!-- and\n\nends with -->.\n",
                "It starts with <!-- and\n\nends with -->.\n",
            ),
        ] {
            assert_eq!(
                Scanner {
                    is_markdown: true,
                    ..Scanner::default()
                }
                .shown(text),
                shown
            );
        }
    }
}
