//! An old XLS workbook. `calamine` gives the values, and a pass over the file's records adds what
//! it lacks: number formats, struck cells, and hidden rows and columns.

use std::{
    collections::{HashMap, HashSet},
    io::{Cursor, Read},
    iter,
    ops::RangeInclusive,
};

use calamine::{Data, Reader, SheetType, SheetVisible, Xls, XlsError};

use super::{KIND, NumberFormat, Sheet, sheet::number_cell};
use crate::{
    readers::{
        model::{Block, Cell, GridRow, Look, Text},
        render::Renderer,
    },
    text::Fault,
};

/// The kinds of record, as [MS-XLS] names them.
const FORMULA: u16 = 0x06;
const EOF: u16 = 0x0A;
const FONT: u16 = 0x31;
const OBJ: u16 = 0x5D;
const COL_INFO: u16 = 0x7D;
const BOUND_SHEET: u16 = 0x85;
const MUL_RK: u16 = 0xBD;
const XF: u16 = 0xE0;
const LABEL_SST: u16 = 0xFD;
const NUMBER: u16 = 0x203;
const ROW: u16 = 0x208;
const RK: u16 = 0x27E;
const FORMAT: u16 = 0x41E;
const BOF: u16 = 0x809;
/// The version that Excel 5 and 95 write into it.
const BIFF_5: u16 = 0x500;
/// The kinds of object that may hold words: a chart, a text box, a picture and a comment.
const WORDY_OBJECTS: [u16; 4] = [5, 6, 8, 25];

#[derive(Default)]
struct Book {
    styles: Vec<(NumberFormat, Look)>,
    /// Where each sheet's records start.
    sheets: Vec<usize>,
}

#[derive(Default)]
struct Layout {
    /// The style of each cell, by its row and column.
    styles: HashMap<(u32, u32), u16>,
    hidden_rows: HashSet<u32>,
    hidden_columns: Vec<RangeInclusive<u32>>,
    has_objects: bool,
}

pub fn read(bytes: &[u8], out: &mut Renderer) -> Result<(), Fault> {
    let mut values = Xls::new(Cursor::new(bytes)).map_err(|error| match error {
        XlsError::Password => Fault::encrypted(),
        _ => Fault::damaged(KIND),
    })?;
    let stream = stream(bytes).unwrap_or_default();
    let book = Book::new(&stream, values.has_1904_epoch());
    for (index, listed) in values.sheets_metadata().to_vec().into_iter().enumerate() {
        let mut sheet = Sheet::new(&listed.name, listed.visible != SheetVisible::Visible);
        if listed.typ != SheetType::WorkSheet {
            if listed.typ == SheetType::ChartSheet {
                sheet.beside.push(Block::Unread("is a chart"));
            }
            sheet.finish(out)?;
            continue;
        }
        let layout = Layout::new(
            book.sheets
                .get(index)
                .and_then(|start| stream.get(*start..))
                .unwrap_or_default(),
        );
        let range = values
            .worksheet_range(&listed.name)
            .map_err(|_| Fault::damaged(KIND))?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, cells) in (top..).zip(range.rows()) {
            let filled = (left..)
                .zip(cells)
                .filter(|(_, value)| **value != Data::Empty);
            let cells = filled
                .map(|(column, value)| {
                    book.cell(column, value, layout.styles.get(&(row, column)).copied())
                })
                .collect();
            sheet.add_row(GridRow {
                index: row.into(),
                is_hidden: layout.hidden_rows.contains(&row),
                cells,
            })?;
        }
        for area in values
            .merge_cells_by_sheet_name(&listed.name)
            .unwrap_or_default()
        {
            sheet.merge(
                (area.start.0.into(), area.start.1),
                (area.end.0.into(), area.end.1),
            );
        }
        sheet.hidden_columns = layout.hidden_columns;
        if layout.has_objects {
            sheet.beside.push(Block::Unread(
                "has comments, text boxes, charts or pictures; save it as XLSX",
            ));
        }
        sheet.finish(out)?;
    }
    Ok(())
}

fn stream(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut stream = Vec::new();
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
    // Before Excel 97 it had the shorter name.
    let name = ["Workbook", "Book"]
        .into_iter()
        .find(|name| file.is_stream(name))?;
    file.open_stream(name).ok()?.read_to_end(&mut stream).ok()?;
    Some(stream)
}

/// Each record's kind and content, up to the end of the book's or the sheet's own records.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    // A chart's records lie inside those of its sheet.
    let mut depth = 0;
    let next = move || {
        let kind = word(stream, 0)?;
        let content;
        (content, stream) = stream.get(4..)?.split_at_checked(word(stream, 2)?.into())?;
        depth += i32::from(kind == BOF) - i32::from(kind == EOF);
        (depth > 0).then_some((depth, kind, content))
    };
    iter::from_fn(next)
        .filter(|(depth, ..)| *depth == 1)
        .map(|(_, kind, content)| (kind, content))
}

