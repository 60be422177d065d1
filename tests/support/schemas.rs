//! The files under `schemas/`, loaded as any other program would load them.

use std::{collections::BTreeMap, fs, sync::LazyLock};

use jsonschema::{Retrieve, Uri, Validator};
use serde_json::Value;

use super::{read_json, repository};

/// By their path below `schemas/`.
pub static FILES: LazyLock<BTreeMap<String, Value>> = LazyLock::new(|| {
    let names = ["arguments", "tools", "pico", "results"]
        .into_iter()
        .flat_map(|folder| {
            let entries = fs::read_dir(repository("schemas").join(folder)).unwrap();
            entries.map(move |entry| format!("{folder}/{}", entry.unwrap().file_name().display()))
        });
    names
        .map(|name| (name.clone(), read_json(&format!("schemas/{name}"))))
        .collect()
});

static VALIDATORS: LazyLock<BTreeMap<&str, Validator>> = LazyLock::new(|| {
    let build = |name, schema| {
        jsonschema::options()
            .with_base_uri(format!("schemas:///{name}"))
            .with_retriever(Files)
            .build(schema)
    };
    FILES
        .iter()
        .map(|(name, schema)| (name.as_str(), build(name, schema).unwrap()))
        .collect()
});

struct Files;

impl Retrieve for Files {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Ok(FILES
            .get(&uri.path().as_str()[1..])
            .ok_or("no such file")?
            .clone())
    }
}

pub fn is_valid(name: &str, value: &Value) -> bool {
    VALIDATORS[name].is_valid(value)
}

#[track_caller]
pub fn check(name: &str, value: &Value) {
    assert!(
        is_valid(name, value),
        "{name} rejects {:.2000}",
        value.to_string()
    );
}

/// The definition that a `$ref` under `tools/` or `results/` names.
pub fn definition(reference: &str) -> (&str, &'static Value) {
    let name = reference.rsplit('/').next().unwrap();
    let mut results = FILES.iter().filter(|(file, _)| !file.starts_with("pico/"));
    (
        name,
        results
            .find_map(|(_, schema)| schema["$defs"].get(name))
            .unwrap(),
    )
}
