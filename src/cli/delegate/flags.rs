//! A tool's arguments as flags. They are made from its schema, so a new argument needs no edit
//! here.

use std::{fs, path::Path};

use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};
use serde_json::{Map, Value};

use crate::{base::strings, settings::table};

pub const PATHS: &str = "files";
const NO_FLAG: [&str; 3] = ["sql", PATHS, "wait_seconds"];

fn properties(schema: &str) -> Map<String, Value> {
    let schema: Value = serde_json::from_str(schema).unwrap_or_default();
    schema["properties"]
        .as_object()
        .cloned()
        .unwrap_or_default()
}

/// A prompt that a command needs is its first word.
fn needs_prompt(schema: &str) -> bool {
    let schema: Value = serde_json::from_str(schema).unwrap_or_default();
    schema["required"]
        .as_array()
        .is_some_and(|required| required.contains(&"prompt".into()))
}

fn is_flag(schema: &str, name: &str) -> bool {
    !NO_FLAG.contains(&name) && (name != "prompt" || !needs_prompt(schema))
}

/// The arguments that become flags, with their schemas. A setting's flag already serves the
/// argument of its name.
fn flagged(schema: &str) -> Map<String, Value> {
    let mut arguments = properties(schema);
    arguments.retain(|name, _| {
        is_flag(schema, name) && !table::ALL.iter().any(|setting| setting.key() == *name)
    });
    arguments
}

/// The arguments that are flags, those of a setting included.
pub fn names(schema: &str) -> Vec<String> {
    let mut arguments = properties(schema);
    arguments.retain(|name, _| is_flag(schema, name));
    arguments.into_iter().map(|(name, _)| name).collect()
}

/// Gives `command` its prompt, its paths and a flag for each other argument.
pub fn add(command: Command, schema: &str) -> Command {
    let prompt = Arg::new("prompt")
        .value_name("PROMPT")
        .required(true)
        .help("What the model is to do");
    let paths = Arg::new(PATHS)
        .value_name("PATH")
        .num_args(0..)
        .value_hint(ValueHint::AnyPath);
    let paths =
        paths.help("Files, folders or globs. With none, or with -, piped input is the file");
    let json = Arg::new("json")
        .long("json")
        .action(ArgAction::SetTrue)
        .help("Print the whole result as JSON");
    let sql = Arg::new("sql")
        .value_name("SQL")
        .required(true)
        .help("One SELECT. With paths alone, it describes their tables");
    let takes_sql = properties(schema).contains_key("sql");
    let takes_prompt = needs_prompt(schema);
    command
        .args(takes_prompt.then_some(prompt))
        .args(takes_sql.then_some(sql))
        .args([paths, json])
        .args(
            flagged(schema)
                .iter()
                .map(|(name, schema)| flag(name, schema)),
        )
}

fn is_json(schema: &Value) -> bool {
    schema["type"] == "object" || schema["type"] == "array" && schema["items"]["type"] == "object"
}

fn flag(name: &str, schema: &Value) -> Arg {
    let meaning = schema["$comment"]
        .as_str()
        .or(schema["description"].as_str())
        .unwrap_or_default();
    let default = schema
        .get("default")
        .filter(|value| !value.is_boolean())
        .map(|value| format!(" [default: {}]", value.to_string().trim_matches('"')));
    let flag = Arg::new(name.to_owned())
        .long(name.replace('_', "-"))
        .help(format!("{meaning}{}", default.unwrap_or_default()));
    match (schema["type"].as_str(), schema["enum"].as_array()) {
        (_, Some(values)) => flag.value_parser(
            values
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect::<Vec<_>>(),
        ),
        // One that is off by default is a plain switch. Any other takes true or false.
        (Some("boolean"), _) if schema["default"] == false => flag
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_name("BOOL"),
        (Some("boolean"), _) => flag.value_parser(["true", "false"]).value_name("BOOL"),
        _ if is_json(schema) => flag.value_name("JSON|FILE").value_hint(ValueHint::FilePath),
        (Some("array"), _) => flag.action(ArgAction::Append).value_name("A,B"),
        (Some("integer" | "number"), _) => flag.value_name("N").allow_negative_numbers(true),
        _ => flag.value_hint(ValueHint::AnyPath),
    }
}

/// The arguments as text, which the tool reads as it does for a host that sends only strings.
pub fn read(matches: &ArgMatches, schema: &str) -> Result<Map<String, Value>, String> {
    let given = |name: &str| {
        matches
            .try_get_many::<String>(name)
            .into_iter()
            .flatten()
            .flatten()
    };
    let mut arguments = Map::new();
    for name in ["prompt", "sql"] {
        arguments.extend(given(name).map(|text| (name.to_owned(), text.as_str().into())));
    }
    for (name, schema) in flagged(schema) {
        let Some(first) = given(&name).next() else {
            continue;
        };
        let value = match schema["type"].as_str() {
            Some("array") if !is_json(&schema) => {
                given(&name).flat_map(|list| entries(list)).collect()
            }
            _ if is_json(&schema) && !first.trim_start().starts_with(['{', '[']) => {
                let bytes = fs::read(Path::new(first))
                    .map_err(|error| format!("{name}: cannot read {first:?}: {error}."))?;
                strings::decode(&bytes).into()
            }
            _ => first.as_str().into(),
        };
        arguments.insert(name, value);
    }
    Ok(arguments)
}

/// A list with commas, or a JSON array for entries that hold one. The commas in a glob such as
/// `*.{a,b}` stay.
fn entries(list: &str) -> Vec<String> {
    let mut depth = 0;
    let is_separator = |character: char| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth == 0
    };
    serde_json::from_str(list).unwrap_or_else(|_| {
        list.split(is_separator)
            .map(|entry| entry.trim().to_owned())
            .collect()
    })
}
