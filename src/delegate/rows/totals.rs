//! Counts the rows by how they ended.

use super::{Consumer, Origin};
use crate::contract::results::{MapResult, MapRow};

#[derive(Default)]
pub struct Totals {
    succeeded: u64,
    failed: u64,
    resumed: u64,
    reused: u64,
    /// None without `evidence`.
    unverified: Option<u64>,
}

impl Totals {
    pub fn new(has_evidence: bool) -> Self {
        Self {
            unverified: has_evidence.then_some(0),
            ..Self::default()
        }
    }
}

impl Consumer for Totals {
    fn add(&mut self, _: usize, row: &MapRow, origin: Origin) {
        let is_unverified = row
            .support
            .unverified
            .as_ref()
            .is_some_and(|unverified| !unverified.is_empty());
        self.succeeded += u64::from(row.error.is_none());
        self.failed += u64::from(row.error.is_some());
        self.resumed += u64::from(origin == Origin::Resumed);
        self.reused += u64::from(origin == Origin::Reused && row.error.is_none());
        self.unverified = self.unverified.map(|rows| rows + u64::from(is_unverified));
    }

    fn report(self: Box<Self>, result: &mut MapResult) {
        result.succeeded = self.succeeded;
        result.failed = self.failed;
        result.resumed = self.resumed;
        result.reused = Some(self.reused).filter(|reused| *reused > 0);
        result.unverified_rows = self.unverified;
    }
}
