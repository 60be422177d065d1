//! The cache on disk: a file for each document, with its origin, a checksum and then its frames.
//!
//! A file appears whole or not at all, so two bridges can share the folder. Whatever goes wrong
//! here is a miss.

use std::{
    env,
    fs::{self, DirBuilder, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use etcetera::BaseStrategy;
use parking_lot::Mutex;

use super::{Key, Origin};
use crate::{
    base::fingerprint::{Fingerprint, Hasher},
    readers::frame::Frame,
};

const FOLDER: &str = "pico-ai-bridge";
/// A file takes whole blocks of this size, however short it is.
const BLOCK_BYTES: u64 = 4096;
/// A file that is still being written after this long was left by a bridge that was killed.
const LONGEST_WRITE: Duration = Duration::from_secs(60);

pub struct Disk {
    pub folder: PathBuf,
    limit: u64,
    /// What the folder held when it was last counted, and what this job has added. None until it
    /// adds something.
    used: Mutex<Option<u64>>,
}

struct Entry {
    last_used: SystemTime,
    bytes: u64,
    path: PathBuf,
}

impl Disk {
    /// None if it is turned off, or the user has no cache folder.
    pub fn new(megabytes: u64) -> Option<Self> {
        let named = env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .filter(|folder| folder.is_absolute());
        let base = named.or_else(|| {
            Some(
                etcetera::base_strategy::choose_native_strategy()
                    .ok()?
                    .cache_dir(),
            )
        })?;
        (megabytes > 0).then(|| Self {
            folder: base.join(FOLDER),
            limit: megabytes.saturating_mul(1_000_000),
            used: Mutex::new(None),
        })
    }

    /// Removes the text of each file that is gone, has changed or `is_private`, even if the cache
    /// is turned off now.
    pub fn sweep(is_private: impl Fn(&Path) -> bool) {
        for entry in Self::new(1).iter().flat_map(Self::entries) {
            let is_kept = if entry
                .path
                .extension()
                .is_some_and(|extension| extension == "new")
            {
                entry
                    .last_used
                    .elapsed()
                    .map_or(true, |age| age < LONGEST_WRITE)
            } else {
                let origin = File::open(&entry.path)
                    .ok()
                    .and_then(|mut file| Origin::read(&mut file));
                origin.is_some_and(|origin| origin.is_unchanged() && !is_private(&origin.path))
            };
            if !is_kept {
                let _ = fs::remove_file(entry.path);
            }
        }
    }

    /// `origin` is the file that has this content now. It takes the place of one that was moved or
    /// touched.
    pub fn get(&self, key: &Key, origin: &Origin) -> Option<Vec<Frame>> {
        let mut file = File::open(self.path(key)).ok()?;
        let stored_origin = Origin::read(&mut file)?;
        let mut stored = Vec::new();
        Read::by_ref(&mut file)
            .take(self.limit)
            .read_to_end(&mut stored)
            .ok()?;
        let (_, encoded) = stored
            .split_first_chunk()
            .filter(|(sum, encoded)| **sum == checksum(key, encoded))?;
        let frames: Vec<Frame> = postcard::from_bytes(encoded).ok()?;
        if stored_origin == *origin || stored_origin.is_unchanged() {
            let _ = file.set_modified(SystemTime::now());
        } else {
            let _ = self.put(key, origin, &frames);
        }
        Some(frames)
    }

    /// Stores a document's frames, and removes the oldest entries to make room.
    pub fn put(&self, key: &Key, origin: &Origin, frames: &[Frame]) -> io::Result<()> {
        let encoded = postcard::to_stdvec(frames).map_err(io::Error::other)?;
        let stored = [&origin.to_bytes()?[..], &checksum(key, &encoded), &encoded].concat();
        let bytes = (stored.len() as u64).next_multiple_of(BLOCK_BYTES);
        // One document must not push out all the others.
        if bytes > self.limit / 2 {
            return Ok(());
        }
        let mut used = self.used.lock();
        let before = match *used {
            Some(used) if used + bytes <= self.limit => used,
            Some(_) => self.trim_to(self.limit * 4 / 5 - bytes),
            None => self
                .make_folder()
                .map(|()| self.trim_to(self.limit - bytes))?,
        };
        *used = Some(before + bytes);

        // A temporary file is for its owner alone.
        let mut file = tempfile::Builder::new()
            .prefix("")
            .suffix(".new")
            .tempfile_in(&self.folder)?;
        file.write_all(&stored)?;
        file.persist(self.path(key))
            .map(drop)
            .map_err(|error| error.error)
    }

    /// The bytes that the entries take.
    pub fn size(&self) -> u64 {
        self.entries().iter().map(|entry| entry.bytes).sum()
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(format!("{}.text", hex::encode(key)))
    }

    fn make_folder(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).create(&self.folder)?;
        #[cfg(unix)]
        fs::set_permissions(
            &self.folder,
            std::os::unix::fs::PermissionsExt::from_mode(0o700),
        )?;
        Ok(())
    }

    /// Only its own files, since the project's scripts keep their downloads here too.
    fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for found in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let path = found.path();
            let is_own = path
                .extension()
                .is_some_and(|extension| extension == "text" || extension == "new");
            if is_own
                && let Ok(facts) = found.metadata()
                && let Ok(last_used) = facts.modified()
            {
                entries.push(Entry {
                    last_used,
                    bytes: facts.len().next_multiple_of(BLOCK_BYTES),
                    path,
                });
            }
        }
        entries
    }

    /// Removes the files that were used longest ago, and gives what is left.
    fn trim_to(&self, most: u64) -> u64 {
        let mut entries = self.entries();
        let mut used = entries.iter().map(|entry| entry.bytes).sum();
        entries.sort_by_key(|entry| entry.last_used);
        for entry in entries {
            if used > most && fs::remove_file(entry.path).is_ok() {
                used -= entry.bytes;
            }
        }
        used
    }
}

impl Drop for Disk {
    /// Another job or bridge may have been adding files at the same time.
    fn drop(&mut self) {
        if self.used.get_mut().is_some() {
            self.trim_to(self.limit);
        }
    }
}

fn checksum(key: &Key, encoded: &[u8]) -> Fingerprint {
    let mut hasher = Hasher::default();
    hasher.add(key);
    hasher.add(encoded);
    hasher.finish()
}
