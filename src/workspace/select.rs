//! A selection is the files that a call's paths, folders and globs stand for, in order and once each.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use globset::{GlobBuilder, GlobMatcher};
use ignore::WalkBuilder;
use tokio_util::sync::CancellationToken;

use super::{Entry, OutputFile, Workspace, is_hidden};
use crate::{
    base::limits,
    contract::{
        error::{Error, Result},
        results::{Skipped, SkippedReason, Verbatim},
    },
};

#[derive(Default)]
pub struct Selection {
    pub files: Vec<Entry>,
    pub skips: Skips,
}

/// The files left out: all are counted, and the first are listed.
#[derive(Default)]
pub struct Skips {
    pub listed: Vec<Skipped>,
    pub total: u64,
}

impl Skips {
    pub fn add(&mut self, name: String, reason: SkippedReason, detail: Option<String>) {
        self.total += 1;
        if self.listed.len() < limits::LISTED_SKIPS {
            self.listed.push(Skipped { path: Verbatim(name), reason, detail });
        }
    }
}

struct Selector<'a> {
    workspace: &'a Workspace,
    output: Option<PathBuf>,
    stop: &'a CancellationToken,
    seen: HashSet<PathBuf>,
    selection: Selection,
}

impl Workspace {
    pub fn select(
        &self,
        patterns: &[String],
        output: Option<&OutputFile>,
        stop: &CancellationToken,
    ) -> Result<Selection> {
        let output = output.map(|output| output.entry.path());
        let mut selector =
            Selector { workspace: self, output, stop, seen: HashSet::new(), selection: Selection::default() };
        patterns.iter().try_for_each(|pattern| selector.add_pattern(pattern))?;
        Ok(selector.selection)
    }
}

impl Selector<'_> {
    fn add_pattern(&mut self, pattern: &str) -> Result<()> {
        let invalid = |fault: &str| Error::invalid_arguments(format!("files: {pattern:?} {fault}"));
        if pattern.is_empty() {
            return Err(invalid("is empty; \".\" is the whole first folder"));
        }
        let entry = self.workspace.resolve(pattern)?;
        let path = entry.path();
        if self.output.as_ref() == Some(&path) {
            return Err(invalid("is also the output"));
        }
        // Whatever exists is literal, so `app/[id]/*.tsx` finds the folder `[id]`.
        let is_present = |start: &&Path| entry.root.path.join(start).symlink_metadata().is_ok();
        let literal = entry.relative.ancestors().find(is_present).unwrap_or(Path::new(""));
        let rest = entry.relative.strip_prefix(literal).unwrap_or(&entry.relative);
        let base = Entry { root: entry.root.clone(), relative: literal.to_owned() };
        let matched = if !rest.as_os_str().is_empty() {
            let glob = rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            let glob = GlobBuilder::new(&glob).literal_separator(true).empty_alternates(true).build();
            let glob =
                glob.map_err(|error| invalid(&format!("does not exist and is not a glob ({})", error.kind())))?;
            let depth = (!glob.glob().contains("**")).then(|| rest.components().count());
            self.walk(&base, Some(&glob.compile_matcher()), depth)?
        } else if path.is_dir() {
            self.walk(&base, None, None)?
        } else {
            self.add_file(entry)?;
            true
        };
        let hint =
            "Folders and globs leave out hidden files and those in .gitignore. Name such a file itself to read it.";
        if matched { Ok(()) } else { Err(invalid("matches no file").with_hint(hint)) }
    }

    /// Says whether anything matched.
    fn walk(&mut self, base: &Entry, glob: Option<&GlobMatcher>, depth: Option<usize>) -> Result<bool> {
        let (start, mut matched) = (base.path(), false);
        let mut walker = WalkBuilder::new(&start);
        walker.require_git(false).ignore(false).git_global(false).max_depth(depth).sort_by_file_name(Ord::cmp);
        // The walker's own test lets a `!.env` line in .gitignore bring a hidden file back.
        walker.filter_entry(|found| !is_hidden(found.file_name()));
        let name = |path: &Path| {
            let relative = path.strip_prefix(&base.root.path).unwrap_or(path).to_owned();
            Entry { root: base.root.clone(), relative }.name()
        };
        for found in walker.build() {
            if self.stop.is_cancelled() {
                return Err(Error::shutting_down());
            }
            let found = match found {
                Ok(found) => found,
                Err(ignore::Error::WithPath { path, err }) if path.starts_with(&start) => {
                    let detail = err.io_error().map(|error| error.kind().to_string());
                    self.selection.skips.add(name(&path), SkippedReason::Unreadable, detail);
                    matched = true;
                    continue;
                }
                // A faulty line in a .gitignore.
                Err(_) => continue,
            };
            let below = found.path().strip_prefix(&start).unwrap_or(found.path());
            if found.depth() == 0
                || found.file_type().is_some_and(|kind| kind.is_dir())
                || glob.is_some_and(|glob| !glob.is_match(below))
            {
                continue;
            }
            match self.workspace.enclose(found.path()) {
                Some(entry) if self.output == Some(entry.path()) => continue,
                Some(entry) => self.add_file(entry)?,
                None => self.selection.skips.add(
                    name(found.path()),
                    SkippedReason::AccessDenied,
                    Some("it links outside the workspace".into()),
                ),
            }
            matched = true;
        }
        Ok(matched)
    }

    fn add_file(&mut self, entry: Entry) -> Result<()> {
        if self.seen.insert(entry.path()) {
            self.selection.files.push(entry);
        }
        if self.seen.len() > limits::FILES {
            return Err(Error::invalid_arguments(format!(
                "files: the selection is over the limit of {} files",
                limits::FILES
            )));
        }
        Ok(())
    }
}
