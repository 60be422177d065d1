//! Looks up the names in a free-text answer: its capitalised words, apart from those that only
//! start a sentence.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use super::{spelled, units::Unit, words, words::Word};
use crate::text::{cutting, dates, stop_words::is_stop_word, words::alphabetic};

/// Capitalised for other reasons than being a name: the words with which a model frames an answer,
/// and common short forms.
const NO_NAMES: &str = "according answer answers based conclusion context correct document documents evidence excerpt \
    explanation false file found line lines note notes page passage question quote quotes reference response result row \
    section sentence sheet slide source sources summary support table text therefore total true unknown right sure okay \
    ok mr mrs ms dr prof sir ad bc am pm fy gaap api ceo cfo cpu csv faq html http https id ids ip json pdf sql ssh url utc vat \
    someone somebody everyone everybody anybody people approximately around instead rather together overall otherwise \
    perhaps maybe never always often sometimes inside outside behind beside near next last first second third today";
/// Endings that make another form of a name, as in "Normans" and "Austrian".
const ENDINGS: [&str; 7] = ["s", "es", "n", "ns", "an", "ans", "ian"];
/// A word with one of these endings is taken for an ordinary one where it starts a sentence.
const ORDINARY_ENDINGS: [&str; 6] = ["ly", "ed", "ing", "tion", "ment", "s"];
/// How many words may stand between a first name and a surname.
const NEAR: usize = 3;

pub struct Names<'a> {
    reply: &'a str,
    all: Vec<Name>,
    /// Each word of a name in lower case, and what the source has shown of it.
    seen: HashMap<String, Seen>,
    /// The words of names that the source has near each other.
    neighbours: HashSet<(String, String)>,
}

/// A run of capitalised words.
struct Name {
    bytes: Range<usize>,
    /// Those that must be in the source, in lower case.
    words: Vec<String>,
}

#[derive(Default)]
struct Seen {
    is_found: bool,
    /// It is all capitals, and may stand for several words.
    is_short_form: bool,
    starts_a_name: bool,
    ends_a_name: bool,
}

impl<'a> Names<'a> {
    /// `is_own` says which of the reply's `words` are to be checked.
    pub fn new(reply: &'a str, words: &[Word], is_own: &[bool], question: &str) -> Self {
        let all = names_in(reply, words, is_own, question);
        let mut seen = HashMap::<String, Seen>::new();
        for name in &all {
            for word in &name.words {
                seen.entry(word.clone()).or_default().is_short_form |=
                    reply.contains(&word.to_uppercase());
            }
        }
        let mut names = Self {
            reply,
            all,
            seen,
            neighbours: HashSet::new(),
        };
        names.look_in(question);
        names
    }

    pub fn look_in(&mut self, text: &str) {
        if !self.all.is_empty() {
            self.look_up(text, &words::split(text));
        }
    }

    /// `words` are those of `text`.
    pub fn look_up(&mut self, text: &str, words: &[Word]) {
        if self.missing().is_empty() && self.all.iter().all(|name| self.is_seen_whole(name)) {
            return;
        }
        let lower: Vec<String> = words.iter().map(|word| plain(word.of(text))).collect();
        let is_joined_name = |index: usize| {
            words.get(index).is_some_and(|word| {
                !word.starts_clause && !word.starts_line && is_capitalised(word.of(text))
            })
        };
        for (index, word) in lower.iter().enumerate() {
            for form in forms(word) {
                if let Some(seen) = self.seen.get_mut(form) {
                    seen.is_found = true;
                }
            }
            let Some(seen) = self.seen.get_mut(word) else {
                continue;
            };
            seen.starts_a_name |= is_joined_name(index + 1);
            seen.ends_a_name |=
                is_joined_name(index) && index > 0 && is_capitalised(words[index - 1].of(text));
            for next in (index + 1..lower.len())
                .take(NEAR)
                .take_while(|next| lower[*next] != "and")
            {
                if self.seen.contains_key(&lower[next]) {
                    self.neighbours.insert((word.clone(), lower[next].clone()));
                }
            }
        }
        self.look_up_other_forms(text, &lower);
    }

    /// A name may be longer than the source's word, be a short form, be part of an identifier, or
    /// be a date's month.
    fn look_up_other_forms(&mut self, text: &str, lower: &[String]) {
        for (name, seen) in self.seen.iter_mut().filter(|(_, seen)| !seen.is_found) {
            let shorter: Vec<&str> = forms(name).collect();
            seen.is_found = lower.iter().any(|word| shorter.contains(&word.as_str()));
            if seen.is_short_form {
                let telling = lower
                    .iter()
                    .filter(|word| word.len() == 1 || !is_stop_word(word));
                let initials: String = telling.filter_map(|word| word.chars().next()).collect();
                seen.is_found |= initials.contains(name.as_str())
                    || lower.iter().any(|word| word.starts_with(name.as_str()));
            }
            if let Some(month) = dates::month_named(name) {
                seen.is_found |= dates::find(text)
                    .iter()
                    .flat_map(|date| &date.days)
                    .any(|day| day.month() == month);
            }
        }
    }

