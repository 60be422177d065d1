//! Seeded property tests: whatever stands above a table, no record is taken for its header or lost.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::find;
use crate::text::{HeaderRows, Row};

const PREAMBLES: [&str; 6] = [
    "",
    "Statement",
    "Account;Everyday",
    "Period;01.03.2026;to;31.03.2026",
    "Opening balance;1.000,00",
    "Account;From;To\nMain;01.03.2026;31.03.2026",
];

fn rows(text: &str) -> Vec<Row> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty());
    let mut rows: Vec<Row> = lines
        .map(|(number, line)| Row::new(number, line.split(';')))
        .collect();
    for row in &mut rows {
        row.trim_end();
    }
    rows
}

fn records() -> impl Strategy<Value = Vec<String>> {
    let payee = select(vec!["Alder", "Birch 24", ""]);
    let note = select(vec!["rent", "", ""]);
    let record = (1..29_u8, payee, -90_000..90_000, note).prop_map(
        |(day, payee, cents, note): (u8, _, i32, _)| {
            format!(
                "{day:02}.03.2026;{payee};{},{:02};{note}",
                cents / 100,
                cents.abs() % 100
            )
        },
    );
    vec(record, 2..80)
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_header_is_found_below_any_preamble(preamble in vec(select(PREAMBLES.to_vec()), 0..6), records in records()) {
        let all = rows(&format!("{}\nBooked;Payee;Amount;Note\n{}", preamble.join("\n"), records.join("\n")));
        let found = find(&all);
        prop_assert_eq!(all.len() - found.first_record, records.len());
        prop_assert_eq!(found.names.unwrap().as_str().to_owned(), "BookedPayeeAmountNote");
    }

    #[test]
    fn records_alone_have_no_header(records in records()) {
        let found = find(&rows(&records.join("\n")));
        prop_assert_eq!((found.rows, found.first_record), (HeaderRows::None, 0));
    }
}

#[test]
fn each_shape_of_header_is_told() {
    for (text, taken, names) in [
        (
            "name;town\nAda;Leeds\nBo;York",
            HeaderRows::Expected,
            "name|town",
        ),
        (
            "name;sum\nAda;pending\nBo;5\nCy;6",
            HeaderRows::Expected,
            "name|sum",
        ),
        (";sum\nAda;4\nBo;5", HeaderRows::Expected, "|sum"),
        (
            "Region;2024;2025\nNorth;10;12\nSouth;7;9",
            HeaderRows::Expected,
            "Region|2024|2025",
        ),
        (
            "Rank;1;2;Total\n1;5;6;11\n2;4;3;7",
            HeaderRows::One(1),
            "Rank|1|2|Total",
        ),
        (
            "item;weight;price\n;kg;EUR\nsaw;1;12\naxe;2;20",
            HeaderRows::Two(1, 2),
            "item|weight, kg|price, EUR",
        ),
        (
            ";In;;Out\nTown;t;EUR;t;EUR\nA;1;2;3;4\nB;5;6;7;8",
            HeaderRows::Two(1, 2),
            "Town|In, t|In, EUR|Out, t|Out, EUR",
        ),
        ("rent;2000\nfood;350\nfuel;80", HeaderRows::None, ""),
        (
            "Ada;Leeds;1999\nBo;York;2001\nCy;Bath;1987",
            HeaderRows::None,
            "",
        ),
        (
            "2026-03-01;Cafe;pending\n2026-03-02;Books;12\n2026-03-03;Gym;30",
            HeaderRows::None,
            "",
        ),
    ] {
        let found = find(&rows(text));
        let found_names = found
            .names
            .unwrap_or_default()
            .cells()
            .collect::<Vec<_>>()
            .join("|");
        assert_eq!((found.rows, found_names.as_str()), (taken, names), "{text}");
    }
}

#[test]
fn years_above_a_row_of_names_are_half_of_the_header() {
    let found = find(&rows(
        ";2025;;2026\nname;in;out;in;out\nx;1;2;3;4\ny;5;6;7;8",
    ));
    assert_eq!(
        found.names.unwrap().cells().collect::<Vec<_>>(),
        ["name", "2025, in", "2025, out", "2026, in", "2026, out"]
    );
    assert_eq!(found.first_record, 2);
}
