//! What a redaction writes: its copies, and its key. No error from here names a copy.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use crate::{
    base::{fingerprint, json},
    contract::{
        arguments::Redact,
        error::{Error, ErrorKind, Result},
    },
    delegate::{rows::TableFile, task::Task},
    redact::Finder,
    tables::write::Cell,
    workspace::{Author, Entry, OutputFile, Receipts, Selected, Stamp},
};

pub struct Outputs<'a> {
    task: &'a Task<'a>,
    folder: Entry,
    receipts: Receipts,
    key: Option<TableFile>,
    /// The inputs' paths, and in lower case those that copies have been given.
    inputs: HashSet<PathBuf>,
    taken: HashSet<String>,
}

/// It is the same for all copies, since even the hash of an input's path could give a name away.
fn stamp() -> Stamp {
    let redacted = fingerprint::of("redacted");
    Stamp {
        request: redacted,
        input: Some(redacted),
    }
}

impl<'a> Outputs<'a> {
    pub fn new(task: &'a Task<'a>, arguments: &Redact) -> Result<Self> {
        let folder = task.folder("output_dir", &arguments.output_dir)?;
        let key = arguments
            .key
            .as_ref()
            .map(|path| task.output("key", path))
            .transpose()?;
        if let Some(key) = &key {
            if key.entry.path().starts_with(folder.path()) {
                return Err(Error::invalid_arguments(
                    "key: it must lie outside output_dir, or it would be shared with the copies",
                ));
            }
            if key.extension() != "csv" {
                return Err(Error::invalid_arguments("key: its name must end in .csv"));
            }
        }
        let key = key.map(TableFile::new).transpose()?;
        let receipts = Receipts::open(folder.clone());
        Ok(Self {
            task,
            folder,
            receipts,
            key,
            inputs: HashSet::new(),
            taken: HashSet::new(),
        })
    }

    pub fn entries(&self) -> Vec<Entry> {
        let key = self.key.iter().map(|key| key.output.entry.clone());
        key.chain([self.folder.clone()]).collect()
    }

    /// Fails now if the key would be refused later. It replaces only the key of the same
    /// `output_dir`.
    pub fn check(&mut self, inputs: &[Selected]) -> Result<()> {
        self.inputs = inputs.iter().map(|input| input.entry.path()).collect();
        let Some(TableFile { output, .. }) = &self.key else {
            return Ok(());
        };
        let author = Receipts::open(output.entry.parent()).author(output, None);
        if !output.overwrite
            && ![Author::Nobody, Author::Request(self.key_request())].contains(&author)
        {
            return Err(output.exists("already exists"));
        }
        Ok(())
    }

    fn key_request(&self) -> fingerprint::Fingerprint {
        fingerprint::of(self.folder.path().as_os_str().as_encoded_bytes())
    }

    pub fn write_key(&self, finder: &Finder) -> Result<()> {
        let Some(key) = &self.key else { return Ok(()) };
        let header = ["token", "kind", "text"].map(str::to_owned);
        let rows = finder.details.iter().map(|detail| {
            [
                format!("[{}]", detail.token),
                json::name(detail.found.kind),
                detail.found.text.clone(),
            ]
        });
        let mut lines = [header]
            .into_iter()
            .chain(rows)
            .map(|cells| Ok(cells.map(Cell::Text).into()));
        key.write(self.key_request(), &mut lines).map(drop)
    }

    /// Where the copy at this `path` goes. Two names that have become one are numbered.
    pub fn place(&mut self, path: &Path, suffix: &str) -> Result<OutputFile> {
        let mut name = format!("{}{suffix}", path.display());
        for number in 2.. {
            if self.taken.insert(name.to_lowercase()) {
                break;
            }
            let file = path.file_name().unwrap_or_default().display();
            name = format!(
                "{}{suffix}",
                path.with_file_name(format!("{number}-{file}")).display()
            );
        }
        let target = self
            .task
            .output("output_dir", &self.folder.path_below(&name))?;
        if self.inputs.contains(&target.entry.path()) {
            return Err(Error::new(
                ErrorKind::OutputExists,
                "It would replace an input.",
            ));
        }
        Ok(target)
    }

    pub fn write(&self, target: &OutputFile, bytes: &[u8]) -> Result<()> {
        self.receipts
            .write(target, stamp(), |file| file.write_all(bytes))
    }

    /// An earlier call's copy must not pass for this one's.
    pub fn withdraw(&self, target: &OutputFile) {
        if self.receipts.author(target, stamp().input) == Author::Request(stamp().request) {
            target.remove();
        }
    }
}
