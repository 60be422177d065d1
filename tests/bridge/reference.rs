//! The tables in `docs/tools.md`, which are written from the schemas.

use std::collections::HashSet;

use crate::{
    contract::{assert_fresh, published_tools},
    support::{schemas::definition, *},
};

const MARK: &str = "<!-- Generated from schemas/ below this line. -->\n";

#[test]
fn the_tool_reference_is_fresh() {
    let page = std::fs::read_to_string(repository("docs/tools.md")).unwrap();
    let mut reference = Reference {
        text: page[..page.find(MARK).unwrap()].to_owned() + MARK,
        described: HashSet::new(),
    };
    reference.text += "\n## Shapes that tools share\n";
    ["Failure", "RawReply", "Running"]
        .iter()
        .for_each(|name| reference.describe(&json!({"$ref": name})));
    published_tools()
        .iter()
        .for_each(|tool| reference.add_tool(tool["name"].as_str().unwrap()));
    assert_fresh("docs/tools.md", &reference.text);
}

struct Reference {
    text: String,
    described: HashSet<String>,
}

impl Reference {
    fn add_tool(&mut self, name: &str) {
        let arguments = &schemas::FILES[&format!("tools/{name}.json")];
        let result = &schemas::FILES[&format!("results/{name}.json")];
        self.text += &format!(
            "\n## {name}\n\n{}\n\n| Argument | Type | Default | Meaning |\n| --- | --- | --- | --- |\n",
            prose(arguments)
        );
        for (field, schema, is_required) in fields(arguments) {
            let default = if is_required {
                "required".to_owned()
            } else {
                schema
                    .get("default")
                    .map(|value| format!("`{value}`"))
                    .unwrap_or_default()
            };
            self.text += &format!(
                "| `{field}` | {} | {default} | {} |\n",
                type_of(schema),
                prose(schema)
            );
        }
        let rules = arguments["allOf"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|rule| rule.get("$ref").is_none());
        let rules: String = rules.map(|rule| format!("- {}\n", prose(rule))).collect();
        if !rules.is_empty() {
            self.text += &format!("\nRules:\n\n{rules}");
        }
        self.text += &format!("\nReturns {}.\n", type_of(result));
        self.describe(result);
    }

    /// Adds a table for each object that `schema` leads to and that has none yet.
    fn describe(&mut self, schema: &Value) {
        let Some((name, defined)) = schema["$ref"].as_str().map(definition) else {
            let inner = [&schema["items"], &schema["additionalProperties"]]
                .into_iter()
                .chain(schema["anyOf"].as_array().into_iter().flatten());
            return inner
                .filter(|inner| inner.is_object())
                .for_each(|inner| self.describe(inner));
        };
        if defined.get("properties").is_none() {
            return self.describe(defined);
        }
        if self.described.insert(name.to_owned()) {
            self.text += &format!(
                "\n### {name}\n\n{}\n\n| Field | Type | Meaning |\n| --- | --- | --- |\n",
                prose(defined)
            );
            let fields = fields(defined);
            for (field, schema, is_required) in &fields {
                self.text += &format!(
                    "| `{field}{}` | {} | {} |\n",
                    if *is_required { "" } else { "?" },
                    type_of(schema),
                    prose(schema)
                );
            }
            if let Some(union) = bases(defined).find(|base| base.get("anyOf").is_some()) {
                self.text += &format!("\nIt also has the fields of {}.\n", type_of(union));
                self.describe(union);
            }
            fields
                .iter()
                .for_each(|(_, schema, _)| self.describe(schema));
        }
    }
}

fn bases(object: &Value) -> impl Iterator<Item = &'static Value> {
    object["allOf"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|entry| Some(definition(entry["$ref"].as_str()?).1))
}

/// An object's fields, with those that it takes from `allOf`, and whether each is required.
pub fn fields(object: &'static Value) -> Vec<(&'static str, &'static Value, bool)> {
    let is_required = |name: &str| {
        object["required"]
            .as_array()
            .is_some_and(|required| required.contains(&json!(name)))
    };
    let part = |(keyword, value): (&String, &'static Value)| match (keyword.as_str(), value) {
        ("allOf", _) => bases(object).flat_map(fields).collect(),
        ("properties", Value::Object(own)) => own
            .iter()
            .map(|(name, schema)| (name.as_str(), schema, false))
            .collect(),
        _ => Vec::new(),
    };
    // A tool may name a shared argument again, only to add a rule to it.
    let mut seen = HashSet::new();
    let all = object
        .as_object()
        .unwrap()
        .iter()
        .flat_map(part)
        .filter(|(name, ..)| seen.insert(*name));
    all.map(|(name, schema, in_base)| (name, schema, in_base || is_required(name)))
        .collect()
}

fn type_of(schema: &Value) -> String {
    let either = |options: Vec<String>| options.join(" or ");
    if let Some((name, defined)) = schema["$ref"].as_str().map(definition) {
        return if defined.get("properties").is_some() {
            format!("[{name}](#{})", name.to_lowercase())
        } else {
            type_of(defined)
        };
    }
    if let Some(options) = schema["anyOf"].as_array() {
        return either(options.iter().map(type_of).collect());
    }
    if let Some(values) = schema["enum"].as_array() {
        return values
            .iter()
            .map(|value| format!("`{value}`"))
            .collect::<Vec<_>>()
            .join(", ");
    }
    if schema["type"]
        .as_array()
        .is_some_and(|kinds| kinds.len() == 6)
    {
        return "any".to_owned();
    }
    let name = |kind: &Value| match kind.as_str() {
        Some("array") => format!("array of {}", type_of(&schema["items"])),
        Some("object") if schema["additionalProperties"].is_object() => {
            format!("object of {}", type_of(&schema["additionalProperties"]))
        }
        kind => kind.unwrap_or("any").to_owned(),
    };
    schema["type"].as_array().map_or_else(
        || name(&schema["type"]),
        |kinds| either(kinds.iter().map(name).collect()),
    )
}

fn prose(schema: &Value) -> String {
    let referenced = || definition(schema["$ref"].as_str()?).1["description"].as_str();
    // A `$comment` is what the manual says of an argument. Claude reads only the description.
    let meaning = schema["$comment"]
        .as_str()
        .or(schema["description"].as_str())
        .or_else(referenced);
    meaning
        .unwrap_or_else(|| panic!("{schema} has no description"))
        .replace('<', "&lt;")
}
