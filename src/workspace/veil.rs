//! The veil keeps the names inside private folders from the caller. A name tells as much as a text.
//!
//! Every private name is noted here when it is made. Whatever a job then says is screened against
//! those names, so no message has to remember that it may be about a private file.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Bound,
    path::{MAIN_SEPARATOR, Path},
    sync::Arc,
};

use parking_lot::Mutex;

use super::{PrivateFolders, spelling};

/// What stands for a file that a link in a private folder leads to.
const LINKED: &str = "a private folder";
/// The bridge adds these to a path that the call gave, for the file beside it.
const OWN_ENDINGS: [&str; 2] = [".jsonl", ".evidence.json"];
/// A name that a message cut short is recognised by at least this much of its start.
const LEAST_START: usize = 8;

pub struct Veil {
    pub private: PrivateFolders,
    /// Each run of names in the paths that the call gave. None if the reader may see every name.
    given: Option<HashSet<String>>,
    noted: Mutex<Noted>,
}

#[derive(Default)]
struct Noted {
    names: BTreeSet<Arc<str>>,
    /// The private folder of each name.
    folders: HashMap<Arc<str>, Arc<str>>,
}

impl Veil {
    /// `given` are the paths and patterns of the call. None shows every name.
    pub fn new(private: PrivateFolders, given: Option<&[&str]>) -> Self {
        let given = given.filter(|_| !private.is_empty()).map(|paths| {
            let mut runs = HashSet::new();
            for path in paths {
                let path = spelling::slashed(Path::new(path));
                let names: Vec<&str> = path
                    .split('/')
                    .filter(|name| !["", "."].contains(name))
                    .take(64)
                    .collect();
                for length in 1..=names.len() {
                    runs.extend(names.windows(length).map(|run| run.join("/")));
                }
            }
            runs
        });
        Self {
            private,
            given,
            noted: Mutex::default(),
        }
    }

    /// The private folder that stands for `path`, if the caller may not learn that path.
    /// `first_folder` is where relative names start. A file that `is_linked` was reached through a
    /// private folder.
    pub(super) fn folder_for(
        &self,
        path: &Path,
        first_folder: &Path,
        is_linked: bool,
    ) -> Option<String> {
        let given = self.given.as_ref()?;
        let (folder, told) = match self.private.outermost_around(path) {
            Some(folder) => (folder, folder.strip_prefix(first_folder).unwrap_or(folder)),
            None if is_linked => (first_folder, Path::new(LINKED)),
            None => return None,
        };
        let inside = spelling::slashed(path.strip_prefix(folder).unwrap_or(path));
        let beside = OWN_ENDINGS
            .iter()
            .find_map(|ending| inside.strip_suffix(ending));
        if inside.is_empty()
            || given.contains(&inside)
            || beside.is_some_and(|output| given.contains(output))
        {
            return None;
        }
        let told = told.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        Some(if told.is_empty() {
            ".".to_owned()
        } else {
            told
        })
    }

    /// From now on `screen` puts `folder` in the place of `name`.
    pub(super) fn note(&self, name: &str, folder: &str) {
        let mut noted = self.noted.lock();
        let folder = Arc::<str>::from(folder);
        // Messages write some names in quotation marks, with escapes.
        let quoted = format!("{name:?}");
        for spelling in [name, &quoted[1..quoted.len() - 1]] {
            if !noted.names.contains(spelling) {
                let spelling = Arc::<str>::from(spelling);
                noted.names.insert(spelling.clone());
                noted.folders.insert(spelling, folder.clone());
            }
        }
    }

    /// Puts its folder in the place of each private name in `text`. A list of them becomes a count.
    pub fn screen(&self, text: &mut String) {
        let noted = self.noted.lock();
        if noted.names.is_empty() {
            return;
        }
        let mut screened = String::new();
        let mut rest = text.as_str();
        while let Some(first) = rest.chars().next() {
            let is_in_word = screened.ends_with(|last: char| last.is_alphanumeric() || last == '/');
            let Some((folder, mut after)) = noted.name_starting(rest).filter(|_| !is_in_word)
            else {
                screened.push(first);
                rest = &rest[first.len_utf8()..];
                continue;
            };
            let mut count = 1;
            while let Some((next, later)) = after
                .strip_prefix(", ")
                .and_then(|list| noted.name_starting(list))
                && next == folder
            {
                (count, after) = (count + 1, later);
            }
            screened += &if count == 1 {
                format!("{folder}/…")
            } else {
                format!("{folder}/… ({count} files)")
            };
            rest = after;
        }
        *text = screened;
    }
}

impl Noted {
    /// The folder of the longest name that `text` starts with, and the text after that name.
    fn name_starting<'t>(&self, text: &'t str) -> Option<(&str, &'t str)> {
        let mut start = text;
        while let Some(name) = self
            .names
            .range::<str, _>((Bound::Unbounded, Bound::Included(start)))
            .next_back()
        {
            let shared = name
                .bytes()
                .zip(start.bytes())
                .take_while(|(a, b)| a == b)
                .count();
            let shared = text.floor_char_boundary(shared);
            let after = &text[shared..];
            let goes_on = after
                .strip_prefix('.')
                .unwrap_or(after)
                .starts_with(char::is_alphanumeric);
            if shared == name.len() && !goes_on {
                return Some((&self.folders[name], after));
            }
            if let Some(after) = after.strip_prefix('…')
                && shared >= LEAST_START
            {
                return Some((&self.folders[name], after));
            }
            start = &text[..text.floor_char_boundary(shared.min(name.len() - 1))];
        }
        self.name_cut_short(text)
    }

    fn name_cut_short<'t>(&self, text: &'t str) -> Option<(&str, &'t str)> {
        let (start, after) = text[..text.floor_char_boundary(400)].split_once('…')?;
        let name = self
            .names
            .range::<str, _>((Bound::Included(start), Bound::Unbounded))
            .next()?;
        let is_its_start = start.len() >= LEAST_START && name.starts_with(start);
        is_its_start.then(|| {
            (
                &*self.folders[name],
                &text[text[..text.floor_char_boundary(400)].len() - after.len()..],
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_noted_name_is_screened_wherever_it_stands() {
        let veil = Veil::new(PrivateFolders::open(&[]).unwrap(), None);
        for name in [
            "hr/a",
            "hr/a b.txt",
            "hr/\"x\".pdf",
            "hr/a very long name.txt",
        ] {
            veil.note(name, "hr");
        }
        for (text, screened) in [
            ("Cannot read \"hr/\\\"x\\\".pdf\".", "Cannot read \"hr/…\"."),
            (
                "See hr/a b.txt, hr/a and hr/a.txt.",
                "See hr/… (2 files) and hr/a.txt.",
            ),
            ("hr/a very long… (page 2)", "hr/… (page 2)"),
        ] {
            let mut text = text.to_owned();
            veil.screen(&mut text);
            assert_eq!(text, screened);
        }
    }
}
