//! What a model points at is checked against the text before it counts as a detail. A small model
//! also points at common nouns, and quotes whole clauses where one name would do.

use super::{
    Found, ordinary,
    words::{Word, words},
};
use crate::{contract::replies::DetailKind as Kind, text::stop_words};

/// A shorter text is never taken for a clause, and a longer one always.
const FEWEST_IN_CLAUSE: usize = 4;
const MOST_IN_DETAIL: usize = 16;
/// These small words also stand within names and addresses.
const LINKS: &str = "of and for upon s d";
const ARTICLES: &str = "the a an";

/// The text that the model was shown.
pub struct Shown<'a> {
    text: &'a str,
    words: Vec<Word>,
    /// The caller asked for more than names and numbers, so any phrase may be a detail.
    has_wish: bool,
}

impl<'a> Shown<'a> {
    pub fn new(text: &'a str, has_wish: bool) -> Self {
        Self {
            text,
            words: words(text).collect(),
            has_wish,
        }
    }

    /// The details in what the model pointed at. There are none if the text lacks it.
    pub fn details_in(&self, pointed: &Found) -> Vec<Found> {
        let wanted: Vec<Word> = words(&pointed.text).collect();
        let Some(run) = self.run_like(&wanted) else {
            return Vec::new();
        };
        if !can_tell(pointed, run) {
            return Vec::new();
        }
        if self.has_wish && pointed.kind != Kind::Person {
            return vec![pointed.clone()];
        }
        if self.is_plain_phrase(pointed.kind, run) {
            return Vec::new();
        }
        if self.is_clause(run) {
            return self.details_in_clause(pointed.kind, run);
        }
        vec![pointed.clone()]
    }

    /// The `wanted` words as the text has them. Of several places, the one with the most capitals
    /// counts.
    fn run_like(&self, wanted: &[Word]) -> Option<&[Word]> {
        if wanted.is_empty() {
            return None;
        }
        let is_same = |run: &&[Word]| run.iter().zip(wanted).all(|(a, b)| a.folded == b.folded);
        let capitals = |run: &&[Word]| run.iter().filter(|word| word.is_capitalised).count();
        let runs = self.words.windows(wanted.len());
        runs.filter(is_same).max_by_key(capitals)
    }

    /// Whether it is a role or a thing, such as "the applicant".
    fn is_plain_phrase(&self, kind: Kind, run: &[Word]) -> bool {
        let is_noun = matches!(kind, Kind::Person | Kind::Organisation | Kind::Other)
            && self.follows_article(&run[0])
            && !run.iter().any(|word| word.is_capitalised);
        // The first word may start a sentence or a cell, and a heading may be all capitals.
        // But a person's one word may be a surname.
        let is_surname = kind == Kind::Person && run.len() == 1;
        let rest = if is_surname { run } else { &run[1..] };
        let is_written_as_name = |word: &Word| {
            word.is_capitalised && self.text[word.bytes.clone()].contains(char::is_lowercase)
        };
        let is_all_plain = run.iter().all(|word| ordinary::is_plain(&word.folded));
        is_noun || is_all_plain && !rest.iter().any(is_written_as_name)
    }

    fn follows_article(&self, word: &Word) -> bool {
        let before = self.text[..word.bytes.start].split_whitespace().next_back();
        before.is_some_and(|before| ordinary::is_in(ARTICLES, &before.to_lowercase()))
    }

    fn is_clause(&self, run: &[Word]) -> bool {
        // Where the writer uses no capitals, nothing shows which words are the names.
        if !self.line_of(&run[0]).contains(char::is_uppercase) {
            return false;
        }
        let spaced = run.iter().filter(|word| word.folded.is_ascii()).count();
        spaced > MOST_IN_DETAIL || run.len() >= FEWEST_IN_CLAUSE && self.has_small_word(run)
    }

    /// Such a word stands between spaces, unlike the parts of a web or mail address.
    fn has_small_word(&self, run: &[Word]) -> bool {
        let is_apart = |word: &Word| {
            self.text[..word.bytes.start].ends_with(char::is_whitespace)
                && self.text[word.bytes.end..].starts_with(char::is_whitespace)
        };
        run.iter().any(|word| is_small(word) && is_apart(word))
    }

    fn line_of(&self, word: &Word) -> &str {
        let (before, after) = self.text.split_at(word.bytes.start);
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let length = after.find('\n').unwrap_or(after.len());
        &self.text[start..word.bytes.start + length]
    }

    /// Whether it stands with a digit between two spaces, as each part of `ab-12` does.
    fn is_in_number(&self, word: &Word) -> bool {
        let (before, after) = self.text.split_at(word.bytes.start);
        let before = before
            .chars()
            .rev()
            .take_while(|sign| !sign.is_whitespace());
        let after = after.chars().take_while(|sign| !sign.is_whitespace());
        before.chain(after).any(char::is_numeric)
    }

