//! A glob, as people mean it: `*.txt` also stands for `SCAN01.TXT`.

use std::path::Path;

use globset::{Error, GlobBuilder, GlobMatcher};

use super::spelling::slashed;

pub struct Glob {
    exact: GlobMatcher,
    any_case: GlobMatcher,
}

#[derive(PartialEq)]
pub enum Match {
    Yes,
    No,
    /// Only if more than its extension is taken in another case.
    InOtherCase,
}

impl Glob {
    pub fn new(pattern: &Path) -> Result<Self, Error> {
        let pattern = slashed(pattern);
        let matcher = |ignores_case| {
            let mut builder = GlobBuilder::new(&pattern);
            let glob = builder
                .literal_separator(true)
                .empty_alternates(true)
                .case_insensitive(ignores_case)
                .build();
            glob.map(|glob| glob.compile_matcher())
        };
        Ok(Self {
            exact: matcher(false)?,
            any_case: matcher(true)?,
        })
    }

    pub fn mentions(&self, lower_case: &str) -> bool {
        self.exact
            .glob()
            .glob()
            .to_ascii_lowercase()
            .contains(lower_case)
    }

    pub fn test(&self, path: &Path) -> Match {
        let path = slashed(path);
        if !self.any_case.is_match(&path) {
            return Match::No;
        }
        let (stem, extension) = path.split_at(
            path.rfind('.')
                .filter(|dot| !path[*dot..].contains('/'))
                .unwrap_or(path.len()),
        );
        let extensions = [
            extension.to_owned(),
            extension.to_ascii_lowercase(),
            extension.to_ascii_uppercase(),
        ];
        let is_match = extensions
            .iter()
            .any(|extension| self.exact.is_match([stem, extension].concat()));
        if is_match {
            Match::Yes
        } else {
            Match::InOtherCase
        }
    }
}
