//! The six tools' requests and results, over both transports.

use crate::support::*;

fn on_both(pico: &Pico, test: impl Fn(&mut Bridge)) {
    Transport::BOTH
        .into_iter()
        .for_each(|transport| test(&mut pico.bridge().over(transport)));
}

#[test]
fn chat_sends_only_what_was_given() {
    let pico = Pico::saying("ok");
    on_both(&pico, |bridge| {
        let system = json!({"role": "system", "content": "s"});
        let user = json!({"role": "user", "content": "q"});
        for (arguments, messages) in [
            (json!({"prompt": "q"}), json!([user])),
            (json!({"system": "s"}), json!([system])),
            (
                json!({"system": "s", "messages": [user]}),
                json!([system, user]),
            ),
            (json!({"messages": []}), json!([])),
            (json!({"extra": {"messages": [user]}}), json!([user])),
        ] {
            assert_eq!(bridge.call(CHAT, arguments)["answer"], "ok");
            assert_eq!(
                pico.last().body,
                json!({"messages": messages, "stream": false})
            );
        }
    });
}

#[test]
fn bad_arguments_are_named_and_nothing_is_sent() {
    let pico = Pico::saying("ok");
    let properties = schemas::FILES["tools/pico_chat_completions.json"]["properties"]
        .as_object()
        .unwrap();
    let names: Vec<_> = properties.keys().map(String::as_str).collect();
    let unexpected = format!(
        "'temp' was unexpected); the arguments are {}",
        names.join(", ")
    );
    on_both(&pico, |bridge| {
        let two = json!({"models": ["a", "b"], "prompt": "q"});
        for (tool, arguments, phrase) in [
            (
                CHAT,
                json!({"prompt": "q", "temperature": "hot"}),
                r#"temperature: the value is not of type "number""#,
            ),
            (
                CHAT,
                json!({"prompt": "q", "tools": [{}, 1]}),
                r#"tools.1: the value is not of type "object""#,
            ),
            (CHAT, json!({"prompt": "q", "temp": 1}), unexpected.as_str()),
            (
                CHAT,
                json!({"prompt": "q", "messages": []}),
                "prompt or messages, not both",
            ),
            (
                CHAT,
                json!({"images": []}),
                "give prompt, messages, system, images or extra.messages",
            ),
            (
                CHAT,
                json!({"prompt": "q", "extra": {"stream": true}}),
                "extra.stream",
            ),
            (
                CHAT,
                json!({"prompt": "q", "top_p": 1, "extra": {"top_p": 1}}),
                "extra.top_p",
            ),
            (
                CHAT,
                json!({"prompt": "q", "extra": {"a": [1_u64 << 53]}}),
                "extra.a.0: the value is a number beyond",
            ),
            (
                "pico_responses",
                json!({"json_schema": {}}),
                "json_schema and json_schema_name together",
            ),
            (
                "pico_compare_models",
                json!({"prompt": "q"}),
                r#""models" is a required property"#,
            ),
            (
                "pico_compare_models",
                with(&two, json!({"think": true})),
                "only when api is \"ollama\"",
            ),
            (
                "pico_compare_models",
                with(&two, json!({"api": "ollama", "reasoning": "low"})),
                "use think",
            ),
            (
                "pico_compare_models",
                with(&two, json!({"extra": {"model": "c"}})),
                "extra.model",
            ),
            (
                "pico_compare_models",
                with(
                    &two,
                    json!({"api": "ollama", "max_tokens": 1, "options": {"num_predict": 1}}),
                ),
                "num_predict",
            ),
        ] {
            assert_fails(&bridge.call(tool, arguments), "invalid_arguments", phrase);
        }
    });
    assert_eq!(pico.count(), 0);
}

#[test]
fn a_malformed_reply_is_named_by_route_and_field() {
    let message = json!({"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": {"name": 7, "arguments": ""}}]});
    let pico = Pico::routes(json!({
        "/v1/chat/completions": {"choices": [{"message": message}]},
        "/v1/responses": {"output": [{"type": "message", "content": [{"type": "output_text"}]}]},
        "/api/chat": {"message": {"role": "assistant", "content": ""}, "eval_count": "5"},
    }));
    on_both(&pico, |bridge| {
        let fault = r#"/v1/chat/completions: choices.0.message.tool_calls.0.function.name: the value is not of type "string""#;
        assert_fails(&bridge.chat("q"), "unexpected_response", fault);
        assert_fails(
            &bridge.call("pico_responses", json!({})),
            "unexpected_response",
            r#"output.0.content.0: "text" is a required"#,
        );
        assert_fails(
            &bridge.call("pico_ollama_chat", json!({})),
            "unexpected_response",
            "/api/chat: eval_count",
        );
        assert_eq!(
            bridge.call("pico_ollama_chat", json!({"raw": true}))["body"]["eval_count"],
            "5"
        );
    });
}

