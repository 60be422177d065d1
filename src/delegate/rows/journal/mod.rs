//! The journal is `pico_map`'s output: JSON Lines of `schemas/results/stored_row.json`.
//! Rows are appended as they finish, so a job that dies can resume. One that ends puts them in
//! order.

mod corrected;
mod index;
mod line;

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader, Seek, SeekFrom, Write},
    mem,
};

use index::{Assigned, Coverage, Index, NO_ROW};
use line::Line;
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{Row, Store};
use crate::{
    base::{fingerprint::Fingerprint, json, strings},
    contract::{
        Checked,
        error::{Error, ErrorKind, Result},
        results::{MapResult, MapRow, RowOfAnyVersion, StoredRow, Verbatim},
    },
    delegate::input::items::{ItemList, record_of_text},
    workspace::{OutputFile, ROW_START},
};

const FORMAT_VERSION: u64 = 1;
/// A file whose first lines hold no row is not searched further.
const FOREIGN_LINES: usize = 1000;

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
    /// Locks the file and reads its rows.
    pub fn open(output: OutputFile, request: Fingerprint, halt: CancellationToken) -> Result<Self> {
        let is_new = !output.entry.path().exists();
        let file = output.lock_for_rows()?;
        Self::load(output, file, request, is_new, halt)
    }

    /// For a dry run, which creates and locks nothing. None if there is no such file.
    pub fn look_at(
        output: OutputFile,
        request: Fingerprint,
        halt: CancellationToken,
    ) -> Result<Option<Self>> {
        output
            .read()
            .ok()
            .map(|file| Self::load(output, file, request, false, halt))
            .transpose()
    }

    fn load(
        output: OutputFile,
        file: File,
        request: Fingerprint,
        is_new: bool,
        halt: CancellationToken,
    ) -> Result<Self> {
        let mut journal = Self {
            length: file
                .metadata()
                .map_err(|error| output.write_failed(&error))?
                .len(),
            output,
            file: BufReader::new(file),
            position: None,
            request_hash: hex::encode(request),
            end: 0,
            lacks_newline: false,
            is_new,
            is_superseded: false,
            halt,
            damaged_lines: 0,
            forgotten: 0,
            rejected_corrections: 0,
            index: Index::default(),
            assigned: Assigned::default(),
        };
        let objection = journal
            .read_all()
            .map_err(|error| journal.output.write_failed(&error))?;
        journal.check_halt()?;
        match objection {
            None if journal.is_superseded => {
                journal.damaged_lines = 0;
                journal.index.keep_only_corrections();
                journal.index.sort();
            }
            None => journal.index.sort(),
            Some(_) if journal.output.overwrite => {
                journal.end = 0;
                journal.lacks_newline = false;
                journal.damaged_lines = 0;
                journal.index = Index::default();
            }
            Some(objection) => return Err(journal.output.exists(objection)),
        }
        Ok(journal)
    }

    /// Says why this is not the same request's file, if it is not.
    fn read_all(&mut self) -> io::Result<Option<&'static str>> {
        const FOREIGN: &str = "exists, and is not a pico_map output that this version can read";
        let mut has_foreign_line = false;
        while !self.halt.is_cancelled() {
            let line = line::read(&mut self.file)?;
            let is_whole = line.ends_with(b"\n");
            let starts_as_row = line.iter().zip(ROW_START).all(|(a, b)| a == b);
            let value = line::parse(&line);
            let version = value
                .as_ref()
                .and_then(|value| RowOfAnyVersion::deserialize(value).ok());
            match value.and_then(|value| StoredRow::decode(value).ok()) {
                Some(row) if row.request_hash.0 == self.request_hash => {
                    self.index.add(row, self.end)
                }
                Some(row) if self.output.overwrite => {
                    self.is_superseded = true;
                    self.index.add(row, self.end);
                }
                Some(_) => return Ok(Some("holds the rows of a different request")),
                None if version.is_some_and(|row| row.format_version > FORMAT_VERSION) => {
                    return Ok(Some(FOREIGN));
                }
                // This is the end, or a row that a crash left half written.
                None if !is_whole && starts_as_row => break,
                None if strings::decode(&line).trim().is_empty() => {}
                None => {
                    self.damaged_lines += 1;
                    has_foreign_line |= !starts_as_row;
                }
            }
            self.end += line.len() as u64;
            self.lacks_newline = !is_whole;
            if self.index.is_empty() && self.damaged_lines > FOREIGN_LINES {
                return Ok(Some(FOREIGN));
            }
        }
        Ok((self.index.is_empty() && has_foreign_line).then_some(FOREIGN))
    }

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
        let input_hash = decode_hash(&old.input_hash)
            .filter(|_| has_its_text)
            .unwrap_or(list.listed(slot).fingerprint);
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
        others.try_for_each(|other| write(other, self.row_at(other)?.0))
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

    fn read_at(&mut self, offset: u64) -> Result<Value> {
        let line = self
            .line_at(offset)
            .map_err(|error| self.output.write_failed(&error))?;
        line::parse(&line)
            .filter(Value::is_object)
            .ok_or_else(|| self.touched())
    }

    fn line_at(&mut self, offset: u64) -> io::Result<Vec<u8>> {
        match self.position.take() {
            Some(position) => self.file.seek_relative(offset as i64 - position as i64)?,
            None => drop(self.file.seek(SeekFrom::Start(offset))?),
        }
        let line = line::read(&mut self.file)?;
        self.position = Some(offset + line.len() as u64);
        Ok(line)
    }

    fn write_at_end(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.length > self.end {
            self.file.get_ref().set_len(self.end)?;
        }
        self.position = None;
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.get_mut().write_all(bytes)
    }

    fn check_untouched(&self) -> Result<()> {
        let file = self.file.get_ref();
        if self.output.is(file) && file.metadata().is_ok_and(|file| file.len() == self.length) {
            Ok(())
        } else {
            Err(self.touched())
        }
    }

    fn touched(&self) -> Error {
        Error::new(
            ErrorKind::OutputWriteFailed,
            format!(
                "Another program changed {:?} while the job ran.",
                self.output.name()
            ),
        )
        .with_hint("Repeat the call. It resumes from the rows that the file holds now.")
        .ending_job()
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
