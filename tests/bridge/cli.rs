//! `call`, `config` and the flags.

use std::process::Output;

use crate::support::*;

fn stdout(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn call_prints_the_result_and_exits_by_it() {
    let pico = Pico::saying("ok");
    let answered = Setup::bare().run(&["call", CHAT, r#"{"prompt":"q"}"#, "--base-url", &pico.url]);
    assert_eq!(
        (
            answered.status.code(),
            &stdout(&answered)["answer"],
            answered.stderr.len()
        ),
        (Some(0), &json!("ok"), 0)
    );
    let refused = pico.bridge().run(&["call", CHAT]);
    assert_eq!(
        (refused.status.code(), &stdout(&refused)["kind"]),
        (Some(1), &json!("invalid_arguments"))
    );
    for (arguments, complaint) in [
        (["call", "nope", "{}"], "pico_server_info"),
        (["call", CHAT, "{"], "not JSON"),
        (["call", CHAT, "[]"], "object"),
    ] {
        let misused = pico.bridge().run(&arguments);
        assert_eq!(misused.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&misused.stderr).contains(complaint));
    }
}

#[test]
fn call_reads_stdin_and_sees_a_job_through_without_pages() {
    let long = "x".repeat(100_000);
    let folder = Folder::new();
    let answer = long.clone();
    let pico = Pico::answering(move |_| Reply::says(&answer));
    let input = std::fs::File::open(
        folder.write("in", "\u{FEFF}{\"prompt\": \"q\", \"wait_seconds\": 0}\r\n"),
    )
    .unwrap();
    let output = pico
        .bridge()
        .args(&["--workspace", &folder.path(""), "call", "pico_ask", "-"])
        .0
        .stdin(input)
        .output()
        .unwrap();
    assert!(stdout(&output)["answer"] == long);
}

#[test]
fn help_and_version_work_and_no_flag_takes_a_secret() {
    let help = Setup::at("http://me:hunter2@localhost")
        .env("PICO_API_KEY", "hunter2")
        .run(&["--help"]);
    let help = String::from_utf8(help.stdout).unwrap();
    assert!(
        help.contains("--base-url") && !help.contains("hunter2") && !help.contains("--api-key")
    );
    assert_eq!(
        Setup::bare().run(&["--version"]).stdout,
        concat!("pico-ai-bridge ", env!("CARGO_PKG_VERSION"), "\n").as_bytes()
    );
}

#[test]
fn config_for_desktop_starts_the_same_bridge_without_the_key() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("my files/a", "")]);
    let mut setup = pico.bridge().env("PICO_API_KEY", "hunter2").args(&[
        "config",
        "claude-desktop",
        "--model",
        "m",
        "--workspace",
        "my files",
    ]);
    let output = setup.0.current_dir(folder.path("")).output().unwrap();
    assert!(
        !format!("{output:?}").contains("hunter2")
            && format!("{output:?}").contains("PICO_API_KEY")
    );

    let server = stdout(&output)["mcpServers"]["pico-ai-bridge"].take();
    let mut command = std::process::Command::new(server["command"].as_str().unwrap());
    command.args(
        server["args"]
            .as_array()
            .unwrap()
            .iter()
            .map(|argument| argument.as_str().unwrap()),
    );
    command.envs(
        server["env"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, value)| (name, value.as_str().unwrap())),
    );
    assert_eq!(
        Setup::of(command)
            .start()
            .call("pico_ask", json!({"prompt": "q", "files": ["a"]}))["answer"],
        "ok"
    );
    assert_eq!(pico.last().body["model"], "m");
}

#[cfg(unix)]
#[test]
fn config_for_code_survives_a_shell() {
    let awkward = "it's $(a) `model`; \"x\"";
    let printed = String::from_utf8(
        Setup::bare()
            .env("PICO_OCR", "")
            .run(&[
                "config",
                "claude-code",
                "--model",
                awkward,
                "--base-url",
                "http://localhost:11434",
            ])
            .stdout,
    )
    .unwrap();
    let words = std::process::Command::new("sh")
        .args([
            "-c",
            &format!("claude() {{ printf '%s\\n' \"$@\"; }}; {printed}"),
        ])
        .output()
        .unwrap();
    let binary = std::fs::canonicalize(env!("CARGO_BIN_EXE_pico-ai-bridge")).unwrap();
    let expected = format!(
        "mcp\nadd\npico-ai-bridge\n--env\nPICO_BASE_URL=http://localhost:11434\n--env\nPICO_MODEL={awkward}\n--\n{}\n",
        binary.display()
    );
    assert_eq!(String::from_utf8(words.stdout).unwrap(), expected);
}
