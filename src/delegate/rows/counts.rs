//! Counts the values of each field that the schema lets the model pick from a list.

use indexmap::IndexMap;
use serde_json::Value;

use super::{Consumer, Origin};
use crate::{
    contract::results::{MapResult, MapRow},
    delegate::answer::JsonSchema,
};

pub struct Counts(IndexMap<String, IndexMap<String, u64>>);

impl Counts {
    pub fn new(schema: &JsonSchema) -> Self {
        let choices = schema.fields().into_iter().filter(|field| schema.is_choice(&[Some(field)]));
        Self(choices.map(|field| (field.to_owned(), IndexMap::new())).collect())
    }
}

impl Consumer for Counts {
    fn add(&mut self, _: usize, row: &MapRow, _: Origin) {
        for (field, counts) in &mut self.0 {
            match row.json.as_ref().and_then(|json| json.get(field)) {
                Some(Value::String(value)) => *counts.entry(value.clone()).or_default() += 1,
                Some(value) => *counts.entry(value.to_string()).or_default() += 1,
                None => {}
            }
        }
    }

    fn report(mut self: Box<Self>, result: &mut MapResult) {
        self.0.values_mut().for_each(|counts| counts.sort_by(|_, a, _, b| b.cmp(a)));
        result.counts = Some(self.0).filter(|counts| !counts.is_empty());
    }
}
