//! Streamable HTTP.

use std::io::{Read, Write};

use crate::support::{http::*, *};

const TOKEN: (&str, &str) = ("authorization", "Bearer s3cret");

fn ping() -> Value {
    request(1, "ping", json!({}))
}

fn outcome(response: Response) -> (u16, Value) {
    (response.status, response.json()["error"]["code"].take())
}

fn chat(prompt: &str) -> Value {
    call_message(1, CHAT, json!({"prompt": prompt}))
}

fn with_progress(mut call: Value) -> Value {
    call["params"]["_meta"] = json!({"progressToken": "t"});
    call
}

#[test]
fn each_method_and_kind_of_body_gets_its_status() {
    let mut bridge = Setup::bare().serve(&[]);
    assert_eq!(bridge.tools().as_array().unwrap().len(), 6);
    let url = &bridge.url;
    assert!(url.starts_with("http://127.0.0.1:") && url.ends_with("/mcp"));
    let initialize = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    assert_eq!(
        post(url, &[], &request(1, "initialize", initialize))
            .headers
            .get("mcp-session-id"),
        None
    );
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    for silent in [
        notification.clone(),
        json!([notification]),
        json!({"jsonrpc": "2.0", "id": 1, "result": {}}),
    ] {
        let accepted = post(url, &[], &silent);
        assert_eq!((accepted.status, accepted.text().as_str()), (202, ""));
    }
    ["GET", "DELETE"]
        .iter()
        .for_each(|method| assert_eq!(response(send(method, url, &[], b"")).status, 405));
    assert_eq!(
        response(send(
            "GET",
            &url.replace("/mcp", "/healthz"),
            &[("host", "balancer")],
            b""
        ))
        .status,
        200
    );
    assert_eq!(
        outcome(response(send("POST", url, &[], b"{"))),
        (400, json!(-32700))
    );
    assert_eq!(
        outcome(post(url, &[], &request(1, "nope", json!({})))),
        (200, json!(-32601))
    );
    assert_eq!(
        post(
            url,
            &[("content-type", "text/plain; a=,application/json")],
            &ping()
        )
        .status,
        415
    );
    assert_eq!(
        post(
            url,
            &[("content-type", "Application/JSON; charset=utf-8")],
            &ping()
        )
        .status,
        200
    );
    assert_eq!(
        response(send("POST", url, &[("content-length", "134217729")], b"")).status,
        413
    );
    for (size, status) in [(60_000, 200), (66_000, 431)] {
        assert_eq!(
            post(url, &[("padding", &"a".repeat(size))], &ping()).status,
            status
        );
    }
}

#[test]
fn the_version_header_decides_the_revision() {
    let bridge = Setup::bare().serve(&[]);
    let speaking = |revision, message: &Value| {
        post(&bridge.url, &[("mcp-protocol-version", revision)], message)
    };
    assert!(post(&bridge.url, &[], &json!([ping()])).json().is_array());
    assert!(speaking("2024-11-05", &json!([ping()])).json().is_array());
    for revision in ["2025-06-18", "2026-07-28"] {
        assert_eq!(
            outcome(speaking(revision, &json!([ping()]))),
            (400, json!(-32600))
        );
    }
    assert_eq!(
        outcome(speaking("2020-01-01", &ping())),
        (400, json!(-32022))
    );
    assert_eq!(
        outcome(speaking("2026-07-28", &ping())),
        (400, json!(-32020))
    );
}

