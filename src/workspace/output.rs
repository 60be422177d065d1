//! An output file is a path that a job may write. It replaces nothing of the user's without
//! `overwrite`. This is the one way out for a model's words to a file, so here they are redacted.

use std::{
    fs::{File, TryLockError},
    io::{self, BufWriter, Read, Write},
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use cap_std::fs::{Dir, OpenOptions};
use cap_tempfile::TempFile;
use same_file::Handle;
use serde::Serialize;

use super::{Entry, Receipts, Stamp, Workspace, is_hidden};
use crate::{
    base::{
        access, json,
        secret::{Redact, Secret},
    },
    contract::error::{Error, ErrorKind, Result},
};

/// An output holds text from the user's files, so a new one is for its owner alone.
#[cfg(unix)]
const NEW_MODE: u32 = 0o600;
/// How each of a map's stored rows begins.
pub const ROW_START: &[u8] = br#"{"format_version":"#;
/// A bridge that was just killed needs a moment to let go of its locks.
const LOCK_WAIT: Duration = Duration::from_millis(500);

/// No program opens plain text under these extensions.
const NOT_TEXT: &str = "doc docx docm dotx xls xlsx xlsm xlsb ppt pptx pptm ppsx odt ods odp pdf rtf epub pages numbers \
    png jpg jpeg gif webp bmp tif tiff heic zip gz parquet sqlite";

#[derive(Clone)]
pub struct OutputFile {
    pub entry: Entry,
    pub overwrite: bool,
    secret: Arc<Secret>,
}

impl Workspace {
    /// `argument` names the path in messages.
    pub fn output(
        &self,
        argument: &str,
        path: &str,
        overwrite: bool,
        secret: Arc<Secret>,
    ) -> Result<OutputFile> {
        let entry = self.writable(argument, path)?;
        if path.ends_with(std::path::is_separator)
            || entry.path().metadata().is_ok_and(|found| !found.is_file())
        {
            return Err(Error::invalid_arguments(format!(
                "{argument}: {path:?} is not a regular file"
            )));
        }
        Ok(OutputFile {
            entry,
            overwrite,
            secret,
        })
    }

    /// Refuses a path under a hidden name, unless a person gave it at a terminal.
    pub fn writable(&self, argument: &str, path: &str) -> Result<Entry> {
        let entry = self.resolve(path)?;
        // Files such as .git/hooks/* and .claude/settings.json get run or obeyed.
        if self.is_confined && entry.relative.iter().any(is_hidden) {
            return Err(Error::new(
                ErrorKind::AccessDenied,
                format!("{argument}: {path:?} is under a hidden name."),
            ));
        }
        Ok(entry)
    }
}

impl OutputFile {
    /// One of the hidden files in which the bridge keeps its own records.
    pub fn own(folder: &Entry, name: &str, secret: Arc<Secret>) -> Self {
        Self::at(folder.at(&folder.relative.join(name)), secret)
    }

    pub(super) fn at(entry: Entry, secret: Arc<Secret>) -> Self {
        Self {
            entry,
            overwrite: false,
            secret,
        }
    }

    /// `value` as a line of JSON for this file, without the line's end.
    pub fn json_line(&self, value: impl Redact + Serialize) -> String {
        json::to_text(&self.redacted(value))
    }

    /// `value` without the API key.
    pub fn redacted<T: Redact>(&self, value: T) -> T {
        self.secret.hide(value)
    }

    pub fn read(&self) -> io::Result<File> {
        self.entry.location().open().map(|(file, _)| file)
    }

    /// Creates the file if it is not there.
    pub fn append(&self, text: &str) -> io::Result<()> {
        self.open(creating().append(true))?
            .write_all(text.as_bytes())
    }

    /// A failure is ignored.
    pub fn remove(&self) {
        let _ = self.entry.root.dir.remove_file(&self.entry.relative);
    }

    /// Whether `file` is still the one at this path. An editor saves by putting a new file there.
    pub fn is(&self, file: &File) -> bool {
        let is_same = || {
            io::Result::Ok(
                Handle::from_file(file.try_clone()?)? == Handle::from_file(self.read()?)?,
            )
        };
        is_same().unwrap_or(false)
    }

    /// Opens or creates the file for reading and writing, and locks it.
    pub fn lock_for_rows(&self) -> Result<File> {
        self.lock(creating().read(true))
    }

    pub fn name(&self) -> String {
        self.entry.name()
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        self.entry
            .relative
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_ascii_lowercase()
    }

    /// Refuses a name that promises another format than text.
    pub fn check_text_name(&self, argument: &str) -> Result<()> {
        let extension = self.extension();
        if !NOT_TEXT.split(' ').any(|known| known == extension) {
            return Ok(());
        }
        let error = Error::invalid_arguments(format!(
            "{argument}: it would hold plain text, and not be a .{extension} file"
        ));
        Err(error.with_hint("Choose a name such as .md or .txt. To rewrite a Word file, use a map with keep_format."))
    }

    /// Whether it is a map's stored rows.
    pub fn holds_rows(&self) -> bool {
        let mut start = Vec::new();
        let is_read = self
            .read()
            .and_then(|file| file.take(64).read_to_end(&mut start))
            .is_ok();
        is_read
            && start.starts_with(ROW_START)
            && memchr::memmem::find(&start, br#""request_hash":"#).is_some()
    }

    /// Fails now if `write` would, so that no generation is wasted.
    pub fn check_writable(&self) -> Result<()> {
        self.claim()?;
        self.folder()
            .and_then(|folder| TempFile::new(&folder).map(drop))
            .map_err(|error| self.write_failed(&error))
    }

    /// For an ask's answer. It leaves a receipt, by which the file is known as the bridge's own.
    pub fn write_text(&self, text: String) -> Result<()> {
        self.write(&self.redacted(text))
    }

    /// As `write_text`.
    pub fn write_json(&self, value: impl Redact + Serialize) -> Result<()> {
        self.write(&format!("{:#}\n", json::value(self.redacted(value))))
    }

    fn write(&self, text: &str) -> Result<()> {
        let _lock = self.claim()?;
        Receipts::open(self.entry.parent())
            .write(self, Stamp::ANSWER, |file| file.write_all(text.as_bytes()))
    }

    /// Locks the file that is about to be replaced, if there is one.
    fn claim(&self) -> Result<Option<File>> {
        match self.entry.root.dir.symlink_metadata(&self.entry.relative) {
            Err(_) => Ok(None),
            Ok(_) if self.overwrite => self.lock(OpenOptions::new().read(true)).map(Some),
            Ok(_) => Err(self.exists("already exists")),
        }
    }

    /// Opens the file and holds it against other jobs, here or in another process, until it is
    /// dropped.
    fn lock(&self, options: &OpenOptions) -> Result<File> {
        let locked = || {
            let error = Error::new(
                ErrorKind::OutputLocked,
                format!("Another job is writing {:?}.", self.name()),
            );
            error.with_hint("Wait for that job, or cancel it with pico_job.")
        };
        let start = Instant::now();
        loop {
            let file = self
                .open(options)
                .map_err(|error| self.write_failed(&error))?;
            match file.try_lock() {
                // The last holder may have renamed a new file into place between the open and the
                // lock.
                Ok(()) if self.is(&file) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(self.write_failed(&error)),
                _ if start.elapsed() > LOCK_WAIT => return Err(locked()),
                _ => thread::sleep(LOCK_WAIT / 50),
            }
        }
    }

    /// Readers see the old file or the whole new one, never a part. A file that is saved meanwhile
    /// is not replaced.
    pub fn replace(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.try_replace(fill).map_err(|error| {
            error
                .downcast()
                .unwrap_or_else(|error| self.write_failed(&error))
        })
    }

    fn try_replace(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let folder = self.folder()?;
        let version = || {
            folder
                .metadata(self.file_name())
                .ok()
                .map(|old| (old.len(), old.modified().ok()))
        };
        let replaced = version();
        let mut new = TempFile::new(&folder)?;
        match folder.metadata(self.file_name()) {
            Ok(old) => new.as_file().set_permissions(old.permissions())?,
            #[cfg(unix)]
            Err(_) => new
                .as_file()
                .set_permissions(cap_std::fs::PermissionsExt::from_mode(NEW_MODE))?,
            #[cfg(not(unix))]
            Err(_) => {}
        }
        let mut writer = BufWriter::new(&mut new);
        fill(&mut writer)?;
        access::flush(&writer.into_inner()?.as_file().try_clone()?.into_std())?;
        if version() != replaced {
            let error =
                self.exists("was saved by another program while the bridge wrote its new version");
            return Err(io::Error::other(error));
        }
        new.replace(self.file_name())
    }

    /// The error for a file that is in the way. `how` completes a sentence that starts with its
    /// name.
    pub fn exists(&self, how: &str) -> Error {
        Error::new(ErrorKind::OutputExists, format!("{:?} {how}.", self.name()))
            .with_hint("Choose another output, or pass overwrite: true to replace it.")
    }

    /// The error ends the job.
    pub fn write_failed(&self, error: &io::Error) -> Error {
        let error = access::explain(error);
        Error::new(
            ErrorKind::OutputWriteFailed,
            format!("Cannot write {:?}: {error}.", self.name()),
        )
        .ending_job()
    }

    fn open(&self, options: &OpenOptions) -> io::Result<File> {
        self.folder()?
            .open_with(self.file_name(), options)
            .map(cap_std::fs::File::into_std)
    }

    fn folder(&self) -> io::Result<Dir> {
        let folder = Path::new(".").join(self.entry.relative.parent().unwrap_or(Path::new("")));
        self.entry.root.dir.create_dir_all(&folder)?;
        self.entry.root.dir.open_dir(folder)
    }

    /// Without its folder.
    pub fn file_name(&self) -> &std::ffi::OsStr {
        self.entry.relative.file_name().unwrap_or_default()
    }
}

fn creating() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).create(true);
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::mode(&mut options, NEW_MODE);
    options
}
