//! Finds the dates in a text, in the usual spellings of the main European languages and of Chinese,
//! Japanese and Korean.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use jiff::civil::Date;
use regex::{Captures, Regex};

/// A day without a year is held as a day of this leap year.
pub const NO_YEAR: i16 = 0;
/// A year of two digits is in this century up to here, and in the last one after it.
const PIVOT: i16 = 69;

const SPELLINGS: [&str; 6] = [
    r"(?<year>[0-9]{4})[-/.] ?(?<month>[0-9]{1,2})[-/.] ?(?<day>[0-9]{1,2})",
    r"(?<first>[0-9]{1,2})(?<mark>[-/.]) ?(?<second>[0-9]{1,2})[-/.] ?(?<year>[0-9]{4}|[0-9]{2})",
    r"(?<day>[0-9]{1,2})[-/]?(?<name>\p{L}{3,4})[-/]?(?<year>[0-9]{4}|[0-9]{2})",
    r"(?i)(?<day>[0-9]{1,2})(?:st|nd|rd|th|er|e|º|°|\.)?\s+(?:day of |of |de )?(?<name>\p{L}{3,})\.?(?:,?\s+(?:del? )?(?<year>[0-9]{4}))?",
    r"(?i)(?<name>\p{L}{3,})\.?\s+(?<day>[0-9]{1,2})(?:st|nd|rd|th)?(?:(?:,\s*|\s+)(?<year>[0-9]{4}))?",
    r"(?:(?<era>令和|平成|昭和)?(?<year>[0-9０-９〇零一二三四五六七八九十元]{1,4})\s*[年년]\s*)?(?<month>[0-9０-９一二三四五六七八九十]{1,2})\s*[月월]\s*(?<day>[0-9０-９一二三四五六七八九十]{1,3})\s*[日号일]",
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    SPELLINGS
        .iter()
        .map(|spelling| Regex::new(spelling).expect("a valid pattern"))
        .collect()
});

static MONTHS: LazyLock<HashMap<String, i8>> = LazyLock::new(|| {
    macro_rules! names {
        ($($locale:ident)*) => {
            [$(pure_rust_locales::$locale::LC_TIME::MON, pure_rust_locales::$locale::LC_TIME::ABMON),*]
        };
    }
    let lists = names!(el_GR uk_UA ru_RU fi_FI cs_CZ pl_PL ro_RO tr_TR nb_NO da_DK sv_SE nl_NL pt_PT it_IT es_ES fr_FR de_AT de_DE en_US);
    let listed = lists
        .into_iter()
        .flat_map(|names| names.iter().copied().zip(1..));
    let spellings = listed.chain([("mrz", 3), ("sept", 9)]);
    spellings
        .map(|(name, month)| (name.trim().trim_end_matches('.').to_lowercase(), month))
        .collect()
});

pub struct Mention {
    pub bytes: Range<usize>,
    /// `3/4/2026` may be two days.
    pub days: Vec<Date>,
}

/// Each date in `text`, with every day that it may mean.
pub fn find(text: &str) -> Vec<Mention> {
    let is_digit_at = |index: Option<usize>| {
        index
            .and_then(|index| text.as_bytes().get(index))
            .is_some_and(u8::is_ascii_digit)
    };
    let is_point_at =
        |index: Option<usize>| index.and_then(|index| text.as_bytes().get(index)) == Some(&b'.');
    // A date is no part of a longer number, such as an address or a version.
    let stands_alone = |Range { start, end }: Range<usize>| {
        let goes_on =
            is_digit_at(Some(end)) || is_point_at(Some(end)) && is_digit_at(Some(end + 1));
        let went_before = is_digit_at(start.checked_sub(1))
            || is_point_at(start.checked_sub(1)) && is_digit_at(start.checked_sub(2));
        !(goes_on && is_digit_at(Some(end - 1)) || went_before)
    };
    let matches = PATTERNS
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text));
    let matches: Vec<Captures> = matches
        .filter(|found| stands_alone(found.get_match().range()))
        .collect();

    // One date such as 25/3/2026 tells the order of all the others.
    let is_over_twelve = |part: &str| {
        matches
            .iter()
            .any(|found| number(found, part).is_some_and(|number| (13..=31).contains(&number)))
    };
    let orders: &[(&str, &str)] = match (is_over_twelve("first"), is_over_twelve("second")) {
        (true, false) => &[DAY_FIRST],
        (false, true) => &[MONTH_FIRST],
        _ => &[DAY_FIRST, MONTH_FIRST],
    };
    let mention = |found: &Captures| Mention {
        bytes: found.get_match().range(),
        days: days(found, orders),
    };
    matches
        .iter()
        .map(mention)
        .filter(|mention| !mention.days.is_empty())
        .collect()
}

