//! Piped input. A job reads its files more than once, so it is copied, into a file that has no
//! name.

use std::io::{self, IsTerminal, Read};

use crate::{
    base::{limits, location::Unnamed},
    workspace::PIPE,
};

pub const UNREAD: &str = "Warning: piped input was not read, because paths were named. Add - to the paths to read it too.";

/// The copy, if standard input is to be read. It is then among `paths`.
pub fn take(paths: &mut Vec<String>) -> Result<Option<Unnamed>, Box<dyn std::error::Error>> {
    let is_named = paths.iter().any(|path| path == PIPE);
    if !is_named && (!paths.is_empty() || !is_piped()) {
        return Ok(None);
    }
    let mut file = tempfile::tempfile()?;
    // One byte past the limit is enough for the job to refuse it.
    io::copy(
        &mut io::stdin().take(limits::TEXT_FILE_BYTES as u64 + 1),
        &mut file,
    )?;
    let copy = Unnamed::new(file);
    if io::BufReader::new(copy.reader()?.0)
        .bytes()
        .all(|byte| byte.is_ok_and(|byte| byte.is_ascii_whitespace()))
    {
        return Err(
            "The piped input is empty, so there is nothing to read. To go without input, add </dev/null.".into()
        );
    }
    if !is_named {
        paths.push(PIPE.to_owned());
    }
    Ok(Some(copy))
}

/// Whether something waits on standard input. It takes none of it, since a shell's loop may be
/// reading from there.
pub fn has_unread() -> bool {
    #[cfg(unix)]
    return is_piped() && rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|bytes| bytes > 0);
    #[cfg(not(unix))]
    false
}

/// False for a terminal, and for `/dev/null`, which a program without input gets.
fn is_piped() -> bool {
    #[cfg(unix)]
    {
        use rustix::fs::{FileType, fstat};
        if fstat(io::stdin())
            .is_ok_and(|found| FileType::from_raw_mode(found.st_mode) == FileType::CharacterDevice)
        {
            return false;
        }
    }
    #[cfg(windows)]
    {
        use std::os::windows::io::AsHandle;
        // NUL is the one input whose size cannot be asked for.
        let input = io::stdin()
            .as_handle()
            .try_clone_to_owned()
            .map(std::fs::File::from);
        if input.and_then(|input| input.metadata()).is_err() {
            return false;
        }
    }
    !io::stdin().is_terminal()
}
