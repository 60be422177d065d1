//! Records in; tables, counts and scores out.

use calamine::{Data, Reader};

use crate::support::{files::*, *};

const CLEAN: &str = "id,text,amount\n007,\"Late, again\",-5.20\n008,\"Two\nlines; one \"\"quote\"\"\",12\n009,Café,3\n";

fn rows_of(file: &str) -> Value {
    json!({"prompt": "Q", "files": [file], "each": "row"})
}

fn table(folder: &Folder, name: &str) -> String {
    folder
        .read(name)
        .strip_prefix('\u{FEFF}')
        .unwrap()
        .replace("\r\n", "\n")
}

#[test]
fn a_table_gives_the_same_requests_however_it_was_saved() {
    let records = || {
        csv::ReaderBuilder::new()
            .has_headers(false)
            .from_reader(CLEAN.as_bytes())
            .into_records()
            .map(Result::unwrap)
    };
    let with_delimiter = |delimiter: u8| {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .from_writer(Vec::new());
        records().for_each(|record| writer.write_record(&record).unwrap());
        writer.into_inner().unwrap()
    };
    let objects = json!([{"id": "007", "text": "Late, again", "amount": "-5.20"}, {"id": "008", "text": "Two\nlines; one \"quote\"", "amount": 12}, {"id": "009", "text": "Café", "amount": 3}]);
    let saved: [(&str, Vec<u8>, Value); 9] = [
        ("a.csv", CLEAN.into(), json!([2, 3, 4])),
        (
            "a.csv",
            format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")).into(),
            json!([2, 3, 4]),
        ),
        ("a.csv", with_delimiter(b';'), json!([2, 3, 4])),
        ("a.tsv", with_delimiter(b'\t'), json!([2, 3, 4])),
        (
            "a.csv",
            format!(
                "Export for March\n\n{}",
                CLEAN.replace("\n009", "\n,,\n\n009")
            )
            .into(),
            json!([4, 5, 8]),
        ),
        ("a.csv.gz", gzip(CLEAN.trim_end()), json!([2, 3, 4])),
        (
            "a.xlsx",
            xlsx(
                "S",
                records().map(|record| record.iter().map(str::to_owned).collect()),
            ),
            json!([2, 3, 4]),
        ),
        ("a.json", format!("{objects:#}").into(), json!([1, 2, 3])),
        (
            "a.jsonl",
            objects
                .as_array()
                .unwrap()
                .iter()
                .map(|object| format!("{object}\n\n"))
                .collect::<String>()
                .into(),
            json!([1, 3, 5]),
        ),
    ];
    for (name, bytes, numbers) in saved {
        let pico = Pico::saying("ok");
        let folder = Folder::new();
        folder.write(name, bytes);
        assert_eq!(
            pluck(
                &pico
                    .bridge()
                    .workspace(&folder)
                    .start()
                    .call("pico_map", rows_of(name))["rows"],
                "row"
            ),
            numbers,
            "{name}"
        );
        let expected = [
            "id: 007\ntext: Late, again\namount: -5.20",
            "id: 008\ntext: Two\nlines; one \"quote\"\namount: 12",
            "id: 009\ntext: Café\namount: 3",
        ];
        assert_eq!(
            pico.prompts(),
            expected.map(|record| format!("Q\n\n{record}")),
            "{name}"
        );
    }
}

#[test]
fn a_table_of_one_column_has_its_header_below_any_remarks() {
    for above in [
        "",
        "sep=,\n",
        "# Exported on Monday\n# by the shop\n",
        "Tickets\n\n",
    ] {
        let pico = Pico::saying("ok");
        let folder = Folder::with(&[("a.csv", &format!("{above}text\nlate\n# 2 is wet\n"))]);
        pico.bridge()
            .workspace(&folder)
            .start()
            .call("pico_map", rows_of("a.csv"));
        assert_eq!(
            pico.prompts(),
            ["Q\n\ntext: late", "Q\n\ntext: # 2 is wet"],
            "{above}"
        );
    }
}