#[test]
fn raw_mode_gives_text_that_default_mode_cannot_read() {
    for text in ["<html>", r#"{"n": 9007199254740993}"#, r#"{"n": 1e999}"#] {
        on_both(
            &Pico::answering(move |_| Reply::text(200, text)),
            |bridge| {
                assert_fails(
                    &bridge.call("pico_server_info", json!({})),
                    "response_parse_failed",
                    "/api/version",
                );
                assert_eq!(
                    bridge.call("pico_server_info", json!({"raw": true})),
                    json!({"status": 200, "body": text})
                );
            },
        );
    }
}

#[test]
fn an_http_error_keeps_its_status_and_body_and_is_not_followed_or_retried() {
    for status in [307, 400, 503] {
        let pico = Pico::answering(move |_| Reply::json(status, &json!({"error": "no"})));
        on_both(&pico, |bridge| {
            let error = bridge.chat("q");
            assert_eq!(
                json!([error["source"], error["status"], error["body"]]),
                json!(["pico", status, {"error": "no"}])
            );
            assert_eq!(
                bridge.call(CHAT, json!({"prompt": "q", "raw": true})),
                error
            );
        });
        assert_eq!(pico.count(), 4);
    }
}

#[test]
fn call_arguments_stay_text_when_parsing_would_lose_something() {
    let call = |arguments: &str| json!({"id": "1", "type": "function", "function": {"name": "f", "arguments": arguments}});
    let calls = [r#"{"a": 1.0}"#, "not json", r#"{"id": 9007199254740992}"#].map(call);
    on_both(
        &Pico::replying(
            json!({"choices": [{"message": {"role": "assistant", "tool_calls": calls}}]}),
        ),
        |bridge| {
            let result = bridge.chat("q");
            assert_eq!(
                pluck(&result["tool_calls"], "arguments"),
                json!([{"a": 1}, "not json", r#"{"id": 9007199254740992}"#])
            );
            assert_eq!(result.get("warnings"), None);
        },
    );
}

#[test]
fn models_merge_by_name_with_latest_implied() {
    let pico = Pico::routes(json!({
        "/v1/models": {"data": [{"id": "a"}, {"id": "b:7b"}, {"id": "host:5000/c"}]},
        "/api/tags": {"models": [{"name": "b"}, {"name": "host:5000/c:latest", "size": 1_995_000_001}, {"name": "a:latest"}]},
    }));
    on_both(&pico, |bridge| {
        let models = bridge.call("pico_list_models", json!({}))["models"].take();
        assert_eq!(
            pluck(&models, "id"),
            json!(["a", "b:7b", "host:5000/c", null])
        );
        assert_eq!(
            pluck(&models, "name"),
            json!(["a:latest", null, "host:5000/c:latest", "b"])
        );
        assert_eq!(models[2]["size_gb"], 2);
    });
}

#[test]
fn a_listing_fails_only_when_both_routes_do() {
    on_both(
        &Pico::routes(json!({"/v1/models": {"data": null}})),
        |bridge| {
            let result = bridge.call_whole("pico_list_models", json!({}));
            assert_eq!(
                (
                    result.get("isError"),
                    &result["structuredContent"]["models"]
                ),
                (None, &json!([]))
            );
            assert_eq!(
                pluck(&result["structuredContent"]["partial_errors"], "path"),
                json!(["/api/tags"])
            );
            assert_eq!(
                bridge.call_whole(
                    "pico_list_models",
                    json!({"raw": true, "include_capabilities": true})
                )["isError"],
                true
            );
        },
    );
    on_both(&Pico::routes(json!({})), |bridge| {
        assert_eq!(
            bridge.call_whole("pico_list_models", json!({}))["isError"],
            true
        )
    });
}

#[test]
fn a_comparison_goes_on_after_a_failed_model() {
    let pico = Pico::answering(|seen| {
        if seen.body["model"] == "bad" {
            Reply::text(500, "boom")
        } else {
            Reply::says("<think>t</think>a")
        }
    });
    on_both(&pico, |bridge| {
        let result = bridge.call(
            "pico_compare_models",
            json!({"models": ["bad", "good"], "prompt": "q"}),
        );
        assert_eq!(
            result["results"][0]["error"],
            json!({"source": "pico", "status": 500, "body": "boom"})
        );
        assert_eq!(
            json!([
                result["results"][1]["answer"],
                result["results"][1]["reasoning"]
            ]),
            json!(["a", "t"])
        );
        assert_eq!(
            (result["results"][1].get("usage"), result.get("warnings")),
            (None, None)
        );
    });
}

#[test]
fn a_key_that_is_a_common_word_spares_what_the_bridge_wrote() {
    let pico = Pico::answering(|_| Reply::json(500, &json!({"pico": "a pico"})));
    for transport in Transport::BOTH {
        let mut bridge = pico.bridge().env("PICO_API_KEY", "pico").over(transport);
        let row = bridge.call(
            "pico_compare_models",
            json!({"models": ["pico", "b"], "prompt": "q"}),
        )["results"][0]
            .take();
        assert_eq!(row["model"], "pico");
        assert_eq!(
            row["error"],
            json!({"source": "pico", "status": 500, "body": {"[Redacted]": "a [Redacted]"}})
        );
        assert_eq!(pico.last().headers["authorization"], "Bearer pico");
    }
}
