//! Finds the figures in a text, and says what each stands for, so that `1,450.00` and `1450` can be told to be one.

use std::{ops::Range, sync::LazyLock};

use jiff::civil::Date;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::dates;
use crate::documents::{Passage, Place};

/// A word with a digit in it, with the marks that hold a number, a time or an address together.
static FIGURE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"[A-Za-z]*\d(?:[\dA-Za-z]|[.,:]\d|['’\u{A0}\u{202F}]\d{3})*").ok());
/// Digits grouped by plain spaces. They may as well be the cells of a table.
static SPACED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u:\b)[0-9]{1,3}(?: [0-9]{3})+(?:[.,][0-9]+)?(?-u:\b)").ok());

const SMALL_NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: [(&str, i32); 10] = [
    ("thousand", 3),
    ("k", 3),
    ("million", 6),
    ("m", 6),
    ("mn", 6),
    ("billion", 9),
    ("bn", 9),
    ("b", 9),
    ("万", 4),
    ("亿", 8),
];

/// What a figure may stand for.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Meaning {
    /// The bits of a number without its sign, which accounts write in many ways.
    Number(u64),
    Day(Date),
    /// A day that is written with no year.
    DayAlone(Date),
    /// An id, an address or a time, in lower case.
    Word(String),
}

pub struct Figure {
    pub bytes: Range<usize>,
    pub meanings: Vec<Meaning>,
}

/// The marks that may be a text's decimal point.
type Points = &'static [char];
const EITHER: Points = &['.', ','];

impl Meaning {
    pub fn number(value: f64) -> Self {
        Self::Number(value.abs().to_bits())
    }
}

/// The words with a digit in them.
pub fn figures(text: &str) -> Vec<Figure> {
    let found: Vec<_> = FIGURE.iter().flat_map(|figure| figure.find_iter(text)).collect();
    let points = decimal_points(text, found.iter().map(|word| word.as_str()));
    let figure = |word: &regex::Match| {
        let before = &text[..word.start()];
        // `.125` is not 125.
        let is_fraction =
            before.strip_suffix('.').is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '\n', '$', '(']));
        let written: String = if is_fraction { "0." } else { "" }.chars().chain(word.as_str().nfkc()).collect();
        Figure { bytes: word.range(), meanings: meanings(&written, &text[word.end()..], points) }
    };
    found.iter().map(figure).collect()
}

/// Numbers such as `1 450,00`, each of which is also several figures.
pub fn spaced(text: &str) -> impl Iterator<Item = Figure> {
    SPACED.iter().flat_map(|spaced| spaced.find_iter(text)).map(|found| Figure {
        bytes: found.range(),
        meanings: readings(&found.as_str().replace(' ', ""), EITHER).map(Meaning::number).collect(),
    })
}

/// Calls `found` with everything in a source that a figure could be copied from.
pub fn each_in_source(passage: &Passage, wants_days: bool, mut found: impl FnMut(Meaning, Range<usize>)) {
    let text = passage.text.as_str();
    let is_csv = matches!(passage.place, Place::Line(_)) && passage.name.to_ascii_lowercase().ends_with(".csv");
    for Figure { bytes, meanings } in figures(text).into_iter().chain(spaced(text)).chain(in_words(text)) {
        let word = &text[bytes.clone()];
        let is_one_number = meanings.iter().any(|meaning| matches!(meaning, Meaning::Number(_)));
        let are_cells = !is_one_number || is_csv && !text[bytes.end..].starts_with(['"', ';']);
        for meaning in meanings.into_iter().chain(parts(word, are_cells)) {
            found(meaning, bytes.clone());
        }
    }
    for mention in wants_days.then(|| dates::find(text)).into_iter().flatten() {
        for day in mention.days {
            let numbers = [day.year(), day.day().into()].into_iter().filter(|number| *number != dates::NO_YEAR);
            let alone = (day.year() == dates::NO_YEAR).then_some(Meaning::DayAlone(day));
            let days = [day, without_year(day)].map(Meaning::Day).into_iter().chain(alone);
            days.chain(numbers.map(|number| Meaning::number(number.into())))
                .for_each(|meaning| found(meaning, mention.bytes.clone()));
        }
    }
}

pub fn without_year(day: Date) -> Date {
    day.with().year(dates::NO_YEAR).build().unwrap_or(day)
}

/// What can be copied out of a longer word: the cells of a CSV line, an address or its port, a time without its
/// seconds, the year of a date, and the amount after a code such as `EUR` or `FY`.
fn parts(word: &str, are_cells: bool) -> Vec<Meaning> {
    let is_time = !word.split(':').next().unwrap_or_default().contains(['.', ',']);
    let amount = word.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
    let parts: Vec<&str> = match word.rsplit_once(':') {
        Some((start, "00")) if is_time => vec![start],
        Some((start, _)) if is_time && start.contains(':') => {
            vec![start, word.split([',', '.']).next().unwrap_or(word)]
        }
        _ if word.contains(',') && are_cells => word.split(',').collect(),
        Some((address, port)) if !is_time => vec![address, port],
        _ if (2..=3).contains(&(word.len() - amount.len())) => vec![amount],
        _ if word.matches('.').count() == 2 && are_cells => word.split('.').filter(|part| part.len() == 4).collect(),
        _ => Vec::new(),
    };
    parts.into_iter().flat_map(|part| meanings(part, "", &['.'])).collect()
}

