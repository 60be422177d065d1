//! The ways that the bridge ends, none of which may close a request that Pico is still working on.

use crate::support::*;

#[test]
fn closing_stdin_answers_every_call_first() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().start();
    (1..=2).for_each(|id| bridge.start_chat(id, "q"));
    bridge.stdin = None;
    (0..2).for_each(|_| pico.next().say("ok"));
    assert_eq!(pluck(&bridge.finish().into(), "id"), json!([1, 2]));
}

#[test]
fn a_pico_that_never_answers_is_waited_for_five_seconds() {
    for (tool, arguments) in
        [(CHAT, json!({"prompt": "q"})), ("pico_compare_models", json!({"models": ["a", "b"], "prompt": "q"}))]
    {
        let pico = Pico::manual();
        let mut bridge = pico.bridge().env("PICO_TIMEOUT_MS", "500").start();
        bridge.send(&call_message(1, tool, arguments));
        let (_unanswered, start) = (pico.next(), std::time::Instant::now());
        assert_says(&bridge.finish()[0], "timeout");
        assert!(start.elapsed().as_secs() >= 5);
        assert_eq!(pico.count(), 1);
    }
}

#[cfg(unix)]
#[test]
fn closing_stdout_drops_queued_work_and_lets_the_sent_request_finish() {
    let (pico, folder) = (Pico::manual(), Folder::with(&[("a", "")]));
    let mut bridge = pico.bridge().workspace(&folder).spawn();
    bridge.send(&modern(call_message(1, CHAT, json!({"prompt": "sent"}))));
    let sent = pico.next();
    bridge.send(&modern(call_message(2, CHAT, json!({"prompt": "queued"}))));
    // A queued job removes its empty output when it is dropped, which shows that the bridge has noticed.
    bridge.send(&modern(call_message(3, "pico_map", json!({"prompt": "queued", "files": ["a"], "output": "rows"}))));
    eventually("the job has started", || folder.has("rows"));
    drop(bridge.process.stdout.take());
    eventually("the job is dropped", || !folder.has("rows"));
    assert!(sent.is_open() && bridge.is_running());
    sent.say("ok");
    let (status, log) = bridge.exit();
    assert_eq!((status.code(), log.as_str(), pico.count()), (Some(0), "", 1));
}

#[cfg(unix)]
#[test]
fn a_signal_drops_queued_work_and_a_second_one_exits_at_once() {
    for (signal, twice) in [("TERM", false), ("INT", false), ("TERM", true)] {
        let pico = Pico::manual();
        let mut bridge = pico.bridge().start();
        (1..=2).for_each(|id| bridge.start_chat(id, "q"));
        let sent = pico.next();
        bridge.ping();
        bridge.signal(signal);
        assert_eq!(bridge.result(2, CHAT)["kind"], "shutting_down");
        assert!(sent.is_open());
        if twice {
            bridge.signal(signal);
        } else {
            sent.say("ok");
            assert_eq!(bridge.result(1, CHAT)["answer"], "ok");
        }
        let (status, log) = bridge.exit();
        assert_eq!((status.code(), log.as_str(), pico.count()), (Some(if twice { 143 } else { 0 }), "", 1));
    }
}

#[cfg(unix)]
#[test]
fn a_signal_drains_the_http_server() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().serve(&[]);
    let mut call = call_message(1, CHAT, json!({"prompt": "q"}));
    let first = http::start_post(&bridge.url, &[], &call);
    let sent = pico.next();
    call["params"]["_meta"] = json!({"progressToken": 1});
    let (mut queued, _idle) = (http::post(&bridge.url, &[], &call), http::connect(&bridge.url));
    bridge.signal("TERM");
    assert_says(&std::iter::from_fn(|| queued.event()).last().unwrap(), "shutting_down");
    sent.say("ok");
    assert_eq!(http::response(first).json()["result"]["structuredContent"]["answer"], "ok");
    assert_eq!((bridge.exit().0.code(), pico.count()), (Some(0), 1));
}
