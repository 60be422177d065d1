//! A map's rows: the store that keeps them, and the consumers that make something of them.

mod counts;
mod journal;
mod remarks;
mod review;
mod scores;
mod store;
mod table;
mod totals;

use std::time::Duration;

pub use counts::Counts;
pub use journal::Journal;
pub use remarks::Remarks;
pub use review::Review;
pub use scores::{Marker, Scores};
pub use store::{Memory, Row, Store};
pub use table::{Table, TableFile};
pub use totals::Totals;

use crate::contract::{
    error::Result,
    results::{MapResult, MapRow},
};

/// Where a row came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// It was stored by an earlier call.
    Resumed,
    /// The model took this long over it.
    Asked(Duration),
    /// It took the answer of an equal item or an example.
    Reused,
}

/// Sees each row of a map once, in no fixed order, and adds what it makes of them to the result.
pub trait Consumer {
    /// May fill in fields of a row, before it is stored and before any consumer adds it. Says
    /// whether it changed one.
    fn amend(&self, _slot: usize, _row: &mut MapRow, _origin: Origin) -> bool {
        false
    }

    fn add(&mut self, _slot: usize, _row: &MapRow, _origin: Origin) {}

    /// Called only when all rows are there.
    fn finish(&mut self, _store: &mut dyn Store) -> Result<()> {
        Ok(())
    }

    /// Called however the job ended. `result` has its `status` and `total`.
    fn report(self: Box<Self>, result: &mut MapResult);
}
