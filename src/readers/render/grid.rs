//! Lays a grid out as rows of cells, with each merged cell in all the places that it speaks for.

use std::{ops::Range, vec};

use super::inline;
use crate::{
    readers::model::{Cell, Grid, GridRow},
    tables::{header, header::Spans},
    text::{Row, numbers::are_digits},
};

/// In text, a longer cell is not repeated down the rows that it covers. Nor is a number, which
/// would be counted twice.
const LONGEST_REPEATED: usize = 200;
const SAME_AS_ABOVE: &str = "↑";
const MOST_COLUMNS: u32 = 16_384;

/// The rows of a grid that a person sees. Each ends with its last filled cell.
pub struct ShownRows {
    rows: vec::IntoIter<GridRow>,
    /// How many rows have been laid out.
    position: usize,
    /// The positions of the rows that make a header with merged cells.
    header: Range<usize>,
    width: u32,
    is_for_records: bool,
    /// The rows of a header that has several become one.
    pub joins_header: bool,
    /// A merged cell's number has stood in more than one row.
    pub repeats_number: bool,
    /// The merged cells that reach further down, each with the index of the first row below it.
    reaching: Vec<(u64, Cell)>,
    /// The numbers of the hidden rows so far.
    pub hidden: Vec<u64>,
}

impl ShownRows {
    pub fn new(mut grid: Grid, is_for_records: bool) -> Self {
        for row in &mut grid.rows {
            row.cells
                .retain(|cell| !cell.text.is_blank() && cell.column < MOST_COLUMNS);
        }
        grid.rows.retain(|row| !row.cells.is_empty());
        let last_cells = grid.rows.iter().filter_map(|row| row.cells.last());
        Self {
            header: header::merged_rows(&grid.rows.iter().map(spans).collect::<Vec<_>>()),
            width: last_cells.map(|cell| cell.column + 1).max().unwrap_or(0),
            rows: grid.rows.into_iter(),
            position: 0,
            is_for_records,
            joins_header: is_for_records,
            repeats_number: false,
            reaching: Vec::new(),
            hidden: Vec::new(),
        }
    }

    /// The next row, and whether it is hidden.
    fn lay_out_next(&mut self) -> Option<(Row, bool)> {
        let GridRow {
            index,
            is_hidden,
            cells,
        } = self.rows.next()?;
        let mut texts = Vec::new();
        let mut numbers = Vec::new();
        self.reaching.retain(|(end, _)| index < *end);
        for (_, cell) in &self.reaching {
            let text = inline(&cell.text);
            self.repeats_number |= cell.number.is_some() && self.position >= self.header.end;
            let is_short_text =
                text.len() <= LONGEST_REPEATED && text.contains(char::is_alphabetic);
            let shown = if self.is_for_records || is_short_text {
                &text
            } else {
                SAME_AS_ABOVE
            };
            put(&mut texts, &mut numbers, cell, cell.column, shown);
        }
        for cell in cells {
            let columns = if self.header.contains(&self.position) {
                cell.width.max(1)
            } else {
                1
            };
            let text = inline(&cell.text);
            for column in cell.column..self.width.min(cell.column.saturating_add(columns)) {
                put(&mut texts, &mut numbers, &cell, column, &text);
            }
            if cell.height > 1 {
                self.reaching.push((index + u64::from(cell.height), cell));
            }
        }
        self.position += 1;
        let mut row = Row::new(index + 1, texts);
        row.numbers = numbers;
        Some((row, is_hidden))
    }
}

impl Iterator for ShownRows {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        loop {
            let starts_header = self.joins_header && self.position == self.header.start;
            let (mut row, is_hidden) = self.lay_out_next()?;
            while starts_header && self.position < self.header.end {
                row = header::join(&row, &self.lay_out_next()?.0);
            }
            if !is_hidden {
                return Some(row);
            }
            self.hidden.push(row.number);
        }
    }
}

fn spans(row: &GridRow) -> Spans {
    let cells = row
        .cells
        .iter()
        .map(|cell| cell.column..cell.column.saturating_add(cell.width));
    Spans {
        index: row.index,
        cells: cells.collect(),
    }
}

fn put(
    texts: &mut Vec<String>,
    numbers: &mut Vec<(u32, f64)>,
    cell: &Cell,
    column: u32,
    text: &str,
) {
    // Leading zeros mark a code, which stays text. A struck number no longer counts.
    let is_code = text.len() > 1 && text.starts_with('0') && are_digits(text);
    if !is_code
        && !text.contains("~~")
        && let Some(number) = cell.number
    {
        numbers.push((column, number));
    }
    texts.resize(texts.len().max(column as usize + 1), String::new());
    text.clone_into(&mut texts[column as usize]);
}
