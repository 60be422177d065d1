//! The model gets what a person sees in a document, in every format, and what cannot be read is
//! named.

use rust_xlsxwriter::{Chart, ChartType, Format, FormatScript, Note, Workbook};

use crate::{
    documents::shown,
    support::{files::*, *},
};

/// The text without its first label, and the warnings.
pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> (String, Value) {
    let folder = Folder::new();
    folder.write(name, bytes);
    let mut result = Setup::at(&unused_url())
        .workspace(&folder)
        .start()
        .call("pico_read", json!({"files": [name], "convert": "all"}));
    let passages = result["passages"]
        .as_array()
        .unwrap_or_else(|| panic!("{result}"));
    (
        passages
            .iter()
            .map(|passage| passage["text"].as_str().unwrap())
            .collect(),
        result["warnings"].take(),
    )
}

fn run(text: &str, look: &str) -> String {
    format!("<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>")
}

fn odf(styles: &str, body: &str) -> Vec<u8> {
    zip(&[(
        "content.xml",
        &format!(
            "<document-content><automatic-styles>{styles}</automatic-styles><body>{body}</body></document-content>"
        ),
    )])
}

fn slide(shapes: &str) -> Vec<u8> {
    pptx(&[(&format!("</a:t></a:r></a:p>{shapes}<a:p><a:r><a:t>"), "")])
}

