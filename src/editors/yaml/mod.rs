//! YAML: each string value is a message. Keys, comments, anchors and other values stay.

pub mod scalars;

use scalars::{Scalar, scalars};

use super::{
    Contents, Editor, Replacements, SlotTexts, Span, Surroundings, Written,
    message::{self, Stretch},
    placeholders::Syntax,
    source::{Source, spliced},
};
use crate::text::Fault;

pub struct Yaml {
    contents: Contents,
    /// By slot.
    values: Vec<Scalar>,
    /// By piece. Their bytes count in their scalar's value.
    stretches: Vec<Stretch>,
    /// The only outermost key, which in Rails is the file's locale.
    root: Option<Scalar>,
    scalar_count: usize,
}

impl Yaml {
    pub fn open(source: Source) -> Result<Self, Fault> {
        let all = scalars(&source.text)?;
        let mut yaml = Self {
            contents: Contents::default(),
            values: Vec::new(),
            stretches: Vec::new(),
            root: None,
            scalar_count: all.len(),
        };
        let mut outermost = Vec::new();
        for scalar in all {
            if scalar.is_key && scalar.depth == 1 {
                outermost.push(scalar);
            } else if scalar.is_string && !is_identifier(&scalar.value) {
                let place = source.place(scalar.bytes.start);
                let (stretches, pieces) = message::pieces(&scalar.value, &place, Syntax::Message);
                yaml.stretches.extend(stretches);
                yaml.contents.add(scalar.bytes.clone(), None, pieces);
                yaml.values.push(scalar);
            }
        }
        if outermost.len() == 1 {
            yaml.root = outermost.pop();
        }
        yaml.contents.parts.push(source);
        Ok(yaml)
    }
}

/// Whether a value is a path, a file's name or a name in code, such as `docs/index.md`.
fn is_identifier(value: &str) -> bool {
    let is_part =
        |character: char| character.is_ascii_alphanumeric() || "/_.-#@".contains(character);
    value.chars().all(is_part)
        && value
            .trim_end_matches('.')
            .contains(['/', '_', '.', '#', '@'])
}

impl Editor for Yaml {
    fn contents(&self) -> &Contents {
        &self.contents
    }

    fn fits(&self, piece: usize, spans: &[Span]) -> bool {
        self.stretches[piece].fits(spans)
    }

    fn render(&self, slot: usize, replacements: &Replacements) -> String {
        let pieces = self.contents.slots[slot].pieces.clone();
        let edits = message::edits(pieces, &self.stretches, self.prose(), replacements);
        let scalar = &self.values[slot];
        scalar.encode(&spliced(&scalar.value, edits))
    }

    fn assemble(&self, texts: SlotTexts, around: &Surroundings) -> Result<Written, Fault> {
        let mut text = self.contents.filled(0, &texts);
        if let (Some(root), Some(locale)) = (&self.root, &around.locales.new)
            && around.locales.old.as_ref() == Some(&root.value)
            && self
                .values
                .first()
                .is_none_or(|first| first.bytes.start > root.bytes.start)
        {
            text.replace_range(root.bytes.clone(), &root.encode(locale));
        }
        if !scalars(&text).is_ok_and(|all| all.len() == self.scalar_count) {
            return Err(Fault::unreadable("the new text would change its structure"));
        }
        Ok(self.contents.parts[0].encode(&text, Vec::new()))
    }
}
