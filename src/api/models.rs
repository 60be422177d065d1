//! Pico lists its models twice, in OpenAI's way and in Ollama's. This merges the two.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Number;

use crate::{
    base::json,
    contract::{
        replies::{Models, Show, Tags},
        results::Model,
    },
    pico::Body,
};

pub const MODELS_PATH: &str = "/v1/models";
pub const TAGS_PATH: &str = "/api/tags";
pub const SHOW_PATH: &str = "/api/show";

/// In the order of first appearance. Of two entries for one model in one listing, the later counts.
pub fn merge(served: Models, tags: Tags) -> Vec<Model> {
    let named = served.models.into_iter().flatten();
    let display_names: HashMap<_, _> = named
        .filter_map(|entry| Some((key(&entry.model?), entry.name)))
        .collect();
    let mut merged = IndexMap::<String, Model>::new();
    for entry in served.data.into_iter().flatten() {
        let key = key(&entry.id);
        let model = Model {
            id: Some(entry.id),
            display_name: display_names.get(&key).cloned().flatten(),
            status: entry.status.and_then(|status| status.0?.value),
            created: entry.created,
            owned_by: entry.owned_by,
            ..Model::default()
        };
        merged.insert(key, model);
    }
    for tag in tags.models {
        let model = merged.entry(key(&tag.name)).or_default();
        let details = tag
            .details
            .and_then(|details| details.0)
            .unwrap_or_default();
        model.name = Some(tag.name);
        model.tag_model = tag.model;
        model.format = details.format;
        model.family = details.family;
        model.parameter_size = details.parameter_size;
        model.quantization_level = details.quantization_level;
        model.size_gb = tag.size.as_ref().and_then(gigabytes);
        model.size_bytes = tag.size;
        model.modified_at = tag.modified_at;
    }
    merged.into_values().collect()
}

/// One name for each model, in the order that `merge` gives. If a model has two names, the later
/// one is kept.
pub fn distinct_names(names: impl Iterator<Item = String>) -> Vec<String> {
    names
        .map(|name| (key(&name), name))
        .collect::<IndexMap<_, _>>()
        .into_values()
        .collect()
}

pub fn show_body(name: &str) -> Body {
    let mut body = Body::default();
    body.set("model", Some(name));
    body
}

/// The first `FAMILY.context_length`; a vision model has a second one for its encoder.
pub fn context_length(show: &Show) -> Option<Number> {
    let (_, length) = show
        .model_info
        .as_ref()?
        .iter()
        .find(|(key, _)| key.ends_with(".context_length"))?;
    length.as_number().cloned()
}

/// `small` and `small:latest` are one model.
pub fn is_same(a: &str, b: &str) -> bool {
    key(a).eq_ignore_ascii_case(&key(b))
}

/// A name with its tag. A colon before the last slash belongs to a host's port.
fn key(name: &str) -> String {
    let has_tag = name
        .rsplit('/')
        .next()
        .is_some_and(|last| last.contains(':'));
    if has_tag {
        name.to_owned()
    } else {
        format!("{name}:latest")
    }
}

fn gigabytes(bytes: &Number) -> Option<Number> {
    json::number((bytes.as_f64()? / 1e7).round() / 100.0)
}
