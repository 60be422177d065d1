//! The journal is `pico_map`'s output: JSON Lines of `schemas/results/stored_row.json`.
//! Rows are appended as they finish, so a job that dies can resume. One that ends puts them in
//! order.

mod corrected;
mod file;
mod index;
mod line;
mod opening;

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader, Write},
    mem,
};

use index::{Assigned, Coverage, Index, NO_ROW};
use line::Line;
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{Row, Store};
use crate::{
    base::{fingerprint::Fingerprint, json},
    contract::{
        error::{Error, Result},
        results::{MapResult, MapRow, StoredRow, Verbatim},
    },
    delegate::input::items::{ItemList, record_of_text},
    workspace::OutputFile,
};

const FORMAT_VERSION: u64 = 1;

pub struct Journal {
    output: OutputFile,
    file: BufReader<File>,
    /// Where `file` will read next, if that is known.
    position: Option<u64>,
    request_hash: String,
    /// Where the next row goes. After it there may be half a line, or a file that `overwrite`
    /// replaces. That is removed only when there is a row to write.
    end: u64,
    /// The file's length as this job last left it.
    length: u64,
    lacks_newline: bool,
    is_new: bool,
    /// The file holds the rows of another request, of which only the corrections are kept.
    is_superseded: bool,
    halt: CancellationToken,
    damaged_lines: usize,
    forgotten: usize,
    rejected_corrections: usize,
    /// Emptied by `assign`.
    index: Index,
    assigned: Assigned,
}

impl Journal {
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// Whether some stored answer is for this content.
    pub fn knows(&self, fingerprint: Fingerprint) -> bool {
        self.index.knows(fingerprint)
    }

    /// Matches the stored rows with today's items. `is_partial` says that the call left items out.
    pub fn assign(&mut self, list: &ItemList, is_partial: bool, has_corrections: bool) {
        let coverage = Coverage {
            is_partial,
            overwrite: self.output.overwrite,
            has_corrections,
        };
        self.assigned = mem::take(&mut self.index).assign(list, coverage);
    }

    /// The line at `offset`, and its row. One of another request is made this request's.
    fn row_at(&mut self, offset: u64) -> Result<(Value, StoredRow)> {
        let value = self.read_at(offset)?;
        let mut row = StoredRow::deserialize(&value).map_err(|_| self.touched())?;
        if row.request_hash.0 == self.request_hash {
            return Ok((value, row));
        }
        // What the model said to another prompt must not be scored as its answer to this one.
        row.request_hash = Verbatim(self.request_hash.clone());
        row.map_row.original = None;
        Ok((json::value(Line::replacing(value, row.clone())), row))
    }

    /// A slot's line, and its row, as they are for the item and the place that the slot has now.
    fn stored(&mut self, list: &ItemList, slot: usize) -> Result<Option<(Value, StoredRow)>> {
        if !self.has_row(slot) {
            return Ok(None);
        }
        let (value, old) = self.row_at(self.assigned.offsets[slot])?;
        let key = list.key(slot);
        let old_key = &old.map_row.row_key;
        let has_its_text = item_fingerprint(&old) == Some(list.listed(slot).fingerprint);
        // A correction stays with its record even if the model is now shown other columns of it.
        let is_its_own = has_its_text || old.map_row.corrected == Some(true);
        if !is_its_own || old_key.path != key.path || old_key.model != key.model {
            return Err(self.touched());
        }
        let is_as_stored = has_its_text
            && old_key.place == key.place
            && old.record_hash == record_hash(list, slot);
        if is_as_stored && old.map_row.corrected.is_none() {
            return Ok(Some((value, old)));
        }
        let input_hash = match decode_hash(&old.input_hash) {
            Some(hash) if has_its_text => hash,
            _ => list.listed(slot).fingerprint,
        };
        let row = self.to_stored(
            list,
            slot,
            Row {
                input_hash,
                result: MapRow {
                    row_key: key,
                    ..old.map_row
                },
            },
        );
        Ok(Some((
            json::value(Line::replacing(value, row.clone())),
            row,
        )))
    }

