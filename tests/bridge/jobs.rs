//! `pico_job`, and work that outlasts its call.

use crate::support::*;

fn three_lines() -> (Pico, Folder, Value) {
    (
        Pico::manual(),
        Folder::with(&[("in.txt", "a\nb\nc\n")]),
        json!({"prompt": "q", "files": ["in.txt"], "each": "line", "wait_seconds": 0}),
    )
}

#[test]
fn a_long_generation_is_collected_later() {
    for transport in Transport::BOTH {
        let pico = Pico::manual();
        let folder = Folder::new();
        let mut bridge = pico.bridge().workspace(&folder).over(transport);
        let running = bridge.call("pico_ask", json!({"prompt": "q", "wait_seconds": 0.05}));
        let job = json!({"job": running["job"]});
        assert_eq!(
            running,
            with(
                &job,
                json!({"status": "running", "completed": 0, "total": 1})
            )
        );
        assert_eq!(running["job"].as_str().unwrap().len(), 32);
        assert_eq!(
            bridge.call("pico_job", with(&job, json!({"wait_seconds": 0}))),
            running
        );
        match (transport, bridge.call("pico_job", json!({}))) {
            (Transport::Stdio, list) => assert_eq!(
                list["jobs"],
                json!([with(&running, json!({"tool": "pico_ask"}))])
            ),
            (Transport::Http, refusal) => {
                assert_fails(&refusal, "invalid_arguments", "does not list")
            }
        }
        pico.next().say("at last");
        (0..2).for_each(|_| assert_eq!(bridge.call("pico_job", job.clone())["answer"], "at last"));
        assert_eq!(
            bridge.call("pico_job", json!({"job": "guess"}))["kind"],
            "unknown_job"
        );
    }
}

#[test]
fn cancelling_a_job_returns_what_finished_and_closes_nothing() {
    let (pico, folder, map) = three_lines();
    let mut bridge = pico.bridge().workspace(&folder).start();
    let job = bridge.call("pico_map", map)["job"].take();
    pico.next().say("one");
    let second = pico.next();
    let cancelled = bridge.call("pico_job", json!({"job": job, "cancel": true}));
    assert_eq!(
        json!([
            cancelled["status"],
            cancelled["completed"],
            pluck(&cancelled["rows"], "answer")
        ]),
        json!(["cancelled", 1, ["one"]])
    );
    assert!(second.is_open());
    second.say("two");
    assert_eq!((bridge.finish().len(), pico.count()), (0, 2));
}

#[test]
fn cancelling_the_first_call_cancels_the_job_and_cancelling_a_poll_does_not() {
    let (pico, folder, map) = three_lines();
    let mut bridge = pico.bridge().workspace(&folder).start();
    bridge.send(&call_message(
        1,
        "pico_map",
        with(&map, json!({"wait_seconds": 600})),
    ));
    let first = pico.next();
    bridge.cancel(1);
    eventually("the job is gone", || {
        bridge.call("pico_job", json!({}))["jobs"] == json!([])
    });
    first.say("unused");

    let job = bridge.call("pico_map", map)["job"].take();
    bridge.send(&request(
        2,
        "tools/call",
        json!({"name": "pico_job", "arguments": {"job": job}, "_meta": {"progressToken": "t"}}),
    ));
    assert_eq!(bridge.receive()["params"]["message"], "0 of 3 lines");
    bridge.cancel(2);
    bridge.ping();
    (0..3).for_each(|_| pico.next().say("ok"));
    assert_eq!(
        (
            &bridge.call("pico_job", json!({"job": job}))["succeeded"],
            pico.count()
        ),
        (&json!(3), 4)
    );
}

