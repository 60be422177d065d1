//! Counts each value over all the groups of a log, so that its count in one group does not pass for
//! its total.

use rustc_hash::FxHashMap;

use super::parts::{self, Kind};
use crate::base::fingerprint::QuickHash;

/// A value that first occurs after this many others is not counted. Those that are counted stay
/// exact.
const MOST_VALUES: usize = 200_000;

#[derive(Default)]
pub struct Totals(FxHashMap<QuickHash, u64>);

impl Totals {
    /// A line counts once for a value, however often it has it.
    pub(super) fn add(&mut self, line: &str, kind: &Kind) {
        let mut keys = Vec::new();
        for part in &kind.parts {
            let value = &line[part.clone()];
            if !parts::is_time(value) {
                keys.push(key(parts::name_of(line, part.start), value));
            }
        }
        keys.sort_unstable_by_key(|key| key.0);
        keys.dedup();
        for key in keys {
            if self.0.len() < MOST_VALUES || self.0.contains_key(&key) {
                *self.0.entry(key).or_default() += 1;
            }
        }
    }

    /// How many lines have `value`, which stands after the word `name`. It is 0 if that is not
    /// known.
    pub(super) fn of(&self, name: &str, value: &str) -> u64 {
        self.0.get(&key(name, value)).copied().unwrap_or(0)
    }
}

/// An address or an id is the same wherever it stands. A plain number is the same only under the
/// same name.
fn key(name: &str, value: &str) -> QuickHash {
    let name = if parts::number_in(value).is_some() {
        name
    } else {
        ""
    };
    name.bytes()
        .chain([b' '])
        .chain(value.bytes())
        .fold(QuickHash::EMPTY, QuickHash::with)
}
