//! The types that `build.rs` generates from `schemas/`, and the one way from JSON to them.

pub mod error;
pub mod leniency;
pub mod warning;

use jsonschema::{ValidationError, error::ValidationErrorKind};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;

use crate::base::strings;

macro_rules! generated {
    ($folder:literal) => {
        use serde::{Deserialize, Serialize};
        use serde_json::Value;

        include!(concat!(env!("OUT_DIR"), "/", $folder, "_types.rs"));
        include!(concat!(env!("OUT_DIR"), "/", $folder, "_impls.rs"));
    };
}

/// Each tool's arguments, from `schemas/tools`.
#[allow(clippy::all, reason = "generated")]
pub mod arguments {
    generated!("tools");
}

/// Pico's replies, from `schemas/pico`.
#[allow(clippy::all, reason = "generated")]
pub mod replies {
    generated!("pico");
}

/// The tools' results, from `schemas/results`.
#[allow(clippy::all, reason = "generated")]
pub mod results {
    use crate::base::{
        seal::{Seal, Withhold},
        secret::{Redact, Secret},
    };

    generated!("results");
}

/// A tool's arguments, with the definition that `tools/list` gives for them.
pub trait Published {
    const NAME: &str;
    const DEFINITION: &str;
}

/// How an argument enters a map's `request_hash`.
#[derive(Clone, Copy)]
pub enum Hashed {
    /// Always, at this position. The first release's arguments are hashed so.
    At(u64),
    /// When it is given.
    Value,
    /// When it is given, as names whose case and outer spaces do not count.
    Names,
    /// Only whether it is given.
    Presence,
    /// Never. It chooses what is read, and so shapes only the notes of an ask.
    Notes,
}

/// A type that has a schema file of its own.
pub trait Checked: DeserializeOwned {
    /// The schema, for arguments; an empty one otherwise.
    const SCHEMA: &str;

    fn validate(value: &Value) -> Result<(), ValidationError<'_>>;

    /// Validates and converts. The error names the field and what was expected, and quotes no
    /// value.
    fn decode(value: Value) -> Result<Self, String> {
        Self::validate(&value).map_err(|error| explain(&error, Self::SCHEMA))?;
        serde_json::from_value(value).map_err(|_| "it does not have the expected shape".to_owned())
    }
}

fn explain(error: &ValidationError, schema: &str) -> String {
    let schema: Value = serde_json::from_str(schema).unwrap_or_default();
    // A rule across arguments describes itself better than the validator can.
    let rule: Vec<&str> = error.schema_path().as_str().split('/').take(3).collect();
    if let ["", "allOf", index] = rule[..]
        && let Some(Value::String(description)) =
            schema.pointer(&format!("/allOf/{index}/description"))
    {
        return description.clone();
    }
    let mut message = violation(error);
    if let (ValidationErrorKind::AdditionalProperties { .. }, Some(known)) =
        (error.kind(), schema["properties"].as_object())
    {
        let names: Vec<&str> = known.keys().map(String::as_str).collect();
        message += &format!("; the arguments are {}", names.join(", "));
    }
    message
}

/// One validator error in a line, such as `tools.0: the value is not of type "object"`.
pub fn violation(error: &ValidationError) -> String {
    let field = error
        .instance_path()
        .as_str()
        .trim_start_matches('/')
        .replace('/', ".");
    let separator = if field.is_empty() { "" } else { ": " };
    strings::clip(
        &format!("{field}{separator}{}", error.masked_with("the value")),
        400,
    )
}

fn present<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}

#[expect(clippy::derivable_impls, reason = "the enum is generated")]
impl Default for results::Ending {
    fn default() -> Self {
        Self::Done
    }
}

impl From<&arguments::NamedPlace> for results::Place {
    fn from(given: &arguments::NamedPlace) -> Self {
        let arguments::NamedPlace {
            line,
            page,
            slide,
            row,
            ref sheet,
            ref section,
        } = *given;
        Self {
            line,
            page,
            slide,
            row,
            sheet: sheet.clone(),
            section: section.clone(),
        }
    }
}

impl From<&str> for results::Verbatim {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl<T: Into<String>> From<T> for results::Notice {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}
