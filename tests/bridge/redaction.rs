//! `pico_redact`. All people and numbers are invented.

use std::io::Read;

use crate::{
    keeping::part,
    support::{files::*, *},
};

const NAME: &str = "Marit Quillfeather";

/// It points at the name wherever it is shown it, and refuses a text about zinc.
fn pointing() -> Pico {
    Pico::answering(|seen| match seen.prompt() {
        text if text.contains("zinc") => Reply::says("I cannot help with that."),
        _ => Reply::says(&json!({"details": [{"text": NAME, "kind": "person"}]}).to_string()),
    })
}

fn redact(folder: &Folder, more: Value) -> Value {
    let arguments = with(&json!({"files": ["in"], "output_dir": "out"}), more);
    pointing()
        .bridge()
        .workspace(folder)
        .start()
        .call("pico_redact", arguments)
}

fn copy_of(name: &str, content: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = Folder::with(&[("in/z.txt", NAME)]);
    folder.write(&format!("in/{name}"), content);
    let result = redact(&folder, json!({}));
    assert_eq!(result["succeeded"], 2, "{result}");
    std::fs::read(folder.path(&format!("out/in/{name}"))).unwrap()
}

/// The names and the contents of all its parts.
fn unzipped(package: &[u8]) -> String {
    let mut archive = ::zip::ZipArchive::new(std::io::Cursor::new(package)).unwrap();
    let mut all = String::new();
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).unwrap();
        all += &part.name().unwrap();
        part.read_to_string(&mut all).unwrap();
    }
    all
}

#[test]
fn a_name_from_the_last_file_leaves_each_text_format_whole() {
    for (name, source, copy) in [
        (
            "a.txt",
            "MARIT\r\nquillfeather's maritime  plan",
            "[PERSON 1]\r\n[PERSON 1]'s maritime  plan",
        ),
        (
            "a.md",
            "---\nby: Marit\n---\n[Marit](marit%20quillfeather.md)",
            "---\nby: PERSON_1\n---\n[[PERSON 1]](PERSON_1.md)",
        ),
        (
            "a.csv",
            "marit,quillfeather,1204.10",
            "[PERSON 1],[PERSON 1],1204.10",
        ),
        (
            "a.json",
            r#"{"m\u0061rit": 4111111111111111}"#,
            r#"{"[PERSON 1]": "[NUMBER 1]"}"#,
        ),
        (
            "a.html",
            "<p id=marit>Qu<b>&#105;llfeather</b><img src='data:image/png;base64,AAAA'>",
            "<p id=PERSON_1>[PERSON 1]<b></b><img src='data:image/png;base64,'>",
        ),
    ] {
        assert_eq!(String::from_utf8(copy_of(name, source)).unwrap(), copy);
    }
}

#[test]
fn code_covers_for_the_model_and_the_caller_outranks_both() {
    let text = "we met Dr. Rill, Osric Pembleton and Will Page on the Heron. the page will go to a@example.com or b@example.com.";
    let folder = Folder::with(&[("in/a.txt", text)]);
    let more = json!({"hide": ["heron"], "keep": ["b@example.com"], "key": "key.csv"});
    let result = redact(&folder, more);
    let copy = folder.read("out/in/a.txt");
    assert!(
        copy.starts_with("we met Dr. [PERSON 1], [PERSON 2] and "),
        "{copy}"
    );
    assert!(
        copy.ends_with("the [OTHER 1]. the page will go to [EMAIL 1] or b@example.com."),
        "{copy}"
    );
    assert_eq!(result["hidden"]["email"], 1);
    assert!(
        folder
            .read("key.csv")
            .contains("[EMAIL 1],email,a@example.com")
    );
    let result = redact(&folder, json!({"output_dir": "other", "key": "key.csv"}));
    assert_fails(&result, "output_exists", "key.csv");
    assert_fails(
        &redact(&folder, json!({"key": "out/key.csv"})),
        "invalid_arguments",
        "outside",
    );
}

