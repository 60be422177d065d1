//! The values that one part takes in a group of lines, and how they are told to the model.

use rustc_hash::FxHashMap;

use super::parts::{is_time, number_in};
use crate::base::strings;

/// Up to this many values are all named. Of more, only the commonest are.
const FEW: usize = 8;
const COMMONEST: usize = 3;
const VALUE_BYTES: usize = 60;
/// About what the table of counts takes for each value, beside its text.
const ENTRY_BYTES: usize = 64;

pub struct Values {
    /// The first and the last of times, and the least and the greatest of anything else.
    low: String,
    high: String,
    is_time: bool,
    /// Exact, or None if the values are not counted.
    counts: Option<FxHashMap<Box<str>, u64>>,
}

impl Values {
    pub fn new(first: &str) -> Self {
        let is_time = is_time(first);
        let counts = (!is_time).then(|| FxHashMap::from_iter([(first.into(), 1)]));
        Self {
            low: first.to_owned(),
            high: first.to_owned(),
            is_time,
            counts,
        }
    }

    /// Gives how much more memory it takes now.
    pub fn add(&mut self, value: &str) -> usize {
        if let Some(count) = self
            .counts
            .as_mut()
            .and_then(|counts| counts.get_mut(value))
        {
            *count += 1;
            return 0;
        }
        if self.is_time || is_less(&self.high, value) {
            value.clone_into(&mut self.high);
        } else if is_less(value, &self.low) {
            value.clone_into(&mut self.low);
        }
        let Some(counts) = &mut self.counts else {
            return 0;
        };
        counts.insert(value.into(), 1);
        value.len() + ENTRY_BYTES
    }

    /// Stops counting if the values hardly repeat. Gives the memory that this frees.
    pub fn shed(&mut self) -> usize {
        let counts = self
            .counts
            .take_if(|counts| counts.len() > 100 * FEW && hardly_repeat(counts));
        counts
            .iter()
            .flat_map(|counts| counts.keys())
            .map(|value| value.len() + ENTRY_BYTES)
            .sum()
    }

    /// Whether `describe` gives counts, and not only a range.
    pub fn has_counts(&self) -> bool {
        self.counts
            .as_ref()
            .is_some_and(|counts| counts.len() <= COMMONEST || !hardly_repeat(counts))
    }

    /// Whether it has had more than one value.
    pub fn varies(&self) -> bool {
        self.low != self.high || self.counts.as_ref().is_some_and(|counts| counts.len() > 1)
    }

    /// The values that are worth naming, with their counts. The commonest is the first.
    pub fn named(&self) -> Vec<(&str, u64)> {
        if !self.has_counts() {
            return Vec::new();
        }
        let Some(counts) = self.counts.as_ref() else {
            return Vec::new();
        };
        let mut ranked: Vec<(&str, u64)> = counts
            .iter()
            .map(|(value, count)| (&**value, *count))
            .collect();
        ranked.sort_unstable_by_key(|(value, count)| (u64::MAX - *count, *value));
        if ranked.len() > FEW {
            ranked.truncate(COMMONEST);
            ranked.retain(|(_, count)| *count > 1);
        }
        ranked
    }

    /// None if it never varied. `name` is the word before the part.
    pub fn describe(&self, name: &str) -> Option<String> {
        if !self.varies() {
            return None;
        }
        let [low, high] = [&self.low, &self.high].map(|value| strings::clip(value, VALUE_BYTES));
        let name = if self.is_time { "time" } else { name };
        let named = self.named();
        if named.is_empty() {
            return Some(format!("{name} {low} to {high}"));
        }
        let mut told = Vec::new();
        for (value, count) in &named {
            let value = strings::clip(value, VALUE_BYTES);
            told.push(if *count == 1 {
                format!("{value} once")
            } else {
                format!("{value} ({count} times)")
            });
        }
        let unnamed = self.counts.as_ref().map_or(0, |counts| counts.len()) - named.len();
        if unnamed > 0 {
            told.push(format!("and rarer values ({unnamed} more)"));
        }
        if unnamed > 0 && number_in(&low).is_some() && number_in(&high).is_some() {
            told.push(format!("least {low}, greatest {high}"));
        }
        Some(format!("{name} {}", told.join(", ")))
    }
}

/// Numbers go by their value. Anything else goes by its length first, which puts ids in order.
fn is_less(a: &str, b: &str) -> bool {
    match (number_in(a), number_in(b)) {
        (Some(a), Some(b)) => a < b,
        _ => (a.len(), a) < (b.len(), b),
    }
}

/// Most lines have a value of their own, and no value stands out.
fn hardly_repeat(counts: &FxHashMap<Box<str>, u64>) -> bool {
    let total: u64 = counts.values().sum();
    let most = counts.values().max().copied().unwrap_or(0);
    most == 1 || counts.len() > FEW && 3 * counts.len() as u64 > total && most < 5.max(total / 50)
}
