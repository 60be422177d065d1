//! A paragraph or a cue is often wrapped over several lines. The model gets it as one, and it is
//! wrapped again here.

use std::{mem, ops::Range};

use super::{Contents, Prose, Role, Span, placeholders::Syntax, source::Source};

#[derive(Default)]
pub struct Wrapping {
    /// Which of the spaces are line breaks, each with what stands in the file between the two
    /// lines.
    breaks: Vec<(usize, String)>,
    spaces: usize,
}

impl Wrapping {
    /// Turns each `\n` of `prose` into a space. `raw` has what the file holds for each.
    pub fn take(prose: &mut Prose, raw: Vec<String>) -> Self {
        let mut wrapping = Self::default();
        let mut raw = raw.into_iter();
        for span in &mut prose.spans {
            let Span::Text(text) = span else { continue };
            for gap in text.matches([' ', '\n']) {
                if gap == "\n" {
                    wrapping
                        .breaks
                        .extend(raw.next().map(|raw| (wrapping.spaces, raw)));
                }
                wrapping.spaces += 1;
            }
            *text = text.replace('\n', " ");
        }
        wrapping
    }

    /// Adds these `lines` of `source` as one piece in a slot of its own. None if they have no word.
    pub fn add_lines(
        contents: &mut Contents,
        source: &Source,
        lines: &[Range<usize>],
    ) -> Option<Self> {
        let text = &source.text;
        let bytes = lines.first()?.start..lines.last()?.end;
        let words: Vec<&str> = lines.iter().map(|line| &text[line.clone()]).collect();
        let spans = vec![Span::Text(words.join("\n"))];
        let mut piece = Prose::new(source.place(bytes.start), spans, Syntax::Prose)?;
        let breaks = lines
            .windows(2)
            .map(|pair| text[pair[0].end..pair[1].start].to_owned());
        let wrapping = Self::take(&mut piece, breaks.collect());
        contents.add(bytes, None, [piece]);
        Some(wrapping)
    }

    /// Breaks `spans` about as far along as the source was broken. No line is left empty.
    pub fn restore(&self, spans: &[Span]) -> Vec<Span> {
        let spaces_in = |span: &Span| {
            if let Span::Text(text) = span {
                text.matches(' ').count()
            } else {
                0
            }
        };
        let spaces: usize = spans.iter().map(spaces_in).sum();
        let scaled = |space: usize| {
            ((space + 1) * (spaces + 1) * 2 / (self.spaces + 1))
                .div_ceil(2)
                .max(1)
                - 1
        };
        let mut breaks = self
            .breaks
            .iter()
            .map(|(space, raw)| (scaled(*space), raw))
            .peekable();

        let mut wrapped = Vec::new();
        let mut space = 0;
        let mut is_line_empty = true;
        for (index, span) in spans.iter().enumerate() {
            let Span::Text(text) = span else {
                wrapped.push(span.clone());
                is_line_empty = false;
                continue;
            };
            let mut line = String::new();
            for (at, character) in text.char_indices() {
                let has_more = || {
                    text[at + 1..]
                        .chars()
                        .next()
                        .map_or(index + 1 < spans.len(), |next| !next.is_whitespace())
                };
                let can_break =
                    character == ' ' && !is_line_empty && !line.ends_with(' ') && has_more();
                match breaks.next_if(|(wanted, _)| can_break && *wanted <= space) {
                    Some((_, raw)) => {
                        wrapped.extend([
                            Span::Text(mem::take(&mut line)),
                            Span::markup(Role::Anchor, raw),
                        ]);
                        is_line_empty = true;
                    }
                    None => {
                        line.push(character);
                        is_line_empty &= character.is_whitespace();
                    }
                }
                space += usize::from(character == ' ');
            }
            wrapped.push(Span::Text(line));
        }
        super::prose::joined(wrapped)
    }
}

/// Each line, without the white space around it.
pub fn lines(text: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let mut lines = Vec::new();
    for line in text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' }) {
        let end = start + line.trim_end().len();
        lines.push(end - line.trim().len()..end);
        start += line.len();
    }
    lines
}
