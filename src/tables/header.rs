//! Finds a table's header among its first rows, and makes names of it.

use std::{collections::HashSet, ops::Range};

use crate::{
    base::strings,
    text::{Header, Row},
};

/// The header is looked for among this many rows.
pub const SAMPLED_ROWS: usize = 30;

/// The shape of a row in a format that can merge cells.
pub struct Spans {
    /// From 0.
    pub index: u64,
    /// The columns that each filled cell covers. There is at least one such cell.
    pub cells: Vec<Range<u32>>,
}

/// The header's index in `rows`, none of which is empty.
/// A title above it is narrower than the table. It is also much emptier, or has an empty row under
/// it.
pub fn position(rows: &[Row]) -> usize {
    let usual = usual_width(rows);
    if usual == 1 {
        return position_in_one_column(rows);
    }
    let first_wide = rows
        .iter()
        .position(|row| row.width() >= usual)
        .unwrap_or(0);
    if first_wide > 0
        && has_gap_above(rows, first_wide)
        && rows[first_wide]
            .cells()
            .all(|cell| cell.parse::<f64>().is_err())
    {
        return first_wide;
    }
    rows[..first_wide]
        .iter()
        .position(|row| 2 * filled_cells(row) > usual)
        .unwrap_or(first_wide)
}

/// With one column, width tells nothing. Only a mark or an empty row sets a line apart from the
/// header.
fn position_in_one_column(rows: &[Row]) -> usize {
    let first = rows.iter().take_while(|row| is_remark(row)).count() % rows.len();
    let is_title =
        rows.len() > first + 2 && has_gap_above(rows, first + 1) && !has_gap_above(rows, first + 2);
    first + usize::from(is_title && rows[first].width() == 1)
}

fn is_remark(row: &Row) -> bool {
    ["sep=", "# ", "```"]
        .iter()
        .any(|mark| row.cell(0).starts_with(mark))
}

fn usual_width(rows: &[Row]) -> usize {
    let widths = rows.iter().map(Row::width);
    let usual = widths.clone().max_by_key(|width| {
        (
            widths.clone().filter(|other| other == width).count(),
            *width,
        )
    });
    usual.unwrap_or(0)
}

fn filled_cells(row: &Row) -> usize {
    row.cells().filter(|cell| !cell.trim().is_empty()).count()
}

fn has_gap_above(rows: &[Row], index: usize) -> bool {
    rows.get(index)
        .is_some_and(|row| row.number > rows[index - 1].number + 1)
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

/// Two rows of a header as one: "Exports" above "Euros" is "Exports, Euros".
pub fn join(upper: &Row, lower: &Row) -> Row {
    let mut joined = Row::default();
    joined.number = lower.number;
    for column in 0..upper.width().max(lower.width()) {
        match (upper.cell(column), lower.cell(column)) {
            (name, below) if name.ends_with(below) => joined.push(name),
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
