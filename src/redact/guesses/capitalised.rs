//! Guesses names by their capitals.

use std::ops::Range;

use super::{ARTICLES, GERMAN, Guesser, Language, is_filler};
use crate::redact::{ordinary, words::Word};

/// A word such as Rose that starts a sentence is a name if one of these follows it.
const AFTER_NAMES: &str = "is was has had will would said says wrote told asked and s";
/// In words.
const LONGEST_TITLE: usize = 6;

impl<'a> Guesser<'a> {
    /// Each run of capitalised words that may be a name.
    pub fn capitalised_names(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        let mut first = 0;
        while first < self.words.len() {
            if !self.may_be_in_name(first) {
                first += 1;
                continue;
            }
            let run = first..self.end_of_name(first);
            first = run.end;
            if self.is_name(run.clone()) {
                names.push(self.written(run));
            }
        }
        names
    }

    fn may_be_in_name(&self, index: usize) -> bool {
        let word = &self.words[index].folded;
        let written = self.written(index..index + 1);
        let after = &self.text[self.words[index].bytes.end..];
        let is_negation = after.starts_with("'t") || after.starts_with("’t");
        if !written.starts_with(char::is_uppercase) || is_negation {
            return false;
        }
        if written.contains(char::is_lowercase) {
            return !ordinary::is_common(word) || ordinary::is_also_name(word);
        }
        // Headings and abbreviations are written in capitals too.
        self.language == Language::English && word.len() > 2 && ordinary::is_unusual(word)
    }

    fn end_of_name(&self, first: usize) -> usize {
        let mut end = first + 1;
        for next in first + 1..self.words.len() {
            let is_joined = self.is_joined(next);
            if is_joined && self.may_be_in_name(next) {
                end = next + 1;
            } else if !is_joined || !is_filler(&self.words[next]) {
                break;
            }
        }
        end
    }

    fn is_name(&self, run: Range<usize>) -> bool {
        let is_plain_word = |word: &Word| {
            self.seen_in_lower_case.contains(&word.folded) || !ordinary::may_be_name(&word.folded)
        };
        if self.words[run.clone()].iter().all(is_plain_word) {
            return false;
        }
        if self.is_thing(run.clone()) {
            return false;
        }
        if self.language == Language::German {
            let before = self.words[..run.start].last();
            let is_noun = before.is_none_or(|before| ordinary::is_in(GERMAN, &before.folded));
            return run.len() > 1 && !is_noun;
        }
        if run.len() > 1 {
            return true;
        }
        // One word in capitals is mostly an abbreviation.
        if !self.written(run.clone()).contains(char::is_lowercase) {
            return false;
        }
        !self.starts_sentence(run.start) || self.is_name_at_start(run)
    }

    fn starts_sentence(&self, index: usize) -> bool {
        let signs = ['.', '!', '?', ':', '\n', '"', '“', '|'];
        index == 0 || self.gap_before(index).contains(signs)
    }

    /// Any word is capitalised at the start of a sentence, so there the capital shows nothing.
    fn is_name_at_start(&self, run: Range<usize>) -> bool {
        let word = &self.words[run.start];
        if self.language == Language::English && !ordinary::is_also_name(&word.folded) {
            return true;
        }
        let is_addressed = self.text[word.bytes.end..].starts_with([',', ':']);
        let next = self.words.get(run.end);
        is_addressed || next.is_some_and(|next| ordinary::is_in(AFTER_NAMES, &next.folded))
    }

    /// Whether it is part of a title such as "the Court of Appeal". An article alone does not show
    /// that, since "the Rill family" has one too.
    fn is_thing(&self, run: Range<usize>) -> bool {
        let Some(article) = self.article_before(run.start) else {
            return false;
        };
        let next = self.words.get(run.end);
        let goes_on =
            next.is_some_and(|next| next.is_capitalised) && self.gap_before(run.end) == " ";
        let title = &self.words[article + 1..run.end + usize::from(goes_on)];
        let has_plain_word = title
            .iter()
            .any(|word| !ordinary::may_be_name(&word.folded));
        // "The Honourable Judge Osric Rill" ends in a full name.
        let own = &self.words[run];
        let unusual = own.iter().filter(|word| ordinary::is_unusual(&word.folded));
        has_plain_word && unusual.count() < 2
    }

    /// The article before a word, if only capitalised words or "of" stand between.
    fn article_before(&self, index: usize) -> Option<usize> {
        for before in (index.saturating_sub(LONGEST_TITLE)..index).rev() {
            let word = &self.words[before];
            if self.gap_before(before + 1) != " " {
                return None;
            }
            if ordinary::is_in(ARTICLES, &word.folded) {
                return Some(before);
            }
            let is_link = before + 1 == index && word.folded == "of";
            if !word.is_capitalised && !is_link {
                return None;
            }
        }
        None
    }
}
