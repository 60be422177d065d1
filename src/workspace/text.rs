//! A text file as a stream: UTF-8 or, with a BOM, UTF-16 in; UTF-8 with `\n` line ends out.

use std::{
    fs::File,
    io::{self, Read, Take},
    mem,
};

use encoding_rs::{Decoder, UTF_8};

use crate::base::limits;

const READ_BYTES: usize = 1 << 16;
const LONGEST_BLOCK: usize = 1 << 20;

/// Runs of whole lines. Only a line longer than `LONGEST_BLOCK` spans two of them.
pub struct Blocks {
    /// None after the end.
    file: Option<Take<File>>,
    decoder: Decoder,
    pending: String,
    /// Some bytes so far could not be decoded, and became U+FFFD.
    pub had_errors: bool,
}

impl Blocks {
    /// Reads no more than `size`, so that a log that grows is read the same way twice.
    pub fn new(file: File, size: u64) -> Self {
        Self { file: Some(file.take(size)), decoder: UTF_8.new_decoder(), pending: String::new(), had_errors: false }
    }

    fn read_block(&mut self) -> io::Result<Option<String>> {
        while let Some(file) = &mut self.file {
            let mut bytes = Vec::with_capacity(READ_BYTES.min(file.limit() as usize));
            let is_last = file.take(READ_BYTES as u64).read_to_end(&mut bytes)? < READ_BYTES;
            let old = self.pending.len();
            self.pending.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
            self.had_errors |= self.decoder.decode_to_string(&bytes, &mut self.pending, is_last).2;
            // A last `\r` waits, since its `\n` may come with the next read.
            let settled = self.pending.strip_suffix('\r').unwrap_or(&self.pending);
            let end = match settled.get(old..).and_then(|new| new.rfind(['\n', '\r'])) {
                _ if is_last => {
                    self.file = None;
                    self.pending.len()
                }
                Some(newline) => old + newline + 1,
                None if settled.len() > LONGEST_BLOCK => settled.len(),
                None => 0,
            };
            if end > 0 {
                let rest = self.pending.split_off(end);
                return Ok(Some(mem::replace(&mut self.pending, rest).replace("\r\n", "\n").replace('\r', "\n")));
            }
        }
        Ok(None)
    }
}

impl Iterator for Blocks {
    type Item = io::Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_block().inspect_err(|_| self.file = None).transpose()
    }
}

/// The lines that are not blank, each with its number and without its line end.
pub struct Lines<B> {
    blocks: B,
    block: String,
    start: usize,
    number: u64,
}

impl<B: Iterator<Item = io::Result<String>>> Lines<B> {
    pub fn new(blocks: B) -> Self {
        Self { blocks, block: String::new(), start: 0, number: 0 }
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        let mut line = String::new();
        self.number += 1;
        loop {
            let rest = &self.block[self.start..];
            let end = rest.find('\n');
            line += &rest[..end.unwrap_or(rest.len())];
            if line.len() > limits::LINE_BYTES {
                let detail =
                    format!("line {} is over the limit of {}", self.number, limits::describe(limits::LINE_BYTES));
                return Err(io::Error::new(io::ErrorKind::FileTooLarge, detail));
            }
            if let Some(end) = end {
                self.start += end + 1;
                return Ok(Some(line));
            }
            (self.block, self.start) = (self.blocks.next().transpose()?.unwrap_or_default(), 0);
            if self.block.is_empty() {
                return Ok(Some(line).filter(|line| !line.is_empty()));
            }
        }
    }
}

impl<B: Iterator<Item = io::Result<String>>> Iterator for Lines<B> {
    type Item = io::Result<(u64, String)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.read_line().transpose()? {
                Ok(line) if line.trim().is_empty() => {}
                line => return Some(line.map(|line| (self.number, line))),
            }
        }
    }
}
