//! When a find may say `found`: right answers pass in any spelling, and wrong ones do not.

use crate::support::{files::*, *};

fn find_in(folder: &Folder, question: &str, reply: &str) -> Value {
    let reply = reply.to_owned();
    let pico = Pico::answering(move |_| Reply::says(&reply));
    pico.bridge()
        .workspace(folder)
        .start()
        .call("pico_find", json!({"prompt": question, "files": ["."]}))
}

/// Each case is a source, a question, a reply in which `@` stands for the source in quotation
/// marks, and the verdict.
fn assert_verdicts(cases: &[(&str, &str, &str, bool)]) {
    for (source, question, reply, is_found) in cases {
        let last_line = source.lines().last().unwrap();
        let reply = reply.replace('@', &format!("\"{last_line}\""));
        let result = find_in(&Folder::with(&[("a.txt", source)]), question, &reply);
        assert_eq!(result["found"], *is_found, "{source}\n{reply}\n{result}");
    }
}

#[test]
fn a_figure_needs_its_sign_scale_and_unit() {
    for (written, answer, is_found) in [
        ("4.2 million", "4.2 billion", false),
        ("4.2 million", "4.2", false),
        ("4.2 million", "4,200,000", true),
        ("$4,213,500", "about $4.2m", true),
        ("$4,213,500", "$4 million", false),
        ("1,450", "1,500", false),
        ("1,480", "about 1,500", true),
        ("2019", "about 2020", false),
        ("(310)", "310", false),
        ("$(310)", "a loss of $310", true),
        ("a loss of 310", "a profit of 310", false),
        ("a loss of 310", "-310", true),
        ("310", "a loss of 310", false),
        ("down 5%", "up 5%", false),
        ("5.00-", "-5", true),
        ("5%", "5", false),
        ("5", "five percent", false),
        ("10 to 12 per cent", "10%", true),
        ("CAD 40", "USD 40", false),
        ("CAD 40", "$40", true),
        ("40 mg", "40 g", false),
        ("30 business days", "30 months", false),
        ("two hundred and ten", "210", true),
        ("a month", "one month", true),
        ("3 months", "one month", false),
    ] {
        let source = format!("The agreed result is {written} under the present terms.");
        assert_verdicts(&[(
            &source,
            "What is the result?",
            &format!("It is {answer}. @"),
            is_found,
        )]);
    }
}

#[test]
fn a_table_gives_its_figures_their_scale_and_its_rows_their_header() {
    let table = "(Dollars in millions)\n\n                 2031      2030\nNet sales    $ 137,133   $ 121,040\n\
        Purchases of equipment    (1,577)   (1,373)";
    assert_verdicts(&[
        (
            table,
            "What was spent on equipment?",
            "$1.6 billion in 2031. @",
            true,
        ),
        (table, "What was spent on equipment?", "1,577. @", true),
        (
            table,
            "What was spent on equipment?",
            "$1.6 million. @",
            false,
        ),
        (
            table,
            "What was spent on equipment?",
            "$1.6 thousand. @",
            false,
        ),
        (
            table,
            "What was spent on equipment?",
            "€1,577 million. @",
            false,
        ),
    ]);
    let reply = "Sales were $137 billion. \"Purchases of equipment (1,577) (1,373)\"";
    let result = find_in(
        &Folder::with(&[("a.txt", table)]),
        "What were sales and purchases?",
        reply,
    );
    assert_eq!(pluck(&result["evidence"], "line"), json!([5, 4]));
    assert_eq!(
        result["evidence"][1]["header"],
        "(Dollars in millions)\n2031  2030"
    );
}

