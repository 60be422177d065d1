//! The workspace is the folders that the bridge may read and write. Every path is resolved here
//! first.

mod generated;
mod glob;
mod links;
mod mac;
mod output;
mod private;
mod receipts;
mod select;
mod selection;
mod skips;
mod spelling;
mod veil;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use cap_std::{ambient_authority, fs::Dir};
pub use output::{OutputFile, ROW_START};
pub use private::PrivateFolders;
pub use receipts::{Author, Receipts, Stamp};
pub use selection::{Selected, Selection, Via, Wanted};
pub use skips::Skips;
use veil::Veil;

use crate::{
    base::{
        access, limits,
        location::{Location, Unnamed, expand_home},
    },
    contract::error::{Error, ErrorKind, Result},
};

/// The path that stands for piped input.
pub const PIPE: &str = "-";

pub struct Workspace {
    /// Never empty.
    roots: Vec<Arc<Root>>,
    veil: Arc<Veil>,
    /// False at a terminal, where the user names the files.
    is_confined: bool,
    piped: Option<Entry>,
}

#[derive(Clone)]
struct Root {
    path: PathBuf,
    dir: Arc<Dir>,
    /// Results name the files in this folder by their relative paths.
    is_first: bool,
    /// It is no real folder, and holds only this copy of piped input.
    piped: Option<Unnamed>,
    veil: Arc<Veil>,
    /// The path of the first folder.
    first: PathBuf,
}

/// A path inside the workspace, with no links left in it. It need not exist.
#[derive(Clone)]
pub struct Entry {
    root: Arc<Root>,
    relative: PathBuf,
    /// It was reached through a link in a private folder.
    is_behind_private_link: bool,
}

impl Workspace {
    /// `given` are the paths that the caller wrote, whose names are no secret. None shows every
    /// private name.
    pub fn open(folders: &[PathBuf], private: &[PathBuf], given: Option<&[&str]>) -> Result<Self> {
        if folders.is_empty() {
            let error = Error::new(
                ErrorKind::AccessDenied,
                "This bridge has no workspace, so it reads no local files.",
            );
            return Err(error
                .with_hint("Send the image as a data URI, or start the bridge with --workspace."));
        }
        let veil = Arc::new(Veil::new(PrivateFolders::open(private)?, given));
        let mut roots = Vec::<Arc<Root>>::new();
        for folder in folders {
            roots.push(Root::open(folder, roots.first(), &veil)?);
        }
        Ok(Self {
            roots,
            veil,
            is_confined: true,
            piped: None,
        })
    }

    /// For a command at a terminal: paths start at the current folder, and may lead anywhere.
    pub fn everywhere(
        piped: Option<Unnamed>,
        private: &[PathBuf],
        given: Option<&[&str]>,
    ) -> Result<Self> {
        let veil = Arc::new(Veil::new(PrivateFolders::open(private)?, given));
        let current = Root::open(Path::new("."), None, &veil)?;
        let top = Root::open(
            current.path.ancestors().last().unwrap_or(&current.path),
            Some(&current),
            &veil,
        )?;
        let piped = piped.map(|copy| {
            let root = Root {
                path: "/dev".into(),
                is_first: true,
                piped: Some(copy),
                ..Root::clone(&top)
            };
            Entry {
                root: Arc::new(root),
                relative: "stdin".into(),
                is_behind_private_link: false,
            }
        });
        Ok(Self {
            roots: vec![current, top],
            veil,
            is_confined: false,
            piped,
        })
    }

    /// What keeps private names out of the job's words.
    pub fn veil(&self) -> &Veil {
        &self.veil
    }

    /// The folders that it was opened with. At a terminal that is only the current one.
    pub fn folders(&self) -> Vec<String> {
        let count = if self.is_confined {
            self.roots.len()
        } else {
            1
        };
        self.roots[..count]
            .iter()
            .map(|root| root.path.to_string_lossy().into_owned())
            .collect()
    }

    /// Whether what is read from it is private.
    pub fn is_private(&self, entry: &Entry) -> bool {
        entry.is_behind_private_link || self.lies_in_private(entry)
    }

    /// Whether what is written to it stays private. A link that leads out of a private folder does
    /// not do that.
    pub fn lies_in_private(&self, entry: &Entry) -> bool {
        self.veil.private.hold(&entry.path())
    }

    /// A file whose content will reach the caller, so it must not be private.
    pub fn resolve_public(&self, path: &str) -> Result<Entry> {
        Some(self.resolve(path)?)
            .filter(|entry| !self.is_private(entry))
            .ok_or_else(|| private::refusal(path))
    }

