//! What a map's result says of its rows, without quoting any of them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::{Leftovers, scores::Marks};
use crate::{
    base::text,
    contract::results::{MapResult, MapRow},
};

/// A stored row's warnings can be edited, so only the bridge's own wordings are repeated in a result.
const OTHER_WARNING: &str = "The stored row has a warning.";

#[derive(Default)]
pub struct Summary {
    pub succeeded: u64,
    pub failed: u64,
    pub resumed: u64,
    known_warnings: Vec<&'static str>,
    /// How many rows have each warning or kind of error.
    remarks: BTreeMap<String, u64>,
    unverified_rows: Option<u64>,
    counts: IndexMap<String, IndexMap<String, u64>>,
    /// By model, when there are expected answers.
    marks: Vec<(String, Marks)>,
}

impl Summary {
    /// `choices` are the fields to count values of, and `scored` the models to score.
    pub fn new(known_warnings: Vec<&'static str>, has_evidence: bool, choices: &[&str], scored: Vec<String>) -> Self {
        Self {
            known_warnings,
            unverified_rows: has_evidence.then_some(0),
            counts: choices.iter().map(|field| ((*field).to_owned(), IndexMap::new())).collect(),
            marks: scored.into_iter().map(|model| (model, Marks::default())).collect(),
            ..Self::default()
        }
    }

    pub fn completed(&self) -> u64 {
        self.succeeded + self.failed
    }

    pub fn add(&mut self, model: usize, row: &MapRow) {
        *if row.error.is_some() { &mut self.failed } else { &mut self.succeeded } += 1;
        let known = |warning: &str| {
            self.known_warnings.iter().copied().find(|known| *known == warning).unwrap_or(OTHER_WARNING)
        };
        let warnings = row.warnings.iter().map(|warning| known(&warning.0).to_owned());
        for remark in row.error.iter().map(|error| format!("Failed with {}.", error.name())).chain(warnings) {
            *self.remarks.entry(remark).or_default() += 1;
        }
        let is_unverified = row.support.unverified.as_ref().is_some_and(|unverified| !unverified.is_empty());
        self.unverified_rows = self.unverified_rows.map(|rows| rows + u64::from(is_unverified));
        for (field, counts) in &mut self.counts {
            match row.json.as_ref().and_then(|json| json.get(field)) {
                Some(Value::String(value)) => *counts.entry(value.clone()).or_default() += 1,
                Some(value) => *counts.entry(value.to_string()).or_default() += 1,
                None => {}
            }
        }
        self.marks.get_mut(model).into_iter().for_each(|(_, marks)| marks.add(row));
    }

    /// Fills in the counts, the scores and the warnings of `result`, whose `total` is set.
    pub fn report(mut self, leftovers: Leftovers, result: &mut MapResult) {
        let total = result.total;
        let mut warnings: Vec<String> =
            self.remarks.iter().take(20).map(|(remark, count)| format!("{count} of {total} rows: {remark}")).collect();
        let Leftovers { damaged, changed, kept, dropped } = leftovers;
        let fates = [
            (damaged, "Damaged lines in the output, which are dropped and whose items are done again"),
            (changed, "Stored rows that are done again because their input changed"),
            (
                kept,
                "Stored rows that are kept though this call did not cover their file or model (overwrite drops them)",
            ),
            (dropped, "Stored rows that are dropped because their item is gone or was not covered"),
        ];
        warnings.extend(fates.iter().filter(|(count, _)| *count > 0).map(|(count, fate)| format!("{fate}: {count}.")));
        let mut ranked: Vec<_> = self.marks.iter().collect();
        ranked.sort_by(|a, b| b.1.accuracy().total_cmp(&a.1.accuracy()));
        if let [(best, first), (next, second), ..] = ranked[..]
            && second.interval()[1] >= first.interval()[0]
        {
            let rows = text::count(total as usize / self.marks.len(), "row");
            warnings.push(format!(
                "The intervals of {best} and {next} overlap, so {rows} cannot tell which is better. Score more rows."
            ));
        }
        result.job_report.warnings.extend(warnings.into_iter().map(Into::into));
        self.counts.values_mut().for_each(|counts| counts.sort_by(|_, a, _, b| b.cmp(a)));
        result.succeeded = self.succeeded;
        result.failed = self.failed;
        result.resumed = self.resumed;
        result.unverified_rows = self.unverified_rows;
        result.counts = Some(self.counts).filter(|counts| !counts.is_empty());
        result.scores =
            (!self.marks.is_empty()).then(|| self.marks.iter().map(|(model, marks)| marks.score(model)).collect());
    }
}
