//! The functions on text that SQLite lacks, or has only for ASCII: `REGEXP`, `LIKE`, `lower` and
//! `upper`.

use std::{borrow::Cow, error::Error};

use regex::Regex;
use rusqlite::{
    Connection, Result,
    functions::{Context, FunctionFlags},
    types::ValueRef,
};

type BadPattern = Box<dyn Error + Send + Sync>;

pub fn register(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("lower", 1, flags, |call| {
        Ok(text_of(call.get_raw(0)).map(|text| text.to_lowercase()))
    })?;
    connection.create_scalar_function("upper", 1, flags, |call| {
        Ok(text_of(call.get_raw(0)).map(|text| text.to_uppercase()))
    })?;
    connection.create_scalar_function("regexp", 2, flags, |call| matches_pattern(call))?;
    connection.create_scalar_function("like", 2, flags, |call| Ok(like(call)))?;
    connection.create_scalar_function("like", 3, flags, |call| Ok(like(call)))
}

/// None for NULL.
fn text_of(value: ValueRef<'_>) -> Option<Cow<'_, str>> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(whole) => Some(whole.to_string().into()),
        ValueRef::Real(number) => Some(number.to_string().into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes)),
    }
}

/// The pattern is the first argument. SQLite keeps its compiled form for as long as it stays the
/// same.
fn matches_pattern(call: &Context) -> Result<Option<bool>> {
    let (Some(pattern), Some(text)) = (text_of(call.get_raw(0)), text_of(call.get_raw(1))) else {
        return Ok(None);
    };
    let regex = call.get_or_create_aux(0, |_| {
        Result::<Regex, BadPattern>::Ok(Regex::new(&pattern)?)
    })?;
    Ok(Some(regex.is_match(&text)))
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Letter(char),
    AnyOne,
    AnyRun,
}

/// The arguments are the pattern, the text, and perhaps the character that escapes `%` and `_`.
fn like(call: &Context) -> Option<bool> {
    let escape = if call.len() > 2 {
        text_of(call.get_raw(2))?.chars().next()
    } else {
        None
    };
    let pattern = text_of(call.get_raw(0))?;
    let mut characters = pattern.chars();
    let mut wanted = Vec::new();
    while let Some(character) = characters.next() {
        wanted.push(match character {
            _ if Some(character) == escape => {
                Wanted::Letter(folded(characters.next().unwrap_or(character)))
            }
            '%' => Wanted::AnyRun,
            '_' => Wanted::AnyOne,
            _ => Wanted::Letter(folded(character)),
        });
    }
    let text: Vec<char> = text_of(call.get_raw(1))?.chars().map(folded).collect();
    Some(fits(&wanted, &text))
}

fn folded(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

/// Each stretch between two `%` takes the first place where it fits. The first and the last are
/// held to the ends.
fn fits(wanted: &[Wanted], mut text: &[char]) -> bool {
    let is_at = |stretch: &[Wanted], text: &[char]| {
        stretch.len() <= text.len()
            && stretch
                .iter()
                .zip(text)
                .all(|(wanted, letter)| [Wanted::AnyOne, Wanted::Letter(*letter)].contains(wanted))
    };
    let mut stretches = wanted.split(|wanted| *wanted == Wanted::AnyRun);
    let first = stretches.next().unwrap_or_default();
    if !is_at(first, text) {
        return false;
    }
    text = &text[first.len()..];
    let Some(last) = stretches.next_back() else {
        return text.is_empty();
    };
    for stretch in stretches {
        let Some(start) = (0..=text.len()).find(|start| is_at(stretch, &text[*start..])) else {
            return false;
        };
        text = &text[start + stretch.len()..];
    }
    is_at(last, &text[text.len().saturating_sub(last.len())..])
}
