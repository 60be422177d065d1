//! Counts the values of each field that the schema lets the model pick from a list.

use indexmap::IndexMap;
use serde_json::Value;

use super::{Consumer, Origin};
use crate::{
    base::json,
    contract::results::{MapResult, MapRow},
    delegate::answer::JsonSchema,
};

/// A schema may allow other values beside those that it lists. They are the model's own text, which
/// may be withheld.
const OTHER: &str = "(other)";

pub struct Counts(Vec<Field>);

struct Field {
    name: String,
    choices: Vec<Value>,
    counts: IndexMap<String, u64>,
}

impl Counts {
    pub fn new(schema: &JsonSchema) -> Self {
        let field = |name: &str| Field {
            name: name.to_owned(),
            choices: schema.choices(&[Some(name)]),
            counts: IndexMap::new(),
        };
        Self(
            schema
                .fields()
                .into_iter()
                .map(field)
                .filter(|field| !field.choices.is_empty())
                .collect(),
        )
    }
}

impl Consumer for Counts {
    fn add(&mut self, _: usize, row: &MapRow, _: Origin) {
        for Field {
            name,
            choices,
            counts,
        } in &mut self.0
        {
            let Some(value) = row.json.as_ref().and_then(|json| json.get(&*name)) else {
                continue;
            };
            let label = if value.is_null() || choices.contains(value) {
                json::as_words(value)
            } else {
                OTHER.to_owned()
            };
            *counts.entry(label).or_default() += 1;
        }
    }

    fn report(self: Box<Self>, result: &mut MapResult) {
        let sorted = |field: Field| {
            (
                field.name,
                field.counts.sorted_by(|_, a, _, b| b.cmp(a)).collect(),
            )
        };
        result.counts = (!self.0.is_empty()).then(|| self.0.into_iter().map(sorted).collect());
    }
}
