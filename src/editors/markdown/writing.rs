//! Writes spans as Markdown. Signs are escaped only where the parser would otherwise read them as
//! syntax.

use std::{collections::HashSet, sync::LazyLock};

use pulldown_cmark::Event;
use regex::Regex;

use super::{dialects::Mask, events};
use crate::editors::{Kept, Role, Span, placeholders, prose::joined, words_of};

/// A line end, with what a quote or a list puts before the next line.
static LINE_START: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\r\n?|\n)[ \t>]*").expect("a valid pattern"));

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Paragraph,
    Heading,
    /// Of an admonition, where a bracket may end it.
    Title,
    Cell,
}

pub struct Writer<'a> {
    /// What the file holds for the piece.
    pub source: &'a str,
    pub context: Context,
    pub labels: &'a HashSet<String>,
    pub is_mdx: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Escaping {
    None,
    All,
}

/// What the parser makes of a piece.
#[derive(PartialEq)]
struct Reading {
    text: String,
    /// Sorted, since a translation may move a link.
    structure: Vec<String>,
}

impl Writer<'_> {
    /// The spans as Markdown, with escapes only if they are needed.
    pub fn write(&self, spans: &[Span]) -> String {
        let spans = with_tight_pairs(spans);
        let is_safe = !words_of(&spans).any(|text| self.is_risky(text))
            && self.read(&spans, Escaping::None) == self.read(&spans, Escaping::All);
        self.render(
            &spans,
            if is_safe {
                Escaping::None
            } else {
                Escaping::All
            },
            str::to_owned,
        )
    }

    /// Whether another reader than the parser might take something in `text` for syntax.
    fn is_risky(&self, text: &str) -> bool {
        text.match_indices('<')
            .any(|(at, _)| !text[at..].starts_with("< "))
            || text.ends_with('\\')
            || self.escapes_braces() && text.contains(['{', '}'])
            || self.context == Context::Title && text.contains(['[', ']'])
    }

    /// A page that escapes a brace may be read as MDX, whatever its name.
    fn escapes_braces(&self) -> bool {
        self.is_mdx || self.source.contains("\\{") || self.source.contains("&#123;")
    }

    fn escaped(&self, text: &str, starts_line: bool) -> String {
        let escaped = escaped(text, starts_line);
        if self.escapes_braces() {
            escaped.replace('{', "\\{").replace('}', "\\}")
        } else {
            escaped
        }
    }

    /// Whether the parser finds the same links, emphasis and code in both.
    pub fn has_same_structure(&self, spans: &[Span], source: &[Span]) -> bool {
        let structure = |spans| self.read(&with_tight_pairs(spans), Escaping::All).structure;
        structure(spans) == structure(source)
    }

    /// Parses the piece alone, in a block of its kind.
    fn read(&self, spans: &[Span], escaping: Escaping) -> Reading {
        let unindented = |raw: &str| LINE_START.replace_all(raw, "\n  ").into_owned();
        let mask = Mask::of(&self.render(spans, escaping, unindented), 0, self.is_mdx);
        let piece = mask.text;
        let block = match self.context {
            Context::Heading | Context::Title => format!("# {piece}"),
            Context::Cell => format!("|a|b|\n|-|-|\n|{piece}|b|"),
            Context::Paragraph => format!("- {piece}"),
        };
        let mut reading = Reading {
            text: String::new(),
            structure: vec![format!("{} {}", mask.constructs.len(), mask.syntax_lines)],
        };
        for event in events(&block, self.labels) {
            match event {
                Event::Text(text) => reading.text += &text,
                Event::SoftBreak => {}
                other => reading.structure.push(format!("{other:?}")),
            }
        }
        reading.structure.sort_unstable();
        reading
    }

    fn render(
        &self,
        spans: &[Span],
        escaping: Escaping,
        markup: impl Fn(&str) -> String,
    ) -> String {
        let mut written = String::new();
        let mut starts_line = true;
        // One that the file has only with escapes or entities must get them again. The set saves
        // searching for the others.
        let unescaped: HashSet<&str> = placeholders::all_in(self.source).collect();
        for (index, span) in spans.iter().enumerate() {
            written += &match span {
                Span::Text(text) if escaping == Escaping::None => {
                    apart_from_emphasis(text.clone(), spans, index)
                }
                Span::Text(text) => {
                    apart_from_emphasis(self.escaped(text, starts_line), spans, index)
                }
                Span::Mark(mark) => match &mark.kept {
                    Kept::Placeholder(text)
                        if text.starts_with(['<', '&', ']'])
                            || text.contains('{') && self.escapes_braces()
                            || !unescaped.contains(text.as_str())
                                && !self.source.contains(text) =>
                    {
                        self.escaped(text, starts_line)
                    }
                    kept => markup(kept.raw()),
                },
            };
            starts_line = matches!(span, Span::Mark(mark) if mark.kept.raw().trim_end_matches([' ', '\t', '>']).ends_with(['\n', '\r']));
        }
        written
    }
}

