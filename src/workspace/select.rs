//! Makes a selection: it resolves each pattern, walks folders, and notes what it has to leave out.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use indexmap::IndexMap;

use super::{
    Entry, PIPE, Receipts, Selected, Selection, Via, Wanted, Workspace,
    generated::{IS_GENERATED, is_generated},
    glob::{Glob, Match},
    is_hidden, mac, private, spelling,
};
use crate::{
    base::{access, media, strings},
    contract::{
        error::{Error, Result},
        results::SkippedReason,
    },
};

struct Selector<'a> {
    workspace: &'a Workspace,
    wanted: &'a Wanted<'a>,
    excluded: Gitignore,
    seen: HashSet<PathBuf>,
    /// Each generated file that a walk met. Another pattern may still name it.
    generated: IndexMap<PathBuf, Entry>,
    selection: Selection,
}

/// The walk for one folder or glob.
struct Walk<'a> {
    base: &'a Entry,
    glob: Option<Glob>,
    /// How far below the base a match can lie, if the glob limits that.
    depth: Option<usize>,
    /// The `.gitignore` files that apply, outermost first.
    ignores: Vec<Gitignore>,
    /// Those of the base and of each folder below it that the walk is in, if generated files are
    /// skipped.
    receipts: Vec<Receipts>,
    matched: bool,
}

impl Workspace {
    pub fn select(&self, wanted: &Wanted) -> Result<Selection> {
        let invalid = |error: ignore::Error| Error::invalid_arguments(format!("exclude: {error}"));
        let mut excluded = GitignoreBuilder::new(".");
        // To leave out too much is the smaller harm, and a Mac's names ignore case.
        excluded.case_insensitive(true).map_err(invalid)?;
        for glob in wanted.exclude {
            let glob = spelling::plain(glob.trim_start_matches("./"));
            excluded.add_line(None, &glob).map_err(invalid)?;
        }
        let excluded = excluded.build().map_err(invalid)?;
        let mut selector = Selector {
            workspace: self,
            wanted,
            excluded,
            seen: HashSet::new(),
            generated: IndexMap::new(),
            selection: Selection::default(),
        };
        for pattern in wanted.patterns {
            selector.add_pattern(pattern)?;
        }
        for (path, file) in selector.generated {
            if !selector.seen.contains(&path) {
                selector
                    .selection
                    .skips
                    .add(&file, SkippedReason::Generated, IS_GENERATED);
            }
        }
        Ok(selector.selection)
    }
}

