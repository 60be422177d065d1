//! A caller's JSON schema: asking for it in words, and finding and checking the JSON in a reply.

use jsonschema::Validator;
use serde_json::{Map, Value};

use super::{
    generation::ModelText,
    json_text::{amid_prose, is_only_an_example},
};
use crate::{
    base::json,
    contract::{
        error::{Error, ErrorKind, Result},
        violation,
    },
    delegate::fit::{estimate, prefix_within},
    text::fences,
};

pub const ATTEMPTS: usize = 3;
/// Under a recursive schema, explaining a fault can double in cost with each level of the value.
const DEEPEST_EXPLAINED: usize = 8;

pub struct JsonSchema {
    pub source: Map<String, Value>,
    root: Value,
    validator: Validator,
    /// Engines may ignore `response_format`, so the prompt asks too.
    pub request: String,
    feedback_tokens: usize,
}

/// Why a reply was not accepted.
pub struct Mismatch {
    /// Quotes nothing from the reply.
    summary: &'static str,
    detail: Option<String>,
}

impl From<&'static str> for Mismatch {
    fn from(summary: &'static str) -> Self {
        Self {
            summary,
            detail: None,
        }
    }
}

impl JsonSchema {
    pub fn new(given: &Map<String, Value>, context: u64) -> Result<Self> {
        let source = unwrapped(given).clone();
        let root = Value::Object(source.clone());
        let invalid = |error| {
            Error::invalid_arguments(format!(
                "json_schema is not a usable JSON Schema: {}",
                violation(&error)
            ))
        };
        Ok(Self {
            validator: jsonschema::options()
                .should_validate_formats(true)
                .build(&root)
                .map_err(invalid)?,
            request: format!("\nReply with only JSON that fits this schema: {root}"),
            feedback_tokens: (context / 16).clamp(32, 200) as usize,
            source,
            root,
        })
    }

    /// The room that it needs in a prompt, that of a retry included.
    pub fn tokens(&self) -> usize {
        estimate(&self.request) + self.feedback_tokens
    }

    /// What a retry adds to the prompt.
    pub fn feedback(&self, mismatch: &Mismatch) -> String {
        let mut feedback = format!(
            "\nYour last reply failed: {}",
            mismatch.detail.as_deref().unwrap_or(mismatch.summary)
        );
        let (length, _) = prefix_within(&feedback, self.feedback_tokens);
        feedback.truncate(length);
        feedback
    }

    /// The names of the top-level fields.
    pub fn fields(&self) -> Vec<&str> {
        self.fields_at(&[])
    }

    /// The names of the fields of the object at `path`. Each step is a field's name, or None for an
    /// array's element.
    pub fn fields_at(&self, path: &[Option<&str>]) -> Vec<&str> {
        let properties = self
            .schemas_at(path)
            .into_iter()
            .filter_map(|schema| schema["properties"].as_object());
        indexmap::IndexSet::<_>::from_iter(properties.flat_map(Map::keys).map(String::as_str))
            .into_iter()
            .collect()
    }

    /// The names and descriptions of its fields, at any depth.
    pub fn words(&self) -> String {
        let mut words = Vec::new();
        let mut unseen = vec![&self.root];
        while let Some(schema) = unseen.pop() {
            words.extend(schema["description"].as_str());
            words.extend(
                schema["properties"]
                    .as_object()
                    .into_iter()
                    .flat_map(Map::keys)
                    .map(String::as_str),
            );
            unseen.extend(
                schema
                    .as_object()
                    .into_iter()
                    .flat_map(Map::values)
                    .chain(schema.as_array().into_iter().flatten()),
            );
        }
        words.join(" ")
    }

    /// Whether the value at `path` is picked from a list that the schema gives: an enum, a constant
    /// or a boolean.
    pub fn is_choice(&self, path: &[Option<&str>]) -> bool {
        !self.choices(path).is_empty()
    }

    /// The values that the schema lists for `path`. It may allow others too.
    pub fn choices(&self, path: &[Option<&str>]) -> Vec<Value> {
        let listed = self.schemas_at(path).into_iter().flat_map(|schema| {
            schema["enum"]
                .as_array()
                .into_iter()
                .flatten()
                .chain(schema.get("const"))
        });
        let truths = self
            .names_type(path, "boolean")
            .then_some([true, false])
            .into_iter()
            .flatten();
        listed.cloned().chain(truths.map(Value::from)).collect()
    }

    /// Whether the schema names this type, such as `array`, for `path`.
    pub fn names_type(&self, path: &[Option<&str>], name: &str) -> bool {
        let names = |kind: &Value| {
            kind == name
                || kind
                    .as_array()
                    .is_some_and(|kinds| kinds.iter().any(|kind| kind == name))
        };
        self.schemas_at(path)
            .iter()
            .any(|schema| names(&schema["type"]))
    }

    /// Whether the schema names null as a type or a choice for `path`.
    pub fn allows_null(&self, path: &[Option<&str>]) -> bool {
        self.names_type(path, "null") || self.choices(path).contains(&Value::Null)
    }

