//! Finds the scalars of a YAML text, and writes a new value in a scalar's style.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::{base::json, editors::source::line_end, text::Fault};

/// Without quotation marks these are no strings, in YAML 1.1 or 1.2. To Ruby, `:day` is a symbol.
static NO_STRING: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"true|false|yes|no|on|off|y|n|null|~|[-+]?\.inf|\.nan";
    Regex::new(&format!(
        r"(?i)^(?:{words}|[-+.]?[0-9][-+0-9a-f_.:xotz ]*|:\w+|)$"
    ))
    .expect("a valid pattern")
});

pub struct Scalar {
    /// With its quotation marks. Of a block, its lines from the first letter to the last.
    pub bytes: Range<usize>,
    pub value: String,
    /// In how many mappings and sequences it is.
    pub depth: usize,
    pub is_key: bool,
    /// It is a value that a program gets as text.
    pub is_string: bool,
    style: ScalarStyle,
    /// It is inside brackets or braces, where a comma ends it.
    is_in_flow: bool,
    /// What ends a line of a block, and indents the next.
    line_end: &'static str,
    indent: usize,
}

/// A mapping or a sequence that is open.
struct Collection {
    /// None in a sequence.
    expects_key: Option<bool>,
    is_flow: bool,
    /// It is a key, or lies in one.
    is_key: bool,
}

/// Turns the parser's positions, which count characters, into those of bytes.
struct Positions<'a> {
    text: &'a str,
    character: usize,
    byte: usize,
}

impl Positions<'_> {
    fn byte_of(&mut self, character: usize) -> usize {
        let rest = self.text[self.byte..].chars();
        self.byte += rest
            .take(character.saturating_sub(self.character))
            .map(char::len_utf8)
            .sum::<usize>();
        self.character = self.character.max(character);
        self.byte
    }
}

/// In the order of the text.
pub fn scalars(text: &str) -> Result<Vec<Scalar>, Fault> {
    let line_end = line_end(text);
    let mut positions = Positions {
        text,
        character: 0,
        byte: 0,
    };
    let mut open: Vec<Collection> = Vec::new();
    let mut scalars = Vec::new();
    for parsed in Parser::new_from_str(text) {
        let (event, span) = parsed.map_err(|error| {
            Fault::unreadable(format!(
                "it is not valid YAML, from line {}",
                error.marker().line()
            ))
        })?;
        let start = positions.byte_of(span.start.index());
        let is_in_flow = open.last().is_some_and(|parent| parent.is_flow);
        match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                let is_key = pass_node(&mut open);
                let expects_key = matches!(event, Event::MappingStart(..)).then_some(true);
                let is_flow = is_in_flow || text[start..].starts_with(['[', '{']);
                open.push(Collection {
                    expects_key,
                    is_flow,
                    is_key,
                });
            }
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            Event::Alias(_) => drop(pass_node(&mut open)),
            Event::Scalar(value, style, _, tag) => {
                let is_key = pass_node(&mut open);
                if value.trim().is_empty() {
                    continue;
                }
                let end = positions.byte_of(span.end.index());
                let written = without_properties(&text[start..end]);
                let start = end - written.len();
                let is_typed =
                    tag.is_some() || style == ScalarStyle::Plain && NO_STRING.is_match(&value);
                let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
                let (bytes, indent) = if is_block {
                    lines_of_block(written)
                } else {
                    (0..length(written, style), 0)
                };
                scalars.push(Scalar {
                    bytes: start + bytes.start..start + bytes.end,
                    value: if is_block {
                        value.trim_start_matches('\n').trim_end()
                    } else {
                        &value
                    }
                    .to_owned(),
                    depth: open.len(),
                    is_key,
                    is_string: !is_key && !is_typed,
                    style,
                    is_in_flow,
                    line_end,
                    indent,
                });
            }
            _ => {}
        }
    }
    Ok(scalars)
}

/// Notes that a node begins, and says whether it belongs to a key.
fn pass_node(open: &mut [Collection]) -> bool {
    let Some(parent) = open.last_mut() else {
        return false;
    };
    let is_key = parent.is_key || parent.expects_key == Some(true);
    parent.expects_key = parent.expects_key.map(|expects_key| !expects_key);
    is_key
}

/// A scalar's span starts at its anchor or its tag.
fn without_properties(mut written: &str) -> &str {
    while written.starts_with(['&', '!']) {
        written = written
            .trim_start_matches(|part: char| !part.is_whitespace())
            .trim_start();
    }
    written
}

/// The parser's span may go on over the white space and the comment that follow a scalar.
fn length(written: &str, style: ScalarStyle) -> usize {
    match style {
        ScalarStyle::DoubleQuoted => json::string_length(written),
        ScalarStyle::SingleQuoted => {
            let inner = written.get(1..).unwrap_or_default().replace("''", "..");
            inner.find('\'').map_or(written.len(), |end| end + 2)
        }
        _ => written.trim_end().len(),
    }
}

/// The text below a block's first line, which has its sign, and the indent of that text.
fn lines_of_block(written: &str) -> (Range<usize>, usize) {
    let below = written.split_once('\n').map_or("", |(_, below)| below);
    let start = written.len() - below.trim_start().len();
    let indent = start - written[..start].rfind('\n').map_or(0, |end| end + 1);
    (start..written.trim_end().len().max(start), indent)
}

impl Scalar {
    /// `value` as this scalar is written, or in double quotes if that style cannot hold it.
    pub fn encode(&self, value: &str) -> String {
        match self.style {
            ScalarStyle::Literal | ScalarStyle::Folded => self.block(value),
            ScalarStyle::SingleQuoted if !value.contains(char::is_control) => {
                format!("'{}'", value.replace('\'', "''"))
            }
            ScalarStyle::Plain if self.can_be_plain(value) => value.to_owned(),
            _ => json::to_text(&value),
        }
    }

    fn can_be_plain(&self, value: &str) -> bool {
        let has_syntax = value.starts_with(|first| "-?:,[]{}#&*!|>'\"%@`=< ".contains(first))
            || value.ends_with([':', ' '])
            || value.contains(": ")
            || value.contains(" #")
            || value.contains(char::is_control)
            || self.is_in_flow && value.contains([',', '[', ']', '{', '}', '?']);
        !has_syntax && !NO_STRING.is_match(value)
    }

    fn block(&self, value: &str) -> String {
        let mut lines = value.split('\n');
        let mut previous = lines.next().unwrap_or_default();
        let mut written = previous.to_owned();
        for line in lines {
            written += self.line_end;
            if line.is_empty() {
                continue;
            }
            // Folding takes one line end away, unless a line beside it is indented further.
            let is_indented = |line: &str| line.starts_with([' ', '\t']);
            if self.style == ScalarStyle::Folded && !is_indented(previous) && !is_indented(line) {
                written += self.line_end;
            }
            written += &" ".repeat(self.indent);
            written += line;
            previous = line;
        }
        written
    }
}
