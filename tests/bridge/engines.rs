//! What real engines do: their contexts, their errors, their outages and their reasoning.

use std::{
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::{Duration, Instant},
};

use crate::support::*;

fn prose(bytes: usize) -> String {
    (0..bytes / 50)
        .map(|line| format!("the river runs past the old mill to the sea {line:05}\n"))
        .collect()
}

fn lines(count: usize) -> Folder {
    Folder::with(&[(
        "in",
        &(0..count)
            .map(|line| format!("item{line}\n"))
            .collect::<String>(),
    )])
}

fn ask() -> Value {
    json!({"prompt": "Sum it up.", "files": ["in"], "model": "m"})
}

fn each_line() -> Value {
    with(&ask(), json!({"each": "line"}))
}

fn counted(text: &str, prompt_tokens: usize) -> Reply {
    with(
        &chat_reply(text),
        json!({"usage": {"prompt_tokens": prompt_tokens}}),
    )
    .into()
}

/// Gives `reply` to the requests whose numbers, from 0, are in `range`.
fn failing(range: std::ops::Range<usize>, reply: fn() -> Reply) -> Pico {
    let count = AtomicUsize::new(0);
    Pico::answering(move |_| {
        if range.contains(&count.fetch_add(1, SeqCst)) {
            reply()
        } else {
            Reply::says("ok")
        }
    })
}

