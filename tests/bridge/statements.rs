//! Statements, invoices and mailboxes are read as they are shown.

use crate::{
    fidelity::read,
    support::{files::*, *},
};

/// A row of a statement. Its amounts are flush right at 390, 470 and 550.
fn row(y: usize, text: &str, amounts: [&str; 3]) -> String {
    let mut row = text_at(40, y, text);
    for (amount, edge) in amounts.into_iter().zip([390, 470, 550]) {
        row += &text_at(edge - 5 * amount.len(), y, amount);
    }
    row
}

#[test]
fn an_amount_stays_under_its_heading_past_a_wrapped_line_and_a_page_break() {
    for heading_start in [316, 360] {
        let mut first = text_at(40, 700, "Details");
        for (index, name) in ["Debit", "Credit", "Balance"].into_iter().enumerate() {
            first += &text_at(heading_start + 80 * index, 700, name);
        }
        first += &row(684, "Card payment", ["2.40", "", "997.60"]);
        first += &text_at(40, 668, "Corner bakery");
        first += &row(652, "Refund", ["", "8.15", "1,005.75"]);
        let second = text_at(40, 740, "Page 2") + &row(700, "Salary", ["", "900.00", "1,905.75"]);
        let (text, _) = read("a.pdf", pdf(&[first, second]));
        let rows: Vec<&str> = text.lines().filter(|line| line.contains('|')).collect();
        let expected = [
            "Details | Debit | Credit | Balance",
            "Card payment | 2.40 | | 997.60",
            "Refund | | 8.15 | 1,005.75",
            "Salary | | 900.00 | 1,905.75",
        ];
        assert_eq!(rows, expected);
    }
}

#[test]
fn text_that_nobody_sees_is_left_out_and_named() {
    let shown = text_at(60, 700, "Shown");
    for unseen in [
        format!("1 g {}", text_at(60, 600, "Secret")),
        format!("3 Tr {}", text_at(60, 600, "Secret")),
        format!("{} 0 g 55 595 80 16 re f", text_at(60, 600, "Secret")),
        format!("0 g 55 595 80 16 re f {}", text_at(60, 600, "Secret")),
    ] {
        let (text, warnings) = read("a.pdf", pdf(&[format!("{shown}{unseen}")]));
        assert_eq!(text, "Shown\n", "{unseen}");
        assert_says(&warnings, "white, invisible or covered");
    }
    let on_a_band = format!("0 0 0.4 rg 55 695 80 16 re f 1 g {shown}");
    let in_a_frame = format!("{shown} 0 g 50 690 90 26 re 52 692 86 22 re f*");
    for page in [on_a_band, in_a_frame] {
        assert_eq!(
            read("a.pdf", pdf(&[page])),
            ("Shown\n".to_owned(), Value::Null)
        );
    }
}

#[test]
fn actual_text_stands_for_its_glyphs_and_an_unknown_glyph_leaves_a_mark() {
    let page = "BT /F 10 Tf 60 700 Td (Net ) Tj /Span << /ActualText <FEFF2212> >> BDC (2) Tj EMC (310) Tj ET";
    assert_eq!(read("a.pdf", pdf(&[page.to_owned()])).0, "Net −310\n");

    let font = "/Encoding /WinAnsiEncoding";
    let file = String::from_utf8(pdf(&[text_at(60, 700, "The total is 1\\0015 euros")])).unwrap();
    let (text, warnings) = read(
        "a.pdf",
        file.replace(
            font,
            "/Encoding <</Differences[1/x9]>> /FirstChar 1 /LastChar 1 /Widths [556]",
        ),
    );
    assert_eq!(text, "The total is 1\u{FFFD}5 euros\n");
    assert_says(&warnings, "does not identify");
}

#[test]
fn a_line_that_starts_with_from_does_not_end_a_message() {
    let start = "From agent@example.com Tue Mar  3 09:30:00 2026\n";
    let first = "Subject: Lease\n\nDear tenant,\n\nFrom June the rent is 950.\nNote: it is due early.\n>From me.\n\n";
    let (text, _) = read(
        "a.mbox",
        format!("{start}{first}{start}Subject: Keys\n\nAsk the porter.\n"),
    );
    assert_says(
        &text.as_str().into(),
        "From June the rent is 950.\nNote: it is due early.\nFrom me.\nSubject: Keys",
    );
}
