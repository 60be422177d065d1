//! Writes rows of cells as CSV or XLSX. Text that a spreadsheet would run as a formula stays text.

use std::io::{self, Write};

use crate::contract::error::{Error, Result};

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
    pub fn of(path: &str) -> Result<Self> {
        match path.rsplit('.').next().map(str::to_ascii_lowercase).as_deref() {
            Some("csv") => Ok(Self::Csv),
            #[cfg(feature = "documents")]
            Some("xlsx") => Ok(Self::Xlsx),
            _ if cfg!(feature = "documents") => {
                Err(Error::invalid_arguments("table: the name must end in .csv or .xlsx"))
            }
            _ => Err(Error::invalid_arguments(
                "table: the name must end in .csv, since this build lacks the documents feature",
            )),
        }
    }

    /// Gives how many cells were too long for the format, and were cut.
    pub fn write(self, file: &mut dyn Write, rows: Rows) -> io::Result<usize> {
        match self {
            Self::Csv => write_csv(file, rows).map(|()| 0),
            #[cfg(feature = "documents")]
            Self::Xlsx => write_xlsx(file, rows),
        }
    }
}

impl Cell {
    /// A number only if a spreadsheet would give it back unchanged: not `007`, and not an id of 16 digits.
    pub fn guess(text: &str) -> Self {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        let are_digits = [whole, fraction]
            .iter()
            .all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()));
        let is_number =
            are_digits && (whole == "0" || !whole.starts_with('0')) && unsigned.replace('.', "").len() <= 15;
        if is_number { Self::Number(text.to_owned()) } else { Self::Text(text.to_owned()) }
    }
}

fn write_csv(file: &mut dyn Write, rows: Rows) -> io::Result<()> {
    // Without a BOM, Excel does not read it as UTF-8.
    file.write_all("\u{FEFF}".as_bytes())?;
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(file);
    let is_signed_amount = |text: &str| {
        text.len() > 1
            && text.starts_with('-')
            && text[1..].bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte))
    };
    let written = |cell| match cell {
        Cell::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_signed_amount(&text) => {
            format!("'{text}")
        }
        Cell::Text(text) | Cell::Number(text) => text,
    };
    for row in rows {
        writer.write_record(row.map_err(io::Error::other)?.into_iter().map(written))?;
    }
    writer.flush()
}

#[cfg(feature = "documents")]
fn write_xlsx(file: &mut dyn Write, rows: Rows) -> io::Result<usize> {
    const CELL_CHARACTERS: usize = 32_767;
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let bold = rust_xlsxwriter::Format::new().set_bold();
    let mut cut_cells = 0;
    let sheet = workbook.add_worksheet_with_constant_memory().map_err(io::Error::other)?;
    sheet.set_freeze_panes(1, 0).map_err(io::Error::other)?;
    for (row, cells) in (0..).zip(rows) {
        for (column, cell) in (0..=u16::MAX).zip(cells.map_err(io::Error::other)?) {
            let written = match cell {
                Cell::Number(number) => sheet.write_number(row, column, number.parse().unwrap_or(f64::NAN)),
                Cell::Text(name) if row == 0 => {
                    let width = name.chars().count().clamp(18, 40) as f64;
                    sheet
                        .set_column_width(column, width)
                        .and_then(|sheet| sheet.write_string_with_format(row, column, name, &bold))
                }
                Cell::Text(mut text) => {
                    if let Some((end, _)) = text.char_indices().nth(CELL_CHARACTERS) {
                        text.truncate(end);
                        cut_cells += 1;
                    }
                    sheet.write_string(row, column, text)
                }
            };
            written.map_err(io::Error::other)?;
        }
    }
    file.write_all(&workbook.save_to_buffer().map_err(io::Error::other)?)?;
    Ok(cut_cells)
}
