//! A small model overlooks names, so capitalised words that look like one are hidden as well.

use std::collections::HashSet;

use super::{
    ordinary,
    words::{Word, words},
};

/// What follows one of these is a thing or a body, such as the Court of Appeal.
const ARTICLES: &str = "the a an this these its their";
/// A word that starts a sentence is a name only if one of these follows it.
const AFTER_NAMES: &str = "is was has had will would said says wrote told asked and s";
const NO_NAMES_END_IN: [&str; 8] = ["ing", "ly", "tion", "tions", "ment", "ments", "ness", "ies"];
/// German capitalises every noun.
const GERMAN: &str = "der die das und ist nicht ein eine mit fur sie wir";

/// Each run of such words in `text`.
pub fn names(text: &str) -> Vec<&str> {
    let all: Vec<Word> = words(text).collect();
    let german = all
        .iter()
        .filter(|word| ordinary::is_in(GERMAN, &word.folded))
        .count();
    let is_german = 20 * german > all.len();
    let lower: HashSet<&str> = all
        .iter()
        .filter(|word| !word.is_capitalised)
        .map(|word| &*word.folded)
        .collect();
    let gap = |index: usize| {
        &text[index
            .checked_sub(1)
            .map_or(0, |before| all[before].bytes.end)..all[index].bytes.start]
    };
    let is_name = |word: &Word| {
        let written = &text[word.bytes.clone()];
        written.starts_with(char::is_uppercase)
            && written.contains(char::is_lowercase)
            && !ordinary::is_common(&word.folded)
    };
    let mut names = Vec::new();
    let mut next = 0;
    while let Some(first) = (next..all.len()).find(|index| is_name(&all[*index])) {
        let mut last = first;
        next = first + 1;
        while next < all.len()
            && matches!(gap(next), " " | "-" | ". ")
            && (gap(next) != ". " || all[next - 1].folded.len() == 1)
        {
            if is_name(&all[next]) {
                last = next;
            } else if !is_filler(&all[next]) {
                break;
            }
            next += 1;
        }
        next = last + 1;
        let is_thing = first > 0 && gap(first) == " " && follows_article(&all[..first]);
        let is_likely = if last > first {
            !is_german || first > 0 && !ordinary::is_in(GERMAN, &all[first - 1].folded)
        } else if first == 0 || gap(first).contains(['.', '!', '?', ':', '\n', '"', '“', '|']) {
            let is_addressed = text[all[first].bytes.end..].starts_with([',', ':']);
            let acts = all
                .get(next)
                .is_some_and(|after| ordinary::is_in(AFTER_NAMES, &after.folded));
            !is_german
                && (is_addressed || acts)
                && !NO_NAMES_END_IN
                    .iter()
                    .any(|end| all[first].folded.ends_with(end))
        } else {
            !is_german
        };
        let is_seen_in_lower_case = all[first..=last]
            .iter()
            .all(|word| lower.contains(&*word.folded));
        if is_likely && !is_thing && !is_seen_in_lower_case {
            names.push(&text[all[first].bytes.start..all[last].bytes.end]);
        }
    }
    names
}

/// An initial, or a word such as "van".
fn is_filler(word: &Word) -> bool {
    word.is_capitalised && word.folded.len() == 1
        || ordinary::is_in(ordinary::PARTICLES, &word.folded)
}

/// Whether an article stands before, with only capitalised words and small ones between.
fn follows_article(before: &[Word]) -> bool {
    for (distance, word) in before.iter().rev().take(6).enumerate() {
        if ordinary::is_in(ARTICLES, &word.folded) {
            return true;
        }
        let is_link = distance == 0 && word.folded == "of";
        if !word.is_capitalised && !is_link {
            return false;
        }
    }
    false
}
