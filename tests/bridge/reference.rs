//! The tables in `docs/tools.md`, which are written from the schemas.

use std::collections::HashSet;

use crate::{
    contract::{assert_fresh, published_tools},
    support::{schemas::result_definition, *},
};

const MARK: &str = "<!-- Generated from schemas/ below this line. -->\n";

#[test]
fn the_tool_reference_is_fresh() {
    let page = std::fs::read_to_string(repository("docs/tools.md")).unwrap();
    let mut reference =
        Reference { text: page[..page.find(MARK).unwrap()].to_owned() + MARK, described: HashSet::new() };
    reference.text += "\n## Shapes that tools share\n";
    ["Failure", "RawReply", "Running"].iter().for_each(|name| reference.describe(&json!({"$ref": name})));
    published_tools().iter().for_each(|tool| reference.add_tool(tool["name"].as_str().unwrap()));
    assert_fresh("docs/tools.md", &reference.text);
}

struct Reference {
    text: String,
    described: HashSet<String>,
}

impl Reference {
    fn add_tool(&mut self, name: &str) {
        let (arguments, result) =
            (&schemas::FILES[&format!("tools/{name}.json")], &schemas::FILES[&format!("results/{name}.json")]);
        self.text += &format!(
            "\n## {name}\n\n{}\n\n| Argument | Type | Default | Meaning |\n| --- | --- | --- | --- |\n",
            prose(arguments)
        );
        for (field, schema, is_required) in fields(arguments) {
            let default = if is_required {
                "required".to_owned()
            } else {
                schema.get("default").map(|value| format!("`{value}`")).unwrap_or_default()
            };
            self.text += &format!("| `{field}` | {} | {default} | {} |\n", type_of(schema), prose(schema));
        }
        if let Some(rules) = arguments["allOf"].as_array() {
            self.text +=
                &format!("\nRules:\n\n{}", rules.iter().map(|rule| format!("- {}\n", prose(rule))).collect::<String>());
        }
        self.text += &format!("\nReturns {}.\n", type_of(result));
        self.describe(result);
    }

    /// Adds a table for each object that `schema` leads to and that has none yet.
    fn describe(&mut self, schema: &Value) {
        let Some((name, definition)) = schema["$ref"].as_str().map(result_definition) else {
            let inner = [&schema["items"], &schema["additionalProperties"]]
                .into_iter()
                .chain(schema["anyOf"].as_array().into_iter().flatten());
            return inner.filter(|inner| inner.is_object()).for_each(|inner| self.describe(inner));
        };
        if definition.get("properties").is_none() {
            return self.describe(definition);
        }
        if self.described.insert(name.to_owned()) {
            self.text +=
                &format!("\n### {name}\n\n{}\n\n| Field | Type | Meaning |\n| --- | --- | --- |\n", prose(definition));
            let fields = fields(definition);
            for (field, schema, is_required) in &fields {
                self.text += &format!(
                    "| `{field}{}` | {} | {} |\n",
                    if *is_required { "" } else { "?" },
                    type_of(schema),
                    prose(schema)
                );
            }
            if let Some(union) = base(definition).filter(|base| base.get("anyOf").is_some()) {
                self.text += &format!("\nIt also has the fields of {}.\n", type_of(union));
                self.describe(union);
            }
            fields.iter().for_each(|(_, schema, _)| self.describe(schema));
        }
    }
}

fn base(object: &Value) -> Option<&'static Value> {
    object["allOf"][0]["$ref"].as_str().map(|reference| result_definition(reference).1)
}

/// An object's fields, with those that it takes from `allOf`, and whether each is required.
pub fn fields(object: &'static Value) -> Vec<(&'static str, &'static Value, bool)> {
    let is_required =
        |name: &str| object["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
    let part = |(keyword, value): (&String, &'static Value)| match (keyword.as_str(), value) {
        ("allOf", _) => base(object).map(fields).unwrap_or_default(),
        ("properties", Value::Object(own)) => {
            own.iter().map(|(name, schema)| (name.as_str(), schema, is_required(name))).collect()
        }
        _ => Vec::new(),
    };
    object.as_object().unwrap().iter().flat_map(part).collect()
}

fn type_of(schema: &Value) -> String {
    let either = |options: Vec<String>| options.join(" or ");
    if let Some((name, definition)) = schema["$ref"].as_str().map(result_definition) {
        return if definition.get("properties").is_some() {
            format!("[{name}](#{})", name.to_lowercase())
        } else {
            type_of(definition)
        };
    }
    if let Some(options) = schema["anyOf"].as_array() {
        return either(options.iter().map(type_of).collect());
    }
    if let Some(values) = schema["enum"].as_array() {
        return values.iter().map(|value| format!("`{value}`")).collect::<Vec<_>>().join(", ");
    }
    if schema["type"].as_array().is_some_and(|kinds| kinds.len() == 6) {
        return "any".to_owned();
    }
    let name = |kind: &Value| match kind.as_str() {
        Some("array") => format!("array of {}", type_of(&schema["items"])),
        Some("object") if schema["additionalProperties"].is_object() => {
            format!("object of {}", type_of(&schema["additionalProperties"]))
        }
        kind => kind.unwrap_or("any").to_owned(),
    };
    schema["type"].as_array().map_or_else(|| name(&schema["type"]), |kinds| either(kinds.iter().map(name).collect()))
}

fn prose(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('<', "&lt;")
}
