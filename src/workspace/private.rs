//! The private folders. Nothing that is read from them may reach a tool's result.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::follow_links;
use crate::{
    base::location::expand_home,
    contract::error::{Error, ErrorKind, Result},
};

pub struct PrivateFolders(Vec<PathBuf>);

impl PrivateFolders {
    /// A folder that does not exist is an error, because a typing mistake would leave the real one unguarded.
    pub fn open(folders: &[PathBuf]) -> Result<Self> {
        let real = |folder: &PathBuf| {
            fs::canonicalize(expand_home(folder)).map_err(|error| {
                Error::invalid_configuration(format!("Cannot open {folder:?}, a folder in PICO_PRIVATE: {error}."))
            })
        };
        folders.iter().map(real).collect::<Result<_>>().map(Self)
    }

    /// `real` is absolute and has no links in it.
    pub(super) fn hold(&self, real: &Path) -> bool {
        self.0.iter().any(|folder| real.starts_with(folder))
    }

    /// For a path that is read on behalf of a tool with no private output.
    pub fn refuse(&self, path: &Path) -> Result<()> {
        let real = || follow_links(&std::path::absolute(path).ok()?, &mut 40);
        if !self.0.is_empty() && real().is_some_and(|real| self.hold(&real)) {
            Err(refusal(&path.to_string_lossy()))
        } else {
            Ok(())
        }
    }
}

pub(super) fn refusal(name: &str) -> Error {
    Error::new(ErrorKind::PrivateInput, format!("{name:?} is in a private folder.")).with_hint(
        "Use pico_ask or pico_map with an output, table or output_dir, and put each of those in a private folder too.",
    )
}
