//! Reads and writes a journal's bytes, and notices when another program has changed them.

use std::io::{self, Seek, SeekFrom, Write};

use serde_json::Value;

use super::{Journal, line};
use crate::contract::error::{Error, ErrorKind, Result};

impl Journal {
    pub(super) fn read_at(&mut self, offset: u64) -> Result<Value> {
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

    pub(super) fn write_at_end(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.length > self.end {
            self.file.get_ref().set_len(self.end)?;
        }
        self.position = None;
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.get_mut().write_all(bytes)
    }

    pub(super) fn check_untouched(&self) -> Result<()> {
        let file = self.file.get_ref();
        if self.output.is(file) && file.metadata().is_ok_and(|file| file.len() == self.length) {
            Ok(())
        } else {
            Err(self.touched())
        }
    }

    pub(super) fn touched(&self) -> Error {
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
