//! Opens a journal: reads every line once, and decides whether the file is this request's.

use std::{
    fs::File,
    io::{self, BufReader},
};

use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::{
    FORMAT_VERSION, Journal,
    index::{Assigned, Index},
    line,
};
use crate::{
    base::{fingerprint::Fingerprint, strings},
    contract::{
        Checked,
        error::Result,
        results::{RowOfAnyVersion, StoredRow},
    },
    workspace::{OutputFile, ROW_START},
};

/// A file whose first lines hold no row is not searched further.
const FOREIGN_LINES: usize = 1000;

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
}
