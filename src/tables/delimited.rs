//! The rows of a CSV or TSV file. `csv-nose` works out its dialect.
//!
//! The cells are split here and not by a CSV crate, because a stray quotation mark must cost no
//! row. A mark that turns out not to open a cell is read again as an ordinary character.

use std::{borrow::Cow, iter};

use csv_nose::{Quote, Sniffer};
use memchr::{memchr, memchr2};

use crate::{
    base::limits,
    contract::results::SkippedReason,
    text::{Fault, Row},
};

/// How a file separates its cells.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    pub is_quoted: bool,
}

/// The rows of a file, read as its text comes.
struct Rows<T> {
    texts: T,
    dialect: Dialect,
    /// It starts with the next row at `start`.
    buffer: String,
    start: usize,
    /// The buffer holds all that is left of the file.
    is_last: bool,
    /// The number of the last row. A spreadsheet counts an empty line as a row, and not a line
    /// break inside a cell.
    number: u64,
    /// The last row that stood on one line, which shows what a row looks like.
    model: Shape,
}

/// How many cells a row has, and which of the first 64 are figures.
#[derive(Clone, Copy, Default, PartialEq)]
struct Shape {
    width: usize,
    figures: u64,
}

/// The text at hand ends before the row does.
struct NeedsMore;

impl Dialect {
    /// `sample` is the start of the text. `delimiter` is given when the file's name promises one.
    pub fn sniff(sample: &str, delimiter: Option<u8>) -> Self {
        let found = Sniffer::new()
            .sniff_bytes(sniffed_part(sample).as_bytes())
            .ok();
        let dialect = found.map(|found| found.dialect);
        // Excel takes the delimiter from such a first line.
        let stated = sample
            .strip_prefix("sep=")
            .and_then(|rest| rest.bytes().next());
        let mut known = stated
            .into_iter()
            .chain(dialect.as_ref().map(|dialect| dialect.delimiter));
        let delimiter = delimiter
            .or(known.find(|byte| b",;\t|".contains(byte)))
            .unwrap_or(b',');
        // Many programs write tabs with no quoting, and there a quotation mark is just a character.
        let is_quoted =
            delimiter != b'\t' || dialect.is_none_or(|dialect| dialect.quote == Quote::Some(b'"'));
        Self {
            delimiter,
            is_quoted,
        }
    }

    /// The row that `text` starts with, and its length with its line end.
    /// `is_last` says that no more text will come, so that a mark which is still open was a stray
    /// one.
    fn split(self, text: &str, is_last: bool, model: Shape) -> Result<(Row, usize), NeedsMore> {
        let bytes = text.as_bytes();
        let line = memchr(b'\n', bytes).unwrap_or(text.len());
        let mut row = Row::with_room(0, line, model.width);
        let mut at = 0;
        loop {
            let end = match self.quoted_cell(&text[at..], is_last)? {
                Some((cell, length)) => {
                    row.push(&cell);
                    at + length
                }
                None => {
                    let length =
                        memchr2(self.delimiter, b'\n', &bytes[at..]).unwrap_or(text.len() - at);
                    row.push(&text[at..at + length]);
                    at + length
                }
            };
            match bytes.get(end) {
                Some(b'\n') => return Ok((row, end + 1)),
                Some(_) if row.width() <= limits::ROW_CELLS => at = end + 1,
                None if !is_last => return Err(NeedsMore),
                _ => return Ok((row, end)),
            }
        }
    }

    /// The quoted cell that `text` starts with, and its length. None if it starts with no mark, or
    /// with a stray one.
    fn quoted_cell(
        self,
        text: &str,
        is_last: bool,
    ) -> Result<Option<(Cow<'_, str>, usize)>, NeedsMore> {
        let bytes = text.as_bytes();
        let opening = spaces(bytes);
        if !self.is_quoted || bytes.get(opening) != Some(&b'"') {
            return Ok(None);
        }
        let mut at = opening + 1;
        let mut has_doubled = false;
        while let Some(distance) = memchr(b'"', &bytes[at..]) {
            let mark = at + distance;
            if bytes.get(mark + 1) == Some(&b'"') {
                has_doubled = true;
                at = mark + 2;
                continue;
            }
            let end = mark + 1 + spaces(&bytes[mark + 1..]);
            if bytes
                .get(end)
                .is_some_and(|next| *next != self.delimiter && *next != b'\n')
            {
                return Ok(None);
            }
            let cell = &text[opening + 1..mark];
            return Ok(Some((
                if has_doubled {
                    cell.replace("\"\"", "\"").into()
                } else {
                    cell.into()
                },
                end,
            )));
        }
        if is_last { Ok(None) } else { Err(NeedsMore) }
    }

    /// Whether most lines of `text` have a delimiter.
    fn has_rows(self, text: &str) -> bool {
        let delimiter = char::from(self.delimiter);
        let rows = text.lines().filter(|line| line.contains(delimiter)).count();
        2 * rows > text.lines().count()
    }

    /// Whether the lines of what looks like one row are each a row like `model`, as between two
    /// stray marks.
    fn are_rows(self, lines: &str, model: Shape) -> bool {
        let shape_of = |line: &str| {
            self.split(line, true, model)
                .map(|(row, _)| Shape::of(&row))
                .ok()
        };
        model.figures != 0
            && model.width > 1
            && lines.lines().all(|line| shape_of(line) == Some(model))
    }
}

