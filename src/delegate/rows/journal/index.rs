//! What a journal held when it was opened, and which of those rows belongs to which of today's
//! items.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use indexmap::IndexSet;

use super::{corrected, corrected::Correction};
use crate::{
    base::fingerprint::Fingerprint,
    contract::results::{Place, RowKey, StoredRow},
    delegate::input::items::{ItemList, record_of_text},
};

pub const NO_ROW: u64 = u64::MAX;
/// The record of a row from a release that did not store it.
pub const UNKNOWN_RECORD: u64 = 0;

#[derive(Default)]
pub struct Index {
    /// The path and the model of the stored rows.
    owners: IndexSet<(String, Option<String>)>,
    /// The model's answers, and its failures.
    entries: Vec<Entry>,
    corrections: Vec<Correction>,
    corrected_texts: HashSet<Fingerprint>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub fingerprint: Fingerprint,
    pub owner: u32,
    pub place: u64,
    pub record: u64,
    pub offset: u64,
    is_answer: bool,
}

/// What the call says of the stored rows.
#[derive(Clone, Copy)]
pub struct Coverage {
    /// It left items out.
    pub is_partial: bool,
    /// It drops the rows of files that it did not read.
    pub overwrite: bool,
    pub has_corrections: bool,
}

/// What became of each stored row.
#[derive(Default)]
pub struct Assigned {
    /// Where each slot's row starts.
    pub offsets: Vec<u64>,
    /// Where the rows start that belong to no slot and stay, in order.
    pub others: Vec<u64>,
    /// The slots that have a correction.
    pub corrected: HashSet<usize>,
    /// The slots whose last try failed.
    pub failed_before: HashSet<usize>,
    /// In a call with corrections: the slots at whose place another item stood when the rows were
    /// stored.
    pub displaced: HashSet<usize>,
    pub changed: usize,
    pub kept: usize,
    pub dropped: usize,
    pub dropped_corrections: usize,
}

/// Today's slots, each with the owner that its stored row would have.
pub struct Slots<'a> {
    pub list: &'a ItemList,
    /// By model, and then by file.
    owners: Vec<Vec<Option<u32>>>,
}

/// What two rows may have in common. Each way of matching uses a part of it.
type Key = (Fingerprint, u32, u64, u64);

impl Index {
    /// Notes the row whose line starts at `offset`.
    pub fn add(&mut self, row: StoredRow, offset: u64) {
        let fingerprint = if row.map_row.error.is_none() {
            super::item_fingerprint(&row)
        } else {
            None
        };
        let is_record =
            row.map_row.row_key.place.row.is_some() && row.map_row.row_key.place.line.is_none();
        let record = match &row.record_hash {
            Some(hash) => u64::from_str_radix(&hash.0, 16).unwrap_or(UNKNOWN_RECORD),
            None if is_record => UNKNOWN_RECORD,
            None => record_of_text(fingerprint.unwrap_or_default()),
        };
        let RowKey { path, model, place } = row.map_row.row_key;
        let entry = Entry {
            fingerprint: fingerprint.unwrap_or_default(),
            owner: self
                .owners
                .insert_full((path.0, model.map(|model| model.0)))
                .0 as u32,
            place: hash(&place),
            record,
            offset,
            is_answer: fingerprint.is_some(),
        };
        if entry.is_answer && row.map_row.corrected == Some(true) {
            self.corrected_texts.insert(entry.fingerprint);
            self.corrections.push(Correction {
                entry,
                among_equals: row.among_equals,
            });
        } else {
            self.entries.push(entry);
        }
    }

    /// To be called once, after the last `add`. A row outranks the earlier ones for its item.
    pub fn sort(&mut self) {
        let item = |entry: &Entry| (entry.fingerprint, entry.owner, entry.place);
        let corrected: HashMap<_, _> = self
            .corrections
            .iter()
            .map(|Correction { entry, .. }| (item(entry), entry.offset))
            .collect();
        self.entries.retain(|entry| {
            corrected
                .get(&item(entry))
                .is_none_or(|offset| *offset < entry.offset)
        });
        self.entries.sort_unstable();
        self.entries.dedup_by(|later, earlier| {
            let is_same = item(later) == item(earlier)
                && [later.record, UNKNOWN_RECORD].contains(&earlier.record);
            if is_same {
                *earlier = *later;
            }
            is_same
        });
    }

