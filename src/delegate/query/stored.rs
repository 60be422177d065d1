//! A map's stored rows as a table, with one record for each item.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::records::{Found, Records};
use crate::{
    base::{
        fingerprint::{self, Fingerprint},
        json,
    },
    contract::results::{MapRow, StoredRow},
    documents::Document,
    tables,
    text::{Fault, Origin, Record, lines},
};

const OWN_COLUMNS: [&str; 2] = ["unverified", "error"];

/// Whether the first record of a JSON Lines file is a stored row.
pub fn is_stored_row(record: &Record) -> bool {
    let names = &record.header.names;
    names.first().is_some_and(|first| first == "format_version")
        && names.iter().any(|name| name == "request_hash")
}

/// Until a map ends, a later line for an item outranks an earlier one. So the file is read twice.
pub fn read(document: &Document) -> Result<Records<'static>, Fault> {
    let mut last_lines = HashMap::new();
    for line in lines::read(document.source_text()) {
        let line = line?;
        if let Some(row) = parse(&line.text) {
            last_lines.insert(key(&row), line.number);
        }
    }
    Ok(Box::new(lines::read(document.source_text()).flat_map(
        move |line| {
            let line = match line {
                Ok(line) => line,
                Err(fault) => return vec![Err(fault)],
            };
            match parse(&line.text) {
                None => vec![Ok(Found::Damaged)],
                Some(row) if last_lines.get(&key(&row)) == Some(&line.number) => {
                    found_in(row, line.number).into_iter().map(Ok).collect()
                }
                Some(_) => Vec::new(),
            }
        },
    )))
}

fn parse(line: &str) -> Option<MapRow> {
    let value = json::parse(line).ok()?.value;
    Some(StoredRow::deserialize(value).ok()?.map_row)
}

fn key(row: &MapRow) -> Fingerprint {
    fingerprint::of(json::to_text(&row.row_key))
}

fn found_in(row: MapRow, line: u64) -> Vec<Found> {
    let mut found = Vec::new();
    let Value::Object(mut fields) = json::value(&row.row_key) else {
        return found;
    };
    let answer = match (row.json, row.answer, row.written) {
        (Some(Value::Object(answer)), ..) => answer,
        (Some(value), ..) => Map::from_iter([("answer".to_owned(), value)]),
        (_, Some(text), _) => Map::from_iter([("answer".to_owned(), text.into())]),
        (.., Some(path)) => Map::from_iter([("written".to_owned(), path.0.into())]),
        _ => Map::new(),
    };
    for (name, value) in answer {
        let is_taken = fields.contains_key(&name) || OWN_COLUMNS.contains(&name.as_str());
        fields.insert(
            if is_taken {
                format!("{name} (answer)")
            } else {
                name
            },
            value,
        );
    }
    let unverified = row.support.unverified.unwrap_or_default();
    if !unverified.is_empty() {
        found.push(Found::Unverified);
    }
    if row.error.is_some() {
        found.push(Found::Failed);
    }
    fields.insert("unverified".to_owned(), unverified.join(", ").into());
    fields.insert(
        "error".to_owned(),
        row.error
            .map(|error| format!("{}: {}", error.name(), error.cause()))
            .into(),
    );
    let mut record = tables::json::record_of(line, fields.into());
    // An answer may say "total", and is still no row of totals.
    std::sync::Arc::make_mut(&mut record.header).origin = Origin::Messages;
    found.push(Found::Record(None, record));
    found
}