fn word(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// Its length, a flag for two bytes a letter, and its letters.
fn string(bytes: &[u8]) -> Option<String> {
    let length = word(bytes, 0)?.into();
    let letters = bytes.get(3..)?;
    let units: Vec<u16> = match bytes[2] & 1 {
        0 => letters
            .iter()
            .take(length)
            .map(|byte| u16::from(*byte))
            .collect(),
        _ => letters
            .as_chunks()
            .0
            .iter()
            .take(length)
            .map(|pair| u16::from_le_bytes(*pair))
            .collect(),
    };
    Some(String::from_utf16_lossy(&units))
}

/// As Excel 5 and 95 write it: one byte for its length, and one for each letter.
fn old_string(bytes: &[u8]) -> Option<String> {
    let (length, letters) = bytes.split_first()?;
    Some(
        encoding_rs::WINDOWS_1252
            .decode(letters.get(..usize::from(*length))?)
            .0
            .into_owned(),
    )
}

impl Book {
    fn new(stream: &[u8], is_1904: bool) -> Self {
        let mut book = Self::default();
        let mut codes = HashMap::new();
        let mut are_struck = Vec::new();
        let string = if word(stream, 4) == Some(BIFF_5) {
            old_string
        } else {
            string
        };
        for (kind, content) in records(stream) {
            let word = |at: usize| word(content, at).unwrap_or(0);
            match kind {
                FONT => are_struck.push(word(2) & 8 != 0),
                FORMAT => drop(codes.insert(
                    word(0),
                    content.get(2..).and_then(string).unwrap_or_default(),
                )),
                BOUND_SHEET => book
                    .sheets
                    .push(usize::from(word(0)) | usize::from(word(2)) << 16),
                XF => {
                    let format = codes.get(&word(2)).map_or_else(
                        || NumberFormat::built_in(word(2).into(), is_1904),
                        |code| NumberFormat::new(code, is_1904),
                    );
                    // There is no font number 4.
                    let font = usize::from(word(0)) - usize::from(word(0) > 4);
                    book.styles.push((
                        format,
                        Look {
                            is_struck: are_struck.get(font) == Some(&true),
                            ..Look::default()
                        },
                    ));
                }
                _ => {}
            }
        }
        book
    }

    fn cell(&self, column: u32, value: &Data, style: Option<u16>) -> Cell {
        let style = style.and_then(|style| self.styles.get(usize::from(style)));
        let format = style.map_or(&NumberFormat::General, |(format, _)| format);
        let look = style.map(|(_, look)| *look).unwrap_or_default();
        let shown = match value {
            Data::Int(number) => return number_cell(column, *number as f64, format, look),
            Data::Float(number) => return number_cell(column, *number, format, look),
            Data::DateTime(moment) if style.is_some() => {
                return number_cell(column, moment.as_f64(), format, look);
            }
            Data::DateTime(moment) if moment.is_duration() => {
                NumberFormat::Duration { places: 0 }.show(moment.as_f64())
            }
            Data::DateTime(moment) => NumberFormat::Date {
                is_1904: false,
                places: 0,
            }
            .show(moment.as_f64()),
            Data::Bool(truth) => truth.to_string().to_uppercase(),
            other => other.to_string().replace("\r\n", "\n"),
        };
        let mut text = Text::default();
        text.push(&shown, look);
        Cell::new(column, text)
    }
}

impl Layout {
    fn new(stream: &[u8]) -> Self {
        let mut layout = Self::default();
        for (kind, content) in records(stream) {
            let word = |at: usize| word(content, at).unwrap_or(0);
            let [first, second] = [0, 2].map(|at| u32::from(word(at)));
            match kind {
                FORMULA | LABEL_SST | NUMBER | RK => {
                    layout.styles.insert((first, second), word(4));
                }
                MUL_RK => {
                    let styles = (4..content.len().saturating_sub(2)).step_by(6).map(word);
                    layout.styles.extend(
                        (second..)
                            .zip(styles)
                            .map(|(column, style)| ((first, column), style)),
                    );
                }
                ROW if word(12) & 0x20 != 0 => drop(layout.hidden_rows.insert(first)),
                COL_INFO if word(8) & 1 != 0 => layout.hidden_columns.push(first..=second),
                OBJ => layout.has_objects |= WORDY_OBJECTS.contains(&word(4)),
                _ => {}
            }
        }
        layout
    }
}
