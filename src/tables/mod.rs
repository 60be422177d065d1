//! Tables: reading their rows, finding their header, and writing them.

pub mod delimited;
pub mod header;
pub mod json;
pub mod records;
pub mod write;

use std::iter;

use delimited::Dialect;

use crate::{
    base::media::extension,
    text::{Content, Fault, Segment, Segments, plain},
};

/// The records in a text file. Unless its name says what it is, its first character tells JSON from
/// CSV.
pub fn records_in_text(name: &str, mut text: Segments) -> Result<Segments, Fault> {
    let Some(first) = text.next().transpose()? else {
        return Ok(Box::new(iter::empty()));
    };
    let sample = if let Content::Text(sample) = &first.content {
        sample.clone()
    } else {
        String::new()
    };
    let text = Box::new(iter::once(Ok(first)).chain(text));
    let opener = sample.trim_start().chars().next();
    match (extension(name.trim_end_matches(".gz")).as_str(), opener) {
        ("tsv" | "tab", _) => read_delimited(text, &sample, Some(b'\t')),
        ("csv", _) => read_delimited(text, &sample, None),
        ("jsonl" | "ndjson", _) | (_, Some('{')) => Ok(json::read_lines(text)),
        (_, Some('[')) => json::read_array(text),
        ("" | "txt", _) => read_delimited(text, &sample, None),
        _ => Err(no_table()),
    }
}

fn read_delimited(text: Segments, sample: &str, delimiter: Option<u8>) -> Result<Segments, Fault> {
    let rows = delimited::rows(plain::texts(text), Dialect::sniff(sample, delimiter));
    Ok(Box::new(
        records::read(rows)?.map(|record| record.map(Segment::record)),
    ))
}

/// For a file in a format that has no records.
pub fn no_table() -> Fault {
    Fault::unreadable("each: \"row\" reads only CSV, TSV, JSON, JSON Lines, workbooks and mail")
}
