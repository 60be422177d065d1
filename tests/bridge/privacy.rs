//! `PICO_PRIVATE`. Everything in the private folder holds a marker, which no path through any tool
//! may show.

use crate::support::{files::*, *};

const MARKER: &str = "QUILLFEATHER";

fn folder() -> Folder {
    let folder = Folder::with(&[
        ("open.txt", "public\n"),
        (
            "hr/pay.txt",
            "QUILLFEATHER earns ninety one thousand a year\n",
        ),
        (
            "hr/pay.csv",
            "QUILLFEATHER title\n\nQUILLFEATHER,kind\nQUILLFEATHER,QUILLFEATHER\n",
        ),
        ("hr/broken.jsonl", "{QUILLFEATHER\n"),
        ("hr/scan.png", MARKER),
        (
            "hr/a.eml",
            &mail(MARKER, MARKER, &[("QUILLFEATHER.bin", b"\0\x01\0")]),
        ),
    ]);
    folder.write(
        "hr/book.xlsx",
        xlsx(MARKER, [vec![MARKER.to_owned()], vec![MARKER.to_owned()]]),
    );
    folder
}

fn start(pico: &Pico, folder: &Folder) -> Bridge {
    pico.bridge()
        .workspace(folder)
        .env("PICO_PRIVATE", &folder.path("hr"))
        .env("PICO_RETRY_SECONDS", "1")
        .start()
}

#[test]
fn a_private_file_is_refused_before_any_request_unless_every_output_is_private() {
    let pico = Pico::echoing();
    let folder = folder();
    let mut bridge = start(&pico, &folder);
    let ask = json!({"prompt": "q", "files": ["hr/pay.txt"]});
    let mut calls = vec![
        ("pico_ask", ask.clone()),
        ("pico_ask", with(&ask, json!({"dry_run": true}))),
        ("pico_ask", with(&ask, json!({"output": "leak"}))),
        ("pico_find", with(&ask, json!({"files": ["hr/*.txt"]}))),
        (
            "pico_map",
            with(
                &ask,
                json!({"files": ["hr"], "output": "hr/rows", "table": "leak.csv"}),
            ),
        ),
        ("pico_map", with(&ask, json!({"output_dir": "leak"}))),
        // The rows that an earlier call stored there would be kept, and so reach the table.
        (
            "pico_map",
            with(
                &ask,
                json!({"files": ["open.txt"], "output": "hr/rows", "table": "leak.csv"}),
            ),
        ),
        (
            "pico_compare_models",
            json!({"models": ["a", "b"], "prompt": "q", "images": [folder.path("hr/../hr/scan.png")]}),
        ),
    ];
    calls.extend(
        [CHAT, "pico_responses", "pico_ollama_chat"]
            .map(|tool| (tool, json!({"images": [folder.path("hr/scan.png")]}))),
    );
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("hr/pay.txt", folder.path("alias")).unwrap();
        std::os::unix::fs::symlink("../leak", folder.path("hr/out.csv.jsonl")).unwrap();
        calls.extend([
            ("pico_ask", with(&ask, json!({"files": ["alias"]}))),
            ("pico_map", with(&ask, json!({"table": "hr/out.csv"}))),
        ]);
    }
    for (tool, arguments) in calls {
        assert_eq!(
            bridge.call(tool, arguments.clone())["kind"],
            "private_input",
            "{tool} {arguments}"
        );
    }
    assert_eq!(pico.count(), 0);
    let result = bridge.call("pico_ask", with(&ask, json!({"files": ["**/*.txt"]})));
    assert!(
        result["skipped"][0]["reason"] == "private"
            && pico.sent().contains("public")
            && !pico.sent().contains(MARKER)
    );
}

