//! Rewrites a schema into the subset that typify handles well.
//! The validators get the original, so a rule that is dropped here is still enforced.

use heck::ToSnakeCase;
use serde_json::{Map, Value, json};

use crate::folder::referenced_name;

/// Marks a property that stands for `"allOf": [{"$ref": …}]` beside `properties`, and becomes a
/// flattened field.
pub const FLATTEN: &str = "flatten_";

const VALIDATION_ONLY: [&str; 14] = [
    "$defs",
    "maxItems",
    "uniqueItems",
    "$comment",
    "unevaluatedProperties",
    "$schema",
    "title",
    "description",
    "allOf",
    "prefixItems",
    "patternProperties",
    "minItems",
    "minLength",
    "maximum",
];

pub fn simplify(schema: &mut Value) {
    let Value::Object(keywords) = schema else {
        return;
    };
    flatten_references(keywords);
    keywords.retain(|keyword, _| !VALIDATION_ONLY.contains(&keyword.as_str()));
    if keywords.contains_key("if") {
        *schema = json!({"oneOf": branches(schema)});
        return;
    }
    // Any value. The schemas list the six types, because some generators take no `type` for an
    // object.
    if keywords
        .get("type")
        .and_then(Value::as_array)
        .is_some_and(|types| types.len() == 6)
    {
        keywords.clear();
    }
    if let Some(alternatives) = keywords.shift_remove("anyOf") {
        keywords.insert("oneOf".into(), alternatives);
    }
    if let Some(minimum) = keywords.shift_remove("minimum")
        && (keywords["type"] == "integer" || keywords["type"][0] == "integer")
        && minimum.is_u64()
    {
        keywords.insert("format".into(), "uint64".into());
    }
    let required = keywords
        .get("required")
        .and_then(Value::as_array)
        .cloned()
        .unwrap_or_default();
    if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
        for (name, property) in properties {
            if !required.contains(&json!(name)) {
                tell_empty_from_absent(property);
            }
            simplify(property);
        }
    }
    if let Some(items) = keywords.get_mut("items") {
        simplify(items);
    }
}

/// The outcomes of an `if`/`then`/`else` chain, in the order that an untagged enum must try them.
fn branches(schema: &Value) -> Vec<Value> {
    match schema.get("then") {
        Some(then) => [vec![then.clone()], branches(&schema["else"])].concat(),
        None => vec![schema.clone()],
    }
}

fn flatten_references(keywords: &mut Map<String, Value>) {
    let position = |keyword| keywords.keys().position(|key| key == keyword);
    let (Some(references_at), Some(properties_at)) = (position("allOf"), position("properties"))
    else {
        return;
    };
    let references = keywords["allOf"].as_array().into_iter().flatten();
    let field = |entry: &Value| {
        Some((
            format!("{FLATTEN}{}", referenced_name(entry)?.to_snake_case()),
            entry.clone(),
        ))
    };
    let flattened: Map<String, Value> = references.filter_map(field).collect();
    if flattened.is_empty() {
        return;
    }
    let mut own = keywords["properties"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    // A property with no type only adds a rule to one that a reference brings.
    own.retain(|_, property| {
        ["type", "$ref", "anyOf"]
            .iter()
            .any(|keyword| property.get(keyword).is_some())
    });
    let required = keywords
        .get("required")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let required = required
        .filter(|name| own.contains_key(*name))
        .chain(flattened.keys().map(String::as_str))
        .collect();
    let (first, last) = if references_at < properties_at {
        (flattened.clone(), own.clone())
    } else {
        (own.clone(), flattened.clone())
    };
    keywords.insert("required".into(), required);
    keywords.insert("properties".into(), first.into_iter().chain(last).collect());
}

/// typify makes an optional collection a bare `Vec` or `Map`, but `messages: []` is not the same as
/// no `messages`.
fn tell_empty_from_absent(property: &mut Value) {
    if let Some(kind @ ("array" | "object")) = property["type"].as_str()
        && property.get("default").is_none()
    {
        property["type"] = json!([kind, "null"]);
    }
}
