//! `pico_find`, and the arguments that make `pico_ask` read less.

use crate::support::{files::*, *};

/// Quotes `passage` if it is shown it.
fn reader(passage: &'static str) -> Pico {
    Pico::answering(move |seen| {
        Reply::says(&if seen.prompt().contains(passage) {
            format!("\"{passage}\"")
        } else {
            "NOT FOUND".into()
        })
    })
}

fn haystack() -> Folder {
    let folder = Folder::new();
    let paragraph = |index: usize| {
        format!(
            "Report {index} is about the weather and the harvest of that year. {}\n\n",
            "It was much as usual. ".repeat(9)
        )
    };
    (0..20).for_each(|file| {
        drop(
            folder.write(
                &format!("reports/{file}.txt"),
                (0..30)
                    .map(|index| paragraph(file * 30 + index))
                    .collect::<String>(),
            ),
        )
    });
    folder
}

#[test]
fn the_right_passage_is_read_first_in_any_language_and_format() {
    let folder = haystack();
    folder.write(
        "lease.pdf",
        pdf(&[
            text_at(50, 700, "Cover"),
            text_at(50, 700, "The lease ends on the last day of March."),
        ]),
    );
    folder.write(
        "code.js",
        "function parseHTTPHeader(line) { return line.split(colon); }\n",
    );
    folder.write("zh.txt", "备用钥匙挂在花园的水壶后面。\n");
    folder.write("ru.txt", "Запасные ключи висят за лейкой в саду.\n");
    folder.write(
        "fr.txt",
        "Le re\u{301}sume\u{301} se trouve dans le tiroir du haut.\n",
    );
    folder.write(
        "prices.xlsx",
        xlsx(
            "Tools",
            [
                vec!["name".into(), "price".into()],
                vec!["a long handled garden spade".into(), "31".into()],
            ],
        ),
    );
    for (question, passage, place) in [
        (
            "When do the leases end?",
            "The lease ends on the last day of March.",
            json!({"path": "lease.pdf", "page": 2}),
        ),
        (
            "How is an http header parsed?",
            "function parseHTTPHeader(line) { return line.split(colon); }",
            json!({"path": "code.js", "line": 1}),
        ),
        (
            "钥匙在哪里？",
            "备用钥匙挂在花园的水壶后面。",
            json!({"path": "zh.txt", "line": 1}),
        ),
        (
            "Где запасной ключ?",
            "Запасные ключи висят за лейкой в саду.",
            json!({"path": "ru.txt", "line": 1}),
        ),
        (
            "Où est le résumé ?",
            "Le re\u{301}sume\u{301} se trouve dans le tiroir du haut.",
            json!({"path": "fr.txt", "line": 1}),
        ),
        (
            "What does a spade cost?",
            "a long handled garden spade | 31",
            json!({"path": "prices.xlsx", "sheet": "Tools", "row": 2, "header": "name | price"}),
        ),
    ] {
        let pico = reader(passage);
        let result = pico
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_find", json!({"prompt": question, "files": ["."]}));
        assert_eq!(
            json!([result["evidence"], result["requests"]]),
            json!([[with(&place, json!({"quote": passage}))], 1]),
            "{question}"
        );
        assert!(
            pico.sent().len() * 30 < result["coverage"]["total_bytes"].as_u64().unwrap() as usize
        );
    }
}

#[test]
fn it_reads_on_in_larger_steps_until_read_tokens_is_spent() {
    let pico = reader("never there");
    let folder = haystack();
    let result = pico.bridge().workspace(&folder).start().call(
        "pico_find",
        json!({"prompt": "How was the harvest?", "files": ["."], "read_tokens": 5000}),
    );
    assert_eq!(
        json!([result["found"], result.get("answer"), result["evidence"]]),
        json!([false, null, []])
    );
    assert_says(&result["hint"], "read_tokens");
    assert!(
        pico.prompts()[1].len() > 2 * pico.prompts()[0].len()
            && (16_000..25_000).contains(&result["coverage"]["read_bytes"].as_u64().unwrap())
    );
}

