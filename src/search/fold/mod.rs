//! Sends less of a log by showing each kind of line once, with the values that vary in it and their
//! exact counts.

mod parts;
mod totals;
mod values;

use std::{cell::RefCell, iter, rc::Rc, sync::Arc};

use indexmap::{IndexMap, map::Entry};
use rustc_hash::FxBuildHasher;
pub use totals::Totals;
use values::Values;

use crate::{
    base::{fingerprint::QuickHash, strings},
    text::{Fault, Label, Passage, Place, Segments, lines},
};

/// A fold gives up what it holds at this size, so that a file with no repeats does not fill the
/// memory.
const FOLD_BYTES: usize = 16 << 20;
/// The most that is said of a group's parts, so that it fits a small context.
const SUMMARY_BYTES: usize = 600;
/// How many values get their count in the whole input: of one part, and of one group.
const TOTALS_A_PART: usize = 8;
const MOST_TOTALS: usize = 12;

/// Each kind of line once, in the order in which the kinds first appear.
/// `totals` are of the whole input. The first reading of a file `counts` its lines into them.
pub fn folded(
    name: Arc<str>,
    segments: Segments,
    totals: Rc<RefCell<Totals>>,
    counts: bool,
) -> impl Iterator<Item = Result<Passage, Fault>> {
    let mut lines = lines::read(segments).fuse();
    let batches = iter::from_fn(move || {
        let mut fold = Fold::default();
        for line in lines.by_ref() {
            let line = match line {
                Ok(line) => line,
                Err(fault) => return Some(vec![Err(fault)]),
            };
            let mut totals = totals.borrow_mut();
            fold.add(
                &line.text,
                &line.place,
                iter::empty(),
                counts.then_some(&mut totals),
                || (),
            );
            if fold.is_full() {
                break;
            }
        }
        let passages: Vec<_> = fold
            .take()
            .map(|group| Ok(group.into_passage(name.clone(), &totals.borrow(), "all files")))
            .collect();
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
        Self {
            groups: IndexMap::default(),
            bytes: 0,
        }
    }
}

impl<T> Fold<T> {
    /// Lines of one kind stay apart if their `marks` differ.
    pub fn add(
        &mut self,
        line: &str,
        place: &Place,
        marks: impl Iterator<Item = u8>,
        totals: Option<&mut Totals>,
        note: impl FnOnce() -> T,
    ) {
        let kind = parts::kind_of(line);
        if let Some(totals) = totals {
            totals.add(line, &kind);
        }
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
            group.values = parts::kind_of(&group.text)
                .parts
                .into_iter()
                .map(|part| Values::new(&group.text[part]))
                .collect();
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
        let freed: usize = self
            .groups
            .values_mut()
            .flat_map(|group| &mut group.values)
            .map(Values::shed)
            .sum();
        self.bytes = self.bytes.saturating_sub(freed);
        self.bytes > FOLD_BYTES * 3 / 4
    }

    /// Gives its groups, and starts afresh.
    pub fn take(&mut self) -> impl Iterator<Item = Group<T>> + use<T> {
        std::mem::take(self).groups.into_values()
    }
}

impl<T> Group<T> {
    /// `scope` says what `totals` were counted in, such as "all files".
    pub fn into_passage(self, name: Arc<str>, totals: &Totals, scope: &str) -> Passage {
        let places = match (&self.first, &self.last) {
            (first, last) if first == last => first.to_string(),
            (Place::Line(first), Place::Line(last)) => format!("lines {first}-{last}"),
            (first, last) => format!("{first} to{last}"),
        };
        let places = places.trim();
        let mut tag = match self.summary() {
            _ if self.count == 1 => places.to_owned(),
            summary if summary.is_empty() => format!("{places}: {} equal lines", self.count),
            summary => format!(
                "{places}: {} similar lines. They vary in: {summary}",
                self.count
            ),
        };
        let elsewhere = self.totals_elsewhere(totals);
        if !elsewhere.is_empty() {
            tag += &format!(". Totals for {scope}: {}", elsewhere.join(", "));
        }
        if self.values.iter().any(Values::varies) {
            tag += ". One example";
        }
        Passage {
            label: Label::Tag(tag),
            ..Passage::new(name, self.first, self.text + "\n")
        }
    }

    /// The whole count of each value that this group has many times, and that other groups have
    /// too.
    fn totals_elsewhere(&self, totals: &Totals) -> Vec<String> {
        let mut told = Vec::new();
        for (values, part) in self.values.iter().zip(parts::kind_of(&self.text).parts) {
            let name = parts::name_of(&self.text, part.start);
            for (value, count) in values.named().into_iter().take(TOTALS_A_PART) {
                let total = totals.of(name, value);
                // A small number that never varies is part of the wording, as in "ssh2" and
                // "version 1".
                let is_wording = !values.varies() && value.len() < 5;
                let line = format!("{name} {} ({total} times)", strings::clip(value, 60));
                if total > count && count > 1 && !is_wording && !told.contains(&line) {
                    told.push(line);
                }
            }
        }
        told.truncate(MOST_TOTALS);
        told
    }

    /// The parts that vary, those with counts first.
    fn summary(&self) -> String {
        let parts = parts::kind_of(&self.text).parts;
        let mut varying: Vec<_> = self.values.iter().zip(parts).collect();
        varying.sort_by_cached_key(|(values, _)| !values.has_counts());

        let mut told = Vec::new();
        let mut room = SUMMARY_BYTES;
        let mut untold = 0;
        for description in varying
            .into_iter()
            .filter_map(|(values, part)| values.describe(parts::name_of(&self.text, part.start)))
        {
            match room.checked_sub(description.len()) {
                Some(left) => {
                    room = left;
                    told.push(description);
                }
                None => untold += 1,
            }
        }
        if untold > 0 {
            told.push(format!("other parts ({untold})"));
        }
        told.join("; ")
    }
}
