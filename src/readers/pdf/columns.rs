//! Places each cell of a table by its position, so that an empty cell does not move an amount under
//! another heading.

use super::fragments::{Fragment, WIDE_SPACE};
use crate::text::numbers::is_amount;

/// A heading is believed if one of the next so many rows has amounts that stand under it.
const ROWS_AHEAD: usize = 5;
/// In a table with no heading, the columns are gathered from this many rows.
const GATHERED_ROWS: usize = 60;
/// A heading stops applying after this many lines in a row that it does not fit, which may be a new
/// page's letterhead.
const HEADING_REACH: usize = 30;
/// Fewer lines than this that it does not fit are those of a long cell.
const WRAPPED_LINES: usize = 3;

type Row<'a> = &'a [Fragment];

/// The left and the right of a column.
type Span = (f64, f64);

#[derive(Default)]
pub struct Columns {
    /// Those of the last row that named columns of amounts. They hold on later pages too.
    heading: Vec<Span>,
    unplaced_lines: usize,
    /// Those of the rows just above, for a table with no such heading.
    nearby: Vec<Span>,
}

impl Columns {
    /// The cells of `row` in order, each with its column. Two cells may share one.
    pub fn place(&mut self, row: Row, below: &[Vec<Fragment>]) -> Vec<(Fragment, usize)> {
        let is_in_table = self.unplaced_lines < WRAPPED_LINES;
        let columns = under(row, &self.heading);
        let is_lined_up = columns
            .as_ref()
            .is_some_and(|columns| columns.windows(2).all(|pair| pair[0] < pair[1]));
        // The second line of a heading, or of a row, is no new heading.
        let goes_on = is_in_table && is_lined_up && row.len() < self.heading.len();
        if !goes_on && let Some((names, heading)) = heading_in(row, below) {
            self.heading = heading;
            self.unplaced_lines = 0;
            let columns =
                under(&names, &self.heading).unwrap_or_else(|| (0..names.len()).collect());
            return names.into_iter().zip(columns).collect();
        }

        // A lone line of text needs no column, and a row of text alone is the table's only inside
        // it.
        let cells = if row.len() > 1 {
            parted_by(row, &self.heading, WIDE_SPACE)
        } else {
            row.to_vec()
        };
        let has_amount = cells.iter().any(|cell| is_amount(&cell.text));
        let belongs = if row.len() > 1 {
            has_amount || is_in_table && is_lined_up
        } else {
            has_amount && is_in_table
        };
        if let Some(columns) = under(&cells, &self.heading)
            && belongs
        {
            self.unplaced_lines = 0;
            return cells.into_iter().zip(columns).collect();
        }
        self.unplaced_lines += 1;
        if self.unplaced_lines > HEADING_REACH {
            self.heading.clear();
        }
        row.iter()
            .cloned()
            .zip(self.place_nearby(row, below))
            .collect()
    }

    /// Whether the last line was a table's row.
    pub fn is_in_table(&self) -> bool {
        !self.nearby.is_empty() || !self.heading.is_empty() && self.unplaced_lines == 0
    }

    /// A row keeps the columns above if it lines up with them. Otherwise it and the rows below set
    /// new ones.
    fn place_nearby(&mut self, row: Row, below: &[Vec<Fragment>]) -> Vec<usize> {
        if let [line] = row {
            // A line that wraps within its cell does not end the table.
            if self
                .nearby
                .iter()
                .filter(|span| overlaps(line, span))
                .count()
                != 1
            {
                self.nearby.clear();
            }
            return vec![0];
        }
        if let Some(columns) = lined_up(row, &self.nearby) {
            return columns;
        }
        self.nearby = gathered(row, below);
        lined_up(row, &self.nearby).unwrap_or_else(|| (0..row.len()).collect())
    }
}

/// The names in `row` and the columns that they make, if it is words alone and amounts below fit
/// them.
fn heading_in(row: Row, below: &[Vec<Fragment>]) -> Option<(Vec<Fragment>, Vec<Span>)> {
    if row.len() < 2 || !row.iter().all(is_name) {
        return None;
    }
    let has_amounts =
        |next: &&Vec<Fragment>| next.len() > 1 && next.iter().any(|cell| is_amount(&cell.text));
    let rows: Vec<&Vec<Fragment>> = below.iter().take(ROWS_AHEAD).filter(has_amounts).collect();
    let mut names = row.to_vec();
    for next in &rows {
        names = parted_by(&names, &next.iter().map(span).collect::<Vec<_>>(), 0.0);
    }
    let mut spans: Vec<Span> = names.iter().map(span).collect();
    let first = rows.first()?;
    // Two words side by side are often no heading, so an amount must stand right under the second.
    if names.len() == 2
        && !first
            .iter()
            .any(|cell| is_amount(&cell.text) && touches(cell, &spans[1]))
    {
        return None;
    }
    under(first, &spans)?;

    // A column of text may have no name, as the corner above the rows' labels has none.
    for next in &rows {
        let Some(columns) = under(next, &spans) else {
            continue;
        };
        for (cell, column) in next.iter().zip(&columns) {
            let shares_column = columns.iter().filter(|other| *other == column).count() > 1;
            let is_text = cell.text.contains(char::is_alphanumeric) && !is_amount(&cell.text);
            if shares_column && is_text && !spans.iter().any(|span| touches(cell, span)) {
                spans.insert(
                    spans.partition_point(|(left, _)| *left < cell.left),
                    span(cell),
                );
            }
        }
    }
    Some((names, spans))
}

