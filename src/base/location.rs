//! A location is where a file is, with the authority to open it. It holds nothing open while a call
//! waits.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::Arc,
};

use cap_std::fs::Dir;
use parking_lot::Mutex;

#[derive(Clone)]
pub enum Location {
    Anywhere(PathBuf),
    /// Opening cannot leave `root`, even if a link is swapped in after the path was checked.
    Within {
        root: Arc<Dir>,
        path: PathBuf,
    },
    Unnamed(Unnamed),
}

/// An open file that has no name, so nothing of it is left on the disk however the process ends.
#[derive(Clone)]
pub struct Unnamed(Arc<Mutex<File>>);

/// Each reader of an unnamed file has a position of its own.
struct UnnamedReader(Unnamed, u64);

impl Location {
    /// The file's bytes, and how many there are.
    pub fn reader(&self) -> io::Result<(Box<dyn Read>, u64)> {
        match self {
            Self::Unnamed(file) => file.reader(),
            _ => self.open().map(|(file, size)| (Box::new(file) as _, size)),
        }
    }

    /// Opens a regular file and gives its size. The kind is checked first, since opening a pipe
    /// would block.
    pub fn open(&self) -> io::Result<(File, u64)> {
        let file = match self {
            Self::Anywhere(path) => {
                fs::metadata(path)
                    .and_then(|found| require_file(found.is_file(), found.is_dir()))?;
                File::open(path)?
            }
            Self::Within { root, path } => {
                root.metadata(path)
                    .and_then(|found| require_file(found.is_file(), found.is_dir()))?;
                root.open(path)?.into_std()
            }
            Self::Unnamed(_) => return Err(io::Error::other("it is piped input")),
        };
        let size = file.metadata()?.len();
        Ok((file, size))
    }
}

impl Unnamed {
    pub fn new(file: File) -> Self {
        Self(Arc::new(Mutex::new(file)))
    }

    pub fn reader(&self) -> io::Result<(Box<dyn Read>, u64)> {
        Ok((
            Box::new(UnnamedReader(self.clone(), 0)),
            self.0.lock().metadata()?.len(),
        ))
    }
}

impl Read for UnnamedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(Unnamed(file), position) = self;
        let mut file = file.lock();
        file.seek(SeekFrom::Start(*position))?;
        file.read(buffer)
            .inspect(|length| *position += *length as u64)
    }
}

fn require_file(is_file: bool, is_folder: bool) -> io::Result<()> {
    let kind = if is_folder {
        "a folder"
    } else {
        "a pipe, a socket or a device"
    };
    if is_file {
        Ok(())
    } else {
        Err(io::Error::other(format!(
            "it is {kind}, not a regular file"
        )))
    }
}

/// Resolves a leading `~`, as a shell would have.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
