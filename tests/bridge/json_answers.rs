//! `json_schema`, and what `output` keeps private.

use std::sync::Mutex;

use crate::support::*;

fn asking() -> Value {
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer", "minimum": 1}}, "required": ["n"], "additionalProperties": false});
    json!({"prompt": "Count.", "json_schema": schema})
}

fn in_turn(replies: &'static [&'static str]) -> Pico {
    let replies = Mutex::new(replies.iter().cycle());
    Pico::answering(move |_| Reply::says(replies.lock().unwrap().next().unwrap()))
}

#[test]
fn json_is_asked_for_twice_and_found_wherever_models_put_it() {
    let folder = Folder::new();
    for message in [
        json!({"content": r#"{"n": 2}"#}),
        json!({"content": "Here:\n```json\n{\"n\": 2}\n```\nDone {ok}."}),
        json!({"content": r#"<think>maybe {"n": 1}</think>{"n": 2}"#}),
        json!({"content": r#"I see [two] of them, so {"n": 2}."#}),
        json!({"content": "", "reasoning_content": r#"{"n": 2}"#}),
    ] {
        let pico = Pico::replying(
            json!({"choices": [{"message": with(&message, json!({"role": "assistant"}))}]}),
        );
        let result = pico
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", asking());
        assert_eq!(
            (&result["json"], result.get("answer"), pico.count()),
            (&json!({"n": 2}), None, 1),
            "{message}"
        );
        assert_eq!(
            pico.last().body["response_format"]["json_schema"]["schema"],
            asking()["json_schema"]
        );
        assert!(
            pico.last()
                .prompt()
                .contains(&asking()["json_schema"].to_string())
        );
    }
}

#[test]
fn a_retry_is_told_the_error_and_there_are_at_most_two() {
    let pico = in_turn(&["prose", r#"{"n": 0}"#, r#"{"n": 1}"#]);
    let folder = Folder::new();
    assert_eq!(
        pico.bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", asking())["json"],
        json!({"n": 1})
    );
    assert_says(&pico.prompts()[1].as_str().into(), "not valid JSON");
    assert_says(
        &pico.prompts()[2].as_str().into(),
        "n: the value is less than the minimum of 1",
    );

    let pico = Pico::saying(r#"{"n": 0}"#);
    assert_fails(
        &pico
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", asking()),
        "schema_mismatch",
        "minimum of 1",
    );
    assert_eq!(pico.count(), 3);
}

#[test]
fn a_whole_fragment_of_cut_off_json_is_not_the_answer() {
    let folder = Folder::new();
    for (content, finish_reason) in [
        (r#"{"all": [{"n": 1}, {"n": 2}, {"n"#, "stop"),
        (r#"{"n": 1} and then {"n": 2} and"#, "length"),
    ] {
        let pico = Pico::replying(
            json!({"choices": [{"message": {"role": "a", "content": content}, "finish_reason": finish_reason}]}),
        );
        assert_eq!(
            pico.bridge()
                .workspace(&folder)
                .start()
                .call("pico_ask", asking())["kind"],
            "schema_mismatch"
        );
    }
}

#[test]
fn a_bad_schema_fails_before_any_request_and_none_is_fetched() {
    let pico = Pico::saying("{}");
    let folder = Folder::with(&[("a", "a"), ("schema.json", "{}")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let local = format!("file://{}", folder.path("schema.json"));
    for schema in [
        json!({"type": "text"}),
        json!({"pattern": "("}),
        json!({"$ref": format!("{}/schema", pico.url)}),
        json!({"$ref": local}),
    ] {
        for tool in ["pico_ask", "pico_map"] {
            let result = bridge.call(
                tool,
                json!({"prompt": "q", "files": ["a"], "json_schema": schema, "wait_seconds": 0}),
            );
            assert_fails(&result, "invalid_arguments", "json_schema");
        }
    }
    assert_eq!(pico.count(), 0);
    for circular in [
        json!({"$ref": "#"}),
        json!({"allOf": [{"$ref": "#/$defs/a"}], "$defs": {"a": {"not": {"not": {"$ref": "#"}}}}}),
    ] {
        assert_eq!(
            bridge.call("pico_ask", json!({"prompt": "q", "json_schema": circular}))["json"],
            json!({})
        );
    }
}

#[test]
fn with_output_nothing_of_the_content_or_the_answer_gets_out() {
    let replies: [fn(&Seen) -> Reply; 5] = [
        |_| Reply::says(r#"{"n": 1, "SECRET": 1}"#),
        |seen| Reply::text(500, seen.prompt()),
        |seen| Reply::text(401, seen.prompt()),
        |seen| Reply::text(200, seen.prompt()),
        |_| json!({"choices": [{"message": "SECRET"}]}).into(),
    ];
    for (reply, tool) in replies
        .into_iter()
        .flat_map(|reply| [(reply, "pico_ask"), (reply, "pico_map")])
    {
        let folder = Folder::with(&[("a.txt", "SECRET")]);
        let pico = Pico::answering(reply);
        let mut bridge = pico.bridge().workspace(&folder).start();
        let whole = bridge.call_whole(
            tool,
            with(&asking(), json!({"files": ["a.txt"], "output": "out"})),
        );
        // The call must have got as far as the model, and a failed row must store its cause.
        assert!(pico.sent().contains("SECRET"));
        assert!(
            whole["isError"] == true
                || whole["structuredContent"]["failed"] == 1
                    && folder.read("out").contains("SECRET")
        );
        bridge.stdin = None;
        let everything = format!("{whole}{}", bridge.exit().1);
        assert!(!everything.contains("SECRET"), "{everything}");
    }
}

#[test]
fn the_key_is_redacted_in_what_is_written() {
    let folder = Folder::with(&[("a.txt", "a")]);
    let mut bridge = Pico::saying(r#"{"hunter2": "hunter2"}"#)
        .bridge()
        .workspace(&folder)
        .env("PICO_API_KEY", "hunter2")
        .start();
    bridge.call(
        "pico_ask",
        json!({"prompt": "q", "json_schema": {}, "output": "a.json"}),
    );
    bridge.call(
        "pico_map",
        json!({"prompt": "q", "files": ["a.txt"], "output": "rows"}),
    );
    assert_eq!(
        folder.read("a.json"),
        "{\n  \"[Redacted]\": \"[Redacted]\"\n}\n"
    );
    assert_eq!(
        folder.rows("rows")[0]["answer"],
        r#"{"[Redacted]": "[Redacted]"}"#
    );
}

#[test]
fn formats_wrappers_and_stray_brackets_do_not_let_a_wrong_answer_pass() {
    let folder = Folder::new();
    let list = json!({"type": "array", "items": {"type": "integer"}});
    let wrapped = json!({"type": "json_schema", "json_schema": {"name": "n", "schema": asking()["json_schema"]}});
    for (schema, reply, expected) in [
        (
            json!({"type": "string", "format": "date"}),
            r#""next Friday""#,
            None,
        ),
        (
            json!({"type": "string", "format": "date"}),
            r#""2026-02-28""#,
            Some(json!("2026-02-28")),
        ),
        (wrapped.clone(), r#"{"n": 0}"#, None),
        (
            wrapped,
            r#"For x in [0, 1) it is {"n": 1}"#,
            Some(json!({"n": 1})),
        ),
        (list.clone(), r#"As noted [3], the list is [1, "2"]"#, None),
        (
            list.clone(),
            "The list is [1, 2], as noted in [3].",
            Some(json!([1, 2])),
        ),
        (list, "Either [1, 2] or [3, 4].", None),
    ] {
        let result = Pico::saying(reply)
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", json!({"prompt": "q", "json_schema": schema}));
        assert_eq!(
            (result.get("json"), result["kind"] == "schema_mismatch"),
            (expected.as_ref(), expected.is_none()),
            "{reply}"
        );
    }
}

/// Without a bound, each level doubles the work, and this would never end.
#[test]
fn a_deep_wrong_answer_to_a_recursive_schema_is_refused() {
    let branch = |op| json!({"type": "object", "properties": {"args": {"type": "array", "items": {"$ref": "#"}}, "op": {"const": op}}});
    let value = (0..50)
        .fold(json!("x"), |inner, _| json!({"args": [inner], "op": "and"}))
        .to_string();
    let pico = Pico::answering(move |_| Reply::says(&value));
    let folder = Folder::new();
    let arguments = json!({"prompt": "q", "json_schema": {"anyOf": [branch("and"), branch("or"), {"type": "boolean"}]}});
    assert_eq!(
        pico.bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", arguments)["kind"],
        "schema_mismatch"
    );
}
