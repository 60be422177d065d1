//! A reader costs only its own file, and converted text is kept on disk.

use std::fs;

use crate::support::{files::*, *};

fn cached(cache: &Folder) -> Vec<std::path::PathBuf> {
    fs::read_dir(cache.path("pico-ai-bridge"))
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect()
}

/// What a new process prints for the file.
fn print(folder: &Folder, cache: &Folder, arguments: &[&str]) -> String {
    let output = Setup::bare().env("XDG_CACHE_HOME", &cache.path("")).run_in(
        folder,
        &[&["read"], arguments].concat(),
        b"",
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_file_that_takes_too_much_memory_is_skipped_and_a_message_with_one_is_kept() {
    let vast = r#"<d><table><table-row number-rows-repeated="9000"><table-cell number-columns-repeated="1000"><p>WORDS</p></table-cell></table-row></table></d>"#;
    let vast = zip(&[("content.xml", &vast.replace("WORDS", &"x".repeat(100_000)))]);
    let folder = Folder::new();
    folder.write("a.ods", &vast);
    folder.write(
        "b.eml",
        mail("Plan", "See the sheet.", &[("plan.ods", &vast)]),
    );
    let pico = Pico::saying("ok");
    let mut bridge = pico.bridge().workspace(&folder).start();
    let result = bridge.call("pico_ask", json!({"prompt": "Q", "files": ["."]}));
    assert_eq!(
        json!([result["skipped"][0]["path"], result["skipped"][0]["reason"]]),
        json!(["a.ods", "too large"])
    );
    assert_says(&result["warnings"], "b.eml section plan.ods (is too large)");
    assert!(pico.sent().contains("See the sheet."));
    bridge.assert_peak_below(200.0);
}

#[test]
fn a_second_process_reads_from_the_cache_and_damage_to_it_changes_nothing() {
    let folder = Folder::new();
    let cache = Folder::new();
    folder.write("a.docx", docx(&paragraph("first"), &[]));
    assert_eq!(print(&folder, &cache, &["a.docx"]), "first\n");
    let [entry] = &cached(&cache)[..] else {
        panic!("one document is one file")
    };
    let stored = fs::read(entry).unwrap();
    let held = cache.path("held");
    fs::hard_link(entry, &held).unwrap();
    assert_eq!(print(&folder, &cache, &["a.docx"]), "first\n");
    assert!(
        same_file::is_same_file(entry, &held).unwrap(),
        "a hit is not stored again"
    );

    let forged: Vec<u8> = stored
        .iter()
        .map(|byte| if *byte == b'f' { b'w' } else { *byte })
        .collect();
    for damaged in [&forged[..], &stored[..stored.len() / 2], &[]] {
        fs::write(entry, damaged).unwrap();
        assert_eq!(print(&folder, &cache, &["a.docx"]), "first\n");
    }
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&entry.metadata().unwrap().permissions()) & 0o777,
        0o600
    );
}

#[test]
fn the_cache_holds_no_private_or_piped_text_and_stays_under_its_limit() {
    let folder = Folder::new();
    let cache = Folder::new();
    folder.write("hr/a.docx", docx(&paragraph("secret"), &[]));
    let pico = Pico::saying("ok");
    let setup = || pico.bridge().env("XDG_CACHE_HOME", &cache.path(""));
    setup().env("PICO_PRIVATE", "hr").run_in(
        &folder,
        &["ask", "Q", "hr", "--output", "hr/answer"],
        b"",
    );
    setup().run_in(&folder, &["ask", "Q"], &pdf(&[text_at(50, 700, "piped")]));
    print(&folder, &cache, &["hr/a.docx", "--cache-mb", "0"]);
    assert!(
        pico.sent().contains("secret")
            && pico.sent().contains("piped")
            && cached(&cache).is_empty()
    );

    (0..8).for_each(|number| {
        drop(folder.write(
            &format!("many/{number}.docx"),
            docx(&paragraph(&format!("{number} ").repeat(150_000)), &[]),
        ))
    });
    print(
        &folder,
        &cache,
        &["many", "--query", "7", "--cache-mb", "1"],
    );
    assert!(
        (300_000..=1_000_000).contains(
            &cached(&cache)
                .iter()
                .map(|entry| entry.metadata().unwrap().len())
                .sum::<u64>()
        )
    );
}

#[test]
fn the_cache_drops_a_file_that_is_gone_changed_or_private() {
    let folder = Folder::with(&[("other.txt", "text")]);
    let cache = Folder::new();
    for name in ["kept", "gone", "changed", "hr/pay"] {
        folder.write(
            &format!("{name}.docx"),
            docx(&paragraph(&format!("text of {name}")), &[]),
        );
    }
    print(&folder, &cache, &[".", "--query", "text"]);
    assert_eq!(cached(&cache).len(), 4);
    fs::remove_file(folder.path("gone.docx")).unwrap();
    folder.write(
        "changed.docx",
        docx(&paragraph("something else entirely"), &[]),
    );
    print(
        &folder,
        &cache,
        &["other.txt", "--private", "hr", "--cache-mb", "0"],
    );
    let [left] = &cached(&cache)[..] else {
        panic!("only one file is as it was")
    };
    assert!(String::from_utf8_lossy(&fs::read(left).unwrap()).contains("text of kept"));
}

#[cfg(unix)]
#[test]
fn a_reader_that_cannot_start_is_an_error() {
    let folder = Folder::with(&[("a.txt", "text")]);
    folder.write("b.docx", docx(&paragraph("first"), &[]));
    let programs = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = programs.path().join("bridge");
    fs::hard_link(env!("CARGO_BIN_EXE_pico-ai-bridge"), &program).unwrap();
    let mut command = std::process::Command::new(&program);
    command.env("XDG_CACHE_HOME", folder.path(".cache"));
    let mut bridge = Setup::of(command)
        .env("PICO_BASE_URL", &unused_url())
        .workspace(&folder)
        .start();
    assert_eq!(
        bridge.call("pico_read", json!({"files": ["a.txt"]}))["status"],
        "done"
    );
    fs::remove_file(program).unwrap();
    assert_fails(
        &bridge.call("pico_read", json!({"query": "first"})),
        "file_read_failed",
        "no process could be started",
    );
}