/// The days that `text` stands for, if it is a date with a year and nothing else.
pub fn whole(text: &str) -> Vec<Date> {
    let mentions = find(text)
        .into_iter()
        .filter(|mention| mention.bytes == (0..text.len()));
    mentions
        .flat_map(|mention| mention.days)
        .filter(|day| day.year() != NO_YEAR)
        .collect()
}

/// From 1, for a month's name in any case.
pub fn month_named(word: &str) -> Option<i8> {
    MONTHS.get(&word.to_lowercase()).copied()
}

/// The groups that hold the day and the month.
const DAY_FIRST: (&str, &str) = ("first", "second");
const MONTH_FIRST: (&str, &str) = ("second", "first");

fn days(found: &Captures, orders: &[(&str, &str)]) -> Vec<Date> {
    let orders = match found.name("mark").map(|mark| mark.as_str()) {
        None => &[("day", "month")],
        Some(".") if number(found, "second") <= Some(12) => &[DAY_FIRST],
        Some(_) => orders,
    };
    orders
        .iter()
        .filter_map(|(day, month)| date(found, day, month))
        .collect()
}

fn year(found: &Captures) -> i16 {
    match (
        found.name("era").map(|era| era.as_str()),
        number(found, "year"),
    ) {
        (_, None) => NO_YEAR,
        (Some("令和"), Some(year)) => 2018 + year,
        (Some("平成"), Some(year)) => 1988 + year,
        (Some(_), Some(year)) => 1925 + year,
        (None, Some(year)) => full_year(year),
    }
}

/// At most four digits, which may be full-width or Chinese.
fn number(found: &Captures, group: &str) -> Option<i16> {
    let read = |digits: &str| {
        digits
            .chars()
            .try_fold(0, |number, next| Some(number * 10 + digit_value(next)?))
    };
    let text = found.name(group)?.as_str();
    match text.split_once('十') {
        Some((tens, ones)) => Some(read(tens)?.max(1) * 10 + read(ones)?),
        None => read(text),
    }
}

fn digit_value(digit: char) -> Option<i16> {
    let scripts = [
        "0123456789",
        "０１２３４５６７８９",
        "〇一二三四五六七八九",
        "零元",
    ];
    scripts
        .iter()
        .find_map(|digits| digits.chars().position(|known| known == digit))
        .map(|value| value as i16)
}

/// `day` and `month` name the groups that hold them.
fn date(found: &Captures, day: &str, month: &str) -> Option<Date> {
    let month = match found.name("name") {
        Some(name) => month_named(name.as_str())?,
        None => number(found, month)?.try_into().ok()?,
    };
    Date::new(year(found), month, number(found, day)?.try_into().ok()?).ok()
}

/// A year of two digits gets its century.
pub fn full_year(year: i16) -> i16 {
    match year {
        ..PIVOT => 2000 + year,
        PIVOT..100 => 1900 + year,
        _ => year,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_read_in_each_spelling() {
        let spellings = "2026-03-14;14 March 2026;March 14th, 2026;Mar. 14, 2026;14th day of March, 2026;14.03.2026;14. 3. 2026;\
            3/14/2026;14/03/26;14-Mar-26;14MAR2026;14. März 2026;14 mars 2026;14 de marzo de 2026;14 de março de 2026;\
            14 maart 2026;14 marca 2026;14 марта 2026;2026年3月14日;令和8年3月14日;二〇二六年三月十四日;2026년 3월 14일";
        for spelling in spellings.split(';') {
            assert_eq!(
                whole(spelling),
                [jiff::civil::date(2026, 3, 14)],
                "{spelling}"
            );
        }
    }

    #[test]
    fn the_order_of_day_and_month_comes_from_the_text() {
        assert_eq!(whole("3/4/2026").len(), 2);
        assert_eq!(
            find("3/4/2026 to 25/4/2026")[0].days,
            [jiff::civil::date(2026, 4, 3)]
        );
        assert!(find("10.1.12.14 and 31.02.2026 and 14 boxes 2026").is_empty());
    }
}
