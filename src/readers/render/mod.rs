//! Turns the document model into text and records, once for all formats.

mod grid;
mod inline;

use std::{mem, sync::Arc};

use grid::{FlatRow, flat_rows};
pub use inline::{inline, operand};

use super::{
    frame::Frame,
    model::{Block, Grid},
};
use crate::{
    base::strings,
    documents::{Options, Shape, convert::isolate::Pulse},
    tables::records,
    text::{Content, Fault, Place},
};

/// In a sheet's text, a longer run of empty cells is shortened to this.
const MOST_EMPTY_CELLS: usize = 8;
const TITLE_BYTES: usize = 80;
pub const HIDDEN: &str = "is hidden";

/// What a reader gives its blocks to.
pub struct Renderer<'a> {
    pub options: Options,
    pub pulse: Pulse,
    send: &'a mut dyn FnMut(Frame) -> Result<(), Fault>,
    place: Place,
    text: String,
    unread: Vec<&'static str>,
}

impl<'a> Renderer<'a> {
    pub fn new(options: Options, pulse: Pulse, send: &'a mut dyn FnMut(Frame) -> Result<(), Fault>) -> Self {
        Self { options, pulse, send, place: Place::File, text: String::new(), unread: Vec::new() }
    }

    /// The next blocks are at `place`.
    pub fn go_to(&mut self, place: Place) -> Result<(), Fault> {
        self.flush()?;
        self.place = place;
        Ok(())
    }

    pub fn add_all(&mut self, blocks: impl IntoIterator<Item = Block>) -> Result<(), Fault> {
        blocks.into_iter().try_for_each(|block| self.add(block))
    }

    pub fn add(&mut self, block: Block) -> Result<(), Fault> {
        match block {
            Block::Unread(why) => self.unread.extend((!self.unread.contains(&why)).then_some(why)),
            Block::Sheet(name, grid) => self.add_sheet(name, grid)?,
            // A slide or a sheet stays one place, whatever headings it has.
            Block::Heading { ref text, .. }
                if !text.is_blank() && matches!(self.place, Place::File | Place::Section(_)) =>
            {
                self.go_to(Place::Section(strings::clip(&one_line(&inline(text)), TITLE_BYTES).into()))?;
                write(block, &mut self.text);
            }
            _ => write(block, &mut self.text),
        }
        self.pulse.beat()
    }

    /// For what is not text, after the blocks so far.
    pub fn send(&mut self, frame: Frame) -> Result<(), Fault> {
        self.flush()?;
        (self.send)(frame)
    }

    pub fn flush(&mut self) -> Result<(), Fault> {
        let text = mem::take(&mut self.text);
        let text = text.trim_start_matches(['\r', '\n']).trim_end();
        // Only a table has records.
        if !text.is_empty() && self.options.shape != Shape::Records {
            (self.send)(Frame::Text(self.place.clone(), text.replace("\r\n", "\n") + "\n"))?;
        }
        let beside = (!text.is_empty() && self.options.shape == Shape::Records)
            .then_some("has comments or other text beside its rows");
        for why in mem::take(&mut self.unread).into_iter().chain(beside) {
            (self.send)(Frame::Unread(self.place.clone(), why.to_owned()))?;
        }
        self.pulse.beat()
    }

    fn add_sheet(&mut self, name: Arc<str>, grid: Grid) -> Result<(), Fault> {
        self.go_to(Place::Sheet(name.clone()))?;
        let place = |row: u64| Place::Row { sheet: Some(name.clone()), row };
        let is_for_records = self.options.shape == Shape::Records;
        let mut hidden = Vec::new();
        let mut rows = flat_rows(grid, is_for_records).filter(|row| {
            hidden.extend(row.is_hidden.then_some(row.number));
            !row.is_hidden
        });
        if is_for_records {
            self.send_records(rows, &name)?;
        } else {
            rows.try_for_each(|row| self.send(Frame::Text(place(row.number), sheet_line(&row))))?;
        }
        hidden.into_iter().try_for_each(|row| self.send(Frame::Unread(place(row), HIDDEN.to_owned())))
    }

    fn send_records(&mut self, rows: impl Iterator<Item = FlatRow>, sheet: &Arc<str>) -> Result<(), Fault> {
        let rows = rows.map(|row| Ok(records::Row { number: row.number, cells: row.cells, numbers: row.numbers }));
        for (index, segment) in records::read(rows, Some(sheet.clone()))?.enumerate() {
            let segment = segment?;
            let Content::Record(record) = segment.content else { continue };
            if index == 0 {
                self.send(Frame::Header((*record.header).clone()))?;
            }
            self.send(Frame::Record(segment.place, record.cells, record.numbers))?;
        }
        Ok(())
    }
}

/// The text of `blocks`, with no sections.
pub fn plain(blocks: Vec<Block>) -> String {
    let mut text = String::new();
    blocks.into_iter().for_each(|block| write(block, &mut text));
    text
}

/// A line for each row, with `|` between its cells.
pub fn table(grid: Grid) -> Vec<String> {
    let line = |row: FlatRow| {
        let mut line = String::new();
        for (column, cell) in row.cells.iter().enumerate() {
            line += if column == 0 {
                ""
            } else if line.ends_with(' ') {
                "| "
            } else {
                " | "
            };
            line += cell.replace('\n', " ").trim();
        }
        line
    };
    flat_rows(grid, false).filter(|row| !row.is_hidden).map(line).collect()
}

fn write(block: Block, text: &mut String) {
    let is_item = matches!(block, Block::Item(_));
    let written = match block {
        Block::Heading { text, .. } if text.is_blank() => return,
        Block::Heading { text, marks: 0 } => one_line(&inline(&text)),
        Block::Heading { text, marks } => format!("{} {}", "#".repeat(marks), one_line(&inline(&text))),
        Block::Paragraph(text) | Block::Item(text) => inline(&text),
        Block::Lines(lines) => lines.trim_end().to_owned(),
        Block::Table(grid) | Block::Sheet(_, grid) => table(grid).join("\n"),
        Block::Unread(_) => return,
    };
    if !written.trim().is_empty() {
        text.truncate(text.len() - usize::from(is_item && text.ends_with("\n\n")));
        text.extend([&written, "\n\n"]);
    }
}

fn sheet_line(row: &FlatRow) -> String {
    let runs =
        row.cells.chunk_by(|a, b| a.is_empty() && b.is_empty()).flat_map(|run| run.iter().take(MOST_EMPTY_CELLS));
    runs.map(|cell| cell.replace('\n', " ")).collect::<Vec<_>>().join(" | ") + "\n"
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
