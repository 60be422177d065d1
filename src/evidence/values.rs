//! Looks up each string and number of a JSON answer in the source, so that an invented value stands out.

use std::{collections::HashMap, iter};

use serde_json::Value;

use super::{
    dates,
    numbers::{self, Meaning},
    quotes::Locator,
    words::Source,
};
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

/// Whether the value at a path is picked from a list, and so need not stand in the source.
/// Each step is a field's name, or None for an array's element.
pub type IsChoice<'a> = &'a dyn Fn(&[Option<&str>]) -> bool;

enum Sought<'a> {
    Text(Box<Locator<'a>>),
    /// A number or a date, which the source may spell in another way.
    Figure(Vec<Meaning>),
}

pub fn locate(answer: &Value, is_choice: IsChoice, source: impl Iterator<Item = Result<Passage>>) -> Result<Support> {
    let mut sought = Vec::new();
    collect(answer, is_choice, &mut Vec::new(), String::new(), &mut sought);
    let mut figures = HashMap::<Meaning, Option<Evidence>>::new();
    for (_, value) in sought.iter().take(MOST_VALUES) {
        if let Sought::Figure(meanings) = value {
            figures.extend(meanings.iter().map(|meaning| (meaning.clone(), None)));
        }
    }
    let wants_days = figures.keys().any(|meaning| matches!(meaning, Meaning::Day(_)));

    for passage in source {
        let passage = passage?;
        let source = Source::new(&passage);
        for (_, value) in sought.iter_mut().take(MOST_VALUES) {
            if let Sought::Text(locator) = value {
                locator.scan(&source);
            }
        }
        if figures.values().any(Option::is_none) {
            numbers::each_in_source(&passage, wants_days, |meaning, bytes| {
                if let Some(found @ None) = figures.get_mut(&meaning) {
                    *found = Some(source.cite(bytes));
                }
            });
        }
    }

    let mut evidence = Vec::new();
    let mut unverified = Vec::new();
    for (pointer, value) in sought {
        let found = match value {
            Sought::Text(locator) => locator.verify_all(),
            Sought::Figure(meanings) => meanings.iter().find_map(|meaning| figures.get(meaning)?.clone()),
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
        Value::String(text) if text.contains(char::is_alphanumeric) => sought.push((pointer, of_string(text))),
        Value::Number(number) => {
            let value = Meaning::number(number.as_f64().unwrap_or(f64::NAN));
            let meanings = numbers::figures(&number.to_string()).into_iter().flat_map(|figure| figure.meanings);
            let as_id = meanings.filter(|meaning| matches!(meaning, Meaning::Word(_)));
            sought.push((pointer, Sought::Figure(as_id.chain([value]).collect())));
        }
        _ => {}
    }
}

fn of_string(text: &str) -> Sought<'_> {
    let days = dates::whole(text);
    let is_amount = text.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte)) && !text.starts_with("00");
    match numbers::figures(text).pop() {
        _ if !days.is_empty() => {
            Sought::Figure(days.into_iter().map(Meaning::Day).chain([Meaning::Word(text.to_owned())]).collect())
        }
        Some(figure) if is_amount && figure.bytes == (0..text.len()) => Sought::Figure(figure.meanings),
        _ => Sought::Text(Box::new(Locator::new(text, iter::once(0..text.len())))),
    }
}
