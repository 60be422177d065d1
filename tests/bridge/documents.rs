//! What the model gets of each format, and what becomes of a file that cannot be read.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::support::{files::*, *};

/// The text that the model gets for one file, without the prompt.
pub fn shown(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let pico = Pico::saying("ok");
    let folder = Folder::new();
    folder.write(name, bytes);
    let result = pico.bridge().workspace(&folder).start().call(
        "pico_ask",
        json!({"prompt": "Q", "files": [name], "convert": "all"}),
    );
    assert_eq!(result["answer"], "ok", "{result}");
    pico.sent().strip_suffix("\nQ").unwrap().to_owned()
}

fn text_only() -> Pico {
    Pico::engine(
        json!({"/api/show": {"capabilities": ["completion"]}}),
        |seen| Reply::says(seen.prompt()),
    )
}

#[test]
fn a_pdf_table_keeps_its_rows_and_its_empty_cells_in_whatever_order_it_was_drawn() {
    let cells = [
        (50, 700, "Item"),
        (50, 685, "Rope"),
        (50, 670, "Tar"),
        (200, 700, "Count"),
        (200, 685, "12"),
        (300, 700, "Price"),
        (300, 685, "4.50"),
        (300, 670, "7.00"),
    ];
    let mut page: String = cells
        .iter()
        .map(|(x, y, text)| text_at(*x, *y, text))
        .collect();
    page += &text_at(50, 715, "Drawn last");
    assert_eq!(
        shown("a.pdf", pdf(&[page])),
        "[a.pdf page 1]\nDrawn last\nItem | Count | Price\nRope | 12 | 4.50\nTar | | 7.00\n"
    );
}

#[test]
fn a_pdf_table_with_an_empty_corner_keeps_its_headers_over_their_columns() {
    let rows = [
        ["", "Hours", "Cost"],
        ["Parts", "", "90"],
        ["Labour", "2", "300"],
    ];
    let cell =
        |(index, text): (usize, &&str)| text_at(50 + index % 3 * 100, 700 - index / 3 * 15, text);
    let page = rows
        .iter()
        .flatten()
        .enumerate()
        .filter(|(_, text)| !text.is_empty())
        .map(cell)
        .collect();
    assert_eq!(
        shown("a.pdf", pdf(&[page])),
        "[a.pdf page 1]\n| Hours | Cost\nParts | | 90\nLabour | 2 | 300\n"
    );
}

#[test]
fn an_odt_list_item_has_one_mark_however_deep_it_is() {
    let text = "<d><list><list-item><list><list-item><p>Deep</p></list-item></list></list-item></list><p>After</p></d>";
    assert_eq!(
        shown("a.odt", zip(&[("content.xml", text)])),
        "[a.odt]\n- Deep\n\nAfter\n"
    );
}

#[test]
fn pdf_columns_are_read_one_after_the_other_and_split_words_are_joined() {
    let left = [
        "The left column starts with a long hyphen-",
        "ated word and then it goes on for a while.",
    ];
    let right = [
        "The right column is read only after that,",
        "although it stands on the very same lines.",
    ];
    let column = |x, lines: [&str; 2]| text_at(x, 700, lines[0]) + &text_at(x, 688, lines[1]);
    let expected = "[a.pdf page 1]\nThe left column starts with a long hyphenated word and then it goes on for a while.\n";
    assert_eq!(
        shown("a.pdf", pdf(&[column(50, left) + &column(320, right)])),
        format!("{expected}{}\n", right.join("\n"))
    );
}

#[test]
fn the_pages_of_a_long_pdf_stay_in_order() {
    let pages: Vec<_> = (1..=67)
        .map(|page| text_at(50, 700, &format!("Leaf {page}")))
        .collect();
    let expected: String = (1..=67)
        .map(|page| format!("[a.pdf page {page}]\nLeaf {page}\n"))
        .collect();
    assert_eq!(shown("a.pdf", pdf(&pages)), expected);
}

#[test]
fn overprinted_bold_is_read_once_and_a_footnote_mark_is_no_digit() {
    let page =
        "BT /F 10 Tf 50 700 Td (Total 750) Tj 0.3 0 Td (Total 750) Tj /F 6 Tf 42 4 Td (1) Tj ET"
            .to_owned();
    assert_eq!(
        shown("no-extension", pdf(&[page])),
        "[no-extension page 1]\nTotal 750^1\n"
    );
}