fn loaded_contexts(tokens: u64) -> [(Value, &'static str); 4] {
    let instance = json!({"id": "m", "config": {"context_length": tokens}});
    let router = json!({"role": "router", "default_generation_settings": {"n_ctx": 0}});
    [
        (
            json!({"/api/ps": {"models": [{"name": "m:latest", "context_length": tokens}]}}),
            "Ollama",
        ),
        (
            json!({"/props": {"default_generation_settings": {"n_ctx": tokens}}}),
            "llama-server",
        ),
        (
            json!({"/props": router, "/props?model=m&autoload=false": {"default_generation_settings": {"n_ctx": tokens}}}),
            "llama-server",
        ),
        (
            json!({"/api/v1/models": {"models": [{"key": "m", "loaded_instances": [instance]}]}}),
            "LM Studio",
        ),
    ]
}

#[test]
fn the_loaded_context_is_used_unless_a_smaller_one_is_configured_and_doctor_says_which() {
    let folder = Folder::with(&[("in", &prose(20_000))]);
    for (routes, name) in loaded_contexts(32_768) {
        let pico = Pico::engine(
            with(&routes, json!({"/v1/models": {"data": [{"id": "m"}]}})),
            |_| Reply::says("ok"),
        );
        let mut bridge = pico.bridge().workspace(&folder).start();
        assert_eq!(bridge.call("pico_ask", ask())["requests"], 1, "{name}");
        assert!(
            bridge.call("pico_ask", with(&ask(), json!({"context_tokens": 4096})))["requests"]
                .as_u64()
                > Some(3)
        );
        assert_eq!(
            pico.seen()
                .iter()
                .filter(|seen| seen.path == CHAT_PATH)
                .find_map(|seen| seen.body.get("tool_choice").cloned()),
            None
        );
        let report =
            String::from_utf8(pico.bridge().run(&["doctor", "--model", "m"]).stdout).unwrap();
        assert!(
            report.contains(&format!("32768 tokens, as loaded in {name}")),
            "{report}"
        );
    }
}

#[test]
fn an_engine_that_needs_a_model_gets_its_only_one_or_an_error_that_names_the_setting() {
    let needs_model = |seen: &Seen| {
        seen.body["model"]
            .as_str()
            .map_or(Reply::text(400, "model is required"), Reply::says)
    };
    let one = json!({"data": [{"id": "a"}]});
    let two = json!({"data": [{"id": "a"}, {"id": "b"}]});
    for (routes, answer) in [
        (json!({"/v1/models": one}), Some("a")),
        (
            json!({"/v1/models": two, "/api/ps": {"models": [{"name": "b"}]}}),
            Some("b"),
        ),
        (json!({"/v1/models": two, "/api/ps": {"models": []}}), None),
        (json!({"/v1/models": two}), None),
    ] {
        let result = Pico::engine(routes, needs_model)
            .bridge()
            .workspace(&Folder::new())
            .start()
            .call("pico_ask", json!({"prompt": "q"}));
        match answer {
            Some(answer) => assert_eq!(result["answer"], answer),
            None => assert_fails(&result, "invalid_configuration", "PICO_MODEL"),
        }
    }
}

/// Every line must have been in a request that the engine read whole.
fn assert_reads_it_all(overflow: fn(usize, usize) -> Reply, context: usize) {
    let text = prose(40_000);
    let is_too_long = move |seen: &Seen| seen.prompt().len() / 3 > context;
    let pico = Pico::answering(move |seen| {
        if is_too_long(seen) {
            overflow(seen.prompt().len() / 3, context)
        } else {
            counted("ok", seen.prompt().len() / 3)
        }
    });
    let result = pico
        .bridge()
        .workspace(&Folder::with(&[("in", &text)]))
        .start()
        .call("pico_ask", with(&ask(), json!({"context_tokens": 16_000})));
    assert_eq!(result["answer"], "ok", "{result}");
    let read: String = pico
        .seen()
        .iter()
        .filter(|seen| !is_too_long(seen) && seen.body["max_tokens"] != 1)
        .map(Seen::prompt)
        .collect();
    assert_eq!(text.lines().find(|line| !read.contains(line)), None);
}

#[test]
fn every_way_of_overflowing_is_noticed_at_any_size() {
    for context in [1800, 4096] {
        assert_reads_it_all(|_, context| counted("ok", context / 2 + 2), context);
        assert_reads_it_all(|_, context| counted("ok", context), context);
        assert_reads_it_all(|tokens, _| counted("", tokens), context);
        assert_reads_it_all(
            |tokens, context| {
                Reply::text(
                    400,
                    format!(
                        "The input has {tokens} tokens, but the context length only supports {context}."
                    ),
                )
            },
            context,
        );
        assert_reads_it_all(
            |_, _| Reply::text(500, "input is too large to process"),
            context,
        );
        assert_reads_it_all(
            |_, _| json!({"error": "Prompt exceeds the maximum length"}).into(),
            context,
        );
    }
}

#[test]
fn an_error_that_only_sounds_like_an_overflow_shrinks_no_other_item() {
    let folder = Folder::new();
    (0..8).for_each(|index| {
        drop(folder.write(
            &format!("in/{index}"),
            format!("file{index}\n{}", prose(3000)),
        ))
    });
    for (status, wording) in [
        (500, "The request took too long."),
        (500, "context deadline exceeded"),
        (400, "bad text near 'context length'"),
    ] {
        let pico = Pico::answering(move |seen| {
            if seen.prompt().contains("file2") {
                Reply::text(status, wording)
            } else {
                Reply::says("ok")
            }
        });
        let result = pico
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_map", ask());
        assert_eq!(
            json!([
                result["succeeded"],
                result["failed"],
                result["rows"][7].get("warnings")
            ]),
            json!([7, 1, null]),
            "{wording}"
        );
    }
}

#[test]
fn parts_grow_to_fill_the_context_from_usage_or_from_one_counted_sample() {
    let folder = Folder::with(&[(
        "in",
        &"the river runs past the old mill and on to the sea\n".repeat(3500),
    )]);
    let requests = |pico: Pico| {
        pico.bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", ask())["requests"]
            .as_u64()
            .unwrap()
    };
    let cautious = requests(Pico::saying("ok"));
    let with_usage = requests(Pico::answering(|seen| {
        counted("ok", seen.prompt().len() * 10 / 44)
    }));
    let pico_routes = json!({"/api/version": {"name": "Pico AI Server"}, "/v1/responses": {"output": [], "usage": {"input_tokens": 480}}});
    let with_sample = requests(Pico::engine(pico_routes, |_| Reply::says("ok")));
    let with_tokenizer = requests(Pico::engine(
        json!({"/tokenize": {"tokens": vec![0; 455]}}),
        |_| Reply::says("ok"),
    ));
    assert!(
        cautious > 24 && with_usage.max(with_sample).max(with_tokenizer) <= 20,
        "{cautious} {with_usage} {with_sample} {with_tokenizer}"
    );
}

#[test]
fn an_outage_is_waited_out_and_shows_in_the_progress() {
    let replies: [fn() -> Reply; 4] = [
        || Reply::text(503, ""),
        || Reply::text(502, ""),
        || Reply::text(429, ""),
        || Reply::text(Reply::HANG_UP, ""),
    ];
    for reply in replies {
        let pico = failing(2..4, reply);
        let folder = lines(5);
        assert_eq!(
            (
                &pico
                    .bridge()
                    .workspace(&folder)
                    .start()
                    .call("pico_map", each_line())["succeeded"],
                pico.count()
            ),
            (&json!(5), 7)
        );
    }
    let pico = failing(1..usize::MAX, || Reply::text(503, ""));
    let folder = lines(2);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let job = json!({"job": bridge.call("pico_map", with(&each_line(), json!({"wait_seconds": 0})))["job"], "wait_seconds": 0});
    eventually("the wait is shown", || {
        bridge
            .call("pico_job", job.clone())
            .get("waiting")
            .is_some()
    });
    let running = bridge.call("pico_job", job);
    assert_says(&running["waiting"], "after HTTP 503");
    assert!(running["eta_seconds"].is_u64());
}

#[test]
fn retry_after_is_honoured_and_patience_has_an_end() {
    let folder = lines(1);
    let start = Instant::now();
    let pico = failing(0..1, || Reply {
        headers: "retry-after: 1\r\n".into(),
        ..Reply::text(429, "")
    });
    assert_eq!(
        pico.bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", ask())["answer"],
        "ok"
    );
    assert!(start.elapsed() >= Duration::from_secs(1));

    let mut bridge = failing(0..usize::MAX, || Reply::text(503, ""))
        .bridge()
        .workspace(&folder)
        .env("PICO_RETRY_SECONDS", "1")
        .start();
    let error = bridge.call("pico_map", each_line());
    assert_eq!(error["status"], 503);
    assert_says(&error["hint"], "PICO_RETRY_SECONDS");
}

#[test]
fn items_that_keep_failing_stop_the_map_and_a_repeat_gets_past_bad_ones() {
    let broken = failing(3..usize::MAX, || Reply::text(400, "the runner has stopped"));
    let folder = lines(500);
    let error = broken
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_map", each_line());
    assert_eq!(
        (&error["body"], broken.count()),
        (&json!("the runner has stopped"), 3 + 12 + 1)
    );

    let folder = Folder::with(&[(
        "in",
        &((0..15).map(|n| format!("{n} bad\n")).collect::<String>() + "good\n"),
    )]);
    let picky = Pico::answering(|seen| {
        if seen.prompt().ends_with("bad") {
            Reply::text(400, "no")
        } else {
            Reply::says("ok")
        }
    });
    let mut bridge = picky.bridge().workspace(&folder).start();
    let stored = with(&each_line(), json!({"output": "rows"}));
    assert_says(
        &bridge.call("pico_map", stored.clone())["hint"],
        "12 items in a row",
    );
    assert_eq!(bridge.call("pico_map", stored)["succeeded"], 1);
}

#[test]
fn a_404_for_a_listed_model_fails_only_its_row() {
    let fault = |seen: &Seen| {
        if seen.prompt().ends_with("item1") {
            Reply::text(404, "'Model' has no cache")
        } else {
            Reply::says("ok")
        }
    };
    let pico = Pico::engine(json!({"/v1/models": {"data": [{"id": "m"}]}}), fault);
    let result = pico
        .bridge()
        .workspace(&lines(3))
        .start()
        .call("pico_map", each_line());
    assert_eq!(pluck(&result["rows"], "answer"), json!(["ok", null, "ok"]));
}

#[test]
fn a_repeated_ask_pays_only_for_the_parts_that_had_no_notes() {
    let pico = failing(6..7, || Reply::text(401, ""));
    let folder = Folder::with(&[("in", &prose(50_000))]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    assert_eq!(bridge.call("pico_ask", ask())["status"], 401);
    let repeated = bridge.call("pico_ask", ask());
    let afresh = bridge.call("pico_ask", ask());
    assert_eq!(
        repeated["requests"].as_u64().unwrap() + 6,
        afresh["requests"]
    );
    let rest = pico.prompts()[7..][..repeated["requests"].as_u64().unwrap() as usize].concat();
    assert!(
        prose(50_000)
            .lines()
            .all(|line| rest.contains(line) != pico.prompts()[..6].concat().contains(line))
    );
}

#[test]
fn a_refused_field_is_left_out_for_the_rest_of_the_job() {
    for (field, wording) in [
        ("response_format", "response_format.type must be text"),
        ("response_format", "no grammars here"),
        ("tool_choice", "tool_choice needs tools"),
    ] {
        let pico = Pico::answering(move |seen| {
            if seen.body.get(field).is_some() {
                Reply::text(400, wording)
            } else {
                Reply::says("{}")
            }
        });
        let result = pico.bridge().workspace(&lines(4)).start().call(
            "pico_map",
            with(&each_line(), json!({"json_schema": {"type": "object"}})),
        );
        assert_eq!(
            (&result["succeeded"], pico.count()),
            (&json!(4), 5),
            "{wording}"
        );
    }
}

#[test]
fn reasoning_is_stripped_in_each_notation_but_a_quoted_tag_stays() {
    let folder = Folder::with(&[("in", "text"), ("tagged", "a stray </think> tag")]);
    let answer = |content: Value, file: &str| {
        let pico = Pico::replying(json!({"choices": [{"message": {"content": content}}]}));
        pico.bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", json!({"prompt": "q", "files": [file]}))["answer"]
            .take()
    };
    for content in [
        json!("<think>hm</think>\n\nParis"),
        json!("hm\n</think>\nParis"),
        json!("[THINK]hm[/THINK]Paris"),
        json!("<thinking>hm</thinking><answer>Paris</answer>"),
        json!("<|channel>thought\nhm\n<channel|>Paris"),
        json!(
            "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>Paris<|return|>"
        ),
        json!([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Paris"}]),
    ] {
        assert_eq!(answer(content.clone(), "in"), "Paris", "{content}");
    }
    assert_eq!(
        answer(json!("It has a </think> tag."), "tagged"),
        "It has a </think> tag."
    );
    assert_eq!(answer(json!("hm\n</think>\nYes."), "tagged"), "Yes.");
}

#[test]
fn a_reply_with_no_answer_is_asked_for_once_more_without_reasoning() {
    let folder = lines(1);
    let is_off = |seen: &Seen| {
        seen.body["reasoning_effort"] == "none"
            && seen.body["chat_template_kwargs"]["enable_thinking"] == false
    };
    let pico = Pico::answering(move |seen| {
        Reply::says(if is_off(seen) {
            "Paris"
        } else {
            "<think>Rouen, or"
        })
    });
    let mut bridge = pico.bridge().workspace(&folder).start();
    for (more, requests) in [(json!({}), 2), (json!({"think": false}), 1)] {
        let result = bridge.call("pico_ask", with(&ask(), more));
        assert_eq!(
            json!([result["answer"], result["requests"]]),
            json!(["Paris", requests])
        );
    }
    for (content, cause) in [("<think>hm</think>", "only reasoning"), (" ", "nothing")] {
        let pico = Pico::saying(content);
        assert_fails(
            &pico
                .bridge()
                .workspace(&folder)
                .start()
                .call("pico_ask", ask()),
            "no_answer",
            cause,
        );
        assert_eq!(pico.count(), 2);
    }
}

#[test]
fn arguments_sent_as_strings_or_null_are_read_as_they_were_meant() {
    let pico = Pico::saying("[1]");
    let folder = lines(1);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let loose = json!({"prompt": "5", "files": "in", "max_tokens": "9", "overwrite": "true", "json_schema": r#"{"type": "array"}"#, "system": null});
    assert_eq!(
        (
            &bridge.call("pico_ask", loose)["json"],
            &pico.last().body["max_tokens"]
        ),
        (&json!([1]), &json!(9))
    );
    assert_fails(
        &bridge.call("pico_ask", json!({"prompt": "q", "max_tokens": "plenty"})),
        "invalid_arguments",
        "max_tokens",
    );
    assert_fails(
        &bridge.call(CHAT, json!({"prompt": "q", "max_tokens": "9"})),
        "invalid_arguments",
        "max_tokens",
    );
}

#[test]
fn an_answer_that_the_engine_broke_off_is_not_whole() {
    let aborted = json!({"choices": [{"message": {"content": "12"}, "finish_reason": null}], "usage": {"prompt_tokens": 0}});
    let folder = lines(1);
    let mut bridge = Pico::replying(aborted).bridge().workspace(&folder).start();
    assert_fails(
        &bridge.call("pico_ask", ask()),
        "no_answer",
        "broke the answer off",
    );
    let with_schema = with(&ask(), json!({"json_schema": {"type": "integer"}}));
    assert_fails(
        &bridge.call("pico_ask", with_schema),
        "schema_mismatch",
        "broke it off",
    );
}

#[test]
fn a_context_that_shrinks_in_the_middle_of_a_map_cuts_nothing() {
    let answered = AtomicUsize::new(0);
    let pico = Pico::answering(move |seen| {
        let context = if answered.load(SeqCst) < 2 {
            32_768
        } else {
            2048
        };
        match seen.path.as_str() {
            "/api/ps" => json!({"models": [{"name": "m", "context_length": context}]}).into(),
            CHAT_PATH => {
                let tokens = seen.prompt().len() / 4;
                let is_cut = answered.fetch_add(1, SeqCst) >= 1 && tokens >= 2048;
                if is_cut {
                    counted("cut", 1024)
                } else {
                    counted("whole", tokens)
                }
            }
            _ => Reply::text(404, ""),
        }
    })
    .on_every_route();
    let folder = Folder::with(&[("in/a", &prose(20_000)), ("in/b", &prose(20_050))]);
    let result = pico
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_map", ask());
    assert_eq!(pluck(&result["rows"], "answer"), json!(["whole", "whole"]));
}

#[test]
fn requests_that_fill_a_shared_context_go_one_at_a_time() {
    let pico = Pico::manual();
    let folder = lines(3);
    let mut bridge = pico.bridge().workspace(&folder).permits(3).start();
    bridge.send(&call_message(1, "pico_map", each_line()));
    let together = [pico.next(), pico.next(), pico.next()];
    together
        .into_iter()
        .for_each(|exchange| exchange.reply(Reply::text(500, "Context size has been exceeded.")));
    for answered in 1..=3 {
        let exchange = pico.next();
        bridge.ping();
        assert_eq!(pico.count(), 3 + answered);
        exchange.say("ok");
    }
    assert_eq!(bridge.result(1, "pico_map")["succeeded"], 3);
}

#[test]
fn the_context_in_the_list_of_models_is_used() {
    let pico = Pico::engine(
        json!({"/v1/models": {"data": [{"id": "m", "max_model_len": 65_536}]}}),
        |_| Reply::says("ok"),
    );
    let result = pico
        .bridge()
        .workspace(&Folder::with(&[("in", &prose(40_000))]))
        .start()
        .call("pico_ask", ask());
    assert_eq!(result["requests"], 1);
}

#[test]
fn a_quoted_example_does_not_stand_in_for_the_answer() {
    let schema = json!({"json_schema": {"type": "object", "properties": {"kind": {"enum": ["bug"]}}, "required": ["kind"]}});
    for reply in [
        r#"It could be {"kind": "bug"}, but it is {"kind": "question"}"#,
        "It is {\"type\": \"request\"}, like\n```json\n{\"kind\": \"bug\"}\n```",
        r#"An example is {"kind": "bug"}. This one is a question."#,
    ] {
        let result = Pico::saying(reply)
            .bridge()
            .workspace(&lines(1))
            .start()
            .call("pico_ask", with(&ask(), schema.clone()));
        assert_fails(&result, "schema_mismatch", "an example");
    }
}
