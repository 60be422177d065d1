//! `keep_format` for one file: it takes over what an earlier version of the output has, has the
//! other pieces rewritten, and writes the file and its memory.

use std::io::{self, Read};

use super::{
    Job,
    batches::Batches,
    corrections::{Corrections, Earlier},
    memory::{self, Memory},
    pieces,
};
use crate::{
    base::limits,
    contract::{
        error::{Error, ErrorKind, Result},
        results::{Notice, StoredPieces},
    },
    editors::{Editor, Kind, Links, Locales, Surroundings},
    workspace::{Author, OutputFile, Receipts, Stamp},
};

/// Where a rewritten file goes, and what it must suit there.
pub struct Revision<'a> {
    pub job: &'a Job<'a>,
    pub target: &'a OutputFile,
    pub receipts: &'a Receipts,
    pub stamp: Stamp,
    pub memory: Memory,
    pub links: Links,
    /// The call named this file, so a person's JSON file there is to be completed.
    pub is_named: bool,
}

/// What an earlier version of the output gives to the next.
#[derive(Default)]
struct Inheritance {
    /// None if it starts afresh.
    stored: Option<StoredPieces>,
    corrections: Corrections,
    /// The file that they were read from.
    bytes: Option<Vec<u8>>,
}

impl Revision<'_> {
    /// It gives the file's warnings. If a piece got no usable answer, it writes the file and fails.
    pub async fn write(self, batches: Batches<'_>) -> Result<Vec<Notice>> {
        let input = self.job.input;
        let editor = input
            .document
            .editor()
            .map_err(|fault| input.unreadable(&fault))?;
        let Inheritance {
            stored,
            corrections,
            bytes: inherited,
        } = self.inheritance(&*editor)?;
        let mut links = self.links.clone();
        if let Some(stored) = stored {
            // Pages that are not in this call may still link here.
            links.targets.extend(stored.links);
            if stored.request_hash.0 == memory::hex_of(self.stamp.request).0 {
                batches.recall(stored.answers);
            }
        }
        let mut rewritten =
            pieces::rewrite(self.job, &*editor, &batches, &corrections.texts, &links).await?;

        let locales = if self.is_named {
            Locales::of(&input.entry.path(), &self.target.entry.path())
        } else {
            Locales::default()
        };
        let around = Surroundings {
            links,
            locales,
            additions: corrections.additions,
        };
        let written = editor.write(&rewritten.replacements, corrections.texts.clone(), &around);
        let written = written
            .inspect_err(|_| self.job.progress.remove())
            .map_err(|fault| input.unreadable(&fault))?;
        self.replace(&written.bytes, inherited)?;

        let read_back = input.document.editor_of_output(written.bytes).ok();
        let read_back = read_back.as_ref().map(|editor| editor.contents());
        let is_kept = |slot| corrections.texts.contains_key(&slot);
        self.memory.save(StoredPieces {
            links: around.links.targets.into_iter().collect(),
            answers: batches.into_stored(),
            ..memory::of_file(self.stamp.request, editor.contents(), read_back, is_kept)
        })?;
        self.job.progress.remove();
        if let Some(places) = rewritten.unanswered {
            let message = format!(
                "The file is written, but some text got no usable answer and stands as it was: {places}."
            );
            let hint = "Repeat the call to ask for only that text, or correct it in the file.";
            return Err(Error::new(ErrorKind::Incomplete, message).with_hint(hint));
        }
        rewritten
            .warnings
            .extend(written.notes.into_iter().map(Notice::from));
        Ok(rewritten.warnings)
    }

    /// Whether the file, whose source is unchanged, has the anchors that the call's links need.
    pub fn suits_links(&self) -> bool {
        if self.links.targets.is_empty() {
            return true;
        }
        let Ok(Some(stored)) = self.memory.load() else {
            return true;
        };
        self.links
            .targets
            .is_subset(&stored.links.into_iter().collect())
    }

    /// Gives a memory to a file that has none, such as one that an earlier release wrote. Its
    /// source is unchanged, so each of its slots can be kept. If that fails, the file has no
    /// memory.
    pub fn adopt(&self) -> Option<()> {
        if self.memory.0.read().is_ok() {
            return None;
        }
        let document = &self.job.input.document;
        let source = document.editor().ok()?;
        let output = document.editor_of_output(self.output_bytes().ok()?).ok()?;
        let (source, output) = (source.contents(), output.contents());
        if !self.has_keys() && source.frame() != output.frame() {
            return None;
        }
        let mut stored = memory::of_file(self.stamp.request, source, Some(output), |_| true);
        for slot in &mut stored.slots {
            slot.kept = slot.source_hash.0 != slot.written_hash.0;
        }
        stored.links = self.links.targets.iter().cloned().collect();
        self.memory.save(stored).ok()
    }

    fn has_keys(&self) -> bool {
        self.job.input.document.kind().is_some_and(Kind::has_keys)
    }

    fn inheritance(&self, source: &dyn Editor) -> Result<Inheritance> {
        let author = self.receipts.author(self.target, self.stamp.input);
        let is_edited = author == Author::User;
        let stored = match author {
            _ if self.target.overwrite => None,
            Author::Nobody | Author::OtherInput => None,
            Author::Request(_) | Author::User => self.memory.load()?,
        };
        let nothing_known =
            || memory::of_file(self.stamp.request, source.contents(), None, |_| false);
        let completes = is_edited && self.is_named && self.has_keys() && !self.target.overwrite;
        let Some(stored) = stored.or_else(|| completes.then(nothing_known)) else {
            self.receipts.check(self.target, self.stamp.input)?;
            return Ok(Inheritance::default());
        };
        let unreadable = |why: &str| {
            self.target
                .exists(&format!("was left alone, because {why}"))
        };
        let bytes = self
            .output_bytes()
            .map_err(|_| unreadable("it cannot be read"))?;
        let now = self
            .job
            .input
            .document
            .editor_of_output(bytes.clone())
            .map_err(|fault| unreadable(&fault.detail))?;
        let earlier = Earlier {
            now: now.contents(),
            stored: &stored,
            is_edited,
        };
        let corrections = if self.has_keys() {
            Some(earlier.by_keys(source.contents()))
        } else {
            earlier.by_order(source.contents())
        };
        let corrections = corrections.ok_or_else(|| {
            unreadable(
                "more than the wording of its paragraphs has been edited since it was written",
            )
        })?;
        Ok(Inheritance {
            stored: Some(stored),
            corrections,
            bytes: Some(bytes),
        })
    }

    fn output_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.target
            .read()?
            .take(limits::DOCUMENT_BYTES as u64)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A person's file may be replaced if it is still the one whose corrections were `inherited`.
    fn replace(&self, bytes: &[u8], inherited: Option<Vec<u8>>) -> Result<()> {
        let mut target = self.target.clone();
        target.overwrite |= inherited.is_some();
        self.receipts.write(&target, self.stamp, |file| {
            if inherited
                .is_some_and(|inherited| self.output_bytes().is_ok_and(|now| now != inherited))
            {
                let error = target.exists("was saved by another program while the model worked");
                return Err(io::Error::other(
                    error.with_hint("Repeat the call. The answers are kept."),
                ));
            }
            file.write_all(bytes)
        })
    }
}
