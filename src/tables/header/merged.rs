//! In a format that can merge cells, a wide cell above narrow ones shows a header of several rows.

use std::ops::Range;

/// Such a header is looked for among this many rows.
const SAMPLED_ROWS: usize = 30;

/// The shape of a row in a format that can merge cells.
pub struct Spans {
    /// From 0.
    pub index: u64,
    /// The columns that each filled cell covers. There is at least one such cell.
    pub cells: Vec<Range<u32>>,
}

/// The indexes of the rows that make a header with merged cells. It is empty if there is none.
pub fn merged_rows(rows: &[Spans]) -> Range<usize> {
    let left = rows.iter().map(|row| row.cells[0].start).min().unwrap_or(0);
    let Some(start) = rows
        .iter()
        .take(SAMPLED_ROWS)
        .position(|row| !row.is_title(left))
    else {
        return 0..0;
    };
    if rows[start].cells.iter().all(|cell| cell.len() == 1) {
        return 0..0;
    }
    let lower_rows = rows[start..]
        .windows(2)
        .take(3)
        .take_while(|pair| pair[1].subdivides(&pair[0]));
    start..start + 1 + lower_rows.count()
}

impl Spans {
    /// `left` is the table's first column.
    fn is_title(&self, left: u32) -> bool {
        matches!(&self.cells[..], [only] if only.start == left || only.len() == 1)
    }

    /// Whether it names the columns under the wide cells of `upper`, and has nothing under its
    /// other cells.
    fn subdivides(&self, upper: &Self) -> bool {
        self.index == upper.index + 1
            && upper.cells.iter().any(|above| self.count_under(above) > 1)
            && upper
                .cells
                .iter()
                .all(|above| above.len() > 1 || self.count_under(above) == 0)
    }

    fn count_under(&self, above: &Range<u32>) -> usize {
        self.cells
            .iter()
            .filter(|cell| above.contains(&cell.start))
            .count()
    }
}
