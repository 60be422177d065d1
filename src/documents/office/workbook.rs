//! A workbook, through `calamine`: each sheet's rows as text, or as records.

use std::{io::Cursor, iter, sync::Arc};

use calamine::{Data, ExcelDateTime, Ods, Reader, SheetType, Xls, XlsError, Xlsx};

use super::package::{COMPOUND_FILE, Package, is_encrypted};
use crate::{
    base::limits,
    documents::{
        Content, Extract, Fault, Place, Shape,
        records::{self, Row},
    },
};

const KIND: &str = "a workbook";
/// In text, a longer run of empty cells is shortened to this.
const MOST_EMPTY_CELLS: usize = 8;

/// A filled cell's row and column, both from 0, and its text.
type Cell = (u64, usize, String);

/// The bytes pick the format, because an `.xlsx` is often saved under the name `.xls`.
pub fn read(bytes: &Arc<Vec<u8>>, extract: &mut Extract) -> Result<(), Fault> {
    let cursor = Cursor::new(bytes.as_slice());
    if bytes.starts_with(COMPOUND_FILE) && !is_encrypted(bytes) {
        let book = Xls::new(cursor).map_err(|error| match error {
            XlsError::Password => Fault::encrypted(),
            _ => Fault::damaged(KIND),
        })?;
        read_ranges(book, extract)
    } else if Package::open(bytes, KIND, limits::EXPANDED_WORKBOOK_BYTES, &extract.pulse)?.has("content.xml") {
        read_ranges(Ods::new(cursor).map_err(damaged)?, extract)
    } else {
        read_cells(Xlsx::new(cursor).map_err(damaged)?, extract)
    }
}

fn damaged<E>(_: E) -> Fault {
    Fault::damaged(KIND)
}

fn worksheets<'a>(book: &impl Reader<Cursor<&'a [u8]>>) -> Vec<String> {
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    sheets.map(|sheet| sheet.name.clone()).collect()
}

fn read_ranges<'a>(mut book: impl Reader<Cursor<&'a [u8]>>, extract: &mut Extract) -> Result<(), Fault> {
    for name in worksheets(&book) {
        let range = book.worksheet_range(&name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        let cells = range
            .used_cells()
            .map(|(row, column, value)| Ok((u64::from(top) + row as u64, left as usize + column, show(value, ""))));
        add_sheet(&name, cells, extract)?;
    }
    Ok(())
}

/// Cell by cell, so that one stray cell in a far corner does not cost the whole rectangle.
fn read_cells(mut book: Xlsx<Cursor<&[u8]>>, extract: &mut Extract) -> Result<(), Fault> {
    for name in worksheets(&book) {
        let mut reader = book.worksheet_cells_reader(&name).map_err(damaged)?;
        let cells = iter::from_fn(|| {
            let cell = reader.next_cell_with_style_id().map_err(damaged).transpose()?;
            Some(cell.map(|(cell, style)| {
                let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
                let (row, column) = cell.get_position();
                let value = Data::from(cell.get_value().clone());
                (row.into(), column as usize, show(&value, format.map_or("", |format| &format.format_code)))
            }))
        });
        add_sheet(&name, cells.fuse(), extract)?;
    }
    Ok(())
}

fn add_sheet(name: &str, cells: impl Iterator<Item = Result<Cell, Fault>>, extract: &mut Extract) -> Result<(), Fault> {
    let sheet = Some(Arc::<str>::from(name));
    let mut rows = rows(cells);
    if extract.options.shape == Shape::Records {
        return records::read(rows, sheet)?
            .try_for_each(|record| record.and_then(|record| extract.push(record.place, record.content)));
    }
    rows.try_for_each(|row| {
        let (row, cells) = row?;
        let runs =
            cells.chunk_by(|a, b| a.is_empty() && b.is_empty()).flat_map(|run| run.iter().take(MOST_EMPTY_CELLS));
        let text = runs.map(|cell| cell.replace('\n', " ")).collect::<Vec<_>>().join(" | ");
        extract.push(Place::Row { sheet: sheet.clone(), row }, Content::Text(text + "\n"))
    })
}

fn rows(cells: impl Iterator<Item = Result<Cell, Fault>>) -> impl Iterator<Item = Result<Row, Fault>> {
    let mut cells = cells.filter(|cell| !cell.as_ref().is_ok_and(|(.., text)| text.is_empty())).peekable();
    iter::from_fn(move || {
        Some(cells.next()?.map(|first| {
            let row = first.0;
            let mut texts = Vec::new();
            let same_row = iter::from_fn(|| cells.next_if(|cell| cell.as_ref().is_ok_and(|cell| cell.0 == row))?.ok());
            for (_, column, text) in iter::once(first).chain(same_row) {
                texts.resize(texts.len().max(column + 1), String::new());
                texts[column] = text;
            }
            (row + 1, texts)
        }))
    })
}

/// A value much as a spreadsheet shows it. `format` is the cell's number format, where the file type tells it.
fn show(value: &Data, format: &str) -> String {
    // A spreadsheet shows 15 digits, which hides the rounding errors in sums.
    let rounded = |number: f64| format!("{number:.14e}").parse().unwrap_or(number);
    match value {
        Data::Float(number) if format.ends_with('%') => format!("{}%", rounded(number * 100.0)),
        Data::Float(number) if format.len() > 1 && format.bytes().all(|byte| byte == b'0') => {
            format!("{number:0width$.0}", width = format.len().min(40))
        }
        Data::Float(number) if number.fract() != 0.0 => rounded(*number).to_string(),
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        Data::DateTime(moment) => show_moment(moment),
        Data::DateTimeIso(text) => text.trim_end_matches("T00:00:00").replace('T', " "),
        Data::String(text) => text.replace("\r\n", "\n"),
        other => other.to_string(),
    }
}

fn show_moment(moment: &ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let seconds = (moment.as_f64() * 86_400.0).round() as i64;
        let sign = if seconds < 0 { "-" } else { "" };
        let seconds = seconds.unsigned_abs();
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