#[test]
fn a_denial_is_not_found_even_with_a_quote_but_a_quoted_denial_is() {
    let folder = Folder::with(&[(
        "a.txt",
        "The page /pricing was NOT FOUND on the old server.\n",
    )]);
    for (reply, found) in [
        (
            "The text does not mention it. It only says \"The page /pricing was NOT FOUND on the old server\".",
            false,
        ),
        (
            "NOT FOUND. \"The page /pricing was NOT FOUND on the old server\"",
            false,
        ),
        (
            "A missing page: \"The page /pricing was NOT FOUND on the old server\"",
            true,
        ),
    ] {
        assert_eq!(
            Pico::saying(reply)
                .bridge()
                .workspace(&folder)
                .start()
                .call(
                    "pico_find",
                    json!({"prompt": "What failed?", "files": ["."]})
                )["found"],
            found,
            "{reply}"
        );
    }
}

#[test]
fn an_answer_with_no_quote_gets_one_more_request_if_it_could_be_right() {
    let folder = Folder::with(&[(
        "a.txt",
        "The crew gave up just 308 points. Their coach was new in the job.\n",
    )]);
    for (answer, quote, found, requests) in [
        (
            "They conceded 308.",
            "The crew gave up just 308 points",
            true,
            2,
        ),
        (
            "They conceded 308.",
            "Their coach was new in the job",
            false,
            2,
        ),
        (
            "They conceded 500.",
            "The crew gave up just 308 points",
            false,
            1,
        ),
    ] {
        let pico = Pico::answering(move |seen| {
            Reply::says(if seen.prompt().contains("Copy the sentence") {
                quote
            } else {
                answer
            })
        });
        let result = pico.bridge().workspace(&folder).start().call(
            "pico_find",
            json!({"prompt": "How many points have they conceded?", "files": ["."]}),
        );
        assert_eq!(
            json!([result["found"], result["requests"]]),
            json!([found, requests]),
            "{answer} {quote}"
        );
    }
}

fn orders() -> Folder {
    let line = |index: usize| match index {
        700 => "12:00:00 FATAL the conveyor belt has come off its rollers\n".to_owned(),
        _ => format!(
            "12:00:{:02} shipped order A{index:05} to depot {} by night truck\n",
            index % 60,
            index % 7
        ),
    };
    Folder::with(&[("a.log", &(0..3000).map(line).collect::<String>())])
}

#[test]
fn in_a_log_the_named_line_and_the_severe_one_stand_out_from_the_folded_rest() {
    let folder = orders();
    for (question, passage, line) in [
        (
            "Where did A01337 go?",
            "shipped order A01337 to depot 0",
            1338,
        ),
        ("What went wrong?", "the conveyor belt has come off", 701),
    ] {
        let pico = reader(passage);
        let result = pico
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_find", json!({"prompt": question, "files": ["."]}));
        assert!(
            result["evidence"][0]["line"] == line && pico.sent().len() < 700,
            "{result} {}",
            pico.sent()
        );
    }
}

