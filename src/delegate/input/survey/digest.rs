//! Measures a file or an item, and makes the fingerprint by which a change to it is noticed.

use std::io;

use regex::Regex;

use crate::{
    base::fingerprint::{Fingerprint, Hasher},
    delegate::fit::Extent,
    documents::Document,
    text::{Content, Fault, Segment},
};

/// The fingerprint of what a reader gave, which is not always that of the file's bytes.
pub struct Digest(Hasher);

impl Digest {
    pub fn new(document: &Document) -> Self {
        let mut hasher = Hasher::default();
        // A row that was stored for a document's raw source must not pass for one of its text.
        if document.is_converted() && !document.is_image() {
            hasher.add("\0converted");
        }
        if let Some(bytes) = document.edited_bytes
            && document.is_for_editing()
        {
            hasher.add(bytes);
        }
        Self(hasher)
    }

    /// It reads a picture's file, which can fail.
    pub fn add(&mut self, segment: &Segment) -> Result<(), Fault> {
        match &segment.content {
            Content::Text(text) => self.add_text(text),
            Content::Picture(picture) => drop(io::copy(&mut picture.identity()?, &mut self.0)?),
            Content::Record(_) | Content::Unread(_) | Content::Remark(_) => {}
        }
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        // Stored fingerprints count a lone `\r` as `\n`.
        if text.contains('\r') {
            self.0.add(text.replace('\r', "\n"));
        } else {
            self.0.add(text);
        }
    }

    pub fn finish(self) -> Fingerprint {
        self.0.finish()
    }
}

/// Measures `segments` of `document`, and notes whether `pattern` matches in them.
pub fn measure(
    document: &Document,
    segments: impl Iterator<Item = Result<Segment, Fault>>,
    pattern: Option<&Regex>,
    is_dry_run: bool,
) -> Result<Extent, Fault> {
    let mut digest = Digest::new(document);
    let mut extent = Extent {
        is_match: pattern.is_none(),
        ..Extent::default()
    };
    if document.is_for_editing() {
        // A file that cannot be edited still has its row, which then fails with the reason.
        let editor = document.editor().ok();
        let running = editor
            .as_ref()
            .map(|editor| editor.contents().running_text());
        digest.add_text(&(running.unwrap_or_default() + "\n"));
        let pieces = editor.iter().flat_map(|editor| editor.prose());
        let prose: String = pieces.map(|piece| piece.text() + "\n").collect();
        extent.add_text(&prose, is_dry_run);
        extent.is_match |= pattern.is_some_and(|pattern| pattern.is_match(&prose));
    }
    for segment in segments {
        let segment = segment?;
        digest.add(&segment)?;
        match &segment.content {
            Content::Text(text) => {
                extent.add_text(text, is_dry_run);
                extent.is_match =
                    extent.is_match || pattern.is_some_and(|pattern| pattern.is_match(text));
            }
            _ => extent.pictures += 1,
        }
    }
    Ok(Extent {
        fingerprint: digest.finish(),
        ..extent
    })
}
