//! Spreads a row's answer over columns, and with `expand` over several lines.

use indexmap::IndexMap;
use serde_json::Value;

use crate::{
    contract::{
        error::{Error, Result},
        results::MapRow,
    },
    delegate::answer::JsonSchema,
};

/// The values of one line of an answer, by column.
pub type Answer = IndexMap<String, Value>;

#[derive(Default)]
pub struct AnswerColumns<'a> {
    /// The schema's fields, which set the order of the columns.
    pub names: Vec<String>,
    /// The array field that gives a line for each of its elements.
    pub expanded: Option<&'a str>,
    /// The fields that the schema calls integers. They may be ids, so they repeat on each line of
    /// an expanded item.
    integers: Vec<String>,
}

impl<'a> AnswerColumns<'a> {
    /// Fails if `expanded` is not an array in the schema.
    pub fn new(schema: Option<&JsonSchema>, expanded: Option<&'a str>) -> Result<Self> {
        if let Some(field) = expanded
            && !schema.is_some_and(|schema| is_array(schema, field))
        {
            return Err(Error::invalid_arguments(format!(
                "expand: json_schema has no top-level field {field:?} of type array"
            )));
        }
        let mut columns = Self {
            expanded,
            ..Self::default()
        };
        let Some(schema) = schema else {
            return Ok(columns);
        };
        let fields = schema.fields();
        for &field in &fields {
            let mut inner = Vec::new();
            if expanded == Some(field) {
                inner = schema.fields_at(&[Some(field), None]);
            }
            if inner.is_empty() {
                columns.names.push(field.to_owned());
            }
            for name in inner {
                let is_taken = fields.contains(&name);
                columns.names.push(element_column(field, name, is_taken));
            }
            let path = [Some(field)];
            if schema.names_type(&path, "integer") && !schema.names_type(&path, "number") {
                columns.integers.push(field.to_owned());
            }
        }
        Ok(columns)
    }

    /// One answer for each line that the row takes. A row with no elements still takes one.
    pub fn answers_of(&self, row: &MapRow) -> Vec<Answer> {
        let mut rest = whole_answer(row);
        let Some(field) = self.expanded else {
            return vec![rest];
        };
        let elements = match rest.shift_remove(field) {
            Some(Value::Array(elements)) if !elements.is_empty() => elements,
            _ => return vec![rest],
        };
        let mut answers = Vec::new();
        for element in elements {
            let mut answer = rest.clone();
            // An item's own amount stands once, so that its column adds up.
            if !answers.is_empty() {
                answer.retain(|name, value| !value.is_number() || self.integers.contains(name));
            }
            if let Value::Object(inner) = element {
                for (name, value) in inner {
                    let is_taken =
                        rest.contains_key(&name) || self.names.contains(&format!("{field}.{name}"));
                    answer.insert(element_column(field, &name, is_taken), value);
                }
            } else {
                answer.insert(field.to_owned(), element);
            }
            answers.push(answer);
        }
        answers
    }
}

fn is_array(schema: &JsonSchema, field: &str) -> bool {
    schema.fields().contains(&field) && schema.names_type(&[Some(field)], "array")
}

/// An element's field has the array's name before it if the item has a field of the same name.
fn element_column(field: &str, name: &str, is_taken: bool) -> String {
    if is_taken {
        format!("{field}.{name}")
    } else {
        name.to_owned()
    }
}

fn whole_answer(row: &MapRow) -> Answer {
    let only = |name: &str, value: Value| IndexMap::from([(name.to_owned(), value)]);
    match (&row.json, &row.answer, &row.written) {
        (Some(Value::Object(fields)), ..) => fields.clone().into_iter().collect(),
        (Some(value), ..) => only("answer", value.clone()),
        (_, Some(text), _) => only("answer", text.as_str().into()),
        (.., Some(path)) => only("written", path.0.as_str().into()),
        _ => IndexMap::new(),
    }
}
