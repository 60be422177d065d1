//! `doctor`.

use crate::support::*;

fn healthy() -> Value {
    json!({
        "/api/version": {"name": "Pico AI Server", "version": "1.4"},
        "/v1/models": {"data": [{"id": "small"}]},
        "/api/tags": {"models": [{"name": "small:latest", "size": 2_010_000_000_u64}]},
        "/api/show": {"capabilities": ["tools", "vision"]},
        "/v1/chat/completions": chat_reply("Hello."),
        "/api/chat": {},
    })
}

/// The checks that failed, each of which must have a fix.
fn failures(setup: Setup) -> Value {
    let output = setup.run(&["doctor", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    schemas::check("results/doctor.json", &report);
    assert_eq!(output.status.success(), report["ok"]);
    assert!(!report.to_string().contains("hunter2"));
    let failed: Vec<_> = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["status"] == "failed")
        .collect();
    assert_eq!(failed.is_empty(), report["ok"]);
    assert!(
        failed
            .iter()
            .all(|check| check["fix"].as_str().is_some_and(|fix| !fix.is_empty()))
    );
    pluck(&json!(failed), "name")
}

#[test]
fn a_healthy_server_fits_on_one_screen() {
    let pico = Pico::routes(healthy());
    let output = pico
        .bridge()
        .env("PICO_API_KEY", "hunter2")
        .run(&["doctor"]);
    assert!(output.status.success());
    crate::contract::snapshot(
        "doctor",
        &String::from_utf8(output.stdout)
            .unwrap()
            .replace(&pico.url, "http://pico"),
    );
    assert_eq!(
        failures(pico.bridge().args(&["--model", "small"])),
        json!([])
    );
    assert!(
        pico.seen()
            .iter()
            .any(|seen| seen.body["model"] == "small" && seen.body["max_tokens"] == 16)
    );
}

#[test]
fn each_failure_is_found_and_has_a_fix() {
    let serving = |more| Pico::routes(with(&healthy(), more)).bridge();
    assert_eq!(failures(Setup::at(&unused_url())), json!(["server"]));
    assert_eq!(
        failures(Setup::at("http://me:hunter2@127.0.0.1")),
        json!(["settings"])
    );
    assert_eq!(
        failures(
            Pico::answering(|_| Reply::text(401, "not hunter2"))
                .bridge()
                .env("PICO_API_KEY", "hunter2")
        ),
        json!(["key"])
    );
    assert_eq!(
        failures(Pico::routes(json!({})).bridge()),
        json!(["chat completions", "models"])
    );
    assert_eq!(
        failures(serving(
            json!({"/v1/models": {"data": null}, "/api/tags": {"models": []}})
        )),
        json!(["models"])
    );
    assert_eq!(
        failures(serving(json!({"/v1/chat/completions": {}})).args(&["--model", "small"])),
        json!(["generation"])
    );
    assert_eq!(
        failures(serving(json!({})).env("PICO_WORKSPACE", &Folder::new().path("missing"))),
        json!(["workspace"])
    );
}