#[test]
fn a_word_file_loses_the_name_in_every_part_and_any_part_that_is_not_searched() {
    let body = r#"<w:p><w:pPr><w:pStyle w:val="ListBullet"/></w:pPr><w:r><w:t>by Ma</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>rit today</w:t></w:r><w:del w:author="Osric Rill"><w:r><w:delText>Quillfeather</w:delText></w:r></w:del><w:r><w:drawing><a:blip r:embed="r1"/></w:drawing></w:r></w:p>"#;
    let comments = format!(
        r#"<w:comments><w:comment w:initials="ZQ">{}</w:comment><!-- Varnholt --></w:comments>"#,
        paragraph("ask rill")
    );
    let copy = copy_of(
        "a.docx",
        docx(body, &[("comments", &comments), ("image", "Varnholt")]),
    );
    let all = unzipped(&copy).to_lowercase();
    for word in [
        "marit", "quill", "rill", "osric", "varnholt", "image", "drawing", "zq",
    ] {
        assert!(!all.contains(word), "{word} is in {all}");
    }
    assert!(all.contains("listbullet"), "{all}");
    assert!(
        part(&copy, "word/document.xml")
            .contains("by [PERSON 2]</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t> today")
    );
}

#[test]
fn formulas_follow_a_sheet_that_is_renamed() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook
        .add_worksheet()
        .write_formula(0, 0, r#"=COUNTIF(Marit!A:A,"marit")"#)
        .unwrap();
    workbook
        .add_worksheet()
        .set_name("Marit")
        .unwrap()
        .write(0, 0, 4111111111111111.0)
        .unwrap();
    workbook.add_worksheet().set_name("Quillfeather").unwrap();
    let all = unzipped(&copy_of("a.xlsx", workbook.save_to_buffer().unwrap()));
    for expected in [
        r#"COUNTIF('PERSON_1'!A:A,"[PERSON 1]")"#,
        r#"name="PERSON_1 2""#,
        "<t>[NUMBER 1]</t>",
    ] {
        assert!(all.contains(expected), "{expected}");
    }
}

#[test]
fn a_file_that_was_not_searched_whole_gets_no_copy_and_is_not_named() {
    let folder = Folder::with(&[("in/Marit.txt", NAME), ("in/grievance.txt", "fine")]);
    folder.write("in/letter.pdf", pdf(&[text_at(50, 700, NAME)]));
    folder.write(
        "in/scan.pdf",
        pdf(&[text_at(50, 700, NAME), SCAN.to_owned()]),
    );
    assert_eq!(redact(&folder, json!({}))["succeeded"], 3);
    assert_eq!(folder.read("out/in/letter.pdf.md"), "[PERSON 1]\n\n");
    assert_eq!(folder.read("out/in/PERSON_1.txt"), "[PERSON 1]");

    folder.write("in/grievance.txt", "the zinc can");
    let result = redact(&folder, json!({}));
    assert_eq!(pluck(&result["failures"], "position"), json!([2, 4]));
    assert!(!folder.has("out/in/grievance.txt") && !folder.has("out/in/scan.pdf.md"));
    assert!(!result.to_string().contains("grievance"));
    assert_says(&result["warnings"], "read the copies");
}

#[test]
fn a_detail_that_cannot_be_replaced_fails_the_last_search() {
    let folder = Folder::with(&[("in/a.html", "<p>fine</p>"), ("in/z.txt", NAME)]);
    folder.write(
        "in/b.docx",
        docx(&format!("{}Marit", paragraph("fine")), &[]),
    );
    folder.write("in/c.docx", docx("<w:p>Marit<w:r/></w:p>", &[]));
    let result = redact(&folder, json!({}));
    assert_eq!(
        pluck(&result["failures"], "position"),
        json!([2, 3]),
        "{result}"
    );
    assert_says(&result["failures"], "last search");
}

#[test]
fn private_files_need_private_copies() {
    let folder = Folder::with(&[("hr/in/a.txt", NAME)]);
    let pico = pointing();
    let mut bridge = pico
        .bridge()
        .workspace(&folder)
        .env("PICO_PRIVATE", &folder.path("hr"))
        .start();
    let call = json!({"files": ["hr/in"], "output_dir": "hr/out"});
    for public in [json!({"output_dir": "out"}), json!({"key": "key.csv"})] {
        assert_eq!(
            bridge.call("pico_redact", with(&call, public))["kind"],
            "private_input"
        );
    }
    assert_eq!(bridge.call("pico_redact", call)["hidden"]["person"], 1);
}
