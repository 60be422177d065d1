//! `pico_map` and its output file.

use crate::support::*;

/// Answers with the prompt's last line in capitals, and fails on "bad".
fn shouting() -> Pico {
    Pico::answering(|seen| match seen.prompt().lines().last().unwrap() {
        "bad" => Reply::text(400, "boom"),
        line => Reply::says(&line.to_uppercase()),
    })
}

fn lines_to_file() -> Value {
    json!({"prompt": "Shout.", "files": ["in.txt"], "each": "line", "output": "rows.jsonl"})
}

fn counts(result: &Value) -> Value {
    json!([
        result["total"],
        result["succeeded"],
        result["failed"],
        result["resumed"]
    ])
}

#[test]
fn forty_files_are_classified_for_under_4_kb_of_traffic() {
    let pico = Pico::saying("complaint");
    let folder = Folder::new();
    (0..40).for_each(|index| {
        drop(folder.write(
            &format!("mail/{index:02}.txt"),
            format!("message {index} ").repeat(60),
        ))
    });
    let arguments = json!({"prompt": "Label as complaint, question or praise.", "files": ["mail"]});
    for transport in Transport::BOTH {
        let result = pico
            .bridge()
            .workspace(&folder)
            .over(transport)
            .call("pico_map", arguments.clone());
        assert_eq!(counts(&result), json!([40, 40, 0, 0]));
        assert_eq!(
            result["rows"][39],
            json!({"path": "mail/39.txt", "answer": "complaint"})
        );
        assert!(arguments.to_string().len() + result.to_string().len() < 4000);
    }
    assert!((0..40).all(|index| {
        pico.prompts()[index].contains(&folder.read(&format!("mail/{index:02}.txt")))
    }));
}

#[test]
fn each_line_gets_a_row_and_a_failure_stops_nothing() {
    let folder = Folder::with(&[("in.txt", "a\n\n  \nbad\nc")]);
    let result = shouting().bridge().workspace(&folder).start().call(
        "pico_map",
        json!({"prompt": "Shout.", "files": ["in.txt"], "each": "line"}),
    );
    let rows = json!([
        {"path": "in.txt", "line": 1, "answer": "A"},
        {"path": "in.txt", "line": 4, "error": {"source": "pico", "status": 400, "body": "boom"}},
        {"path": "in.txt", "line": 5, "answer": "C"},
    ]);
    assert_eq!(
        (&result["rows"], counts(&result)),
        (&rows, json!([3, 2, 1, 0]))
    );
    assert_eq!(
        result["warnings"],
        json!(["1 of 3 rows: Failed with HTTP 400."])
    );
}

#[test]
fn an_item_too_large_for_the_context_is_read_in_parts() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("in.txt", &format!("short\n{}\n", "7".repeat(10_000)))]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    for each in ["file", "line"] {
        let before = pico.count();
        assert_eq!(
            bridge.call(
                "pico_map",
                json!({"prompt": "q", "files": ["in.txt"], "each": each})
            )["failed"],
            0
        );
        let parts = pico
            .prompts()
            .split_off(before)
            .into_iter()
            .filter(|prompt| prompt.starts_with("[in.txt lines 2-2]\n7"));
        assert_eq!(
            parts.map(|part| part.matches('7').count()).sum::<usize>(),
            10_000
        );
    }
}

#[test]
fn images_go_only_to_a_model_that_may_see_them() {
    let folder = Folder::with(&[("a.png", "ABC"), ("b.txt", "text")]);
    for (show, sees) in [
        (json!({"/api/show": {"capabilities": ["vision"]}}), true),
        (json!({"/api/show": {}}), true),
        (json!({}), true),
        (json!({"/api/show": {"capabilities": ["tools"]}}), false),
    ] {
        let pico = Pico::routes(with(
            &show,
            json!({"/v1/chat/completions": chat_reply("ok")}),
        ));
        let result = pico.bridge().workspace(&folder).start().call(
            "pico_map",
            json!({"prompt": "q", "files": ["."], "model": "m"}),
        );
        assert_eq!(
            pico.seen()
                .iter()
                .any(|seen| seen.body.to_string().contains("data:image/png;base64,QUJD")),
            sees
        );
        assert_eq!(
            pluck(&result["skipped"], "reason"),
            if sees {
                json!([])
            } else {
                json!(["no vision"])
            }
        );
    }
}

