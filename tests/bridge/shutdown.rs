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
    for (tool, arguments) in [
        (CHAT, json!({"prompt": "q"})),
        (
            "pico_compare_models",
            json!({"models": ["a", "b"], "prompt": "q"}),
        ),
    ] {
        let pico = Pico::manual();
        let mut bridge = pico.bridge().env("PICO_TIMEOUT_MS", "500").start();
        bridge.send(&call_message(1, tool, arguments));
        let _unanswered = pico.next();
        let start = std::time::Instant::now();
        assert_says(&bridge.finish()[0], "timeout");
        assert!(start.elapsed().as_secs() >= 5);
        assert_eq!(pico.count(), 1);
    }
}

#[cfg(unix)]
#[test]
fn closing_stdout_drops_queued_work_and_lets_the_sent_request_finish() {
    let pico = Pico::manual();
    let folder = Folder::with(&[("a", "")]);
    let mut bridge = pico.bridge().workspace(&folder).spawn();
    bridge.send(&modern(call_message(1, CHAT, json!({"prompt": "sent"}))));
    let sent = pico.next();
    bridge.send(&modern(call_message(2, CHAT, json!({"prompt": "queued"}))));
    // A queued job removes its empty output when it is dropped, which shows that the bridge has
    // noticed.
    bridge.send(&modern(call_message(
        3,
        "pico_map",
        json!({"prompt": "queued", "files": ["a"], "output": "rows"}),
    )));
    eventually("the job has started", || folder.has("rows"));
    drop(bridge.process.stdout.take());
    eventually("the job is dropped", || !folder.has("rows"));
    assert!(sent.is_open() && bridge.is_running());
    sent.say("ok");
    let (status, log) = bridge.exit();
    assert_eq!(
        (status.code(), log.as_str(), pico.count()),
        (Some(0), "", 1)
    );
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
        assert_eq!(
            (status.code(), log.as_str(), pico.count()),
            (Some(if twice { 143 } else { 0 }), "", 1)
        );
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
    let mut queued = http::post(&bridge.url, &[], &call);
    let _idle = http::connect(&bridge.url);
    bridge.signal("TERM");
    assert_says(
        &std::iter::from_fn(|| queued.event()).last().unwrap(),
        "shutting_down",
    );
    sent.say("ok");
    assert_eq!(
        http::response(first).json()["result"]["structuredContent"]["answer"],
        "ok"
    );
    assert_eq!((bridge.exit().0.code(), pico.count()), (Some(0), 1));
}

/// Claude Code sends SIGINT, SIGTERM 100 ms later, and then SIGKILL.
#[cfg(target_os = "linux")]
#[test]
fn a_sent_request_outlives_a_hosts_three_signals_and_then_nothing_is_left() {
    let pico = Pico::manual();
    let folder = Folder::with(&[("in", "a\nb\n")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    bridge
        .call("pico_map", json!({"prompt": "q", "files": ["in"], "each": "line", "output": "rows", "wait_seconds": 0}));
    let sent = pico.next();
    let worker = bridge.worker().unwrap();
    bridge.start_chat(1, "queued");
    bridge.ping();
    bridge.signal("INT");
    assert_eq!(bridge.result(1, CHAT)["kind"], "shutting_down");
    ["TERM", "KILL"]
        .iter()
        .for_each(|signal| bridge.signal(signal));
    // Its output closes while the request is still open, so the host need not wait.
    assert!(bridge.try_receive().is_none() && sent.is_open() && is_alive(worker));
    sent.say("saved");
    eventually("the worker has gone", || !is_alive(worker));
    assert_eq!(
        (pluck(&folder.rows("rows"), "answer"), pico.count()),
        (json!(["saved"]), 1)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_second_ctrl_c_ends_the_worker_too() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().start();
    (1..=2).for_each(|id| bridge.start_chat(id, "q"));
    let sent = pico.next();
    let worker = bridge.worker().unwrap();
    bridge.ping();
    bridge.signal("INT");
    assert_eq!(bridge.result(2, CHAT)["kind"], "shutting_down");
    bridge.signal("INT");
    assert_eq!(bridge.exit().0.code(), Some(130));
    sent.wait_until_closed();
    eventually("the worker has gone", || !is_alive(worker));
}

/// A process that has ended stays listed, in state Z, until its parent collects it.
#[cfg(target_os = "linux")]
fn is_alive(id: u32) -> bool {
    std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
}
