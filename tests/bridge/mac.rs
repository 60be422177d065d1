//! A Mac's files, as far as they can be made on any system.

use crate::support::*;

fn ask(folder: &Folder, arguments: Value) -> (String, Value) {
    let pico = Pico::saying("ok");
    let result = pico
        .bridge()
        .workspace(folder)
        .start()
        .call("pico_ask", with(&json!({"prompt": "q"}), arguments));
    (pico.sent(), result)
}

#[test]
fn exclude_matches_a_name_in_any_unicode_form_and_case() {
    let folder = Folder::with(&[
        ("re\u{301}sume\u{301}.txt", "out1"),
        ("Priv\u{e9}/a.txt", "out2"),
        ("SCAN.LOG", "out3"),
        ("b.txt", "in"),
    ]);
    let (_, result) = ask(
        &folder,
        json!({"files": ["."], "exclude": ["r\u{e9}sum\u{e9}*", "Prive\u{301}/", "*.log"]}),
    );
    assert_eq!(result["files"], 1);
}

#[test]
fn a_glob_takes_an_extension_in_any_case_and_names_other_near_misses() {
    let folder = Folder::with(&[
        ("scan1.txt", "one"),
        ("scan2.TXT", "two"),
        ("SCAN3.TXT", "three"),
    ]);
    assert_eq!(ask(&folder, json!({"files": ["*.txt"]})).1["files"], 3);
    let (_, result) = ask(&folder, json!({"files": ["scan*.txt"]}));
    assert_eq!(result["files"], 2);
    assert_says(&result["warnings"], "A glob left out SCAN3.TXT");
    assert_says(
        &ask(&folder, json!({"files": ["Scan?.txt"]})).1["hint"],
        "another letter case",
    );
}

#[test]
fn a_bundle_is_named_and_entered_only_when_it_is_asked_for() {
    let folder = Folder::with(&[
        ("Timer.app/Contents/a.txt", "timer"),
        ("Trips.photoslibrary/b.txt", "trips"),
        ("com.example.app/c.txt", "code"),
    ]);
    let (_, result) = ask(&folder, json!({"files": ["."]}));
    assert_eq!(
        json!([result["files"], pluck(&result["skipped"], "path")]),
        json!([1, ["Timer.app", "Trips.photoslibrary"]])
    );
    for pattern in ["Timer.app", "*.app/Contents/*"] {
        assert!(
            ask(&folder, json!({"files": [pattern]}))
                .0
                .contains("timer")
        );
    }
}

#[test]
fn a_file_that_is_only_in_icloud_is_named() {
    let folder = Folder::with(&[
        ("a.txt", "here"),
        (".a.txt.icloud", "stub"),
        (".b.txt.icloud", "stub"),
        (".c.pdf.icloud", "stub"),
    ]);
    let (sent, result) = ask(&folder, json!({"files": ["*.txt"]}));
    assert_eq!(pluck(&result["skipped"], "path"), json!(["b.txt"]));
    assert!(sent.contains("here") && !sent.contains("stub"));
    assert_fails(
        &ask(&folder, json!({"files": ["c.pdf"]})).1,
        "invalid_arguments",
        "only in iCloud",
    );
}
