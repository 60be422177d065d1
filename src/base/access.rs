//! What a Mac adds to reading and writing files: folders that need the user's consent, and shares
//! that cannot flush.

use std::{fs::File, io};

/// `EPERM`, with which macOS refuses a guarded folder. A file's own permissions give `EACCES`.
const NOT_PERMITTED: i32 = 1;

/// The error in words, with the way out if the system's privacy rules may be its cause.
pub fn explain(error: &io::Error) -> String {
    if cfg!(unix) && error.raw_os_error() == Some(NOT_PERMITTED) {
        let place = "System Settings > Privacy & Security > Files & Folders";
        return format!(
            "{error}; on a Mac, allow the app that started the bridge to use this folder, in {place}"
        );
    }
    error.to_string()
}

/// Whether the process has run out of open files or of memory, which says nothing of the file that
/// it wanted.
pub fn is_shortage(error: &io::Error) -> bool {
    #[cfg(unix)]
    if let Some(rustix::io::Errno::MFILE | rustix::io::Errno::NFILE) =
        rustix::io::Errno::from_io_error(error)
    {
        return true;
    }
    error.kind() == io::ErrorKind::OutOfMemory
}

/// Waits until the file is on the disk.
pub fn flush(file: &File) -> io::Result<()> {
    flush_or(file.sync_all(), || plain_flush(file))
}

/// On macOS `sync_all` asks the drive itself to flush, which an SMB share refuses.
fn flush_or(full: io::Result<()>, plain: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    match full {
        Err(error) if is_unsupported(&error) => plain(),
        flushed => flushed,
    }
}

#[cfg(unix)]
fn is_unsupported(error: &io::Error) -> bool {
    use rustix::io::Errno;
    Errno::from_io_error(error).is_some_and(|code| {
        [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOTTY].contains(&code)
    })
}

#[cfg(unix)]
fn plain_flush(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fsync(file)?)
}

#[cfg(not(unix))]
fn is_unsupported(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::Unsupported
}

#[cfg(not(unix))]
fn plain_flush(file: &File) -> io::Result<()> {
    file.sync_data()
}

#[cfg(all(test, unix))]
mod tests {
    use rustix::io::Errno;

    use super::*;

    #[test]
    fn a_refused_flush_falls_back_and_a_failed_one_does_not() {
        let file = tempfile::tempfile().unwrap();
        assert!(flush_or(Err(Errno::NOTSUP.into()), || plain_flush(&file)).is_ok());
        assert!(flush_or(Err(Errno::NOTSUP.into()), || Err(Errno::IO.into())).is_err());
        assert!(flush_or(Err(Errno::NOSPC.into()), || plain_flush(&file)).is_err());
    }

    #[test]
    fn only_a_refusal_by_the_system_names_its_settings() {
        assert!(explain(&Errno::PERM.into()).contains("Privacy & Security"));
        assert!(!explain(&Errno::ACCESS.into()).contains("Privacy"));
    }
}
