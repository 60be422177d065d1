//! How fast the tools that use no model total, match and compare.

use std::fmt::Write;

use crate::{call_plainly, corpus::Corpus, fastest, start, support::*, time_program};

fn without_model(folder: &Folder) -> Bridge {
    start(Setup::at(&unused_url()), folder)
}

pub fn grouping() {
    let sql = "SELECT region, category, count(*), sum(amount) FROM sales \
        WHERE day >= '2026-03-01' GROUP BY region, category";
    for rows in [1_000_000, 10_000_000] {
        let mut text = "id,day,region,category,note,amount\n".to_owned();
        for id in 0..rows {
            let day = format!("2026-{:02}-{:02}", id % 12 + 1, id % 28 + 1);
            let amount = format!("{}.{:02}", id % 997, id % 100);
            writeln!(
                text,
                "{id},{day},r{},c{},order {id},{amount}",
                id % 7,
                id % 11
            )
            .unwrap();
        }
        let folder = Folder::new();
        let path = folder.write("in/sales.csv", text);
        let mut bridge = without_model(&folder);
        let mut run = || call_plainly(&mut bridge, "pico_query", json!({"sql": sql})).1;
        // `sqlite3` gets the fastest of several runs too.
        let is_compared = rows == 1_000_000;
        let ours = if is_compared { fastest(run) } else { run() };
        let peak = bridge.peak_megabytes().unwrap_or(f64::NAN);
        print!("| `GROUP BY` over a CSV of {rows} rows | {ours:.2} s and {peak:.0} MB");
        if is_compared {
            let import = format!(".import --csv {path} sales");
            let theirs = time_program("sqlite3", &[":memory:", &import, sql]);
            print!("; {:.1} × the time of `sqlite3`", ours / theirs);
        }
        println!(" |");
    }
}

pub fn matching(corpus: &Corpus) {
    let folder = Folder::new();
    let text = corpus.text();
    for index in 0..100_000_000 / text.len() {
        folder.write(&format!("in/{index}"), &text);
    }
    let word = text
        .split(|letter: char| !letter.is_alphabetic())
        .find(|word| word.len() > 5);
    let pattern = format!("(?i){}", word.unwrap());
    let mut bridge = without_model(&folder);
    let ours = fastest(|| call_plainly(&mut bridge, "pico_read", json!({"match": pattern})).1);
    let theirs = time_program("rg", &["-c", &pattern, &folder.path("in")]);
    println!(
        "| Every match in 100 MB | {ours:.2} s; {:.1} × the time of `rg -c` |",
        ours / theirs
    );
}

pub fn comparing(corpus: &Corpus) {
    let text = corpus
        .text()
        .replace(|letter: char| !letter.is_ascii_alphanumeric(), " ");
    let words: Vec<&str> = text.split_whitespace().collect();
    let folder = Folder::new();
    // Each version has its own number in every so many sentences.
    for (version, name, every) in [(1, "old", 1), (2, "edited", 100), (3, "other", 1)] {
        let mut sentences = words.chunks(11).cycle().enumerate();
        let mut pages = vec![String::new(); 500];
        for page in &mut pages {
            for (row, (index, words)) in sentences.by_ref().take(50).enumerate() {
                let number = if index % every == 0 { version } else { 1 };
                let line = format!("Rule {index} is {} {number}.", words.join(" "));
                *page += &files::text_at(20, 740 - 13 * row, &line);
            }
        }
        folder.write(&format!("{name}.pdf"), files::pdf(&pages));
    }
    let mut bridge = without_model(&folder);
    let [few, all] = ["edited.pdf", "other.pdf"].map(|name| {
        let arguments = json!({"files": [name], "against": "old.pdf"});
        fastest(|| call_plainly(&mut bridge, "pico_read", arguments.clone()).1)
    });
    println!(
        "| Comparing two converted PDFs of 500 pages; with every sentence changed | {few:.2} s; {all:.2} s |"
    );
}