#[test]
fn a_page_with_no_text_is_drawn_for_a_model_that_sees_and_named_otherwise() {
    let folder = Folder::new();
    folder.write(
        "mixed.pdf",
        pdf(&[text_at(50, 700, "Cover"), SCAN.to_owned(), String::new()]),
    );
    folder.write("scan.pdf", pdf(&[SCAN.to_owned()]));
    let pages = json!({"prompt": "Q", "files": ["."], "each": "page", "model": "m"});
    let result = text_only()
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_map", pages.clone());
    assert_eq!(
        (
            pluck(&result["rows"], "page"),
            pluck(&result["skipped"], "reason")
        ),
        (json!([1]), json!(["no text"]))
    );
    assert_says(
        &result["warnings"],
        "mixed.pdf page 2 (is a picture, the model does not take images, and OCR is off)",
    );

    let pico = Pico::saying("ok");
    assert_eq!(
        pluck(
            &pico
                .bridge()
                .workspace(&folder)
                .start()
                .call("pico_map", pages)["rows"],
            "page"
        ),
        json!([1, 2, 1])
    );
    assert_says(
        &pico.last().body["messages"][0]["content"][1]["image_url"]["url"],
        "data:image/png;base64,iVBOR",
    );
}

#[test]
fn a_scanners_stamp_does_not_pass_for_the_pages_text() {
    let folder = Folder::new();
    folder.write(
        "a.pdf",
        pdf(&[SCAN.to_owned() + &text_at(50, 20, "Scanned with an app")]),
    );
    let result = text_only().bridge().workspace(&folder).start().call(
        "pico_ask",
        json!({"prompt": "Q", "files": ["a.pdf"], "model": "m"}),
    );
    assert_says(&result["warnings"], "Not read: a.pdf page 1");
}

#[test]
fn an_image_type_that_the_engine_would_not_take_is_named() {
    let folder = Folder::with(&[("a.heic", "ABC"), ("b.png", "ABC")]);
    let ollama = Pico::engine(
        json!({"/api/ps": {"models": []}, "/api/show": {"capabilities": ["vision"]}}),
        |_| Reply::says("ok"),
    );
    let result = ollama.bridge().workspace(&folder).start().call(
        "pico_map",
        json!({"prompt": "Q", "files": ["."], "model": "m"}),
    );
    assert_eq!(
        (
            pluck(&result["rows"], "path"),
            pluck(&result["skipped"], "path")
        ),
        (json!(["b.png"]), json!(["a.heic"]))
    );
    assert_says(&result["skipped"][0]["detail"], "convert it to PNG or JPEG");
}

#[test]
fn a_word_document_has_its_headings_numbers_tables_and_notes_and_no_deleted_text() {
    let numbered = |text: &str| {
        format!(
            r#"<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"#
        )
    };
    let cell = |text: &str| format!("<w:tc>{}</w:tc>", paragraph(text));
    let body = [
        r#"<w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr><w:r><w:t>Rent &amp; bills</w:t></w:r></w:p>"#,
        r#"<w:p><w:del><w:r><w:delText>900</w:delText></w:r></w:del><w:ins><w:r><w:t>950</w:t></w:r></w:ins>"#,
        r#"<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r><w:r><w:footnoteReference w:id="2"/></w:r></w:p>"#,
        &numbered("First"),
        &numbered("Second"),
        &format!(
            "<w:tbl><w:tr>{}{}{}</w:tr></w:tbl>",
            cell("1"),
            cell(""),
            cell("3")
        ),
    ];
    let more = [
        (
            "styles",
            r#"<w:styles><w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style></w:styles>"#,
        ),
        (
            "numbering",
            r#"<n><w:abstractNum w:abstractNumId="5"><w:lvl w:ilvl="0"><w:start w:val="4"/><w:lvlText w:val="%1)"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="5"/></w:num></n>"#,
        ),
        (
            "footnotes",
            r#"<f><w:footnote w:id="2"><w:p><w:r><w:footnoteRef/><w:t> A month.</w:t></w:r></w:p></w:footnote></f>"#,
        ),
        ("header", &format!("<h>{}</h>", paragraph("Draft"))),
    ];
    let expected = "[a.docx section Rent & bills]\nRent & bills\n\n950[note 1]\n\n4) First\n\n5) Second\n\n1 | | 3\n\
        [a.docx section Header]\nDraft\n[a.docx section Footnotes]\n[note 1] A month.\n";
    assert_eq!(shown("a.docx", docx(&body.concat(), &more)), expected);
}

