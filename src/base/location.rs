//! A location is where a file is, with the authority to open it. It holds nothing open while a call waits.

use std::{
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use cap_std::fs::Dir;

#[derive(Clone)]
pub enum Location {
    Anywhere(PathBuf),
    /// Opening cannot leave `root`, even if a link is swapped in after the path was checked.
    Within {
        root: Arc<Dir>,
        path: PathBuf,
    },
}

impl Location {
    /// Opens a regular file and gives its size. The kind is checked first, since opening a pipe would block.
    pub fn open(&self) -> io::Result<(File, u64)> {
        let (is_file, is_folder) = match self {
            Self::Anywhere(path) => fs::metadata(path).map(|found| (found.is_file(), found.is_dir()))?,
            Self::Within { root, path } => root.metadata(path).map(|found| (found.is_file(), found.is_dir()))?,
        };
        if !is_file {
            let kind = if is_folder { "a folder" } else { "a pipe, a socket or a device" };
            return Err(io::Error::other(format!("it is {kind}, not a regular file")));
        }
        let file = match self {
            Self::Anywhere(path) => File::open(path)?,
            Self::Within { root, path } => root.open(path)?.into_std(),
        };
        let size = file.metadata()?.len();
        Ok((file, size))
    }
}

/// Resolves a leading `~`, as a shell would have.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