#[test]
fn fold_and_match_send_only_what_passes() {
    let pico = Pico::echoing();
    let folder = orders();
    folder.write("vendor/b.log", "FATAL elsewhere\n");
    let mut bridge = pico.bridge().workspace(&folder).start();
    let mut ask = |more| {
        bridge.call(
            "pico_ask",
            with(
                &json!({"prompt": "Q", "files": ["."], "exclude": ["vendor"]}),
                more,
            ),
        )
    };
    let folded = "[a.log]\n[lines 1-3000: 2999 similar lines. They vary in: \
        depot 1 (429 times), 2 (429 times), 3 (429 times), 0 (428 times), 4 (428 times), 5 (428 times), 6 (428 times); \
        time 12:00:00 to 12:00:59; order A00000 to A02999. One example] 12:00:00 shipped order A00000 to depot 0 by night truck\n\
        [line 701] 12:00:00 FATAL the conveyor belt has come off its rollers\n\nQ";
    assert_eq!(ask(json!({"fold": true}))["answer"], folded);
    let matched = ask(json!({"match": "(?i)fatal|A02999", "around": 1}))["answer"].take();
    let headings: Vec<&str> = matched
        .as_str()
        .unwrap()
        .lines()
        .filter(|line| line.starts_with('['))
        .collect();
    assert_eq!(
        headings,
        ["[a.log lines 700-702]", "[a.log lines 2999-3000]"]
    );
    assert_fails(
        &ask(json!({"match": "absent"})),
        "invalid_arguments",
        "no line",
    );
    assert_fails(&ask(json!({"match": "("})), "invalid_arguments", "match");
}

#[test]
fn a_dry_run_sends_and_writes_nothing_and_comes_close() {
    let pico = Pico::saying("ok");
    let folder = orders();
    let mut bridge = pico.bridge().workspace(&folder).start();
    for (tool, more) in [
        ("pico_ask", json!({"output": "out"})),
        (
            "pico_map",
            json!({"each": "line", "limit": 40, "table": "out.csv"}),
        ),
    ] {
        let arguments = with(&json!({"prompt": "Q", "files": ["a.log"]}), more);
        let before = pico.count();
        let plan = bridge.call(tool, with(&arguments, json!({"dry_run": true})));
        assert_eq!(
            json!([
                plan["status"],
                plan["largest"],
                pico.count() - before,
                folder.has("out.csv.jsonl")
            ]),
            json!(["planned", ["a.log"], 0, false])
        );
        bridge.call(tool, arguments);
        let ratio = plan["estimated_requests"].as_f64().unwrap() / (pico.count() - before) as f64;
        assert!((0.8..1.25).contains(&ratio), "{tool}: {ratio}");
    }
}

#[test]
fn a_log_that_is_skipped_as_damaged_is_not_shown() {
    let pico = Pico::saying("NOT FOUND");
    let folder = Folder::with(&[("notes.txt", "The pump is in the shed.\n")]);
    let log = gzip(&"10:00:00 the pump stalled\n".repeat(20_000));
    folder.write("pump.log.gz", &log[..log.len() / 2]);
    let result = pico
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_find", json!({"prompt": "pump", "files": ["."]}));
    assert_eq!(result["skipped"][0]["reason"], "unreadable", "{result}");
    assert!(
        pico.sent().contains("in the shed") && !pico.sent().contains("stalled"),
        "{}",
        pico.sent()
    );
}

#[test]
fn a_figure_must_stand_in_a_passage_that_is_quoted() {
    let quote = "The tenant pays a rent of 1,450.00 euros each month.";
    let folder = Folder::with(&[
        ("lease.txt", quote),
        ("other.txt", "The tenant above owns 975 books."),
    ]);
    for (answer, unverified) in [
        ("€1450", json!([])),
        ("1,540", json!(["1,540"])),
        ("975", json!(["975"])),
    ] {
        let pico = Pico::answering(move |_| Reply::says(&format!("It is {answer}. \"{quote}\"")));
        let result = pico.bridge().workspace(&folder).start().call(
            "pico_find",
            json!({"prompt": "The tenant's rent?", "files": ["."]}),
        );
        let is_true = unverified == json!([]);
        assert_eq!(
            json!([result["found"], result.get("answer").is_some()]),
            json!([is_true, is_true]),
            "{result}"
        );
        assert_eq!(
            (&result["unverified"], &result["evidence"][0]["quote"]),
            (&unverified, &json!(quote))
        );
    }
}

