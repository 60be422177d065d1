//! What the schemas turn into, held in snapshots so that every change to it is a diff.

use crate::support::*;

pub fn snapshot(name: &str, text: &str) {
    insta::with_settings!({snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

/// A committed file that is derived from the schemas. `INSTA_UPDATE=always` rewrites it, as it does
/// the snapshots.
pub fn assert_fresh(path: &str, expected: &str) {
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(repository(path), expected).unwrap();
    }
    let found = std::fs::read_to_string(repository(path)).unwrap_or_default();
    assert!(
        found == expected,
        "{path} is out of date. Run INSTA_UPDATE=always cargo test, and read the diff."
    );
}

pub fn published_tools() -> Vec<Value> {
    Setup::bare()
        .args(&["--workspace", "."])
        .start()
        .tools()
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn tool_definitions() {
    let tools = published_tools();
    tools
        .iter()
        .for_each(|tool| snapshot(tool["name"].as_str().unwrap(), &format!("{tool:#}")));
    assert_fresh(
        "schemas/tools-contract.json",
        &format!("{:#}\n", json!({"tools": tools})),
    );
    assert_eq!(
        tools.len(),
        schemas::FILES
            .keys()
            .filter(|name| name.starts_with("tools/"))
            .count()
    );
}

#[test]
fn the_files_of_tools_with_shared_arguments_are_fresh() {
    let generated: Value =
        serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/tools.json"))).unwrap();
    for (tool, schema) in generated.as_object().unwrap() {
        if repository(&format!("schemas/arguments/{tool}.json")).exists() {
            assert_fresh(
                &format!("schemas/tools/{tool}.json"),
                &format!("{schema:#}\n"),
            );
        }
    }
}

/// A client in another language copies one file, and reads the arguments from its `properties`.
#[test]
fn each_tools_file_stands_alone() {
    let samples = read_json("tests/data/samples.json");
    let names = |schema: &Value| {
        schema["properties"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    for tool in published_tools() {
        let file = format!("tools/{}.json", tool["name"].as_str().unwrap());
        let schema = &schemas::FILES[&file];
        assert_eq!(names(schema), names(&tool["inputSchema"]), "{file}");
        let alone =
            jsonschema::validator_for(schema).unwrap_or_else(|error| panic!("{file}: {error}"));
        for sample in samples[&file]["invalid"].as_array().into_iter().flatten() {
            assert!(!alone.is_valid(sample), "{file} accepts {sample}");
        }
    }
    let rules = jsonschema::validator_for(&schemas::FILES["tools/pico_map.json"]).unwrap();
    let call = json!({"prompt": "q", "files": ["a"], "model": "m"});
    assert!(rules.is_valid(&call) && !rules.is_valid(&with(&call, json!({"models": ["m"]}))));
}

#[test]
fn tool_definitions_are_small_and_plain() {
    let tools = published_tools();
    let six = json!(tools[..6]).to_string();
    let all = json!(tools).to_string();
    assert!(
        six.len() < 8500 && all.len() <= 22_500,
        "{} and {} bytes",
        six.len(),
        all.len()
    );
    for keyword in [
        "$schema",
        "$ref",
        "$defs",
        "oneOf",
        "anyOf",
        "allOf",
        "outputSchema",
    ] {
        assert!(!all.contains(keyword), "Claude's hosts mishandle {keyword}");
    }
}

#[test]
fn generated_types() {
    snapshot(
        "types_arguments",
        include_str!(concat!(env!("OUT_DIR"), "/tools_types.rs")),
    );
    snapshot(
        "types_replies",
        include_str!(concat!(env!("OUT_DIR"), "/pico_types.rs")),
    );
    snapshot(
        "types_results",
        include_str!(concat!(env!("OUT_DIR"), "/results_types.rs")),
    );
}

/// Python's jsonschema and Ajv judge the same samples in `tests/interop`.
#[test]
fn the_binarys_validators_agree_with_the_samples() {
    let folder = Folder::with(&[("a", "a")]);
    let pico = Pico::saying("ok");
    let mut bridge = pico.bridge().workspace(&folder).start();
    for (name, samples) in read_json("tests/data/samples.json").as_object().unwrap() {
        assert!(jsonschema::draft202012::meta::is_valid(
            &schemas::FILES[name]
        ));
        for (group, is_valid) in [("valid", true), ("invalid", false)] {
            for sample in samples[group].as_array().unwrap() {
                assert_eq!(
                    schemas::is_valid(name, sample),
                    is_valid,
                    "{name}: {sample}"
                );
                let accepted = match name.trim_end_matches(".json").split_once('/').unwrap() {
                    ("tools", tool) => {
                        bridge.call(tool, sample.clone())["kind"] != "invalid_arguments"
                    }
                    ("pico", "context_overflow") | ("results", _) => continue,
                    (_, reply) => reads_reply(reply, sample),
                };
                assert_eq!(accepted, is_valid, "{name}: {sample}");
            }
        }
    }
}

fn reads_reply(schema: &str, sample: &Value) -> bool {
    let listing = |raw| {
        (
            "pico_list_models",
            json!({"include_capabilities": true, "raw": raw}),
        )
    };
    let (path, (tool, arguments)) = match schema {
        "version" => ("/api/version", ("pico_server_info", json!({}))),
        "chat_completion" => ("/v1/chat/completions", (CHAT, json!({"prompt": "q"}))),
        "response" => ("/v1/responses", ("pico_responses", json!({}))),
        "ollama_chat" => ("/api/chat", ("pico_ollama_chat", json!({}))),
        "models" | "model_ids" => ("/v1/models", listing(schema == "model_ids")),
        "tags" | "tag_names" => ("/api/tags", listing(schema == "tag_names")),
        "show" => ("/api/show", listing(false)),
        other => panic!("no route for {other}"),
    };
    let routes = with(
        &json!({"/v1/models": {"data": [{"id": "a"}]}}),
        json!({path: sample}),
    );
    Pico::routes(routes).bridge().start().call(tool, arguments)["kind"] != "unexpected_response"
}
