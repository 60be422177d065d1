//! The queue's rules. Pico answers only when a test says so, so no test sleeps.

use crate::support::*;

fn impatient(pico: &Pico) -> Setup {
    pico.bridge().env("PICO_TIMEOUT_MS", "500")
}

#[test]
fn ten_thousand_calls_reach_pico_one_at_a_time_in_order() {
    let pico = Pico::saying("ok");
    let mut bridge = pico.bridge().start();
    let prompts: Vec<String> = (0..10_000).map(|index| index.to_string()).collect();
    prompts
        .iter()
        .for_each(|prompt| bridge.start_chat(prompt.as_str(), prompt));
    assert!(
        bridge
            .finish()
            .iter()
            .filter(|reply| reply["result"]["structuredContent"]["answer"] == "ok")
            .count()
            == 10_000
    );
    assert_eq!((pico.prompts() == prompts, pico.most_at_once()), (true, 1));
}

#[test]
fn the_limit_is_used_and_kept() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().permits(3).start();
    (0..5).for_each(|id| bridge.start_chat(id, "q"));
    let sent = [pico.next(), pico.next(), pico.next()];
    bridge.ping();
    sent.into_iter().for_each(|exchange| exchange.say("ok"));
    (0..2).for_each(|_| pico.next().say("ok"));
    assert_eq!((bridge.finish().len(), pico.most_at_once()), (5, 3));
}

#[test]
fn a_timed_out_request_stays_open_and_holds_its_permit() {
    let pico = Pico::manual();
    let mut bridge = impatient(&pico).start();
    assert_fails(
        &bridge.call(CHAT, json!({"model": "slow", "prompt": "first"})),
        "timeout",
        "500 ms",
    );
    let first = pico.next();
    let queued = bridge.chat("never sent");
    assert_fails(
        &queued,
        "timeout",
        "never sent. The request to /v1/chat/completions for slow has held the queue for ",
    );
    assert!(first.is_open());
    first.say("late");
    bridge.start_chat(1, "third");
    assert_eq!(pico.next().seen.prompt(), "third");
}

#[test]
fn the_timeout_covers_reading_the_body() {
    let pico = Pico::manual();
    let mut bridge = impatient(&pico).start();
    bridge.start_chat(1, "q");
    let mut exchange = pico.next();
    std::io::Write::write_all(
        &mut exchange.stream,
        b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{",
    )
    .unwrap();
    assert_eq!(bridge.result(1, CHAT)["kind"], "timeout");
    assert_fails(&bridge.chat("q"), "timeout", "never sent");
}

#[test]
fn cancelling_removes_a_queued_call_and_only_silences_a_sent_one() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().start();
    bridge.start_chat(1, "sent");
    let sent = pico.next();
    bridge.start_chat("2", "cancelled");
    bridge.start_chat(2, "kept");
    bridge.cancel("2");
    bridge.cancel(1);
    bridge.ping();
    assert!(sent.is_open());
    sent.say("ok");
    pico.next().say("ok");
    assert_eq!(pluck(&bridge.finish().into(), "id"), json!([2]));
    assert_eq!(
        (pico.prompts(), pico.most_at_once()),
        (vec!["sent".into(), "kept".into()], 1)
    );
}

#[test]
fn a_comparison_waits_for_a_timed_out_model_despite_a_free_permit() {
    let pico = Pico::manual();
    let mut bridge = impatient(&pico).permits(3).start();
    bridge.send(&call_message(
        1,
        "pico_compare_models",
        json!({"models": ["slow", "next"], "prompt": "q"}),
    ));
    let slow = pico.next();
    // Once this later call has timed out, so has the first model.
    assert_eq!(bridge.chat("clock")["kind"], "timeout");
    assert_eq!(pico.next().seen.prompt(), "clock");
    assert_eq!(pico.count(), 2);
    slow.say("late");
    pico.next().say("ok");
    let rows = bridge.result(1, "pico_compare_models")["results"].take();
    assert_eq!(rows[0]["error"]["kind"], "timeout");
    assert_eq!(pico.last().body["model"], "next");
}

#[test]
fn cancelling_a_comparison_stops_it() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().start();
    bridge.send(&call_message(
        1,
        "pico_compare_models",
        json!({"models": ["a", "b"], "prompt": "q"}),
    ));
    let first = pico.next();
    bridge.cancel(1);
    bridge.ping();
    first.say("ok");
    assert_eq!((bridge.finish().len(), pico.count()), (0, 1));
}

#[test]
fn abort_on_cancel_closes_a_cancelled_or_timed_out_request() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().env("PICO_ABORT_ON_CANCEL", "true").start();
    bridge.start_chat(1, "cancelled");
    bridge.start_chat(2, "next");
    let cancelled = pico.next();
    bridge.cancel(1);
    cancelled.wait_until_closed();
    assert_eq!(pico.next().seen.prompt(), "next");

    let mut bridge = impatient(&pico).args(&["--abort-on-cancel"]).start();
    assert_fails(&bridge.chat("q"), "timeout", "was closed");
    pico.next().wait_until_closed();
}

#[test]
fn calls_past_the_bound_are_refused_at_once() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().start();
    (1..=16_384).for_each(|id| bridge.start_chat(id, "q"));
    assert_fails(&bridge.chat("one too many"), "too_many_calls", "16384");
}

#[test]
fn a_dropped_connection_fails_one_call_and_frees_its_permit() {
    let pico = Pico::manual();
    let mut bridge = pico.bridge().start();
    (1..=2).for_each(|id| bridge.start_chat(id, "q"));
    pico.next().hang_up();
    assert_eq!(bridge.result(1, CHAT)["kind"], "connection_failed");
    pico.next().say("ok");
    assert_eq!(bridge.result(2, CHAT)["answer"], "ok");
}
