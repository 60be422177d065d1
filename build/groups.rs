//! Arguments that several tools share are defined once, in groups under `schemas/arguments`.
//! A tool names its groups in `allOf`. Claude's hosts mishandle that, so the groups are copied in here.

use serde_json::{Map, Value, json};

use crate::folder::referenced_name;

/// The tool's schema with no references: the arguments of its groups, and then its own.
pub fn inline(tool: &Map<String, Value>, definitions: &Map<String, Value>) -> Map<String, Value> {
    let listed = |schema: &Value, keyword: &str| schema[keyword].as_array().cloned().unwrap_or_default();
    let own = Value::from(tool.clone());
    let mut flat = tool.clone();
    let (groups, rules): (Vec<_>, Vec<_>) =
        listed(&own, "allOf").into_iter().partition(|entry| referenced_name(entry).is_some());
    if !own.to_string().contains("\"$ref\"") {
        return flat;
    }
    let mut arguments = Map::new();
    let mut required = Vec::new();
    for part in groups.iter().filter_map(|group| definitions.get(referenced_name(group)?)).chain([&own]) {
        required.extend(listed(part, "required"));
        for (name, argument) in part["properties"].as_object().into_iter().flatten() {
            // A tool may add keywords to a shared argument, such as `minItems`.
            let referenced = referenced_name(argument).and_then(|name| definitions.get(name));
            let keywords = referenced.into_iter().chain([argument]).filter_map(Value::as_object).flatten();
            let merged = arguments.entry(name).or_insert(json!({}));
            keywords
                .filter(|(keyword, _)| !["$ref", "$defs"].contains(&keyword.as_str()))
                .for_each(|(keyword, value)| merged[keyword] = value.clone());
        }
    }
    flat.retain(|keyword, _| !["allOf", "unevaluatedProperties"].contains(&keyword.as_str()));
    flat.insert("properties".into(), arguments.into());
    flat.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    flat.insert("additionalProperties".into(), false.into());
    flat.extend((!rules.is_empty()).then(|| ("allOf".into(), rules.into())));
    flat
}
