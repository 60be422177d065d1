//! Compares two texts by their sentences, paragraphs and rows, whatever their layout.
//! A diff finds the stretches that differ. Within one, each unit is then paired with the one that
//! it was changed from.

mod pages;
mod units;

use std::{collections::VecDeque, hash::BuildHasher};

use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxBuildHasher;
pub use units::Units;
use units::{Unit, key_of};

use crate::text::{Place, words};

/// How far ahead a unit's counterpart is looked for.
const REACH: usize = 8;
/// Two units with this share of their words in common are versions of each other.
const ALIKE: f32 = 0.5;

pub struct Change<'a> {
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
    /// In the newer file.
    pub place: &'a Place,
}

/// A unit, or what is left of one after its start was matched.
struct Open<'a> {
    text: &'a str,
    key: &'a str,
    place: &'a Place,
    /// The hashes of its words, in order of their values.
    words: Vec<u64>,
}

pub fn changes<'a>(old: &'a Units, new: &'a Units) -> Vec<Change<'a>> {
    let mut input = InternedInput::default();
    input.update_before(old.all.iter().map(|unit| unit.key.as_str()));
    input.update_after(new.all.iter().map(|unit| unit.key.as_str()));
    let diff = Diff::compute(Algorithm::Myers, &input);
    let mut changes = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for hunk in diff.hunks() {
        let before = hunk.before.start as usize..hunk.before.end as usize;
        let after = hunk.after.start as usize..hunk.after.end as usize;
        add_hyphens(
            &old.all[old_at..before.start],
            &new.all[new_at..after.start],
            &mut changes,
        );
        (old_at, new_at) = (before.end, after.end);
        let next_place = new
            .all
            .get(after.end)
            .or(new.all.last())
            .map_or(&Place::File, |unit| &unit.place);
        pair_up(&old.all[before], &new.all[after], next_place, &mut changes);
    }
    add_hyphens(&old.all[old_at..], &new.all[new_at..], &mut changes);
    // One file's running header may be ordinary text in the other, such as a title or a table's
    // header.
    changes.retain(|change| match (change.before, change.after) {
        (Some(text), None) => !new.is_running(text),
        (None, Some(text)) => !old.is_running(text),
        _ => true,
    });
    changes
}

/// Keys have no hyphens, since wrapping adds and removes them. Between two units that were not
/// wrapped, one counts.
fn add_hyphens<'a>(old: &'a [Unit], new: &'a [Unit], changes: &mut Vec<Change<'a>>) {
    for (old, new) in old.iter().zip(new) {
        if !old.may_be_hyphenated
            && !new.may_be_hyphenated
            && old.text.matches('-').count() != new.text.matches('-').count()
        {
            changes.push(Change {
                before: Some(&old.text),
                after: Some(&new.text),
                place: &new.place,
            });
        }
    }
}

/// `next_place` is where the newer file goes on after these units.
fn pair_up<'a>(
    old: &'a [Unit],
    new: &'a [Unit],
    next_place: &'a Place,
    changes: &mut Vec<Change<'a>>,
) {
    let mut old: VecDeque<Open> = old.iter().map(Open::of).collect();
    let mut new: VecDeque<Open> = new.iter().map(Open::of).collect();
    while !old.is_empty() || !new.is_empty() {
        if take_common_start(&mut old, &mut new) || take_common_start(&mut new, &mut old) {
            continue;
        }
        let (has_before, has_after) = match nearest_pair(&old, &new) {
            Some((0, 0)) => (true, true),
            Some((removed, _)) => (removed > 0, removed == 0),
            None => (old.len() >= new.len(), new.len() >= old.len()),
        };
        let place = new.front().map_or(next_place, |unit| unit.place);
        let before = old.pop_front_if(|_| has_before).map(|unit| unit.text);
        let after = new.pop_front_if(|_| has_after).map(|unit| unit.text);
        changes.push(Change {
            before,
            after,
            place,
        });
    }
}

/// One file may break a text where the other does not. If the first unit of `short` is the start of
/// that of `long`, and the rest goes on in its next unit, this takes the start away and says so.
fn take_common_start<'a>(short: &mut VecDeque<Open<'a>>, long: &mut VecDeque<Open<'a>>) -> bool {
    let (Some(start), Some(whole)) = (short.front(), long.front_mut()) else {
        return false;
    };
    let Some(key) = whole.key.strip_prefix(start.key) else {
        return false;
    };
    if key.is_empty() {
        long.pop_front();
    } else {
        let rest = Open::new(
            text_after(whole.text, start.key.len()),
            key.trim_start(),
            whole.place,
        );
        let goes_on = |next: &Open| {
            rest.key.starts_with(next.key)
                || next.key.starts_with(rest.key)
                || likeness(next, &rest) >= ALIKE
        };
        if !short.get(1).is_some_and(goes_on) {
            return false;
        }
        *whole = rest;
    }
    short.pop_front();
    true
}

/// The rest of `text` after the words that give `key_length` bytes of its key.
fn text_after(text: &str, key_length: usize) -> &str {
    let ends: Vec<usize> = text[..text.floor_char_boundary(4 * key_length + 8)]
        .char_indices()
        .map(|(at, _)| at)
        .collect();
    let index = ends.partition_point(|end| key_of(&text[..*end]).len() < key_length);
    text[ends.get(index).copied().unwrap_or(0)..].trim_start()
}

/// How many units of each side come before the likeliest pair. A nearer pair counts a little more.
fn nearest_pair(old: &VecDeque<Open>, new: &VecDeque<Open>) -> Option<(usize, usize)> {
    let mut best = None;
    let mut best_score = 0.0;
    for (removed, before) in old.iter().take(REACH).enumerate() {
        for (added, after) in new.iter().take(REACH).enumerate() {
            let likeness = likeness(before, after);
            // A pair further on outranks the first only if it takes one of its units.
            let is_rival = removed == 0 || added == 0 || best.is_none();
            let score = likeness - 0.01 * (removed + added) as f32;
            if likeness >= ALIKE && is_rival && score > best_score {
                (best, best_score) = (Some((removed, added)), score);
            }
        }
    }
    // What lies before a pair on both sides was replaced.
    best.map(|(removed, added)| {
        if removed == added {
            (0, 0)
        } else if removed > added {
            (1, 0)
        } else {
            (0, 1)
        }
    })
}

/// The share of their words that the two have in common.
fn likeness(a: &Open, b: &Open) -> f32 {
    let (mut a_at, mut b_at, mut shared) = (0, 0, 0);
    while let (Some(a_word), Some(b_word)) = (a.words.get(a_at), b.words.get(b_at)) {
        shared += usize::from(a_word == b_word);
        a_at += usize::from(a_word <= b_word);
        b_at += usize::from(b_word <= a_word);
    }
    2.0 * shared as f32 / (a.words.len() + b.words.len()).max(1) as f32
}

impl<'a> Open<'a> {
    fn of(unit: &'a Unit) -> Self {
        Self::new(&unit.text, &unit.key, &unit.place)
    }

    fn new(text: &'a str, key: &'a str, place: &'a Place) -> Self {
        let mut words = Vec::new();
        for word in words::split(text) {
            if word.starts_with(words::is_unspaced) {
                words.extend(word.chars().map(u64::from));
            } else {
                words.push(FxBuildHasher.hash_one(word));
            }
        }
        words.sort_unstable();
        Self {
            text,
            key,
            place,
            words,
        }
    }
}
