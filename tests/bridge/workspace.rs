//! The workspace: its switch, its boundary, and which files a call gets.

use crate::support::*;

fn map(files: Value) -> Value {
    json!({"prompt": "q", "files": files})
}

#[test]
fn the_delegation_tools_are_listed_only_with_a_workspace() {
    let count = |setup: Setup| setup.start().tools().as_array().unwrap().len();
    for unset in ["", " ", "${user_config.workspace}"] {
        assert_eq!(count(Setup::bare().env("PICO_WORKSPACE", unset)), 6);
        assert_eq!(count(Setup::bare().args(&["--workspace", unset])), 6);
    }
    assert_eq!(
        (
            count(Setup::bare().args(&["--workspace"])),
            count(Setup::bare().args(&["--workspace", ".", ".."]))
        ),
        (6, 13)
    );
}

#[test]
fn a_bad_delegation_setting_spares_the_six_tools() {
    let pico = Pico::saying("ok");
    let folder = Folder::new();
    for (name, value, phrase) in [
        ("PICO_WORKSPACE", folder.path("gone"), "gone"),
        ("PICO_CONTEXT_TOKENS", "big".into(), "PICO_CONTEXT_TOKENS"),
    ] {
        let mut bridge = pico.bridge().workspace(&folder).env(name, &value).start();
        assert_fails(
            &bridge.call("pico_ask", json!({"prompt": "q"})),
            "invalid_configuration",
            phrase,
        );
        assert_eq!(bridge.chat("q")["answer"], "ok");
    }
}

#[test]
fn folders_and_globs_leave_out_the_ignored_and_the_hidden_but_a_name_is_literal() {
    let names = [
        "a.rs",
        "b.log",
        ".env",
        ".git/config",
        "src/c.rs",
        "src/gen/d.rs",
        "src/deep/e.rs",
        "app/[id]/page.tsx",
        "app/i/page.tsx",
    ];
    let folder = Folder::with(&names.map(|name| (name, "text")));
    folder.write(".gitignore", "*.log\r\ngen/\r\n!.env\r\n");
    let mut bridge = Pico::saying("ok").bridge().workspace(&folder).start();
    for (files, expected) in [
        (
            json!(["."]),
            json!([
                "a.rs",
                "app/[id]/page.tsx",
                "app/i/page.tsx",
                "src/c.rs",
                "src/deep/e.rs"
            ]),
        ),
        (json!(["src"]), json!(["src/c.rs", "src/deep/e.rs"])),
        (
            json!(["src/*.rs", "**/*.rs"]),
            json!(["src/c.rs", "a.rs", "src/deep/e.rs"]),
        ),
        (
            json!(["app/[id]/page.tsx", "app/[id]/*.{tsx,js}"]),
            json!(["app/[id]/page.tsx"]),
        ),
        (
            json!([".env", "b.log", "src/gen", folder.path("src/../a.rs")]),
            json!([".env", "b.log", "src/gen/d.rs", "a.rs"]),
        ),
    ] {
        assert_eq!(
            pluck(&bridge.call("pico_map", map(files))["rows"], "path"),
            expected
        );
    }
    for pattern in ["*.log", "missing.txt", "a.rs/x", "src/[", ""] {
        assert_fails(
            &bridge.call("pico_map", map(json!(["a.rs", pattern]))),
            "invalid_arguments",
            &format!("{pattern:?}"),
        );
    }
    let to_file = with(&map(json!(["src"])), json!({"output": "src/rows.jsonl"}));
    (0..2).for_each(|_| assert_eq!(bridge.call("pico_map", to_file.clone())["total"], 2));
}