#[test]
fn when_stdin_closes_a_job_saves_its_sent_request_and_stops() {
    let (pico, folder, map) = three_lines();
    let mut bridge = pico.bridge().workspace(&folder).start();
    bridge.call("pico_map", with(&map, json!({"output": "rows"})));
    let first = pico.next();
    // A queued job removes its empty output when it stops, which shows that the shutdown has begun.
    bridge.send(&call_message(
        1,
        "pico_map",
        with(&map, json!({"output": "marker", "wait_seconds": 0.2})),
    ));
    bridge.stdin = None;
    assert_eq!(bridge.result(1, "pico_map")["status"], "running");
    eventually("the queued job stops", || !folder.has("marker"));
    first.say("saved");
    bridge.finish();
    assert_eq!(
        (pluck(&folder.rows("rows"), "answer"), pico.count()),
        (json!(["saved"]), 1)
    );
}

#[test]
fn rows_that_finished_before_a_fatal_error_can_still_be_had() {
    let (pico, folder, map) = three_lines();
    let mut bridge = pico.bridge().workspace(&folder).start();
    let job = bridge.call("pico_map", map)["job"].take();
    pico.next().say("one");
    pico.next().reply(Reply::text(401, ""));
    assert_says(
        &bridge.call("pico_job", json!({"job": job}))["hint"],
        "offset 0",
    );
    let page = bridge.call("pico_job", json!({"job": job, "offset": 0}));
    assert_eq!(
        (&page["status"], pluck(&page["rows"], "answer")),
        (&json!("failed"), json!(["one"]))
    );
}

/// Every page of a call's result.
pub fn pages(bridge: &mut Bridge, tool: &str, arguments: Value) -> Vec<Value> {
    let first = bridge.call(tool, arguments);
    let next = |page: &Value| {
        page.get("next_offset")
            .map(|offset| bridge.call("pico_job", json!({"job": page["job"], "offset": offset})))
    };
    let pages: Vec<Value> = std::iter::successors(Some(first), next).collect();
    assert!(
        pages.len() > 1
            && pages
                .iter()
                .all(|page| page.to_string().encode_utf16().count() <= 40_000)
    );
    pages
}

#[test]
fn a_long_result_comes_in_pages_that_add_up() {
    let long = json!("a \"line\"\n😀é".repeat(9000)).to_string();
    let folder = Folder::with(&[("in.txt", &"line\n".repeat(300))]);
    let answer = long.clone();
    let pico = Pico::answering(move |seen| {
        Reply::says(if seen.prompt().starts_with("long") {
            &answer
        } else {
            &answer[..answer.floor_char_boundary(300)]
        })
    });
    let mut bridge = pico.bridge().workspace(&folder).start();
    for arguments in [
        json!({"prompt": "long"}),
        json!({"prompt": "long", "json_schema": {"type": "string"}}),
    ] {
        assert!(
            pages(&mut bridge, "pico_ask", arguments)
                .iter()
                .map(|page| page["answer"].as_str().unwrap())
                .collect::<String>()
                == long
        );
    }
    let pages = pages(
        &mut bridge,
        "pico_map",
        json!({"prompt": "q", "files": ["in.txt"], "each": "line"}),
    );
    assert!(
        pages
            .iter()
            .flat_map(|page| page["rows"].as_array().unwrap())
            .map(|row| row["line"].as_u64().unwrap())
            .eq(1..=300)
    );
}

#[test]
fn only_the_latest_hundred_collected_jobs_are_kept_and_they_push_out_no_other() {
    let pico = Pico::manual();
    let folder = Folder::new();
    let mut bridge = pico.bridge().workspace(&folder).start();
    let uncollected =
        bridge.call("pico_ask", json!({"prompt": "q", "wait_seconds": 0}))["job"].take();
    pico.next().say("ok");
    let mut run = |_| {
        let job = json!({"job": bridge.call("pico_ask", json!({"prompt": "q", "wait_seconds": 0}))["job"]});
        pico.next().say("ok");
        assert_eq!(bridge.call("pico_job", job.clone())["answer"], "ok");
        job["job"].clone()
    };
    let jobs: Vec<Value> = (0..102).map(&mut run).collect();
    assert_eq!(
        pluck(&bridge.call("pico_job", json!({}))["jobs"], "job"),
        json!([&[uncollected], &jobs[2..]].concat())
    );
}
