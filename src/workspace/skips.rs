//! The files that a job left out, by their cause. The first few of each cause are named, and the
//! rest are counted.

use indexmap::IndexMap;

use super::Entry;
use crate::{
    base::{json, limits},
    contract::results::{Skipped, SkippedReason, Verbatim},
};

#[derive(Default)]
pub struct Skips {
    causes: IndexMap<Cause, Files>,
    total: u64,
}

#[derive(PartialEq, Eq, Hash)]
struct Cause {
    reason: String,
    detail: String,
    /// The files of a private folder are never named, and never share an entry with others.
    private_folder: Option<String>,
}

struct Files {
    reason: SkippedReason,
    named: Vec<String>,
    others: u64,
    /// The one other file, or the folder that holds all the others.
    others_path: String,
}

impl Skips {
    /// Counts a file, and names it if it is among the first of its cause.
    pub fn add(&mut self, file: &Entry, reason: SkippedReason, detail: &str) {
        self.note(file, reason, detail, limits::ALL_NAMED_SKIPS);
    }

    /// Counts a file that is one of too many to name any.
    pub fn count(&mut self, file: &Entry, reason: SkippedReason, detail: &str) {
        self.note(file, reason, detail, 0);
    }

    fn note(&mut self, file: &Entry, reason: SkippedReason, detail: &str, most_named: usize) {
        self.total += 1;
        let private_folder = file.private_folder();
        let cause = Cause {
            reason: json::name(reason),
            detail: detail.to_owned(),
            private_folder: private_folder.clone(),
        };
        let files = self.causes.entry(cause);
        let files = files.or_insert(Files {
            reason,
            named: Vec::new(),
            others: 0,
            others_path: String::new(),
        });
        match private_folder {
            Some(folder) => files.count_other(&folder),
            None if files.others == 0 && files.named.len() < most_named => {
                return files.named.push(file.name());
            }
            None => files.count_other(&file.name()),
        }
        if files.named.len() > limits::NAMED_SKIPS {
            for name in files.named.split_off(limits::NAMED_SKIPS) {
                files.count_other(&name);
            }
        }
    }

    /// For a result's `skipped`.
    pub fn listed(&self) -> Vec<Skipped> {
        let mut listed = Vec::new();
        for (cause, files) in &self.causes {
            let entry = |path: &String, count: Option<u64>| Skipped {
                path: Verbatim(path.clone()),
                reason: files.reason,
                detail: Some(cause.detail.as_str().into()),
                files: count,
            };
            listed.extend(files.named.iter().map(|name| entry(name, None)));
            if files.others > 0 {
                let is_one_file = files.others == 1 && cause.private_folder.is_none();
                listed.push(entry(
                    &files.others_path,
                    (!is_one_file).then_some(files.others),
                ));
            }
        }
        listed.truncate(limits::LISTED_SKIPS);
        listed
    }

    /// How many files were left out, named or not.
    pub fn total(&self) -> u64 {
        self.total
    }
}

impl Files {
    fn count_other(&mut self, path: &str) {
        self.others_path = if self.others == 0 {
            path.to_owned()
        } else {
            shared_folder(&self.others_path, path)
        };
        self.others += 1;
    }
}

fn shared_folder(a: &str, b: &str) -> String {
    let shared: Vec<&str> = a
        .split('/')
        .zip(b.split('/'))
        .take_while(|(a, b)| a == b)
        .map(|(name, _)| name)
        .collect();
    if shared.is_empty() {
        ".".to_owned()
    } else {
        shared.join("/")
    }
}
