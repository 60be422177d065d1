//! Compares one answer with the expected one.

use serde_json::Value;

use crate::{
    base::json,
    contract::{
        error::{Error, Result},
        results::MapRow,
    },
    delegate::{answer::JsonSchema, input::items::folded},
    evidence,
};

pub struct Marker {
    /// The field of a JSON answer that is compared. None for the whole answer, or its only field.
    field: Option<String>,
    /// A blank is then the right answer, and not a missing one.
    allows_null: bool,
    /// The values that the schema lists for it.
    pub choices: Vec<String>,
}

pub enum Mark {
    Unscored,
    Right,
    /// With the answer, unless the row failed.
    Wrong(Option<String>),
}

impl Marker {
    pub fn new(column: &str, schema: Option<&JsonSchema>) -> Result<Self> {
        let fields = schema.map(JsonSchema::fields).unwrap_or_default();
        let field = match fields.iter().find(|field| folded(field) == folded(column)) {
            None if fields.len() > 1 => {
                return Err(Error::invalid_arguments(format!(
                    "expected: json_schema has several fields, and none is named {column:?}"
                )));
            }
            named => named.or(fields.first()).copied(),
        };
        let path = Vec::from_iter(field.map(Some));
        Ok(Self {
            field: field.map(str::to_owned),
            allows_null: schema.is_some_and(|schema| schema.allows_null(&path)),
            choices: schema
                .iter()
                .flat_map(|schema| schema.choices(&path))
                .map(|choice| json::as_words(&choice))
                .collect(),
        })
    }

    /// A corrected row is marked by what the model had answered.
    pub fn mark(&self, row: &MapRow, expected: &str) -> Mark {
        let (text, json) = match (&row.original, row.corrected) {
            _ if expected.trim().is_empty() && !self.allows_null => return Mark::Unscored,
            (None, Some(true)) => return Mark::Unscored,
            (Some(original), Some(true)) => (&original.answer, &original.json),
            _ => (&row.answer, &row.json),
        };
        let value = json.as_ref().map(|json| match (json, &self.field) {
            (Value::Object(_), Some(field)) => &json[field],
            (Value::Object(fields), None) if fields.len() == 1 => {
                fields.values().next().unwrap_or(json)
            }
            _ => json,
        });
        let Some(got) = value.map(json::as_words).or_else(|| text.clone()) else {
            return Mark::Wrong(None);
        };
        let other_ways: &[&str] = match value {
            Some(Value::Null) => &[""],
            Some(Value::Bool(true)) => &["yes", "y", "1"],
            Some(Value::Bool(false)) => &["no", "n", "0"],
            _ => &[],
        };
        let is_right = other_ways
            .iter()
            .chain([&got.as_str()])
            .any(|way| evidence::are_equal(way, expected));
        if is_right {
            Mark::Right
        } else {
            Mark::Wrong(Some(got))
        }
    }
}