#[test]
fn an_invented_figure_is_sent_back_once() {
    let folder = Folder::with(&[(
        "lease.txt",
        "The tenant pays a rent of 1,450 euros each month.",
    )]);
    let pico = Pico::answering(|seen| {
        let rent = if seen.prompt().ends_with("1,540") {
            "1,450"
        } else {
            "1,540"
        };
        Reply::says(&format!(
            "{rent}. \"The tenant pays a rent of 1,450 euros\""
        ))
    });
    let result = pico
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_find", json!({"prompt": "Rent?", "files": ["."]}));
    assert_eq!(
        json!([result["found"], result["requests"]]),
        json!([true, 2])
    );
}

#[test]
fn a_later_round_starts_with_the_best_passages_and_counts_them_once() {
    let pico = reader("never there");
    let folder = haystack();
    let find = json!({"prompt": "How was the harvest?", "files": ["."], "read_tokens": 1000});
    let result = pico
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_find", find);
    let prompts = pico.prompts();
    assert!(prompts[1].starts_with(&prompts[0][..1000]));
    let shown: std::collections::HashSet<_> = prompts
        .iter()
        .flat_map(|prompt| prompt.split("Report ").skip(1))
        .filter_map(|text| text.split(' ').next())
        .collect();
    let paragraph_bytes = folder.read("reports/0.txt").len() / 30;
    assert!(
        result["coverage"]["read_bytes"]
            .as_u64()
            .unwrap()
            .abs_diff((shown.len() * paragraph_bytes) as u64)
            < 100
    );
}

#[test]
fn fold_with_match_keeps_the_files_line_numbers() {
    let folder = orders();
    let ask = json!({"prompt": "Q", "files": ["a.log"], "fold": true, "match": "FATAL"});
    let sent = Pico::echoing()
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_ask", ask)["answer"]
        .take();
    assert_says(&sent, "[lines 699-703: 4 similar lines");
    assert_says(&sent, "[line 701] 12:00:00 FATAL");
}

#[test]
fn with_terms_a_long_item_takes_one_request_and_a_short_one_is_read_whole() {
    let folder = haystack();
    let filler = folder.read("reports/0.txt").repeat(4);
    folder.write(
        "in/long.txt",
        format!("The deal opens.\n\n{filler}It is governed by the laws of Mars.\n\n{filler}"),
    );
    folder.write("in/short.txt", "Nothing.\n");
    let pico = Pico::saying("{}");
    let schema = json!({"properties": {"a": {"description": "How the deal opens"}}});
    let map = json!({"prompt": "Extract.", "files": ["in"], "terms": ["governing law"], "json_schema": schema});
    let mut bridge = pico.bridge().workspace(&folder).start();
    assert_eq!(
        bridge.call("pico_map", with(&map, json!({"dry_run": true})))["estimated_requests"],
        2
    );
    let rows = bridge.call("pico_map", map)["rows"].take();
    let sent = pico.sent();
    assert!(
        pico.count() == 2
            && sent.find("The deal opens").unwrap() < sent.find("laws of Mars").unwrap()
    );
    assert!(
        rows[0]["coverage"]["read_bytes"].as_u64().unwrap() * 5
            < rows[0]["coverage"]["total_bytes"].as_u64().unwrap()
    );
    assert_eq!(
        rows[1]["coverage"],
        json!({"read_bytes": 9, "total_bytes": 9})
    );
}

#[test]
fn an_ask_with_read_tokens_quotes_the_source_with_its_own_spacing() {
    let folder = haystack();
    let row = "Price of the spade          31        euros";
    folder.write("prices.txt", format!("{row}\n"));
    let pico = reader("Price of the spade  31  euros");
    let ask = json!({"prompt": "The spade's price?", "files": ["."], "read_tokens": 200, "evidence": true});
    let result = pico
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_ask", ask);
    assert_eq!(
        json!([result["evidence"][0]["quote"], result["requests"]]),
        json!([row, 1])
    );
    assert!(pico.sent().len() < 1100, "{}", pico.sent());
}
