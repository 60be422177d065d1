//! Turns the document model into text and records, once for all formats.

mod drawn;
mod grid;
mod inline;

use std::{mem, sync::Arc};

pub use drawn::drawn;
use encoding_rs::Encoding;
use grid::ShownRows;
pub use inline::{inline, operand};

use super::{
    frame::Frame,
    model::{Block, Grid},
};
use crate::{
    base::{heartbeat::Heartbeat, strings, strings::one_line},
    tables::{TableOptions, records},
    text::{Fault, Origin, Place, Record, Row},
};

/// In a sheet's text, a longer run of empty cells is shortened to this.
const MOST_EMPTY_CELLS: usize = 8;
const TITLE_BYTES: usize = 80;
pub const HIDDEN: &str = "is hidden";
pub const TRACKED: &str = "has tracked changes, which were read as accepted";
const REPEATED_NUMBER: &str = "has a number in a merged cell, which each of its rows repeats, so a sum counts it more than once";

/// What a reader gives its blocks to.
pub struct Renderer<'a> {
    /// For text with no BOM.
    pub encoding: &'static Encoding,
    /// Only the records of tables are wanted, and no text.
    pub wants_records: bool,
    pub table: TableOptions,
    pub heartbeat: Heartbeat,
    send: &'a mut dyn FnMut(Frame) -> Result<(), Fault>,
    place: Place,
    text: String,
    unread: Vec<&'static str>,
}

impl<'a> Renderer<'a> {
    pub fn new(
        encoding: &'static Encoding,
        wants_records: bool,
        heartbeat: Heartbeat,
        send: &'a mut dyn FnMut(Frame) -> Result<(), Fault>,
    ) -> Self {
        Self {
            encoding,
            wants_records,
            table: TableOptions::default(),
            heartbeat,
            send,
            place: Place::File,
            text: String::new(),
            unread: Vec::new(),
        }
    }

    /// The next blocks are at `place`.
    pub fn go_to(&mut self, place: Place) -> Result<(), Fault> {
        self.flush()?;
        self.place = place;
        Ok(())
    }

    pub fn add_all(&mut self, blocks: impl IntoIterator<Item = Block>) -> Result<(), Fault> {
        for block in blocks {
            self.add(block)?;
        }
        Ok(())
    }

    /// A heading starts a section, and a sheet is sent row by row.
    pub fn add(&mut self, block: Block) -> Result<(), Fault> {
        match block {
            Block::Unread(why) => {
                if !self.unread.contains(&why) {
                    self.unread.push(why);
                }
            }
            Block::Sheet(name, grid) => self.add_sheet(name, grid)?,
            // A slide or a sheet stays one place, whatever headings it has.
            Block::Heading {
                ref text, level, ..
            } if !text.is_blank() && matches!(self.place, Place::File | Place::Section(_)) => {
                self.go_to(Place::Section(
                    strings::clip(&one_line(&inline(text)), TITLE_BYTES).into(),
                ))?;
                self.send(Frame::Heading(level))?;
                write(block, &mut self.text);
            }
            _ => write(block, &mut self.text),
        }
        Ok(self.heartbeat.beat()?)
    }

    /// For what is not text, after the blocks so far.
    pub fn send(&mut self, frame: Frame) -> Result<(), Fault> {
        self.flush()?;
        (self.send)(frame)
    }

    /// Sends the text and the unread parts of the current place.
    pub fn flush(&mut self) -> Result<(), Fault> {
        let text = mem::take(&mut self.text);
        let text = text.trim_start_matches(['\r', '\n']).trim_end();
        // Only a table has records.
        if !text.is_empty() && !self.wants_records {
            (self.send)(Frame::Text(
                self.place.clone(),
                text.replace("\r\n", "\n") + "\n",
            ))?;
        }
        let beside = (!text.is_empty() && self.wants_records)
            .then_some("has comments or other text beside its rows");
        for why in mem::take(&mut self.unread).into_iter().chain(beside) {
            (self.send)(Frame::Unread(self.place.clone(), why.to_owned()))?;
        }
        Ok(self.heartbeat.beat()?)
    }

    fn add_sheet(&mut self, name: Arc<str>, grid: Grid) -> Result<(), Fault> {
        self.go_to(Place::Sheet(name.clone()))?;
        let mut rows = ShownRows::new(grid, self.wants_records);
        rows.joins_header &= self.table.header.is_none();
        if self.wants_records {
            self.send_records(&mut rows, &name)?;
            if rows.repeats_number {
                self.send(Frame::Remark(REPEATED_NUMBER.to_owned()))?;
            }
        } else {
            for row in &mut rows {
                self.send(Frame::Text(
                    Place::in_sheet(&name, row.number),
                    sheet_line(&row),
                ))?;
            }
        }
        for row in rows.hidden {
            self.send(Frame::Unread(
                Place::in_sheet(&name, row),
                HIDDEN.to_owned(),
            ))?;
        }
        Ok(())
    }

    fn send_records(&mut self, rows: &mut ShownRows, sheet: &Arc<str>) -> Result<(), Fault> {
        for (index, record) in
            records::read(rows.map(Ok), Origin::Typed, self.table.header)?.enumerate()
        {
            let Record { header, row } = record?;
            if index == 0 {
                self.send(Frame::Header((*header).clone()))?;
            }
            self.send(Frame::Record(Place::in_sheet(sheet, row.number), row))?;
        }
        Ok(())
    }
}

/// The text of `blocks`, with no sections.
pub fn plain(blocks: Vec<Block>) -> String {
    let mut text = String::new();
    for block in blocks {
        write(block, &mut text);
    }
    text
}

/// A line for each row, with `|` between its cells.
pub fn table(grid: Grid) -> Vec<String> {
    ShownRows::new(grid, false)
        .map(|row| table_line(&row))
        .collect()
}

fn table_line(row: &Row) -> String {
    let mut line = String::new();
    for (column, cell) in row.cells().enumerate() {
        if column > 0 {
            line += if line.ends_with(' ') { "| " } else { " | " };
        }
        line += cell.replace('\n', " ").trim();
    }
    line
}

fn write(block: Block, text: &mut String) {
    let is_item = matches!(block, Block::Item(_));
    let written = match block {
        Block::Heading { text, .. } if text.is_blank() => return,
        Block::Heading {
            text,
            is_marked: false,
            ..
        } => one_line(&inline(&text)),
        Block::Heading { text, level, .. } => {
            format!("{} {}", "#".repeat(level.into()), one_line(&inline(&text)))
        }
        Block::Paragraph(text) | Block::Item(text) => inline(&text),
        Block::Lines(lines) => lines.trim_end().to_owned(),
        Block::Drawn(lines) => drawn(lines).trim_end().to_owned(),
        Block::Table(grid) | Block::Sheet(_, grid) => table(grid).join("\n"),
        Block::Unread(_) => return,
    };
    if !written.trim().is_empty() {
        text.truncate(text.len() - usize::from(is_item && text.ends_with("\n\n")));
        text.extend([&written, "\n\n"]);
    }
}

fn sheet_line(row: &Row) -> String {
    let mut shown = Vec::new();
    let mut empty_cells = 0;
    for cell in row.cells() {
        empty_cells = if cell.is_empty() { empty_cells + 1 } else { 0 };
        if empty_cells <= MOST_EMPTY_CELLS {
            shown.push(cell.replace('\n', " "));
        }
    }
    shown.join(" | ") + "\n"
}
