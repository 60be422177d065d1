//! The journal is `pico_map`'s output: JSON Lines of `schemas/results/stored_row.json`.
//! Rows are appended as they finish, so a job that dies can resume. One that ends puts them in order.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    mem,
};

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    base::{fingerprint::Fingerprint, json, limits, text},
    contract::{
        Checked,
        error::{Error, ErrorKind, Result},
        results::{MapRow, Place, RowKey, StoredRow, Verbatim},
    },
    delegate::items::ItemList,
    workspace::OutputFile,
};

const FORMAT_VERSION: u64 = 1;
const ROW_START: &[u8] = br#"{"format_version":"#;
/// A file whose first lines hold no row is not searched further.
const FOREIGN_LINES: usize = 1000;
const NO_ROW: u64 = u64::MAX;

pub struct Journal {
    output: OutputFile,
    file: BufReader<File>,
    /// Where `file` will read next, if that is known.
    position: Option<u64>,
    request_hash: String,
    /// Where the next row goes. After it there may be half a line, or a file that `overwrite` replaces.
    /// That is removed only when there is a row to write.
    end: u64,
    /// The file's length as this job last left it.
    length: u64,
    lacks_newline: bool,
    is_new: bool,
    /// The path and the model of the stored rows.
    owners: IndexSet<(String, Option<String>)>,
    /// Sorted, and emptied by `assign`.
    stored: Vec<Stored>,
    /// Where each slot's row starts.
    offsets: Vec<u64>,
    /// Where the rows start that belong to no slot and stay, in order.
    others: Vec<u64>,
    pub leftovers: Leftovers,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stored {
    fingerprint: Fingerprint,
    owner: u32,
    place: u64,
    offset: u64,
    is_answer: bool,
    is_taken: bool,
}

/// What became of the stored lines that did not resume.
#[derive(Default, Clone, Copy)]
pub struct Leftovers {
    pub damaged: usize,
    pub changed: usize,
    pub kept: usize,
    pub dropped: usize,
}

impl Journal {
    /// Locks the file and reads its rows.
    pub fn open(output: OutputFile, request: Fingerprint) -> Result<Self> {
        let is_new = !output.entry.path().exists();
        let file = output.lock_for_rows()?;
        Self::load(output, file, request, is_new)
    }

    /// For a dry run, which creates and locks nothing. None if there is no such file.
    pub fn look_at(output: OutputFile, request: Fingerprint) -> Result<Option<Self>> {
        output.read().ok().map(|file| Self::load(output, file, request, false)).transpose()
    }

    fn load(output: OutputFile, file: File, request: Fingerprint, is_new: bool) -> Result<Self> {
        let mut journal = Self {
            length: file.metadata().map_err(|error| output.write_failed(&error))?.len(),
            output,
            file: BufReader::new(file),
            position: None,
            request_hash: hex::encode(request),
            end: 0,
            lacks_newline: false,
            is_new,
            owners: IndexSet::new(),
            stored: Vec::new(),
            offsets: Vec::new(),
            others: Vec::new(),
            leftovers: Leftovers::default(),
        };
        match journal.read_all().map_err(|error| journal.output.write_failed(&error))? {
            None => journal.stored.sort_unstable(),
            Some(_) if journal.output.overwrite => {
                (journal.end, journal.lacks_newline, journal.stored, journal.leftovers) = Default::default();
            }
            Some(objection) => return Err(journal.output.exists(objection)),
        }
        Ok(journal)
    }

    /// Says why this is not the same request's file, if it is not.
    fn read_all(&mut self) -> io::Result<Option<&'static str>> {
        const FOREIGN: &str = "exists, and is not a pico_map output that this version can read";
        let mut has_foreign_line = false;
        loop {
            let line = read_line(&mut self.file)?;
            let is_whole = line.ends_with(b"\n");
            let value = parse(&line);
            let is_newer = value.as_ref().and_then(|row| row["format_version"].as_u64()) > Some(FORMAT_VERSION);
            let starts_as_row = line.iter().zip(ROW_START).all(|(a, b)| a == b);
            match value.and_then(|row| StoredRow::decode(row).ok()) {
                Some(row) if row.request_hash.0 == self.request_hash => self.remember(row),
                Some(_) => return Ok(Some("holds the rows of a different request")),
                None if is_newer => return Ok(Some(FOREIGN)),
                // This is the end, or a row that a crash left half written.
                None if !is_whole && starts_as_row => break,
                None if text::decode(&line).trim().is_empty() => {}
                None => {
                    (self.leftovers.damaged, has_foreign_line) =
                        (self.leftovers.damaged + 1, has_foreign_line || !starts_as_row)
                }
            }
            self.end = self.end + line.len() as u64;
            self.lacks_newline = !is_whole;
            if self.stored.is_empty() && self.leftovers.damaged > FOREIGN_LINES {
                return Ok(Some(FOREIGN));
            }
        }
        Ok((self.stored.is_empty() && has_foreign_line).then_some(FOREIGN))
    }

