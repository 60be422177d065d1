//! Sums up the rows' errors and warnings, without quoting any row.

use std::collections::{BTreeMap, BTreeSet};

use super::{Consumer, Origin};
use crate::contract::{
    error::ErrorKind,
    results::{Failure, MapResult, MapRow},
    warning::Warning,
};

/// A stored row's warnings can be edited, so only the bridge's own wordings are repeated in a
/// result.
const OTHER_WARNING: &str = "The stored row has a warning.";
const MOST_REMARKS: usize = 30;
const NAMED_FILES: usize = 100;
const NAMED_CAUSES: usize = 5;

pub struct Remarks {
    /// Each row is a rewritten file, which somebody may have to look at.
    names_files: bool,
    /// The rows that have each warning or kind of error.
    rows: BTreeMap<String, Rows>,
}

#[derive(Default)]
struct Rows {
    count: usize,
    paths: Vec<String>,
    causes: BTreeSet<String>,
}

impl Remarks {
    pub fn new(names_files: bool) -> Self {
        Self {
            names_files,
            rows: BTreeMap::new(),
        }
    }
}

impl Consumer for Remarks {
    fn add(&mut self, _: usize, row: &MapRow, _: Origin) {
        let warnings = row.warnings.iter().map(|stored| {
            Warning::of_stored(stored)
                .map_or(OTHER_WARNING, Warning::sentence)
                .to_owned()
        });
        for remark in row
            .error
            .iter()
            .map(|error| format!("Failed with {}.", error.name()))
            .chain(warnings)
        {
            let rows = self.rows.entry(remark).or_default();
            rows.count += 1;
            if self.names_files && rows.paths.len() < NAMED_FILES {
                rows.paths.push(row.row_key.path.0.clone());
                if rows.paths.len() <= NAMED_CAUSES {
                    rows.causes.extend(row.error.as_ref().and_then(own_cause));
                }
            }
        }
    }

    fn report(self: Box<Self>, result: &mut MapResult) {
        for (
            remark,
            Rows {
                count,
                mut paths,
                causes,
            },
        ) in self.rows.into_iter().take(MOST_REMARKS)
        {
            paths.sort();
            let files = match paths.len() {
                0 => String::new(),
                named if named < count => {
                    format!(" ({} and {} more)", paths.join(", "), count - named)
                }
                _ => format!(" ({})", paths.join(", ")),
            };
            let causes = String::from_iter(causes);
            result
                .job_report
                .warnings
                .push(format!("{count} of {} rows{files}: {remark}{causes}", result.total).into());
        }
    }
}

/// The message of a rewriting's failure, if it is of a kind that quotes neither the file nor the
/// model.
fn own_cause(failure: &Failure) -> Option<String> {
    use ErrorKind::{FileReadFailed, Incomplete, NoAnswer, OutputExists, SchemaMismatch};
    let Failure::BridgeError(error) = failure else {
        return None;
    };
    matches!(
        error.kind,
        FileReadFailed | Incomplete | NoAnswer | OutputExists | SchemaMismatch
    )
    .then(|| {
        format!(
            " {} {}",
            error.message.0,
            failure.hint().unwrap_or_default()
        )
        .trim_end()
        .to_owned()
    })
}
