//! Rows become records here: the header is found, and each later row gets its names.

use std::sync::Arc;

use super::header;
use crate::text::{Fault, Header, Record, Row};

/// The records of one table. Empty rows, and any title above the header, are left out.
pub fn read(
    rows: impl Iterator<Item = Result<Row, Fault>>,
) -> Result<impl Iterator<Item = Result<Record, Fault>>, Fault> {
    let mut rows = rows.filter_map(|row| row.map(without_empty_end).transpose());
    let mut sample: Vec<Row> = rows
        .by_ref()
        .take(header::SAMPLED_ROWS)
        .collect::<Result<_, _>>()?;
    let index = header::position(&sample);
    let names = sample
        .drain(..sample.len().min(index + 1))
        .next_back()
        .unwrap_or_default();
    let below_title = (index > 0).then_some(names.number);
    let header = Arc::new(Header {
        names: header::distinct_names(&names),
        below_title,
    });
    let rows = sample.into_iter().map(Ok).chain(rows);
    Ok(rows.map(move |row| {
        Ok(Record {
            header: header.clone(),
            row: row?,
        })
    }))
}

/// None if all of it is empty.
fn without_empty_end(mut row: Row) -> Option<Row> {
    row.trim_end();
    (row.width() > 0).then_some(row)
}
