//! A surveyed table is what one pass over its records has shown: its columns, their cells, and its
//! doubtful rows.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use regex::Regex;

use super::types::{Census, Conventions, Member};
use crate::{
    base::limits,
    contract::results::SkippedReason,
    text::{Fault, Header, Origin, Record},
};

/// How many records are kept to show.
const FIRST_RECORDS: usize = 3;
/// A longer cell is a description, and not the label of a total.
const LONGEST_LABEL: usize = 48;
const TOTAL_WORDS: &str = "totals?|totale|totaal|totalt|sub-?totals?|sum|summe|zwischensumme|gesamt|insgesamt|somme|suma|razem|balance|saldo";

/// A quick test for most rows, before their cells are looked at.
static MAY_SAY_TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("ota|OTA|[Ss]um|SUM|samt|SAMT|omme|azem|alance|ALANCE|aldo|ALDO|того|ТОГО|[计計계]")
        .expect("a valid pattern")
});
static SAYS_TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        format!(r"(?i)^\W*(?:{TOTAL_WORDS}|итого)\b|\b(?:{TOTAL_WORDS})\W*$|[合总總小][计計]|합계");
    Regex::new(&pattern).expect("a valid pattern")
});

#[derive(Default)]
pub struct SurveyedTable {
    /// By name, in the order in which they were first seen.
    pub columns: IndexMap<String, Census>,
    pub rows: u64,
    pub first: Vec<Record>,
    /// The rows that are no records: totals of the rows above them, and the header again. They are
    /// in order.
    pub totals: Vec<u64>,
    pub repeated_headers: Vec<u64>,
    /// The rows that look like totals and stay.
    pub possible_totals: Vec<u64>,
    /// The rows with more cells than the header has names.
    pub overlong: Vec<u64>,
    uses_semicolons: bool,
    positions: Positions,
    /// For each column.
    sums: Vec<Sums>,
    /// How many records there were at the last row of totals.
    rows_at_total: u64,
}

/// Finds the column of each cell. The records of a JSON file may each have other fields.
#[derive(Default)]
pub struct Positions {
    header: Option<Arc<Header>>,
    columns: Vec<usize>,
}

/// Under each decimal mark.
#[derive(Clone, Copy, Default)]
struct Sums {
    of_all: [f64; 2],
    at_last_total: [f64; 2],
}

impl Positions {
    /// For each cell of `record`, what `column_named` gives for its name.
    pub fn of(&mut self, record: &Record, mut column_named: impl FnMut(&str) -> usize) -> &[usize] {
        let is_known = self.header.as_ref().is_some_and(|known| {
            Arc::ptr_eq(known, &record.header) || known.names == record.header.names
        });
        if !is_known {
            self.header = Some(record.header.clone());
            self.columns.clear();
        }
        for index in self.columns.len()..record.row.width().max(record.header.names.len()) {
            self.columns.push(column_named(&record.header.name(index)));
        }
        &self.columns
    }
}

impl SurveyedTable {
    pub fn add(&mut self, record: &Record) -> Result<(), Fault> {
        let Record { header, row } = record;
        self.uses_semicolons = header.origin == Origin::Delimited(b';');
        self.positions
            .of(record, |name| column_index(&mut self.columns, name));
        if self.columns.len() > limits::ROW_CELLS {
            return Err(Fault::new(
                SkippedReason::TooLarge,
                format!(
                    "it has more columns than the limit of {}",
                    limits::ROW_CELLS
                ),
            ));
        }
        self.sums.resize(self.columns.len(), Sums::default());
        if header.origin != Origin::Messages && self.leaves_out(record) {
            return Ok(());
        }
        if row.width() > header.names.len() {
            self.overlong.push(row.number);
        }
        for (index, cell) in row.cells().enumerate() {
            let column = self.positions.columns[index];
            let values = self.columns[column].add(cell, row.stored_number(index), row.number);
            for (sum, value) in self.sums[column].of_all.iter_mut().zip(values) {
                *sum += value.unwrap_or(0.0);
            }
        }
        self.rows += 1;
        if self.first.len() < FIRST_RECORDS {
            self.first.push(record.clone());
        }
        Ok(())
    }

    /// Whether the row with this number is one of those that were left out.
    pub fn is_left_out(&self, row: u64) -> bool {
        self.totals.binary_search(&row).is_ok() || self.repeated_headers.binary_search(&row).is_ok()
    }

    /// What its columns show of how it writes numbers and dates.
    pub fn conventions(&self) -> Conventions {
        Conventions::shown_by(self.columns.values())
    }

    /// One of its columns, for deciding a type. `around` is what `conventions` gave.
    pub fn member(&self, column: usize, around: Conventions) -> Member<'_> {
        Member {
            census: &self.columns[column],
            around,
            may_use_comma: self.uses_semicolons,
        }
    }

    /// Notes a row that is no record, or may not be one.
    fn leaves_out(&mut self, record: &Record) -> bool {
        let Record { header, row } = record;
        if row.width() > 1 && row.cells().map(str::trim).eq(&header.names) {
            self.repeated_headers.push(row.number);
            return true;
        }
        let says_total = MAY_SAY_TOTAL.is_match(row.as_str())
            && row
                .cells()
                .any(|cell| cell.len() <= LONGEST_LABEL && SAYS_TOTAL.is_match(cell));
        let is_unlabelled = row.cell(0).is_empty() && self.columns[0].filled == self.rows;
        let adds_up = (says_total || is_unlabelled) && self.adds_up(record);
        if says_total && adds_up {
            self.totals.push(row.number);
            self.rows_at_total = self.rows;
            for sums in &mut self.sums {
                sums.at_last_total = sums.of_all;
            }
            return true;
        }
        if says_total || adds_up {
            self.possible_totals.push(row.number);
        }
        false
    }

    /// Whether at least half of its numbers are the sums of the rows above it, or of those since
    /// the last total. The others may be averages or shares.
    fn adds_up(&self, Record { row, .. }: &Record) -> bool {
        let mut numbers = 0;
        let mut sums = 0;
        for (index, cell) in row.cells().enumerate() {
            let values = Census::default().add(cell, row.stored_number(index), row.number);
            let Sums {
                of_all,
                at_last_total,
            } = self.sums[self.positions.columns[index]];
            let mut is_sum = false;
            for mark in 0..2 {
                let Some(value) = values[mark].filter(|value| *value != 0.0) else {
                    continue;
                };
                is_sum |= self.rows > 1 && are_close(value, of_all[mark]);
                is_sum |=
                    self.rows_at_total > 0 && are_close(value, of_all[mark] - at_last_total[mark]);
            }
            numbers += usize::from(values.iter().flatten().any(|value| *value != 0.0));
            sums += usize::from(is_sum);
        }
        sums > 0 && 2 * sums >= numbers
    }
}

fn column_index(columns: &mut IndexMap<String, Census>, name: &str) -> usize {
    match columns.get_index_of(name) {
        Some(index) => index,
        None => columns.insert_full(name.to_owned(), Census::default()).0,
    }
}

/// Within half a cent, and what adding many floats may lose.
fn are_close(a: f64, b: f64) -> bool {
    (a - b).abs() < 0.005 + 1e-11 * a.abs()
}
