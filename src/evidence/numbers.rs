//! Finds the numbers, dates and ids in a text, and says what each may stand for.

use std::{ops::Range, sync::LazyLock};

use jiff::civil::Date;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::spelled;
use crate::text::{
    Passage, Place, dates, numerals,
    numerals::{EITHER, Numeral, Points},
};

/// A word with a digit in it, with the marks that hold a number, a time or an address together.
static WITH_DIGIT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[A-Za-z]*\d(?:[\dA-Za-z]|[.,:]\d|['’\u{A0}\u{202F}]\d{3})*")
        .expect("a valid pattern")
});
/// Digits grouped by plain spaces. They may as well be the cells of a table.
static SPACED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)[0-9]{1,3}(?: [0-9]{3})+(?:[.,][0-9]+)?(?-u:\b)").expect("a valid pattern")
});

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Meaning {
    /// Its sign, scale and unit are read by `Figure`, only when it is compared.
    Number(Numeral),
    Day(Date),
    /// A day that is written with no year.
    DayAlone(Date),
    /// An id, an address or a time, in lower case.
    Word(String),
}

#[derive(Clone)]
pub struct Written {
    /// Of a number, only its digits.
    pub bytes: Range<usize>,
    pub meanings: Vec<Meaning>,
}

/// The words with a digit in them.
pub fn with_digits(text: &str) -> Vec<Written> {
    let found: Vec<_> = WITH_DIGIT.find_iter(text).collect();
    let points = numerals::decimal_points(text, found.iter().map(|word| word.as_str()));
    found
        .iter()
        .map(|word| read(text, word.range(), points))
        .collect()
}

/// Numbers such as `1 450,00`, each of which is also several words.
pub fn spaced(text: &str) -> impl Iterator<Item = Written> {
    SPACED.find_iter(text).map(|found| Written {
        bytes: found.range(),
        meanings: numerals::readings(found.as_str(), EITHER)
            .into_iter()
            .map(Meaning::Number)
            .collect(),
    })
}

/// Everything in a source that a figure could be copied from, in the order of the text.
pub fn in_source(passage: &Passage, wants_days: bool) -> Vec<Written> {
    let text = passage.text.as_str();
    let is_csv = matches!(passage.place, Place::Line(_))
        && passage.name.to_ascii_lowercase().ends_with(".csv");
    let mut all = Vec::new();
    for word in with_digits(text) {
        let is_one_number = word
            .meanings
            .iter()
            .any(|meaning| matches!(meaning, Meaning::Number(_)));
        let are_cells = !is_one_number || is_csv && !text[word.bytes.end..].starts_with(['"', ';']);
        let bytes = word.bytes.clone();
        all.push(word);
        for part in parts(&text[bytes], are_cells) {
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            all.push(read(text, start..start + part.len(), &['.']));
        }
    }
    all.extend(spaced(text));
    for found in spelled::find(text) {
        all.push(Written {
            bytes: found.bytes,
            meanings: vec![Meaning::Number(found.numeral)],
        });
    }
    if wants_days {
        all.extend(dates::find(text).into_iter().map(of_date));
    }
    all.sort_by_key(|written| written.bytes.start);
    all
}

/// The same day in no year.
pub fn without_year(day: Date) -> Date {
    day.with().year(dates::NO_YEAR).build().unwrap_or(day)
}

/// The day's year, as a number that a reply may quote.
pub fn of_year(day: Date) -> Meaning {
    Meaning::Number(Numeral::whole(day.year().unsigned_abs().into()))
}

fn of_date(mention: dates::Mention) -> Written {
    let mut meanings = Vec::new();
    for day in mention.days {
        meanings.extend([Meaning::Day(day), Meaning::Day(without_year(day))]);
        meanings.push(Meaning::Number(Numeral::whole(
            day.day().unsigned_abs().into(),
        )));
        meanings.push(if day.year() == dates::NO_YEAR {
            Meaning::DayAlone(day)
        } else {
            of_year(day)
        });
    }
    Written {
        bytes: mention.bytes,
        meanings,
    }
}

/// What can be copied out of a longer word: the cells of a CSV line, an address or its port, a time
/// without its seconds, the year of a date, and the amount after a code such as `EUR` or `FY`.
fn parts(word: &str, are_cells: bool) -> Vec<&str> {
    let is_time = !word
        .split(':')
        .next()
        .unwrap_or_default()
        .contains(['.', ',']);
    let amount = word.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
    match word.rsplit_once(':') {
        Some((start, "00")) if is_time => vec![start],
        Some((start, _)) if is_time && start.contains(':') => {
            vec![start, word.split([',', '.']).next().unwrap_or(word)]
        }
        _ if word.contains(',') && are_cells => word.split(',').collect(),
        Some((address, port)) if !is_time => vec![address, port],
        _ if (2..=3).contains(&(word.len() - amount.len())) => vec![amount],
        _ if word.matches('.').count() == 2 && are_cells => {
            word.split('.').filter(|part| part.len() == 4).collect()
        }
        _ => Vec::new(),
    }
}

/// The word at `bytes` of `text`. Letters at the end of a number are left for its unit.
fn read(text: &str, bytes: Range<usize>, points: Points) -> Written {
    let word = &text[bytes.clone()];
    let digits = word.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let before_point = text[..bytes.start].strip_suffix('.');
    // `.125` is not 125.
    let is_fraction = before_point
        .is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '\n', '$', '(', '-']));
    let plain: String = if is_fraction { "0." } else { "" }
        .chars()
        .chain(digits.nfkc())
        .collect();
    let numerals = numerals::readings(&plain, points);
    if numerals.is_empty() {
        let id = if word.contains(':') {
            plain.strip_prefix('0').unwrap_or(&plain)
        } else {
            word
        };
        return Written {
            bytes,
            meanings: vec![Meaning::Word(id.to_lowercase())],
        };
    }
    Written {
        bytes: bytes.start - usize::from(is_fraction)..bytes.start + digits.len(),
        meanings: numerals.into_iter().map(Meaning::Number).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(text: &str, number: &str) -> bool {
        let wanted = numerals::readings(number, &['.'])[0].trimmed();
        let all = in_source(
            &Passage::new("a".into(), Place::Line(1), text.to_owned()),
            false,
        );
        let mut meanings = all.iter().flat_map(|written| &written.meanings);
        meanings
            .any(|meaning| matches!(meaning, Meaning::Number(found) if found.trimmed() == wanted))
    }

    #[test]
    fn a_number_is_found_in_any_spelling() {
        for text in [
            "1,450.00",
            "1.450,00 €",
            "1 450",
            "1'450",
            "EUR1450",
            "1450kg",
            "１４５０円",
            "7,1450,3",
        ] {
            assert!(holds(text, "1450"), "{text}");
        }
        assert!(holds("thirty-one days", "31") && holds("12,34,567", "1234567"));
    }

    #[test]
    fn a_number_is_not_found_in_another() {
        for text in [
            "0.125",
            " .125",
            "1,250",
            "125.9",
            "1125",
            "10.0.0.125",
            "A125",
            "3,125",
            "1\u{A0}125",
        ] {
            assert!(!holds(text, "125"), "{text}");
        }
        assert!(!holds("the price is 1,250", "1.25") && !holds("12:30", "30"));
    }
}
