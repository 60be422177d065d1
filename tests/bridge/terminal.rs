//! `ask`, `find`, `map` and `completions`.

use std::process::Output;

use crate::{contract::published_tools, support::*};

/// The exit status, standard output and standard error.
fn seen(output: Output) -> (i32, String, String) {
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn ask_reads_a_pipe_and_prints_only_the_answer_without_control_characters() {
    let pico = Pico::saying("Fix\u{1b}[2J it\u{9b}.");
    let folder = Folder::new();
    let flags = [
        "ask",
        "Q",
        "--max-tokens",
        "9",
        "--think",
        "false",
        "--model",
        "m",
    ];
    assert_eq!(
        seen(pico.bridge().run_in(&folder, &flags, b"a diff\n")),
        (0, "Fix\u{FFFD}[2J it\u{FFFD}.\n".into(), String::new())
    );
    assert_eq!(pico.last().prompt(), "[stdin lines 1-1]\na diff\n\nQ");
    assert_eq!(
        json!([
            pico.last().body["max_tokens"],
            pico.last().body["think"],
            pico.last().body["model"]
        ]),
        json!([9, false, "m"])
    );
    for arguments in [
        &["ask", "Q", "--json"][..],
        &["call", "--workspace", ".", "pico_ask", r#"{"prompt": "Q"}"#],
    ] {
        let (_, printed, _) = seen(pico.bridge().run_in(&folder, arguments, b"text"));
        assert!(
            !printed.contains(['\u{1b}', '\u{9b}'])
                && serde_json::from_str::<Value>(&printed).unwrap()["answer"]
                    == "Fix\u{1b}[2J it\u{9b}."
        );
    }
}

#[test]
fn find_reads_any_path_and_prints_its_sources_as_grep_does() {
    let here = Folder::new();
    let elsewhere = Folder::with(&[(
        "notes.txt",
        "Nothing.\n\nThe spare key hangs behind the can.\n",
    )]);
    let find = |reply| {
        seen(Pico::saying(reply).bridge().run_in(
            &here,
            &["find", "Where is the key?", &elsewhere.path("")],
            b"",
        ))
    };
    let (status, printed, _) = find("The spare key hangs behind the can");
    assert!(
        status == 0 && printed.ends_with("notes.txt:3: The spare key hangs behind the can.\n"),
        "{printed}"
    );
    let (status, printed, remarks) = find("NOT FOUND");
    assert!(status == 1 && printed.is_empty() && remarks.contains("Nothing was found"));
}

#[test]
fn map_prints_rows_or_tables_and_fails_if_a_row_did() {
    let folder = Folder::with(&[(
        "kind.json",
        r#"{"properties": {"kind": {"enum": ["bug"]}}}"#,
    )]);
    let pico = Pico::answering(|seen| {
        if seen.prompt().contains("beta") {
            Reply::text(400, "no")
        } else {
            Reply::says(r#"{"kind": "bug"}"#)
        }
    });
    let map = |more: &[&str]| {
        let arguments = [
            &["map", "Q", "--each", "row", "--json-schema", "kind.json"],
            more,
        ]
        .concat();
        seen(
            pico.bridge()
                .run_in(&folder, &arguments, b"text,kind\nalpha,bug\nbeta,bug\n"),
        )
    };
    let (status, printed, remarks) = map(&[]);
    assert_eq!(
        (status, printed.lines().next()),
        (1, Some(r#"{"path":"stdin","row":2,"json":{"kind":"bug"}}"#))
    );
    assert!(
        printed.lines().count() == 2 && remarks.contains("KIND  ROWS\n  bug   1"),
        "{remarks}"
    );
    let (status, printed, remarks) = map(&["--match", "beta"]);
    assert!(
        status == 1 && printed.lines().count() == 1 && !remarks.contains("ROWS"),
        "{printed}{remarks}"
    );
    let (status, printed, _) = map(&[
        "--limit",
        "1",
        "--expected",
        "kind",
        "--models",
        "a,b",
        "--table",
        "out.csv",
    ]);
    assert!(
        status == 0
            && printed.contains("  b      1 of 1   100%      21% to 100%")
            && folder.has("out.csv"),
        "{printed}"
    );
}

#[test]
fn a_wrong_command_exits_with_2() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("a", "a")]);
    for arguments in [
        &["find", "Q"][..],
        &["ask", "Q", "a", "--max-tokens", "many"],
        &["map", "Q", "a", "--each", "word"],
        &["map", "Q", "a", "--json-schema", "absent.json"],
    ] {
        assert_eq!(
            seen(pico.bridge().run_in(&folder, arguments, b"")).0,
            2,
            "{arguments:?}"
        );
    }
    assert_eq!(
        (
            seen(pico.bridge().run_in(&folder, &["ask", "Q", "absent"], b"")).0,
            pico.count()
        ),
        (1, 0)
    );
}

#[test]
fn call_fails_when_no_row_succeeded_and_prints_finished_rows_with_an_error() {
    let folder = Folder::with(&[("in", "a\nb\n")]);
    let call = |pico: Pico| {
        seen(pico.bridge().workspace(&folder).run(&[
            "call",
            "pico_map",
            r#"{"prompt": "Q", "files": ["in"], "each": "line"}"#,
        ]))
    };
    assert_eq!(call(Pico::answering(|_| Reply::text(400, "no"))).0, 1);
    let (status, printed, _) = call(Pico::answering(|seen| {
        if seen.prompt().ends_with('a') {
            Reply::says("one")
        } else {
            Reply::text(401, "")
        }
    }));
    let printed: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        json!([status, printed["status"], pluck(&printed["rows"], "answer")]),
        json!([1, 401, ["one"]])
    );
}

#[test]
fn every_argument_is_a_flag_with_help_and_completion() {
    let completions = seen(Setup::bare().run(&["completions", "bash"])).1;
    for tool in published_tools() {
        let command = tool["name"].as_str().unwrap().trim_start_matches("pico_");
        let help = if ["ask", "find", "map"].contains(&command) {
            seen(Setup::bare().run(&[command, "--help"])).1
        } else {
            continue;
        };
        for name in tool["inputSchema"]["properties"]
            .as_object()
            .unwrap()
            .keys()
            .filter(|name| !["prompt", "files", "wait_seconds"].contains(&name.as_str()))
        {
            let flag = format!("--{}", name.replace('_', "-"));
            assert!(
                help.contains(&flag) && completions.contains(&flag),
                "{command} {flag}"
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_is_finished_and_says_how_to_resume() {
    let pico = Pico::manual();
    let folder = Folder::with(&[("in", "a\nb\nc\n")]);
    let mut command = pico
        .bridge()
        .workspace(&folder)
        .args(&[
            "map",
            "Q",
            &folder.path("in"),
            "--each",
            "line",
            "--output",
            &folder.path("rows"),
        ])
        .spawn();
    pico.next().say("one");
    let second = pico.next();
    command.signal("INT");
    assert!(command.log_line().contains("Interrupt again"));
    second.say("two");
    let (status, log) = command.exit();
    assert_eq!(
        (status.code(), pluck(&folder.rows("rows"), "answer")),
        (Some(1), json!(["one", "two"]))
    );
    assert!(
        log.contains("run the same command again to resume"),
        "{log}"
    );
}

#[test]
fn an_empty_pipe_is_an_error_and_one_beside_a_path_is_mentioned() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("a.txt", "one")]);
    for (arguments, input) in [
        (&["ask", "Q", "--output", "out"][..], ""),
        (&["ask", "Q", "a.txt", "-"], " \n"),
    ] {
        let (status, _, errors) = seen(pico.bridge().run_in(&folder, arguments, input.as_bytes()));
        assert!(
            status == 2 && errors.contains("is empty") && pico.count() == 0 && !folder.has("out"),
            "{errors}"
        );
    }
    #[cfg(unix)]
    assert!(
        seen(
            pico.bridge()
                .run_in(&folder, &["ask", "Q", "a.txt"], b"two")
        )
        .2
        .contains("piped input was not read")
    );
    assert_eq!(
        seen(pico.bridge().run_in(&folder, &["ask", "Q", "a.txt"], b"")).2,
        ""
    );
}

#[cfg(unix)]
#[test]
fn piped_text_never_has_a_name_on_the_disk() {
    let folder = Folder::new();
    let temporary = folder.path("");
    let pico = Pico::answering(move |_| {
        Reply::says(&format!(
            "{} files",
            std::fs::read_dir(&temporary).unwrap().count()
        ))
    });
    assert_eq!(
        seen(pico.bridge().env("TMPDIR", &folder.path("")).run_in(
            &folder,
            &["ask", "Q"],
            b"secret"
        ))
        .1,
        "0 files\n"
    );
}

#[test]
fn a_folder_flag_takes_folders_and_leaves_other_words_alone() {
    let pico = Pico::echoing();
    let folder = Folder::with(&[
        ("a.txt", "open"),
        ("hr/b.txt", "closed"),
        ("pay/c.txt", "closed"),
    ]);
    let run = |arguments: &[&str]| seen(pico.bridge().run_in(&folder, arguments, b""));
    assert!(
        run(&["ask", "--private", "hr", "Q", "--workspace", ".", "a.txt"])
            .1
            .contains("open")
    );
    assert!(
        run(&[
            "call",
            "--workspace",
            ".",
            "pico_read",
            "--private",
            "hr",
            r#"{"files": ["a.txt"]}"#
        ])
        .1
        .contains("open")
    );
    let (_, answer, errors) = run(&["ask", "Q", ".", "--private", "hr", "pay"]);
    assert!(
        answer.contains("open") && !answer.contains("closed") && errors.contains("further folder")
    );
    let without_input = pico.bridge().run(&[
        "ask",
        "Q",
        "--private",
        &folder.path("hr"),
        &folder.path("pay"),
    ]);
    assert!(seen(without_input).2.contains("no path is left"));
}

#[test]
fn read_exits_with_1_if_no_line_matches() {
    let folder = Folder::with(&[("a.txt", "one\n")]);
    for (pattern, status) in [("one", 0), ("two", 1)] {
        let output = Setup::bare().run_in(&folder, &["read", "a.txt", "--match", pattern], b"");
        assert_eq!(output.status.code(), Some(status), "{pattern}");
    }
}
