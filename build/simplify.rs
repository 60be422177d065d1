//! Rewrites a schema into the subset that typify handles well.
//! The validators get the original, so a rule that is dropped here is still enforced.

use heck::ToSnakeCase;
use serde_json::{Map, Value, json};

/// Marks a property that stands for `"allOf": [{"$ref": …}]` beside `properties`, and becomes a flattened field.
pub const FLATTEN: &str = "flatten_";

const VALIDATION_ONLY: [&str; 9] = [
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
    let Value::Object(keywords) = schema else { return };
    flatten_reference(keywords);
    keywords.retain(|keyword, _| !VALIDATION_ONLY.contains(&keyword.as_str()));
    if keywords.contains_key("if") {
        *schema = json!({"oneOf": branches(schema)});
        return;
    }
    // Any value. The schemas list the six types, because some generators take no `type` for an object.
    if keywords.get("type").and_then(Value::as_array).is_some_and(|types| types.len() == 6) {
        keywords.clear();
    }
    if let Some(alternatives) = keywords.shift_remove("anyOf") {
        keywords.insert("oneOf".into(), alternatives);
    }
    if let Some(minimum) = keywords.shift_remove("minimum")
        && keywords["type"] == "integer"
        && minimum.is_u64()
    {
        keywords.insert("format".into(), "uint64".into());
    }
    let required = keywords.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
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

fn flatten_reference(keywords: &mut Map<String, Value>) {
    let position = |keyword| keywords.keys().position(|key| key == keyword);
    let (Some(reference_at), Some(properties_at)) = (position("allOf"), position("properties")) else { return };
    let Some(target) = keywords["allOf"][0]["$ref"].as_str().map(str::to_owned) else { return };
    let name = format!("{FLATTEN}{}", target.trim_start_matches("#/$defs/").to_snake_case());
    if let Value::Array(required) = keywords.entry("required").or_insert(json!([])) {
        required.push(json!(name));
    }
    if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
        let index = if reference_at < properties_at { 0 } else { properties.len() };
        properties.shift_insert(index, name, json!({"$ref": target}));
    }
}

/// typify makes an optional collection a bare `Vec` or `Map`, but `messages: []` is not the same as no `messages`.
fn tell_empty_from_absent(property: &mut Value) {
    if let Some(kind @ ("array" | "object")) = property["type"].as_str()
        && property.get("default").is_none()
    {
        property["type"] = json!([kind, "null"]);
    }
}
