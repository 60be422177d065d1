//! Checks a reply against its source: which quotes, figures, names and values stand there, and
//! where. It knows no model.

mod claims;
mod denial;
mod echoes;
mod equality;
mod figure;
mod names;
mod negation;
mod numbers;
mod quotes;
mod references;
mod reply;
mod signs;
mod source;
mod spelled;
mod units;
pub mod values;
mod wording;
mod words;

pub use equality::are_equal;
pub use reply::{Quoted, Verdict};

use crate::contract::results::Evidence;

/// The most quotes that a result gives as evidence, and the most that it lists as unverified.
pub const MOST: usize = 20;

/// Adds `new` unless the list is full or has that text already.
pub fn add(list: &mut Vec<Evidence>, new: Evidence) {
    if list.len() < MOST {
        add_beyond_limit(list, new);
    }
}

/// Of two quotes from one place, of which one holds the other, the longer stays.
fn add_beyond_limit(list: &mut Vec<Evidence>, new: Evidence) {
    for old in list
        .iter_mut()
        .filter(|old| old.path == new.path && old.place == new.place)
    {
        if old.quote.contains(&new.quote) {
            return;
        }
        if new.quote.contains(&old.quote) {
            *old = new;
            return;
        }
    }
    list.push(new);
}
