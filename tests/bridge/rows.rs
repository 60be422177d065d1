//! Stored rows are the user's: what keeps them, what redoes them, and what never makes a wrong one.

use crate::support::{files::*, *};

fn last_line() -> Pico {
    Pico::answering(|seen| Reply::says(seen.prompt().lines().last().unwrap()))
}

fn to_file(files: Value) -> Value {
    json!({"prompt": "Q", "files": files, "output": "rows"})
}

fn answers(folder: &Folder) -> Value {
    pluck(&folder.rows("rows"), "answer")
}

#[test]
fn rows_of_files_that_were_not_read_stay_in_place_unless_overwrite_is_given() {
    let folder = Folder::with(&[("in/a", "a"), ("in/b", "b"), ("in/c", "c")]);
    let mut bridge = last_line().bridge().workspace(&folder).start();
    bridge.call("pico_map", to_file(json!(["in"])));
    assert_says(
        &bridge.call("pico_map", to_file(json!(["in/b"])))["warnings"],
        "(overwrite drops them): 2.",
    );
    assert_eq!(answers(&folder), json!(["a", "b", "c"]));
    folder.write("in/c", "changed");
    assert_says(
        &bridge.call("pico_map", to_file(json!(["in"])))["warnings"],
        "because their input changed: 1.",
    );
    bridge.call(
        "pico_map",
        with(&to_file(json!(["in/c"])), json!({"overwrite": true})),
    );
    assert_eq!(answers(&folder), json!(["changed"]));
}

#[test]
fn a_deleted_line_is_counted_though_the_next_has_moved_to_its_place() {
    let folder = Folder::with(&[("in", "a\nb\nc\n")]);
    let mut bridge = last_line().bridge().workspace(&folder).start();
    let map = with(&to_file(json!(["in"])), json!({"each": "line"}));
    bridge.call("pico_map", map.clone());
    folder.write("in", "b\nc\n");
    assert_says(
        &bridge.call("pico_map", map.clone())["warnings"],
        "their item is gone or was not covered: 1.",
    );
    assert_eq!(answers(&folder), json!(["b", "c"]));
    assert_eq!(bridge.call("pico_map", map).get("warnings"), None);
}

/// The hashes are those that the released program wrote for these calls.
#[test]
fn request_hashes_are_those_of_the_releases() {
    let schema = json!({"type": "object", "required": []});
    let calls = [
        (json!({}), "b64861c662368140ba217c5fa3618576"),
        (
            json!({"system": "s", "temperature": 0.5, "max_tokens": 9, "json_schema": schema}),
            "d6ab9fb1e442fa30de8c2859d1f8b472",
        ),
        (
            json!({"think": false, "evidence": true, "convert": "auto"}),
            "0f24ab4f8f7635ff36918bbdfab83fd8",
        ),
        (
            json!({"evidence": false, "each": "row", "columns": [" TEXT "], "models": ["a"]}),
            "416d77ac7ad380ab6b46e05f4662e9d8",
        ),
        (
            json!({"output_dir": "out"}),
            "86bc80f309f07d2551acd2364da86c9c",
        ),
    ];
    for (more, hash) in calls {
        let folder = Folder::with(&[("in.csv", "Text,gold\nhello,a\n")]);
        let mut bridge = Pico::saying("{}")
            .bridge()
            .env("PICO_MODEL", "m")
            .workspace(&folder)
            .start();
        bridge.call(
            "pico_map",
            with(
                &json!({"prompt": "q", "files": ["in.csv"], "output": "rows"}),
                more,
            ),
        );
        assert_eq!(folder.rows("rows")[0]["request_hash"], hash);
    }
}

