//! Tables: reading their rows, finding their header, typing their cells, querying them and writing
//! them.

pub mod delimited;
pub mod header;
pub mod json;
pub mod records;
#[cfg(feature = "query")]
pub mod sql;
pub mod survey;
pub mod types;
pub mod write;

use std::iter;

use delimited::Dialect;
use serde::{Deserialize, Serialize};

use crate::{
    base::media::extension,
    text::{Content, Fault, Origin, Segment, Segments, plain},
};

/// How a call wants its tables read.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct TableOptions {
    /// The header's row, from 1, or 0 for none. Without it the header is looked for.
    pub header: Option<u64>,
    /// Mail gets a column with the names of its attachments. A map's stored rows were made without
    /// it.
    pub lists_attachments: bool,
}

/// The records in a text file. Unless its name says what it is, its first character tells JSON from
/// CSV.
pub fn records_in_text(
    name: &str,
    text: Segments,
    options: TableOptions,
) -> Result<Segments, Fault> {
    let extension = extension(name.trim_end_matches(".gz"));
    let mut text = plain::strictly(text);
    let Some(first) = text.next().transpose()? else {
        return Ok(Box::new(iter::empty()));
    };
    let sample = match &first.content {
        Content::Text(sample) => sample.clone(),
        _ => String::new(),
    };
    let text = Box::new(iter::once(Ok(first)).chain(text));
    let delimiter = match (extension.as_str(), sample.trim_start().chars().next()) {
        ("tsv" | "tab", _) => Some(b'\t'),
        ("csv", _) => None,
        ("jsonl" | "ndjson", _) => return Ok(json::read_lines(text)),
        (_, Some('{')) if json::starts_with_whole_line(&sample) => {
            return Ok(json::read_lines(text));
        }
        (_, Some('[' | '{')) => return json::read_array(text),
        ("" | "txt", _) => None,
        _ => return Err(no_table()),
    };
    let dialect = Dialect::sniff(&sample, delimiter);
    let rows = delimited::rows(plain::texts(text), dialect);
    let records = records::read(rows, Origin::Delimited(dialect.delimiter), options.header)?;
    Ok(Box::new(records.map(|record| record.map(Segment::record))))
}

/// For a file in a format that has no records.
pub fn no_table() -> Fault {
    Fault::unreadable("it is not a table, as CSV, TSV, JSON, JSON Lines, workbooks and mail are")
}
