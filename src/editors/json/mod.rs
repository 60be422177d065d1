//! JSON and ARB: each value is a slot, and the strings that a reader sees are messages.

mod additions;
mod tree;

use std::ops::Range;

use serde::de::IgnoredAny;
use tree::Node;

use super::{
    Contents, Editor, Replacements, SlotTexts, Span, Surroundings, Written,
    message::{self, Stretch},
    placeholders::Syntax,
    source::{Source, spliced},
};
use crate::{base::json, text::Fault};

/// The fields of an entry in a browser extension's `messages.json`.
const CHROME_FIELDS: [&str; 3] = ["message", "description", "placeholders"];

pub struct Json {
    contents: Contents,
    /// By piece. Their bytes count from the start of their slot.
    stretches: Vec<Stretch>,
    /// The slot of ARB's `@@locale`.
    locale: Option<usize>,
}

impl Json {
    pub fn open(source: Source, is_arb: bool) -> Result<Self, Fault> {
        let text = &source.text;
        serde_json::from_str::<IgnoredAny>(text).map_err(|error| {
            Fault::unreadable(format!(
                "it is not valid JSON, from line {} column {}",
                error.line(),
                error.column()
            ))
        })?;
        let nodes = tree::nodes(text);
        let syntax = if is_of_chrome(&nodes, text) {
            Syntax::Chrome
        } else {
            Syntax::Message
        };
        let mut json = Self {
            contents: Contents::default(),
            stretches: Vec::new(),
            locale: None,
        };
        // The name of the outermost member that the node is in.
        let mut entry = "";
        for node in &nodes {
            let name = &text[node.name.clone()];
            if node.parent == Some(0) {
                entry = name;
            }
            if node.children > 0 {
                continue;
            }
            if is_arb && entry == "@@locale" {
                json.locale = Some(json.contents.slots.len());
            }
            let is_seen = match syntax {
                Syntax::Chrome => name == "message" && is_field_of_entry(node, &nodes),
                _ => !(is_arb && entry.starts_with('@')),
            };
            if is_seen && text[node.bytes.clone()].starts_with('"') {
                json.add_message(&source, node, syntax);
            } else {
                json.contents.add(node.bytes.clone(), Some(node.path), []);
            }
        }
        json.contents.parts.push(source);
        Ok(json)
    }

    fn add_message(&mut self, source: &Source, node: &Node, syntax: Syntax) {
        let literal = &source.text[node.bytes.clone()];
        let (message, positions) = unescaped(literal, 1..literal.len() - 1);
        let (stretches, pieces) =
            message::pieces(&message, &source.place(node.bytes.start), syntax);
        for mut stretch in stretches {
            stretch.bytes = positions[stretch.bytes.start]..positions[stretch.bytes.end];
            self.stretches.push(stretch);
        }
        self.contents
            .add(node.bytes.clone(), Some(node.path), pieces);
    }
}

impl Editor for Json {
    fn contents(&self) -> &Contents {
        &self.contents
    }

    fn fits(&self, piece: usize, spans: &[Span]) -> bool {
        self.stretches[piece].fits(spans)
    }

    fn render(&self, slot: usize, replacements: &Replacements) -> String {
        let pieces = self.contents.slots[slot].pieces.clone();
        let mut edits = message::edits(pieces, &self.stretches, self.prose(), replacements);
        for (_, text) in &mut edits {
            let literal = json::to_text(text);
            *text = literal[1..literal.len() - 1].to_owned();
        }
        spliced(self.contents.text_in(slot), edits)
    }

    fn assemble(&self, mut texts: SlotTexts, around: &Surroundings) -> Result<Written, Fault> {
        if let (Some(slot), Some(locale)) = (self.locale, &around.locales.new) {
            texts.entry(slot).or_insert(json::to_text(locale));
        }
        let mut text = self.contents.filled(0, &texts);
        if let Some(additions) = &around.additions {
            text = additions::carried_into(&text, additions);
        }
        Ok(self.contents.parts[0].encode(&text, Vec::new()))
    }
}

fn is_field_of_entry(node: &Node, nodes: &[Node]) -> bool {
    node.parent
        .is_some_and(|parent| nodes[parent].parent == Some(0))
}

/// Whether each entry is an object with a `message`, and with no field that Chrome does not know.
fn is_of_chrome(nodes: &[Node], text: &str) -> bool {
    let mut messages = 0;
    for field in nodes.iter().filter(|node| is_field_of_entry(node, nodes)) {
        let name = &text[field.name.clone()];
        if !CHROME_FIELDS.contains(&name) {
            return false;
        }
        messages += usize::from(name == "message");
    }
    messages > 0 && messages == nodes[0].children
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