    /// The rows of another request are of no use, apart from what a person corrected.
    pub fn keep_only_corrections(&mut self) {
        self.entries.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.corrections.is_empty()
    }

    /// Whether some stored answer is for this content.
    pub fn knows(&self, fingerprint: Fingerprint) -> bool {
        self.corrected_texts.contains(&fingerprint)
            || self
                .entries
                .binary_search_by_key(&fingerprint, |entry| entry.fingerprint)
                .is_ok()
    }

    /// Gives each slot its stored row. A correction goes first, and only to its own record.
    /// Any other answer goes to its record if it can, and otherwise to any item with the same text.
    pub fn assign(mut self, list: &ItemList, coverage: Coverage) -> Assigned {
        let owner_of = |model: &Option<String>, path: &str| {
            Some(
                self.owners
                    .get_index_of(&(path.to_owned(), model.clone()))? as u32,
            )
        };
        let owners = list.models.iter().map(|model| {
            list.paths
                .iter()
                .map(|path| owner_of(model, path))
                .collect()
        });
        let slots = Slots {
            list,
            owners: owners.collect(),
        };
        let mut assigned = Assigned {
            offsets: vec![NO_ROW; list.slots()],
            ..Assigned::default()
        };
        if coverage.has_corrections {
            assigned.displaced = self.displaced(&slots);
        }

        let corrections = std::mem::take(&mut self.corrections);
        let homeless = corrected::assign(corrections, &self.entries, &slots, &mut assigned.offsets);
        assigned.corrected = (0..list.slots())
            .filter(|slot| assigned.offsets[*slot] != NO_ROW)
            .collect();
        let ways: [fn(Key) -> Key; 4] = [
            |key| key,
            |(text, owner, _, record)| (text, owner, 0, record),
            |(text, owner, place, _)| (text, owner, place, 0),
            |(text, owner, ..)| (text, owner, 0, 0),
        ];
        let mut has_moved = vec![false; list.slots()];
        for way in ways {
            self.take(way, &slots, &mut assigned.offsets, &mut has_moved);
        }

        let read_owners: HashSet<u32> = slots.owners.iter().flatten().flatten().copied().collect();
        for entry in self.left_over(&slots, &has_moved, &mut assigned) {
            let was_read = read_owners.contains(&entry.owner);
            if coverage.is_partial || !was_read && !coverage.overwrite {
                assigned.others.push(entry.offset);
                assigned.kept += usize::from(!was_read);
            } else {
                assigned.dropped += usize::from(entry.is_answer);
            }
        }
        for entry in homeless {
            if coverage.is_partial || !read_owners.contains(&entry.owner) {
                assigned.others.push(entry.offset);
            } else {
                assigned.dropped_corrections += 1;
            }
        }
        assigned.others.sort_unstable();
        assigned
    }

    /// Gives each slot with no row the earliest entry that is like it in this `way`, and notes
    /// whether that was stored for another place.
    fn take(
        &mut self,
        way: fn(Key) -> Key,
        slots: &Slots,
        offsets: &mut [u64],
        has_moved: &mut [bool],
    ) {
        let key_of =
            |entry: &Entry| way((entry.fingerprint, entry.owner, entry.place, entry.record));
        self.entries
            .sort_unstable_by_key(|entry| (key_of(entry), entry.offset));
        let mut is_taken = vec![false; self.entries.len()];
        // Many lines may have the same text. Each search for it goes on where the last one stopped.
        let mut taken_counts = HashMap::<usize, usize>::new();
        for (slot, owner) in slots.iter().take_while(|_| !self.entries.is_empty()) {
            if offsets[slot] != NO_ROW {
                continue;
            }
            let item = slots.list.listed(slot);
            let place = slots.place(slot);
            let key = way((item.fingerprint, owner, place, item.record));
            let first = self.entries.partition_point(|entry| key_of(entry) < key);
            let next = first + taken_counts.get(&first).copied().unwrap_or(0);
            let is_match = |index: usize| {
                self.entries
                    .get(index)
                    .is_some_and(|entry| entry.is_answer && key_of(entry) == key)
            };
            if is_match(first) && is_match(next) && !is_taken[next] {
                is_taken[next] = true;
                offsets[slot] = self.entries[next].offset;
                has_moved[slot] = self.entries[next].place != place;
                if is_match(next + 1) {
                    taken_counts.insert(first, next + 1 - first);
                }
            }
        }
        let mut is_taken = is_taken.into_iter();
        self.entries.retain(|_| is_taken.next() == Some(false));
    }

