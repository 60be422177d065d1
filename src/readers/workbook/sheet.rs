//! One sheet while it is read, whatever its format: its cells, what of it is hidden, and what it
//! has beside its cells.

use std::ops::RangeInclusive;

use super::NumberFormat;
use crate::{
    base::limits,
    contract::results::SkippedReason,
    readers::{
        model::{Block, Cell, Grid, GridRow, Look, Text},
        render::{HIDDEN, Renderer},
    },
    text::{Fault, Place},
};

#[derive(Default)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    pub hidden_columns: Vec<RangeInclusive<u32>>,
    /// Comments, text boxes, charts, and what could not be read.
    pub beside: Vec<Block>,
    grid: Grid,
    cells: usize,
    /// Each is its top left cell and its bottom right one, as a row and a column.
    merges: Vec<[(u64, u32); 2]>,
}

impl Sheet {
    pub fn new(name: &str, is_hidden: bool) -> Self {
        Self {
            name: name.to_owned(),
            is_hidden,
            ..Self::default()
        }
    }

    /// Keeps its filled cells. It fails past the limit on cells.
    pub fn add_row(&mut self, mut row: GridRow) -> Result<(), Fault> {
        row.cells.retain(|cell| !cell.text.is_blank());
        row.cells.shrink_to_fit();
        self.cells += row.cells.len();
        if self.cells > limits::SHEET_CELLS {
            let detail = format!(
                "a sheet has more filled cells than the limit of {}",
                limits::SHEET_CELLS
            );
            return Err(Fault::new(SkippedReason::TooLarge, detail));
        }
        if !row.cells.is_empty() {
            self.grid.rows.push(row);
        }
        Ok(())
    }

    /// `first` and `last` are the corners, each a row and a column.
    pub fn merge(&mut self, first: (u64, u32), last: (u64, u32)) {
        self.merges.push([first, last]);
    }

    /// `cell` is a reference such as `B3`.
    pub fn add_comment(&mut self, cell: &str, comment: &Text) {
        let mut text = Text::from(format!("Comment on {cell}:").as_str());
        text.append_apart(comment);
        self.beside.push(Block::Paragraph(text));
    }

    /// Gives the renderer what a person sees of it.
    pub fn finish(mut self, out: &mut Renderer) -> Result<(), Fault> {
        if self.is_hidden {
            out.go_to(Place::Sheet(self.name.into()))?;
            return out.add(Block::Unread(HIDDEN));
        }
        self.grid.rows.sort_by_key(|row| row.index);
        for row in &mut self.grid.rows {
            row.cells.sort_by_key(|cell| cell.column);
        }
        self.apply_merges();
        self.drop_hidden_columns();
        out.add(Block::Sheet(self.name.into(), self.grid))?;
        out.add_all(self.beside)
    }

    /// A file may keep old values under a merged cell, which nobody sees.
    fn apply_merges(&mut self) {
        for [(top, left), (bottom, right)] in std::mem::take(&mut self.merges) {
            let Some(cell) = self.grid.cell_mut(top, left) else {
                continue;
            };
            cell.width = right.saturating_sub(left).saturating_add(1);
            cell.height = bottom
                .saturating_sub(top)
                .saturating_add(1)
                .min(u32::MAX.into()) as u32;
            let first = self.grid.rows.partition_point(|row| row.index < top);
            for row in self.grid.rows[first..]
                .iter_mut()
                .take_while(|row| row.index <= bottom)
            {
                row.cells.retain(|cell| {
                    !(left..=right).contains(&cell.column)
                        || (row.index, cell.column) == (top, left)
                });
            }
        }
    }

    /// The columns on either side close up, as they do on the screen.
    fn drop_hidden_columns(&mut self) {
        const COLUMNS: u32 = 16_384;
        if self.hidden_columns.is_empty() {
            return;
        }
        let is_shown = |column: &u32| {
            !self
                .hidden_columns
                .iter()
                .any(|hidden| hidden.contains(column))
        };
        let shown: Vec<u32> = (0..COLUMNS).filter(is_shown).collect();
        let shown_before = |column: u32| shown.partition_point(|other| *other < column) as u32;
        let mut has_dropped = false;
        for row in &mut self.grid.rows {
            row.cells.retain_mut(|cell| {
                let end = shown_before(cell.column.saturating_add(cell.width));
                cell.column = shown_before(cell.column);
                cell.width = end - cell.column;
                has_dropped |= cell.width == 0;
                cell.width > 0
            });
        }
        if has_dropped {
            self.beside.push(Block::Unread("has hidden columns"));
        }
    }
}

/// It shows `number` in this `format`, and keeps its value.
pub fn number_cell(column: u32, number: f64, format: &NumberFormat, look: Look) -> Cell {
    let mut text = Text::default();
    text.push(
        &format.show(number),
        Look {
            is_struck: look.is_struck,
            ..Look::default()
        },
    );
    Cell {
        number: Some(number).filter(|number| number.is_finite() && !format.is_moment()),
        ..Cell::new(column, text)
    }
}
