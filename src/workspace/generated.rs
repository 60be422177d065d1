//! Tells the files that the bridge wrote from a person's. What a model once wrote is no source for
//! a later answer.

use std::sync::Arc;

use super::{Entry, OutputFile, Receipts};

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
    output.holds_rows()
}
