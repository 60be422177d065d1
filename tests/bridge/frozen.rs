//! Calls that released programs may make, with what they rely on. Nothing regenerates
//! `frozen-calls.json`, so a breaking change fails here even after its snapshots were accepted.
//! Edit it only to correct a wrong result.

use std::{
    collections::{BTreeSet, HashSet},
    sync::{Arc, Mutex},
};

use crate::{contract::snapshot, support::*};

/// `"*"` stands for any value, and an object may have gained fields.
fn satisfies(actual: &Value, frozen: &Value) -> bool {
    match (actual, frozen) {
        (Value::Object(actual), Value::Object(frozen)) => frozen.iter().all(|(key, frozen)| {
            actual
                .get(key)
                .is_some_and(|actual| satisfies(actual, frozen))
        }),
        (Value::Array(actual), Value::Array(frozen)) => {
            actual.len() == frozen.len()
                && actual
                    .iter()
                    .zip(frozen)
                    .all(|(actual, frozen)| satisfies(actual, frozen))
        }
        _ => frozen == "*" || actual == frozen,
    }
}

#[test]
fn released_calls_still_work() {
    let frozen = read_json("tests/data/frozen-calls.json");
    let replies = frozen["replies"].clone();
    let folder = Folder::new();
    frozen["files"]
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, text)| drop(folder.write(name, text.as_str().unwrap())));
    (0..51).for_each(|index| drop(folder.write(&format!("binary/{index:02}"), [0])));
    folder.write("bulk.csv", "text,kind\none,request\none,request\ntwo,\n");
    folder.write("examples.csv", "text,kind\nthree,bug\n");
    folder.write("kept.json", r#"["fox"]"#);
    folder.write("latin1.txt", b"caf\xe9");
    folder.write("fox.pdf", files::pdf(&[files::text_at(50, 700, "fox")]));
    folder.write("fox.pptx", files::pptx(&[("fox", "")]));
    folder.write("fox.xlsx", files::xlsx("S", [vec!["fox".to_owned()]]));
    folder.write("fox.ipynb", r#"{"cells": [{"source": "fox"}]}"#);
    let failing_route = Arc::new(Mutex::new(Value::Null));
    let failing = failing_route.clone();
    // A model's name picks its behaviour.
    let pico = Pico::answering(move |seen| match seen.body["model"].as_str() {
        _ if *failing.lock().unwrap() == seen.path => Reply::json(404, &json!({"error": "no such route"})),
        Some("missing") => Reply::json(404, &json!({"error": "no such model"})),
        Some("refusing") => Reply::json(400, &json!({"error": "refused"})),
        Some("cut") => {
            let message = json!({"role": "assistant", "content": "half"});
            json!({"choices": [{"message": message, "finish_reason": "length"}], "message": message, "done_reason": "length"}).into()
        }
        Some("wordy") => Reply::says(&"x".repeat(50_000)),
        Some("busy") if seen.path == CHAT_PATH && seen.prompt().ends_with("two") => Reply::text(503, ""),
        Some("wordy-quoting") => Reply::says(&"the quick brown fox jumps over the dog\n".repeat(1500)),
        Some("silent") if seen.path == CHAT_PATH => loop {
            std::thread::park();
        },
        Some("quoting") => Reply::says("It says \"the quick brown fox jumps over the dog\" and \"a cat sleeps on the mat\"."),
        Some("pointing") => Reply::says(r#"{"details": [{"text": "brown", "kind": "person"}]}"#),
        Some("labelling") => Reply::says(r#"{"kind": "bug", "who": "fox", "total": 99}"#),
        _ => replies[&seen.path].clone().into(),
    })
    .on_every_route();
    folder.write("shelf/hr/a.txt", "a");
    folder.write("shelf/notes/a.md", "# Foxes\n\nA den.\n");
    folder.write(
        "burrow.md",
        format!(
            "# Dens\n\n{}\n\nA burrow.\n",
            "Earth and roots. ".repeat(30)
        ),
    );
    let mut bridge = pico
        .bridge()
        .workspace(&folder)
        .env("PICO_PRIVATE", &folder.path("shelf/hr"))
        .permits(4)
        .start();
    let mut job = json!(null);
    let mut samples = String::new();
    for call in frozen["calls"].as_array().unwrap() {
        *failing_route.lock().unwrap() = call["failing_route"].clone();
        let tool = call["tool"].as_str().unwrap();
        let before = pico.count();
        let mut result = bridge.call(
            tool,
            serde_json::from_str(
                &call["arguments"]
                    .to_string()
                    .replace("\"{job}\"", &job.to_string()),
            )
            .unwrap(),
        );
        assert!(
            satisfies(&result, &call["result"]),
            "{call}\ngave {:.3000}",
            result.to_string()
        );
        if let Some(sent) = call.get("sent") {
            assert_eq!(&pico.seen()[before].body, sent);
        }
        job = result.get("job").cloned().unwrap_or(job);
        // It depends on how fast this machine is.
        result
            .as_object_mut()
            .unwrap()
            .shift_remove("estimated_seconds");
        let is_repeatable = call["arguments"]["raw"] != true
            && ["job", "scores"]
                .iter()
                .all(|key| result.get(key).is_none());
        if ["pico_responses", CHAT, "pico_ollama_chat", "pico_map"].contains(&tool)
            && is_repeatable
            && result.get("skipped_total").is_none()
        {
            samples += &format!("{tool}\n{result:#}\n\n");
        }
    }
    snapshot("sample_results", &samples);
}

/// Every field that `schema` leads to, as `Definition.field`.
fn result_fields(
    schema: &'static Value,
    owner: &str,
    found: &mut BTreeSet<(String, &'static str)>,
) {
    if let Some((name, defined)) = schema["$ref"].as_str().map(schemas::definition) {
        return result_fields(defined, name, found);
    }
    for (field, inner) in schema["properties"].as_object().into_iter().flatten() {
        found.insert((owner.to_owned(), field));
        result_fields(inner, owner, found);
    }
    let combined = ["anyOf", "allOf"]
        .into_iter()
        .filter_map(|keyword| schema[keyword].as_array())
        .flatten();
    let inner = combined
        .chain(schema.get("items"))
        .chain(schema.get("additionalProperties"));
    inner.for_each(|inner| result_fields(inner, owner, found));
}

fn keys(value: &Value, found: &mut HashSet<String>) {
    value
        .as_array()
        .into_iter()
        .flatten()
        .for_each(|item| keys(item, found));
    for (key, inner) in value.as_object().into_iter().flatten() {
        found.insert(key.clone());
        keys(inner, found);
    }
}

/// One piece of code fills each of these for every tool, so any tool's call may freeze their
/// fields.
const SHARED: [&str; 4] = ["BridgeError", "PicoError", "Running", "Place"];
/// This tool's results never have these here. Most come with a shared definition.
const NEVER: &[(&str, &str)] = &[
    // These need an OCR engine, so `scans.rs` holds them to their names.
    ("pico_ask", "ocr"),
    ("pico_find", "ocr"),
    ("pico_map", "ocr"),
    ("pico_read", "ocr"),
    ("pico_map", "unread"),
    ("pico_query", "output"),
    ("pico_query", "job"),
    ("pico_query", "completed"),
    ("pico_map", "corrected"),
    ("pico_map", "original"),
    ("pico_read", "output"),
    ("pico_read", "job"),
    ("pico_read", "completed"),
    ("pico_find", "output"),
    ("pico_find", "field"),
    ("pico_map", "written"),
];

/// Tool by tool, so that a field which one tool loses is not excused by another that still has it.
#[test]
#[ignore = "CI runs it, so that a change can be tried before it is frozen"]
fn every_argument_and_result_field_is_frozen() {
    let all_calls = read_json("tests/data/frozen-calls.json")["calls"].take();
    let mut missing = Vec::new();
    let mut named_by_any = HashSet::new();
    keys(&pluck(&all_calls, "result"), &mut named_by_any);
    for (file, schema) in schemas::FILES.iter() {
        let Some(tool) = file
            .strip_prefix("tools/")
            .map(|name| name.trim_end_matches(".json"))
        else {
            continue;
        };
        let calls: Vec<_> = all_calls
            .as_array()
            .unwrap()
            .iter()
            .filter(|call| call["tool"] == tool)
            .collect();
        for (argument, ..) in crate::reference::fields(schema) {
            if !calls
                .iter()
                .any(|call| call["arguments"].get(argument).is_some())
            {
                missing.push(format!("{tool}: the argument {argument}"));
            }
        }
        let mut named = HashSet::new();
        let mut fields = BTreeSet::new();
        calls
            .iter()
            .for_each(|call| keys(&call["result"], &mut named));
        let mut results = &schemas::FILES[&format!("results/{tool}.json")];
        // Apart from its list, pico_job only hands over the results of the other tools.
        if tool == "pico_job" {
            results = schemas::definition("JobList").1;
        }
        result_fields(results, tool, &mut fields);
        let is_named = |owner: &str, field: &str| {
            if SHARED.contains(&owner) {
                &named_by_any
            } else {
                &named
            }
            .contains(field)
        };
        let unnamed = fields
            .iter()
            .filter(|(owner, field)| !is_named(owner, field) && !NEVER.contains(&(tool, field)));
        missing.extend(unnamed.map(|(owner, field)| format!("{tool}: {owner}.{field}")));
    }
    assert!(missing.is_empty(), "no frozen call has these: {missing:#?}");
}
