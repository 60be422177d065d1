//! Lays a grid out as rows of cells, with each merged cell in all the places that it speaks for.

use std::iter;

use super::inline;
use crate::readers::model::{Cell, Grid, Row};

/// A merged heading is looked for among this many rows.
const HEADER_ROWS: usize = 30;
/// In text, a longer cell is not repeated down the rows that it covers. Nor is a number, which would be counted twice.
const LONGEST_REPEATED: usize = 200;
const SAME_AS_ABOVE: &str = "↑";
const MOST_COLUMNS: u32 = 16_384;

pub struct FlatRow {
    /// From 1.
    pub number: u64,
    pub is_hidden: bool,
    /// Up to the last one that is filled.
    pub cells: Vec<String>,
    /// The columns that show a number in another way than its value.
    pub numbers: Vec<(u32, f64)>,
}

/// For records, the rows of a header that has several become one.
pub fn flat_rows(mut grid: Grid, for_records: bool) -> impl Iterator<Item = FlatRow> {
    grid.rows.iter_mut().for_each(|row| row.cells.retain(|cell| !cell.text.is_blank() && cell.column < MOST_COLUMNS));
    grid.rows.retain(|row| !row.cells.is_empty());
    let header = header_rows(&grid.rows);
    let width = grid.rows.iter().filter_map(|row| row.cells.last()).map(|cell| cell.column + 1).max().unwrap_or(0);

    // The merged cells that reach further down, each with the index of the first row below it.
    let mut reaching = Vec::<(u64, Cell)>::new();
    let spread = header.clone();
    let mut rows = grid.rows.into_iter().enumerate().map(move |(position, Row { index, is_hidden, cells })| {
        let mut row = FlatRow { number: index + 1, is_hidden, cells: Vec::new(), numbers: Vec::new() };
        reaching.retain(|(end, _)| index < *end);
        for (_, cell) in &reaching {
            let text = inline(&cell.text);
            let is_repeated = for_records || text.len() <= LONGEST_REPEATED && text.contains(char::is_alphabetic);
            row.put(cell, cell.column, if is_repeated { text } else { SAME_AS_ABOVE.to_owned() });
        }
        for cell in cells {
            let columns = if spread.contains(&position) { cell.width.max(1) } else { 1 };
            let text = inline(&cell.text);
            (cell.column..width.min(cell.column.saturating_add(columns)))
                .for_each(|column| row.put(&cell, column, text.clone()));
            if cell.height > 1 {
                reaching.push((index + u64::from(cell.height), cell));
            }
        }
        row
    });

    let mut position = 0;
    iter::from_fn(move || {
        let mut row = rows.next()?;
        if for_records && position == header.start {
            rows.by_ref().take(header.len().saturating_sub(1)).for_each(|lower| row.join_header(lower));
        }
        position += 1;
        Some(row)
    })
}

impl FlatRow {
    fn put(&mut self, cell: &Cell, column: u32, text: String) {
        // Leading zeros mark an id, which stays text.
        let is_shown_otherwise = text.parse::<f64>().is_err() && !text.contains("~~");
        self.numbers.extend(cell.number.filter(|_| is_shown_otherwise).map(|number| (column, number)));
        self.cells.resize(self.cells.len().max(column as usize + 1), String::new());
        self.cells[column as usize] = text;
    }

    /// "Exports" above "Euros" is "Exports, Euros".
    fn join_header(&mut self, lower: Self) {
        self.number = lower.number;
        self.cells.resize(self.cells.len().max(lower.cells.len()), String::new());
        for (name, below) in
            self.cells.iter_mut().zip(lower.cells).filter(|(name, below)| !below.is_empty() && !name.ends_with(below))
        {
            *name = if name.is_empty() { below } else { format!("{name}, {below}") };
        }
    }
}

/// The positions of the rows that make a header with merged cells. Empty if there is none.
fn header_rows(rows: &[Row]) -> std::ops::Range<usize> {
    let left = rows.iter().map(|row| row.cells[0].column).min().unwrap_or(0);
    let is_title = |row: &Row| row.cells.len() == 1 && (row.cells[0].column == left || row.cells[0].width == 1);
    let Some(start) = rows.iter().take(HEADER_ROWS).position(|row| !is_title(row)) else { return 0..0 };
    if rows[start].cells.iter().all(|cell| cell.width == 1) {
        return 0..0;
    }
    start..start + 1 + rows[start..].windows(2).take(3).take_while(|pair| subdivides(&pair[1], &pair[0])).count()
}

/// Whether `lower` names the columns under the wide cells of `upper`, and has nothing under its other cells.
fn subdivides(lower: &Row, upper: &Row) -> bool {
    let under = |above: &Cell| {
        let columns = above.column..above.column.saturating_add(above.width);
        lower.cells.iter().filter(|cell| columns.contains(&cell.column)).count()
    };
    lower.index == upper.index + 1
        && upper.cells.iter().any(|above| under(above) > 1)
        && upper.cells.iter().all(|above| above.width > 1 || under(above) == 0)
}