#[test]
fn what_is_wrong_with_a_table_is_named() {
    let folder = Folder::with(&[("a.csv", CLEAN), ("a.md", "# Title")]);
    let mut bridge = Pico::saying("ok").bridge().workspace(&folder).start();
    for (arguments, cause) in [
        (
            with(&rows_of("a.csv"), json!({"columns": ["body"]})),
            "Its columns are id, text, amount",
        ),
        (
            with(
                &rows_of("a.csv"),
                json!({"each": "line", "columns": ["id"]}),
            ),
            "need each",
        ),
        (
            with(&rows_of("a.csv"), json!({"table": "out.ods"})),
            ".csv or .xlsx",
        ),
        (
            with(
                &rows_of("a.csv"),
                json!({"table": "a.csv", "overwrite": true}),
            ),
            "also the output",
        ),
        (rows_of("a.md"), "not a table"),
    ] {
        assert_fails(
            &bridge.call("pico_map", arguments),
            "invalid_arguments",
            cause,
        );
    }
}

#[test]
fn a_table_has_the_input_the_fields_and_the_errors_and_formulas_stay_text() {
    let folder = Folder::with(&[("a.csv", CLEAN)]);
    let pico = Pico::answering(|seen| match seen.prompt() {
        prompt if prompt.contains("Café") => Reply::text(400, "no"),
        _ => Reply::says(r#"{"text": "=1+1", "late": true, "days": 2}"#),
    });
    let schema = json!({"type": "object", "properties": {"late": {"type": "boolean"}, "text": {"type": "string"}}});
    let mut bridge = pico.bridge().workspace(&folder).start();
    let map = with(
        &rows_of("a.csv"),
        json!({"columns": ["TEXT"], "json_schema": schema}),
    );
    let result = bridge.call("pico_map", with(&map, json!({"table": "out.csv"})));
    assert_eq!(
        json!([result["counts"], result["output"], result.get("rows")]),
        json!([{"late": {"true": 2}}, "out.csv.jsonl", null])
    );
    let expected = "id,text,amount,late,text (answer),days,error\n007,\"Late, again\",-5.20,true,'=1+1,2,\n\
        008,\"Two\nlines; one \"\"quote\"\"\",12,true,'=1+1,2,\n009,Café,3,,,,\"HTTP 400: Pico answered \"\"no\"\"\"\n";
    assert_eq!(table(&folder, "out.csv"), expected);
    assert!(!pico.sent().contains("007"));

    bridge.call(
        "pico_map",
        with(
            &map,
            json!({"table": "out.xlsx", "output": "out.csv.jsonl"}),
        ),
    );
    let sheet = calamine::open_workbook_auto(folder.path("out.xlsx"))
        .unwrap()
        .worksheet_range_at(0)
        .unwrap()
        .unwrap();
    assert_eq!(
        [0, 2, 4, 5].map(|column| sheet[(1, column)].clone()),
        [
            Data::from("007"),
            Data::Float(-5.2),
            Data::from("=1+1"),
            Data::Float(2.0)
        ]
    );
    assert_eq!(
        bridge
            .call("pico_map", with(&map, json!({"output": "out.csv.jsonl"})))
            .get("counts"),
        None
    );
}

#[test]
fn a_table_is_replaced_only_if_the_bridge_wrote_it_and_nobody_has_edited_it() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("in/a", "a"), ("in/b", "b")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let map = json!({"prompt": "Q", "files": ["in"], "table": "out.csv"});
    bridge.call("pico_map", with(&map, json!({"limit": 1})));
    assert_eq!(table(&folder, "out.csv"), "path,answer\nin/a,ok\n");
    bridge.call("pico_map", with(&map, json!({"files": ["in/b"]})));
    assert_eq!(table(&folder, "out.csv"), "path,answer\nin/b,ok\nin/a,ok\n");
    folder.write("out.csv", "my corrections");
    assert_fails(
        &bridge.call("pico_map", map.clone()),
        "output_exists",
        "edited",
    );
    assert_eq!(
        (
            &bridge.call("pico_map", with(&map, json!({"overwrite": true})))["resumed"],
            pico.count()
        ),
        (&json!(2), 2)
    );
    let misnamed = bridge.call(
        "pico_map",
        json!({"prompt": "Q", "files": ["in"], "output": "labels.csv"}),
    );
    assert_fails(&misnamed, "invalid_arguments", "JSON Lines");
}