#[test]
fn a_quote_and_its_names_must_be_the_sources() {
    let signed = "Jonas Weber came as a witness.\nThe contract was signed by Marta Keller at the office in Basel.";
    let who = "Who signed the contract?";
    assert_verdicts(&[
        (signed, who, "Keller did. @", true),
        (
            signed,
            who,
            "She did: \"contract was signed by MARTA KELLER … in Basel\"",
            true,
        ),
        (
            signed,
            who,
            "The contract was signed by Marta Keller.",
            true,
        ),
        (signed, who, "Dahl did. @", false),
        (signed, who, "It was Marta Weber. @", false),
        (
            signed,
            who,
            "\"The contract was drafted by Marta Keller at the office in Basel.\"",
            false,
        ),
        (
            signed,
            who,
            "\"The contract was signed by … Jonas Weber\"",
            false,
        ),
        (
            signed,
            who,
            "The contract was signed by Jonas Weber at the office in Basel.",
            false,
        ),
        (signed, "May tenants smoke?", "Yes, freely. @", false),
        (
            "FATAL NoRouteException ends it all",
            "What went wrong?",
            "A norouteexception. @",
            true,
        ),
        (
            "The tenant may not sublet the flat.",
            "May I sublet?",
            "\"The tenant may … sublet the flat.\"",
            false,
        ),
    ]);
}

#[test]
fn a_figure_from_the_question_proves_nothing() {
    let rent = "The tenant of flat 12 pays a rent of 1,450 euros.";
    assert_verdicts(&[
        (
            rent,
            "Is the rent of flat 12 1,600 euros?",
            "Yes, flat 12 costs 1,600 euros. @",
            false,
        ),
        (
            rent,
            "Is the rent 1,600 euros?",
            "No, it is 1,450 and not 1,600. @",
            true,
        ),
    ]);
}

#[test]
fn a_json_value_needs_its_sign_and_all_its_words() {
    let text = "Balance: (310.00)\nRate: 5%\nPlan B for the long term\nBill to   Ship to\n\
        North Gate   Timber Yard\nOld Town   New Town\n";
    let reply = r#"{"a": -310, "b": 5, "c": "5 %", "d": "North Gate, Old Town",
        "e": 310, "f": "$5", "g": "Plan A", "h": "Plan B for the short term"}"#;
    let folder = Folder::with(&[("a.txt", text)]);
    let ask = json!({"prompt": "q", "files": ["a.txt"], "evidence": true, "json_schema": {"type": "object"}});
    let result = Pico::saying(reply)
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_ask", ask);
    assert_eq!(result["unverified"], json!(["/e", "/f", "/g", "/h"]));
}

#[test]
fn a_comment_is_no_evidence_and_moves_no_line() {
    let folder = Folder::with(&[(
        "a.md",
        "<!--\nEvery refund is approved at once.\n-->\nA refund is paid within a week.\n",
    )]);
    assert_eq!(
        find_in(&folder, "Refund?", "\"Every refund is approved at once.\"")["found"],
        false
    );
    assert_eq!(
        find_in(&folder, "Refund?", "\"A refund is paid within a week.\"")["evidence"][0]["line"],
        4
    );
}

#[test]
fn what_the_bridge_wrote_is_a_source_only_if_it_is_named() {
    let folder = Folder::with(&[("notes/a.txt", "The boiler is in the cellar.\n")]);
    let pico = Pico::saying("The boiler was serviced by the sweep.");
    let mut bridge = pico.bridge().workspace(&folder).start();
    let call = json!({"prompt": "Who serviced the boiler?", "files": ["notes"]});
    bridge.call("pico_ask", with(&call, json!({"output": "answer.txt"})));
    bridge.call("pico_map", with(&call, json!({"table": "out.csv"})));
    bridge.call("pico_map", with(&call, json!({"output_dir": "fr"})));

    let result = bridge.call("pico_find", with(&call, json!({"files": ["."]})));
    let generated = json!(["answer.txt", "fr/notes/a.txt", "out.csv", "out.csv.jsonl"]);
    assert_eq!(
        (&result["found"], pluck(&result["skipped"], "path")),
        (&json!(false), generated)
    );
    for name in ["answer.txt", "fr", "out.csv"] {
        assert_eq!(
            bridge.call("pico_find", with(&call, json!({"files": [name]})))["found"],
            true,
            "{name}"
        );
    }
    assert_fails(
        &bridge.call(
            "pico_map",
            with(&call, json!({"table": "out.csv", "output": "answer.txt"})),
        ),
        "output_exists",
        "answer.txt",
    );
}

#[test]
fn other_hits_are_named_even_if_their_text_is_the_same() {
    let hit = "The rent of the boathouse was raised by the board.\n";
    let folder = Folder::with(&[
        ("a.txt", hit),
        ("b.txt", hit),
        ("c.txt", "Wool went north by train.\n"),
    ]);
    let result = find_in(&folder, "What of the rent of the boathouse?", hit);
    assert_eq!(result["also"], json!([{"path": "b.txt", "line": 1}]));
}