    fn remember(&mut self, StoredRow { input_hash, map_row: row, .. }: StoredRow) {
        let mut fingerprint = Fingerprint::default();
        let is_answer = row.error.is_none() && hex::decode_to_slice(&input_hash.0, &mut fingerprint).is_ok();
        let RowKey { path, model, place } = row.row_key;
        let owner = self.owners.insert_full((path.0, model.map(|model| model.0))).0 as u32;
        self.stored.push(Stored {
            fingerprint,
            owner,
            place: hash(&place),
            offset: self.end,
            is_answer,
            is_taken: false,
        });
    }

    pub fn name(&self) -> String {
        self.output.name()
    }

    pub fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }

    /// Whether some stored answer is for this content.
    pub fn knows(&self, fingerprint: Fingerprint) -> bool {
        self.stored.binary_search_by_key(&fingerprint, |row| row.fingerprint).is_ok()
    }

    /// Gives each slot its stored answer: first the one at the same place, and else wherever the same text was.
    /// `is_partial` says that `match` or `limit` left items out. Gives the slots whose last try failed.
    pub fn assign(&mut self, list: &ItemList, is_partial: bool) -> HashSet<usize> {
        let mut stored = mem::take(&mut self.stored);
        self.offsets = vec![NO_ROW; list.slots()];
        let owner_index = |model: &Option<String>, path: &str| {
            Some(self.owners.get_index_of(&(path.to_owned(), model.clone()))? as u32)
        };
        let owners: Vec<Vec<_>> =
            list.models.iter().map(|model| list.paths.iter().map(|path| owner_index(model, path)).collect()).collect();
        let slots = || (0..list.slots()).filter_map(|slot| Some((slot, owners[list.split(slot).0][list.file(slot)]?)));

        for (slot, owner) in slots() {
            let key = (list.listed(slot).fingerprint, owner, hash(&list.key(slot).place));
            let end = stored.partition_point(|row| (row.fingerprint, row.owner, row.place) <= key);
            if let Some(row) =
                stored[..end].last_mut().filter(|row| (row.fingerprint, row.owner, row.place) == key && row.is_answer)
            {
                row.is_taken = true;
                self.offsets[slot] = row.offset;
            }
        }
        stored.retain(|row| !row.is_taken);
        // Many lines may have the same text. Each search for it goes on where the last one stopped.
        let mut searched = HashMap::new();
        for (slot, owner) in slots() {
            let key = (list.listed(slot).fingerprint, owner);
            let first = stored.partition_point(|row| (row.fingerprint, row.owner) < key);
            if self.offsets[slot] == NO_ROW && stored.get(first).is_some_and(|row| (row.fingerprint, row.owner) == key)
            {
                let next = searched.entry(first).or_insert(first);
                if let Some(row) =
                    stored.get_mut(*next).filter(|row| (row.fingerprint, row.owner) == key && row.is_answer)
                {
                    row.is_taken = true;
                    self.offsets[slot] = row.offset;
                    *next = *next + 1;
                }
            }
        }
        stored.retain(|row| !row.is_taken);
        stored.sort_unstable_by_key(|row| row.offset);

        // Of the rows that are left, the latest for each place counts.
        let mut left: HashMap<(u32, u64), Stored> =
            stored.into_iter().map(|row| ((row.owner, row.place), row)).collect();
        let mut failed_before = HashSet::new();
        for (slot, owner) in slots().take(if left.is_empty() { 0 } else { usize::MAX }) {
            match left.remove(&(owner, hash(&list.key(slot).place))).filter(|_| self.offsets[slot] == NO_ROW) {
                Some(row) if row.is_answer => self.leftovers.changed += 1,
                Some(_) => drop(failed_before.insert(slot)),
                None => {}
            }
        }
        let read_owners: HashSet<u32> = owners.iter().flatten().flatten().copied().collect();
        for row in left.into_values() {
            if is_partial || !read_owners.contains(&row.owner) && !self.output.overwrite {
                self.others.push(row.offset);
                self.leftovers.kept += usize::from(!read_owners.contains(&row.owner));
            } else {
                self.leftovers.dropped += usize::from(row.is_answer);
            }
        }
        self.others.sort_unstable();
        failed_before
    }

    pub fn has_row(&self, slot: usize) -> bool {
        self.offsets[slot] != NO_ROW
    }

    /// The slot is to be done again after all.
    pub fn forget(&mut self, slot: usize) {
        self.offsets[slot] = NO_ROW;
    }

    pub fn row(&mut self, list: &ItemList, slot: usize) -> Result<Option<MapRow>> {
        self.value(list, slot)?.map(|value| self.typed(&value)).transpose()
    }

    /// The rows that stay, though their files were not read.
    pub fn others(&self) -> Vec<u64> {
        self.others.clone()
    }

    pub fn other_row(&mut self, offset: u64) -> Result<MapRow> {
        self.read_at(offset).and_then(|value| self.typed(&value))
    }

    pub fn append(&mut self, slot: usize, input: Fingerprint, row: MapRow) -> Result<()> {
        self.check_untouched()?;
        let request_hash = Verbatim(self.request_hash.clone());
        let input_hash = Verbatim(hex::encode(input));
        let row = StoredRow { format_version: FORMAT_VERSION, request_hash, input_hash, map_row: row };
        let separator = if mem::take(&mut self.lacks_newline) { "\n" } else { "" };
        let line = format!("{separator}{}\n", self.output.json_line(row));
        self.write_at_end(line.as_bytes()).map_err(|error| self.output.write_failed(&error))?;
        self.offsets[slot] = self.end + separator.len() as u64;
        self.end += line.len() as u64;
        self.length = self.end;
        Ok(())
    }

    /// Rewrites the file with one row a slot, in input order. `mark` gives a row's `correct`, which is worked out afresh.
    /// Rows can still be read afterwards, from the file as it was.
    pub fn compact(&mut self, list: &ItemList, mark: impl Fn(usize, &Value) -> Option<bool>) -> Result<()> {
        self.check_untouched()?;
        let mut others = self.others().into_iter().peekable();
        self.output.clone().replace(|compacted| {
            for slot in 0..=list.slots() {
                // A row of another file keeps its position among those that resumed.
                let before =
                    self.offsets.get(slot).copied().map_or(NO_ROW, |offset| if offset == NO_ROW { 0 } else { offset });
                while let Some(other) = others.next_if(|other| *other < before) {
                    writeln!(compacted, "{}", json::to_text(&self.read_at(other).map_err(io::Error::other)?))?;
                }
                if slot < list.slots()
                    && let Some(mut row) = self.value(list, slot).map_err(io::Error::other)?
                {
                    if let Some(is_correct) = mark(slot, &row) {
                        row["correct"] = is_correct.into();
                    }
                    writeln!(compacted, "{}", json::to_text(&row))?;
                }
            }
            Ok(())
        })?;
        self.is_new = false;
        Ok(())
    }

    /// A slot's row, at the place that its item has now. Fields that the user added to it are kept.
    fn value(&mut self, list: &ItemList, slot: usize) -> Result<Option<Value>> {
        if !self.has_row(slot) {
            return Ok(None);
        }
        let mut row = self.read_at(self.offsets[slot])?;
        let key = list.key(slot);
        let is_its_own = row["input_hash"] == hex::encode(list.listed(slot).fingerprint)
            && row["path"] == key.path.0
            && row["model"].as_str() == key.model.as_ref().map(|model| model.0.as_str());
        if let (true, Value::Object(place)) = (is_its_own, json::value(key.place)) {
            place.into_iter().for_each(|(field, value)| row[field] = value);
            return Ok(Some(row));
        }
        Err(self.touched())
    }

    fn typed(&self, value: &Value) -> Result<MapRow> {
        let row = MapRow::deserialize(value).map_err(|_| self.touched())?;
        // The answer `null` would otherwise be read as no answer.
        Ok(MapRow { json: value.get("json").cloned(), ..row })
    }

    fn read_at(&mut self, offset: u64) -> Result<Value> {
        let mut read = || {
            match self.position.take() {
                Some(position) => self.file.seek_relative(offset as i64 - position as i64)?,
                None => drop(self.file.seek(SeekFrom::Start(offset))?),
            }
            read_line(&mut self.file).inspect(|line| self.position = Some(offset + line.len() as u64))
        };
        let line = read().map_err(|error| self.output.write_failed(&error))?;
        parse(&line).filter(Value::is_object).ok_or_else(|| self.touched())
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
            format!("Another program changed {:?} while the job ran.", self.name()),
        )
        .with_hint("Repeat the call. It resumes from the rows that the file holds now.")
        .ending_job()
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

fn hash(place: &Place) -> u64 {
    let mut hasher = DefaultHasher::new();
    (place.line, place.page, place.slide, place.row, &place.sheet, &place.section).hash(&mut hasher);
    hasher.finish()
}

/// The length is limited, since the file may hold anything. A row holds one reply, which escaping can at most triple.
fn read_line(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(3 * limits::REPLY_BYTES as u64).read_until(b'\n', &mut line)?;
    Ok(line)
}

fn parse(line: &[u8]) -> Option<Value> {
    json::parse(&text::decode(line)).ok().map(|parsed| parsed.value)
}