    fn to_stored(&self, list: &ItemList, slot: usize, row: Row) -> StoredRow {
        let item = list.listed(slot).fingerprint;
        StoredRow {
            format_version: FORMAT_VERSION,
            request_hash: Verbatim(self.request_hash.clone()),
            input_hash: Verbatim(hex::encode(row.input_hash)),
            item_hash: (item != row.input_hash).then(|| Verbatim(hex::encode(item))),
            record_hash: record_hash(list, slot),
            among_equals: (row.result.corrected == Some(true)).then(|| list.among_equals(slot)),
            map_row: row.result,
        }
    }

    /// Writes one row a slot, in input order. A row of another file keeps its position among those
    /// that resumed. `note` gets each row's old offset and the length of its line.
    fn write_in_order(
        &mut self,
        list: &ItemList,
        compacted: &mut dyn Write,
        note: &mut dyn FnMut(u64, u64),
    ) -> Result<()> {
        let output = self.output.clone();
        let mut write = |offset: u64, line: Value| {
            let line = json::to_text(&line) + "\n";
            note(offset, line.len() as u64);
            compacted
                .write_all(line.as_bytes())
                .map_err(|error| output.write_failed(&error))
        };
        let mut others = self.assigned.others.clone().into_iter().peekable();
        for slot in 0..list.slots() {
            self.check_halt()?;
            let Some((line, _)) = self.stored(list, slot)? else {
                continue;
            };
            let offset = self.assigned.offsets[slot];
            while let Some(other) = others.next_if(|other| *other < offset) {
                write(other, self.row_at(other)?.0)?;
            }
            write(offset, line)?;
        }
        for other in others {
            write(other, self.row_at(other)?.0)?;
        }
        Ok(())
    }

    /// Puts a file with only the corrections in the place of another request's rows. That is one
    /// step, so that no crash can lose them.
    fn supersede(&mut self, list: &ItemList) -> Result<()> {
        let mut moved = HashMap::new();
        let mut end = 0;
        let mut note = |old: u64, length: u64| {
            moved.insert(old, end);
            end += length;
        };
        self.output.clone().replace(|new| {
            self.write_in_order(list, new, &mut note)
                .map_err(io::Error::other)
        })?;
        self.file = BufReader::new(self.output.lock_for_rows()?);
        for offset in self
            .assigned
            .offsets
            .iter_mut()
            .chain(&mut self.assigned.others)
        {
            *offset = moved.get(offset).copied().unwrap_or(NO_ROW);
        }
        (self.end, self.length, self.position) = (end, end, None);
        (self.is_superseded, self.lacks_newline) = (false, false);
        Ok(())
    }

    fn check_halt(&self) -> Result<()> {
        if self.halt.is_cancelled() {
            Err(Error::shutting_down())
        } else {
            Ok(())
        }
    }
}

impl Store for Journal {
    fn has_row(&self, slot: usize) -> bool {
        self.assigned.offsets[slot] != NO_ROW
    }

    fn row(&mut self, list: &ItemList, slot: usize) -> Result<Option<Row>> {
        let row = self.stored(list, slot)?.map(|(_, row)| row);
        Ok(row.map(|row| Row {
            input_hash: decode_hash(&row.input_hash).unwrap_or_default(),
            result: row.map_row,
        }))
    }

