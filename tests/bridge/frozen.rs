//! Calls that released programs may make, with what they rely on. Nothing regenerates `frozen-calls.json`,
//! so a breaking change fails here even after its snapshots were accepted. Add to it; never edit it.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

use crate::{contract::snapshot, support::*};

/// `"*"` stands for any value, and an object may have gained fields.
fn satisfies(actual: &Value, frozen: &Value) -> bool {
    match (actual, frozen) {
        (Value::Object(actual), Value::Object(frozen)) => {
            frozen.iter().all(|(key, frozen)| actual.get(key).is_some_and(|actual| satisfies(actual, frozen)))
        }
        (Value::Array(actual), Value::Array(frozen)) => {
            actual.len() == frozen.len() && actual.iter().zip(frozen).all(|(actual, frozen)| satisfies(actual, frozen))
        }
        _ => frozen == "*" || actual == frozen,
    }
}

#[test]
fn released_calls_still_work() {
    let frozen = read_json("tests/data/frozen-calls.json");
    let (replies, folder) = (frozen["replies"].clone(), Folder::new());
    frozen["files"]
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, text)| drop(folder.write(name, text.as_str().unwrap())));
    (0..51).for_each(|index| drop(folder.write(&format!("binary/{index:02}"), [0])));
    let failing_route = Arc::new(Mutex::new(Value::Null));
    let failing = failing_route.clone();
    // A model's name picks its behaviour.
    let pico = Pico::answering(move |seen| match seen.body["model"].as_str() {
        _ if *failing.lock().unwrap() == seen.path => Reply::json(404, &json!({"error": "no such route"})),
        Some("missing") => Reply::json(404, &json!({"error": "no such model"})),
        Some("wordy") => Reply::says(&"x".repeat(50_000)),
        Some("silent") => loop {
            std::thread::park();
        },
        _ => replies[&seen.path].clone().into(),
    });
    let (mut bridge, mut job) = (pico.bridge().workspace(&folder).permits(2).start(), json!(null));
    let mut samples = String::new();
    for call in frozen["calls"].as_array().unwrap() {
        *failing_route.lock().unwrap() = call["failing_route"].clone();
        let (tool, before) = (call["tool"].as_str().unwrap(), pico.count());
        let result = bridge.call(
            tool,
            serde_json::from_str(&call["arguments"].to_string().replace("\"{job}\"", &job.to_string())).unwrap(),
        );
        assert!(satisfies(&result, &call["result"]), "{call}\ngave {:.3000}", result.to_string());
        if let Some(sent) = call.get("sent") {
            assert_eq!(&pico.seen()[before].body, sent);
        }
        job = result.get("job").cloned().unwrap_or(job);
        if ["pico_responses", CHAT, "pico_ollama_chat", "pico_map"].contains(&tool) && call["arguments"]["raw"] != true
        {
            samples += &format!("{tool}\n{result:#}\n\n");
        }
    }
    snapshot("sample_results", &samples);
}

#[test]
#[ignore = "CI runs it, so that a change can be tried before it is frozen"]
fn every_argument_and_result_field_is_frozen() {
    fn keys(value: &Value, found: &mut HashSet<String>) {
        value.as_array().into_iter().flatten().for_each(|item| keys(item, found));
        for (key, inner) in value.as_object().into_iter().flatten() {
            found.insert(key.clone());
            keys(inner, found);
        }
    }
    let calls = read_json("tests/data/frozen-calls.json")["calls"].take();
    let mut named = HashSet::new();
    keys(&pluck(&calls, "result"), &mut named);
    for (file, schema) in schemas::FILES.iter() {
        if let Some(tool) = file.strip_prefix("tools/").map(|name| name.trim_end_matches(".json")) {
            for (argument, ..) in crate::reference::fields(schema) {
                let uses = |call: &Value| call["tool"] == tool && call["arguments"].get(argument).is_some();
                assert!(calls.as_array().unwrap().iter().any(uses), "no frozen call gives {tool} its {argument}");
            }
        } else if file.starts_with("results/") && file != "results/doctor.json" {
            for (field, ..) in schema["$defs"]
                .as_object()
                .into_iter()
                .flatten()
                .flat_map(|(_, definition)| crate::reference::fields(definition))
            {
                assert!(named.contains(field), "no frozen result names {field}, of {file}");
            }
        }
    }
}
