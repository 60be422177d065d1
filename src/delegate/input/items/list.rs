//! The list of a map's items, in order and compact enough for a million of them.
//! Each item has a slot for each model, and a slot is what a row belongs to.

use std::{cell::OnceCell, sync::Arc};

use crate::{
    base::{fingerprint, fingerprint::Fingerprint},
    contract::results::{AmongEquals, Place, RowKey, Verbatim},
};

#[derive(Default)]
pub struct ItemList {
    /// The names that rows carry. Without `models`, one None.
    pub models: Vec<Option<String>>,
    /// Of each file that was read.
    pub paths: Vec<Arc<str>>,
    /// What neighbouring items have in common: the file, and the place without its line or row.
    frames: Vec<(usize, Place)>,
    items: Vec<Listed>,
    /// The items by file, text, record and position. Only corrections need it.
    by_content: OnceCell<Vec<u32>>,
}

pub struct Listed {
    frame: u32,
    number: u32,
    /// Its position among all the items of its file.
    pub ordinal: u32,
    /// False for an item that `match`, `limit` or `sample` leaves out. It is listed only to keep
    /// its stored row.
    pub is_selected: bool,
    /// Of the text that the model sees.
    pub fingerprint: Fingerprint,
    /// Of all the columns of a record. For any other item it follows from the text.
    pub record: u64,
}

/// The record hash of an item that is no record.
pub fn record_of_text(fingerprint: Fingerprint) -> u64 {
    u128::from_le_bytes(fingerprint) as u64
}

fn varying(place: &mut Place) -> Option<&mut u64> {
    place.line.as_mut().or(place.row.as_mut())
}

impl ItemList {
    /// Appends an item. `record` is the hash of all its columns, if it has any.
    pub fn add(
        &mut self,
        file: usize,
        mut place: Place,
        ordinal: usize,
        fingerprint: Fingerprint,
        record: Option<u64>,
        is_selected: bool,
    ) {
        let number = varying(&mut place).map_or(0, std::mem::take) as u32;
        if self
            .frames
            .last()
            .is_none_or(|(last_file, last)| *last_file != file || *last != place)
        {
            self.frames.push((file, place));
        }
        self.items.push(Listed {
            frame: self.frames.len() as u32 - 1,
            number,
            ordinal: ordinal as u32,
            is_selected,
            fingerprint,
            record: record.unwrap_or(record_of_text(fingerprint)),
        });
    }

    /// Forgets the items from `count` on, whose file turned out to be unreadable.
    pub fn truncate(&mut self, count: usize) {
        self.items.truncate(count);
    }

    /// Leaves `size` of the selected items selected, and gives how many there were. Each item's lot
    /// depends only on its file and its position, so the sample is always the same, and a larger
    /// one contains a smaller.
    pub fn sample(&mut self, size: usize) -> u64 {
        let mut lots = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            if item.is_selected {
                lots.push((self.lot(index), index));
            }
        }
        lots.sort_unstable();
        for (_, item) in lots.iter().skip(size) {
            self.items[*item].is_selected = false;
        }
        lots.len() as u64
    }

    fn lot(&self, item: usize) -> u64 {
        let path = self.paths[self.file(item)].as_bytes();
        let ordinal = self.items[item].ordinal.to_le_bytes();
        let drawn = fingerprint::of([path, &ordinal].concat());
        u128::from_le_bytes(drawn) as u64
    }

    pub fn items(&self) -> &[Listed] {
        &self.items
    }

    /// How many slots there are: one for each item and model.
    pub fn slots(&self) -> usize {
        self.items.len() * self.models.len()
    }

    /// The slots that this call is to have rows for.
    pub fn selected_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.slots()).filter(|slot| self.listed(*slot).is_selected)
    }

    /// An index into `models`.
    pub fn model_of(&self, slot: usize) -> usize {
        slot / self.items.len()
    }

    /// An index into `items`.
    pub fn item_of(&self, slot: usize) -> usize {
        slot % self.items.len()
    }

    /// One model's slots follow the other's.
    pub fn slot(&self, model: usize, item: usize) -> usize {
        model * self.items.len() + item
    }

    /// The slot's item.
    pub fn listed(&self, slot: usize) -> &Listed {
        &self.items[self.item_of(slot)]
    }

    /// An index into `paths`.
    pub fn file(&self, slot: usize) -> usize {
        self.frames[self.listed(slot).frame as usize].0
    }

    /// The items of its file that the model sees as it sees this one, which is among them.
    pub fn with_same_text(&self, slot: usize) -> &[u32] {
        let text = |item: &u32| {
            (
                self.file(*item as usize),
                self.items[*item as usize].fingerprint,
            )
        };
        let sorted = self.by_content.get_or_init(|| {
            let mut items: Vec<u32> = (0..self.items.len() as u32).collect();
            items.sort_unstable_by_key(|item| {
                (text(item), self.items[*item as usize].record, *item)
            });
            items
        });
        let own = text(&(self.item_of(slot) as u32));
        &sorted[sorted.partition_point(|item| text(item) < own)
            ..sorted.partition_point(|item| text(item) <= own)]
    }

    /// What tells the item from others with the same text, for a stored correction.
    pub fn among_equals(&self, slot: usize) -> AmongEquals {
        let same_text = self.with_same_text(slot);
        let record = self.listed(slot).record;
        let before = |item: u32| {
            same_text.partition_point(|other| {
                (self.items[*other as usize].record, *other) < (record, item)
            })
        };
        AmongEquals {
            position: (before(self.item_of(slot) as u32) - before(0)) as u64,
            same_text: same_text.len() as u64,
        }
    }

    /// The path, place and model that the slot's row carries.
    pub fn key(&self, slot: usize) -> RowKey {
        let listed = self.listed(slot);
        let (file, mut place) = self.frames[listed.frame as usize].clone();
        if let Some(number) = varying(&mut place) {
            *number = listed.number.into();
        }
        RowKey {
            path: (*self.paths[file]).into(),
            model: self.models[self.model_of(slot)].clone().map(Verbatim),
            place,
        }
    }
}