#[cfg(unix)]
#[test]
fn nothing_outside_is_read_or_written() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[
        ("in/a.txt", "a"),
        ("also/b.txt", "b"),
        ("in-not/secret.txt", "SECRET"),
    ]);
    for (link, target) in [
        ("file", "../in-not/secret.txt"),
        ("folder", "../in-not"),
        ("dangling", "../in-not/new"),
        ("fine", "../also/b.txt"),
        ("loop", "loop/loop"),
    ] {
        std::os::unix::fs::symlink(target, folder.path(&format!("in/{link}"))).unwrap();
    }
    let mut bridge = pico
        .bridge()
        .env(
            "PICO_WORKSPACE",
            &format!("{}:{}", folder.path("in"), folder.path("also")),
        )
        .start();
    let absolute = folder.path("in-not/secret.txt");
    for path in [
        "../in-not/secret.txt",
        "../in-not/missing",
        "../*/secret.txt",
        "missing/../../in-not/x",
        &absolute,
        "~",
        "file",
        "folder/*",
        "dangling",
    ] {
        assert_fails(
            &bridge.call("pico_ask", map(json!([path]))),
            "access_denied",
            "outside the workspace",
        );
        for tool in ["pico_ask", "pico_map"] {
            assert_eq!(
                bridge.call(
                    tool,
                    with(
                        &map(json!(["a.txt"])),
                        json!({"output": path, "overwrite": true})
                    )
                )["kind"],
                "access_denied"
            );
        }
    }
    let result = bridge.call("pico_map", map(json!(["."])));
    assert_eq!(
        pluck(&result["rows"], "path"),
        json!([
            "a.txt",
            std::fs::canonicalize(folder.path("also/b.txt")).unwrap()
        ])
    );
    assert_eq!(
        pluck(&result["skipped"], "path"),
        json!(["dangling", "file", "folder", "loop"])
    );
    assert!(!pico.prompts().concat().contains("SECRET") && !folder.has("in-not/new"));
}

#[test]
fn output_is_never_hidden_never_an_input_and_replaces_only_with_leave() {
    let pico = Pico::saying("new");
    let folder = Folder::with(&[("a.txt", "a"), ("old.md", "old"), (".git/config", "")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let mut ask = |output: &str, overwrite: bool| {
        bridge.call(
            "pico_ask",
            with(
                &map(json!(["a.txt"])),
                json!({"output": output, "overwrite": overwrite}),
            ),
        )
    };
    for hidden in [".git/hooks/pre-commit", "sub/.claude/settings.json", ".env"] {
        assert_fails(&ask(hidden, true), "access_denied", "hidden");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".git", folder.path("plain")).unwrap();
        assert_fails(&ask("plain/config", true), "access_denied", "hidden");
    }
    assert_fails(
        &ask("./a.txt", true),
        "invalid_arguments",
        "also the output",
    );
    assert_fails(&ask(".", true), "invalid_arguments", "not a regular file");
    assert_fails(&ask("old.md", false), "output_exists", "old.md");
    assert_fails(
        &ask("old.md/below", false),
        "output_write_failed",
        "old.md/below",
    );
    assert_eq!((pico.count(), folder.read("old.md").as_str()), (0, "old"));
    assert_eq!(
        (
            &ask("old.md", true)["output"],
            folder.read("old.md").as_str()
        ),
        (&json!("old.md"), "new")
    );
}

#[cfg(unix)]
#[test]
fn an_answer_replaces_its_file_in_one_step_and_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::with(&[("old.md", "old")]);
    std::fs::set_permissions(
        folder.path("old.md"),
        std::fs::Permissions::from_mode(0o600),
    )
    .unwrap();
    let reader = std::fs::File::open(folder.path("old.md")).unwrap();
    Pico::saying("new")
        .bridge()
        .workspace(&folder)
        .start()
        .call(
            "pico_ask",
            json!({"prompt": "q", "output": "old.md", "overwrite": true}),
        );
    assert_eq!(
        (
            std::io::read_to_string(reader).unwrap(),
            folder.read("old.md")
        ),
        ("old".into(), "new".into())
    );
    assert_eq!(
        std::fs::metadata(folder.path("old.md"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    assert!(
        std::fs::read_dir(folder.path("")).unwrap().count() == 2 && folder.has(".pico-written")
    );
}

#[test]
fn every_way_of_saving_a_text_gives_the_same_requests() {
    // Long enough that characters and line ends straddle the reader's buffers.
    let text: String = (0..9000).map(|index| format!("行{index} é😀\n")).collect();
    let crlf = text.replace('\n', "\r\n");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{text}")
            .encode_utf16()
            .flat_map(bytes)
            .collect::<Vec<u8>>()
    };
    let saved = [
        text.clone().into_bytes(),
        crlf.clone().into(),
        text.replace('\n', "\r").into(),
        format!("\u{FEFF}{text}").into(),
        utf16(&crlf, u16::to_le_bytes),
        utf16(&text, u16::to_be_bytes),
    ];
    let requests = saved.map(|bytes| {
        let pico = Pico::saying("ok");
        let folder = Folder::new();
        folder.write("a.txt", bytes);
        assert_eq!(
            pico.bridge()
                .workspace(&folder)
                .start()
                .call("pico_ask", map(json!(["a.txt"])))
                .get("warnings"),
            None
        );
        pico.prompts()
    });
    assert!(
        requests.iter().all(|sent| *sent == requests[0])
            && requests[0].concat().contains("行8999 é😀\n")
    );
}

#[test]
fn what_is_left_out_or_mended_is_named() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[
        ("binary", "a\0b"),
        ("long-line", &"x".repeat((8 << 20) + 1)),
    ]);
    folder.write("latin1.txt", b"caf\xe9");
    if cfg!(unix) {
        folder.sparse("huge", (2 << 30) + 1);
        assert!(
            std::process::Command::new("mkfifo")
                .arg(folder.path("pipe"))
                .status()
                .unwrap()
                .success()
        );
    }
    let mut bridge = pico.bridge().workspace(&folder).start();
    let result = bridge.call(
        "pico_map",
        with(&map(json!(["."])), json!({"each": "line"})),
    );
    let reasons = if cfg!(unix) {
        json!(["binary", "too large", "too large", "unreadable"])
    } else {
        json!(["binary", "too large"])
    };
    assert_eq!(
        (pluck(&result["skipped"], "reason"), pico.prompts()),
        (reasons, vec!["q\n\ncaf\u{FFFD}".to_owned()])
    );
    assert_says(&result["warnings"], "latin1.txt");
    assert_fails(
        &bridge.call("pico_ask", map(json!(["binary"]))),
        "invalid_arguments",
        "binary (binary)",
    );

    (0..60).for_each(|index| drop(folder.write(&format!("many/{index}"), [0])));
    assert_fails(
        &bridge.call("pico_map", map(json!(["many"]))),
        "invalid_arguments",
        "every file was skipped",
    );
    let result = bridge.call("pico_map", map(json!(["many", "latin1.txt"])));
    assert_eq!(
        (
            result["skipped"].as_array().unwrap().len(),
            &result["skipped_total"]
        ),
        (6, &json!(60))
    );
}

