//! The list of messages in a request, and the user message in it that gets the images.

use serde_json::{Value, json};

use super::Object;
use crate::{
    contract::error::{Error, Result},
    pico::Body,
};

/// The system message, then the caller's. `for_images` is the content of a user message
/// to add when there are images and nothing to attach them to.
pub fn messages(
    system: Option<String>,
    prompt: Option<String>,
    given: Option<Vec<Object>>,
    for_images: Option<Value>,
) -> Option<Value> {
    let mut turns = match prompt {
        Some(prompt) => Some(vec![message("user", prompt.into())]),
        None => given.map(|given| given.into_iter().map(Value::Object).collect()),
    };
    if let Some(content) = for_images
        && turns.as_ref().is_none_or(Vec::is_empty)
    {
        turns = Some(vec![message("user", content)]);
    }
    if let Some(system) = system {
        turns
            .get_or_insert_default()
            .insert(0, message("system", system.into()));
    }
    turns.map(Value::Array)
}

fn message(role: &str, content: Value) -> Value {
    Value::from_iter([("role", role.into()), ("content", content)])
}

/// The last user message under `key`. Its content is a string or an array.
pub fn image_target<'a>(body: &'a mut Body, key: &str) -> Result<&'a mut Value> {
    let turns = body.fields.get_mut(key).and_then(Value::as_array_mut);
    match turns.and_then(|turns| turns.iter_mut().rfind(|turn| turn["role"] == "user")) {
        Some(target) if target["content"].is_string() || target["content"].is_array() => Ok(target),
        Some(_) => Err(Error::invalid_arguments(
            "images: the last user message's content must be a string or an array",
        )),
        None => Err(Error::invalid_arguments(format!(
            "images: {key} has no user message to attach them to"
        ))),
    }
}

/// Appends to a message's content. A string first becomes a part of type `text_type`.
pub fn append_parts(target: &mut Value, text_type: &str, parts: impl IntoIterator<Item = Value>) {
    let mut content = match target["content"].take() {
        Value::Array(content) => content,
        text => vec![json!({"type": text_type, "text": text})],
    };
    content.extend(parts);
    target["content"] = content.into();
}
