//! Labelling a large table: samples, duplicates, examples, review, corrections and fair scores.

use crate::support::*;

fn tickets(count: usize) -> Folder {
    Folder::with(&[(
        "in.csv",
        &(0..count).fold("text\n".to_owned(), |table, number| {
            table + &format!("ticket {number}\n")
        }),
    )])
}

fn labelling(more: Value) -> Value {
    let schema = json!({"type": "object", "properties": {"kind": {"enum": ["bug", "request"]}}, "required": ["kind"]});
    with(
        &json!({"prompt": "Label it.", "files": ["in.csv"], "each": "row", "json_schema": schema}),
        more,
    )
}

fn number_in(seen: &Seen) -> usize {
    seen.prompt()
        .rsplit("ticket ")
        .next()
        .unwrap()
        .trim()
        .parse()
        .unwrap()
}

/// It is the less sure the higher a ticket's number is, while its punctuation says the opposite.
fn doubting() -> Pico {
    Pico::answering(|seen| {
        let doubt = -(number_in(seen) as f64) / 10.0;
        let tokens = [
            ("{\"kind", -9.0 - doubt * 2.0),
            ("\": \"", 0.0),
            ("bug", doubt),
            ("\"}", 0.0),
        ];
        let mut reply = chat_reply(r#"{"kind": "bug"}"#);
        if seen.body["logprobs"] == true {
            reply["choices"][0]["logprobs"] = json!({"content": tokens.map(|(token, logprob)| json!({"token": token, "logprob": logprob}))});
        }
        reply.into()
    })
}

#[test]
fn a_sample_is_spread_and_a_larger_one_and_the_full_run_keep_its_rows() {
    let pico = doubting();
    let folder = tickets(200);
    let mut bridge = pico.bridge().workspace(&folder).permits(4).start();
    let first = bridge.call(
        "pico_map",
        labelling(json!({"sample": 20, "output": "rows"})),
    );
    let quarters: std::collections::HashSet<_> = pico
        .seen()
        .iter()
        .map(|seen| number_in(seen) / 50)
        .collect();
    assert_eq!(
        json!([first["total"], first["sampled_from"], quarters.len()]),
        json!([20, 200, 4])
    );
    assert_eq!(
        bridge.call(
            "pico_map",
            labelling(json!({"sample": 50, "output": "rows"}))
        )["resumed"],
        20
    );
    assert_eq!(
        json!([
            bridge.call("pico_map", labelling(json!({"output": "rows"})))["resumed"],
            pico.count()
        ]),
        json!([50, 200])
    );
}

#[test]
fn duplicates_are_asked_once_and_get_their_own_places() {
    let pico = Pico::answering(|seen| Reply::says(seen.prompt().lines().last().unwrap()));
    let folder = Folder::with(&[(
        "in",
        &"the first of two lines\nthe second of two lines\n".repeat(20),
    )]);
    let mut bridge = pico.bridge().workspace(&folder).permits(4).start();
    let lines = json!({"prompt": "Q", "files": ["in"], "each": "line", "evidence": true});
    let result = bridge.call("pico_map", lines.clone());
    assert_eq!(
        json!([result["succeeded"], result["reused"], pico.count()]),
        json!([40, 38, 2])
    );
    let last = &result["rows"][39];
    assert_eq!(
        json!([last["answer"], last["line"], last["evidence"][0]["line"]]),
        json!(["the second of two lines", 40, 40])
    );
    assert_eq!(
        bridge.call("pico_map", with(&lines, json!({"temperature": 0.7})))["reused"],
        Value::Null
    );
}

#[test]
fn an_item_is_shown_its_nearest_examples_and_is_done_again_when_they_change() {
    let pico = Pico::saying(r#"{"kind": "bug"}"#);
    let folder = Folder::with(&[(
        "in.csv",
        "text,kind\nthe printer crashes,bug\nadd a dark theme,request\n",
    )]);
    let others: String = (0..20)
        .map(|number| format!("x,wish number {number},request\n"))
        .collect();
    folder.write(
        "examples.csv",
        format!("note,text,kind\nx,add a dark theme,Request\nx,the printers crash,bug\n{others}"),
    );
    let mut bridge = pico.bridge().workspace(&folder).start();
    let map = labelling(
        json!({"examples": "examples.csv", "columns": ["text"], "output": "rows", "review": 1}),
    );
    let result = bridge.call("pico_map", map.clone());
    assert_eq!(
        json!([
            result["reused"],
            pico.count(),
            result["review"][0]["confidence"]
        ]),
        json!([1, 1, 0.1667])
    );
    let messages = pluck(&pico.last().body["messages"], "content");
    assert!(messages[0].as_str().unwrap().starts_with("Label it."));
    assert_eq!(
        messages.as_array().unwrap()[11..],
        [
            "text: the printers crash",
            r#"{"kind":"bug"}"#,
            "text: the printer crashes"
        ]
    );

    assert_eq!(bridge.call("pico_map", map.clone())["resumed"], 2);
    folder.write(
        "examples.csv",
        folder
            .read("examples.csv")
            .replace("crash,bug", "crash,request"),
    );
    assert_says(
        &bridge.call("pico_map", map)["warnings"],
        "their examples changed",
    );

    bridge.call(
        "pico_map",
        labelling(json!({"examples": "examples.csv", "expected": "kind"})),
    );
    assert_eq!(
        pico.last().body.to_string().matches("dark theme").count(),
        1
    );
}

#[test]
fn a_wrong_example_is_refused_with_its_row_and_a_private_one_needs_a_private_output() {
    let pico = doubting();
    let folder = tickets(1);
    folder.write("hr/examples.csv", "text,kind\na,bug\nb,SECRET\n");
    folder.write("examples.csv", "text,kind\na,bug\nb,complaint\n");
    let mut bridge = pico
        .bridge()
        .workspace(&folder)
        .env("PICO_PRIVATE", &folder.path("hr"))
        .start();
    let mut map = |more| bridge.call("pico_map", labelling(more));
    assert_fails(
        &map(json!({"examples": "examples.csv"})),
        "invalid_arguments",
        "row 3",
    );
    assert_fails(
        &map(json!({"examples": "absent.csv"})),
        "invalid_arguments",
        "examples",
    );
    assert_fails(
        &map(json!({"examples": "hr/examples.csv"})),
        "private_input",
        "hr/examples.csv",
    );
    assert_fails(
        &map(json!({"review": 1, "output": "hr/rows"})),
        "private_input",
        "review",
    );
    assert!(
        !map(json!({"examples": "hr/examples.csv", "output": "hr/rows"}))
            .to_string()
            .contains("SECRET")
    );
    assert_eq!(pico.count(), 0);
}

#[test]
fn review_moves_on_past_corrections_which_last_and_leave_the_scores_alone() {
    let pico = doubting();
    let folder = Folder::with(&[(
        "in.csv",
        "text,kind\nticket 1,bug\nticket 9,request\nticket 5,bug\n",
    )]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let map =
        labelling(json!({"review": 1, "expected": "kind", "table": "out.csv", "output": "rows"}));
    let least_sure = bridge.call("pico_map", map.clone())["review"][0].take();
    assert_eq!(
        least_sure,
        json!({"path": "in.csv", "row": 3, "text": "text: ticket 9", "json": {"kind": "bug"}, "confidence": 0.4066})
    );

    let corrected = with(&least_sure, json!({"json": {"kind": "request"}}));
    let before = folder.read("rows");
    for bad in [
        json!({"row": 99}),
        json!({"json": {"kind": "other"}}),
        json!({"path": "other.csv"}),
        json!({"answer": "bug"}),
    ] {
        let result = bridge.call(
            "pico_map",
            with(
                &map,
                json!({"corrections": [corrected, with(&corrected, bad)]}),
            ),
        );
        assert_fails(&result, "invalid_arguments", "corrections.1");
    }
    assert_eq!(folder.read("rows"), before);

    for more in [json!({"corrections": [corrected]}), json!({})] {
        let result = bridge.call("pico_map", with(&map, more));
        assert_eq!(
            json!([
                result["counts"]["kind"],
                result["review"][0]["row"],
                result["scores"][0]["correct"]
            ]),
            json!([{"bug": 2, "request": 1}, 4, 2])
        );
        assert_eq!(
            result["scores"][0]["mistakes"],
            json!([{"expected": "request", "got": "bug", "count": 1}])
        );
    }
    assert!(
        folder
            .read("out.csv")
            .contains("ticket 9,request,request,false,,true")
            && pico.count() == 3
    );
}

#[test]
fn an_engine_that_rejects_logprobs_is_asked_without() {
    for refusal in ["unknown field: logprobs", "bad request"] {
        let pico = Pico::answering(move |seen| match seen.body.get("logprobs") {
            Some(_) => Reply::json(400, &json!({"error": refusal})),
            None => Reply::says(r#"{"kind": "bug"}"#),
        });
        let result = pico
            .bridge()
            .workspace(&tickets(3))
            .start()
            .call("pico_map", labelling(json!({"review": 1})));
        assert_eq!(
            json!([result["succeeded"], result["review"], pico.count()]),
            json!([3, [], 4])
        );
        assert_says(&result["warnings"], "no examples: 3");
        assert!(pico.last().body["response_format"].is_object());
    }
}

#[test]
fn expand_gives_a_line_for_each_element() {
    let folder = Folder::with(&[("in/a", "first"), ("in/b", "second")]);
    let pico = Pico::answering(|seen| {
        let lines = if seen.prompt().contains("first") {
            json!([{"name": "rope", "price": 4.5}, {"name": "oar"}])
        } else {
            json!([])
        };
        Reply::says(&json!({"name": "Bill", "lines": lines}).to_string())
    });
    let schema = json!({"properties": {"name": {}, "lines": {"type": "array", "items": {"properties": {"name": {}, "price": {}}}}}});
    let map = json!({"prompt": "Q", "files": ["in"], "json_schema": schema, "table": "out.csv"});
    let mut bridge = pico.bridge().workspace(&folder).start();
    assert_fails(
        &bridge.call("pico_map", with(&map, json!({"expand": "name"}))),
        "invalid_arguments",
        "array",
    );
    bridge.call("pico_map", with(&map, json!({"expand": "lines"})));
    assert_eq!(
        folder.read("out.csv"),
        "\u{FEFF}path,name,lines.name,price\r\nin/a,Bill,rope,4.5\r\nin/a,Bill,oar,\r\nin/b,Bill,,\r\n"
    );
}

#[test]
fn a_blank_is_unscored_unless_null_is_allowed_and_free_text_stays_out_of_a_sealed_result() {
    let folder = Folder::with(&[("in.csv", "text,kind\na,\nb,SECRET\n")]);
    let pico = Pico::answering(|seen| {
        Reply::says(if seen.prompt().ends_with('a') {
            r#"{"kind": null}"#
        } else {
            r#"{"kind": "MADE UP"}"#
        })
    });
    let mut bridge = pico.bridge().workspace(&folder).start();
    let open = json!({"properties": {"kind": {"anyOf": [{"enum": ["bug"]}, {"type": ["string", "null"]}]}}});
    let mut map = |more| {
        bridge.call(
            "pico_map",
            with(
                &labelling(json!({"expected": "kind", "json_schema": open})),
                more,
            ),
        )
    };
    let score = map(json!({"json_schema": {"type": "object"}}))["scores"][0].take();
    assert_eq!(
        json!([
            score["total"],
            score["unscored"],
            score["mistakes"][0]["got"]
        ]),
        json!([1, 1, "MADE UP"])
    );
    let result = map(json!({"table": "out.csv"}));
    assert_eq!(
        json!([result["scores"][0]["correct"], result["counts"]["kind"]]),
        json!([1, {"null": 1, "(other)": 1}])
    );
    assert!(!result.to_string().contains("SECRET") && !result.to_string().contains("MADE UP"));
}