#[test]
fn modern_headers_must_mirror_the_body() {
    let bridge = Pico::saying("ok").bridge().serve(&[]);
    let (call, version, method) = (
        modern(chat("q")),
        ("MCP-Protocol-Version", "2026-07-28"),
        ("Mcp-Method", "tools/call"),
    );
    for name in [CHAT, "=?base64?cGljb19jaGF0X2NvbXBsZXRpb25z?="] {
        assert_eq!(
            post(&bridge.url, &[version, method, ("mcp-name", name)], &call).json()["result"]["resultType"],
            "complete"
        );
    }
    let name = ("Mcp-Name", CHAT);
    for headers in [
        vec![method, name],
        vec![version, name],
        vec![version, method],
        vec![(version.0, "2025-11-25"), method, name],
        vec![version, (method.0, "tools/list"), name],
        vec![version, method, (name.0, "pico_responses")],
        vec![version, method, name, (name.0, "pico_responses")],
    ] {
        assert_eq!(
            outcome(post(&bridge.url, &headers, &call)),
            (400, json!(-32020)),
            "{headers:?}"
        );
    }
    let future = request(
        1,
        "tools/list",
        json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2030-01-01"}}),
    );
    assert_eq!(
        outcome(post(&bridge.url, &[(version.0, "2030-01-01")], &future)),
        (400, json!(-32022))
    );
    assert_eq!(
        outcome(post(
            &bridge.url,
            &[version, (method.0, "ping")],
            &modern(ping())
        )),
        (404, json!(-32601))
    );
}

#[test]
fn origins_and_hosts_are_loopback_unless_allowed() {
    let bridge = Setup::bare().serve(&["--allow-origin", "https://app.example/"]);
    let status = |header| post(&bridge.url, &[header], &ping()).status;
    for origin in [
        "http://localhost:5173",
        "https://127.0.0.1",
        "http://[::1]:1",
        "https://app.example",
    ] {
        assert_eq!(
            post(&bridge.url, &[("origin", origin)], &ping()).headers["access-control-allow-origin"],
            origin
        );
    }
    for origin in [
        "https://evil.example",
        "http://localhost.evil.example",
        "https://app.example:8443",
        "http://app.example",
        "null",
    ] {
        assert_eq!(status(("origin", origin)), 403, "{origin}");
    }
    assert_eq!(
        [
            "LOCALHOST:9",
            "[::1]",
            "evil.example",
            "localhost.evil.example",
            "evil.example@localhost"
        ]
        .map(|host| status(("host", host))),
        [200, 200, 403, 403, 403]
    );
    let preflight = |origin| {
        let headers = [
            ("origin", origin),
            ("access-control-request-method", "POST"),
            ("access-control-request-headers", "mcp-method"),
        ];
        response(send("OPTIONS", &bridge.url, &headers, b""))
    };
    assert_eq!(
        preflight("https://app.example").headers["access-control-allow-headers"],
        "mcp-method"
    );
    assert_eq!(preflight("https://evil.example").status, 403);
}

#[test]
fn a_token_is_checked_before_the_body_and_unlocks_the_wider_options() {
    for flags in [
        &["0.0.0.0:0"][..],
        &["0", "--allow-origin", "*"],
        &["0", "--allow-host", "proxy.example"],
    ] {
        let refused = Setup::bare().args(&["serve", "--http"]).run(flags);
        assert!(
            !refused.status.success()
                && String::from_utf8_lossy(&refused.stderr).contains("PICO_BRIDGE_TOKEN")
        );
    }
    let bridge = Setup::bare().env("PICO_BRIDGE_TOKEN", "s3cret").serve(&[
        "--allow-origin",
        "*",
        "--allow-host",
        "proxy.example",
    ]);
    let unsent_body = response(send("POST", &bridge.url, &[("content-length", "100")], b""));
    assert_eq!(
        (
            unsent_body.status,
            unsent_body.headers["www-authenticate"].as_str()
        ),
        (401, "Bearer")
    );
    for wrong in ["Bearer s3cre", "Bearer s3cret1", "Basic s3cret", "s3cret"] {
        assert_eq!(post(&bridge.url, &[(TOKEN.0, wrong)], &ping()).status, 401);
    }
    assert_eq!(
        post(
            &bridge.url,
            &[
                TOKEN,
                ("origin", "https://any.example"),
                ("host", "proxy.example:443")
            ],
            &ping()
        )
        .status,
        200
    );
    assert_eq!(
        post(&bridge.url, &[TOKEN, ("host", "evil.example")], &ping()).status,
        403
    );
}