    fn schemas_at(&self, path: &[Option<&str>]) -> Vec<&Value> {
        path.iter()
            .fold(self.variants(&self.root), |schemas, step| {
                let inner = schemas.into_iter().filter_map(|schema| match step {
                    Some(name) => schema["properties"]
                        .get(name)
                        .or(schema.get("additionalProperties")),
                    None => schema.get("items"),
                });
                inner
                    .flat_map(|schema| self.variants(schema))
                    .take(256)
                    .collect()
            })
    }

    /// `schema`, and those that it refers to or combines.
    fn variants<'a>(&'a self, schema: &'a Value) -> Vec<&'a Value> {
        let mut found = vec![schema];
        let mut index = 0;
        // The bound ends a circle of references.
        while let Some(&schema) = found.get(index)
            && index < 64
        {
            found.extend(
                schema["$ref"]
                    .as_str()
                    .and_then(|target| self.root.pointer(target.strip_prefix('#')?)),
            );
            found.extend(
                ["anyOf", "oneOf", "allOf"]
                    .iter()
                    .filter_map(|keyword| schema[keyword].as_array())
                    .flatten(),
            );
            index += 1;
        }
        found
    }

    /// The reply's one JSON value that fits the schema. It may stand in a fence or amid prose.
    pub fn check(&self, reply: &ModelText) -> Result<Value, Mismatch> {
        let text = reply.text.trim();
        match json::parse_exact(text) {
            // A reply that was cut off may still hold valid JSON, such as one item of its list.
            // It counts only if all of it is one closed object or array.
            Ok(whole) if !reply.is_cut || whole.is_object() || whole.is_array() => {
                return self.validate(whole);
            }
            _ if reply.is_aborted() => return Err("the engine broke it off".into()),
            _ if reply.is_cut => return Err("it was cut off by the token limit".into()),
            _ => {}
        }
        let mut values: Vec<Value> = fences::contents(text)
            .filter_map(|code| json::parse_exact(code).ok())
            .collect();
        if values.is_empty() {
            values = amid_prose(text);
            // A footnote mark such as [3] is JSON too.
            values.retain(|value| {
                !matches!(
                    value.as_array().map(Vec::as_slice),
                    Some([Value::Number(_)] | [])
                )
            });
        }
        let longest = values
            .iter()
            .max_by_key(|value| json::to_text(value).len())
            .cloned()
            .ok_or("it was not valid JSON")?;
        // Beside a longer value that does not fit, a short list is more likely an aside than the
        // answer.
        let allows_lists = self.validator.is_valid(&longest);
        values
            .retain(|value| (value.is_object() || allows_lists) && self.validator.is_valid(value));
        values.dedup();
        match values.len() {
            0 => self.validate(longest),
            1 if self.has_rival(text) || is_only_an_example(text) => {
                Err("it held an example or a draft, and no answer that fits".into())
            }
            1 => Ok(values.swap_remove(0)),
            _ => Err("it held several different JSON values".into()),
        }
    }

    /// Whether the reply also has an object that does not fit. That may be the real answer, and the
    /// other a quote.
    fn has_rival(&self, text: &str) -> bool {
        let is_schema = |fields: &Map<String, Value>| {
            fields.contains_key("properties") || *fields == self.source
        };
        let fenced = fences::contents(text).filter_map(|code| json::parse_exact(code).ok());
        fenced.chain(amid_prose(text)).any(|value| {
            value
                .as_object()
                .is_some_and(|fields| !fields.is_empty() && !is_schema(fields))
                && !self.validator.is_valid(&value)
        })
    }

    /// Gives `value` back if it fits the schema.
    pub fn validate(&self, value: Value) -> Result<Value, Mismatch> {
        if self.validator.is_valid(&value) {
            return Ok(value);
        }
        let detail = (depth(&value) <= DEEPEST_EXPLAINED).then(|| {
            self.validator
                .validate(&value)
                .err()
                .map(|error| violation(&error))
        });
        Err(Mismatch {
            summary: "it broke the schema",
            detail: detail.flatten(),
        })
    }
}

impl Mismatch {
    /// For a value that the caller gave. `what` names it.
    pub fn into_refusal(self, what: &str) -> Error {
        let error = Error::invalid_arguments(format!("{what} does not fit json_schema."));
        Error {
            quote: self.detail.map(|detail| format!("({detail})")),
            ..error
        }
    }

    /// For a model that has used up its attempts.
    pub fn into_error(self) -> Error {
        let message = format!(
            "The model gave no fitting JSON in {ATTEMPTS} attempts. Of the last reply: {}.",
            self.summary
        );
        let error = Error::new(ErrorKind::SchemaMismatch, message)
            .with_hint("Try a simpler schema, a higher max_tokens or a larger model.");
        // The detail names the reply's keys.
        Error {
            quote: self.detail.map(|detail| format!("({detail})")),
            ..error
        }
    }
}

/// OpenAI's APIs wrap a schema as `{"name", "schema"}`, and that again as
/// `{"type", "json_schema"}`. Taken for the schema itself, a wrapper would allow any answer.
fn unwrapped(given: &Map<String, Value>) -> &Map<String, Value> {
    let is_wrapper_key = |(key, value): (&String, &Value)| {
        ["name", "description", "strict", "schema", "json_schema"].contains(&key.as_str())
            || key == "type" && value == "json_schema"
    };
    match given.get("schema").or(given.get("json_schema")) {
        Some(Value::Object(inner)) if given.iter().all(is_wrapper_key) => unwrapped(inner),
        _ => given,
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
