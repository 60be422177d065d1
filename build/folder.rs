//! A folder is one directory of `schemas/`. Its files share one namespace of definitions.

use std::{collections::BTreeMap, fs, mem, path::PathBuf};

use heck::ToPascalCase;
use serde_json::{Map, Value};

use crate::Result;

pub struct Folder {
    pub name: &'static str,
    /// The files that describe one object, by file stem and without their `$defs`.
    pub roots: BTreeMap<String, Map<String, Value>>,
    /// Every file's `$defs`.
    pub definitions: Map<String, Value>,
    /// The `annotations` and `_meta` of each tool's definition, by file stem.
    pub extras: BTreeMap<String, Map<String, Value>>,
}

impl Folder {
    pub fn read(name: &'static str) -> Result<Self> {
        let mut folder = Self {
            name,
            roots: BTreeMap::new(),
            definitions: Map::new(),
            extras: BTreeMap::new(),
        };
        let mut files = files_in(name)?;
        if name == "tools" {
            // A tool with a file in `arguments` has its source there. Its file in `tools` is made
            // from that.
            files.extend(files_in("arguments")?);
        }
        for (stem, path) in files {
            let added = folder.add(&stem, &fs::read_to_string(&path)?);
            added.map_err(|error| format!("{}: {error}", path.display()))?;
        }
        folder.definitions.sort_keys();
        folder.inline_lists();
        folder.copy_single_arguments();
        Ok(folder)
    }

    /// Puts a definition that is only a list in the place of each reference to it, so that Rust
    /// gets a plain `Vec`.
    fn inline_lists(&mut self) {
        let (lists, others): (Map<_, _>, Map<_, _>) = mem::take(&mut self.definitions)
            .into_iter()
            .partition(|(_, schema)| schema["type"] == "array" && schema.get("default").is_some());
        self.definitions = others;
        let fields = self
            .definitions
            .values_mut()
            .filter_map(|schema| schema.get_mut("properties")?.as_object_mut());
        for field in fields.flat_map(Map::values_mut) {
            if let Some(list) = referenced_name(field).and_then(|name| lists.get(name)) {
                *field = list.clone();
            }
        }
    }

    /// A tool may take one argument of a group. Its own keywords for it outrank the group's.
    fn copy_single_arguments(&mut self) {
        let definitions = Value::from(self.definitions.clone());
        let arguments = self
            .roots
            .values_mut()
            .filter_map(|root| root.get_mut("properties")?.as_object_mut());
        for argument in arguments.flat_map(Map::values_mut) {
            let pointer = referenced_name(argument).filter(|name| name.contains("/properties/"));
            let Some(mut shared) = pointer
                .and_then(|name| definitions.pointer(&format!("/{name}")))
                .cloned()
            else {
                continue;
            };
            let own = argument
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(keyword, _)| *keyword != "$ref");
            for (keyword, value) in own {
                shared[keyword] = value.clone();
            }
            *argument = shared;
        }
    }

    fn add(&mut self, stem: &str, text: &str) -> Result<()> {
        let mut schema = serde_json::from_str(text)?;
        localize_references(&mut schema);
        let mut schema: Map<String, Value> = serde_json::from_value(schema)?;
        if let Some(Value::Object(definitions)) = schema.shift_remove("$defs") {
            for (name, definition) in definitions {
                if name == "annotations" || name == "_meta" {
                    self.extras
                        .entry(stem.to_owned())
                        .or_default()
                        .insert(name, definition["const"].clone());
                } else if self.definitions.insert(name.clone(), definition).is_some() {
                    return Err(format!("another file also defines {name}").into());
                }
            }
        }
        if schema.contains_key("type") {
            self.roots.insert(stem.to_owned(), schema);
        }
        Ok(())
    }
}

/// The schema files of a directory, by their stems.
fn files_in(directory: &str) -> Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(format!("schemas/{directory}"))? {
        let path = entry?.path();
        if let Some(stem) = path
            .file_name()
            .and_then(|name| name.to_str()?.strip_suffix(".json"))
        {
            files.insert(stem.to_owned(), path);
        }
    }
    Ok(files)
}

/// The Rust name of a file's root: `pico_list_models` gives `ListModels`.
pub fn type_name(stem: &str) -> String {
    stem.trim_start_matches("pico_").to_pascal_case()
}

/// The definition that `schema` refers to, if it is a reference.
pub fn referenced_name(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")
}

/// Drops the file from each `$ref`, since typify cannot follow one to another file.
fn localize_references(schema: &mut Value) {
    match schema {
        Value::Object(keywords) => {
            if let Some(Value::String(target)) = keywords.get_mut("$ref") {
                target.drain(..target.find('#').unwrap_or(0));
            }
            keywords.values_mut().for_each(localize_references);
        }
        Value::Array(items) => items.iter_mut().for_each(localize_references),
        _ => {}
    }
}
