//! JSON-RPC and the two MCP eras, on stdio.

use crate::support::*;

fn code(reply: &Value) -> i64 {
    reply["error"]["code"]
        .as_i64()
        .unwrap_or_else(|| panic!("not an error: {reply}"))
}

#[test]
fn initialize_agrees_on_a_revision_and_only_the_oldest_two_have_batches() {
    for (asked, agreed, has_batches) in [
        ("2024-11-05", "2024-11-05", true),
        ("2025-03-26", "2025-03-26", true),
        ("2025-06-18", "2025-06-18", false),
        ("2025-11-25", "2025-11-25", false),
        ("2026-07-28", "2025-11-25", false),
    ] {
        let mut bridge = Setup::bare().spawn();
        assert_eq!(bridge.initialize(asked)["protocolVersion"], agreed);
        assert_eq!(
            bridge
                .exchange(&json!([request(1, "ping", json!({}))]))
                .is_array(),
            has_batches
        );
    }
}

#[test]
fn a_batch_answers_each_element_but_notifications_and_cancelled_requests() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().spawn();
    bridge.initialize("2025-03-26");
    bridge.send(&json!([{"jsonrpc": "2.0", "method": "notifications/initialized"}]));
    let call = call_message(1, CHAT, json!({"prompt": "q"}));
    bridge.send(&json!([
        call,
        7,
        request(2, "initialize", json!({})),
        modern(request(3, "tools/list", json!({}))),
        request(4, "ping", json!({}))
    ]));
    let _sent = pico.next();
    bridge.cancel(1);
    let replies = bridge.receive();
    assert_eq!(pluck(&replies, "id"), json!([null, 2, 3, 4]));
    assert_eq!(
        pluck(&pluck(&replies, "error"), "code"),
        json!([-32600, -32600, -32600, null])
    );
    assert_eq!(code(&bridge.exchange(&json!([]))), -32600);
}

#[test]
fn both_eras_share_a_connection() {
    let mut bridge = Pico::saying("ok").bridge().spawn();
    let discovered =
        bridge.exchange(&modern(request(1, "server/discover", json!({}))))["result"].take();
    assert_eq!(discovered["supportedVersions"], json!(["2026-07-28"]));
    assert_eq!(
        code(&bridge.exchange(&request(2, "tools/list", json!({})))),
        -32602
    );
    bridge.initialize("2025-06-18");
    assert_eq!(
        bridge
            .call_whole(CHAT, json!({"prompt": "q"}))
            .get("resultType"),
        None
    );
    let result =
        bridge.exchange(&modern(call_message(3, CHAT, json!({"prompt": "q"}))))["result"].take();
    assert_eq!(
        json!([result["resultType"], result["structuredContent"]["answer"]]),
        json!(["complete", "ok"])
    );
    assert_eq!(
        result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"],
        "pico-ai-bridge"
    );
    assert_eq!(
        code(&bridge.exchange(&modern(request(4, "ping", json!({}))))),
        -32601
    );

    let unknown = request(
        5,
        "tools/list",
        json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2030-01-01"}}),
    );
    assert_eq!(
        bridge.exchange(&unknown)["error"]["data"],
        json!({"supported": ["2026-07-28"], "requested": "2030-01-01"})
    );
}

#[test]
fn a_subscription_is_acknowledged_and_ends_with_stdin() {
    let mut bridge = Setup::bare().spawn();
    for id in [1, 2] {
        let acknowledged = bridge.exchange(&modern(request(
            id,
            "subscriptions/listen",
            json!({"notifications": {}}),
        )));
        assert_eq!(
            acknowledged["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
            id
        );
    }
    bridge.cancel(1);
    assert_eq!(pluck(&bridge.finish().into(), "id"), json!([2]));
}

#[test]
fn a_bad_message_gets_its_error_and_the_next_is_served() {
    let mut bridge = Setup::bare().start();
    for (line, id, expected) in [
        ("{nope", json!(null), -32700),
        ("null", json!(null), -32600),
        (r#"{"id":1,"method":"ping"}"#, json!(1), -32600),
        (
            r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#,
            json!(null),
            -32600,
        ),
        (
            r#"{"jsonrpc":"2.0","id":1e999,"method":"ping"}"#,
            json!(null),
            -32600,
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"method":"ping","params":[]}"#,
            json!(1),
            -32602,
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":null}}"#,
            json!(1),
            -32602,
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"method":"nope"}"#,
            json!(1),
            -32601,
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"pico_ask"}}"#,
            json!(1),
            -32602,
        ),
    ] {
        bridge.write(format!("{line}\n"));
        let reply = bridge.receive();
        assert_eq!((&reply["id"], code(&reply)), (&id, expected), "{line}");
    }
    bridge.ping();
}

#[test]
fn progress_says_what_a_call_is_doing_and_stops_with_it() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().start();
    let comparison = json!({"models": ["a", "b", "c"], "prompt": "q"});
    let with_token = |id: u64, tool, arguments| {
        request(
            id,
            "tools/call",
            json!({"name": tool, "arguments": arguments, "_meta": {"progressToken": id}}),
        )
    };
    bridge.send(&with_token(1, "pico_compare_models", comparison));
    pico.next().say("ok");
    let second = pico.next();
    bridge.send(&with_token(2, CHAT, json!({"prompt": "q"})));
    let mut next_report = |token: u64| {
        std::iter::repeat_with(|| bridge.receive()["params"].take())
            .find(|report| report["progressToken"] == token)
            .unwrap()
    };
    assert_eq!(next_report(2)["message"], "queued");
    let first = next_report(1);
    let later = next_report(1);
    assert_eq!(later["message"], "model 2 of 3, generating");
    assert!(later["progress"].as_u64() > first["progress"].as_u64());

    bridge.cancel(1);
    bridge.send(&request("mark", "ping", json!({})));
    while bridge.receive()["id"] != "mark" {}
    // Two reports on the other call span a whole interval.
    (0..2).for_each(|_| assert_eq!(bridge.receive()["params"]["progressToken"], 2));
    second.say("ok");
    pico.next().say("ok");
    assert_eq!(bridge.finish().last().unwrap()["id"], 2);
}

#[test]
fn stdin_and_stdout_may_be_files() {
    let folder = Folder::with(&[("in", r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#)]);
    let input = std::fs::File::open(folder.path("in")).unwrap();
    let output = std::fs::File::create(folder.path("out")).unwrap();
    assert!(
        Setup::bare()
            .0
            .stdin(input)
            .stdout(output)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(
        folder.read("out"),
        "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n"
    );
}
