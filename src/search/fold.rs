//! Sends less of a log by showing each kind of line once.

use std::{iter, sync::Arc};

use indexmap::IndexMap;

use crate::{
    base::fingerprint::QuickHash,
    documents::{Fault, Passage, Place, Segments, lines},
};

/// A fold gives up what it holds at this size, so that a file with no repeats does not fill the memory.
const FOLD_BYTES: usize = 16 << 20;
const DAYS_AND_MONTHS: &[u8; 57] = b"MonTueWedThuFriSatSunJanFebMarAprMayJunJulAugSepOctNovDec";

/// Each kind of line once, in the order in which the kinds first appear.
pub fn folded(name: Arc<str>, segments: Segments) -> impl Iterator<Item = Result<Passage, Fault>> {
    let mut lines = lines::read(segments).fuse();
    let batches = iter::from_fn(move || {
        let mut fold = Fold::default();
        for line in lines.by_ref() {
            match line {
                Ok(line) => fold.add(template(&line.text), &line.place, &line.text, || ()),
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

/// Lines grouped by a key. `T` is whatever the user of the fold notes of a group's first line.
pub struct Fold<T> {
    groups: IndexMap<QuickHash, Group<T>>,
    bytes: usize,
}

pub struct Group<T> {
    pub text: String,
    pub count: u64,
    first: Place,
    last: Place,
    pub noted: T,
}

impl<T> Default for Fold<T> {
    fn default() -> Self {
        Self { groups: IndexMap::new(), bytes: 0 }
    }
}

impl<T> Fold<T> {
    pub fn add(&mut self, key: QuickHash, place: &Place, text: &str, note: impl FnOnce() -> T) {
        let group = self.groups.entry(key).or_insert_with(|| {
            self.bytes += text.len() + 2 * size_of::<Group<T>>();
            Group { text: text.to_owned(), count: 0, first: place.clone(), last: place.clone(), noted: note() }
        });
        group.count += 1;
        group.last = place.clone();
    }

    pub fn is_full(&self) -> bool {
        self.bytes > FOLD_BYTES
    }

    pub fn take(&mut self) -> impl Iterator<Item = Group<T>> + use<T> {
        std::mem::take(self).groups.into_values()
    }
}

impl<T> Group<T> {
    pub fn into_passage(self, name: Arc<str>) -> Passage {
        let tag = match (&self.first, &self.last) {
            _ if self.count == 1 => self.first.to_string(),
            (Place::Line(first), Place::Line(last)) => format!("lines {first}-{last}, {} times", self.count),
            (first, last) => format!("{first} to{last}, {} times", self.count),
        };
        Passage { name, place: self.first, text: self.text + "\n", tag: Some(tag.trim().to_owned()) }
    }
}

/// The same for lines that differ only in ids, numbers and times: every word with a digit is left out,
/// and so are the names of days and months.
pub fn template(line: &str) -> QuickHash {
    let words = line.as_bytes().split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_');
    let varies = |word: &[u8]| {
        word.iter().any(u8::is_ascii_digit) && word.is_ascii()
            || word.len() == 3 && DAYS_AND_MONTHS.chunks(3).any(|name| name == word)
    };
    let letters = words.filter(|word| !word.is_empty() && !varies(word)).flat_map(|word| word.iter().chain(b" "));
    letters.filter(|byte| !byte.is_ascii_digit()).fold(QuickHash::EMPTY, |hash, byte| hash.with(*byte))
}