#[test]
fn too_many_items_are_refused_before_any_request() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("a", &"x\n".repeat(100_001))]);
    let result = pico.bridge().workspace(&folder).start().call(
        "pico_map",
        with(&map(json!(["a"])), json!({"each": "line"})),
    );
    assert_fails(&result, "invalid_arguments", "limit of 100000");
    assert_eq!(pico.count(), 0);
}

#[test]
fn what_a_gitignore_leaves_out_is_reported_and_one_above_the_workspace_does_not_apply() {
    let folder = Folder::with(&[
        (".gitignore", "*"),
        ("ws/.gitignore", "*.log\n"),
        ("ws/run/a.log", "a"),
        ("ws/run/b.md", "b"),
    ]);
    let mut bridge = Pico::saying("ok")
        .bridge()
        .workspace(&folder)
        .env("PICO_WORKSPACE", &folder.path("ws"))
        .start();
    let result = bridge.call("pico_map", map(json!(["run"])));
    assert_eq!(pluck(&result["rows"], "path"), json!(["run/b.md"]));
    assert_says(&result["warnings"], "A .gitignore left out run/a.log.");
}

#[cfg(unix)]
#[test]
fn a_name_is_found_as_it_is_typed_and_a_link_does_not_bring_in_a_hidden_file() {
    let folder = Folder::with(&[
        ("re\u{301}sume\u{301}/a.txt", "a"),
        ("Shot at 9.41\u{202F}AM.txt", "b"),
        (".env", "SECRET"),
    ]);
    std::os::unix::fs::symlink(".env", folder.path("settings.txt")).unwrap();
    let mut bridge = Pico::saying("ok").bridge().workspace(&folder).start();
    for pattern in ["résumé/a.txt", "*é/*.txt", "Shot at 9.41 AM.txt", "*.txt"] {
        assert_eq!(
            bridge.call("pico_map", map(json!([pattern])))["succeeded"],
            1,
            "{pattern}"
        );
    }
}