#[test]
fn progress_and_subscriptions_are_event_streams() {
    let pico = Pico::manual();
    let bridge = pico.bridge().serve(&[]);
    let mut stream = post(&bridge.url, &[], &with_progress(chat("q")));
    let sent = pico.next();
    assert_eq!(stream.event().unwrap()["method"], "notifications/progress");
    sent.say("ok");
    assert_eq!(
        std::iter::from_fn(|| stream.event()).last().unwrap()["result"]["structuredContent"]["answer"],
        "ok"
    );

    let listen = modern(request(
        7,
        "subscriptions/listen",
        json!({"notifications": {}}),
    ));
    let mut stream = post(
        &bridge.url,
        &[
            ("mcp-protocol-version", "2026-07-28"),
            ("mcp-method", "subscriptions/listen"),
        ],
        &listen,
    );
    assert_eq!(
        stream.event().unwrap()["method"],
        "notifications/subscriptions/acknowledged"
    );
}

#[test]
fn a_disconnect_cancels_and_a_posted_cancellation_does_not() {
    let pico = Pico::manual();
    let bridge = pico.bridge().serve(&[]);
    let leaves_while_sent = start_post(&bridge.url, &[], &chat("sent"));
    let sent = pico.next();
    let leaves_while_queued = [
        start_post(&bridge.url, &[], &chat("gone")),
        start_post(&bridge.url, &[], &with_progress(chat("gone"))),
    ];
    let mut stays = post(&bridge.url, &[], &with_progress(chat("kept")));
    assert_eq!(stays.event().unwrap()["params"]["message"], "queued");
    for mut client in leaves_while_queued.into_iter().chain([leaves_while_sent]) {
        // The server closes its side only once it has dropped the call.
        client.shutdown(std::net::Shutdown::Write).unwrap();
        let _ = client.read_to_end(&mut Vec::new());
    }
    assert_eq!(
        post(
            &bridge.url,
            &[],
            &json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}})
        )
        .status,
        202
    );
    assert!(sent.is_open());
    sent.say("unheard");
    pico.next().say("ok");
    assert_says(
        &std::iter::from_fn(|| stays.event()).last().unwrap(),
        r#""answer":"ok""#,
    );
    assert_eq!(pico.prompts(), ["sent", "kept"]);
}

#[test]
fn two_hundred_clients_with_one_id_take_turns_and_get_their_own_answers() {
    let pico = Pico::manual();
    let bridge = pico.bridge().serve(&[]);
    let clients: Vec<_> = (0..200)
        .map(|index| start_post(&bridge.url, &[], &chat(&index.to_string())))
        .collect();
    for exchange in std::iter::repeat_with(|| pico.next()).take(200) {
        let prompt = exchange.seen.prompt().to_owned();
        exchange.say(&prompt);
    }
    for (index, client) in clients.into_iter().enumerate() {
        assert_eq!(
            response(client).json()["result"]["structuredContent"]["answer"],
            index.to_string()
        );
    }
    assert_eq!(pico.most_at_once(), 1);
}

#[test]
fn silent_clients_are_dropped_but_a_slow_call_is_not() {
    let pico = Pico::manual();
    let bridge = pico.bridge().serve(&[]);
    let slow_call = start_post(&bridge.url, &[], &chat("q"));
    let never_speaks = connect(&bridge.url);
    let mut half_a_head = connect(&bridge.url);
    half_a_head.write_all(b"POST /mcp HTTP/1.1\r\n").unwrap();
    let idles = start_post(&bridge.url, &[("connection", "keep-alive")], &ping());
    assert_eq!(
        response(send("POST", &bridge.url, &[("content-length", "9")], b"{")).status,
        408
    );
    for mut client in [never_speaks, half_a_head, idles] {
        client.read_to_end(&mut Vec::new()).unwrap();
    }
    pico.next().say("ok");
    assert_eq!(response(slow_call).status, 200);
}

#[test]
fn the_bytes_held_for_all_clients_are_bounded() {
    let bridge = Setup::bare().serve(&[]);
    let nearly_all = vec![b' '; (128 << 20) - 1];
    let hoarders = [(); 2].map(|()| {
        send(
            "POST",
            &bridge.url,
            &[("content-length", "134217728")],
            &nearly_all,
        )
    });
    eventually("a request is turned away", || {
        post(&bridge.url, &[], &ping()).status == 503
    });
    drop(hoarders);
    eventually("there is room again", || {
        post(&bridge.url, &[], &ping()).status == 200
    });
}
