//! Finds a table's header among its first rows, and makes names of it.
//!
//! The records show which columns hold numbers or dates. The header is a row of labels above the
//! first row that fits them.

mod merged;
mod profile;
#[cfg(test)]
mod properties;
mod width;

use std::collections::HashSet;

pub use merged::{Spans, merged_rows};
use profile::{Profile, is_labels};
use width::{filled_cells, has_gap_above, is_remark};

use crate::{
    base::strings,
    text::{Header, HeaderRows, Row},
};

/// The header is looked for among this many rows.
pub const SAMPLED_ROWS: usize = 60;

pub struct Found {
    /// None if the table has no header.
    pub names: Option<Row>,
    pub rows: HeaderRows,
    /// An index into the rows that were searched.
    pub first_record: usize,
}

impl Found {
    pub fn none(first_record: usize) -> Self {
        Self {
            names: None,
            rows: HeaderRows::None,
            first_record,
        }
    }

    /// The row at `index` is the header. One with numbers gets a warning even if it is the first.
    pub fn one(rows: &[Row], index: usize) -> Self {
        let row = &rows[index];
        let taken = if index == 0 && is_labels(row) {
            HeaderRows::Expected
        } else {
            HeaderRows::One(row.number)
        };
        Self {
            names: Some(row.clone()),
            rows: taken,
            first_record: index + 1,
        }
    }

    /// The rows at `upper` and below it are the header. A name above several columns is given to
    /// each.
    fn two(rows: &[Row], upper: usize) -> Self {
        let (top, lower) = (&rows[upper], &rows[upper + 1]);
        let mut spread = Row::default();
        let mut name = "";
        for column in 0..top.width().max(lower.width()) {
            let is_spanned = column > 0 && !is_blank(lower, column - 1) && !is_blank(lower, column);
            if !is_blank(top, column) || !is_spanned {
                name = top.cell(column).trim();
            }
            spread.push(name);
        }
        Self {
            names: Some(join(&spread, lower)),
            rows: HeaderRows::Two(top.number, lower.number),
            first_record: upper + 2,
        }
    }
}

/// None of `rows` is empty.
pub fn find(rows: &[Row]) -> Found {
    if rows.is_empty() {
        return Found::none(0);
    }
    let by_width = width::position(rows);
    let profile = Profile::of(rows);
    let Some(first_record) = (0..rows.len()).find(|index| is_record(rows, *index, &profile)) else {
        return Found::one(rows, by_width);
    };
    let above = &rows[..first_record];
    if let Some(index) = best_labels(above, profile.width) {
        if index + 1 < first_record && are_one_header(&rows[index], &rows[index + 1]) {
            return Found::two(rows, index);
        }
        if index > 0 && are_one_header(&rows[index - 1], &rows[index]) {
            return Found::two(rows, index - 1);
        }
        return Found::one(rows, index);
    }
    if let Some(index) = above.iter().rposition(|row| profile.is_named_by(row)) {
        return Found::one(rows, index);
    }
    Found::none(
        above
            .iter()
            .take_while(|row| is_remark(row) || profile.is_title(row))
            .count(),
    )
}

/// Years above a row of names fit a table of numbers too, but they are half of its header.
fn is_record(rows: &[Row], index: usize, profile: &Profile) -> bool {
    let row = &rows[index];
    let is_upper_half = rows
        .get(index + 1)
        .is_some_and(|next| are_one_header(row, next) && profile.is_named_by(next));
    profile.fits(row) && !is_upper_half
}

/// The first row of labels that names most columns, unless it only heads a preamble and a later one
/// follows.
fn best_labels(rows: &[Row], width: usize) -> Option<usize> {
    let mut best: Option<usize> = None;
    for (index, row) in rows.iter().enumerate() {
        if is_remark(row) && index + 1 < rows.len()
            || !is_labels(row)
            || 2 * filled_cells(row) < width
        {
            continue;
        }
        let is_better = best.is_none_or(|earlier| {
            let is_apart = (earlier + 1..=index)
                .any(|between| has_gap_above(rows, between) || !is_labels(&rows[between]));
            let is_wider =
                row.width() > rows[earlier].width() && !are_one_header(&rows[earlier], row);
            is_wider || is_apart && filled_cells(row) >= filled_cells(&rows[earlier])
        });
        // One word in a table of two columns is a title, unless it stands over the second.
        if is_better && (2 * filled_cells(row) > width || row.width() >= width) {
            best = Some(index);
        }
    }
    best
}

/// Whether `lower` divides the names of `upper`, or gives their units.
fn are_one_header(upper: &Row, lower: &Row) -> bool {
    if lower.number != upper.number + 1 || !is_labels(upper) || !is_labels(lower) {
        return false;
    }
    let mut names = HashSet::new();
    let has_repeats = lower
        .cells()
        .any(|cell| !cell.trim().is_empty() && !names.insert(cell));
    let has_span = (1..lower.width()).any(|column| {
        is_blank(upper, column) && !is_blank(upper, column - 1) && !is_blank(lower, column)
    });
    let is_title = upper.width() == 1;
    !is_title
        && (is_blank(lower, 0) && !is_blank(upper, 0)
            || has_repeats
            || is_blank(upper, 0) && has_span)
}

fn is_blank(row: &Row, column: usize) -> bool {
    row.cell(column).trim().is_empty()
}

/// Two rows of a header as one: "Exports" above "Euros" is "Exports, Euros".
pub fn join(upper: &Row, lower: &Row) -> Row {
    let mut joined = Row::default();
    joined.number = lower.number;
    for column in 0..upper.width().max(lower.width()) {
        match (upper.cell(column), lower.cell(column)) {
            (name, "") => joined.push(name),
            (name, below) if name == below || name.ends_with(&format!(", {below}")) => {
                joined.push(name)
            }
            ("", below) => joined.push(below),
            (name, below) => joined.push(&format!("{name}, {below}")),
        }
    }
    joined
}

/// A name for each cell of `row`. One that is empty or repeated is told apart by its position.
pub fn distinct_names(row: &Row) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut names = Vec::new();
    for (index, cell) in row.cells().enumerate() {
        names.push(match strings::one_line(cell) {
            name if name.is_empty() => Header::unnamed(index),
            name if seen.insert(name.to_lowercase()) => name,
            name => format!("{name} ({})", Header::unnamed(index)),
        });
    }
    names
}
