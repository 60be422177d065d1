//! Finds a header by the widths of the rows alone, as it must be in a table that holds only text.

use crate::text::Row;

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

pub fn is_remark(row: &Row) -> bool {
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

pub fn filled_cells(row: &Row) -> usize {
    row.cells().filter(|cell| !cell.trim().is_empty()).count()
}

/// Whether an empty row stands above the row at `index`, which is not the first.
pub fn has_gap_above(rows: &[Row], index: usize) -> bool {
    rows.get(index)
        .is_some_and(|row| row.number > rows[index - 1].number + 1)
}
