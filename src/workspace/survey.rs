//! A survey reads the selection once before anything is sent: what is usable, how much there is, and its hashes.

use std::io::{self, BufRead, BufReader, Read};

use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use super::{Blocks, Entry, Lines, Selection, select::Skips};
use crate::{
    base::{limits, text},
    contract::{
        error::{Error, Result},
        results::{JobReport, SkippedReason},
    },
    delegate::fit::tokens,
};

/// As git judges it: a NUL this early means a binary file.
const BINARY_TEST_BYTES: usize = 8000;
const NAMED_UNDECODABLE_FILES: usize = 10;

/// The first half of a SHA-256.
pub type Fingerprint = [u8; 16];

pub fn fingerprint(text: &str) -> Fingerprint {
    finish(Sha256::new_with_prefix(text))
}

fn finish(hasher: Sha256) -> Fingerprint {
    let digest = hasher.finalize();
    std::array::from_fn(|index| digest[index])
}

/// How a call reads its files.
pub struct Reading<'a> {
    /// An item is a line, not a file.
    pub by_line: bool,
    pub is_image: &'a dyn Fn(&str) -> bool,
    pub model_sees_images: bool,
    pub most_items: usize,
    pub stop: &'a CancellationToken,
}

#[derive(Default)]
pub struct Survey {
    pub inputs: Vec<Input>,
    /// In input order.
    pub items: Vec<Item>,
    /// The estimate for all text that is read by file.
    pub tokens: usize,
    skips: Skips,
    undecodable: Vec<String>,
}

pub struct Input {
    pub entry: Entry,
    pub size: u64,
    pub is_image: bool,
}

pub struct Item {
    /// An index into `Survey::inputs`.
    pub input: usize,
    pub line: Option<u64>,
    pub fingerprint: Fingerprint,
}

impl Input {
    pub fn blocks(&self) -> io::Result<Blocks> {
        Ok(Blocks::new(self.entry.location().open()?.0, self.size))
    }
}

/// Why a file is left out.
struct Skip(SkippedReason, Option<String>);

impl From<io::Error> for Skip {
    fn from(error: io::Error) -> Self {
        let reason = match error.kind() {
            io::ErrorKind::FileTooLarge => SkippedReason::TooLarge,
            io::ErrorKind::InvalidData => return Self(SkippedReason::Binary, None),
            _ => SkippedReason::Unreadable,
        };
        Self(reason, Some(error.to_string()))
    }
}

impl Survey {
    pub fn take(selection: Selection, reading: &Reading) -> Result<Self> {
        let mut survey = Self { skips: selection.skips, ..Self::default() };
        for entry in selection.files {
            let (name, items_before) = (entry.name(), survey.items.len());
            if let Err(Skip(reason, detail)) = survey.add(entry, &name, reading) {
                survey.items.truncate(items_before);
                survey.skips.add(name, reason, detail);
            }
            if reading.stop.is_cancelled() {
                return Err(Error::shutting_down());
            }
            if survey.items.len() > reading.most_items {
                let error = Error::invalid_arguments(format!(
                    "files: there are more items than the limit of {}",
                    reading.most_items
                ));
                return Err(error.with_hint(format!("With output, the limit is {}.", limits::ITEMS_WITH_OUTPUT)));
            }
        }
        Ok(survey)
    }

    /// What a result says of the files.
    pub fn report(&self) -> JobReport {
        let mut warnings = Vec::new();
        if !self.undecodable.is_empty() {
            let named: Vec<_> =
                self.undecodable.iter().take(NAMED_UNDECODABLE_FILES).map(|name| text::clip(name, 300)).collect();
            let more = self.undecodable.len() - named.len();
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            warnings.push(format!(
                "Some bytes of {}{more} could not be decoded, and were sent as U+FFFD. Save the text as UTF-8.",
                named.join(", ")
            ));
        }
        let skipped_total = Some(self.skips.total).filter(|total| *total > self.skips.listed.len() as u64);
        JobReport { skipped: self.skips.listed.clone(), skipped_total, warnings, ..JobReport::default() }
    }

    fn add(&mut self, entry: Entry, name: &str, reading: &Reading) -> Result<(), Skip> {
        let (file, size) = entry.location().open()?;
        let is_image = !reading.by_line && (reading.is_image)(name);
        let limit = if is_image { limits::IMAGE_BYTES } else { limits::TEXT_FILE_BYTES };
        if size > limit as u64 {
            return Err(Skip(SkippedReason::TooLarge, Some(format!("the limit is {}", limits::describe(limit)))));
        }
        if !is_image {
            let mut blocks = Blocks::new(file, size);
            self.add_text(&mut blocks, reading)?;
            self.undecodable.extend(blocks.had_errors.then(|| name.to_owned()));
        } else if reading.model_sees_images {
            self.add_image(file.take(size))?;
        } else {
            return Err(Skip(SkippedReason::NoVision, Some("the model does not take images".into())));
        }
        self.inputs.push(Input { entry, size, is_image });
        Ok(())
    }

    fn add_text(&mut self, blocks: &mut Blocks, reading: &Reading) -> io::Result<()> {
        let mut blocks = blocks.take_while(|_| !reading.stop.is_cancelled()).peekable();
        if let Some(Ok(first)) = blocks.peek()
            && first.bytes().take(BINARY_TEST_BYTES).any(|byte| byte == 0)
        {
            return Err(io::ErrorKind::InvalidData.into());
        }
        if reading.by_line {
            for line in Lines::new(blocks).take(reading.most_items + 1) {
                let (number, text) = line?;
                self.add_item(Some(number), fingerprint(&text));
            }
            return Ok(());
        }
        let mut hasher = Sha256::new();
        for block in blocks {
            let block = block?;
            self.tokens += tokens::estimate(&block);
            hasher.update(block);
        }
        self.add_item(None, finish(hasher));
        Ok(())
    }

    fn add_image(&mut self, file: impl Read) -> io::Result<()> {
        let (mut hasher, mut reader) = (Sha256::new(), BufReader::new(file));
        while let length @ 1.. = reader.fill_buf()?.len() {
            hasher.update(reader.buffer());
            reader.consume(length);
        }
        self.add_item(None, finish(hasher));
        Ok(())
    }

    fn add_item(&mut self, line: Option<u64>, fingerprint: Fingerprint) {
        self.items.push(Item { input: self.inputs.len(), line, fingerprint });
    }
}
