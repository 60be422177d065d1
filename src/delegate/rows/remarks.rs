//! Sums up the rows' errors and warnings, without quoting any row.

use std::collections::BTreeMap;

use super::{Consumer, Origin};
use crate::contract::results::{MapResult, MapRow};

/// A stored row's warnings can be edited, so only the bridge's own wordings are repeated in a result.
const OTHER_WARNING: &str = "The stored row has a warning.";
const MOST_REMARKS: usize = 20;

pub struct Remarks {
    known_warnings: Vec<&'static str>,
    /// How many rows have each warning or kind of error.
    counts: BTreeMap<String, u64>,
}

impl Remarks {
    pub fn new(known_warnings: Vec<&'static str>) -> Self {
        Self { known_warnings, counts: BTreeMap::new() }
    }
}

impl Consumer for Remarks {
    fn add(&mut self, _: usize, row: &MapRow, _: Origin) {
        let known = |warning: &str| self.known_warnings.iter().copied().find(|known| *known == warning);
        let warnings = row.warnings.iter().map(|warning| known(&warning.0).unwrap_or(OTHER_WARNING).to_owned());
        for remark in row.error.iter().map(|error| format!("Failed with {}.", error.name())).chain(warnings) {
            *self.counts.entry(remark).or_default() += 1;
        }
    }

    fn report(self: Box<Self>, result: &mut MapResult) {
        for (remark, count) in self.counts.iter().take(MOST_REMARKS) {
            result.job_report.warnings.push(format!("{count} of {} rows: {remark}", result.total).into());
        }
    }
}
