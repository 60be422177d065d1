//! Finds what a person corrected in a rewritten file, and the slots of the source that it is for.

use std::collections::{HashMap, HashSet};

use super::memory::{hash_of, hex_of};
use crate::{
    contract::results::{StoredPieces, StoredSlot},
    editors::{Additions, Contents, SlotTexts},
};

/// A rewritten file as it is now, and as the bridge remembers it.
pub struct Earlier<'a> {
    pub now: &'a Contents,
    pub stored: &'a StoredPieces,
    /// Somebody has saved it since the bridge wrote it.
    pub is_edited: bool,
}

#[derive(Default)]
pub struct Corrections {
    /// By the source's slots.
    pub texts: SlotTexts,
    pub additions: Option<Additions>,
}

impl Earlier<'_> {
    /// In a format with keys, whose order and whose gaps do not matter.
    pub fn by_keys(&self, source: &Contents) -> Corrections {
        let stored = self.stored.slots.iter();
        let stored: HashMap<&str, &StoredSlot> = stored
            .filter_map(|slot| Some((&*slot.key_hash.as_ref()?.0, slot)))
            .collect();
        // By key, with the source that each was a correction for. An added key has none.
        let mut own = HashMap::new();
        let mut by_source = HashMap::new();
        let mut added = HashSet::new();
        for (index, slot) in self.now.slots.iter().enumerate() {
            let key = slot.key.unwrap_or_default();
            let text = self.now.text_in(index);
            match stored
                .get(&*hex_of(key).0)
                .filter(|stored| !stored.written_hash.0.is_empty())
            {
                Some(stored) if self.is_correction(stored, index) => {
                    own.insert(key, (Some(&stored.source_hash.0), text));
                    by_source.insert(&stored.source_hash.0, text);
                }
                Some(_) => {}
                None => {
                    own.insert(key, (None, text));
                    added.insert(key);
                }
            }
        }
        let mut texts = SlotTexts::new();
        for (index, slot) in source.slots.iter().enumerate() {
            let key = slot.key.unwrap_or_default();
            let hash = hash_of(source, index).0;
            let is_new_here = stored
                .get(&*hex_of(key).0)
                .is_none_or(|stored| stored.source_hash.0 != hash);
            let text = match own.get(&key) {
                Some((source, text)) if source.is_none_or(|source| *source == hash) => Some(text),
                // A key may have been renamed, or an element of an array may have moved.
                _ => by_source
                    .get(&hash)
                    .filter(|_| is_new_here && !slot.pieces.is_empty()),
            };
            texts.extend(text.map(|text| (index, (*text).to_owned())));
        }
        let additions = (!added.is_empty()).then(|| Additions {
            text: self.now.parts[0].text.clone(),
            keys: added,
        });
        Corrections { texts, additions }
    }

    /// None if more was changed than the text of single slots.
    pub fn by_order(&self, source: &Contents) -> Option<Corrections> {
        let stored = &self.stored.slots;
        if !self.is_edited && !stored.iter().any(|slot| slot.kept) {
            return Some(Corrections::default());
        }
        if self.stored.frame_hash.as_ref()?.0 != hex_of(self.now.frame()).0
            || stored.len() != self.now.slots.len()
            || self.is_rearranged()
        {
            return None;
        }
        // Equal slots are told apart by their order.
        let mut own = HashMap::<&str, Vec<Option<&str>>>::new();
        for (index, slot) in stored.iter().enumerate().rev() {
            let text = self
                .is_correction(slot, index)
                .then(|| self.now.text_in(index));
            own.entry(&slot.source_hash.0).or_default().push(text);
        }
        let mut texts = SlotTexts::new();
        for index in 0..source.slots.len() {
            if let Some(text) = own
                .get_mut(&*hash_of(source, index).0)
                .and_then(Vec::pop)
                .flatten()
            {
                texts.insert(index, text.to_owned());
            }
        }
        Some(Corrections {
            texts,
            additions: None,
        })
    }

    fn is_correction(&self, stored: &StoredSlot, slot: usize) -> bool {
        if stored.written_hash.0 == hash_of(self.now, slot).0 {
            stored.kept
        } else {
            self.is_edited
        }
    }

    /// Whether the text that has left one slot stands in another.
    fn is_rearranged(&self) -> bool {
        let mut left = HashSet::new();
        let mut arrived = Vec::new();
        for (index, stored) in self.stored.slots.iter().enumerate() {
            let hash = hash_of(self.now, index).0;
            if hash != stored.written_hash.0 {
                left.insert(&stored.written_hash.0);
                arrived.push(hash);
            }
        }
        arrived.iter().any(|hash| left.contains(hash))
    }
}
