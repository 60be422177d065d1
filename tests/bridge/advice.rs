//! Hints on errors and warnings on results.

use crate::support::*;

#[test]
fn common_errors_say_what_to_do() {
    for (tool, status, body, hint) in [
        (CHAT, 401, "", "PICO_API_KEY"),
        (
            CHAT,
            404,
            r#"{"error":{"message":"model 'x' not found"}}"#,
            "pico_list_models",
        ),
        (
            CHAT,
            400,
            r#"{"error":{"message":"model 'x' not found"}}"#,
            "pico_list_models",
        ),
        (
            CHAT,
            400,
            r#"{"error":{"message":"model is required"}}"#,
            "no default model",
        ),
        (CHAT, 409, "", "not fully downloaded"),
        (CHAT, 200, "{}", "raw: true"),
        (
            "pico_ollama_chat",
            404,
            r#"{"error":"model 'x' not found"}"#,
            "no such model",
        ),
        (
            "pico_ollama_chat",
            404,
            r#"{"error":{"message":"File Not Found"}}"#,
            "/api/*",
        ),
    ] {
        let pico = Pico::answering(move |_| Reply::text(status, body));
        assert_says(
            &pico.bridge().start().call(tool, json!({"prompt": "q"}))["hint"],
            hint,
        );
        assert_eq!(pico.count(), 1);
    }
    assert_says(
        &Setup::at(&unused_url()).start().chat("q")["hint"],
        "Start Pico",
    );
    assert_says(
        &Setup::at("localhost:11434/v1").start().chat("q")["hint"],
        "http://localhost:11434",
    );
    assert_says(
        &Setup::at("127.0.0.1:11434").start().chat("q")["hint"],
        "http://127.0.0.1:11434",
    );
    let unexplained = Pico::answering(|_| Reply::text(500, "boom"))
        .bridge()
        .start()
        .chat("q");
    assert_eq!(
        unexplained,
        json!({"source": "pico", "status": 500, "body": "boom"})
    );
}

#[test]
fn a_cut_or_empty_answer_is_flagged() {
    for (message, finish_reason, warning) in [
        (json!({"content": "half"}), "length", Some("cut off")),
        (
            json!({"content": "", "reasoning_content": "hm"}),
            "length",
            Some("reasoning used the whole token limit"),
        ),
        (
            json!({"content": "<think>hm</think>\n"}),
            "stop",
            Some("only reasoning"),
        ),
        (json!({}), "stop", Some("is empty")),
        (json!({"refusal": "no"}), "stop", None),
        (json!({"content": "whole"}), "stop", None),
    ] {
        let choice = json!({"message": with(&message, json!({"role": "assistant"})), "finish_reason": finish_reason});
        let result = Pico::replying(json!({"choices": [choice]}))
            .bridge()
            .start()
            .chat("q");
        match warning {
            Some(warning) => assert_says(&result["warnings"], warning),
            None => assert_eq!(
                (&result["finish_reason"], result.get("warnings")),
                (&json!("stop"), None)
            ),
        }
    }
}

#[test]
fn every_api_and_comparison_rows_flag_a_cut_answer_and_a_cut_prompt() {
    let pico = Pico::routes(json!({
        "/v1/chat/completions": {"choices": [{"message": {"role": "a", "content": "x"}, "finish_reason": "length"}], "usage": {"prompt_tokens": 256}},
        "/api/chat": {"message": {"role": "a", "content": "x"}, "done_reason": "length", "prompt_eval_count": 256},
        "/v1/responses": {
            "status": "completed",
            "output": [{"type": "message", "content": [{"type": "output_text", "text": "x"}]}],
            "usage": {"input_tokens": 256, "output_tokens": 8},
        },
    }));
    let mut bridge = pico.bridge().start();
    for api in ["chat_completions", "ollama", "responses"] {
        for (words, warnings) in [(250, 1), (2000, 2)] {
            let arguments = json!({"models": ["a", "b"], "api": api, "max_tokens": 8, "prompt": "word ".repeat(words)});
            let row = bridge.call("pico_compare_models", arguments)["results"][0].take();
            assert_eq!(row["warnings"].as_array().unwrap().len(), warnings, "{row}");
        }
    }
    assert_says(
        &bridge.chat(&"word ".repeat(2000))["warnings"][1],
        "counted 256 prompt tokens",
    );
}

#[test]
fn a_comparison_in_which_every_model_failed_says_so() {
    let result = Pico::routes(json!({})).bridge().start().call(
        "pico_compare_models",
        json!({"models": ["a", "b"], "prompt": "q"}),
    );
    assert_says(&result["warnings"], "Every model failed");
}