#[test]
fn raised_struck_and_symbol_text_read_alike_in_every_format() {
    let word = [
        run("10", ""),
        run("6", r#"<w:vertAlign w:val="superscript"/>"#),
        run(" ", ""),
        run("old", "<w:strike/>"),
        run(" m", r#"<w:rFonts w:ascii="Symbol"/>"#),
    ];
    let odf_styles = r#"<style name="u"><text-properties text-position="super 58%"/></style><style name="s"><text-properties text-line-through-style="solid"/></style>
        <style name="k" parent-style-name="s"/><style name="m"><text-properties font-name="Symbol"/></style>"#;
    let odf_text = r#"<p>10<span style-name="u">6</span> <span style-name="k">old</span> <span style-name="m">m</span></p>"#;
    let drawn = r#"<a:p><a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r><a:r><a:rPr strike="sngStrike"/><a:t> old </a:t></a:r>
        <a:r><a:rPr><a:sym typeface="Symbol"/></a:rPr><a:t>&#xF06D;</a:t></a:r></a:p>"#;
    let mut workbook = Workbook::new();
    let looks = [
        Format::new(),
        Format::new().set_font_script(FormatScript::Superscript),
        Format::new().set_font_strikethrough(),
        Format::new().set_font_name("Symbol"),
    ];
    let runs: Vec<_> = looks.iter().zip(["10", "6", " old ", "m"]).collect();
    workbook
        .add_worksheet()
        .write_rich_string(0, 0, &runs)
        .unwrap();
    let page = "BT /F 10 Tf 50 700 Td (10) Tj /F 6 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( old \\265) Tj ET 67 702.5 14 0.6 re f";
    for (name, bytes) in [
        ("a.docx", docx(&format!("<w:p>{}</w:p>", word.concat()), &[])),
        ("a.odt", odf(odf_styles, odf_text)),
        (
            "a.ods",
            odf(odf_styles, &format!("<table><table-row><table-cell>{odf_text}</table-cell></table-row></table>")),
        ),
        ("a.pptx", slide(drawn)),
        ("a.xlsx", workbook.save_to_buffer().unwrap()),
        ("a.pdf", pdf(&[page.to_owned()])),
        (
            "a.html",
            b"<style>.x{text-decoration:line-through}</style>10<sup>6</sup> <b class=x>old</b> &micro;<p hidden>no"
                .to_vec(),
        ),
        ("a.eml", b"Content-Type: text/html\n\n10<sup>6</sup> <del>old</del> &micro;".to_vec()),
        ("a.rtf", br"{\rtf1{\fonttbl{\f1\fcharset2 Symbol;}}10{\super 6} {\strike old} {\f1 m}{\v no}}".to_vec()),
    ] {
        assert_eq!(read(name, bytes).0, "10^6 ~~old~~ µ\n", "{name}");
    }
}

#[test]
fn a_merged_cell_speaks_for_all_that_it_covers_in_every_format() {
    let word =
        |text: &str, look: &str| format!("<w:tc><w:tcPr>{look}</w:tcPr>{}</w:tc>", paragraph(text));
    let rows = [
        word("Place", r#"<w:gridSpan w:val="2"/>"#) + &word("Sum", ""),
        word("North", r#"<w:vMerge w:val="restart"/>"#)
            + &word("A", "")
            + &word("5", r#"<w:vMerge w:val="restart"/>"#),
        word("", "<w:vMerge/>") + &word("B", "") + &word("", "<w:vMerge/>"),
    ];
    let odf_rows = r#"<table-row><table-cell number-columns-spanned="2"><p>Place</p></table-cell><covered-table-cell/><table-cell><p>Sum</p></table-cell></table-row>
        <table-row><table-cell number-rows-spanned="2"><p>North</p></table-cell><table-cell><p>A</p></table-cell><table-cell number-rows-spanned="2"><p>5</p></table-cell></table-row>
        <table-row><covered-table-cell/><table-cell><p>B</p></table-cell></table-row>"#;
    let html = "<table><tr><th colspan=2>Place<th>Sum<tr><td rowspan=2>North<td>A<td rowspan=2>5<tr><td>B</table>";
    // A cell that covers two columns is either wider, or joined by the next.
    let rtf = |header: &str| {
        let rows = r"\trowd\clvmgf\cellx10\cellx20\clvmgf\cellx30\intbl North\cell A\cell 5\cell\row
            \trowd\clvmrg\cellx10\cellx20\clvmrg\cellx30\intbl\cell B\cell\cell\row";
        format!(r"{{\rtf1\trowd{header} Sum\cell\row{rows}}}").into_bytes()
    };
    for (name, bytes) in [
        ("a.rtf", rtf(r"\cellx21\cellx30\intbl Place\cell")),
        (
            "b.rtf",
            rtf(r"\clmgf\cellx10\clmrg\cellx20\cellx30\intbl Place\cell\cell"),
        ),
        (
            "a.docx",
            docx(
                &format!("<w:tbl><w:tr>{}</w:tr></w:tbl>", rows.join("</w:tr><w:tr>")),
                &[],
            ),
        ),
        ("a.odt", odf("", &format!("<table>{odf_rows}</table>"))),
        ("a.ods", odf("", &format!("<table>{odf_rows}</table>"))),
        ("a.html", html.into()),
        ("a.xls", html.into()),
    ] {
        assert_eq!(
            read(name, bytes).0,
            "Place | Place | Sum\nNorth | A | 5\nNorth | B | ↑\n",
            "{name}"
        );
    }
}

#[test]
fn a_negative_number_that_is_only_red_keeps_its_minus_in_an_opendocument_sheet() {
    let cells = [
        ("-5", "5.00"),
        ("-5", "(5)"),
        ("-5", "-5"),
        ("-0.001", "0.00"),
        ("5", "5"),
    ]
    .map(|(value, shown)| format!(r#"<table-cell value="{value}"><p>{shown}</p></table-cell>"#));
    let sheet = odf(
        "",
        &format!("<table><table-row>{}</table-row></table>", cells.concat()),
    );
    assert_eq!(read("a.ods", sheet).0, "-5.00 | (5) | -5 | 0.00 | 5\n");
}

#[test]
fn a_record_is_named_by_both_rows_of_its_header_and_its_numbers_stay_numbers_in_a_table() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .merge_range(0, 0, 1, 0, "Town", &Format::new())
        .unwrap()
        .merge_range(0, 1, 0, 2, "Exports", &Format::new())
        .unwrap();
    sheet
        .write_row(1, 1, ["Euros", "Share"])
        .unwrap()
        .write(2, 0, "Alder")
        .unwrap();
    sheet
        .write_with_format(2, 1, 1200, &Format::new().set_num_format("[$€-2] #,##0.00"))
        .unwrap();
    sheet
        .write_with_format(2, 2, 0.075, &Format::new().set_num_format("0.0%"))
        .unwrap();
    let folder = Folder::new();
    folder.write("a.xlsx", workbook.save_to_buffer().unwrap());
    let pico = Pico::saying("ok");
    pico.bridge().workspace(&folder).start().call(
        "pico_map",
        json!({"prompt": "Q", "files": ["a.xlsx"], "each": "row", "table": "t.csv"}),
    );
    assert_eq!(
        pico.prompts(),
        ["Q\n\nTown: Alder\nExports, Euros: € 1,200.00\nExports, Share: 7.5%"]
    );
    assert!(
        folder
            .read("t.csv")
            .ends_with("\r\nAlder,1200,0.075,ok\r\n")
    );
}

#[test]
fn what_is_hidden_in_a_workbook_is_named_and_its_comments_and_charts_are_read() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Costs").unwrap();
    sheet
        .write_row(0, 0, ["Desk", "gone", "240"])
        .unwrap()
        .write(1, 0, "gone")
        .unwrap();
    sheet
        .set_column_hidden(1)
        .unwrap()
        .set_row_hidden(1)
        .unwrap();
    sheet
        .insert_note(0, 2, &Note::new("Before tax").add_author_prefix(false))
        .unwrap();
    let mut chart = Chart::new(ChartType::Bar);
    chart.title().set_name("Prices");
    chart
        .add_series()
        .set_categories("Costs!$A$1:$A$1")
        .set_values("Costs!$C$1:$C$1");
    sheet.insert_chart(4, 0, &chart).unwrap();
    workbook
        .add_worksheet()
        .set_name("Old")
        .unwrap()
        .set_hidden(true)
        .write(0, 0, "gone")
        .unwrap();
    let (text, warnings) = read("a.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(
        text,
        "Desk | 240\nComment on C1: Before tax\n\nChart: Prices\n\nDesk | 240\n"
    );
    assert_says(
        &warnings,
        "a.xlsx sheet Costs row 2, sheet Old (is hidden), a.xlsx sheet Costs (has hidden columns)",
    );
}

#[test]
fn word_shows_inherited_numbers_form_fields_and_equations() {
    let styles = r#"<s><w:style w:styleId="A"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
        <w:style w:styleId="B"><w:basedOn w:val="A"/><w:pPr><w:numPr><w:ilvl w:val="1"/></w:numPr></w:pPr></w:style></s>"#;
    let numbering = r#"<n><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="%1."/></w:lvl>
        <w:lvl w:ilvl="1"><w:start w:val="1"/><w:isLgl/><w:lvlText w:val="%1.%2"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></n>"#;
    let styled = |style: &str, inside: &str| {
        format!(r#"<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{inside}</w:p>"#)
    };
    let tick = "<w:r><w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>";
    let fraction = "<m:oMath><m:r><m:t>1</m:t></m:r><m:f><m:num><m:r><m:t>3</m:t></m:r></m:num><m:den><m:r><m:t>2a</m:t></m:r></m:den></m:f></m:oMath>";
    let body = styled("A", tick) + &styled("B", fraction);
    assert_eq!(
        read(
            "a.docx",
            docx(&body, &[("styles", styles), ("numbering", numbering)])
        )
        .0,
        "IV. ☒\n\n4.1 1 3/(2a)\n"
    );
}

#[test]
fn a_pdf_joins_accents_and_keeps_a_watermark_and_cropped_text_out_of_its_lines() {
    let page =
        "BT /F 10 Tf 50 700 Td [(caf) -100 (\\264) 433 (e)] TJ ET BT /F 60 Tf .7 .7 -.7 .7 40 650 Tm (DRAFT) Tj ET"
            .to_owned()
            + " "
            + &text_at(700, 700, "gone");
    assert_eq!(
        shown("a.pdf", pdf(&[page])),
        "[a.pdf page 1]\ncafé\n\nDRAFT\n"
    );
}

#[test]
fn mail_gives_its_html_if_that_says_more_and_is_a_table_of_messages() {
    let message = "From: a@example.com\nSubject: Bill\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\nOpen a browser.\n--b\nContent-Type: text/html\n\n<p>Pay 84.20</p>\n--b--\n";
    let stored = format!("{}  \n{message}<plist/>", message.len());
    assert_eq!(
        read("1.emlx", stored).0,
        "From: a@example.com\nSubject: Bill\n\nOpen a browser.\nPay 84.20\n"
    );

    let folder = Folder::with(&[(
        "Inbox.mbox/mbox",
        &format!("From a Mon Jan  1 00:00:00 2026\n{message}\n").repeat(2),
    )]);
    let pico = Pico::saying("ok");
    let rows =
        json!({"prompt": "Q", "files": ["."], "each": "row", "columns": ["from", "subject"]});
    assert_eq!(
        pluck(
            &pico
                .bridge()
                .workspace(&folder)
                .start()
                .call("pico_map", rows)["rows"],
            "row"
        ),
        json!([1, 2])
    );
    assert_eq!(pico.prompts(), ["Q\n\nfrom: a@example.com\nsubject: Bill"]);
}

#[test]
fn files_are_read_in_the_encoding_and_the_format_that_they_really_have() {
    assert_eq!(
        read("a.html", b"<meta charset=windows-1252>caf\xe9").0,
        "café\n"
    );
    assert_eq!(
        read(
            "a.doc",
            br"{\rtf1\ansi\ansicpg1251 \'e4\'e0 \u8364?\par\intbl a\cell b\cell\row}"
        )
        .0,
        "да €\n\na | b\n"
    );
    assert_eq!(
        read("a.xls", "Payee\tAmount\nBakery\t12.40\n").0,
        "Payee | Amount\nBakery | 12.40\n"
    );
}

#[test]
fn a_slide_shows_the_text_of_its_layout_but_not_the_layouts_prompts() {
    let shape = |facts: &str, text: &str| {
        format!("<sp><nvSpPr>{facts}</nvSpPr><txBody><p><r><t>{text}</t></r></p></txBody></sp>")
    };
    let file = zip(&[
        (
            "_rels/.rels",
            &relationships(&[("officeDocument", "p.xml")]),
        ),
        (
            "p.xml",
            r#"<presentation><sldIdLst><sldId r:id="r0"/></sldIdLst></presentation>"#,
        ),
        ("_rels/p.xml.rels", &relationships(&[("slide", "s.xml")])),
        ("s.xml", &format!("<sld>{}</sld>", shape("", "Plan"))),
        (
            "_rels/s.xml.rels",
            &relationships(&[("slideLayout", "l.xml")]),
        ),
        (
            "l.xml",
            &format!(
                "<sldLayout>{}{}</sldLayout>",
                shape("<ph/>", "Click to edit"),
                shape("", "Confidential")
            ),
        ),
    ]);
    assert_eq!(
        read("a.pptx", file).0.trim(),
        "Plan\n\nOn its layout: Confidential"
    );
}

#[test]
fn a_half_is_rounded_up_as_a_spreadsheet_does() {
    let mut book = Workbook::new();
    book.add_worksheet()
        .write_with_format(0, 0, 1.005, &Format::new().set_num_format("0.00"))
        .unwrap();
    assert_eq!(
        read("a.xlsx", book.save_to_buffer().unwrap()).0.trim(),
        "1.01"
    );
}

#[test]
fn a_workbook_of_excel_95_has_its_number_formats() {
    let record = |kind: u16, content: &[u8]| {
        [
            &kind.to_le_bytes()[..],
            &(content.len() as u16).to_le_bytes(),
            content,
        ]
        .concat()
    };
    let style = |format: u8| record(0xE0, &[&[0, 0, format, 0][..], &[0; 12]].concat());
    let number = |column: u8| {
        record(
            0x203,
            &[&[0, 0, column, 0, column, 0][..], &2_f64.to_le_bytes()].concat(),
        )
    };
    let book = |sheet_start: u8| {
        let sheet = record(0x85, &[sheet_start, 0, 0, 0, 0, 0, 1, b'S']);
        [
            record(0x809, &[0, 5, 5, 0, 0, 0, 0, 0]),
            record(0x41E, b"\xa4\0\x040.0%"),
            style(0),
            style(0xA4),
            sheet,
            record(0xA, &[]),
        ]
        .concat()
    };
    let stream = [
        book(book(0).len() as u8),
        record(0x809, &[0, 5, 16, 0, 0, 0, 0, 0]),
        number(0),
        number(1),
        record(0xA, &[]),
    ]
    .concat();
    let mut file =
        cfb::CompoundFile::create_with_version(cfb::Version::V3, std::io::Cursor::new(Vec::new()))
            .unwrap();
    std::io::Write::write_all(
        &mut file.create_stream("Book").unwrap(),
        &[stream, vec![0; 4096]].concat(),
    )
    .unwrap();
    assert_eq!(
        read("a.xls", file.into_inner().into_inner()).0.trim(),
        "2 | 200.0%"
    );
}

#[test]
fn a_stray_star_in_rich_text_hides_nothing() {
    assert_eq!(
        read("a.rtf", r"{\rtf1{\b0\*\cs7 shown}{\*\other unseen}}")
            .0
            .trim(),
        "shown"
    );
}
