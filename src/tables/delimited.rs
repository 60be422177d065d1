//! The rows of a CSV or TSV file. `csv-nose` works out its dialect.

use std::{
    io::{self, Cursor, Read},
    iter,
};

use csv_nose::{Quote, Sniffer};

use crate::{
    base::limits,
    contract::results::SkippedReason,
    text::{Fault, Row},
};

/// A row that is added after the last. If it does not come out as a row, a quote was left open.
const END: &str = "\u{0}";

/// How a file separates its cells and its rows.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    pub is_quoted: bool,
    pub line_end: csv::Terminator,
}

/// The rows of a file, read as its text comes.
struct Rows<T> {
    reader: csv::Reader<Joined<T>>,
    record: csv::StringRecord,
    breaks_in_cells: u64,
    /// The number of the last row.
    number: u64,
}

impl Dialect {
    /// `sample` is the start of the text. `delimiter` is given when the file's name promises one.
    pub fn sniff(sample: &str, delimiter: Option<u8>) -> Self {
        let dialect = Sniffer::new()
            .sniff_bytes(sniffed_part(sample).as_bytes())
            .ok()
            .map(|found| found.dialect);
        let sniffed = dialect
            .as_ref()
            .map(|dialect| dialect.delimiter)
            .filter(|byte| b",;\t|".contains(byte));
        let delimiter = delimiter.or(sniffed).unwrap_or(b',');
        // Many programs write tabs with no quoting, and there a quotation mark is just a character.
        let is_quoted =
            delimiter != b'\t' || dialect.is_none_or(|dialect| dialect.quote == Quote::Some(b'"'));
        Self {
            delimiter,
            is_quoted,
            line_end: csv::Terminator::Any(b'\n'),
        }
    }
}

/// The rows in `texts`, which follow each other in the file.
pub fn rows(
    texts: impl Iterator<Item = Result<String, Fault>>,
    dialect: Dialect,
) -> impl Iterator<Item = Result<Row, Fault>> {
    let texts = texts.chain([Ok(format!("\n{END}\n"))]);
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(dialect.delimiter)
        .quoting(dialect.is_quoted)
        .terminator(dialect.line_end)
        .from_reader(Joined {
            texts,
            current: Cursor::default(),
            row_bytes: 0,
        });
    let mut rows = Rows {
        reader,
        record: csv::StringRecord::new(),
        breaks_in_cells: 0,
        number: 0,
    };
    iter::from_fn(move || rows.next().transpose()).fuse()
}

impl<T: Iterator<Item = Result<String, Fault>>> Rows<T> {
    fn next(&mut self) -> Result<Option<Row>, Fault> {
        let has_record = self
            .reader
            .read_record(&mut self.record)
            .map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error.into(),
                _ => Fault::damaged("a table"),
            })?;
        self.reader.get_mut().row_bytes = 0;
        let text = self.record.as_slice();
        if self.record.len() > limits::ROW_CELLS {
            let detail = format!(
                "row {} has more cells than the limit of {}",
                self.number + 1,
                limits::ROW_CELLS
            );
            return Err(Fault::new(SkippedReason::TooLarge, detail));
        }
        if !has_record || text == END {
            return Ok(None);
        }
        if text.contains(END) {
            return Err(Fault::unreadable(format!(
                "a quotation mark in row {} is never closed",
                self.number + 1
            )));
        }
        // A spreadsheet counts an empty line as a row, and not a line break inside a cell.
        self.breaks_in_cells += text.matches('\n').count() as u64;
        self.number =
            (self.reader.position().line() - 1 - self.breaks_in_cells).max(self.number + 1);
        Ok(Some(Row::new(self.number, &self.record)))
    }
}

/// The sniffer parses its sample in many ways, so an endless line is left out of that.
fn sniffed_part(sample: &str) -> &str {
    const MOST_BYTES: usize = 1 << 17;
    let start = &sample[..sample.floor_char_boundary(MOST_BYTES)];
    if start.len() == sample.len() {
        sample
    } else {
        start.rsplit_once('\n').map_or(start, |(lines, _)| lines)
    }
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
        self.current
            .read(buffer)
            .inspect(|length| self.row_bytes += length)
    }
}