    /// The latest entry for each place that has no item now. Those of the other places are counted.
    fn left_over(
        &mut self,
        slots: &Slots,
        has_moved: &[bool],
        assigned: &mut Assigned,
    ) -> impl Iterator<Item = Entry> + use<> {
        self.entries.sort_unstable_by_key(|entry| entry.offset);
        let mut left: HashMap<_, _> = self
            .entries
            .drain(..)
            .map(|entry| ((entry.owner, entry.place), entry))
            .collect();
        for (slot, owner) in slots.iter() {
            if left.is_empty() {
                break;
            }
            let Some(entry) = left.remove(&(owner, slots.place(slot))) else {
                continue;
            };
            if assigned.offsets[slot] == NO_ROW {
                if entry.is_answer {
                    assigned.changed += 1;
                } else {
                    assigned.failed_before.insert(slot);
                }
            } else if entry.is_answer {
                // Unless another item has come to this place, a later row has only replaced it.
                let is_other_item = entry.fingerprint != slots.list.listed(slot).fingerprint;
                let is_gone =
                    has_moved[slot] || is_other_item && assigned.corrected.contains(&slot);
                assigned.dropped += usize::from(is_gone);
            }
        }
        left.into_values()
    }

    fn displaced(&self, slots: &Slots) -> HashSet<usize> {
        let all = self
            .entries
            .iter()
            .chain(self.corrections.iter().map(|correction| &correction.entry));
        let mut by_place: Vec<&Entry> = all.filter(|entry| entry.is_answer).collect();
        by_place.sort_unstable_by_key(|entry| (entry.owner, entry.place, entry.offset));
        let known: HashSet<_> = by_place
            .iter()
            .map(|entry| (entry.owner, entry.record))
            .collect();
        let mut displaced = HashSet::new();
        for (slot, owner) in slots.iter() {
            let place = (owner, slots.place(slot));
            let end = by_place.partition_point(|entry| (entry.owner, entry.place) <= place);
            let Some(stored) = by_place[..end]
                .last()
                .filter(|entry| (entry.owner, entry.place) == place)
            else {
                continue;
            };
            let item = slots.list.listed(slot);
            // A record whose other columns were edited is still the same, unless it may be another
            // with its text.
            let is_other_record = ![item.record, UNKNOWN_RECORD].contains(&stored.record);
            let is_other_text =
                stored.fingerprint != item.fingerprint && stored.record != item.record;
            let may_be_another = || {
                known.contains(&(owner, item.record)) || slots.list.with_same_text(slot).len() > 1
            };
            if is_other_text || is_other_record && may_be_another() {
                displaced.insert(slot);
            }
        }
        displaced
    }
}

impl Slots<'_> {
    /// Those whose file has stored rows.
    pub fn iter(&self) -> impl Iterator<Item = (usize, u32)> {
        let list = self.list;
        (0..list.slots())
            .filter_map(|slot| Some((slot, self.owners[list.model_of(slot)][list.file(slot)]?)))
    }

    /// A hash of the place of the slot's item.
    pub fn place(&self, slot: usize) -> u64 {
        hash(&self.list.key(slot).place)
    }
}

fn hash(place: &Place) -> u64 {
    let mut hasher = DefaultHasher::new();
    (
        place.line,
        place.page,
        place.slide,
        place.row,
        &place.sheet,
        &place.section,
    )
        .hash(&mut hasher);
    hasher.finish()
}
