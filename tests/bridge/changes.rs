//! `pico_read` with `match`, which gives every matching line, and with `against`, which compares.

use crate::support::{files::*, *};

fn read(folder: &Folder, arguments: Value) -> Value {
    let mut bridge = Setup::at(&unused_url()).workspace(folder).start();
    bridge.call("pico_read", arguments)
}

/// A page with a running header and a number.
fn page(number: usize, lines: &[&str]) -> String {
    let mut commands = text_at(50, 760, "Lease of the flat");
    for (index, line) in lines.iter().enumerate() {
        commands += &text_at(50, 700 - 12 * index, line);
    }
    commands + &text_at(300, 30, &number.to_string())
}

#[test]
fn every_match_is_counted_and_comes_once_over_the_pages() {
    let folder = Folder::with(&[
        ("a.txt", &"the lease\nother\n".repeat(300)),
        ("c.txt", "none"),
    ]);
    folder.write("b.docx", docx(&paragraph("Sign the lease."), &[]));
    let mut offset = json!(0);
    let mut lines = 0;
    while !offset.is_null() {
        let result = read(
            &folder,
            json!({"files": ["."], "match": "lease", "offset": offset}),
        );
        assert_eq!(
            (&result["matches"], &result["matched_files"]),
            (&json!(301), &json!(2))
        );
        lines += result["passages"].to_string().matches("lease").count();
        offset = result["next_offset"].clone();
    }
    assert_eq!(lines, 301);
}

#[test]
fn a_match_comes_with_its_header_and_is_found_over_a_pdfs_line_break() {
    let folder = Folder::with(&[("a.csv", "name,rent\nFlat,900\nShop,700\n")]);
    let lines = [
        "The tenant of the flat must give three months of",
        "notice before leaving.",
    ];
    folder.write("b.pdf", pdf(&[page(1, &lines)]));
    let row = read(&folder, json!({"files": ["a.csv"], "match": "Shop"}));
    assert_eq!(row["passages"][0]["header"], "name,rent");
    let phrase = read(
        &folder,
        json!({"files": ["b.pdf"], "match": "months of notice"}),
    );
    assert_eq!(phrase["matches"], 1);
}

#[test]
fn reflowing_is_no_change_and_one_digit_is() {
    let old = "The rent is 900 a month. It is paid in advance.\n\nThe deposit is returned.\n";
    let folder = Folder::with(&[("old.md", old)]);
    for (rent, total) in [("900", 0), ("950", 1)] {
        let first = format!("The rent is {rent} a month. It is paid in ad-");
        let pages = [
            page(1, &[&first]),
            page(2, &["vance. The deposit", "is returned."]),
        ];
        folder.write("new.pdf", pdf(&pages));
        let result = read(&folder, json!({"files": ["new.pdf"], "against": "old.md"}));
        assert_eq!(result["total"], total, "{result}");
        if total == 1 {
            let change = json!({"before": "The rent is 900 a month.", "after": "The rent is 950 a month.", "page": 1});
            assert_eq!(result["changes"], json!([change]));
        }
    }
}

#[test]
fn rows_are_added_removed_and_changed() {
    let folder = Folder::with(&[
        (
            "old.csv",
            "name,city,rent\nFlat,Leeds,900\nShed,York,40\nShop,Bath,700\n",
        ),
        (
            "new.csv",
            "name;city;rent\nFlat;Leeds;-900\nShop;Bath;700\nBarn;Hull;55\n",
        ),
    ]);
    let result = read(&folder, json!({"files": ["new.csv"], "against": "old.csv"}));
    let changes = &result["changes"];
    assert_eq!(
        pluck(changes, "before"),
        json!(["Flat | Leeds | 900", "Shed | York | 40", null])
    );
    assert_eq!(
        pluck(changes, "after"),
        json!(["Flat | Leeds | -900", null, "Barn | Hull | 55"])
    );
}

#[test]
fn a_terminal_shows_each_change_under_its_place() {
    let folder = Folder::with(&[("old.csv", "n,a\nx,1\n"), ("new.csv", "n,a\nx,2\n")]);
    let arguments = ["read", "new.csv", "--against", "old.csv"];
    let output = Setup::bare().run_in(&folder, &arguments, b"");
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed, "@ row 2\n- x | 1\n+ x | 2\n");
}
