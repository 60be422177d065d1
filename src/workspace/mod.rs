//! The workspace is the folders that the bridge may read and write. Every path is resolved here first.

mod output;
mod private;
mod receipts;
mod select;
mod spelling;

use std::{
    fs,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use cap_std::{ambient_authority, fs::Dir};
pub use output::OutputFile;
pub use private::PrivateFolders;
pub use receipts::{Author, Receipts, Stamp};
pub use select::{Selected, Selection, Skips, Via, Wanted};

use crate::{
    base::{
        limits,
        location::{Location, expand_home},
    },
    contract::error::{Error, ErrorKind, Result},
};

pub struct Workspace {
    /// Never empty.
    roots: Vec<Arc<Root>>,
    private: PrivateFolders,
    /// False at a terminal, where the user names the files.
    is_confined: bool,
    piped: Option<Arc<Root>>,
}

struct Root {
    path: PathBuf,
    dir: Arc<Dir>,
    /// Results name the files in this folder by their relative paths.
    is_first: bool,
}

/// A path inside the workspace, with no links left in it. It need not exist.
#[derive(Clone)]
pub struct Entry {
    root: Arc<Root>,
    relative: PathBuf,
}

impl Workspace {
    pub fn open(folders: &[PathBuf], private: &[PathBuf]) -> Result<Self> {
        if folders.is_empty() {
            let error =
                Error::new(ErrorKind::AccessDenied, "This bridge has no workspace, so it reads no local files.");
            return Err(error.with_hint("Send the image as a data URI, or start the bridge with --workspace."));
        }
        let roots =
            folders.iter().enumerate().map(|(index, folder)| Root::open(folder, index == 0)).collect::<Result<_>>()?;
        Ok(Self { roots, private: PrivateFolders::open(private)?, is_confined: true, piped: None })
    }

    /// For a person at a terminal: paths start at the current folder, and may lead anywhere.
    /// `piped` is the folder that holds a copy of standard input.
    pub fn everywhere(piped: Option<&Path>, private: &[PathBuf]) -> Result<Self> {
        let current = Root::open(Path::new("."), true)?;
        let top = Root::open(current.path.ancestors().last().unwrap_or(&current.path), false)?;
        let piped = piped.map(|folder| Root::open(folder, true)).transpose()?;
        let roots = [current, top].into_iter().chain(piped.clone()).collect();
        Ok(Self { roots, private: PrivateFolders::open(private)?, is_confined: false, piped })
    }

    /// The folders that it was opened with. At a terminal that is only the current one.
    pub fn folders(&self) -> Vec<String> {
        let count = if self.is_confined { self.roots.len() } else { 1 };
        self.roots[..count].iter().map(|root| root.path.to_string_lossy().into_owned()).collect()
    }

    pub fn is_piped(&self, entry: &Entry) -> bool {
        self.piped.as_ref().is_some_and(|piped| Arc::ptr_eq(piped, &entry.root))
    }

    pub fn is_private(&self, entry: &Entry) -> bool {
        self.private.hold(&entry.path())
    }

    /// A file whose content will reach the caller, so it must not be private.
    pub fn resolve_public(&self, path: &str) -> Result<Entry> {
        Some(self.resolve(path)?).filter(|entry| !self.is_private(entry)).ok_or_else(|| private::refusal(path))
    }

    /// A relative path starts at the first folder. A refusal says nothing about what exists outside.
    pub fn resolve(&self, path: &str) -> Result<Entry> {
        if path.len() > limits::PATH_BYTES {
            return Err(Error::invalid_arguments(format!("A path is over the limit of {} bytes.", limits::PATH_BYTES)));
        }
        let entry = self.enclose(&self.roots[0].path.join(expand_home(path.as_ref())));
        entry.ok_or_else(|| Error::new(ErrorKind::AccessDenied, format!("{path:?} leads outside the workspace.")))
    }

    fn enclose(&self, absolute: &Path) -> Option<Entry> {
        let real = follow_links(absolute, &mut 40)?;
        let candidates = self.roots.iter().filter_map(|root| Some((root, real.strip_prefix(&root.path).ok()?)));
        // The innermost folder, since it may itself lie under a hidden name in an outer one.
        let (root, relative) = candidates.min_by_key(|(_, relative)| relative.as_os_str().len())?;
        Some(Entry { root: root.clone(), relative: relative.to_owned() })
    }
}

impl Root {
    fn open(folder: &Path, is_first: bool) -> Result<Arc<Self>> {
        let opened = fs::canonicalize(expand_home(folder)).and_then(|path| {
            let dir = Arc::new(Dir::open_ambient_dir(&path, ambient_authority())?);
            Ok(Arc::new(Self { path, dir, is_first }))
        });
        opened.map_err(|error| {
            Error::invalid_configuration(format!("Cannot open the workspace folder {folder:?}: {error}."))
        })
    }
}

impl Entry {
    /// How results name it. Given back as an argument, the name means the same file.
    pub fn name(&self) -> String {
        let path = if self.root.is_first { self.relative.clone() } else { self.path() };
        let name = path.to_string_lossy();
        if self.root.is_first { name.replace(std::path::MAIN_SEPARATOR, "/") } else { name.into_owned() }
    }

    pub fn location(&self) -> Location {
        Location::Within { root: self.root.dir.clone(), path: Path::new(".").join(&self.relative) }
    }

    pub fn parent(&self) -> Self {
        Self { root: self.root.clone(), relative: self.relative.parent().unwrap_or(&self.relative).to_owned() }
    }

    pub fn path(&self) -> PathBuf {
        self.root.path.join(&self.relative)
    }
}

/// As `fs::canonicalize`, but the end of the path may be missing, or be a link to something missing.
/// None for a loop of links, since there is no telling where it leads.
fn follow_links(path: &Path, links_left: &mut u8) -> Option<PathBuf> {
    if let Ok(real) = fs::canonicalize(path) {
        return Some(real);
    }
    let mut real = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(real.pop()),
            Component::Normal(name) => match fs::read_link(real.join(name)) {
                Ok(target) => {
                    *links_left = links_left.checked_sub(1)?;
                    real = follow_links(&real.join(target), links_left)?;
                }
                Err(_) => real = fs::canonicalize(real.join(name)).unwrap_or_else(|_| real.join(name)),
            },
            start => real.push(start),
        }
    }
    Some(real)
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
