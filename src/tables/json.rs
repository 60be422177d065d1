//! The records of a JSON Lines file or a JSON array. An object's keys are its columns.

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::{
    base::limits,
    text::{
        Content, Fault, Header, Origin, Record, Row, Segment, Segments, lines,
        numerals::MOST_DIGITS, plain,
    },
};

/// Python writes these, which JSON does not have. A string is matched too, so that it is passed
/// over.
static NOT_A_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"("(?:[^"\\]|\\.)*")|NaN|-?Infinity"#).expect("a valid pattern"));

/// A record's row is its line. A line that is no JSON costs only itself.
pub fn read_lines(text: Segments) -> Segments {
    Box::new(lines::read(text).map(|line| {
        let line = line?;
        Ok(match parse(&line.text) {
            Some(value) => record(line.number, value),
            None => Segment::new(
                line.place,
                Content::Unread("is not a whole JSON value".to_owned()),
            ),
        })
    }))
}

/// Whether the first line of `text` is JSON by itself, as in JSON Lines.
pub fn starts_with_whole_line(text: &str) -> bool {
    parse(text.trim_start().lines().next().unwrap_or_default()).is_some()
}

fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&with_nulls(text)))
        .ok()
}

/// With `null` for each `NaN` and `Infinity`.
fn with_nulls(text: &str) -> String {
    let kept = |found: &Captures| {
        found
            .get(1)
            .map_or("null", |string| string.as_str())
            .to_owned()
    };
    NOT_A_NUMBER.replace_all(text, kept).into_owned()
}

/// A record's row is its position, from 1.
pub fn read_array(text: Segments) -> Result<Segments, Fault> {
    let mut whole = String::new();
    for text in plain::texts(text) {
        whole += &text?;
        if whole.len() > limits::JSON_ARRAY_BYTES {
            return Err(Fault::too_large(
                "a JSON array, unlike JSON Lines,",
                limits::JSON_ARRAY_BYTES,
            ));
        }
    }
    if whole.contains("NaN") || whole.contains("Infinity") {
        whole = with_nulls(&whole);
    }
    serde_json::from_str::<Vec<IgnoredAny>>(&whole).map_err(|error| {
        Fault::unreadable(format!("it is not a JSON array; see line {}", error.line()))
    })?;
    // A parsed value takes many times the room of its text, so only one is parsed at a time.
    let mut position = whole.find('[').unwrap_or(0);
    Ok(Box::new((1..).map_while(move |row| {
        let rest = whole.get(position + 1..)?;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (element, after) = rest.split_at(values.byte_offset());
        position = whole.len() - after.trim_start().len();
        if element.len() > limits::LINE_BYTES {
            return Some(Err(Fault::too_large(
                &format!("element {row}"),
                limits::LINE_BYTES,
            )));
        }
        let value = serde_json::from_str(element)
            .map_err(|_| Fault::unreadable(format!("element {row} is not valid JSON")));
        Some(value.map(|value| record(row, value)))
    })))
}

fn record(row: u64, value: Value) -> Segment {
    Segment::record(record_of(row, value))
}

/// A value that is no object has the one column `value`.
pub fn record_of(number: u64, value: Value) -> Record {
    let fields = match value {
        Value::Object(fields) => fields,
        other => Map::from_iter([("value".to_owned(), other)]),
    };
    let mut names = Vec::new();
    let mut row = Row::with_room(number, 0, fields.len());
    for (column, (name, value)) in (0..).zip(fields) {
        names.push(name);
        match value {
            Value::String(text) => row.push(&text),
            Value::Null => row.push(""),
            other => {
                let text = other.to_string();
                // A longer whole number is an id, which a float would round.
                let is_id = !other.is_f64() && text.trim_start_matches('-').len() > MOST_DIGITS;
                if !is_id && let Some(value) = other.as_f64() {
                    row.numbers.push((column, value));
                }
                row.push(&text);
            }
        }
    }
    Record {
        header: Arc::new(Header::of_names(names, Origin::Typed)),
        row,
    }
}
