//! An origin is the file that a cached text came from. The text stays only as long as that file
//! does.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub path: PathBuf,
    bytes: u64,
    modified: SystemTime,
}

impl Origin {
    /// None if there is no such file. The path is the real one, so that it shows when a link is put
    /// in its place.
    pub fn of(path: &Path) -> Option<Self> {
        let facts = fs::metadata(path).ok()?;
        Some(Self {
            path: fs::canonicalize(path).ok()?,
            bytes: facts.len(),
            modified: facts.modified().ok()?,
        })
    }

    /// Whether its file still has the same size and time.
    pub fn is_unchanged(&self) -> bool {
        Self::of(&self.path).as_ref() == Some(self)
    }

    /// Its length and then itself, for the start of an entry.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let encoded = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let length = u16::try_from(encoded.len()).map_err(io::Error::other)?;
        Ok([&length.to_le_bytes()[..], &encoded].concat())
    }

    /// From the start of an entry. None if that is damaged.
    pub fn read(entry: &mut impl Read) -> Option<Self> {
        let mut length = [0; 2];
        entry.read_exact(&mut length).ok()?;
        let mut encoded = vec![0; u16::from_le_bytes(length).into()];
        entry.read_exact(&mut encoded).ok()?;
        postcard::from_bytes(&encoded).ok()
    }
}