impl Selector<'_> {
    fn add_pattern(&mut self, pattern: &str) -> Result<()> {
        let invalid = |fault: &str| Error::invalid_arguments(format!("files: {pattern:?} {fault}"));
        if pattern.is_empty() {
            return Err(invalid("is empty; \".\" is the whole first folder"));
        }
        if let Some(entry) = self.workspace.piped.clone()
            && pattern == PIPE
        {
            return self.add_file(Selected {
                short: entry.relative.clone(),
                entry,
                via: Via::Name,
            });
        }
        let typed = self.workspace.resolve(pattern)?;
        let on_disk = self
            .workspace
            .enclose(&spelling::as_on_disk(&typed.root.path, &typed.relative));
        let entry = on_disk
            .map(|entry| entry.by_way_of(&typed))
            .unwrap_or(typed);
        if self.is_off_limits(&entry) {
            return Err(private::refusal(pattern));
        }
        if self.is_output(&entry.path()) && !entry.path().is_dir() {
            return Err(invalid("is also the output"));
        }
        // Whatever exists is literal, so `app/[id]/*.tsx` finds the folder `[id]`.
        let is_present = |start: &&Path| entry.root.path.join(start).symlink_metadata().is_ok();
        let literal = entry
            .relative
            .ancestors()
            .find(is_present)
            .unwrap_or(Path::new(""));
        let rest = entry
            .relative
            .strip_prefix(literal)
            .unwrap_or(&entry.relative);
        let base = entry.at(literal);
        let mut walk = Walk {
            base: &base,
            glob: None,
            depth: None,
            ignores: self.ignores_above(&base),
            receipts: Vec::new(),
            matched: false,
        };
        if !rest.as_os_str().is_empty() {
            let glob = Glob::new(rest).map_err(|error| {
                invalid(&format!(
                    "does not exist and is not a glob ({})",
                    error.kind()
                ))
            })?;
            walk.depth = (!glob.mentions("**")).then(|| rest.components().count());
            walk.glob = Some(glob);
        } else if !entry.path().is_dir() {
            let short = short_path(&base, &base.path());
            return if self.is_excluded(&short, false) {
                Ok(())
            } else {
                self.add_file(Selected {
                    entry,
                    short,
                    via: Via::Name,
                })
            };
        }
        if base.path().is_dir() {
            self.walk(&mut walk, &base.path(), 1)?;
        }
        let hint = "Folders and globs leave out hidden files and those in .gitignore. Name such a file itself to read it.";
        if walk.matched || self.wanted.is_browsing && walk.glob.is_none() {
            Ok(())
        } else if let Some(other) = self.selection.in_other_case.first() {
            Err(invalid("matches no file")
                .with_hint(format!("In another letter case it would match {other:?}.")))
        } else {
            Err(invalid("matches no file").with_hint(hint))
        }
    }

    /// The rules of the folders between the workspace folder and `base`. Those above the workspace
    /// do not apply.
    fn ignores_above(&self, base: &Entry) -> Vec<Gitignore> {
        let root = &base.root.path;
        if root.parent().is_none() {
            return Vec::new();
        }
        let mut local = GitignoreBuilder::new(root);
        local.add(root.join(".git/info/exclude"));
        let above: Vec<&Path> = base.relative.ancestors().skip(1).collect();
        let above = above
            .iter()
            .rev()
            .map(|folder| Gitignore::new(root.join(folder).join(".gitignore")).0);
        local.build().into_iter().chain(above).collect()
    }

    fn walk(&mut self, walk: &mut Walk, folder: &Path, depth: usize) -> Result<()> {
        let mut entries =
            match fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
                Ok(entries) => entries,
                Err(error) => {
                    self.selection.skips.add(
                        &entry_at(walk.base, folder),
                        SkippedReason::Unreadable,
                        &access::explain(&error),
                    );
                    walk.matched = true;
                    return Ok(());
                }
            };
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        walk.ignores
            .push(Gitignore::new(folder.join(".gitignore")).0);
        if self.wanted.skips_generated {
            walk.receipts
                .push(Receipts::open(entry_at(walk.base, folder)));
        }
        for found in &entries {
            if self.wanted.stop.is_cancelled() {
                return Err(Error::shutting_down());
            }
            if !is_hidden(&found.file_name()) {
                self.visit(
                    walk,
                    &found.path(),
                    found.file_type().is_ok_and(|kind| kind.is_dir()),
                    depth,
                )?;
            } else if let Some(file) = mac::behind_stub(&found.path()) {
                self.visit(walk, &file, false, depth)?;
            }
        }
        walk.ignores.pop();
        walk.receipts.pop();
        Ok(())
    }

    fn visit(&mut self, walk: &mut Walk, path: &Path, is_folder: bool, depth: usize) -> Result<()> {
        let found = match &walk.glob {
            _ if is_folder && walk.depth.is_some_and(|deepest| depth >= deepest) => Match::No,
            Some(glob) if !is_folder => path
                .strip_prefix(walk.base.path())
                .map_or(Match::No, |below| glob.test(below)),
            _ => Match::Yes,
        };
        let short = short_path(walk.base, path);
        let ruling = || {
            walk.ignores
                .iter()
                .rev()
                .map(|rules| rules.matched(path, is_folder))
                .find(|ruling| !ruling.is_none())
        };
        if found == Match::No || self.is_output(path) {
            return Ok(());
        } else if self.is_excluded(&short, is_folder) {
            walk.matched = true;
            return Ok(());
        } else if ruling().is_some_and(|ruling| ruling.is_ignore()) {
            if found == Match::Yes {
                self.selection.ignored.push(name(walk.base, path));
            }
            return Ok(());
        } else if found == Match::InOtherCase {
            self.selection.in_other_case.push(name(walk.base, path));
            return Ok(());
        } else if is_folder {
            return self.visit_folder(walk, path, short, depth);
        }
        walk.matched = true;
        let (reason, detail) = match self
            .workspace
            .enclose(path)
            .map(|entry| entry.by_way_of(walk.base))
        {
            None => (
                SkippedReason::AccessDenied,
                "it links outside the workspace",
            ),
            Some(entry) if self.is_output(&entry.path()) => return Ok(()),
            Some(entry) if self.is_off_limits(&entry) => {
                (SkippedReason::Private, "reading it needs a private output")
            }
            Some(_) if mac::is_only_in_icloud(path) => {
                (SkippedReason::Unreadable, mac::IS_IN_ICLOUD)
            }
            Some(entry) if is_below_hidden(&entry, path) => {
                (SkippedReason::AccessDenied, "it links to a hidden file")
            }
            Some(entry) if self.wanted.skips_generated && is_generated(&entry, &walk.receipts) => {
                self.generated
                    .insert(entry.path(), entry_at(walk.base, path));
                return Ok(());
            }
            Some(entry) => {
                return self.add_file(Selected {
                    entry,
                    short,
                    via: walk.via(path),
                });
            }
        };
        self.selection
            .skips
            .add(&entry_at(walk.base, path), reason, detail);
        Ok(())
    }

    fn visit_folder(
        &mut self,
        walk: &mut Walk,
        path: &Path,
        short: PathBuf,
        depth: usize,
    ) -> Result<()> {
        let is_asked_for = |extension: &String| {
            walk.glob
                .as_ref()
                .is_some_and(|glob| glob.mentions(&format!(".{extension}/")))
        };
        if let Some(entry) = self
            .workspace
            .enclose(path)
            .filter(|entry| self.wanted.is_browsing && self.is_off_limits(entry))
        {
            self.selection.private_folders.push(Selected {
                entry,
                short,
                via: walk.via(path),
            });
        } else if mac::bundle_extension(path).is_some_and(|extension| !is_asked_for(&extension)) {
            self.selection.skips.add(
                &entry_at(walk.base, path),
                SkippedReason::Unreadable,
                mac::IS_BUNDLE,
            );
        } else {
            return self.walk(walk, path, depth + 1);
        }
        walk.matched = true;
        Ok(())
    }

    fn add_file(&mut self, file: Selected) -> Result<()> {
        if self.seen.insert(file.entry.path()) {
            self.selection.files.push(file);
        }
        if self.seen.len() > self.wanted.most_files {
            let limit = strings::count(self.wanted.most_files, "file");
            return Err(Error::invalid_arguments(format!(
                "files: the selection is over the limit of {limit}"
            )));
        }
        Ok(())
    }

    fn is_output(&self, path: &Path) -> bool {
        self.wanted
            .outputs
            .iter()
            .any(|output| output.path() == path)
    }

    fn is_off_limits(&self, entry: &Entry) -> bool {
        !self.wanted.may_read_private && self.workspace.is_private(entry)
    }

    fn is_excluded(&self, short: &Path, is_folder: bool) -> bool {
        !self.excluded.is_empty()
            && self
                .excluded
                .matched_path_or_any_parents(spelling::slashed(short), is_folder)
                .is_ignore()
    }
}

