//! What a journal held when it was opened, and which of those rows belongs to which of today's items.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use indexmap::IndexSet;

use crate::{
    base::fingerprint::Fingerprint,
    contract::results::{Place, RowKey, StoredRow},
    delegate::items::ItemList,
};

pub const NO_ROW: u64 = u64::MAX;

#[derive(Default)]
pub struct Index {
    /// The path and the model of the stored rows.
    owners: IndexSet<(String, Option<String>)>,
    entries: Vec<Entry>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    fingerprint: Fingerprint,
    owner: u32,
    place: u64,
    offset: u64,
    is_answer: bool,
    is_taken: bool,
}

/// What became of each stored row.
#[derive(Default)]
pub struct Assigned {
    /// Where each slot's row starts.
    pub offsets: Vec<u64>,
    /// Where the rows start that belong to no slot and stay, in order.
    pub others: Vec<u64>,
    /// The slots whose last try failed.
    pub failed_before: HashSet<usize>,
    pub changed: usize,
    pub kept: usize,
    pub dropped: usize,
}

impl Index {
    pub fn add(&mut self, row: StoredRow, offset: u64) {
        let fingerprint = super::item_fingerprint(&row);
        let is_answer = row.map_row.error.is_none() && fingerprint.is_some();
        let RowKey { path, model, place } = row.map_row.row_key;
        self.entries.push(Entry {
            fingerprint: fingerprint.filter(|_| is_answer).unwrap_or_default(),
            owner: self.owners.insert_full((path.0, model.map(|model| model.0))).0 as u32,
            place: hash(&place),
            offset,
            is_answer,
            is_taken: false,
        });
    }

    /// To be called once, after the last `add`.
    pub fn sort(&mut self) {
        self.entries.sort_unstable();
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether some stored answer is for this content.
    pub fn knows(&self, fingerprint: Fingerprint) -> bool {
        self.entries.binary_search_by_key(&fingerprint, |entry| entry.fingerprint).is_ok()
    }

    /// Gives each slot its stored answer: first the one at the same place, and else wherever the same text was.
    /// `is_partial` says that the call left items out, and `overwrite` drops the rows of files that it did not read.
    pub fn assign(mut self, list: &ItemList, is_partial: bool, overwrite: bool) -> Assigned {
        let owner_of = |model: &Option<String>, path: &str| {
            Some(self.owners.get_index_of(&(path.to_owned(), model.clone()))? as u32)
        };
        let owners: Vec<Vec<_>> =
            list.models.iter().map(|model| list.paths.iter().map(|path| owner_of(model, path)).collect()).collect();
        let slots = || (0..list.slots()).filter_map(|slot| Some((slot, owners[list.model_of(slot)][list.file(slot)]?)));

        let mut assigned = Assigned { offsets: vec![NO_ROW; list.slots()], ..Assigned::default() };
        self.take_by_place(list, slots(), &mut assigned.offsets);
        self.take_by_text(list, slots(), &mut assigned.offsets);

        // Of the rows that are left, the latest for each place counts.
        self.entries.sort_unstable_by_key(|entry| entry.offset);
        let mut left: HashMap<_, _> =
            self.entries.into_iter().map(|entry| ((entry.owner, entry.place), entry)).collect();
        for (slot, owner) in slots() {
            if left.is_empty() {
                break;
            }
            match left.remove(&(owner, hash(&list.key(slot).place))).filter(|_| assigned.offsets[slot] == NO_ROW) {
                Some(entry) if entry.is_answer => assigned.changed += 1,
                Some(_) => drop(assigned.failed_before.insert(slot)),
                None => {}
            }
        }

        let read_owners: HashSet<u32> = owners.iter().flatten().flatten().copied().collect();
        for entry in left.into_values() {
            let was_read = read_owners.contains(&entry.owner);
            if is_partial || !was_read && !overwrite {
                assigned.others.push(entry.offset);
                assigned.kept += usize::from(!was_read);
            } else {
                assigned.dropped += usize::from(entry.is_answer);
            }
        }
        assigned.others.sort_unstable();
        assigned
    }

    fn take_by_place(&mut self, list: &ItemList, slots: impl Iterator<Item = (usize, u32)>, offsets: &mut [u64]) {
        let key_of = |entry: &Entry| (entry.fingerprint, entry.owner, entry.place);
        for (slot, owner) in slots {
            let key = (list.listed(slot).fingerprint, owner, hash(&list.key(slot).place));
            let end = self.entries.partition_point(|entry| key_of(entry) <= key);
            if let Some(latest) = self.entries[..end].last_mut().filter(|entry| key_of(entry) == key && entry.is_answer)
            {
                latest.is_taken = true;
                offsets[slot] = latest.offset;
            }
        }
        self.entries.retain(|entry| !entry.is_taken);
    }

    fn take_by_text(&mut self, list: &ItemList, slots: impl Iterator<Item = (usize, u32)>, offsets: &mut [u64]) {
        let key_of = |entry: &Entry| (entry.fingerprint, entry.owner);
        // Many lines may have the same text. Each search for it goes on where the last one stopped.
        let mut searched = HashMap::new();
        for (slot, owner) in slots {
            let key = (list.listed(slot).fingerprint, owner);
            let first = self.entries.partition_point(|entry| key_of(entry) < key);
            if offsets[slot] != NO_ROW || self.entries.get(first).is_none_or(|entry| key_of(entry) != key) {
                continue;
            }
            let next = searched.entry(first).or_insert(first);
            if let Some(entry) = self.entries.get_mut(*next).filter(|entry| key_of(entry) == key && entry.is_answer) {
                entry.is_taken = true;
                offsets[slot] = entry.offset;
                *next += 1;
            }
        }
        self.entries.retain(|entry| !entry.is_taken);
    }
}

fn hash(place: &Place) -> u64 {
    let mut hasher = DefaultHasher::new();
    (place.line, place.page, place.slide, place.row, &place.sheet, &place.section).hash(&mut hasher);
    hasher.finish()
}
