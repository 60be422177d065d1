//! Some hosts send every argument as a string, or send null for those that they have no value for.
//! The delegation tools read such arguments as they were meant. The first six tools do not, as in
//! the original bridge.

use serde_json::{Map, Value};

use crate::base::json;

/// `definition` is the tool's entry in `tools/list`. What cannot be mended is left for the
/// validator to refuse.
pub fn mend(arguments: &mut Map<String, Value>, definition: &str) {
    let definition: Value = serde_json::from_str(definition).unwrap_or_default();
    let kind_of = |name: &str| definition["inputSchema"]["properties"][name]["type"].clone();
    arguments.retain(|name, value| !value.is_null() || kind_of(name).is_null());
    for (name, value) in arguments {
        // Where a path or a list will do, a list of objects may have been sent as text.
        if let (Value::Array(_), Value::String(text)) = (kind_of(name), &*value)
            && let Ok(list) = json::parse_exact(text)
            && list.get(0).is_some_and(Value::is_object)
        {
            *value = list;
        }
        let kind = kind_of(name);
        let (Some(kind), Value::String(text)) = (kind.as_str(), &*value) else {
            continue;
        };
        match (kind, json::parse_exact(text)) {
            ("array", Ok(parsed @ Value::Array(_)))
            | ("object", Ok(parsed @ Value::Object(_)))
            | ("boolean", Ok(parsed @ Value::Bool(_)))
            | ("integer" | "number", Ok(parsed @ Value::Number(_))) => *value = parsed,
            ("array", _) => *value = Value::Array(vec![value.take()]),
            _ => {}
        }
    }
}
