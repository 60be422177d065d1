//! Writes rows of cells as CSV or XLSX. Text that a spreadsheet would run as a formula stays text.

#[cfg(feature = "documents")]
mod xlsx;

use std::io::{self, Write};

use serde_json::Value;

use super::types::number;
use crate::{
    contract::error::{Error, Result},
    text::{Origin, Record, numbers},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Csv,
    #[cfg(feature = "documents")]
    Xlsx,
}

#[derive(Clone)]
pub enum Cell {
    Text(String),
    /// As it was written, such as `-5.20`.
    Number(String),
}

pub type Rows<'a> = &'a mut dyn Iterator<Item = Result<Vec<Cell>>>;

impl Format {
    /// By the extension of `path`.
    pub fn of(path: &str) -> Result<Self> {
        match path
            .rsplit('.')
            .next()
            .map(str::to_ascii_lowercase)
            .as_deref()
        {
            Some("csv") => Ok(Self::Csv),
            #[cfg(feature = "documents")]
            Some("xlsx") => Ok(Self::Xlsx),
            _ if cfg!(feature = "documents") => Err(Error::invalid_arguments(
                "table: the name must end in .csv or .xlsx",
            )),
            _ => Err(Error::invalid_arguments(
                "table: the name must end in .csv, since this build lacks the documents feature",
            )),
        }
    }

    /// Gives how many cells were too long for the format, and were cut.
    pub fn write(self, file: &mut dyn Write, rows: Rows) -> io::Result<usize> {
        match self {
            Self::Csv => {
                // Without a BOM, Excel does not read it as UTF-8.
                file.write_all("\u{FEFF}".as_bytes())?;
                write_csv(file, rows, csv::Terminator::CRLF).map(|()| 0)
            }
            #[cfg(feature = "documents")]
            Self::Xlsx => xlsx::write(file, rows),
        }
    }
}

impl Cell {
    /// Null is an empty cell, and an array or an object is its JSON.
    pub fn of_json(value: &Value) -> Self {
        match value {
            Value::Null => Self::Text(String::new()),
            Value::String(text) => Self::Text(text.clone()),
            Value::Number(number) => Self::Number(number.to_string()),
            other => Self::Text(other.to_string()),
        }
    }

    /// The cell of `record` that shows `text`. What its file held as text stays as it was.
    pub fn of_record(record: &Record, column: usize, text: &str) -> Self {
        match (record.row.stored_number(column), record.header.origin) {
            (Some(number), _) if column < record.header.names.len() => {
                Self::Number(number.to_string())
            }
            (_, Origin::Typed | Origin::Messages) => Self::Text(text.to_owned()),
            // Where semicolons part the cells, 15.000 may be fifteen thousand.
            (_, Origin::Delimited(b';'))
                if number::read(text).is_some_and(|number| number.is_ambiguous()) =>
            {
                Self::Text(text.to_owned())
            }
            _ => Self::guess(text),
        }
    }

    /// Whether it is a number with decimals, in any usual spelling such as `4.50` or `€1.234,50`.
    pub fn has_fraction(&self) -> bool {
        let (Self::Text(text) | Self::Number(text)) = self;
        numbers::has_fraction(text)
    }

    /// A number if a spreadsheet would give it back unchanged, and otherwise text.
    pub fn guess(text: &str) -> Self {
        if numbers::is_plain(text) {
            Self::Number(text.to_owned())
        } else {
            Self::Text(text.to_owned())
        }
    }
}

/// With no BOM.
pub fn write_csv(file: &mut dyn Write, rows: Rows, line_end: csv::Terminator) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new()
        .terminator(line_end)
        .from_writer(file);
    for row in rows {
        writer.write_record(row.map_err(io::Error::other)?.into_iter().map(in_csv))?;
    }
    writer.flush()
}

/// Text that a spreadsheet would run as a formula gets an apostrophe.
fn in_csv(cell: Cell) -> String {
    match cell {
        Cell::Text(text)
            if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_signed_amount(&text) =>
        {
            format!("'{text}")
        }
        Cell::Text(text) | Cell::Number(text) => text,
    }
}

fn is_signed_amount(text: &str) -> bool {
    let Some(amount) = text.strip_prefix('-') else {
        return false;
    };
    !amount.is_empty()
        && amount
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b".,".contains(&byte))
}
