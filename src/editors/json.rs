//! JSON: the string values are prose. A string's lines and the branches of its plurals are pieces
//! of their own.

use std::{mem, ops::Range, sync::LazyLock};

use regex::Regex;
use serde::de::IgnoredAny;

use super::{
    Editor, Kept, Mark, Prose, Role, Span, Written,
    source::{Source, spliced},
};
use crate::{base::json, text::Fault};

/// What starts a choice in an ICU message, and what leads from one of its branches to the next.
const CHOICE: &str =
    r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,(?:\s*offset:\d+)?\s*=?[\w-]+\s*\{";
const NEXT_BRANCH: &str = r"^\}\s*(?:\}|=?[\w-]+\s*\{)";

static CHOICES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("^{CHOICE}")).expect("a valid pattern"));
static NEXT_BRANCHES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(NEXT_BRANCH).expect("a valid pattern"));

pub struct Json {
    source: Source,
    prose: Vec<Prose>,
    /// By piece.
    slots: Vec<Slot>,
}

struct Slot {
    bytes: Range<usize>,
    /// It is in a message with choices, where a brace is syntax.
    is_in_choice: bool,
}

impl Json {
    pub fn open(source: Source) -> Result<Self, Fault> {
        serde_json::from_str::<IgnoredAny>(&source.text).map_err(|error| {
            Fault::unreadable(format!(
                "it is not valid JSON, from line {} column {}",
                error.line(),
                error.column()
            ))
        })?;
        let mut prose = Vec::new();
        let mut slots = Vec::new();
        for string in json::scalars(&source.text).filter(|scalar| scalar.is_string) {
            let (text, positions) = unescaped(&source.text, string.bytes.clone());
            let (stretches, is_in_choice) = stretches(&text);
            for stretch in stretches {
                let Some(piece) = Prose::new(
                    source.place(string.bytes.start),
                    spans(&text[stretch.clone()], is_in_choice),
                ) else {
                    continue;
                };
                prose.push(piece);
                slots.push(Slot {
                    bytes: positions[stretch.start]..positions[stretch.end],
                    is_in_choice,
                });
            }
        }
        Ok(Self {
            source,
            prose,
            slots,
        })
    }
}

impl Editor for Json {
    fn prose(&self) -> &[Prose] {
        &self.prose
    }

    fn write(&self, replacements: &[Option<Vec<Span>>]) -> Result<Written, Fault> {
        let edits = self
            .slots
            .iter()
            .zip(replacements)
            .filter_map(|(slot, spans)| {
                let literal = json::to_text(
                    &spans
                        .as_ref()?
                        .iter()
                        .map(|span| slot.text_of(span))
                        .collect::<String>(),
                );
                Some((slot.bytes.clone(), literal[1..literal.len() - 1].to_owned()))
            });
        Ok(self
            .source
            .encode(&spliced(&self.source.text, edits), Vec::new()))
    }
}

impl Slot {
    fn text_of(&self, span: &Span) -> String {
        match span {
            Span::Text(text) if self.is_in_choice => text.replace('{', "(").replace('}', ")"),
            Span::Text(text) => text.clone(),
            Span::Mark(mark) => mark.kept.raw().to_owned(),
        }
    }
}

/// The value of the string at `bytes`, and where in `source` each of its bytes and its end stand.
/// Half a surrogate pair becomes a control character, so it stays between two pieces.
fn unescaped(source: &str, bytes: Range<usize>) -> (String, Vec<usize>) {
    let mut text = String::new();
    let mut positions = Vec::new();
    let mut position = bytes.start;
    while let Some(first) = source[position..bytes.end].chars().next() {
        let escape = |length: usize| {
            let escape = source.get(position..(position + length).min(bytes.end))?;
            Some((
                serde_json::from_str::<char>(&format!("\"{escape}\"")).ok()?,
                escape.len(),
            ))
        };
        let (character, length) = match first {
            '\\' => [2, 6, 12].into_iter().find_map(escape).unwrap_or(('\0', 6)),
            _ => (first, first.len_utf8()),
        };
        text.push(character);
        positions.resize(text.len(), position);
        position = (position + length).min(bytes.end);
    }
    positions.push(bytes.end);
    (text, positions)
}

/// The parts of `text` between line ends, tabs and the syntax of choices, and whether it has an ICU
/// choice.
fn stretches(text: &str) -> (Vec<Range<usize>>, bool) {
    let length_of = |pattern: &Regex, rest: &str| Some(pattern.find(rest)?.len());
    let mut stretches = Vec::new();
    let mut start = 0;
    let mut has_choice = false;
    // The open braces, each true if it opens a branch.
    let mut braces = Vec::new();
    for (at, character) in text.char_indices() {
        let rest = &text[at..];
        let syntax = match character {
            _ if at < start => None,
            '{' => {
                let choice = length_of(&CHOICES, rest);
                has_choice |= choice.is_some();
                braces.push(choice.is_some());
                choice
            }
            '}' if braces.pop() == Some(true) => {
                let next = length_of(&NEXT_BRANCHES, rest).unwrap_or(1);
                if rest[..next].ends_with('{') {
                    braces.push(true);
                }
                Some(next)
            }
            // vue-i18n and Laravel part a message's plural forms with a bar.
            '|' if braces.is_empty() => Some(1),
            _ => character.is_control().then_some(character.len_utf8()),
        };
        if let Some(length) = syntax {
            stretches.push(mem::replace(&mut start, at + length)..at);
        }
    }
    stretches.push(start..text.len());
    (stretches, has_choice)
}

/// In a choice, `#` stands for the number.
fn spans(text: &str, is_in_choice: bool) -> Vec<Span> {
    if !is_in_choice {
        return vec![Span::Text(text.to_owned())];
    }
    let number = Span::Mark(Mark {
        role: Role::Word,
        kept: Kept::Placeholder("#".to_owned()),
    });
    text.split('#')
        .flat_map(|words| [number.clone(), Span::Text(words.to_owned())])
        .skip(1)
        .collect()
}