    /// The names that were not found, as the reply has them.
    pub fn missing(&self) -> Vec<&'a str> {
        let is_missing = |name: &&Name| {
            name.words.iter().any(|word| !self.seen[word].is_found) || self.is_mixed_up(name)
        };
        self.all
            .iter()
            .filter(is_missing)
            .map(|name| &self.reply[name.bytes.clone()])
            .collect()
    }

    fn is_seen_whole(&self, name: &Name) -> bool {
        let [first, last] = &name.words[..] else {
            return true;
        };
        let pair = (first.clone(), last.clone());
        self.neighbours.contains(&pair) || self.neighbours.contains(&(pair.1, pair.0))
    }

    /// Whether it is the first name of one person in the source, and the surname of another.
    fn is_mixed_up(&self, name: &Name) -> bool {
        let [first, last] = &name.words[..] else {
            return false;
        };
        let [first, last] = [&self.seen[first], &self.seen[last]];
        !self.is_seen_whole(name)
            && first.starts_a_name
            && !first.ends_a_name
            && last.ends_a_name
            && !last.starts_a_name
    }
}

fn names_in(reply: &str, words: &[Word], is_own: &[bool], question: &str) -> Vec<Name> {
    let has_word = |text: &str, list: &[&str]| {
        alphabetic(text).any(|word| list.contains(&word.to_lowercase().as_str()))
    };
    let asks_for_name = has_word(
        question,
        &["who", "whom", "whose", "where", "name", "named", "called"],
    );
    // German capitalises every noun, so there only two such words in a row make a name.
    let is_german = has_word(reply, &["der", "das", "dem", "eine", "einen"])
        && !has_word(reply, &["the", "is", "of"]);
    let is_candidate = |index: usize| is_own[index] && may_be_name(&words[index], reply);

    let mut names = Vec::new();
    let mut start = 0;
    while start < words.len() {
        let mut end = start + 1;
        if !is_candidate(start) {
            start = end;
            continue;
        }
        while end < words.len()
            && is_candidate(end)
            && matches!(gap_before(reply, words, end), " " | "-")
        {
            end += 1;
        }
        let bytes = words[start].bytes.start..words[end - 1].bytes.end;
        let mut run: Vec<String> = words[start..end]
            .iter()
            .map(|word| plain(word.of(reply)))
            .collect();
        let after = reply[bytes.end..].trim_start_matches('*');
        if starts_sentence(reply, words, start) {
            let is_alone = words
                .get(end)
                .is_none_or(|next| next.starts_line || next.starts_phrase)
                && start == 0;
            let is_ordinary = ORDINARY_ENDINGS
                .iter()
                .any(|ending| run[0].ends_with(ending));
            let is_name = is_alone
                || after.starts_with(['\'', '’'])
                || (asks_for_name || run.len() > 1) && !is_ordinary;
            if !is_name {
                run.remove(0);
            }
        }
        if run.len() > usize::from(is_german) && !is_in_title(reply, &bytes) {
            names.push(Name { bytes, words: run });
        }
        start = end;
    }
    names
}

fn may_be_name(word: &Word, reply: &str) -> bool {
    let written = word.of(reply);
    is_capitalised(written)
        && !word.has_digit
        && written.chars().count() > 1
        && !is_stop_word(written)
        && !spelled::is_number_word(written)
        && Unit::named(written).is_none()
        && !NO_NAMES
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(written))
}

fn gap_before<'a>(reply: &'a str, words: &[Word], index: usize) -> &'a str {
    &reply[words[index - 1].bytes.end..words[index].bytes.start]
}

fn starts_sentence(reply: &str, words: &[Word], index: usize) -> bool {
    if index == 0 || words[index].starts_line || words[index].starts_phrase {
        return true;
    }
    let is_title = ["mr", "mrs", "ms", "dr", "prof"]
        .contains(&words[index - 1].of(reply).to_lowercase().as_str());
    let gap = gap_before(reply, words, index);
    !is_title && (cutting::sentence_ends(gap).next().is_some() || gap.contains(['|', ')', '—']))
}

/// Whether it is in a heading, or in a label such as "**Key Points:**", where any word may have a
/// capital.
fn is_in_title(reply: &str, bytes: &Range<usize>) -> bool {
    let before = reply[..bytes.start].rsplit('\n').next().unwrap_or_default();
    let after = reply[bytes.end..].lines().next().unwrap_or_default();
    let rest_of_label = match after.split_once(':') {
        Some((rest, _)) if !before.contains(':') => rest,
        _ => return before.starts_with('#'),
    };
    let mut label = before
        .split([' ', '*'])
        .chain(rest_of_label.split([' ', '*']));
    label.all(|word| {
        !word.starts_with(char::is_lowercase) || ["of", "and", "the", "for"].contains(&word)
    })
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// In lower case, and without accents.
fn plain(word: &str) -> String {
    use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    word.to_lowercase()
        .nfkd()
        .filter(|letter| !is_combining_mark(*letter))
        .collect()
}

/// The word, and what is left of it without each ending.
fn forms(word: &str) -> impl Iterator<Item = &str> {
    let stems = ENDINGS
        .iter()
        .filter_map(|ending| word.strip_suffix(ending))
        .filter(|stem| stem.len() > 3);
    [word].into_iter().chain(stems)
}
