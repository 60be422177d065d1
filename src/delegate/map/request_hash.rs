//! The request hash covers the arguments that shape an answer, which the schemas mark.
//! Users' files store it, so for the same arguments it must never change.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    base::{fingerprint, fingerprint::Fingerprint, json},
    contract::{Hashed, arguments::Map},
    delegate::input::items::folded,
};

/// `model` is the one that will answer, which the settings or the server may have chosen.
pub fn of(arguments: &Map, model: Option<&str>) -> Fingerprint {
    // With `models`, each row names its own.
    let model = if arguments.models.is_none() {
        model
    } else {
        None
    };
    let mut always = BTreeMap::new();
    let mut given = serde_json::Map::new();
    for (name, how, value) in arguments.hashed_arguments() {
        let value = match how {
            Hashed::At(position) => {
                always.insert(position, if name == "model" { json!(model) } else { value });
                continue;
            }
            Hashed::Notes => continue,
            _ if value.is_null() => continue,
            Hashed::Value => value,
            Hashed::Names => value
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .map(folded)
                .collect(),
            Hashed::Presence => true.into(),
        };
        given.insert(name.to_owned(), value);
    }

    let given = (!given.is_empty()).then(|| given.into());
    let mut request: Value = always.into_values().chain(given).collect();
    request.sort_all_objects();
    fingerprint::of(json::to_text(&request))
}
