//! The records of a JSON Lines file or a JSON array. An object's keys are its columns.

use std::sync::Arc;

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::{
    base::limits,
    text::{Fault, Header, Record, Row, Segment, Segments, lines, plain},
};

/// A record's row is its line.
pub fn read_lines(text: Segments) -> Segments {
    Box::new(lines::read(text).map(|line| {
        let line = line?;
        let value = serde_json::from_str(&line.text);
        let value = value.map_err(|_| {
            Fault::unreadable(format!("line {} is not a whole JSON value", line.number))
        })?;
        Ok(record(line.number, value))
    }))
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
    let (names, cells) = match value {
        Value::Object(fields) => fields
            .into_iter()
            .map(|(name, value)| (name, cell_of(value)))
            .unzip(),
        other => (vec!["value".to_owned()], vec![cell_of(other)]),
    };
    Record {
        header: Arc::new(Header {
            names,
            below_title: None,
        }),
        row: Row::new(number, cells),
    }
}

fn cell_of(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