/// A word may have one digit, as in "Q1".
fn is_name(cell: &Fragment) -> bool {
    cell.text.matches(char::is_numeric).count()
        <= usize::from(cell.text.contains(char::is_alphabetic))
}

/// The cells of `row`, cut at each space of this `width` whose two sides stand at different ones of
/// `spans`.
fn parted_by(row: Row, spans: &[Span], width: f64) -> Vec<Fragment> {
    let are_apart = |a: &Fragment, b: &Fragment| {
        let left = spans.iter().rposition(|span| touches(a, span));
        let right = spans.iter().position(|span| touches(b, span));
        left.zip(right).is_some_and(|(left, right)| left < right)
    };
    row.iter()
        .flat_map(|cell| cell.split(width, are_apart))
        .collect()
}

/// The column of each cell under a heading. None if two amounts would share one.
fn under(row: Row, heading: &[Span]) -> Option<Vec<usize>> {
    if heading.is_empty() {
        return None;
    }
    let mut columns = Vec::<usize>::new();
    for (index, cell) in row.iter().enumerate() {
        let taken = columns.last().copied();
        let column = column_under(cell, heading, taken).max(taken.unwrap_or(0));
        if taken == Some(column) && is_amount(&cell.text) && is_amount(&row[index - 1].text) {
            return None;
        }
        // A currency's sign that is set apart goes with its amount.
        if index > 0
            && is_amount(&cell.text)
            && row[index - 1]
                .text
                .chars()
                .all(|sign| "$€£¥".contains(sign))
        {
            columns[index - 1] = column;
        }
        columns.push(column);
    }
    Some(columns)
}

/// `taken` is the column of the cell before it.
fn column_under(cell: &Fragment, heading: &[Span], taken: Option<usize>) -> usize {
    let is_over = |span: &Span| touches(cell, span);
    let has_amount = is_amount(&cell.text);
    // Text starts under its heading, and an amount ends under it.
    let over = if has_amount {
        heading.iter().rposition(is_over)
    } else {
        heading.iter().position(is_over)
    };
    if let Some(over) = over {
        return over;
    }
    let next = heading.partition_point(|(left, _)| *left < cell.left);
    let Some(previous) = next.checked_sub(1) else {
        return 0;
    };
    let Some((next_left, _)) = heading.get(next) else {
        return previous;
    };
    let is_nearer_to_next = next_left - cell.right < cell.left - heading[previous].1;
    // An amount is flush right, so a heading that it does not touch is to its left.
    let takes_next = is_nearer_to_next && (!has_amount || taken >= Some(previous));
    if takes_next { next } else { previous }
}

/// The cells of `row`, and those of the next rows of the table that stand where it has none.
fn gathered(row: Row, below: &[Vec<Fragment>]) -> Vec<Span> {
    let mut spans: Vec<Span> = row.iter().map(span).collect();
    let mut baseline = row[0].baseline;
    for next in below.iter().take(GATHERED_ROWS) {
        let (old, new): (Vec<Fragment>, Vec<Fragment>) = next
            .iter()
            .cloned()
            .partition(|cell| spans.iter().any(|span| overlaps(cell, span)));
        let is_wrapped_line =
            next.len() == 1 && spans.iter().filter(|span| overlaps(&next[0], span)).count() == 1;
        let is_same_table = is_wrapped_line
            || next.len() > 1 && old.len() >= new.len() && lined_up(&old, &spans).is_some();
        if !is_same_table || next[0].baseline - baseline > 3.0 * next[0].size {
            break;
        }
        baseline = next[0].baseline;
        spans.extend(new.iter().map(span));
        spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    spans
}

/// A column of its own for each cell. None if a cell is in none of them.
fn lined_up(row: Row, spans: &[Span]) -> Option<Vec<usize>> {
    let mut columns = Vec::new();
    let mut next = 0;
    for cell in row {
        let touched = spans[next..].iter().position(|span| touches(cell, span));
        next += touched.or_else(|| spans[next..].iter().position(|span| overlaps(cell, span)))? + 1;
        columns.push(next - 1);
    }
    Some(columns)
}

fn span(cell: &Fragment) -> Span {
    (cell.left, cell.right)
}

fn touches(cell: &Fragment, (left, right): &Span) -> bool {
    cell.left < *right && *left < cell.right
}

/// Within about a letter.
fn overlaps(cell: &Fragment, (left, right): &Span) -> bool {
    cell.left < right + cell.size && *left < cell.right + cell.size
}