#[test]
fn opendocument_text_and_sheets_are_read() {
    let text = "<o><text:tracked-changes><text:p>gone</text:p></text:tracked-changes><text:h>Plan</text:h>\
        <text:p>One<text:s/>two<office:annotation><dc:date>2026</dc:date><text:p>Why?</text:p></office:annotation></text:p></o>";
    assert_eq!(
        shown("a.odt", zip(&[("content.xml", text)])),
        "[a.odt section Plan]\nPlan\n\nOne two [comment: Why? ]\n"
    );
    let sheet = r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="S"><table:table-row>
        <table:table-cell office:value-type="float" office:value="2.5"/><table:table-cell office:value-type="date" office:date-value="2026-03-04"/>
        </table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"#.replace("\n        ", "");
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<m/>"),
        ("content.xml", &sheet),
    ];
    assert_eq!(
        shown("a.ods", zip(&parts)),
        "[a.ods sheet S from row 1]\n2.5 | 2026-03-04\n"
    );
}

#[test]
fn slides_come_in_their_shown_order_with_their_notes() {
    let expected = "[a.pptx slide 1]\nIntro\n\nSpeaker notes: Smile\n[a.pptx slide 2]\nEnd\n";
    assert_eq!(
        shown("a.pptx", pptx(&[("Intro", "Smile"), ("End", "")])),
        expected
    );
}

#[test]
fn a_sheet_shows_dates_shares_and_sums_as_a_person_sees_them_and_a_far_cell_costs_little() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Costs").unwrap();
    sheet
        .write_with_format(
            1,
            0,
            ExcelDateTime::from_ymd(2026, 3, 4).unwrap(),
            &Format::new().set_num_format("d/m/yy"),
        )
        .unwrap();
    sheet
        .write_with_format(1, 1, 0.19, &Format::new().set_num_format("0%"))
        .unwrap()
        .write(1, 3, 0.1 + 0.2)
        .unwrap();
    sheet.write(1_000_000, 16_000, "stray").unwrap();
    let expected = format!(
        "[a.xlsx sheet Costs from row 2]\n2026-03-04 | 19% |  | 0.3\n{}stray\n",
        " | ".repeat(8)
    );
    assert_eq!(
        shown("a.xlsx", workbook.save_to_buffer().unwrap()),
        expected
    );
}

#[test]
fn mail_is_read_with_its_attachments_and_one_that_cannot_be_is_named() {
    let bill = pdf(&[text_at(50, 700, "Total 12.00")]);
    let first = mail(
        "=?utf-8?q?Caf=C3=A9?=",
        "See the bill.",
        &[("bill.pdf", &bill), ("data.bin", b"\0\x01\0\x02")],
    );
    let folder = Folder::with(&[(
        "in.mbox",
        &format!(
            "From a Mon Jan  1 00:00:00 2026\n{first}\nFrom b Mon Jan  1 00:00:00 2026\n{}",
            mail("Two", "Bye.", &[])
        ),
    )]);
    let result = Pico::echoing().bridge().workspace(&folder).start().call(
        "pico_map",
        json!({"prompt": "Q", "files": ["in.mbox"], "each": "page"}),
    );
    assert_eq!(
        pluck(&result["rows"], "section"),
        json!(["message 1", "message 1, bill.pdf, page 1", "message 2"])
    );
    assert_says(
        &result["rows"][0]["answer"],
        "Subject: Café\n\nSee the bill.",
    );
    assert_says(&result["rows"][1]["answer"], "Total 12.00");
    assert_says(
        &result["warnings"],
        "message 1, data.bin (is in a format that the bridge does not read)",
    );
}

#[test]
fn html_notebooks_and_gzip_become_text() {
    let html = "<style>p{}</style><h1>Tides</h1><p>High &amp; <b>low</b></p><table><tr><td>1<td>2</table><script>x()</script>";
    assert_eq!(
        shown("a.html", html),
        "[a.html section Tides]\n# Tides\n\nHigh & low\n\n1 | 2\n"
    );
    assert_says(
        &shown("a.html", "<h1>Notes</h1><h1>More</h1><h1>Notes</h1>").into(),
        "[a.html section Notes (2)]",
    );
    let outputs = json!([{"output_type": "stream", "text": ["41.5\n"]}, {"output_type": "display_data", "data": {"image/png": "AAAA"}}]);
    let notebook =
        json!({"cells": [{"source": ["mean(", "rain)"], "outputs": outputs}]}).to_string();
    assert_eq!(
        shown("a.ipynb", notebook),
        "[a.ipynb section cell 1]\nmean(rain)\nOutput:\n41.5\n"
    );
    assert_eq!(
        shown("a.log.1.gz", gzip("one\ntwo\n")),
        "[a.log.1.gz lines 1-2]\none\ntwo\n"
    );
}