fn escaped(text: &str, starts_line: bool) -> String {
    let indent = text.len() - text.trim_start().len();
    let after_number = text.len()
        - text
            .trim_start()
            .trim_start_matches(|digit: char| digit.is_ascii_digit())
            .len();
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let is_syntax = match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '&' | '~' | '$' | '|' | '#' => true,
            '!' => at + 1 == text.len(),
            '(' => at == 0,
            ':' => at == indent,
            '>' | '-' | '+' | '=' => starts_line && at == indent,
            '.' | ')' => starts_line && at == after_number && at > indent,
            _ => false,
        };
        escaped.extend(is_syntax.then_some('\\').into_iter().chain([character]));
    }
    escaped
}

/// Emphasis cannot begin or end with a space, so such a space moves outside.
fn with_tight_pairs(spans: &[Span]) -> Vec<Span> {
    let mut spans = joined(spans.iter().cloned());
    for _ in 0..spans
        .iter()
        .filter(|span| span.role() == Some(Role::Open))
        .count()
        .min(3)
    {
        let mut tight: Vec<Span> = Vec::new();
        for span in spans {
            let is_after_opening = tight
                .last()
                .is_some_and(|last| is_emphasis(last, Role::Open));
            match (tight.last_mut(), span) {
                (_, Span::Text(text))
                    if is_after_opening && text.starts_with(char::is_whitespace) =>
                {
                    tight.insert(tight.len() - 1, Span::Text(" ".to_owned()));
                    tight.push(Span::Text(text.trim_start().to_owned()));
                }
                (Some(Span::Text(text)), span)
                    if is_emphasis(&span, Role::Close) && text.ends_with(char::is_whitespace) =>
                {
                    text.truncate(text.trim_end().len());
                    tight.extend([span, Span::Text(" ".to_owned())]);
                }
                (_, span) => tight.push(span),
            }
        }
        spans = joined(tight);
    }
    spans
}

fn is_emphasis(span: &Span, role: Role) -> bool {
    matches!(span, Span::Mark(mark) if mark.role == role && mark.kept.raw().starts_with(['*', '_', '~']))
}

/// In `**注意：**这` or `_a_b`, the letter outside keeps the signs from being read as emphasis. As an
/// entity it does not.
fn apart_from_emphasis(mut text: String, spans: &[Span], index: usize) -> String {
    let entity = |letter: char| format!("&#{};", u32::from(letter));
    let before = |distance: usize| spans.get(index.checked_sub(distance)?);
    if let Some(last) = text
        .chars()
        .next_back()
        .filter(|last| last.is_alphanumeric())
        && is_hindered(spans.get(index + 1), Role::Open, spans.get(index + 2))
    {
        text.replace_range(text.len() - last.len_utf8().., &entity(last));
    }
    if let Some(first) = text.chars().next().filter(|first| first.is_alphanumeric())
        && is_hindered(before(1), Role::Close, before(2))
    {
        text.replace_range(..first.len_utf8(), &entity(first));
    }
    text
}

/// Whether a letter outside `signs` would keep them from being read as emphasis. `inner` is on
/// their other side.
fn is_hindered(signs: Option<&Span>, role: Role, inner: Option<&Span>) -> bool {
    let inner = match inner {
        Some(Span::Text(inner)) if role == Role::Open => inner.chars().next(),
        Some(Span::Text(inner)) => inner.chars().next_back(),
        _ => None,
    };
    let is_underscore = matches!(signs, Some(Span::Mark(mark)) if mark.kept.raw().starts_with('_'));
    signs.is_some_and(|signs| is_emphasis(signs, role))
        && (is_underscore || !inner.is_some_and(char::is_alphanumeric))
}