    fn put(&mut self, list: &ItemList, slot: usize, row: Row) -> Result<()> {
        self.check_untouched()?;
        if self.is_superseded {
            self.supersede(list)?;
        }
        if row.result.corrected == Some(true) {
            self.assigned.corrected.insert(slot);
        }
        let row = self.to_stored(list, slot, row);
        let line = match self.stored(list, slot)? {
            Some((old, _)) => self.output.json_line(Line::replacing(old, row)),
            None => self.output.json_line(row),
        };
        let separator = if mem::take(&mut self.lacks_newline) {
            "\n"
        } else {
            ""
        };
        let line = format!("{separator}{line}\n");
        self.write_at_end(line.as_bytes())
            .map_err(|error| self.output.write_failed(&error))?;
        self.assigned.offsets[slot] = self.end + separator.len() as u64;
        self.end += line.len() as u64;
        self.length = self.end;
        Ok(())
    }

    fn forget(&mut self, slot: usize, row: &Row) {
        self.assigned.offsets[slot] = NO_ROW;
        if row.result.corrected == Some(true) {
            self.rejected_corrections += 1;
        } else {
            self.forgotten += 1;
        }
    }

    fn has_failed_before(&self, slot: usize) -> bool {
        self.assigned.failed_before.contains(&slot)
    }

    fn is_corrected(&self, slot: usize) -> bool {
        self.assigned.corrected.contains(&slot)
    }

    fn is_displaced(&self, slot: usize) -> bool {
        self.assigned.displaced.contains(&slot)
    }

    fn other_row(&mut self, index: usize) -> Result<Option<MapRow>> {
        let Some(&offset) = self.assigned.others.get(index) else {
            return Ok(None);
        };
        MapRow::deserialize(self.read_at(offset)?)
            .map(Some)
            .map_err(|_| self.touched())
    }

    /// Rows can still be read afterwards, from the file as it was.
    fn finish(&mut self, list: &ItemList) -> Result<()> {
        self.check_untouched()?;
        self.output.clone().replace(|compacted| {
            self.write_in_order(list, compacted, &mut |_, _| {})
                .map_err(io::Error::other)
        })?;
        self.is_new = false;
        Ok(())
    }

    fn report(self: Box<Self>, result: &mut MapResult) -> Option<Vec<MapRow>> {
        let Assigned {
            changed,
            kept,
            dropped,
            dropped_corrections,
            ..
        } = self.assigned;
        let fates = [
            (
                self.damaged_lines,
                "Damaged lines in the output, which are dropped and whose items are done again",
            ),
            (
                self.forgotten,
                "Stored rows that are done again because their examples changed, their answer was cut off or their rewritten file is gone",
            ),
            (
                changed,
                "Stored rows that are done again because their input changed",
            ),
            (
                kept,
                "Stored rows that are kept though this call did not cover their file or model (overwrite drops them)",
            ),
            (
                dropped,
                "Stored rows that are dropped because their item is gone or was not covered",
            ),
            (
                dropped_corrections,
                "Corrections that are dropped because their item has changed or is gone",
            ),
            (
                self.rejected_corrections,
                "Corrections that are dropped because they do not fit this call's json_schema",
            ),
        ];
        let warnings = fates
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, fate)| format!("{fate}: {count}.").into());
        result.job_report.warnings.extend(warnings);
        result.job_report.output = Some(Verbatim(self.output.name()));
        None
    }
}

impl Drop for Journal {
    /// A job that wrote nothing leaves nothing.
    fn drop(&mut self) {
        if self.is_new && self.length == 0 && self.check_untouched().is_ok() {
            self.output.remove();
        }
    }
}

/// None for an item that is no record.
fn record_hash(list: &ItemList, slot: usize) -> Option<Verbatim> {
    let item = list.listed(slot);
    (item.record != record_of_text(item.fingerprint))
        .then(|| Verbatim(format!("{:016x}", item.record)))
}

fn item_fingerprint(row: &StoredRow) -> Option<Fingerprint> {
    decode_hash(row.item_hash.as_ref().unwrap_or(&row.input_hash))
}

fn decode_hash(hash: &Verbatim) -> Option<Fingerprint> {
    let mut fingerprint = Fingerprint::default();
    hex::decode_to_slice(&hash.0, &mut fingerprint)
        .ok()
        .map(|()| fingerprint)
}
