//! `pico_read`: listing, searching and opening, with no model.

use crate::support::{files::*, *};

fn start(folder: &Folder) -> Bridge {
    Setup::at(&unused_url())
        .workspace(folder)
        .env("PICO_PRIVATE", &folder.path("hr"))
        .start()
}

fn office() -> Folder {
    Folder::with(&[
        ("a.txt", "12345"),
        ("docs/b.txt", "The key is in the shed.\n"),
        ("docs/old/c.txt", "c"),
        ("hr/pay.txt", "The key SALARY"),
        (".env", "x"),
    ])
}

fn pages(bridge: &mut Bridge, arguments: Value, field: &str) -> Vec<Value> {
    let mut all = Vec::new();
    let mut page = bridge.call("pico_read", arguments.clone());
    loop {
        assert!(page.to_string().len() <= 40_000);
        all.extend(page[field].as_array().unwrap().clone());
        let Some(offset) = page.get("next_offset") else {
            return all;
        };
        page = bridge.call("pico_read", with(&arguments, json!({"offset": offset})));
    }
}

#[test]
fn a_listing_has_files_and_subfolders_and_nothing_of_a_private_one() {
    let folder = office();
    let mut bridge = start(&folder);
    let all = json!([{"path": "a.txt", "bytes": 5}, {"path": "docs", "files": 2}, {"path": "hr", "private": true}]);
    assert_eq!(bridge.call("pico_read", json!({}))["entries"], all);
    assert_eq!(
        json!(pages(&mut bridge, json!({"read_tokens": 1}), "entries")),
        all
    );
    let matched = bridge.call("pico_read", json!({"files": ["**/*.txt"]}));
    assert_eq!(
        pluck(&matched["entries"], "path"),
        json!(["a.txt", "docs/b.txt", "docs/old/c.txt", "hr"])
    );
    assert_fails(
        &bridge.call("pico_read", json!({"offset": 3})),
        "invalid_arguments",
        "only 3",
    );
    assert_fails(
        &bridge.call("pico_read", json!({"files": ["hr"]})),
        "private_input",
        "hr",
    );
    assert_fails(
        &bridge.call("pico_read", json!({"files": [".."]})),
        "access_denied",
        "outside",
    );
}

#[test]
fn a_search_gives_only_passages_that_bear_on_it() {
    let folder = office();
    let mut bridge = start(&folder);
    let result = bridge.call("pico_read", json!({"query": "Where is the key?"}));
    assert_eq!(
        result["passages"],
        json!([{"path": "docs/b.txt", "text": "The key is in the shed.\n", "line": 1}])
    );
    assert_eq!(pluck(&result["skipped"], "path"), json!(["hr"]));
    assert_says(
        &bridge.call("pico_read", json!({"query": "walrus"}))["warnings"],
        "No word",
    );
}

#[test]
fn pages_of_a_file_have_no_gap_and_no_overlap() {
    let folder = office();
    let text = format!(
        "{}{}\n{}",
        "A line of \"words\".\n\n".repeat(6000),
        "語".repeat(9000),
        "\u{1}".repeat(9000)
    );
    folder.write("book.txt", &text);
    for read_tokens in [700, 1_000_000] {
        let passages = pages(
            &mut start(&folder),
            json!({"files": ["book.txt"], "read_tokens": read_tokens}),
            "passages",
        );
        assert!(
            passages
                .iter()
                .map(|passage| passage["text"].as_str().unwrap())
                .collect::<String>()
                == text
        );
    }
}

#[test]
fn at_opens_a_place_and_one_that_is_not_there_is_an_error() {
    let folder = office();
    folder.write("a.log", "one\ntwo\nthree\n");
    folder.write(
        "a.pdf",
        pdf(&[text_at(50, 700, "Cover"), text_at(50, 700, "Terms")]),
    );
    let mut bridge = start(&folder);
    let mut open =
        |name: &str, more: Value| bridge.call("pico_read", with(&json!({"files": [name]}), more));
    assert_eq!(
        open("a.log", json!({"at": {"line": 2}}))["passages"],
        json!([{"path": "a.log", "text": "two\nthree\n", "line": 2}])
    );
    assert_eq!(
        open("a.pdf", json!({"at": {"page": 2, "quote": "x"}}))["passages"],
        json!([{"path": "a.pdf", "text": "Terms\n", "page": 2}])
    );
    assert_fails(
        &open("a.log", json!({"at": {"line": 4}})),
        "invalid_arguments",
        "ends at line 3",
    );
    assert_fails(
        &open("a.pdf", json!({"at": {"slide": 1}})),
        "invalid_arguments",
        "ends at page 2",
    );
    assert_fails(
        &open("a.pdf", json!({"at": {"page": "x"}})),
        "invalid_arguments",
        "at.page",
    );
    assert_fails(
        &open("a.pdf", json!({"at": {"quote": "x"}})),
        "invalid_arguments",
        "as a number",
    );
    assert_fails(
        &open("a.log", json!({"offset": 99})),
        "invalid_arguments",
        "no such offset",
    );
    assert_fails(
        &open("docs", json!({"at": {"line": 1}})),
        "invalid_arguments",
        "one file",
    );
}

#[test]
fn the_command_prints_a_whole_file_as_it_is() {
    let text = "A line of words.\n".repeat(9000);
    let folder = Folder::with(&[("book.txt", &text)]);
    assert!(
        Setup::bare()
            .run_in(&folder, &["read", "book.txt"], b"")
            .stdout
            == text.as_bytes()
    );
}
