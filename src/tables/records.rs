//! Rows of cells become records here: the header is found, and each later row gets its names.

use std::{borrow::Cow, collections::HashSet, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::text::{Content, Fault, Place, Segment};

/// The header is looked for among this many rows.
const SAMPLED_ROWS: usize = 30;

#[derive(Clone)]
pub struct Record {
    pub header: Arc<Header>,
    /// There may be fewer or more than the header has names.
    pub cells: Vec<String>,
    /// The value of each cell that shows a number in another way, such as `19%`, by its column.
    pub numbers: Vec<(u32, f64)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// Each is different, and none is empty.
    pub names: Vec<String>,
    /// The header's row, if rows with text above it were taken for a title.
    pub below_title: Option<u64>,
}

#[derive(Default)]
pub struct Row {
    pub number: u64,
    pub cells: Vec<String>,
    pub numbers: Vec<(u32, f64)>,
}

impl Record {
    /// Each column's name and value. A cell past the end of the header is named by its position.
    pub fn fields(&self) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
        (0..self.cells.len().max(self.header.names.len())).filter_map(|index| {
            let value = self.cells.get(index).map_or("", String::as_str);
            match self.header.names.get(index) {
                Some(name) => Some((name.into(), value)),
                None => (!value.is_empty()).then(|| (unnamed(index).into(), value)),
            }
        })
    }
}

/// The records of one table. Empty rows, and any title above the header, are left out.
pub fn read(
    rows: impl Iterator<Item = Result<Row, Fault>>,
    sheet: Option<Arc<str>>,
) -> Result<impl Iterator<Item = Result<Segment, Fault>>, Fault> {
    let mut rows = rows.filter_map(|row| row.map(without_empty_end).transpose());
    let mut sample: Vec<Row> = rows.by_ref().take(SAMPLED_ROWS).collect::<Result<_, _>>()?;
    let index = header_index(&sample);
    let Row { number: row, cells: names, .. } =
        sample.drain(..sample.len().min(index + 1)).next_back().unwrap_or_default();
    let header = Arc::new(Header { names: distinct(names), below_title: (index > 0).then_some(row) });
    Ok(sample.into_iter().map(Ok).chain(rows).map(move |row| {
        let Row { number: row, cells, numbers } = row?;
        let content = Content::Record(Record { header: header.clone(), cells, numbers });
        Ok(Segment { place: Place::Row { sheet: sheet.clone(), row }, content })
    }))
}

fn without_empty_end(mut row: Row) -> Option<Row> {
    row.cells.truncate(row.cells.iter().rposition(|cell| !cell.trim().is_empty())? + 1);
    Some(row)
}

/// A title is narrower than the table. It is also much emptier, or has an empty row under it.
fn header_index(rows: &[Row]) -> usize {
    let count = |width: usize| rows.iter().filter(|Row { cells, .. }| cells.len() == width).count();
    let usual =
        rows.iter().map(|Row { cells, .. }| cells.len()).max_by_key(|width| (count(*width), *width)).unwrap_or(0);
    let has_gap_above = |index: usize| rows.get(index).is_some_and(|row| row.number > rows[index - 1].number + 1);
    if usual == 1 {
        // With one column, width tells nothing. Only a mark or an empty row sets a line apart from the header.
        let is_remark = |Row { cells, .. }: &&Row| ["sep=", "# ", "```"].iter().any(|mark| cells[0].starts_with(mark));
        let first = rows.iter().take_while(is_remark).count() % rows.len();
        let is_title = rows.len() > first + 2 && has_gap_above(first + 1) && !has_gap_above(first + 2);
        return first + usize::from(is_title && rows[first].cells.len() == 1);
    }
    let first_wide = rows.iter().position(|Row { cells, .. }| cells.len() >= usual).unwrap_or(0);
    let is_full = |Row { cells, .. }: &Row| 2 * cells.iter().filter(|cell| !cell.trim().is_empty()).count() > usual;
    if first_wide > 0
        && has_gap_above(first_wide)
        && rows[first_wide].cells.iter().all(|cell| cell.parse::<f64>().is_err())
    {
        return first_wide;
    }
    rows.iter().take(first_wide).position(is_full).unwrap_or(first_wide)
}

fn distinct(names: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    let name = |(index, name): (usize, String)| match name.split_whitespace().collect::<Vec<_>>().join(" ") {
        name if name.is_empty() => unnamed(index),
        name if seen.insert(name.to_lowercase()) => name,
        name => format!("{name} ({})", unnamed(index)),
    };
    names.into_iter().enumerate().map(name).collect()
}

fn unnamed(index: usize) -> String {
    format!("column {}", index + 1)
}
