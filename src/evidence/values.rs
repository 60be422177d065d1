//! Looks up each string and number of a JSON answer in the source, so that an invented value stands out.

use std::{iter, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

use super::{quotes::Locator, words::Source};
use crate::{
    contract::{
        error::Result,
        results::{Evidence, Support},
    },
    documents::Passage,
};

/// Values past this many are listed as unverified without a search, and only so many have their place given.
const MOST_VALUES: usize = 1000;
const MOST_PLACES: usize = 60;

/// Digits grouped by spaces or apostrophes, and digits with any points and commas.
static NUMERALS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let patterns = [r"[0-9]{1,3}(?:[ '’\u{A0}\u{202F}][0-9]{3})+(?:[.,][0-9]+)?", r"[0-9]+(?:[.,][0-9]+)*"];
    patterns.into_iter().filter_map(|pattern| Regex::new(pattern).ok()).collect()
});

/// Whether the value at a path is picked from a list, and so need not stand in the source.
/// Each step is a field's name, or None for an array's element.
pub type IsChoice<'a> = &'a dyn Fn(&[Option<&str>]) -> bool;

enum Sought<'a> {
    Text(Box<Locator<'a>>),
    /// Without its sign, which accounts write in many ways.
    Number(f64, Option<Box<Evidence>>),
}

pub fn locate(answer: &Value, is_choice: IsChoice, source: impl Iterator<Item = Result<Passage>>) -> Result<Support> {
    let mut sought = Vec::new();
    collect(answer, is_choice, &mut Vec::new(), String::new(), &mut sought);
    for passage in source {
        let passage = passage?;
        let source = Source::new(&passage);
        let numerals = NUMERALS.iter().flat_map(|numeral| numeral.find_iter(passage.text.as_str()));
        let numbers: Vec<_> = numerals
            .flat_map(|found| readings(found.as_str()).into_iter().map(move |number| (number, found.range())))
            .collect();
        for (_, value) in sought.iter_mut().take(MOST_VALUES) {
            match value {
                Sought::Text(locator) => locator.scan(&source),
                Sought::Number(wanted, found @ None) => {
                    *found = numbers
                        .iter()
                        .find(|(number, _)| number == wanted)
                        .map(|(_, bytes)| Box::new(source.cite(bytes.clone())));
                }
                Sought::Number(..) => {}
            }
        }
    }
    let mut evidence = Vec::new();
    let mut unverified = Vec::new();
    for (pointer, value) in sought {
        let found = match value {
            Sought::Text(locator) => locator.verify_all(),
            Sought::Number(_, found) => found.map(|found| *found),
        };
        match found {
            Some(found) => evidence.push(Evidence { field: Some(pointer), ..found }),
            None => unverified.push(pointer),
        }
    }
    evidence.truncate(MOST_PLACES);
    Ok(Support { evidence: Some(evidence), unverified: Some(unverified) })
}

/// Adds each value that should stand in the source, with its JSON Pointer.
fn collect<'a>(
    value: &'a Value,
    is_choice: IsChoice,
    path: &mut Vec<Option<&'a str>>,
    pointer: String,
    sought: &mut Vec<(String, Sought<'a>)>,
) {
    let mut descend = |step: Option<&'a str>, name: String, inner: &'a Value| {
        path.push(step);
        collect(inner, is_choice, path, format!("{pointer}/{name}"), sought);
        path.pop();
    };
    match value {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(name, inner)| descend(Some(name), name.replace('~', "~0").replace('/', "~1"), inner)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, inner)| descend(None, index.to_string(), inner))
        }
        _ if is_choice(path) => {}
        Value::String(text) if text.contains(char::is_alphanumeric) => {
            sought.push((pointer, Sought::Text(Box::new(Locator::new(text, iter::once(0..text.len()))))));
        }
        Value::Number(number) => {
            sought.push((pointer, Sought::Number(number.as_f64().unwrap_or(f64::NAN).abs(), None)))
        }
        _ => {}
    }
}

/// The numbers that a numeral may stand for. `1.234` is one number in English and another in German.
fn readings(numeral: &str) -> Vec<f64> {
    let digits: String = numeral.chars().filter(|character| matches!(character, '0'..='9' | '.' | ',')).collect();
    let read = |(point, grouping): (char, char)| {
        let (whole, fraction) = digits.split_once(point).unwrap_or((&digits, "0"));
        let groups: Vec<&str> = whole.split(grouping).skip(1).collect();
        // India groups by two, except for the last three digits.
        let is_grouped = groups.last().is_none_or(|last| last.len() == 3)
            && groups.iter().all(|group| (2..=3).contains(&group.len()));
        format!("{}.{fraction}", whole.replace(grouping, "")).parse().ok().filter(|_| is_grouped)
    };
    match [('.', ','), (',', '.')].into_iter().filter_map(read).collect::<Vec<f64>>() {
        // A date such as 12.03.2024, or the cells of a CSV line.
        none if none.is_empty() => {
            digits.split(',').chain(digits.split(['.', ','])).filter_map(|part| part.parse().ok()).collect()
        }
        some => some,
    }
}