impl Shape {
    fn of(row: &Row) -> Self {
        let mut figures = 0;
        for (column, cell) in row.cells().take(64).enumerate() {
            figures |= u64::from(cell.as_bytes().last().is_some_and(u8::is_ascii_digit)) << column;
        }
        Self {
            width: row.width(),
            figures,
        }
    }
}

/// The rows in `texts`, which follow each other in the file and end their lines with `\n`.
pub fn rows(
    texts: impl Iterator<Item = Result<String, Fault>>,
    dialect: Dialect,
) -> impl Iterator<Item = Result<Row, Fault>> {
    let mut rows = Some(Rows {
        texts,
        dialect,
        buffer: String::new(),
        start: 0,
        is_last: false,
        number: 0,
        model: Shape::default(),
    });
    iter::from_fn(move || {
        rows.as_mut()?
            .next()
            .inspect_err(|_| rows = None)
            .transpose()
    })
}

impl<T: Iterator<Item = Result<String, Fault>>> Rows<T> {
    fn next(&mut self) -> Result<Option<Row>, Fault> {
        loop {
            let rest = &self.buffer[self.start..];
            if rest.is_empty() && self.is_last {
                return Ok(None);
            }
            let first_line = memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |end| end + 1);
            let (mut row, mut length) = match self.dialect.split(rest, self.is_last, self.model) {
                Ok(split) => split,
                Err(NeedsMore) if rest.len() <= limits::LINE_BYTES => {
                    self.read_more()?;
                    continue;
                }
                // No cell may be that long. If rows follow, the mark was a stray one.
                Err(NeedsMore) if self.dialect.has_rows(rest) => self.split_line(first_line),
                Err(NeedsMore) => (Row::default(), rest.len()),
            };
            if length > first_line && self.dialect.are_rows(&rest[..length], self.model) {
                (row, length) = self.split_line(first_line);
            }
            self.number += 1;
            row.number = self.number;
            check_size(&row, length)?;
            if length <= first_line {
                self.model = Shape::of(&row);
            }
            self.start += length;
            return Ok(Some(row));
        }
    }

    /// The next `length` bytes as one row, whatever marks they leave open.
    fn split_line(&self, length: usize) -> (Row, usize) {
        let line = &self.buffer[self.start..self.start + length];
        self.dialect
            .split(line, true, self.model)
            .unwrap_or((Row::default(), length))
    }

    /// At least doubles the text at hand, so that a long row is not split again for each read.
    fn read_more(&mut self) -> Result<(), Fault> {
        self.buffer.drain(..self.start);
        self.start = 0;
        let wanted = (2 * self.buffer.len()).min(limits::LINE_BYTES);
        while self.buffer.len() <= wanted && !self.is_last {
            match self.texts.next().transpose()? {
                Some(text) if self.buffer.is_empty() => self.buffer = text,
                Some(text) => self.buffer += &text,
                None => self.is_last = true,
            }
        }
        Ok(())
    }
}

/// `length` is that of its text in the file.
fn check_size(row: &Row, length: usize) -> Result<(), Fault> {
    if length > limits::LINE_BYTES {
        return Err(Fault::too_large(
            &format!("row {}", row.number),
            limits::LINE_BYTES,
        ));
    }
    if row.width() > limits::ROW_CELLS {
        let detail = format!(
            "row {} has more cells than the limit of {}",
            row.number,
            limits::ROW_CELLS
        );
        return Err(Fault::new(SkippedReason::TooLarge, detail));
    }
    Ok(())
}

fn spaces(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| **byte == b' ').count()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stray_mark_is_a_character_and_costs_no_row() {
        for (text, expected) in [
            ("a,\"b,\"\"c\"\"\nd\",e\n\nf", "a|b,\"c\"\nd|e;;f"),
            ("a, \"b, c\" ,d", "a|b, c|d"),
            ("\"Big\" sale,2\n24\" pipe,3", "\"Big\" sale|2;24\" pipe|3"),
            ("1,\"Big,2\n3,\"x, y\",4", "1|\"Big|2;3|x, y|4"),
            ("1,\"Big,2\n3,x,4", "1|\"Big|2;3|x|4"),
            ("1,a,5\n2,\"Big,6\n3,24\",7", "1|a|5;2|\"Big|6;3|24\"|7"),
            (
                "1,a,5\n2,\"High St, top\nLeeds, UK\",6",
                "1|a|5;2|High St, top\nLeeds, UK|6",
            ),
        ] {
            // The text may come in pieces of any size.
            for size in [1, 100] {
                let pieces = text
                    .as_bytes()
                    .chunks(size)
                    .map(|piece| Ok(String::from_utf8(piece.to_vec()).unwrap()));
                let rows = rows(
                    pieces,
                    Dialect {
                        delimiter: b',',
                        is_quoted: true,
                    },
                );
                let rows: Vec<String> = rows
                    .map(|row| row.unwrap().cells().collect::<Vec<_>>().join("|"))
                    .collect();
                assert_eq!(rows.join(";"), expected);
            }
        }
    }
}