#[test]
fn a_repeat_keeps_good_rows_and_redoes_the_rest() {
    let pico = shouting();
    let folder = Folder::with(&[("in.txt", "a\nbad\nc\nc\nd\n")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let result = bridge.call("pico_map", lines_to_file());
    assert_eq!(
        (counts(&result), result.get("rows"), &result["output"]),
        (json!([5, 4, 1, 0]), None, &json!("rows.jsonl"))
    );

    folder.write("in.txt", "new\na\nb\nc\nc\nc\ne\n");
    folder.write("rows.jsonl", folder.read("rows.jsonl") + r#"{"path":"in.t"#);
    assert_eq!(
        counts(&bridge.call("pico_map", lines_to_file())),
        json!([7, 7, 0, 3])
    );
    assert_eq!(
        pico.prompts()[4..],
        ["new", "b", "e"].map(|line| format!("Shout.\n\n{line}"))
    );
    assert_eq!(
        pluck(&folder.rows("rows.jsonl"), "answer"),
        json!(["NEW", "A", "B", "C", "C", "C", "E"])
    );
    assert_eq!(
        pluck(&folder.rows("rows.jsonl"), "line"),
        json!([1, 2, 3, 4, 5, 6, 7])
    );
}

/// `rows-v1.jsonl` stands for users' files. Never regenerate it.
#[test]
fn a_file_of_format_1_resumes_even_as_an_editor_saves_it() {
    let stored = include_str!("../data/rows-v1.jsonl");
    let arguments = with(
        &lines_to_file(),
        json!({"system": "S", "model": "m", "temperature": 0.5, "max_tokens": 9, "json_schema": {"type": "string", "minLength": 1}}),
    );
    for saved in [
        stored.to_owned(),
        format!("\u{FEFF}{}\r\n", stored.replace('\n', "\r\n")),
        stored.trim_end().to_owned(),
    ] {
        let pico = Pico::saying("\"new\"");
        let folder = Folder::with(&[("in.txt", "a\nbad\n日本語\n"), ("rows.jsonl", &saved)]);
        assert_eq!(
            counts(
                &pico
                    .bridge()
                    .workspace(&folder)
                    .start()
                    .call("pico_map", arguments.clone())
            ),
            json!([3, 3, 0, 2])
        );
        assert_eq!(
            pluck(&folder.rows("rows.jsonl"), "json"),
            json!(["a", "new", "日本語"])
        );
    }
}

#[test]
fn another_file_is_replaced_only_with_overwrite_and_only_by_a_row() {
    let folder = Folder::with(&[("in.txt", "a\n")]);
    let mut bridge = shouting().bridge().workspace(&folder).start();
    bridge.call(
        "pico_map",
        with(&lines_to_file(), json!({"prompt": "Another."})),
    );
    let theirs = folder.read("rows.jsonl");
    let newer = theirs.replace("\"format_version\":1", "\"format_version\":2");
    let overwriting = with(&lines_to_file(), json!({"overwrite": true}));
    for (content, why) in [
        (theirs.as_str(), "different request"),
        (&newer, "this version"),
        ("my notes", "not a pico_map"),
        ("{\"a\": 1}\n", "not a pico_map"),
    ] {
        folder.write("rows.jsonl", content);
        assert_fails(
            &bridge.call("pico_map", lines_to_file()),
            "output_exists",
            why,
        );
        assert_eq!(
            Setup::at(&unused_url())
                .workspace(&folder)
                .start()
                .call("pico_map", overwriting.clone())["kind"],
            "connection_failed"
        );
        assert_eq!(folder.read("rows.jsonl"), content);
        assert_eq!(
            counts(&bridge.call("pico_map", overwriting.clone())),
            json!([1, 1, 0, 0])
        );
        assert_eq!(pluck(&folder.rows("rows.jsonl"), "answer"), json!(["A"]));
    }
}

#[test]
fn after_a_kill_no_finished_row_is_lost_or_repeated() {
    let pico = Pico::manual();
    let folder = Folder::with(&[("in.txt", "a\nb\nc\nd\n")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    bridge.send(&call_message(1, "pico_map", lines_to_file()));
    (0..2).for_each(|_| pico.next().say("before"));
    let _third = pico.next();

    let again = shouting();
    let mut other = again.bridge().workspace(&folder).start();
    assert_eq!(
        other.call("pico_map", lines_to_file())["kind"],
        "output_locked"
    );
    assert_eq!(
        other.call(
            "pico_ask",
            json!({"prompt": "q", "output": "rows.jsonl", "overwrite": true})
        )["kind"],
        "output_locked"
    );
    drop(bridge);
    assert_eq!(
        (
            counts(&other.call("pico_map", lines_to_file())),
            again.count()
        ),
        (json!([4, 4, 0, 2]), 2)
    );
    assert_eq!(
        pluck(&folder.rows("rows.jsonl"), "answer"),
        json!(["before", "before", "C", "D"])
    );
}

#[test]
fn a_map_fills_the_permits_and_a_short_call_goes_next() {
    let pico = Pico::manual();
    let folder = Folder::with(&[("in.txt", "1\n2\n3\n4\n5\n")]);
    let mut bridge = pico.bridge().workspace(&folder).permits(3).start();
    bridge.send(&call_message(1, "pico_map", lines_to_file()));
    let mut sent = vec![pico.next(), pico.next(), pico.next()];
    bridge.start_chat(2, "short");
    bridge.ping();
    let echo = |exchange: Exchange| {
        let line = exchange.seen.prompt().lines().last().unwrap().to_owned();
        exchange.say(&line);
    };
    echo(sent.pop().unwrap());
    echo(pico.next());
    assert_eq!(bridge.result(2, CHAT)["answer"], "short");
    (0..2).for_each(|_| echo(pico.next()));
    sent.into_iter().rev().for_each(echo);
    assert_eq!(bridge.result(1, "pico_map")["succeeded"], 5);
    assert_eq!(
        (
            pluck(&folder.rows("rows.jsonl"), "answer"),
            pico.most_at_once()
        ),
        (json!(["1", "2", "3", "4", "5"]), 3)
    );
}

#[test]
fn an_items_timeout_starts_when_it_is_sent_and_a_stuck_server_ends_the_job() {
    let pico = Pico::manual();
    let folder = Folder::with(&[("in.txt", "slow\nwaits\nstuck\nnever\n")]);
    let mut bridge = pico
        .bridge()
        .workspace(&folder)
        .env("PICO_TIMEOUT_MS", "1000")
        .start();
    bridge.send(&call_message(1, "pico_map", lines_to_file()));
    let slow = pico.next();
    (0..3).for_each(|_| assert_eq!(bridge.chat("clock")["kind"], "timeout"));
    slow.say("late");
    pico.next().say("ok");
    let _stuck = pico.next();
    assert_fails(
        &bridge.result(1, "pico_map"),
        "timeout",
        "stopped answering",
    );
    assert_eq!(
        pluck(&folder.rows("rows.jsonl"), "answer"),
        json!([null, "ok", null])
    );
}

#[test]
fn a_fault_that_would_hit_every_item_ends_the_job_at_once() {
    let folder = Folder::with(&[("in.txt", &"line\n".repeat(50))]);
    for (status, body, hint) in [
        (401, "", "PICO_API_KEY"),
        (404, "no model", "pico_list_models"),
        (400, "model 'x' not found", "pico_list_models"),
    ] {
        let pico = Pico::answering(move |_| Reply::text(status, body));
        let error = pico
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_map", lines_to_file());
        assert_eq!(
            (&error["status"], pico.count(), folder.has("rows.jsonl")),
            (&json!(status), 1, false)
        );
        assert_says(&error["hint"], hint);
    }
}

#[test]
fn a_line_that_changes_under_the_job_gets_no_answer_for_its_old_text() {
    let pico = Pico::manual();
    let folder = Folder::with(&[("a", "first\n"), ("b", "old\n")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    bridge.send(&call_message(
        1,
        "pico_map",
        json!({"prompt": "q", "files": ["."], "each": "line"}),
    ));
    let first = pico.next();
    folder.write("b", "new\n");
    first.say("ok");
    assert_fails(
        &bridge.result(1, "pico_map")["rows"][1]["error"],
        "file_read_failed",
        "changed while the job ran",
    );
}
