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
        .call(
            "pico_ask",
            json!({"prompt": "q", "files": ["a.log"], "evidence": true}),
        );
    assert!(
        result["evidence"]
            .as_array()
            .unwrap()
            .iter()
            .all(|found| LOG.contains(found["quote"].as_str().unwrap()))
    );
    (
        pluck(&result["evidence"], "line"),
        result["unverified"].clone(),
    )
}

#[test]
fn a_loose_quote_is_found_at_its_true_line_whatever_the_reply_claims() {
    for (reply, lines) in [
        (
            "On line 1: “ACCEPTED  password for ada from 10.0.0.7 port 5022”",
            json!([2]),
        ),
        (
            "It seems the disk was almost full, so the nightly backup was skipped",
            json!([3]),
        ),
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
    assert_eq!(
        support("\"Accepted password for ada from 10.0.0.7 port 5023\""),
        (json!([]), json!([misquoted]))
    );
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
        prompt => Reply::says(if prompt.contains(needle) {
            needle
        } else {
            "NONE."
        }),
    });
    let ask = json!({"prompt": "Where is the key?", "files": ["a.txt"], "evidence": true});
    let mut bridge = pico.bridge().workspace(&folder).start();
    assert_eq!(
        bridge.call("pico_ask", ask.clone())["evidence"],
        json!([{"path": "a.txt", "quote": needle, "line": 401}])
    );
    assert!(pico.count() > 4 && !pico.last().prompt().contains("NONE"));

    let result = bridge.call("pico_ask", with(&ask, json!({"output": "answer"})));
    assert!(
        !result.to_string().contains("watering")
            && folder.read("answer.evidence.json").contains(needle)
    );
}

#[test]
fn each_value_of_a_json_answer_is_looked_up_in_its_item() {
    let folder = Folder::new();
    folder.write(
        "bill.pdf",
        pdf(&[
            text_at(50, 700, "Harbour Supply Ltd"),
            text_at(50, 700, "Total 1.234,50 and 1,250,000 due"),
        ]),
    );
    let schema = json!({"type": "object", "properties": {"kind": {"$ref": "#/$defs/kind"}}, "$defs": {"kind": {"enum": ["paper"]}}});
    let pico = Pico::saying(
        r#"{"to/from": "HARBOUR supply", "sums": [1234.5, 1250000, 234.5], "iban": "DE00 1", "kind": "paper", "paid": true}"#,
    );
    let result = pico.bridge().workspace(&folder).start().call(
        "pico_map",
        json!({"prompt": "q", "files": ["bill.pdf"], "json_schema": schema, "evidence": true}),
    );
    let row = &result["rows"][0];
    assert_eq!(
        (
            pluck(&row["evidence"], "field"),
            pluck(&row["evidence"], "page")
        ),
        (json!(["/to~1from", "/sums/0", "/sums/1"]), json!([1, 2, 2]))
    );
    assert_eq!(
        (&row["unverified"], &result["unverified_rows"]),
        (&json!(["/sums/2", "/iban"]), &json!(1))
    );
}

#[test]
fn a_figure_that_the_source_lacks_is_unverified() {
    for (reply, invented) in [
        (
            "1. Ada came from 10.0.0.7 at 10:00.\n2. She used port 4,911 (a.log, lines 1-2).",
            json!([]),
        ),
        (
            "She came from 10.0.0.77 on port 491, as line 99 shows.",
            json!(["10.0.0.77", "491", "99"]),
        ),
        ("7. That is how many.", json!(["7"])),
    ] {
        assert_eq!(support(reply).1, invented, "{reply}");
    }
}

fn unverified_in(text: &str, reply: &'static str, more: Value) -> Value {
    let folder = Folder::with(&[("a.txt", text)]);
    let ask = with(
        &json!({"prompt": "q", "files": ["a.txt"], "evidence": true}),
        more,
    );
    let result = Pico::saying(reply)
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_ask", ask);
    json!([
        result["evidence"].as_array().unwrap().len(),
        result["unverified"].as_array().unwrap().len()
    ])
}

#[test]
fn a_quote_that_differs_by_a_negation_is_no_evidence() {
    for (source, reply) in [
        (
            "The tenant may not sublet the flat to any other person.",
            "\"The tenant may sublet the flat to any other person.\"",
        ),
        (
            "The tenant may sublet the flat to any other person.",
            "\"The tenant may not sublet the flat to any other person.\"",
        ),
        (
            "No tenant may keep a dog in the flat.",
            "\"tenant may keep a dog in the flat\"",
        ),
        (
            "The owner of the house doesn't pay for the repairs.",
            "\"The owner of the house does pay for the repairs.\"",
        ),
        (
            "This notice of the rent is invalid for the whole year.",
            "\"This notice of the rent is valid for the whole year.\"",
        ),
        (
            "Der Mieter zahlt die Kosten der Reparatur nicht.",
            "\"Der Mieter zahlt die Kosten der Reparatur.\"",
        ),
        (
            "租户在租期之内不可以把房屋转租给其他人。",
            "「租户在租期之内可以把房屋转租给其他人」",
        ),
    ] {
        assert_eq!(
            unverified_in(source, reply, json!({})),
            json!([0, 1]),
            "{reply}"
        );
    }
    let kept = "No, it is not so: \"The tenant may not sublet the flat\"";
    assert_eq!(
        unverified_in("The tenant may not sublet the flat.", kept, json!({})),
        json!([1, 0])
    );
}

#[test]
fn a_short_row_of_a_table_is_evidence() {
    for (source, reply) in [
        ("| Anchor | 310 |\n| Oar | 42 |\n", "\"| Oar | 42 |\""),
        ("Anchor,310\nOar,42\n", "Oar,42"),
    ] {
        assert_eq!(
            unverified_in(source, reply, json!({})),
            json!([1, 0]),
            "{reply}"
        );
    }
}

#[test]
fn a_date_matches_the_same_day_only() {
    let json = json!({"json_schema": {"type": "array"}});
    assert_eq!(
        unverified_in(
            "Am 14. März 2026, 15 Stück",
            r#"["2026-03-14", "2026-03-15"]"#,
            json
        ),
        json!([1, 1])
    );
    assert_eq!(
        unverified_in(
            "On 14 March 2026 and 1 April 2025",
            "It was March 14, 2026.",
            json!({})
        ),
        json!([0, 0])
    );
    assert_eq!(
        unverified_in(
            "On 14 March 2026 and 1 April 2025",
            "It was 14 March 2025.",
            json!({})
        ),
        json!([0, 1])
    );
}
