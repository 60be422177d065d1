//! A table in rich text has no columns. Each row says where its own cells end, and a cell that
//! covers several columns is only wider.

use std::{collections::HashMap, mem};

use crate::readers::model::{Cell, Grid, Text};

#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<(Shape, Text)>>,
    /// The finished cells of the row that is being read.
    texts: Vec<Text>,
    /// The shapes of that row's cells. They hold for later rows too, until new ones are given.
    shapes: Vec<Shape>,
    next_shape: Shape,
}

#[derive(Clone, Copy, Default)]
struct Shape {
    right_edge: Option<i32>,
    /// It is part of the cell above it.
    joins_above: bool,
    /// It is part of the cell before it.
    joins_left: bool,
}

impl Table {
    /// Follows a control word that describes a row's cells, and ignores any other.
    pub fn describe(&mut self, word: &str, number: Option<i32>) {
        match word {
            "trowd" => self.shapes.clear(),
            "clvmrg" => self.next_shape.joins_above = true,
            "clmrg" => self.next_shape.joins_left = true,
            "cellx" => {
                self.next_shape.right_edge = number;
                self.shapes.push(mem::take(&mut self.next_shape));
            }
            _ => {}
        }
    }

    pub fn end_cell(&mut self, text: Text) {
        self.texts.push(text);
    }

    pub fn end_row(&mut self) {
        let mut row = Vec::new();
        for (index, text) in self.texts.drain(..).enumerate() {
            row.push((self.shapes.get(index).copied().unwrap_or_default(), text));
        }
        self.rows.push(row);
    }

    /// The rows so far, if there are any.
    pub fn take_grid(&mut self) -> Option<Grid> {
        let rows = mem::take(&mut self.rows);
        // The row with the most cells shows where the columns are.
        let fullest = rows.iter().max_by_key(|row| row.len())?;
        let edges: Vec<_> = fullest.iter().map(|(shape, _)| shape.right_edge).collect();
        let mut grid = Grid::default();
        // By column, the row in which its latest cell starts.
        let mut tops = HashMap::new();
        for row in rows {
            let mut cells: Vec<Cell> = Vec::new();
            let mut column = 0;
            let mut spare_columns = edges.len() - row.len();
            for (shape, text) in row {
                let more = more_columns(shape, &edges[column..=column + spare_columns]);
                let (first, width) = (column as u32, 1 + more as u32);
                spare_columns -= more;
                column += 1 + more;

                if shape.joins_above && text.is_blank() {
                    if let Some(above) = tops.get(&first).and_then(|top| grid.cell_mut(*top, first))
                    {
                        above.height += 1;
                    }
                } else if shape.joins_left
                    && text.is_blank()
                    && let Some(left) = cells.last_mut()
                {
                    left.width += width;
                    tops.remove(&first);
                } else {
                    tops.insert(first, grid.rows.len() as u64);
                    cells.push(Cell {
                        width,
                        ..Cell::new(first, text)
                    });
                }
            }
            grid.add_row(cells);
        }
        Some(grid)
    }
}

/// How many columns a cell covers after its first. `edges` are those at which it could end.
fn more_columns(shape: Shape, edges: &[Option<i32>]) -> usize {
    let Some(own) = shape.right_edge else {
        return 0;
    };
    let distance = |index: usize| edges[index].map_or(u32::MAX, |edge| edge.abs_diff(own));
    let after = edges.partition_point(|edge| *edge < Some(own));
    let after = after.min(edges.len() - 1);
    if after > 0 && distance(after - 1) <= distance(after) {
        after - 1
    } else {
        after
    }
}
