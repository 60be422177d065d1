//! Receipts tell a file that the bridge wrote from one that the user wrote or has edited since.
//! They are lines of `NAME CONTENT REQUEST`, each a fingerprint in hex, in a hidden file.

use std::{
    cell::RefCell,
    collections::HashMap,
    io::{self, Write},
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
    /// The request that wrote each content under each name.
    known: RefCell<HashMap<(Fingerprint, Fingerprint), Fingerprint>>,
}

#[derive(PartialEq)]
pub enum Author {
    /// There is no such file.
    Nobody,
    Request(Fingerprint),
    User,
}

impl Receipts {
    /// For the files in and below `folder`.
    pub fn open(folder: Entry) -> Self {
        let file = OutputFile::own(&folder, FILE_NAME, Arc::default());
        let parse = |line: &str| {
            let mut fields = line.split(' ').map(|field| Fingerprint::try_from(hex::decode(field).ok()?).ok());
            Some(((fields.next()??, fields.next()??), fields.next()??))
        };
        let known = file.read().and_then(io::read_to_string).unwrap_or_default().lines().filter_map(parse).collect();
        Self { file, folder, known: RefCell::new(known) }
    }

    pub fn author(&self, output: &OutputFile) -> Author {
        let mut content = Hasher::default();
        match output.read().and_then(|mut file| io::copy(&mut file, &mut content)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Author::Nobody,
            Err(_) => Author::User,
            Ok(_) => self
                .known
                .borrow()
                .get(&(self.name(output), content.finish()))
                .copied()
                .map_or(Author::User, Author::Request),
        }
    }

    /// Fails if writing would replace the user's work without `overwrite`.
    pub fn check(&self, output: &OutputFile) -> Result<()> {
        if output.overwrite || self.author(output) != Author::User {
            return Ok(());
        }
        Err(output.exists("was not written by the bridge, or has been edited since"))
    }

    pub fn write_text(&self, output: &OutputFile, request: Fingerprint, text: String) -> Result<()> {
        self.write(output, request, |file| file.write_all(output.redacted(text).as_bytes()))
    }

    /// Replaces `output` in one step. The receipt is written first, so a crash cannot leave the file without one.
    pub fn write(
        &self,
        output: &OutputFile,
        request: Fingerprint,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.check(output)?;
        output.replace(|file| {
            let mut both = Both(file, Hasher::default());
            fill(&mut both)?;
            let name = self.name(output);
            let content = both.1.finish();
            self.known.borrow_mut().insert((name, content), request);
            self.file.append(&format!("{}\n", [name, content, request].map(hex::encode).join(" ")))
        })
    }

    fn name(&self, output: &OutputFile) -> Fingerprint {
        let path = output.entry.path();
        fingerprint::of(path.strip_prefix(self.folder.path()).unwrap_or(&path).as_os_str().as_encoded_bytes())
    }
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