#[test]
fn limit_and_match_remove_no_row_even_when_lines_have_moved() {
    let pico = last_line();
    let folder = Folder::with(&[("in", "a\nb\nc\n")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let lines = with(&to_file(json!(["in"])), json!({"each": "line"}));
    bridge.call("pico_map", lines.clone());
    folder.write("in", "new\na\nb\nc\nlast\n");
    assert_eq!(
        bridge.call(
            "pico_map",
            with(&lines, json!({"limit": 1, "overwrite": true}))
        )["total"],
        1
    );
    assert_eq!(
        bridge.call("pico_map", with(&lines, json!({"match": "^l"})))["total"],
        1
    );
    assert_eq!(
        (
            answers(&folder),
            pluck(&folder.rows("rows"), "line"),
            pico.count()
        ),
        (
            json!(["new", "a", "b", "c", "last"]),
            json!([1, 2, 3, 4, 5]),
            5
        )
    );
}

#[test]
fn one_damaged_line_costs_one_row_and_an_edited_warning_stays_in_the_file() {
    let pico = last_line();
    let folder = Folder::with(&[("in/a", "a"), ("in/b", "b"), ("in/c", "c")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    bridge.call("pico_map", to_file(json!(["in"])));
    folder.write(
        "rows",
        folder
            .read("rows")
            .replace(r#""answer":"b"}"#, "")
            .replace(r#""answer":"c""#, r#""answer":"c","warnings":["SECRET"]"#),
    );
    let result = bridge.call("pico_map", to_file(json!(["in"])));
    assert_eq!(
        (answers(&folder), pico.count()),
        (json!(["a", "b", "c"]), 4)
    );
    assert_says(&result["warnings"], "Damaged lines");
    assert!(!result.to_string().contains("SECRET"));
}

#[test]
fn an_output_that_is_touched_during_a_job_ends_it_and_the_repeat_is_whole() {
    let touches: [fn(&Folder); 3] = [
        |folder| {
            std::fs::rename(
                folder.write("swap", folder.read("rows")),
                folder.path("rows"),
            )
            .unwrap()
        },
        |folder| drop(folder.write("rows", "")),
        |folder| {
            drop(
                folder.write(
                    "rows",
                    folder
                        .read("rows")
                        .split_inclusive('\n')
                        .rev()
                        .collect::<String>(),
                ),
            )
        },
    ];
    for touch in touches {
        let pico = Pico::manual();
        let folder = Folder::with(&[("in", "a\nb\nc\n")]);
        let mut bridge = pico.bridge().workspace(&folder).start();
        let lines = with(&to_file(json!(["in"])), json!({"each": "line"}));
        bridge.send(&call_message(1, "pico_map", lines.clone()));
        ["a", "b"].iter().for_each(|answer| pico.next().say(answer));
        let third = pico.next();
        touch(&folder);
        third.say("c");
        assert_fails(
            &bridge.result(1, "pico_map"),
            "output_write_failed",
            "Another program changed",
        );
        last_line()
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_map", lines);
        assert_eq!(answers(&folder), json!(["a", "b", "c"]));
    }
}

#[test]
fn a_file_that_changes_during_a_job_fails_but_one_that_grows_does_not() {
    for (new_text, fails) in [("other\n", true), ("", true), ("old\nmore\n", false)] {
        let pico = Pico::manual();
        let folder = Folder::with(&[("a", "first\n"), ("b", "old\n")]);
        let mut bridge = pico.bridge().workspace(&folder).start();
        bridge.send(&call_message(
            1,
            "pico_map",
            json!({"prompt": "q", "files": ["."]}),
        ));
        let first = pico.next();
        folder.write("b", new_text);
        first.say("ok");
        if !fails {
            pico.next().say("ok");
        }
        assert_eq!(
            bridge.result(1, "pico_map")["rows"][1]["error"]["kind"] == "file_read_failed",
            fails
        );
    }
}

/// `rows-v1-sources.jsonl` was written by the first release, which sent documents as their raw
/// source. Never regenerate it.
#[test]
fn released_rows_for_a_documents_source_are_redone_and_all_others_resume() {
    let folder = Folder::with(&[
        ("in/a.txt", "text\r\nwith a bar 10%\r99%\n"),
        ("in/b.csv", "x,y\n1,2\n"),
        ("in/c.html", "<p>Hi</p>"),
        ("in/d.png", "ABC"),
        ("in/e.eml", "Subject: Hi\n\nBody\n"),
        ("in/f.ipynb", r#"{"cells": [{"source": "1 + 1"}]}"#),
        ("rows", include_str!("../data/rows-v1-sources.jsonl")),
    ]);
    folder.write("in/g.pdf", pdf(&[text_at(50, 700, "Total 12.00")]));
    assert_eq!(
        Pico::saying("new")
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_map", to_file(json!(["in"])))["resumed"],
        4
    );
    assert_eq!(
        answers(&folder),
        json!(["old", "old", "old", "old", "new", "new", "new"])
    );
}

#[cfg(unix)]
#[test]
fn new_outputs_are_for_their_owner_alone_and_an_old_one_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::with(&[("in", "a")]);
    let mut bridge = last_line().bridge().workspace(&folder).start();
    let mode = |name| {
        std::fs::metadata(folder.path(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    let both = with(&to_file(json!(["in"])), json!({"table": "out.csv"}));
    bridge.call("pico_map", both.clone());
    bridge.call("pico_ask", json!({"prompt": "Q", "output": "answer"}));
    assert_eq!(["rows", "out.csv", "answer"].map(mode), [0o600; 3]);
    std::fs::set_permissions(folder.path("rows"), std::fs::Permissions::from_mode(0o644)).unwrap();
    bridge.call("pico_map", both);
    assert_eq!(mode("rows"), 0o644);
}

#[test]
fn a_row_that_is_too_long_for_a_page_comes_in_slices() {
    let folder = Folder::with(&[("in", "a\nlong\nc\n")]);
    let long = "é\"".repeat(40_000);
    let answer = long.clone();
    let pico = Pico::answering(move |seen| {
        Reply::says(if seen.prompt().ends_with("long") {
            &answer
        } else {
            "-"
        })
    });
    let pages = crate::jobs::pages(
        &mut pico.bridge().workspace(&folder).start(),
        "pico_map",
        json!({"prompt": "q", "files": ["in"], "each": "line"}),
    );
    let rows: Vec<&Value> = pages
        .iter()
        .flat_map(|page| page["rows"].as_array().unwrap())
        .collect();
    assert!(
        rows.iter()
            .map(|row| row["answer"].as_str().unwrap())
            .collect::<String>()
            == format!("-{long}-")
    );
    assert_eq!(
        rows.iter()
            .filter(|row| row.get("continues").is_none())
            .count(),
        3
    );
}

#[test]
fn a_placeholder_key_is_not_redacted_from_answers() {
    let folder = Folder::new();
    for (key, answer) in [
        ("none", "risk: none, sk-81f2a"),
        ("sk-81f2a", "risk: none, [Redacted]"),
    ] {
        let mut bridge = Pico::saying("risk: none, sk-81f2a")
            .bridge()
            .workspace(&folder)
            .env("PICO_API_KEY", key)
            .start();
        assert_eq!(
            bridge.call("pico_ask", json!({"prompt": "q"}))["answer"],
            answer
        );
    }
}
