//! Gathers the parser's inline events into spans, each mark with the bytes that it has in the file.

use std::{mem, ops::Range};

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::dialects::Mask;
use crate::editors::{Role, Span};

pub struct Inline<'a> {
    source: &'a str,
    mask: &'a Mask,
    found: Found,
    /// For each pair that is open, what must follow its words. None for a link that is kept whole.
    open: Vec<Option<Closing>>,
    /// The last event was a line break. What the file holds for it reaches to the next event.
    pending_break: Option<Break>,
}

#[derive(Default)]
pub struct Found {
    pub bytes: Range<usize>,
    /// A wrapped line ends in `\n`.
    pub spans: Vec<Span>,
    /// What the file holds for each `\n`, such as the `>` of a quote.
    pub breaks: Vec<String>,
}

enum Break {
    Soft,
    Hard,
}

enum Closing {
    /// So many signs, as in `**`.
    Signs(usize),
    /// The bracket and what follows it.
    Target,
    /// The words are the link's label too, so new words need the label spelled out.
    Label { label: String, is_collapsed: bool },
}

/// Whether the tag encloses words within a line, as a link does.
pub fn is_pair(end: TagEnd) -> bool {
    matches!(
        end,
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image
    )
}

impl<'a> Inline<'a> {
    pub fn new(source: &'a str, mask: &'a Mask) -> Self {
        Self {
            source,
            mask,
            found: Found::default(),
            open: Vec::new(),
            pending_break: None,
        }
    }

    /// False if the event is not inline content.
    pub fn add(&mut self, event: &Event, bytes: Range<usize>) -> bool {
        let is_in_whole_link = matches!(self.open.last(), Some(None));
        match event {
            Event::Start(tag) if is_pair(tag.to_end()) => self.open_pair(tag, bytes),
            Event::End(end) if is_pair(*end) => self.close_pair(bytes),
            _ if is_in_whole_link => {}
            // An entity can stand for a line end, or for a space that the parser would strip.
            Event::Text(text)
                if text.trim().is_empty() && self.source[bytes.clone()].starts_with('&') =>
            {
                self.keep(Role::Anchor, bytes);
            }
            Event::Text(_) if !self.mask.constructs_in(&bytes).is_empty() => {
                let mut spans = self.mask.spans(self.source, bytes.clone()).into_iter();
                if let Some(first) = spans.next() {
                    self.push(first, self.with_escape(bytes));
                }
                self.found.spans.extend(spans);
            }
            Event::Text(text) => {
                self.push(Span::Text(text.replace('\n', " ")), self.with_escape(bytes));
            }
            Event::Code(_) | Event::InlineMath(_) | Event::DisplayMath(_) => {
                self.keep(Role::Word, bytes)
            }
            Event::InlineHtml(_) | Event::FootnoteReference(_) => self.keep(Role::Anchor, bytes),
            Event::SoftBreak | Event::HardBreak if self.found.spans.is_empty() => {}
            Event::SoftBreak => drop(self.pending_break.get_or_insert(Break::Soft)),
            Event::HardBreak => self.pending_break = Some(Break::Hard),
            _ => return false,
        }
        true
    }

    /// What was gathered since the last call. None if there was nothing.
    pub fn finish(&mut self) -> Option<Found> {
        self.pending_break = None;
        Some(mem::take(&mut self.found)).filter(|found| !found.spans.is_empty())
    }

    /// The parser leaves out the backslash before a text's first character.
    fn with_escape(&self, bytes: Range<usize>) -> Range<usize> {
        let before = &self.source[self.found.bytes.end.min(bytes.start)..bytes.start];
        bytes.start - usize::from(before.ends_with('\\'))..bytes.end
    }

