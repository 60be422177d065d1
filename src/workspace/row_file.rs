//! A row file is `pico_map`'s output: JSON Lines of `schemas/results/stored_row.json`.
//! Rows are appended as they finish, so a job that dies can resume; one that ends puts them in order.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
};

use cap_std::fs::OpenOptions;
use serde_json::Value;

use super::{Fingerprint, OutputFile, Survey};
use crate::{
    base::{json, limits, text},
    contract::{
        Checked,
        error::Result,
        results::{MapRow, StoredRow, Verbatim},
    },
};

const FORMAT_VERSION: u64 = 1;
const ROW_START: &[u8] = br#"{"format_version":"#;

pub struct RowFile {
    output: OutputFile,
    file: File,
    request_hash: String,
    /// Where the next row goes. What lies beyond is torn or is to be overwritten, and stays until there is a row.
    end: u64,
    needs_trimming: bool,
    lacks_newline: bool,
    is_new: bool,
    /// Where each item's row starts.
    offsets: Vec<Option<u64>>,
    /// Successful rows whose item is not in this call.
    pub orphans: usize,
}

/// The successful rows in the file, by input, content and line, each with its offset and warnings.
type Finished = BTreeMap<(usize, Fingerprint, Option<u64>), (u64, Vec<String>)>;

impl RowFile {
    /// Locks the file and calls `resumed` with the warnings of each row that can be kept.
    pub fn open(
        output: OutputFile,
        request: Fingerprint,
        survey: &Survey,
        resumed: impl FnMut(Vec<String>),
    ) -> Result<Self> {
        let is_new = !output.entry.path().exists();
        let file = output.lock(OpenOptions::new().read(true).write(true).create(true))?;
        let (request_hash, offsets) = (hex::encode(request), vec![None; survey.items.len()]);
        let mut rows = Self {
            output,
            file,
            request_hash,
            end: 0,
            needs_trimming: true,
            lacks_newline: false,
            is_new,
            offsets,
            orphans: 0,
        };
        match rows.load(survey).map_err(|error| rows.output.write_failed(&error))? {
            Ok(finished) => rows.keep(finished, survey, resumed),
            Err(_) if rows.output.overwrite => (rows.end, rows.lacks_newline, rows.orphans) = (0, false, 0),
            Err(objection) => return Err(rows.output.exists(objection)),
        }
        Ok(rows)
    }

    pub fn name(&self) -> String {
        self.output.name()
    }

    pub fn has_row(&self, item: usize) -> bool {
        self.offsets[item].is_some()
    }

    pub fn append(&mut self, item: usize, input: Fingerprint, row: MapRow) -> Result<()> {
        let (request_hash, input_hash) = (Verbatim(self.request_hash.clone()), Verbatim(hex::encode(input)));
        let row = StoredRow { format_version: FORMAT_VERSION, request_hash, input_hash, map_row: row };
        let separator = if std::mem::take(&mut self.lacks_newline) { "\n" } else { "" };
        let line = format!("{separator}{}\n", json::to_text(&row));
        self.write_at_end(line.as_bytes()).map_err(|error| self.output.write_failed(&error))?;
        self.offsets[item] = Some(self.end + separator.len() as u64);
        self.end += line.len() as u64;
        Ok(())
    }

    /// Rewrites the file with one row an item, in input order.
    pub fn compact(&mut self, survey: &Survey) -> Result<()> {
        let mut reader = BufReader::new(&self.file);
        self.output.replace(|compacted| {
            for (item, offset) in survey.items.iter().zip(&self.offsets) {
                let Some(offset) = offset else { continue };
                reader.seek(SeekFrom::Start(*offset))?;
                let row = parse(&read_line(&mut reader)?).filter(Value::is_object);
                let mut row = row.ok_or_else(|| io::Error::other("another program changed it"))?;
                // A kept line may have moved in its file.
                if let Some(line) = item.line {
                    row["line"] = line.into();
                }
                writeln!(compacted, "{}", json::to_text(&row))?;
            }
            Ok(())
        })?;
        self.is_new = false;
        Ok(())
    }

    /// The inner error says why this is not the same request's file.
    fn load(&mut self, survey: &Survey) -> io::Result<Result<Finished, &'static str>> {
        let inputs: HashMap<_, _> = survey.inputs.iter().map(|input| input.entry.name()).zip(0..).collect();
        let (mut reader, mut finished, mut has_rows) = (BufReader::new(&self.file), Finished::new(), false);
        loop {
            let line = read_line(&mut reader)?;
            if line.is_empty() {
                return Ok(Ok(finished));
            }
            let is_whole = line.ends_with(b"\n");
            if !text::decode(&line).trim().is_empty() {
                let row = match parse(&line).map(StoredRow::decode) {
                    Some(Ok(row)) if row.request_hash.0 == self.request_hash => row,
                    Some(Ok(_)) => return Ok(Err("holds the rows of a different request")),
                    None if !is_whole && (has_rows || line.iter().zip(ROW_START).all(|(a, b)| a == b)) => {
                        return Ok(Ok(finished));
                    }
                    _ => return Ok(Err("exists, and is not a pico_map output that this version can read")),
                };
                has_rows = true;
                let mut fingerprint = Fingerprint::default();
                let is_good =
                    row.map_row.error.is_none() && hex::decode_to_slice(&row.input_hash.0, &mut fingerprint).is_ok();
                match inputs.get(&row.map_row.path.0) {
                    Some(&input) if is_good => {
                        drop(finished.insert((input, fingerprint, row.map_row.line), (self.end, row.map_row.warnings)))
                    }
                    None if is_good => self.orphans += 1,
                    _ => {}
                }
            }
            self.end += line.len() as u64;
            self.lacks_newline = !is_whole;
        }
    }

    /// Matches rows to items: first at the same line, then wherever the same text has moved to.
    fn keep(&mut self, mut finished: Finished, survey: &Survey, mut resumed: impl FnMut(Vec<String>)) {
        for may_have_moved in [false, true] {
            for (item, offset) in survey.items.iter().zip(&mut self.offsets).filter(|(_, offset)| offset.is_none()) {
                let at = |line| (item.input, item.fingerprint, line);
                let lines = if may_have_moved { at(None)..=at(Some(u64::MAX)) } else { at(item.line)..=at(item.line) };
                let key = finished.range(lines).next().map(|(key, _)| *key);
                if let Some((start, warnings)) = key.and_then(|key| finished.remove(&key)) {
                    *offset = Some(start);
                    resumed(warnings);
                }
            }
        }
    }

    fn write_at_end(&mut self, bytes: &[u8]) -> io::Result<()> {
        if std::mem::take(&mut self.needs_trimming) {
            self.file.set_len(self.end)?;
            self.file.seek(SeekFrom::Start(self.end))?;
        }
        self.file.write_all(bytes)
    }
}

impl Drop for RowFile {
    /// A job that wrote nothing leaves nothing.
    fn drop(&mut self) {
        if self.is_new && self.file.metadata().is_ok_and(|file| file.len() == 0) {
            let _ = self.output.entry.root.dir.remove_file(&self.output.entry.relative);
        }
    }
}

/// Bounded, since the file may be anything. A row holds one reply, which escaping can at most triple.
fn read_line(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(3 * limits::REPLY_BYTES as u64).read_until(b'\n', &mut line)?;
    Ok(line)
}

fn parse(line: &[u8]) -> Option<Value> {
    json::parse(&text::decode(line)).ok().map(|parsed| parsed.value)
}
