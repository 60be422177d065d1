//! Sends less of a log by showing each kind of line once, with the values that vary in it and their exact counts.

mod parts;
mod values;

use std::{iter, sync::Arc};

use indexmap::{IndexMap, map::Entry};
use rustc_hash::FxBuildHasher;
use values::Values;

use crate::{
    base::fingerprint::QuickHash,
    documents::{Fault, Passage, Place, Segments, lines},
};

/// A fold gives up what it holds at this size, so that a file with no repeats does not fill the memory.
const FOLD_BYTES: usize = 16 << 20;
/// The most that is said of a group's parts, so that it fits a small context.
const SUMMARY_BYTES: usize = 600;

/// Each kind of line once, in the order in which the kinds first appear.
pub fn folded(name: Arc<str>, segments: Segments) -> impl Iterator<Item = Result<Passage, Fault>> {
    let mut lines = lines::read(segments).fuse();
    let batches = iter::from_fn(move || {
        let mut fold = Fold::default();
        for line in lines.by_ref() {
            match line {
                Ok(line) => fold.add(&line.text, &line.place, iter::empty(), || ()),
                Err(fault) => return Some(vec![Err(fault)]),
            }
            if fold.is_full() {
                break;
            }
        }
        let passages: Vec<_> = fold.take().map(|group| Ok(group.into_passage(name.clone()))).collect();
        (!passages.is_empty()).then_some(passages)
    });
    batches.flatten()
}

/// Lines grouped by their kind. `T` is whatever the user of the fold notes of a group's first line.
pub struct Fold<T> {
    groups: IndexMap<QuickHash, Group<T>, FxBuildHasher>,
    bytes: usize,
}

pub struct Group<T> {
    /// Its first line.
    pub text: String,
    pub count: u64,
    first: Place,
    last: Place,
    /// By part. Empty until there is a second line.
    values: Vec<Values>,
    pub noted: T,
}

impl<T> Default for Fold<T> {
    fn default() -> Self {
        Self { groups: IndexMap::default(), bytes: 0 }
    }
}

impl<T> Fold<T> {
    /// Lines of one kind stay apart if their `marks` differ.
    pub fn add(&mut self, line: &str, place: &Place, marks: impl Iterator<Item = u8>, note: impl FnOnce() -> T) {
        let kind = parts::kind_of(line);
        let group = match self.groups.entry(marks.fold(kind.key, QuickHash::with)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                self.bytes += line.len() + 2 * size_of::<Group<T>>();
                new.insert(Group {
                    text: line.to_owned(),
                    count: 1,
                    first: place.clone(),
                    last: place.clone(),
                    values: Vec::new(),
                    noted: note(),
                });
                return;
            }
        };
        if group.count == 1 {
            group.values =
                parts::kind_of(&group.text).parts.into_iter().map(|part| Values::new(&group.text[part])).collect();
            self.bytes += 3 * (line.len() + size_of_val(&group.values[..]));
        }
        group.count += 1;
        group.last = place.clone();
        for (values, part) in group.values.iter_mut().zip(kind.parts) {
            self.bytes += values.add(&line[part]);
        }
    }

    /// Before it says so, it stops counting the parts that hardly repeat.
    pub fn is_full(&mut self) -> bool {
        if self.bytes <= FOLD_BYTES {
            return false;
        }
        let freed: usize = self.groups.values_mut().flat_map(|group| &mut group.values).map(Values::shed).sum();
        self.bytes = self.bytes.saturating_sub(freed);
        self.bytes > FOLD_BYTES * 3 / 4
    }

    pub fn take(&mut self) -> impl Iterator<Item = Group<T>> + use<T> {
        std::mem::take(self).groups.into_values()
    }
}

impl<T> Group<T> {
    pub fn into_passage(self, name: Arc<str>) -> Passage {
        let places = match (&self.first, &self.last) {
            (first, last) if first == last => first.to_string(),
            (Place::Line(first), Place::Line(last)) => format!("lines {first}-{last}"),
            (first, last) => format!("{first} to{last}"),
        };
        let places = places.trim();
        let tag = match self.summary() {
            _ if self.count == 1 => places.to_owned(),
            summary if summary.is_empty() => format!("{places}: {} equal lines", self.count),
            summary => format!("{places}: {} similar lines. They vary in: {summary}. One example", self.count),
        };
        Passage { name, place: self.first, text: self.text + "\n", tag: Some(tag) }
    }

    /// The parts that vary, those with counts first.
    fn summary(&self) -> String {
        let parts = parts::kind_of(&self.text).parts;
        let name_of = |start: usize| {
            let mut words = self.text[..start].rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_');
            words
                .find(|word| !word.is_empty())
                .filter(|word| word.len() < 30 && !word.contains(char::is_numeric))
                .unwrap_or("value")
        };
        let mut varying: Vec<_> = self.values.iter().zip(parts).collect();
        varying.sort_by_cached_key(|(values, _)| !values.has_counts());

        let mut told = Vec::new();
        let mut room = SUMMARY_BYTES;
        let mut untold = 0;
        for description in varying.into_iter().filter_map(|(values, part)| values.describe(name_of(part.start))) {
            match room.checked_sub(description.len()) {
                Some(left) => {
                    room = left;
                    told.push(description);
                }
                None => untold += 1,
            }
        }
        told.extend((untold > 0).then(|| format!("other parts ({untold})")));
        told.join("; ")
    }
}
