//! Arguments that several tools share are defined once, in groups under `schemas/arguments`.
//! A tool names its groups in `allOf`. Claude's hosts mishandle that, so the groups are copied in
//! here.

use serde_json::{Map, Value, json};

use crate::folder::referenced_name;

/// The tool's schema with no references: the arguments of its groups, and then its own.
pub fn inline(tool: &Map<String, Value>, definitions: &Map<String, Value>) -> Map<String, Value> {
    let listed =
        |schema: &Value, keyword: &str| schema[keyword].as_array().cloned().unwrap_or_default();
    let own = Value::from(tool.clone());
    let mut flat = tool.clone();
    let (groups, rules): (Vec<_>, Vec<_>) = listed(&own, "allOf")
        .into_iter()
        .partition(|entry| referenced_name(entry).is_some());
    if !own.to_string().contains("\"$ref\"") {
        return flat;
    }
    let mut arguments = Map::new();
    let mut required = Vec::new();
    for part in groups
        .iter()
        .filter_map(|group| definitions.get(referenced_name(group)?))
        .chain([&own])
    {
        required.extend(listed(part, "required"));
        for (name, argument) in part["properties"].as_object().into_iter().flatten() {
            // A tool may add keywords to a shared argument, such as `minItems`.
            let merged = arguments.entry(name).or_insert(json!({}));
            for (keyword, value) in expanded(argument, definitions) {
                merged[keyword] = value;
            }
        }
    }
    flat.retain(|keyword, _| !["allOf", "unevaluatedProperties"].contains(&keyword.as_str()));
    flat.insert("properties".into(), arguments.into());
    if !required.is_empty() {
        flat.insert("required".into(), required.into());
    }
    flat.insert("additionalProperties".into(), false.into());
    if !rules.is_empty() {
        flat.insert("allOf".into(), rules.into());
    }
    flat
}

/// One argument's keywords, after those of the definition that it refers to.
fn expanded(argument: &Value, definitions: &Map<String, Value>) -> Map<String, Value> {
    let mut keywords = Map::new();
    if let Some(definition) = referenced_name(argument).and_then(|name| definitions.get(name)) {
        keywords = expanded(definition, definitions);
    }
    for (keyword, value) in argument.as_object().into_iter().flatten() {
        match keyword.as_str() {
            "$ref" | "$defs" => {}
            "items" => drop(keywords.insert(keyword.clone(), expanded(value, definitions).into())),
            "allOf" => {
                let parts = value.as_array().into_iter().flatten();
                keywords.insert(
                    keyword.clone(),
                    parts
                        .map(|part| Value::from(expanded(part, definitions)))
                        .collect(),
                );
            }
            _ => drop(keywords.insert(keyword.clone(), value.clone())),
        }
    }
    keywords
}
