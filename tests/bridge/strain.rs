//! Large and odd input, stopping, and tables that add up.

use crate::support::*;

#[test]
fn an_expanded_items_own_amount_stands_once() {
    let pico = Pico::saying(
        r#"{"number": 7, "total": 30.5, "lines": [{"amount": 10}, {"amount": 20.5}]}"#,
    );
    let folder = Folder::with(&[("a.txt", "an invoice")]);
    let lines = json!({"type": "array", "items": {"type": "object", "properties": {"amount": {"type": "number"}}}});
    let fields =
        json!({"number": {"type": "integer"}, "total": {"type": "number"}, "lines": lines});
    let map = json!({"prompt": "q", "files": ["a.txt"], "json_schema": {"type": "object", "properties": fields}});
    let mut bridge = pico.bridge().workspace(&folder).start();
    bridge.call(
        "pico_map",
        with(&map, json!({"table": "out.csv", "expand": "lines"})),
    );
    let table = folder.read("out.csv");
    assert_eq!(
        table.lines().skip(1).collect::<Vec<_>>(),
        ["a.txt,7,30.5,10", "a.txt,7,,20.5"]
    );
}

#[test]
fn plain_text_is_not_written_under_the_name_of_another_format() {
    let pico = Pico::saying("Dear all");
    let folder = Folder::with(&[("a.txt", "a")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    for (tool, output) in [("pico_ask", "letter.DOCX"), ("pico_map", "rows.pdf")] {
        let result = bridge.call(
            tool,
            json!({"prompt": "q", "files": ["a.txt"], "output": output}),
        );
        assert_fails(&result, "invalid_arguments", "plain text");
        assert!(!folder.has(output));
    }
    assert_eq!(pico.count(), 0);
}

#[test]
fn a_word_is_found_wherever_text_with_no_spaces_is_cut() {
    let pico = Pico::saying("unused");
    let folder = Folder::new();
    let mut bridge = pico.bridge().workspace(&folder).start();
    for before in (100..700).step_by(3) {
        folder.write(
            "a.txt",
            format!("{}鯨類保護{}", "山".repeat(before), "川".repeat(700)),
        );
        let result = bridge.call(
            "pico_read",
            json!({"files": ["a.txt"], "terms": ["鯨類保護"]}),
        );
        assert_says(&result["passages"], "鯨類保護");
    }
}

#[test]
fn a_row_past_the_limit_skips_its_file_and_names_the_cause() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("good.csv", "a,b\n1,2\n")]);
    folder.write(
        "wide.csv",
        format!("a,b\n{}1{}\n", "1,2\n".repeat(5000), ",".repeat(20_000)),
    );
    folder.write(
        "long.csv",
        format!("a,b\n1,\"{}\"\n", "x\n".repeat(5 << 20)),
    );
    let mut bridge = pico.bridge().workspace(&folder).start();
    let result = bridge.call(
        "pico_map",
        json!({"prompt": "q", "files": ["*.csv"], "each": "row"}),
    );
    assert_eq!(
        json!([result["succeeded"], pluck(&result["skipped"], "path")]),
        json!([1, ["long.csv", "wide.csv"]])
    );
    assert_says(&result["skipped"], "too large");
}

#[test]
fn a_file_too_large_to_rewrite_is_refused_by_its_size() {
    let pico = Pico::saying("ok");
    let folder = Folder::new();
    // Had it been read, its zeros would have made it binary.
    folder.sparse("huge.txt", 500 << 20);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let result = bridge.call(
        "pico_map",
        json!({"prompt": "q", "files": ["huge.txt"], "output_dir": "out"}),
    );
    assert_says(&result, "64 MiB");
}

#[test]
fn a_dry_run_tells_the_time_once_the_model_has_answered() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("a.txt", "a")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let ask = json!({"prompt": "q", "files": ["a.txt"]});
    let dry_run = with(&ask, json!({"dry_run": true}));
    assert_eq!(
        bridge
            .call("pico_ask", dry_run.clone())
            .get("estimated_seconds"),
        None
    );
    bridge.call("pico_ask", ask);
    assert!(bridge.call("pico_ask", dry_run)["estimated_seconds"].is_u64());
}

#[cfg(unix)]
#[test]
fn a_job_that_is_still_reading_stops_with_the_bridge() {
    let pico = Pico::saying("ok");
    let folder = Folder::new();
    folder.write("in.txt", "a line\n".repeat(900_000));
    let map = json!({"prompt": "q", "files": ["in.txt"], "each": "line", "output": "rows", "wait_seconds": 0});
    for signal in [None, Some("TERM"), Some("INT")] {
        let mut bridge = pico.bridge().workspace(&folder).start();
        assert_eq!(bridge.call("pico_map", map.clone())["status"], "running");
        match signal {
            Some(name) => bridge.signal(name),
            None => bridge.stdin = None,
        }
        bridge.exit();
        assert_eq!(pico.count(), 0);
        assert!(!folder.has("rows"));
    }
}
