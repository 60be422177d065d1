//! Finds the item of each stored correction. A person made it for one record, so it never goes to
//! another that merely has the same text.
//!
//! A record is known by all of its columns, wherever it stands. Records that are equal in all of
//! them are told apart by their order.

use std::collections::{HashMap, HashSet};

use super::index::{Entry, NO_ROW, Slots, UNKNOWN_RECORD};
use crate::contract::results::AmongEquals;

pub struct Correction {
    pub entry: Entry,
    /// None in a row of a release that did not store it.
    pub among_equals: Option<AmongEquals>,
}

/// Sets the offset of each slot that has a correction, and gives the corrections that have no slot.
/// `answers` are the other stored rows.
pub fn assign(
    mut corrections: Vec<Correction>,
    answers: &[Entry],
    slots: &Slots,
    offsets: &mut [u64],
) -> Vec<Entry> {
    if corrections.is_empty() {
        return Vec::new();
    }
    let answered: HashSet<_> = answers
        .iter()
        .map(|entry| (entry.owner, entry.record))
        .collect();
    let mut by_record: HashMap<_, Vec<usize>> = corrections
        .iter()
        .map(|Correction { entry, .. }| ((entry.owner, entry.record), Vec::new()))
        .collect();
    let mut by_text: HashMap<_, Vec<usize>> = corrections
        .iter()
        .map(|Correction { entry, .. }| ((entry.owner, entry.fingerprint), Vec::new()))
        .collect();
    for (slot, owner) in slots.iter() {
        let item = slots.list.listed(slot);
        by_record
            .entry((owner, item.record))
            .and_modify(|found| found.push(slot));
        by_text
            .entry((owner, item.fingerprint))
            .and_modify(|found| found.push(slot));
    }

    // The latest goes first, since it replaces the earlier ones for its item.
    corrections.reverse();
    let mut homeless = Vec::new();
    let mut strays = Vec::new();
    let mut seen = HashSet::new();
    for correction in corrections {
        let Correction {
            entry,
            among_equals,
        } = &correction;
        let is_replaced = among_equals
            .as_ref()
            .is_some_and(|among| !seen.insert((entry.owner, entry.record, among.position)));
        if is_replaced {
            continue;
        }
        let equals = &by_record[&(entry.owner, entry.record)];
        match among_equals
            .as_ref()
            .and_then(|among| equals.get(among.position as usize))
        {
            Some(&slot) => offsets[slot] = entry.offset,
            None => strays.push(correction),
        }
    }
    for Correction {
        entry,
        among_equals,
    } in strays
    {
        let equals = &by_record[&(entry.owner, entry.record)];
        let same_text = &by_text[&(entry.owner, entry.fingerprint)];
        let at_its_place = same_text
            .iter()
            .find(|slot| slots.place(**slot) == entry.place);
        let free = |slot: &&usize| offsets[**slot] == NO_ROW;
        let slot = match among_equals {
            // All that is known of it is its text and its place.
            None => at_its_place.or_else(|| same_text.iter().find(free)),
            // Some of the equal records were deleted.
            Some(_) if !equals.is_empty() => equals.iter().rfind(free),
            // A column that the model does not see was edited. That is sure only if no record with
            // its text came or went.
            Some(among) if among.same_text == same_text.len() as u64 => {
                let edited = if let [only] = &same_text[..] {
                    Some(only)
                } else {
                    at_its_place
                };
                edited.filter(|slot| {
                    !answered.contains(&(entry.owner, slots.list.listed(**slot).record))
                })
            }
            Some(_) => None,
        };
        match slot {
            Some(&slot) if offsets[slot] == NO_ROW => offsets[slot] = entry.offset,
            Some(_) if entry.record == UNKNOWN_RECORD => {}
            _ => homeless.push(entry),
        }
    }
    homeless
}