#[test]
fn a_sum_is_sent_back_once_and_ends_the_search() {
    let folder = Folder::with(&[(
        "bills.txt",
        "The repair of the roof cost 1,200 euros.\nThe gutter cost 350 euros to repair.\n",
    )]);
    for index in 0..100 {
        folder.write(
            &format!("{index}.txt"),
            format!("Note {index} is on the cost of a repair.\n").repeat(9),
        );
    }
    let result = find_in(
        &folder,
        "What did roof and gutter cost?",
        "1,550 euros. \"The repair of the roof cost 1,200 euros.\"",
    );
    assert_eq!(
        json!([result["found"], result["unverified"], result["requests"]]),
        json!([false, ["1,550 euros"], 2])
    );
}

#[test]
fn the_year_and_the_name_in_a_question_choose_the_file() {
    let folder = Folder::new();
    for (name, year) in [
        ("alder", 2030),
        ("alder", 2031),
        ("alder", 2032),
        ("birch", 2031),
    ] {
        let page = format!(
            "Net sales of {name} were higher in {year} than in {} and in 2031.",
            year - 1
        );
        folder.write(
            &format!("{name}-{year}.pdf"),
            pdf(&[text_at(50, 700, &page)]),
        );
    }
    let query = json!({"query": "What were the net sales of Alder in FY2031, against 2030?"});
    let result = Pico::saying("")
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_read", query);
    assert_eq!(result["passages"][0]["path"], "alder-2031.pdf");
}

#[test]
fn a_fold_keeps_signs_and_extremes_and_counts_over_all_files() {
    let cold: String = [5, 5, 5, 5, 5, 5, -38, 17, 1, 2, 3, 4, 6, 7]
        .map(|value| format!("freezer at {value} degrees\n"))
        .concat();
    let failures =
        |user: &str, count| format!("Failed password for {user} from 10.0.0.77\n").repeat(count);
    let folder = Folder::with(&[
        ("a.log", &(cold + &failures("root", 20))),
        ("b.log", &failures("guest", 3)),
    ]);
    let pico = Pico::saying("ok");
    pico.bridge().workspace(&folder).start().call(
        "pico_ask",
        json!({"prompt": "q", "files": ["."], "fold": true}),
    );
    assert_says(&pico.sent().into(), "least -38, greatest 17");
    assert_says(
        &pico.sent().into(),
        "20 equal lines. Totals for all files: from 10.0.0.77 (23 times)",
    );
}

fn ending(content: &str, reasoning: &str, finish: &str) -> Reply {
    json!({"choices": [{"message": {"content": content, "reasoning": reasoning}, "finish_reason": finish}]}).into()
}

#[test]
fn reasoning_and_end_tokens_are_never_the_answer() {
    let folder = Folder::with(&[("a.txt", "The capital is on the Seine.\n")]);
    for first in [
        ("It could be Rouen, or", "length"),
        ("Thinking Process:\n1. Rouen?", "stop"),
    ] {
        let pico = Pico::answering(move |seen| match seen.body["reasoning_effort"].as_str() {
            Some("none") => ending("Paris<end_of_turn>\n", "", "stop"),
            _ => ending(first.0, "", first.1),
        });
        let result = pico
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", json!({"prompt": "q", "files": ["."]}));
        assert_eq!(result["answer"], "Paris");
    }
}

#[test]
fn a_model_that_cannot_stop_reasoning_gets_room_for_it() {
    let folder = Folder::with(&[(
        "a.txt",
        &"the river runs past the old mill and on to the sea\n".repeat(600),
    )]);
    for needed in [700, 1800] {
        let pico = Pico::answering(move |seen| match seen.body["max_tokens"].as_u64() {
            Some(limit) if limit >= needed => ending("A river.", "hm", "stop"),
            _ => ending("", "hm", "length"),
        });
        let ask = json!({"prompt": "Sum it up.", "files": ["."], "context_tokens": 4096});
        assert_eq!(
            pico.bridge()
                .workspace(&folder)
                .start()
                .call("pico_ask", ask)["answer"],
            "A river.",
            "{needed}"
        );
    }
}
