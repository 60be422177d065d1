//! Receipts tell a file that the bridge wrote from one that the user wrote or has edited since.
//! They are lines of `NAME CONTENT REQUEST INPUT`, each a fingerprint in hex, in a hidden file.
//! `INPUT` may be missing.

use std::{
    cell::RefCell,
    collections::HashMap,
    io::{self, Write},
    path::PathBuf,
    sync::Arc,
};

use super::{Entry, OutputFile};
use crate::{
    base::fingerprint::{self, Fingerprint, Hasher},
    contract::error::Result,
};

const FILE_NAME: &str = ".pico-written";

pub struct Receipts {
    file: OutputFile,
    folder: Entry,
    /// What each content under each name was written for.
    known: RefCell<HashMap<(Fingerprint, Fingerprint), Stamp>>,
    /// What each name was last written for.
    latest: RefCell<HashMap<Fingerprint, Stamp>>,
}

/// What a file is written for.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub request: Fingerprint,
    /// The input that it is the rewriting of. Two inputs can have the same output name.
    pub input: Option<Fingerprint>,
}

#[derive(PartialEq)]
pub enum Author {
    /// There is no such file.
    Nobody,
    Request(Fingerprint),
    /// It was written for another input, whatever has been done to it since.
    OtherInput,
    User,
}

impl Stamp {
    /// Of an ask's output. No map takes that for its own, since no input has this fingerprint.
    pub const ANSWER: Self = Self {
        request: [0; 16],
        input: Some([0; 16]),
    };

    /// Whether the file is a rewritten input, and not a table or an answer.
    pub fn is_of_rewriting(&self) -> bool {
        self.input.is_some() && self.input != Self::ANSWER.input
    }
}

impl Receipts {
    /// For the files in and below `folder`.
    pub fn open(folder: Entry) -> Self {
        let file = OutputFile::own(&folder, FILE_NAME, Arc::default());
        let stored = file.read().and_then(io::read_to_string).unwrap_or_default();
        let receipts = Self {
            file,
            folder,
            known: RefCell::default(),
            latest: RefCell::default(),
        };
        for (name, content, stamp) in stored.lines().filter_map(parse_line) {
            receipts.remember(name, content, stamp);
        }
        receipts
    }

    /// An input is known by the way to it from the folder, so the two can be moved together.
    pub fn stamp(&self, request: Fingerprint, input: &Entry) -> Stamp {
        let path = input.path();
        let shared = path
            .iter()
            .zip(&self.folder.path())
            .take_while(|(a, b)| a == b)
            .count();
        let way: PathBuf = self
            .folder
            .path()
            .iter()
            .skip(shared)
            .map(|_| "..".as_ref())
            .chain(path.iter().skip(shared))
            .collect();
        Stamp {
            request,
            input: Some(fingerprint::of(way.as_os_str().as_encoded_bytes())),
        }
    }

    /// What the file was written for, if it is still as the bridge wrote it.
    pub fn stamp_of(&self, output: &OutputFile) -> Option<Stamp> {
        if self.latest.borrow().is_empty() {
            return None;
        }
        let name = self.name(output);
        self.latest.borrow().get(&name)?;
        let mut content = Hasher::default();
        io::copy(&mut output.read().ok()?, &mut content).ok()?;
        self.known.borrow().get(&(name, content.finish())).copied()
    }

    /// Who wrote the file as it is now. `input` is what it is about to be written for.
    pub fn author(&self, output: &OutputFile, input: Option<Fingerprint>) -> Author {
        let name = self.name(output);
        let mut content = Hasher::default();
        let own = match output
            .read()
            .and_then(|mut file| io::copy(&mut file, &mut content))
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Author::Nobody,
            Err(_) => None,
            Ok(_) => self.known.borrow().get(&(name, content.finish())).copied(),
        };
        let written_for = own
            .or(self.latest.borrow().get(&name).copied())
            .and_then(|stamp| stamp.input);
        if written_for.is_some() && written_for != input {
            return Author::OtherInput;
        }
        own.map_or(Author::User, |stamp| Author::Request(stamp.request))
    }

    /// Fails if writing would replace the user's work, or another input's result, without
    /// `overwrite`.
    pub fn check(&self, output: &OutputFile, input: Option<Fingerprint>) -> Result<()> {
        if output.overwrite {
            return Ok(());
        }
        match self.author(output, input) {
            Author::User => {
                Err(output.exists("was not written by the bridge, or has been edited since"))
            }
            Author::OtherInput => Err(output.exists("was written for another input")),
            _ => Ok(()),
        }
    }

    /// As `write`, with the API key taken out.
    pub fn write_text(&self, output: &OutputFile, stamp: Stamp, text: String) -> Result<()> {
        self.write(output, stamp, |file| {
            file.write_all(output.redacted(text).as_bytes())
        })
    }

    /// Replaces `output` in one step. The receipt is written first, so a crash cannot leave the
    /// file without one.
    pub fn write(
        &self,
        output: &OutputFile,
        stamp: Stamp,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        output.replace(|file| {
            self.check(output, stamp.input).map_err(io::Error::other)?;
            let mut both = Both(file, Hasher::default());
            fill(&mut both)?;
            let name = self.name(output);
            let content = both.1.finish();
            self.remember(name, content, stamp);
            let fields: Vec<String> = [name, content, stamp.request]
                .into_iter()
                .chain(stamp.input)
                .map(hex::encode)
                .collect();
            // The line end comes first too, so that a line which a full disk cut short spoils no
            // other.
            self.file.append(&format!("\n{}\n", fields.join(" ")))
        })
    }

    fn remember(&self, name: Fingerprint, content: Fingerprint, stamp: Stamp) {
        self.known.borrow_mut().insert((name, content), stamp);
        self.latest.borrow_mut().insert(name, stamp);
    }

    /// Identifies the way to `output` from the folder.
    pub fn name(&self, output: &OutputFile) -> Fingerprint {
        let path = output.entry.path();
        fingerprint::of(
            path.strip_prefix(self.folder.path())
                .unwrap_or(&path)
                .as_os_str()
                .as_encoded_bytes(),
        )
    }
}

/// The hashes of a file's name and of its content, and its stamp. None for a damaged line.
fn parse_line(line: &str) -> Option<(Fingerprint, Fingerprint, Stamp)> {
    let mut fields = line
        .split(' ')
        .map(|field| Fingerprint::try_from(hex::decode(field).ok()?).ok());
    let name = fields.next()??;
    let content = fields.next()??;
    let request = fields.next()??;
    let input = fields.next().flatten();
    Some((name, content, Stamp { request, input }))
}

struct Both<'a>(&'a mut dyn Write, Hasher);

impl Write for Both<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes)?;
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