#[test]
fn convert_and_each_line_decide_what_stays_source() {
    let folder = Folder::with(&[
        ("a.html", "<p>Hi</p>"),
        ("b.eml", "Subject: =?utf-8?q?Hi?=\n\nBody"),
    ]);
    for (more, sources) in [
        (json!({}), [true, false]),
        (json!({"convert": "all"}), [false, false]),
        (json!({"convert": "none"}), [true, true]),
        (json!({"convert": "all", "each": "line"}), [true, true]),
    ] {
        let pico = Pico::saying("ok");
        pico.bridge().workspace(&folder).start().call(
            "pico_map",
            with(&json!({"prompt": "Q", "files": ["."]}), more),
        );
        assert_eq!(
            ["<p>", "=?utf-8"].map(|source| pico.sent().contains(source)),
            sources
        );
    }
}

#[test]
fn a_document_that_cannot_be_read_is_skipped_with_its_reason() {
    let folder = Folder::with(&[
        ("fine.txt", "fine"),
        ("cut.pdf", "%PDF-1.4\n1 0 obj"),
        ("text.docx", "not a zip"),
    ]);
    let stream_name: Vec<u8> = "EncryptedPackage"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    folder.write(
        "locked.xlsx",
        [b"\xd0\xcf\x11\xe0", &stream_name[..]].concat(),
    );
    folder.write(
        "locked.odt",
        zip(&[(
            "META-INF/manifest.xml",
            "<m><manifest:encryption-data/></m>",
        )]),
    );
    folder.write("deep.docx", docx(&"<w:sdt>".repeat(100_000), &[]));
    folder.write(
        "deep.eml",
        format!(
            "From: a@example.com\nContent-Type: text/html\n\n{}",
            "<div>".repeat(100_000)
        ),
    );
    folder.write("empty.docx", docx("", &[]));
    folder.write("half.gz", &gzip(&"line\n".repeat(9000))[..40]);
    // The archive's directory claims that its first part expands to 2 GiB.
    let mut vast = docx(&paragraph("a"), &[]);
    let entry = vast
        .windows(4)
        .position(|bytes| bytes == b"PK\x01\x02")
        .unwrap();
    vast[entry + 24..entry + 28].copy_from_slice(&(1_u32 << 31).to_le_bytes());
    folder.write("vast.docx", vast);
    let result = Pico::saying("ok")
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_map", json!({"prompt": "Q", "files": ["."]}));
    let reasons: Value = result["skipped"]
        .as_array()
        .unwrap()
        .iter()
        .map(|skip| (skip["path"].as_str().unwrap(), skip["reason"].clone()))
        .collect();
    let expected = json!({"cut.pdf": "unreadable", "deep.docx": "too large", "deep.eml": "too large",
        "empty.docx": "no text", "half.gz": "unreadable",
        "locked.odt": "encrypted", "locked.xlsx": "encrypted", "text.docx": "unreadable", "vast.docx": "too large"});
    assert_eq!((reasons, &result["succeeded"]), (expected, &json!(1)));
}

#[test]
fn a_changed_document_is_not_served_from_the_cache() {
    let folder = Folder::new();
    let mut bridge = Pico::echoing().bridge().workspace(&folder).start();
    for text in ["first", "the second"] {
        folder.write("a.docx", docx(&paragraph(text), &[]));
        assert_says(
            &bridge.call("pico_ask", json!({"prompt": "Q", "files": ["a.docx"]}))["answer"],
            text,
        );
    }
}

#[test]
fn logs_with_nuls_and_progress_bars_are_text_with_greps_line_numbers() {
    let folder = Folder::with(&[(
        "a.log",
        &format!("{}one\ntwo 10%\r99%\n\0\0three\n", "\0".repeat(200_000)),
    )]);
    let pico = Pico::answering(|seen| Reply::says(seen.prompt().trim_start_matches("Q\n\n")));
    let rows = pico.bridge().workspace(&folder).start().call(
        "pico_map",
        json!({"prompt": "Q", "files": ["a.log"], "each": "line"}),
    )["rows"]
        .take();
    assert_eq!(
        (pluck(&rows, "line"), pluck(&rows, "answer")),
        (json!([1, 2, 3]), json!(["one", "two 10%\r99%", "three"]))
    );
}

#[test]
fn encoding_names_the_text_that_has_no_bom() {
    let pico = Pico::echoing();
    let folder = Folder::with(&[("bom.txt", "\u{FEFF}café")]);
    folder.write("old.txt", b"\x90\xbf\x8b\x81");
    let mut bridge = pico.bridge().workspace(&folder).start();
    let mut ask = |encoding: Value| {
        bridge.call(
            "pico_ask",
            json!({"prompt": "Q", "files": ["."], "encoding": encoding}),
        )
    };
    assert_says(
        &ask(json!("shift_jis"))["answer"],
        "café\n[old.txt lines 1-1]\n請求",
    );
    assert_says(&ask(json!(null))["warnings"], "Pass encoding");
    assert_fails(&ask(json!("klingon")), "invalid_arguments", "WHATWG");
}
