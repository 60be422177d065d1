//! Plain text: each paragraph is a piece, and so is each line that does not go on with the last.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    Contents, Editor, Replacements, SlotTexts, Surroundings, Written,
    lines::{Wrapping, lines},
    prose::written,
    source::Source,
};
use crate::text::{Fault, cutting};

/// What starts an item of a list, a heading or a quoted line.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:[-*+•>#]+|[0-9]{1,3}[.)])[ \t]+)*").expect("a valid pattern")
});

pub struct Plain {
    contents: Contents,
    /// By slot, of which each has one piece.
    wrappings: Vec<Wrapping>,
}

impl Plain {
    pub fn open(source: Source) -> Self {
        let text = &source.text;
        let is_one_paragraph = |previous: &Range<usize>, line: &Range<usize>| {
            cutting::is_wrapped(&text[previous.clone()], &text[line.clone()])
        };
        let mut contents = Contents::default();
        let mut wrappings = Vec::new();
        for paragraph in lines(text).chunk_by_mut(is_one_paragraph) {
            let first = &mut paragraph[0];
            first.start += MARKER
                .find(&text[first.clone()])
                .map_or(0, |marker| marker.len());
            wrappings.extend(Wrapping::add_lines(&mut contents, &source, paragraph));
        }
        contents.parts.push(source);
        Self {
            contents,
            wrappings,
        }
    }
}

impl Editor for Plain {
    fn contents(&self) -> &Contents {
        &self.contents
    }

    fn render(&self, slot: usize, replacements: &Replacements) -> String {
        let spans = replacements[slot].as_deref().unwrap_or_default();
        written(&self.wrappings[slot].restore(spans), str::to_owned)
    }

    fn assemble(&self, texts: SlotTexts, _: &Surroundings) -> Result<Written, Fault> {
        Ok(self.contents.parts[0].encode(&self.contents.filled(0, &texts), Vec::new()))
    }
}
