//! Rows become records here: the header is found, and each later row gets its names.

use std::sync::Arc;

use super::header::{self, Found};
use crate::text::{Fault, Header, HeaderRows, Origin, Record, Row};

/// The records of one table. Empty rows, and anything above the header, are left out.
/// `header_row` is the caller's word for where the header is, with 0 for none.
pub fn read(
    rows: impl Iterator<Item = Result<Row, Fault>>,
    origin: Origin,
    header_row: Option<u64>,
) -> Result<impl Iterator<Item = Result<Record, Fault>>, Fault> {
    let mut rows = rows
        .filter_map(|row| row.map(without_empty_end).transpose())
        .peekable();
    if let Some(number) = header_row {
        while rows
            .next_if(|row| row.as_ref().is_ok_and(|row| row.number < number))
            .is_some()
        {}
    }
    let mut sample: Vec<Row> = rows
        .by_ref()
        .take(header::SAMPLED_ROWS)
        .collect::<Result<_, _>>()?;
    let found = match header_row {
        None => header::find(&sample),
        Some(0) => Found::none(0),
        Some(number) if sample.first().is_some_and(|first| first.number == number) => {
            Found::one(&sample, 0)
        }
        Some(number) => {
            return Err(Fault::unreadable(format!(
                "its row {number}, which header names, is empty"
            )));
        }
    };
    sample.drain(..found.first_record);
    let names = match &found.names {
        Some(names) => header::distinct_names(names),
        None => (0..sample.iter().map(Row::width).max().unwrap_or(0))
            .map(Header::numbered)
            .collect(),
    };
    let rows_taken = if header_row.is_some() {
        HeaderRows::Expected
    } else {
        found.rows
    };
    let header = Arc::new(Header {
        names,
        rows: rows_taken,
        origin,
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