    /// The names and the numbers in a clause.
    fn details_in_clause(&self, kind: Kind, clause: &[Word]) -> Vec<Found> {
        let is_named = matches!(kind, Kind::Person | Kind::Organisation);
        let starts_detail = |word: &Word| {
            if self.is_in_number(word) {
                return !is_named;
            }
            word.is_capitalised && !ordinary::is_plain(&word.folded)
        };
        // The words after a house number are its street, whatever their case.
        let goes_on = |word: &Word| match kind {
            Kind::Address => !is_small(word),
            _ => word.is_capitalised || self.is_in_number(word),
        };
        let mut details = Vec::new();
        for run in clause.split(|word| !goes_on(word)) {
            let Some(first) = run.iter().position(starts_detail) else {
                continue;
            };
            // "The Court of Appeal" is nobody's name.
            let is_thing = run[..=first].iter().any(|word| self.follows_article(word));
            if is_thing && !self.is_in_number(&run[first]) {
                continue;
            }
            let mut run = &run[first..];
            while run.len() > 1 && ordinary::is_common(&run[run.len() - 1].folded) {
                run = &run[..run.len() - 1];
            }
            let bytes = run[0].bytes.start..run[run.len() - 1].bytes.end;
            let found = Found {
                kind,
                text: self.text[bytes].to_owned(),
            };
            if can_tell(&found, run) {
                details.push(found);
            }
        }
        details
    }
}

/// Whether it can tell anything about anyone. `run` is its words.
fn can_tell(found: &Found, run: &[Word]) -> bool {
    if let [only] = run {
        let is_short_number =
            only.folded.len() < 3 && only.folded.bytes().all(|byte| byte.is_ascii_digit());
        // Will, May and April are common words, and names too.
        let is_name = found.kind == Kind::Person
            && found.text.contains(char::is_uppercase)
            && ordinary::is_also_name(&only.folded);
        if is_short_number || is_name {
            return is_name;
        }
    }
    run.iter()
        .any(|word| word.folded.len() > 1 && !ordinary::is_common(&word.folded))
}

/// A word such as "was" or "in", which shows that a text is more than a name.
fn is_small(word: &Word) -> bool {
    (!word.is_capitalised || word.folded == "the")
        && stop_words::is_english_stop_word(&word.folded)
        && !ordinary::is_in(LINKS, &word.folded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn details(text: &str, has_wish: bool, kind: Kind, pointed: &str) -> String {
        let pointed = Found {
            kind,
            text: pointed.to_owned(),
        };
        let details = Shown::new(text, has_wish).details_in(&pointed);
        Vec::from_iter(details.into_iter().map(|found| found.text)).join("|")
    }

    #[test]
    fn of_a_clause_only_the_names_and_numbers_count() {
        for (kind, clause, expected) in [
            (
                Kind::Person,
                "She was seen by Osric Rill in Thale",
                "Osric Rill|Thale",
            ),
            (Kind::Number, "His number at work is ab-0143", "ab-0143"),
            (
                Kind::Address,
                "She lives at 4 quince row in Thale",
                "4 quince row|Thale",
            ),
            (Kind::Person, "The applicant was not told", ""),
            (Kind::Person, "paid to the applicant", ""),
            (Kind::Other, "The facts", ""),
            (Kind::Other, "Tenant", ""),
            (Kind::Person, "Tenant", "Tenant"),
            (Kind::Other, "THE FACTS OF THE CASE", ""),
        ] {
            assert_eq!(
                details(&format!("{clause}."), false, kind, clause),
                expected
            );
        }
    }

    #[test]
    fn a_detail_with_small_words_in_it_stays_whole() {
        for (text, has_wish, kind, detail) in [
            (
                "From Bank of Thale and Rill.",
                false,
                Kind::Organisation,
                "Bank of Thale and Rill",
            ),
            (
                "At 4 rue de la paix.",
                false,
                Kind::Address,
                "4 rue de la paix",
            ),
            (
                "See rill.example/in/the/news.",
                false,
                Kind::Url,
                "rill.example/in/the/news",
            ),
            ("Ask my osric.", false, Kind::Person, "osric"),
            ("Ask Do Van An Rill.", false, Kind::Person, "Do Van An Rill"),
            (
                "so osric is at home now",
                false,
                Kind::Person,
                "osric is at home now",
            ),
            (
                "He has a pain in the back.",
                true,
                Kind::Other,
                "a pain in the back",
            ),
        ] {
            assert_eq!(details(text, has_wish, kind, detail), detail);
        }
    }
}