    /// A relative path starts at the first folder. A refusal says nothing about what exists
    /// outside.
    pub fn resolve(&self, path: &str) -> Result<Entry> {
        if path.len() > limits::PATH_BYTES {
            return Err(Error::invalid_arguments(format!(
                "A path is over the limit of {} bytes.",
                limits::PATH_BYTES
            )));
        }
        let entry = self.enclose(&self.roots[0].path.join(expand_home(path.as_ref())));
        entry.ok_or_else(|| {
            Error::new(
                ErrorKind::AccessDenied,
                format!("{path:?} leads outside the workspace."),
            )
        })
    }

    fn enclose(&self, absolute: &Path) -> Option<Entry> {
        let real = links::follow(absolute)?;
        let candidates = self
            .roots
            .iter()
            .filter_map(|root| Some((root, real.strip_prefix(&root.path).ok()?)));
        // The innermost folder, since it may itself lie under a hidden name in an outer one.
        let (root, relative) = candidates.min_by_key(|(_, relative)| relative.as_os_str().len())?;
        let is_behind_private_link = real != absolute && self.veil.private.hold_link_on(absolute);
        Some(Entry {
            root: root.clone(),
            relative: relative.to_owned(),
            is_behind_private_link,
        })
    }
}

impl Root {
    fn open(folder: &Path, first: Option<&Arc<Self>>, veil: &Arc<Veil>) -> Result<Arc<Self>> {
        let opened = fs::canonicalize(expand_home(folder)).and_then(|path| {
            let dir = Arc::new(Dir::open_ambient_dir(&path, ambient_authority())?);
            let is_first = first.is_none();
            let first = first.map_or(path.clone(), |first| first.path.clone());
            Ok(Arc::new(Self {
                path,
                dir,
                is_first,
                piped: None,
                veil: veil.clone(),
                first,
            }))
        });
        opened.map_err(|error| {
            let error = access::explain(&error);
            Error::invalid_configuration(format!(
                "Cannot open the workspace folder {folder:?}: {error}."
            ))
        })
    }
}

impl Entry {
    /// How results name it. Given back as an argument, the name means the same file.
    /// A private name is noted, so that it is screened out of what the caller gets.
    pub fn name(&self) -> String {
        let path = if self.root.is_first {
            self.relative.clone()
        } else {
            self.path()
        };
        let name = path.to_string_lossy();
        let name = if self.root.is_first {
            name.replace(std::path::MAIN_SEPARATOR, "/")
        } else {
            name.into_owned()
        };
        if let Some(folder) = self.private_folder() {
            self.root.veil.note(&name, &folder);
        }
        name
    }

    /// The private folder that is named in its place, if the caller may not learn its name.
    pub fn private_folder(&self) -> Option<String> {
        self.root
            .veil
            .folder_for(&self.path(), &self.root.first, self.is_behind_private_link)
    }

    /// The path of `below` inside it, as text for `Workspace::resolve`. It is noted if it is
    /// private, as a name is.
    pub fn path_below(&self, below: &str) -> String {
        let inner = self.at(&self.relative.join(below));
        let path = inner.path().display().to_string();
        if let Some(folder) = inner.private_folder() {
            self.root.veil.note(&path, &folder);
        }
        path
    }

    /// For opening it without leaving its workspace folder.
    pub fn location(&self) -> Location {
        match &self.root.piped {
            Some(copy) => Location::Unnamed(copy.clone()),
            None => Location::Within {
                root: self.root.dir.clone(),
                path: Path::new(".").join(&self.relative),
            },
        }
    }

    pub fn is_piped(&self) -> bool {
        self.root.piped.is_some()
    }

    pub fn parent(&self) -> Self {
        self.at(self.relative.parent().unwrap_or(&self.relative))
    }

    /// Another path in the same workspace folder, which is reached as this one was.
    fn at(&self, relative: &Path) -> Self {
        Self {
            relative: relative.to_owned(),
            ..self.clone()
        }
    }

    /// `self`, for a path that was found by way of `start`.
    fn by_way_of(self, start: &Self) -> Self {
        Self {
            is_behind_private_link: self.is_behind_private_link || start.is_behind_private_link,
            ..self
        }
    }

    /// Absolute, and with no links in it.
    pub fn path(&self) -> PathBuf {
        self.root.path.join(&self.relative)
    }
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
