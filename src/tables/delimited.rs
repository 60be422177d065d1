//! The records of a CSV or TSV file. `csv-nose` works out its dialect.

use std::{
    io::{self, Cursor, Read},
    iter,
};

use csv_nose::{Quote, Sniffer};

use super::records;
use crate::{
    base::limits,
    contract::results::SkippedReason,
    text::{Fault, Segments, plain},
};

/// A row that is added after the last. If it does not come out as a row, a quote was left open.
const END: &str = "\u{0}";

/// `sample` is the start of the text. `delimiter` is given when the file's name promises one.
pub fn read(text: Segments, sample: &str, delimiter: Option<u8>) -> Segments {
    let dialect = Sniffer::new().sniff_bytes(sniffed_part(sample).as_bytes()).ok().map(|found| found.dialect);
    let sniffed = dialect.as_ref().map(|dialect| dialect.delimiter).filter(|byte| b",;\t|".contains(byte));
    let delimiter = delimiter.or(sniffed).unwrap_or(b',');
    // Many programs write tabs with no quoting, and there a quotation mark is just a character.
    let is_quoted = delimiter != b'\t' || dialect.is_none_or(|dialect| dialect.quote == Quote::Some(b'"'));
    let texts = plain::texts(text).chain([Ok(format!("\n{END}\n"))]);
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .quoting(is_quoted)
        .terminator(csv::Terminator::Any(b'\n'))
        .from_reader(Joined { texts, current: Cursor::default(), row_bytes: 0 });

    let mut record = csv::StringRecord::new();
    let mut breaks_in_cells = 0;
    let mut row = 0;
    let mut next = move || {
        let has_record = reader.read_record(&mut record).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            _ => Fault::damaged("a table"),
        })?;
        reader.get_mut().row_bytes = 0;
        if record.len() > limits::ROW_CELLS {
            let detail = format!("row {} has more cells than the limit of {}", row + 1, limits::ROW_CELLS);
            return Err(Fault::new(SkippedReason::TooLarge, detail));
        }
        if !has_record || record.as_slice() == END {
            return Ok(None);
        }
        if record.as_slice().contains(END) {
            return Err(Fault::unreadable(format!("a quotation mark in row {} is never closed", row + 1)));
        }
        // A spreadsheet counts an empty line as a row, and not a line break inside a cell.
        breaks_in_cells += record.as_slice().matches('\n').count() as u64;
        row = reader.position().line() - 1 - breaks_in_cells;
        Ok(Some(records::Row { number: row, cells: record.iter().map(str::to_owned).collect(), numbers: Vec::new() }))
    };
    match records::read(iter::from_fn(move || next().transpose()).fuse(), None) {
        Ok(records) => Box::new(records),
        Err(fault) => Box::new(iter::once(Err(fault))),
    }
}

/// The sniffer parses its sample in many ways, so an endless line is left out of that.
fn sniffed_part(sample: &str) -> &str {
    const MOST_BYTES: usize = 1 << 17;
    let start = &sample[..sample.floor_char_boundary(MOST_BYTES)];
    if start.len() == sample.len() { sample } else { start.rsplit_once('\n').map_or(start, |(lines, _)| lines) }
}

/// A series of texts, read as one.
struct Joined<T> {
    texts: T,
    current: Cursor<String>,
    /// What was read since the last whole row.
    row_bytes: usize,
}

impl<T: Iterator<Item = Result<String, Fault>>> Read for Joined<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Some(text) = self.texts.next() else { break };
            self.current = Cursor::new(text.map_err(io::Error::other)?);
        }
        if self.row_bytes > limits::LINE_BYTES {
            return Err(io::Error::other(Fault::too_large(
                "a row, or a quotation that is never closed,",
                limits::LINE_BYTES,
            )));
        }
        self.current.read(buffer).inspect(|length| self.row_bytes += length)
    }
}
