//! Scans are read by OCR. A script stands in for the engine, apart from the last test.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::support::{files::*, *};

/// A dark bar on a white page.
const PAGE: &str = "q 300 0 0 80 50 600 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI Q\n";

/// A program that does `first`, and then prints a line of these words with their confidences.
fn engine(folder: &Folder, first: &str, words: &[(&str, u8)]) -> String {
    let mut table = "level\tpage_num\n4\t1\n".to_owned();
    for (left, (word, confidence)) in (0..).step_by(50).zip(words) {
        table += &format!("5\t1\t1\t1\t1\t1\t{left}\t0\t45\t20\t{confidence}\t{word}\n");
    }
    let log = folder.path(".runs");
    let script =
        format!("#!/bin/sh\ncat >/dev/null\necho $$ >>'{log}'\n{first}\nprintf '%s' '{table}'\n");
    let path = folder.write(".engine", script);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

fn invoice() -> Folder {
    let folder = Folder::new();
    folder.write("a.pdf", pdf(&[text_at(50, 700, "Cover"), PAGE.to_owned()]));
    folder
}

fn start(pico: &Pico, folder: &Folder, engine: &str) -> Bridge {
    let setup = pico.bridge().workspace(folder).env("PICO_OCR", engine);
    setup.env("XDG_CACHE_HOME", &folder.path(".cache")).start()
}

#[test]
fn only_a_scanned_page_goes_to_the_engine_and_only_once() {
    let folder = invoice();
    let engine = engine(&folder, "", &[("Total", 95), ("12.50", 95)]);
    let pico = Pico::saying("ok");
    let result = start(&pico, &folder, &engine).call("pico_read", json!({"files": ["a.pdf"]}));
    assert_eq!(
        result["passages"][1],
        json!({"path": "a.pdf", "page": 2, "text": "Total 12.50\n", "ocr": true})
    );
    let query =
        json!({"files": ["a.pdf"], "match": r"Total (?<due>\S+)", "sql": "SELECT due FROM a"});
    assert_eq!(
        start(&pico, &folder, &engine).call("pico_query", query)["rows"],
        json!([[12.5]])
    );
    assert_eq!(folder.read(".runs").lines().count(), 1);
}

#[test]
fn a_doubted_figure_verifies_nothing() {
    let folder = invoice();
    let words = [
        ("The", 95),
        ("total", 95),
        ("due", 95),
        ("is", 95),
        ("12.50", 40),
        ("for", 95),
        ("7", 95),
    ];
    let engine = engine(&folder, "", &words);
    let ask = json!({"prompt": "What is the total?", "files": ["a.pdf"]});
    let quoting = Pico::saying("It says \"The total due is 12.50 for 7\".");
    let result = start(&quoting, &folder, &engine).call("pico_find", ask.clone());
    assert_eq!(
        (&result["found"], &result["unverified"]),
        (&json!(false), &json!(["12.50"]))
    );

    let extracting = Pico::saying(r#"{"total": 12.5, "count": 7}"#);
    let more = json!({"json_schema": {"type": "object"}, "evidence": true});
    let result = start(&extracting, &folder, &engine).call("pico_ask", with(&ask, more));
    assert!(
        extracting
            .seen()
            .iter()
            .any(|seen| seen.body.to_string().contains("data:image/png"))
    );
    assert_eq!(result["unverified"], json!(["/total"]));
    assert_eq!(result["evidence"][0]["ocr"], true);
}

#[test]
fn a_page_that_is_not_read_is_named_with_its_cause() {
    for (first, confidence, cause) in [
        ("", 20, "that it was sure of"),
        ("exit 3", 95, "failed on it"),
        (
            "echo 'Failed loading language' >&2",
            95,
            "PICO_OCR_LANGUAGES",
        ),
    ] {
        let folder = invoice();
        let engine = engine(&folder, first, &[("Total", confidence)]);
        let search = json!({"files": ["a.pdf"], "query": "total"});
        let result = start(&Pico::saying("ok"), &folder, &engine).call("pico_read", search);
        assert_says(&result["warnings"], "a.pdf page 2");
        assert_says(&result["warnings"], cause);
        assert_eq!(result["coverage"]["unread"], 1);
    }
}

#[test]
fn a_damaged_picture_costs_only_itself_and_an_album_is_left_out() {
    let folder = Folder::with(&[("in/a.txt", "total"), ("in/0.png", "no picture")]);
    let engine = engine(&folder, "", &[]);
    let mut bridge = start(&Pico::saying("ok"), &folder, &engine);
    let search = json!({"files": ["in"], "match": "total"});
    assert_says(
        &bridge.call("pico_read", search.clone())["skipped"],
        "is damaged",
    );
    for number in 1..=200 {
        folder.write(&format!("in/{number}.png"), "no picture");
    }
    let result = bridge.call("pico_read", search);
    assert_eq!(
        (&result["matches"], &pluck(&result["skipped"], "files")),
        (&json!(1), &json!([201]))
    );
}

#[test]
fn cancelling_ends_the_engine() {
    let folder = invoice();
    let engine = engine(&folder, "sleep 100", &[]);
    let mut bridge = start(&Pico::saying("ok"), &folder, &engine);
    let running = bridge.call("pico_read", json!({"files": ["a.pdf"], "wait_seconds": 0}));
    eventually("the engine runs", || {
        folder.has(".runs") && folder.read(".runs").ends_with('\n')
    });
    bridge.call("pico_job", json!({"job": running["job"], "cancel": true}));
    let is_running = || {
        let mut probe = std::process::Command::new("sh");
        probe
            .args(["-c", &format!("kill -0 {}", folder.read(".runs"))])
            .output()
            .unwrap()
            .status
            .success()
    };
    eventually("the engine has ended", || !is_running());
}

#[test]
#[ignore = "it needs Tesseract, which CI installs"]
fn tesseract_reads_a_scan() {
    let folder = Folder::new();
    folder.write("a.png", scan(&["The total due is 1,204.10 euros."]));
    let pico = Pico::saying("ok");
    let result = start(&pico, &folder, "tesseract").call("pico_read", json!({"files": ["a.png"]}));
    assert_eq!(
        result["passages"][0]["text"],
        "The total due is 1,204.10 euros.\n"
    );
}
