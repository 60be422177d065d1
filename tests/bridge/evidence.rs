//! Quotes and JSON values, located in the source by the bridge.

use crate::support::{files::*, *};

const LOG: &str = "10:00:01 sshd[41]: Accepted password for ada from 10.0.0.7 port 4911\n\
    10:00:02 sshd[42]: Accepted password for ada from 10.0.0.7 port 5022\n\
    The disk was nearly full, and so the nightly backup was skipped. Nobody noticed.\n\
    数据库在凌晨三点完成了全部备份。\n";

fn support(reply: &'static str) -> (Value, Value) {
    let folder = Folder::with(&[("a.log", LOG)]);
    let result = Pico::saying(reply)
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_ask", json!({"prompt": "q", "files": ["a.log"], "evidence": true}));
    assert!(result["evidence"].as_array().unwrap().iter().all(|found| LOG.contains(found["quote"].as_str().unwrap())));
    (pluck(&result["evidence"], "line"), result["unverified"].clone())
}

#[test]
fn a_loose_quote_is_found_at_its_true_line_whatever_the_reply_claims() {
    for (reply, lines) in [
        ("On line 99: “ACCEPTED  password for ada from 10.0.0.7 port 5022”", json!([2])),
        ("It seems the disk was almost full, so the nightly backup was skipped", json!([3])),
        (
            "10:00:01 sshd[41]: Accepted password for ada from 10.0.0.7 port 4911\n10:00:02 sshd[42]: Accepted password for ada from 10.0.0.7 port 5022",
            json!([1, 2]),
        ),
        ("文中说「数据库在凌晨三点完成了全部备份」。", json!([4])),
        ("The user is \"ada\".", json!([])),
    ] {
        assert_eq!(support(reply), (lines, json!([])), "{reply}");
    }
}

#[test]
fn a_wrong_digit_or_an_invented_quote_is_unverified() {
    let misquoted = "Accepted password for ada from 10.0.0.7 port 5023";
    assert_eq!(support("\"Accepted password for ada from 10.0.0.7 port 5023\""), (json!([]), json!([misquoted])));
    assert_eq!(
        support("It says \"the server caught fire at dawn\"."),
        (json!([]), json!(["the server caught fire at dawn"]))
    );
}

#[test]
fn evidence_survives_the_rounds_of_notes_and_a_part_with_nothing_leaves_no_note() {
    let needle = "the spare key hangs behind the watering can";
    let filler = "nothing of interest happened on this day\n".repeat(400);
    let folder = Folder::with(&[("a.txt", &format!("{filler}{needle}\n{filler}"))]);
    let pico = Pico::answering(move |seen| match seen.prompt() {
        prompt if prompt.contains("These notes") => Reply::says("Behind the can."),
        prompt => Reply::says(if prompt.contains(needle) { needle } else { "NONE." }),
    });
    let ask = json!({"prompt": "Where is the key?", "files": ["a.txt"], "evidence": true});
    let mut bridge = pico.bridge().workspace(&folder).start();
    assert_eq!(
        bridge.call("pico_ask", ask.clone())["evidence"],
        json!([{"path": "a.txt", "quote": needle, "line": 401}])
    );
    assert!(pico.count() > 4 && !pico.last().prompt().contains("NONE"));

    let result = bridge.call("pico_ask", with(&ask, json!({"output": "answer"})));
    assert!(!result.to_string().contains("watering") && folder.read("answer.evidence.json").contains(needle));
}

#[test]
fn each_value_of_a_json_answer_is_looked_up_in_its_item() {
    let folder = Folder::new();
    folder.write(
        "bill.pdf",
        pdf(&[text_at(50, 700, "Harbour Supply Ltd"), text_at(50, 700, "Total 1.234,50 and 1,250,000 due")]),
    );
    let schema = json!({"type": "object", "properties": {"kind": {"$ref": "#/$defs/kind"}}, "$defs": {"kind": {"enum": ["paper"]}}});
    let pico = Pico::saying(
        r#"{"to/from": "HARBOUR supply", "sums": [1234.5, 1250000, 234.5], "iban": "DE00 1", "kind": "paper", "paid": true}"#,
    );
    let result = pico
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_map", json!({"prompt": "q", "files": ["bill.pdf"], "json_schema": schema, "evidence": true}));
    let row = &result["rows"][0];
    assert_eq!(
        (pluck(&row["evidence"], "field"), pluck(&row["evidence"], "page")),
        (json!(["/to~1from", "/sums/0", "/sums/1"]), json!([1, 2, 2]))
    );
    assert_eq!((&row["unverified"], &result["unverified_rows"]), (&json!(["/sums/2", "/iban"]), &json!(1)));
}
