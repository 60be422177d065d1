//! Tells the files that the bridge wrote from a person's. What a model once wrote is no source for a later answer.

use std::{io::Read, sync::Arc};

use super::{Entry, OutputFile, Receipts};

/// How each of a map's stored rows begins.
pub const ROW_START: &[u8] = br#"{"format_version":"#;
const REQUEST_FIELD: &[u8] = br#""request_hash":"#;

pub const IS_GENERATED: &str = "the bridge wrote it; name it to read it";

/// `receipts` are those of the folders from the one that the call named down to the file's own.
pub fn is_generated(file: &Entry, receipts: &[Receipts]) -> bool {
    let output = OutputFile::at(file.clone(), Arc::default());
    for (depth, receipts) in receipts.iter().enumerate() {
        if let Some(stamp) = receipts.stamp_of(&output) {
            // To name an `output_dir` is to name the files that were rewritten into it.
            return depth > 0 || !stamp.is_of_rewriting();
        }
    }
    let mut start = Vec::new();
    let is_read = output.read().and_then(|file| file.take(64).read_to_end(&mut start)).is_ok();
    is_read && start.starts_with(ROW_START) && memchr::memmem::find(&start, REQUEST_FIELD).is_some()
}
