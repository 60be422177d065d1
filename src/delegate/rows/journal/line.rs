//! One line of a journal: a stored row, and any fields that the user has added to it.

use std::io::{self, BufRead, Read};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    base::{
        json, limits,
        secret::{Redact, Secret},
        strings,
    },
    contract::results::StoredRow,
};

#[derive(Serialize)]
pub struct Line {
    #[serde(flatten)]
    pub row: StoredRow,
    #[serde(flatten)]
    pub added: Map<String, Value>,
}

impl Line {
    /// `row`, with the user's fields of the line that it replaces.
    pub fn replacing(old: Value, row: StoredRow) -> Self {
        let known = StoredRow::deserialize(&old)
            .map(json::value)
            .unwrap_or_default();
        let mut added = if let Value::Object(fields) = old {
            fields
        } else {
            Map::new()
        };
        added.retain(|name, _| known.get(name).is_none());
        Self { row, added }
    }
}

impl Redact for Line {
    fn redact(&mut self, secret: &Secret) {
        self.row.redact(secret);
    }
}

/// The length is limited, since the file may hold anything. A row holds one reply, which escaping
/// can at most triple.
pub fn read(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader
        .take(3 * limits::REPLY_BYTES as u64)
        .read_until(b'\n', &mut line)?;
    Ok(line)
}

/// None for a line that is no JSON.
pub fn parse(line: &[u8]) -> Option<Value> {
    json::parse(&strings::decode(line))
        .ok()
        .map(|parsed| parsed.value)
}
