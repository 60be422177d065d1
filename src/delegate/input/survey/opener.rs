//! An opener is what a survey needs of its job: how to read the files, and what may be said of
//! them.

use std::sync::Arc;

use crate::{
    delegate::privacy::Privacy,
    documents::{Converter, Document, Options},
    text::Fault,
    workspace::{Entry, Workspace},
};

pub struct Opener<'a> {
    pub workspace: &'a Workspace,
    pub converter: Arc<Converter>,
    pub options: Options,
    pub privacy: &'a Privacy,
    /// The call named files, so it fails if none can be read.
    pub needs_files: bool,
    /// OCR is to read even the pictures that the model takes.
    pub needs_text_of_pictures: bool,
}

impl Opener<'_> {
    /// Whether a warning may quote the file, as by the name of a sheet.
    pub fn may_quote(&self, entry: &Entry) -> bool {
        self.privacy.may_quote(self.workspace, entry)
    }

    /// Finds the file's format, and converts it if it is a document.
    pub fn open(&self, entry: &Entry) -> Result<Document, Fault> {
        let may_cache = Privacy::may_cache(self.workspace, entry);
        Document::open(
            entry.path(),
            entry.location(),
            self.options,
            self.converter.clone(),
            may_cache,
        )
    }
}
