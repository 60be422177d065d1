//! A folder is one directory of `schemas/`. Its files share one namespace of definitions.

use std::{collections::BTreeMap, fs};

use heck::ToPascalCase;
use serde_json::{Map, Value};

use crate::Result;

pub struct Folder {
    pub name: &'static str,
    /// The files that describe one object, by file stem and without their `$defs`.
    pub roots: BTreeMap<String, Map<String, Value>>,
    /// Every file's `$defs`.
    pub definitions: Map<String, Value>,
    /// Each tool's MCP annotations, by file stem.
    pub annotations: BTreeMap<String, Value>,
}

impl Folder {
    pub fn read(name: &'static str) -> Result<Self> {
        let mut folder = Self { name, roots: BTreeMap::new(), definitions: Map::new(), annotations: BTreeMap::new() };
        for entry in fs::read_dir(format!("schemas/{name}"))? {
            let path = entry?.path();
            if let Some(stem) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".json")) {
                let added = folder.add(stem, &fs::read_to_string(&path)?);
                added.map_err(|error| format!("{}: {error}", path.display()))?;
            }
        }
        folder.definitions.sort_keys();
        Ok(folder)
    }

    fn add(&mut self, stem: &str, text: &str) -> Result<()> {
        let mut schema = serde_json::from_str(text)?;
        localize_references(&mut schema);
        let mut schema: Map<String, Value> = serde_json::from_value(schema)?;
        if let Some(Value::Object(definitions)) = schema.shift_remove("$defs") {
            for (name, definition) in definitions {
                if name == "annotations" {
                    self.annotations.insert(stem.to_owned(), definition["const"].clone());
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

/// The Rust name of a file's root: `pico_list_models` gives `ListModels`.
pub fn type_name(stem: &str) -> String {
    stem.trim_start_matches("pico_").to_pascal_case()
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
