//! Makes the edits that put tokens in the place of details.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use super::{
    Finder,
    view::View,
    words::{Word, words},
};
use crate::editors::spliced;

/// How a token is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// `[PERSON 1]`
    Brackets,
    /// `PERSON_1`, where a bracket or a space would be syntax.
    Bare,
}

/// One file's edits, by where they start.
#[derive(Default)]
pub struct Edits(BTreeMap<usize, (usize, String)>);

/// It notes which details one file has.
pub struct Replacer<'a> {
    finder: &'a Finder,
    pub used: HashSet<usize>,
}

impl<'a> Replacer<'a> {
    pub fn new(finder: &'a Finder) -> Self {
        Self {
            finder,
            used: HashSet::new(),
        }
    }

    /// Adds an edit for each detail in `view`. A token replaces none of the `syntax` signs between
    /// a detail's words, and `style_at` gets its position in the file.
    pub(super) fn replace(
        &mut self,
        view: &View,
        syntax: &str,
        edits: &mut Edits,
        mut style_at: impl FnMut(usize) -> Style,
    ) {
        let text = &view.text;
        let all: Vec<Word> = words(text).collect();
        for (covered, entry) in self.finder.matches(text, &all) {
            let Some(index) = entry.detail else { continue };
            let detail = &self.finder.details[index];
            self.used.insert(index);
            let is_joined = |before: &Word, after: &Word| {
                let gap = &text[before.bytes.end..after.bytes.start];
                let is_plain = gap.chars().all(|sign| " \u{A0}-_.".contains(sign));
                !gap.contains(|sign| "\r\n\t".contains(sign) || syntax.contains(sign))
                    && (is_plain || detail.found.text.contains(gap))
            };
            for group in all[covered].chunk_by(is_joined) {
                let bytes = with_own_signs(
                    text,
                    group[0].bytes.start..group[group.len() - 1].bytes.end,
                    &detail.found.text,
                    syntax,
                );
                for (piece, raw) in view.raw(bytes).into_iter().enumerate() {
                    let token = match style_at(raw.start) {
                        _ if piece > 0 => String::new(),
                        Style::Brackets => format!("[{}]", detail.token),
                        Style::Bare => detail.token.replace(' ', "_"),
                    };
                    edits.add(raw, token);
                }
            }
        }
    }

    /// For a name, which has no escapes.
    pub(super) fn in_name(&mut self, name: &str) -> String {
        let mut edits = Edits::default();
        self.replace(&View::plain(name, 0..name.len()), "/\\", &mut edits, |_| {
            Style::Bare
        });
        edits.applied_to(name)
    }
}

/// With the signs that the detail has before and after its words, such as the `+` of a telephone
/// number.
fn with_own_signs(text: &str, mut bytes: Range<usize>, detail: &str, syntax: &str) -> Range<usize> {
    let is_own = |sign: char| "+()/=@#".contains(sign) && !syntax.contains(sign);
    let before = &detail[..detail.len() - detail.trim_start_matches(is_own).len()];
    let after = &detail[detail.trim_end_matches(is_own).len()..];
    if text[..bytes.start].ends_with(before) {
        bytes.start -= before.len();
    }
    if text[bytes.end..].starts_with(after) {
        bytes.end += after.len();
    }
    bytes
}

impl Edits {
    /// One that overlaps an earlier edit is dropped.
    pub fn add(&mut self, bytes: Range<usize>, text: String) {
        let overlaps = self
            .0
            .range(..bytes.end)
            .next_back()
            .is_some_and(|(_, (end, _))| *end > bytes.start);
        if !overlaps {
            self.0.insert(bytes.start, (bytes.end, text));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes out the edits that start within `bytes`, and gives the text of the first.
    pub fn take_within(&mut self, bytes: Range<usize>) -> Option<String> {
        let taken: Vec<_> = self.0.extract_if(bytes, |_, _| true).collect();
        taken.into_iter().next().map(|(_, (_, text))| text)
    }

    pub fn applied_to(&self, text: &str) -> String {
        spliced(
            text,
            self.0.iter().map(|(start, (end, new))| (*start..*end, new)),
        )
    }
}
