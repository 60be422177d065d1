//! A profile says which columns of a table hold numbers or dates, going by its later rows.

use super::width::filled_cells;
use crate::{
    tables::types::{self, date, number},
    text::{Row, numbers::is_year},
};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Blank,
    Text,
    Number,
    Date,
}

pub struct Profile {
    /// How many columns the table has.
    pub width: usize,
    /// Each column that holds numbers or dates.
    typed: Vec<(usize, Kind)>,
    /// The columns in which a record has a year.
    with_years: Vec<usize>,
}

impl Profile {
    pub fn of(rows: &[Row]) -> Self {
        let width = table_width(rows);
        // The records are below any row that could be the header.
        let is_full_labels = |row: &Row| is_labels(row) && row.width() >= width;
        let last_labels = rows
            .windows(2)
            .rposition(|pair| is_full_labels(&pair[0]) && !is_labels(&pair[1]));
        let records = &rows[last_labels.map_or(rows.len() / 2, |index| index + 1)..];
        let mut profile = Self {
            width,
            typed: Vec::new(),
            with_years: Vec::new(),
        };
        for column in 0..width {
            let kinds: Vec<Kind> = records.iter().map(|row| kind(row, column)).collect();
            let count = |wanted: Kind| kinds.iter().filter(|kind| **kind == wanted).count();
            for typed in [Kind::Number, Kind::Date] {
                if 2 * count(typed) > kinds.len() - count(Kind::Blank) {
                    profile.typed.push((column, typed));
                }
            }
            if 2 * records
                .iter()
                .filter(|row| is_year(row.cell(column).trim()))
                .count()
                > records.len()
            {
                profile.with_years.push(column);
            }
        }
        profile
    }

    /// Whether `row` is a record: it has a value where the others do, and no word in the place of
    /// one.
    pub fn fits(&self, row: &Row) -> bool {
        let (fitting, unfitting) = self.compare(row);
        fitting > 0 && unfitting == 0 && 2 * row.width() > self.width && !self.is_series(row)
    }

    /// Whether `row` names the columns although it has numbers or dates, as `Rank, 1, 2, Total`
    /// does.
    pub fn is_named_by(&self, row: &Row) -> bool {
        let (fitting, unfitting) = self.compare(row);
        2 * filled_cells(row) > self.width
            && (self.is_series(row) || unfitting > fitting || unfitting > 1)
    }

    /// Whether `row` is one text above a wider table.
    pub fn is_title(&self, row: &Row) -> bool {
        self.width > 1 && filled_cells(row) == 1 && self.compare(row).0 == 0
    }

    /// In how many of the typed columns `row` has their kind of value, and in how many something
    /// else.
    fn compare(&self, row: &Row) -> (usize, usize) {
        let (mut fitting, mut unfitting) = (0, 0);
        for &(column, typed) in &self.typed {
            match kind(row, column) {
                Kind::Blank => {}
                own if own == typed => fitting += 1,
                _ => unfitting += 1,
            }
        }
        (fitting, unfitting)
    }

    /// Whether its numbers count columns: years in order above other values, or 1, 2, 3.
    fn is_series(&self, row: &Row) -> bool {
        let mut numbers = Vec::new();
        for &(column, _) in &self.typed {
            match row.cell(column).trim().parse::<i32>() {
                Ok(number) if !self.with_years.contains(&column) => numbers.push(number),
                _ if kind(row, column) == Kind::Text => {}
                _ => return false,
            }
        }
        let are_years =
            numbers.len() > 1 && numbers.iter().all(|number| (1900..2100).contains(number));
        let is_in_order = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
        let is_count = numbers.len() > 2
            && numbers[0] <= 1
            && numbers.is_sorted_by(|a, b| a.checked_add(1) == Some(*b));
        are_years && is_in_order || is_count
    }
}

/// Whether `row` has only words, and perhaps years beside several of them.
pub fn is_labels(row: &Row) -> bool {
    let mut years = 0;
    for column in 0..row.width() {
        match kind(row, column) {
            Kind::Blank | Kind::Text => {}
            _ if is_year(row.cell(column).trim()) => years += 1,
            _ => return false,
        }
    }
    // One year alone is as likely an amount.
    years != 1 || filled_cells(row) > 2
}

/// The widest that two rows have, so that neither a preamble nor one overlong row decides it.
fn table_width(rows: &[Row]) -> usize {
    let mut widths: Vec<usize> = rows.iter().map(Row::width).collect();
    widths.sort_unstable();
    let repeated = widths
        .windows(2)
        .rfind(|pair| pair[0] == pair[1])
        .map(|pair| pair[0]);
    repeated.or(widths.last().copied()).unwrap_or(0)
}

fn kind(row: &Row, column: usize) -> Kind {
    let cell = row.cell(column).trim();
    if types::is_blank(cell) {
        Kind::Blank
    } else if row.stored_number(column).is_some() || number::read(cell).is_some() {
        Kind::Number
    } else if date::read(cell).is_some() {
        Kind::Date
    } else {
        Kind::Text
    }
}
