//! Input that is hostile, huge or merely odd, from either side.

use std::io::Write;

use crate::support::*;

fn chat_line(arguments: &[u8]) -> Vec<u8> {
    [
        br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"pico_chat_completions","arguments":"#,
        arguments,
        b"}}\n",
    ]
    .concat()
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn a_line_that_does_not_end_is_refused_at_the_limit_and_skipped() {
    let mut bridge = Setup::bare().start();
    let mebibyte = vec![b'x'; 1 << 20];
    (0..129).for_each(|_| bridge.write(&mebibyte));
    assert_says(&bridge.receive()["error"]["message"], "limit of 128 MiB");
    (0..200).for_each(|_| bridge.write(&mebibyte));
    bridge.write("\n");
    bridge.ping();
    bridge.assert_peak_below(200.0);
}

#[test]
fn a_reply_past_the_limit_is_refused_and_its_connection_closed() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().start();
    for head in ["content-length: 67108865\r\n", "connection: close\r\n"] {
        bridge.start_chat(1, "q");
        let mut exchange = pico.next();
        write!(exchange.stream, "HTTP/1.1 200 OK\r\n{head}\r\n").unwrap();
        while exchange.stream.write_all(&[b' '; 1 << 16]).is_ok() {}
        assert_fails(&bridge.result(1, CHAT), "response_too_large", "64 MiB");
    }
}

#[test]
fn deep_nesting_is_refused_by_id_in_both_directions() {
    let pico = Pico::answering(|seen| {
        Reply::text(
            200,
            format!(
                r#"{{"choices":{}}}"#,
                nested(seen.prompt().parse().unwrap())
            ),
        )
    });
    let mut bridge = pico.bridge().start();
    for depth in [124, 100_000] {
        bridge.write(chat_line(
            format!(r#"{{"prompt":"1","extra":{{"a":{}}}}}"#, nested(depth)).as_bytes(),
        ));
        let refusal = bridge.receive();
        assert_eq!(refusal["id"], 1);
        assert_says(&refusal["error"]["message"], "limit of 127 levels");
    }
    assert_fails(
        &bridge.chat("100000"),
        "response_parse_failed",
        "limit of 127 levels",
    );

    bridge.write(chat_line(
        format!(
            r#"{{"prompt":"100","raw":true,"extra":{{"a":{}}}}}"#,
            nested(123)
        )
        .as_bytes(),
    ));
    assert_eq!(
        bridge.result(1, CHAT)["body"]["choices"].to_string(),
        nested(100)
    );
    assert_eq!(pico.last().body["a"].to_string(), nested(123));
}

#[test]
fn broken_unicode_becomes_replacement_characters_in_both_directions() {
    const BROKEN: &[u8] = b"a\\ud800b\\udc00\\ud83d\\ude00\xff\\\\ud800";
    let mended = "a\u{FFFD}b\u{FFFD}😀\u{FFFD}\\ud800";
    let pico = Pico::answering(|_| {
        Reply::text(
            200,
            [
                br#"{"choices":[{"message":{"role":"a","content":""#,
                BROKEN,
                br#""}}]}"#,
            ]
            .concat(),
        )
    });
    let mut bridge = pico.bridge().start();
    bridge.write(chat_line(&[br#"{"prompt":""#, BROKEN, br#""}"#].concat()));
    assert_eq!(bridge.result(1, CHAT)["answer"], mended);
    assert_eq!(pico.prompts(), [mended]);
}

#[test]
fn byte_order_marks_and_blank_lines_are_ignored() {
    let mut bridge = Pico::answering(|_| Reply::text(200, format!("\u{FEFF}{}", chat_reply("ok"))))
        .bridge()
        .start();
    bridge.write("\n \t\r\n\u{FEFF}\n\u{FEFF}");
    assert_eq!(bridge.chat("q")["answer"], "ok");
}

/// A quadratic splitter would outlast the test's patience many times over.
#[test]
fn a_million_unclosed_think_tags_stay_in_the_answer() {
    let tags = "<think>".repeat(1_000_000);
    let content = format!("<think>a</think>{tags}");
    let result = Pico::answering(move |_| Reply::says(&content))
        .bridge()
        .start()
        .chat("q");
    assert!(result["answer"] == tags && result["reasoning"] == "a");
}

#[test]
fn an_id_in_flight_cannot_be_used_again_until_it_is_answered() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().start();
    bridge.start_chat(1, "first");
    bridge.start_chat(1, "second");
    assert_eq!(bridge.receive()["error"]["code"], -32600);
    pico.next().say("one");
    assert_eq!(bridge.result(1, CHAT)["answer"], "one");
    bridge.start_chat(1, "third");
    assert_eq!(pico.next().seen.prompt(), "third");
}

#[test]
fn a_client_that_stops_reading_loses_nothing_and_costs_little() {
    let content = "x".repeat(500_000);
    let pico = Pico::answering(move |_| Reply::says(&content));
    let mut bridge = pico.bridge().spawn();
    let calls = (0..100).map(|id| {
        format!(
            "{}\n",
            modern(call_message(id, CHAT, json!({"prompt": "q"})))
        )
    });
    bridge.write(calls.collect::<String>());
    eventually("the outbox is full", || pico.count() >= 2);
    // Time for a bridge with no backpressure to run on. A slow machine can only make this pass.
    std::thread::sleep(std::time::Duration::from_millis(1500));
    assert!(pico.count() < 10, "{} requests were sent", pico.count());
    (0..100).for_each(|id| assert_eq!(bridge.receive()["id"], id));
    bridge.assert_peak_below(60.0);
}

#[test]
fn an_escaped_key_is_redacted_in_text_and_inside_strings() {
    let key = r#"s3/cr"et\k"#;
    let once = r#"s3\/cr\"et\\\u006B"#;
    for (body, expected) in [
        (format!("bad key {once}!"), json!("bad key [Redacted]!")),
        (
            json!({"error": format!("upstream said {{\"key\": \"{once}\"}}")}).to_string(),
            json!({"error": "upstream said {\"key\": \"[Redacted]\"}"}),
        ),
        (
            format!("twice {}", json!(once)),
            json!("twice \"[Redacted]\""),
        ),
    ] {
        let mut bridge = Pico::answering(move |_| Reply::text(401, body.clone()))
            .bridge()
            .env("PICO_API_KEY", key)
            .start();
        assert_eq!(bridge.chat("a private prompt")["body"], expected);
        bridge.stdin = None;
        assert_eq!(bridge.exit().1, "");
    }
}
