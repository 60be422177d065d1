//! The private folders. Nothing that is read from them may reach a tool's result.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::links;
use crate::{
    base::{access, location::expand_home},
    contract::error::{Error, ErrorKind, Result},
};

pub struct PrivateFolders(Vec<Folder>);

/// On a Mac one folder has several paths, so it is known by its device and inode too.
struct Folder {
    real: PathBuf,
    identity: Option<(u64, u64)>,
}

impl PrivateFolders {
    /// A folder that does not exist is an error, because a typing mistake would leave the real one
    /// unguarded.
    pub fn open(folders: &[PathBuf]) -> Result<Self> {
        let mut opened = Vec::new();
        for folder in folders {
            let real = fs::canonicalize(expand_home(folder)).map_err(|error| {
                let error = access::explain(&error);
                Error::invalid_configuration(format!(
                    "Cannot open {folder:?}, a folder in PICO_PRIVATE: {error}."
                ))
            })?;
            let identity = identity(&real);
            opened.push(Folder { identity, real });
        }
        Ok(Self(opened))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The start of `real` that is a private folder.
    pub(super) fn outermost_around<'a>(&self, real: &'a Path) -> Option<&'a Path> {
        let is_private = |start: &&Path| {
            let found = identity(start);
            self.0
                .iter()
                .any(|folder| folder.real == *start || found.is_some() && folder.identity == found)
        };
        real.ancestors().filter(is_private).last()
    }

    /// `real` is absolute and has no links in it.
    pub fn hold(&self, real: &Path) -> bool {
        let is_private = |found| self.0.iter().any(|folder| folder.identity == Some(found));
        self.0.iter().any(|folder| real.starts_with(&folder.real))
            || !self.0.is_empty() && real.ancestors().filter_map(identity).any(is_private)
    }

    /// Whether the way to `absolute` passes a link that lies in a private folder. The user put it
    /// there.
    pub(super) fn hold_link_on(&self, absolute: &Path) -> bool {
        !self.0.is_empty()
            && links::folders_of_links(absolute)
                .iter()
                .any(|folder| self.hold(folder))
    }

    /// For a path that is read on behalf of a tool with no private output.
    pub fn refuse(&self, path: &Path) -> Result<()> {
        let is_private = |absolute: PathBuf| {
            self.hold_link_on(&absolute)
                || links::follow(&absolute).is_some_and(|real| self.hold(&real))
        };
        if !self.0.is_empty() && std::path::absolute(path).is_ok_and(is_private) {
            Err(refusal(&path.to_string_lossy()))
        } else {
            Ok(())
        }
    }
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    // Some network shares give every file the inode 0.
    fs::metadata(path)
        .ok()
        .map(|found| (found.dev(), found.ino()))
        .filter(|(_, inode)| *inode != 0)
}

#[cfg(not(unix))]
fn identity(_: &Path) -> Option<(u64, u64)> {
    None
}

pub(super) fn refusal(name: &str) -> Error {
    Error::new(
        ErrorKind::PrivateInput,
        format!("{name:?} is in a private folder."),
    )
    .with_hint(
        "Have the result written to a private folder too: by pico_query with table, by pico_ask or \
        pico_map with output, or by pico_map or pico_redact with output_dir.",
    )
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_private_folder_is_known_under_another_path() {
        let top = tempfile::tempdir().unwrap();
        let [first, second, other] = ["first", "second", "other"].map(|name| top.path().join(name));
        for folder in [&first, &other].iter() {
            fs::create_dir(folder).unwrap();
        }
        let private = PrivateFolders::open(std::slice::from_ref(&first)).unwrap();
        fs::rename(first, &second).unwrap();
        assert!(private.hold(&second.join("a/b.txt")) && !private.hold(&other.join("b.txt")));
    }
}
