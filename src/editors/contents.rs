//! What an editor found in a file: its pieces of prose, and the slots that hold them.

use std::{collections::BTreeMap, ops::Range};

use super::{
    Prose,
    source::{Source, spliced},
};
use crate::base::fingerprint::{Fingerprint, Hasher};

/// What some slots are to hold, as it is written in the file.
pub type SlotTexts = BTreeMap<usize, String>;

#[derive(Default)]
pub struct Contents {
    /// The file's text, or those parts of a package that have slots.
    pub parts: Vec<Source>,
    pub prose: Vec<Prose>,
    /// In order. They do not overlap.
    pub slots: Vec<Slot>,
    /// Of a package's other parts.
    pub other_parts: Fingerprint,
}

/// A stretch of the file that is replaced whole, such as a paragraph or a key's value.
pub struct Slot {
    pub part: usize,
    pub bytes: Range<usize>,
    pub pieces: Range<usize>,
    /// In a format that has keys.
    pub key: Option<Fingerprint>,
}

impl Contents {
    /// Adds a slot to the part that is being read, which joins `parts` afterwards.
    pub(super) fn add(
        &mut self,
        bytes: Range<usize>,
        key: Option<Fingerprint>,
        pieces: impl IntoIterator<Item = Prose>,
    ) {
        let first = self.prose.len();
        self.prose.extend(pieces);
        self.slots.push(Slot {
            part: self.parts.len(),
            bytes,
            pieces: first..self.prose.len(),
            key,
        });
    }

    /// What the file holds in a slot.
    pub fn text_in(&self, slot: usize) -> &str {
        let Slot { part, bytes, .. } = &self.slots[slot];
        &self.parts[*part].text[bytes.clone()]
    }

    /// The words of its running text, a piece a line. The hashes of stored rows cover this.
    pub fn running_text(&self) -> String {
        let running = self.prose.iter().filter(|piece| !piece.is_aside);
        running.map(|piece| piece.text() + "\n").collect()
    }

    /// Of all that lies outside the slots, apart from white space.
    pub fn frame(&self) -> Fingerprint {
        let blanks = (0..self.slots.len())
            .map(|slot| (slot, "\0".to_owned()))
            .collect();
        let mut hasher = Hasher::default();
        hasher.add(self.other_parts);
        for part in 0..self.parts.len() {
            for word in self.filled(part, &blanks).split_whitespace() {
                hasher.add(word);
            }
        }
        hasher.finish()
    }

    /// A part's text, with those of `texts` that belong to it.
    pub(super) fn filled(&self, part: usize, texts: &SlotTexts) -> String {
        let first = self.slots.partition_point(|slot| slot.part < part);
        let end = self.slots.partition_point(|slot| slot.part <= part);
        let edits = texts
            .range(first..end)
            .map(|(slot, text)| (self.slots[*slot].bytes.clone(), text));
        spliced(&self.parts[part].text, edits)
    }
}
