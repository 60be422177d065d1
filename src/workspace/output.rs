//! An output file is the one path that a job may write. It replaces nothing without leave.

use std::{
    fs::{File, TryLockError},
    io::{self, BufWriter, Write},
    path::Path,
};

use cap_std::fs::{Dir, OpenOptions};
use cap_tempfile::TempFile;
use same_file::Handle;

use super::{Entry, Workspace, is_hidden};
use crate::contract::error::{Error, ErrorKind, Result};

pub struct OutputFile {
    pub(super) entry: Entry,
    pub(super) overwrite: bool,
}

impl Workspace {
    pub fn output(&self, path: &str, overwrite: bool) -> Result<OutputFile> {
        let entry = self.resolve(path)?;
        // Files such as .git/hooks/* and .claude/settings.json get run or obeyed.
        if entry.relative.iter().any(is_hidden) {
            return Err(Error::new(ErrorKind::AccessDenied, format!("output: {path:?} is under a hidden name.")));
        }
        if path.ends_with(std::path::is_separator) || entry.path().metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Error::invalid_arguments(format!("output: {path:?} is not a regular file")));
        }
        Ok(OutputFile { entry, overwrite })
    }
}

impl OutputFile {
    pub fn name(&self) -> String {
        self.entry.name()
    }

    /// Fails now if `write` would, so that no generation is wasted.
    pub fn check_writable(&self) -> Result<()> {
        self.claim()?;
        self.folder().and_then(|folder| TempFile::new(&folder).map(drop)).map_err(|error| self.write_failed(&error))
    }

    pub fn write(&self, text: &str) -> Result<()> {
        let _lock = self.claim()?;
        self.replace(|file| file.write_all(text.as_bytes()))
    }

    /// Locks the file that is about to be replaced, if there is one.
    fn claim(&self) -> Result<Option<File>> {
        match self.entry.root.dir.symlink_metadata(&self.entry.relative) {
            Err(_) => Ok(None),
            Ok(_) if self.overwrite => self.lock(OpenOptions::new().read(true)).map(Some),
            Ok(_) => Err(self.exists("already exists")),
        }
    }

    /// Opens the file and holds it against other jobs, here or in another process, until it is dropped.
    pub(super) fn lock(&self, options: &OpenOptions) -> Result<File> {
        let locked = || {
            let error = Error::new(ErrorKind::OutputLocked, format!("Another job is writing {:?}.", self.name()));
            error.with_hint("Wait for that job, or cancel it with pico_job.")
        };
        let open = || self.folder()?.open_with(self.file_name(), options).map(cap_std::fs::File::into_std);
        let file = open().map_err(|error| self.write_failed(&error))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(locked()),
            Err(TryLockError::Error(error)) => return Err(self.write_failed(&error)),
            Ok(()) => {}
        }
        // The last holder may have renamed a new file into place between the open and the lock.
        let is_current = || Ok(Handle::from_file(file.try_clone()?)? == Handle::from_file(open()?)?);
        if is_current().map_err(|error| self.write_failed(&error))? { Ok(file) } else { Err(locked()) }
    }

    /// Readers see the old file or the whole new one, never a part.
    pub(super) fn replace(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let replace = || {
            let folder = self.folder()?;
            let mut new = TempFile::new(&folder)?;
            if let Ok(old) = folder.metadata(self.file_name()) {
                new.as_file().set_permissions(old.permissions())?;
            }
            let mut writer = BufWriter::new(&mut new);
            fill(&mut writer)?;
            writer.into_inner()?.as_file().sync_all()?;
            new.replace(self.file_name())
        };
        replace().map_err(|error| self.write_failed(&error))
    }

    pub(super) fn exists(&self, how: &str) -> Error {
        Error::new(ErrorKind::OutputExists, format!("{:?} {how}.", self.name()))
            .with_hint("Choose another output, or pass overwrite: true to replace it.")
    }

    pub(super) fn write_failed(&self, error: &io::Error) -> Error {
        Error::new(ErrorKind::OutputWriteFailed, format!("Cannot write {:?}: {error}.", self.name())).ending_job()
    }

    fn folder(&self) -> io::Result<Dir> {
        let folder = Path::new(".").join(self.entry.relative.parent().unwrap_or(Path::new("")));
        self.entry.root.dir.create_dir_all(&folder)?;
        self.entry.root.dir.open_dir(folder)
    }

    fn file_name(&self) -> &std::ffi::OsStr {
        self.entry.relative.file_name().unwrap_or_default()
    }
}
