//! A selection is the files that a call's paths, folders and globs stand for, in order and once
//! each.

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::{Entry, Skips};

/// What a call asks for.
pub struct Wanted<'a> {
    pub patterns: &'a [String],
    pub exclude: &'a [String],
    /// The files and folders that the call writes. They are never its input.
    pub outputs: &'a [Entry],
    pub may_read_private: bool,
    /// For `pico_read`: a private folder is named and not entered, and an empty folder is no error.
    pub is_browsing: bool,
    /// Leaves out what the bridge wrote, unless the call names it.
    pub skips_generated: bool,
    pub most_files: usize,
    pub stop: &'a CancellationToken,
}

#[derive(Default)]
pub struct Selection {
    pub files: Vec<Selected>,
    pub skips: Skips,
    /// The files and folders that a `.gitignore` left out.
    pub ignored: Vec<String>,
    /// The files that a glob would match in another letter case.
    pub in_other_case: Vec<String>,
    /// The private folders that were not entered.
    pub private_folders: Vec<Selected>,
}

pub struct Selected {
    pub entry: Entry,
    /// Its path in the first workspace folder, or else from the parent of what was named.
    pub short: PathBuf,
    pub via: Via,
}

/// What kind of pattern led to a file.
#[derive(Clone)]
pub enum Via {
    Name,
    /// With the name of what stands directly in that folder: the file itself, or a subfolder on the
    /// way to it.
    Folder {
        child: String,
        is_direct: bool,
    },
    Glob {
        /// The glob names the file's extension.
        has_extension: bool,
    },
}