impl Walk<'_> {
    fn via(&self, path: &Path) -> Via {
        let folder = self.base.path();
        match path
            .ancestors()
            .find(|child| child.parent() == Some(&folder))
        {
            Some(child) if self.glob.is_none() => Via::Folder {
                child: name(self.base, child),
                is_direct: child == path,
            },
            _ => Via::Glob {
                has_extension: self
                    .glob
                    .as_ref()
                    .is_some_and(|glob| glob.mentions(&media::extension(path))),
            },
        }
    }
}

/// Whether the way from `link` to its target leads through a hidden name.
fn is_below_hidden(target: &Entry, link: &Path) -> bool {
    let target = target.path();
    let shared = target.iter().zip(link).take_while(|(a, b)| a == b).count();
    target.iter().skip(shared).any(is_hidden)
}

fn short_path(base: &Entry, path: &Path) -> PathBuf {
    let named = base.path();
    let start = if base.root.is_first {
        &base.root.path
    } else {
        named.parent().unwrap_or(&named)
    };
    path.strip_prefix(start).unwrap_or(path).to_owned()
}

/// The name of `path` itself, even if it is a link.
fn name(base: &Entry, path: &Path) -> String {
    entry_at(base, path).name()
}

fn entry_at(base: &Entry, path: &Path) -> Entry {
    base.at(path.strip_prefix(&base.root.path).unwrap_or(path))
}