#[test]
fn models_are_scored_in_turn_and_marks_follow_the_expected_column() {
    let labelled = |first: &str| {
        format!(
            "n,gold\n0,{first}\n{}",
            (1..40)
                .map(|n| format!("{n},{}\n", ["Even", "Odd"][n % 2]))
                .collect::<String>()
        )
    };
    let folder = Folder::with(&[("a.csv", &labelled("Even"))]);
    let pico = Pico::answering(|seen| {
        match (
            seen.body["model"].as_str().unwrap(),
            seen.prompt()
                .rsplit(' ')
                .next()
                .unwrap()
                .parse::<usize>()
                .unwrap(),
        ) {
            ("weak", 2) => Reply::text(400, "no"),
            ("weak", _) => Reply::says("even"),
            (_, n) => Reply::says([" even\n", "ODD"][n % 2]),
        }
    });
    let mut bridge = pico.bridge().workspace(&folder).permits(4).start();
    let map = with(
        &rows_of("a.csv"),
        json!({"expected": "gold", "models": ["weak", "strong"], "table": "out.csv"}),
    );
    let result = bridge.call("pico_map", map.clone());
    let scores = &result["scores"];
    assert_eq!(
        json!([
            pluck(scores, "correct"),
            pluck(scores, "failed"),
            scores[0]["interval"],
            scores[1]["accuracy"]
        ]),
        json!([[19, 40], [1, 0], [0.3294, 0.625], 1])
    );
    assert!(
        pico.seen()
            .is_sorted_by_key(|seen| seen.body["model"] == "strong")
            && !pico.sent().contains("Odd")
            && !result.to_string().contains("cannot tell")
    );
    assert!(table(&folder, "out.csv").starts_with("n,gold,answer (weak),correct (weak),error (weak),answer (strong),correct (strong),error (strong)\n0,Even,even,true,,even,true,\n1,Odd,even,false,,ODD,true,\n"));

    folder.write("a.csv", labelled("Odd"));
    let result = bridge.call(
        "pico_map",
        with(&map, json!({"models": ["strong", "twin"]})),
    );
    assert_eq!(
        json!([pluck(&result["scores"], "correct"), result["resumed"]]),
        json!([[39, 39], 40])
    );
    assert_says(&result["warnings"], "strong and twin differ go 0 to 0");
    assert_eq!(folder.rows("out.csv.jsonl").as_array().unwrap().len(), 120);
}

#[test]
fn no_table_is_written_beside_records_that_were_saved_anew_during_the_map() {
    for saved in [
        "text,sum\na,1\nb,25\n",
        "text,sum\na,9\nb,2\n",
        "text,pay\na,1\nb,2\n",
    ] {
        let folder = Folder::with(&[("in.csv", "text,sum\na,1\nb,2")]);
        let path = folder.path("in.csv");
        let pico = Pico::answering(move |_| {
            std::fs::write(&path, saved)
                .map(|()| Reply::says("ok"))
                .unwrap()
        });
        let mut bridge = pico.bridge().workspace(&folder).start();
        let map = json!({"prompt": "q", "files": ["in.csv"], "each": "row", "columns": ["text"], "table": "out.csv"});
        assert_fails(
            &bridge.call("pico_map", map.clone()),
            "file_read_failed",
            "changed while the job ran",
        );
        assert!(!folder.has("out.csv"));
        assert_eq!(bridge.call("pico_map", map)["resumed"], 2);
    }
}
