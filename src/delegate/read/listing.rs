//! Lists what stands in a folder, or the files that a glob matches.

use indexmap::IndexMap;

use crate::{
    contract::{
        error::{Error, Result},
        results::{ListedEntry, ReadResult, Verbatim},
    },
    delegate::{allowance::Allowance, input::survey::Survey},
    workspace::{Entry, Selection, Via},
};

enum Listed {
    File(Entry),
    Folder { files: u64 },
    Private,
}

/// `offset` counts entries.
pub fn list(
    mut selection: Selection,
    folders: Vec<String>,
    offset: usize,
    mut allowance: Allowance,
) -> Result<ReadResult> {
    let listed = gather(&mut selection);
    let total = listed.len();
    if offset > 0 && offset >= total {
        return Err(Error::invalid_arguments(format!(
            "offset: the listing has only {total} entries"
        )));
    }
    let mut job_report = Survey::of_selection(&mut selection).report();
    allowance.make_room_for(&(&job_report, &folders));

    let entries = listed.into_iter().skip(offset).map(|(path, listed)| {
        let entry = ListedEntry {
            path: Verbatim(path),
            ..ListedEntry::default()
        };
        match listed {
            Listed::File(file) => ListedEntry {
                bytes: file.path().metadata().ok().map(|found| found.len()),
                ..entry
            },
            Listed::Folder { files } => ListedEntry {
                files: Some(files),
                ..entry
            },
            Listed::Private => ListedEntry {
                private: Some(true),
                ..entry
            },
        }
    });
    let entries: Vec<_> = entries.take_while(|entry| allowance.take(entry)).collect();
    job_report.next_offset =
        Some((offset + entries.len()) as u64).filter(|next| *next < total as u64);
    let workspace = Some(folders.into_iter().map(Verbatim).collect());
    Ok(ReadResult {
        workspace,
        entries: Some(entries),
        job_report,
        ..ReadResult::default()
    })
}

/// By path, with each subfolder in the place of all that it holds.
fn gather(selection: &mut Selection) -> IndexMap<String, Listed> {
    let mut listed = IndexMap::new();
    for file in selection.files.drain(..) {
        match file.via {
            Via::Folder {
                child,
                is_direct: false,
            } => {
                if let Listed::Folder { files } =
                    listed.entry(child).or_insert(Listed::Folder { files: 0 })
                {
                    *files += 1;
                }
            }
            Via::Folder { child, .. } => drop(listed.insert(child, Listed::File(file.entry))),
            Via::Name | Via::Glob { .. } => {
                drop(listed.insert(file.entry.name(), Listed::File(file.entry)))
            }
        }
    }
    for folder in selection.private_folders.drain(..) {
        match folder.via {
            Via::Folder {
                child,
                is_direct: false,
            } => drop(listed.entry(child).or_insert(Listed::Folder { files: 0 })),
            _ => drop(listed.insert(folder.entry.name(), Listed::Private)),
        }
    }
    listed.sort_unstable_keys();
    listed
}
