//! Guesses the full names of a writer who uses no capitals. They are words that no list has.

use std::ops::Range;

use super::{ARTICLES, Guesser, Language, is_filler};
use crate::redact::{ordinary, words::Word};

impl<'a> Guesser<'a> {
    /// The full names in each paragraph that has no capitals, as in a chat, and each line that holds
    /// nothing but such a name, as below a mail.
    pub fn lower_case_names(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        if self.language != Language::English {
            return names;
        }
        let mut start = 0;
        for end in 1..=self.words.len() {
            if end == self.words.len() || self.gap_before(end).matches('\n').count() > 1 {
                self.add_lower_case_names(start..end, &mut names);
                start = end;
            }
        }
        names
    }

    fn add_lower_case_names(&self, paragraph: Range<usize>, names: &mut Vec<&'a str>) {
        let has_capitals = self.written(paragraph.clone()).contains(char::is_uppercase);
        let mut first = paragraph.start;
        while first < paragraph.end {
            let run = first..self.end_of_lower_case_name(first);
            first = run.end.max(first + 1);
            if !is_full_name(&self.words[run.clone()]) {
                continue;
            }
            let is_line = self.starts_line(run.start) && self.starts_line(run.end);
            if is_line || !has_capitals && self.is_in_sentence(run.start) {
                names.push(self.written(run));
            }
        }
    }

    fn end_of_lower_case_name(&self, first: usize) -> usize {
        let mut end = first;
        for (next, word) in self.words.iter().enumerate().skip(first) {
            if word.is_capitalised || next > first && !self.is_joined(next) {
                break;
            }
            if ordinary::may_be_name(&word.folded) {
                end = next + 1;
            } else if next == first || next > end + 1 || !is_filler(word) {
                break;
            }
        }
        end
    }

    fn starts_line(&self, index: usize) -> bool {
        index == 0 || index == self.words.len() || self.gap_before(index).contains('\n')
    }

    /// Whether a plain word such as "with" stands before it. An article shows a thing.
    fn is_in_sentence(&self, index: usize) -> bool {
        let Some(before) = self.words[..index].last() else {
            return false;
        };
        self.gap_before(index) == " "
            && ordinary::is_plain(&before.folded)
            && !ordinary::is_in(ARTICLES, &before.folded)
    }
}

/// Whether it has two or three words beside initials and particles, and one is in no list.
fn is_full_name(run: &[Word]) -> bool {
    let names = run.iter().filter(|word| !is_filler(word)).count();
    (2..=3).contains(&names) && run.iter().any(|word| ordinary::is_unusual(&word.folded))
}