    fn open_pair(&mut self, tag: &Tag, bytes: Range<usize>) {
        let (length, closing) = match tag {
            Tag::Link { link_type, id, .. } => (1, closing_of_link(link_type, id)),
            Tag::Image { link_type, id, .. } => (2, closing_of_link(link_type, id)),
            Tag::Strong => (2, Some(Closing::Signs(2))),
            Tag::Strikethrough if self.source[bytes.clone()].starts_with("~~") => {
                (2, Some(Closing::Signs(2)))
            }
            _ => (1, Some(Closing::Signs(1))),
        };
        // To MkDocs, `[words] [label]` is one link, so neither half may gain a label of its own.
        let is_shortcut = matches!(
            closing,
            Some(Closing::Label {
                is_collapsed: false,
                ..
            })
        );
        let is_ambiguous = is_shortcut && self.is_beside_brackets(&bytes);
        let closing = if is_ambiguous { None } else { closing };
        match closing {
            Some(_) => self.keep(Role::Open, bytes.start..bytes.start + length),
            None => self.keep(Role::Word, bytes),
        }
        self.open.push(closing);
    }

    /// Whether other words in brackets, with no target, stand just before or after in its
    /// paragraph.
    fn is_beside_brackets(&self, bytes: &Range<usize>) -> bool {
        let is_near = |gap: &str| gap.matches('\n').count() < 2;
        let (before, after) = (&self.mask.text[..bytes.start], &self.mask.text[bytes.end..]);
        let follows =
            before.trim_end().ends_with(']') && is_near(&before[before.trim_end().len()..]);
        let next = after.trim_start();
        let is_alone = || {
            next.split_once(']')
                .is_some_and(|(_, rest)| !rest.starts_with(['(', '[']))
        };
        follows
            || next.starts_with('[') && is_near(&after[..after.len() - next.len()]) && is_alone()
    }

    fn close_pair(&mut self, bytes: Range<usize>) {
        let words_end = self.found.bytes.end;
        let bracket = || {
            self.source
                .get(words_end..bytes.end)?
                .find(']')
                .map(|at| words_end + at)
        };
        match self.open.pop().flatten() {
            Some(Closing::Signs(length)) => {
                self.keep(Role::Close, bytes.end.saturating_sub(length)..bytes.end)
            }
            Some(Closing::Target) => {
                self.keep(Role::Close, bracket().unwrap_or(words_end)..bytes.end)
            }
            Some(Closing::Label {
                label,
                is_collapsed,
            }) => {
                let start = bracket().unwrap_or(words_end);
                let length = if is_collapsed { "][]".len() } else { "]".len() };
                self.push(
                    Span::markup(Role::Close, format!("][{label}]")),
                    start..start + length,
                );
            }
            None => {}
        }
    }

    fn keep(&mut self, role: Role, bytes: Range<usize>) {
        self.push(
            Span::markup(role, self.source.get(bytes.clone()).unwrap_or_default()),
            bytes,
        );
    }

    fn push(&mut self, span: Span, bytes: Range<usize>) {
        let found = &mut self.found;
        if found.spans.is_empty() {
            found.bytes = bytes.start..bytes.start;
        }
        let between = self
            .source
            .get(found.bytes.end..bytes.start)
            .unwrap_or_default();
        match self.pending_break.take() {
            Some(Break::Soft) => {
                found.spans.push(Span::Text("\n".to_owned()));
                found.breaks.push(between.to_owned());
            }
            Some(Break::Hard) => found.spans.push(Span::markup(Role::Anchor, between)),
            None => {}
        }
        found.spans.push(span);
        found.bytes.end = self
            .source
            .ceil_char_boundary(bytes.end.max(found.bytes.end));
    }
}

/// None for a link that is kept whole.
fn closing_of_link(kind: &LinkType, label: &str) -> Option<Closing> {
    match kind {
        LinkType::Autolink | LinkType::Email => None,
        LinkType::Shortcut
        | LinkType::ShortcutUnknown
        | LinkType::Collapsed
        | LinkType::CollapsedUnknown => Some(Closing::Label {
            label: label.to_owned(),
            is_collapsed: matches!(kind, LinkType::Collapsed | LinkType::CollapsedUnknown),
        }),
        _ => Some(Closing::Target),
    }
}