#[test]
fn the_marker_shows_in_no_result_error_page_progress_or_log() {
    let replies: [fn(&Seen) -> Reply; 6] = [
        |_| {
            Reply::says(
                r#"{"kind": "bug", "QUILLFEATHER": "QUILLFEATHER earns ninety one thousand"}"#,
            )
        },
        |_| Reply::says(r#"{"kind": "QUILLFEATHER"}"#),
        |_| Reply::text(400, MARKER),
        |seen| {
            if seen.prompt().contains("a.eml") {
                Reply::says(MARKER)
            } else {
                Reply::text(401, MARKER)
            }
        },
        |_| Reply::text(200, MARKER),
        |_| json!({"choices": [{"message": {"content": "", "reasoning": MARKER}}]}).into(),
    ];
    let schema = json!({"type": "object", "properties": {"kind": {"enum": ["bug"]}}});
    let calls = [
        ("pico_ask", json!({"output": "hr/answer", "evidence": true})),
        ("pico_ask", json!({"output": "hr/plan", "dry_run": true})),
        (
            "pico_map",
            json!({"output": "hr/rows", "each": "page", "evidence": true, "json_schema": schema}),
        ),
        (
            "pico_map",
            json!({"table": "hr/table.csv", "each": "row", "json_schema": schema}),
        ),
        (
            "pico_map",
            json!({"table": "hr/other.csv", "each": "row", "columns": ["absent"]}),
        ),
        ("pico_map", json!({"output_dir": "hr/new"})),
    ];
    for reply in replies {
        let pico = Pico::answering(reply);
        let folder = folder();
        let mut shown = String::new();
        let mut bridge = start(&pico, &folder);
        for (tool, more) in &calls {
            let mut result = bridge.call_whole(
                tool,
                with(
                    &json!({"prompt": "q", "files": ["hr"], "wait_seconds": 0}),
                    more.clone(),
                ),
            );
            assert_ne!(result["structuredContent"]["kind"], "private_input");
            if let Some(job) = result["structuredContent"].get("job").cloned() {
                shown += &bridge
                    .call_whole("pico_job", json!({"job": job}))
                    .to_string();
                result = bridge.call_whole("pico_job", json!({"job": job, "offset": 0}));
            }
            assert_eq!(result["structuredContent"].get("counts"), None);
            shown += &result.to_string();
        }
        shown += &bridge.call("pico_job", json!({})).to_string();
        bridge.stdin = None;
        shown += &bridge.exit().1;
        assert!(
            pico.sent().contains(MARKER) && !shown.to_uppercase().contains(MARKER),
            "{shown}"
        );
    }
}

#[test]
fn a_cloud_model_gets_no_private_file_and_a_warning_for_others() {
    let folder = folder();
    for routes in [
        json!({"/api/show": {"remote_host": "cloud"}}),
        json!({"/api/tags": {"models": [{"name": "m:latest", "remote_host": "cloud"}]}}),
    ] {
        let pico = Pico::engine(routes, |_| Reply::says("ok"));
        let mut bridge = start(&pico, &folder);
        let ask = json!({"prompt": "q", "model": "m", "files": ["open.txt"]});
        assert_says(
            &bridge.call("pico_ask", ask.clone())["warnings"],
            "in the cloud",
        );
        assert_eq!(
            bridge.call(
                "pico_ask",
                with(&ask, json!({"files": ["hr"], "output": "hr/answer"}))
            )["kind"],
            "remote_model"
        );
        assert!(!pico.sent().contains(MARKER));
    }
}

#[test]
fn a_mistyped_private_folder_fails_closed_and_config_prints_both_guards() {
    let pico = Pico::echoing();
    let folder = folder();
    let mistyped = || {
        pico.bridge()
            .workspace(&folder)
            .env("PICO_PRIVATE", &folder.path("hrr"))
    };
    assert_fails(
        &mistyped()
            .start()
            .call("pico_ask", json!({"prompt": "q", "files": ["hr"]})),
        "invalid_configuration",
        "PICO_PRIVATE",
    );
    assert_fails(
        &mistyped()
            .start()
            .call(CHAT, json!({"images": [folder.path("hr/scan.png")]})),
        "invalid_configuration",
        "PICO_PRIVATE",
    );
    assert_says(
        &String::from_utf8(mistyped().run(&["doctor"]).stdout)
            .unwrap()
            .into(),
        "correct PICO_PRIVATE",
    );

    let printed = pico.bridge().run(&[
        "config",
        "claude-code",
        "--scope",
        "user",
        "--private",
        &folder.path("hr"),
    ]);
    let [command, advice] =
        [printed.stdout, printed.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(
        command.contains("--scope user") && command.contains("PICO_PRIVATE="),
        "{command}"
    );
    assert!(
        !cfg!(unix) || advice.contains(&format!("Read(/{}/**)", folder.path("hr"))),
        "{advice}"
    );
}

#[test]
fn a_model_whose_name_means_the_cloud_gets_no_private_file_however_it_is_chosen() {
    let call = json!({"prompt": "q", "files": ["hr/pay.txt"], "output": "hr/rows"});
    let listed = json!({"/v1/models": {"data": [{"id": "big:cloud"}]}});
    let pico = Pico::engine(listed, |seen| match seen.body["model"] {
        Value::Null => Reply::text(404, "no model id could be identified"),
        _ => Reply::says("ok"),
    });
    let folder = folder();
    let mut bridge = start(&pico, &folder);
    for choice in [
        json!({"model": "big:Cloud"}),
        json!({"models": ["small", "big:120b-CLOUD"]}),
        json!({}),
    ] {
        assert_eq!(
            bridge.call("pico_map", with(&call, choice))["kind"],
            "remote_model"
        );
    }
    assert!(
        pico.seen()
            .iter()
            .all(|seen| seen.body["model"].is_null() || !seen.body.to_string().contains(MARKER))
    );
    assert_eq!(
        bridge.call("pico_map", with(&call, json!({"model": "cloud-notes:8b"})))["succeeded"],
        1
    );
}

#[cfg(unix)]
#[test]
fn a_link_in_a_private_folder_is_private_to_read_and_public_to_write() {
    let folder = folder();
    folder.write("exports/a.txt", MARKER);
    folder.write("exports/a.png", MARKER);
    for (target, link) in [
        ("../exports/a.txt", "hr/link.txt"),
        ("../exports", "hr/more"),
        ("hr/link.txt", "chain.txt"),
    ] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    let pico = Pico::echoing();
    let mut bridge = start(&pico, &folder);
    for path in ["hr/link.txt", "hr/more/a.txt", "hr/more/*.txt", "chain.txt"] {
        assert_eq!(
            bridge.call("pico_read", json!({"files": [path]}))["kind"],
            "private_input",
            "{path}"
        );
    }
    assert!(
        !bridge
            .call(
                "pico_ask",
                json!({"prompt": "q", "files": ["*.txt", "h*/link.txt"]})
            )
            .to_string()
            .contains(MARKER)
    );
    let image = json!({"prompt": "q", "images": [folder.path("hr/more/a.png")]});
    assert_eq!(bridge.call(CHAT, image)["kind"], "private_input");

    let ask = json!({"prompt": "q", "files": ["hr/link.txt"]});
    assert_eq!(
        bridge.call("pico_ask", with(&ask, json!({"output": "hr/more/answer"})))["kind"],
        "private_input"
    );
    bridge.call("pico_ask", with(&ask, json!({"output": "hr/answer"})));
    assert!(folder.read("hr/answer").contains(MARKER));
}

#[cfg(target_os = "linux")]
#[test]
fn the_owner_reads_private_files_on_a_screen_and_nowhere_else() {
    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
    let folder = folder();
    let pico = Pico::echoing();
    let on_screen = |arguments: &[&str]| {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let screen = openpt(flags).unwrap();
        unlockpt(&screen).unwrap();
        let mut command = pico.bridge().env("PICO_PRIVATE", &folder.path("hr")).0;
        let terminal = ioctl_tiocgptpeer(&screen, flags).unwrap();
        command
            .args(arguments)
            .current_dir(folder.path(""))
            .stdin(std::process::Stdio::null())
            .stdout(terminal)
            .output()
            .unwrap();
        drop(command);
        let mut shown = Vec::new();
        // Linux ends a terminal's output with an error.
        let _ = std::io::Read::read_to_end(&mut std::fs::File::from(screen), &mut shown);
        String::from_utf8(shown).unwrap()
    };
    assert!(on_screen(&["read", "hr/pay.txt"]).contains(MARKER));
    on_screen(&["ask", "q", "hr/pay.txt", "--output", "leak"]);
    assert!(!folder.has("leak"));
    let piped = pico
        .bridge()
        .env("PICO_PRIVATE", &folder.path("hr"))
        .run_in(&folder, &["read", "hr/pay.txt"], b"");
    assert!(piped.stdout.is_empty() && !piped.status.success());
}

#[test]
fn a_name_inside_a_private_folder_is_told_only_if_the_call_gave_it() {
    let folder = Folder::with(&[
        ("open.txt", "text"),
        ("hr/quill/a.txt", "text"),
        ("hr/given.bin", "\0\x01"),
    ]);
    folder.write("hr/quill/b.bin", "\0\x01");
    folder.write("hr/quill/c.bin", "\0\x01");
    folder.write("hr/quill/\"d\".csv", b"caf\xe9,b\n1,2\n");
    let pico = Pico::saying("ok");
    let mut bridge = pico
        .bridge()
        .workspace(&folder)
        .env("PICO_PRIVATE", &folder.path("hr"))
        .start();
    let mut call = |tool: &str, arguments: Value| {
        let result = bridge.call(
            tool,
            with(&json!({"prompt": "q", "files": ["hr"]}), arguments),
        );
        assert!(!result.to_string().contains("quill"), "{result}");
        result
    };

    let skipped = call("pico_find", json!({"files": ["."]}))["skipped"].take();
    assert_eq!(
        json!([pluck(&skipped, "path"), pluck(&skipped, "files")]),
        json!([["hr"], [5]])
    );
    let result = call(
        "pico_map",
        json!({"files": ["hr", "hr/given.bin"], "table": "hr/out.csv"}),
    );
    assert_eq!(
        pluck(&result["skipped"], "path"),
        json!(["hr/given.bin", "hr"])
    );
    assert_eq!(
        json!([result["table"], result["output"]]),
        json!(["hr/out.csv", "hr/out.csv.jsonl"])
    );
    assert_says(&result["warnings"], "Some bytes of hr/…");
    assert_says(&folder.read("hr/out.csv.jsonl").into(), "hr/quill/a.txt");
    let columns = json!({"files": ["hr/*/*.csv"], "each": "row", "columns": ["c"], "encoding": "latin1", "output": "hr/rows.jsonl"});
    assert_fails(
        &call("pico_map", columns),
        "invalid_arguments",
        "hr/… has no column",
    );
    assert_eq!(
        call(
            "pico_ask",
            json!({"files": ["."], "output": "hr/a", "dry_run": true})
        )["largest"],
        json!(["open.txt"])
    );
    folder.write("hr/fr/hr/quill/a.txt", "my own words");
    assert_eq!(
        call(
            "pico_map",
            json!({"files": ["hr/*/a.txt"], "output_dir": "hr/fr"})
        )["failed"],
        1
    );
}
