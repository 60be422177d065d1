//! Where a path really leads.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// As `fs::canonicalize`, but the end of the path may be missing, or be a link to something
/// missing. None for a loop of links, since there is no telling where it leads.
pub fn follow(absolute: &Path) -> Option<PathBuf> {
    fs::canonicalize(absolute)
        .ok()
        .or_else(|| step_through(absolute, &mut Vec::new()))
}

/// The real folder of each link on the way.
pub fn folders_of_links(absolute: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    step_through(absolute, &mut folders);
    folders
}

fn step_through(path: &Path, folders_of_links: &mut Vec<PathBuf>) -> Option<PathBuf> {
    let mut real = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(real.pop()),
            Component::Normal(name) => match fs::read_link(real.join(name)) {
                Ok(_) if folders_of_links.len() == MOST_LINKS => return None,
                Ok(target) => {
                    folders_of_links.push(real.clone());
                    real = step_through(&real.join(target), folders_of_links)?;
                }
                Err(_) => {
                    real = fs::canonicalize(real.join(name)).unwrap_or_else(|_| real.join(name))
                }
            },
            start => real.push(start),
        }
    }
    Some(real)
}
