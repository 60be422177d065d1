//! Pico's three generation APIs and its model listings: build a request, read a reply.
//! Single calls, comparisons and delegation all go through here.

pub mod chat;
mod conversation;
#[cfg(fuzzing)]
pub mod fuzzing;
mod images;
pub mod models;
pub mod ollama;
pub mod responses;
mod thinking;
pub mod token_floor;
pub mod warnings;

pub use images::ImageAccess;
use serde_json::{Map, Value};

use crate::{
    base::{json, strings},
    contract::error::{Error, Result},
    pico::Body,
};

type Object = Map<String, Value>;

/// What reading a reply needs to know of its request.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub body: &'a Body,
    pub split_thinking: bool,
}

/// Adds the last fields: `stream`, then the caller's `extra`, which may replace nothing.
fn finish(body: &mut Body, extra: Option<Object>) -> Result<()> {
    body.set("stream", Some(false));
    for (key, value) in extra.into_iter().flatten() {
        if body.fields.contains_key(&key) {
            let key = strings::clip(&key, 100);
            return Err(Error::invalid_arguments(format!(
                "extra.{key}: the tool already sends this field"
            )));
        }
        body.fields.insert(key, value);
    }
    Ok(())
}

/// A call's arguments as JSON, or as the text that came if parsing would fail or lose a number.
fn call_arguments(text: String) -> Value {
    json::parse_exact(&text).unwrap_or(Value::String(text))
}