/// `after` is the text that follows the word, which may give its scale.
fn meanings(word: &str, after: &str, points: Points) -> Vec<Meaning> {
    let word = word.to_lowercase();
    let numeral = word.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let unit = match &word[numeral.len()..] {
        "" if after.starts_with(['万', '亿']) => &after[..'万'.len_utf8()],
        "" => after.trim_start_matches(' ').split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default(),
        unit => unit,
    };
    let scale = SCALES.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit)).map(|(_, power)| *power);
    let scaled = |value: f64| format!("{value}e{}", scale?).parse().ok();
    let values = readings(numeral, points).flat_map(|value| [Some(value), scaled(value)]).flatten();
    let mut meanings: Vec<_> = values.map(Meaning::number).collect();
    // A number of very many digits is an id, which a rounded value must not match.
    if meanings.is_empty() || numeral.len() > 15 && numeral.bytes().all(|byte| byte.is_ascii_digit()) {
        let bare = if word.contains(':') { numeral.strip_prefix('0').unwrap_or(numeral) } else { &word };
        meanings = vec![Meaning::Word(bare.to_owned())];
    }
    meanings
}

/// The numbers that a numeral may stand for. `1.234` is one number in English and another in German.
pub fn readings(numeral: &str, points: Points) -> impl Iterator<Item = f64> + use<> {
    let digits = numeral.replace([' ', '\'', '’'], "");
    let is_numeral = digits.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    let all = |points: Points| {
        points.iter().filter(|_| is_numeral).filter_map(|point| read(&digits, *point)).collect::<Vec<_>>()
    };
    Some(all(points)).filter(|values| !values.is_empty()).unwrap_or_else(|| all(EITHER)).into_iter()
}

fn read(digits: &str, point: char) -> Option<f64> {
    let grouping = if point == '.' { ',' } else { '.' };
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, "0"));
    let is_grouped = match whole.split(grouping).collect::<Vec<_>>()[..] {
        // India groups by two, except for the last three digits.
        [first, ref middle @ .., last] => {
            let is_group = |group: &&str| group.len() == 3 || group.len() == 2 && grouping == ',';
            (1..=3).contains(&first.len()) && !first.starts_with('0') && middle.iter().all(is_group) && last.len() == 3
        }
        _ => !whole.is_empty(),
    };
    format!("{}.{fraction}", whole.replace(grouping, "")).parse().ok().filter(|_| is_grouped)
}

/// A numeral that can be read in one way only tells how to read the others. Failing that, English has a point.
fn decimal_points<'a>(text: &str, words: impl Iterator<Item = &'a str>) -> Points {
    let mut has_point = false;
    let mut has_comma = false;
    // A number such as 3.1 may be that of a section, in any language.
    let has_fraction = |word: &&str| word.rsplit_once(['.', ',']).is_some_and(|(_, digits)| digits.len() > 1);
    for word in words.filter(has_fraction).filter(|word| !word.contains(char::is_alphabetic)) {
        let [as_point, as_comma] = ['.', ','].map(|point| read(word, point).is_some());
        has_point |= as_point && !as_comma;
        has_comma |= as_comma && !as_point;
    }
    let is_english = text.contains("the ") || text.contains("The ");
    match (has_point, has_comma) {
        (point, false) if point || is_english => &['.'],
        (false, true) if !is_english => &[','],
        _ => EITHER,
    }
}

/// English numbers below a hundred, which a model often gives in digits.
fn in_words(text: &str) -> Vec<Figure> {
    let value_of = |word: &str, names: &str| names.split(' ').position(|name| name.eq_ignore_ascii_case(word));
    let value = |word: &str| {
        let (first, second) = word.split_once('-').unwrap_or((word, ""));
        let tens =
            || Some(20 + 10 * value_of(first, TENS)? + value_of(second.split('-').next()?, SMALL_NUMBERS).unwrap_or(0));
        value_of(first, SMALL_NUMBERS).or_else(tens)
    };
    let words = text.split(|letter: char| !letter.is_alphabetic() && letter != '-');
    let figure = |word: &str| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Some(Figure { bytes: start..start + word.len(), meanings: vec![Meaning::number(value(word)? as f64)] })
    };
    words
        .filter(|word| word.len() > 2 && word.starts_with(|first: char| "zotfsenZOTFSEN".contains(first)))
        .filter_map(figure)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(text: &str, number: f64) -> bool {
        let passage = Passage { name: "a".into(), place: Place::Line(1), text: text.to_owned(), tag: None };
        let mut is_found = false;
        each_in_source(&passage, false, |meaning, _| is_found |= meaning == Meaning::number(number));
        is_found
    }

    #[test]
    fn a_number_is_found_in_any_spelling() {
        for text in [
            "1,450.00",
            "1.450,00 €",
            "1 450",
            "1'450",
            "EUR1450",
            "(1,450)",
            "1450kg",
            "１４５０円",
            "7,1450,3",
            "1.45k",
        ] {
            assert!(holds(text, 1450.0), "{text}");
        }
        assert!(holds("thirty-one days", 31.0) && holds("1.2 million", 1_200_000.0) && holds("12,34,567", 1_234_567.0));
    }

    #[test]
    fn a_number_is_not_found_in_another() {
        for text in ["0.125", " .125", "1,250", "125.9", "1125", "10.0.0.125", "A125", "3,125", "1\u{A0}125"] {
            assert!(!holds(text, 125.0), "{text}");
        }
        assert!(!holds("the price is 1,250", 1.25) && !holds("12:30", 30.0));
    }
}
