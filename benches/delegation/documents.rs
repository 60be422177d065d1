//! How fast files are ranked and converted.

use crate::{call, call_plainly, corpus::Corpus, fastest, start, support::*, time_program};

fn uncached(pico: &Pico) -> Setup {
    pico.bridge().env("PICO_CACHE_MB", "0")
}

pub fn ranking(corpus: &Corpus, megabytes: usize) {
    let pico = Pico::saying("NOT FOUND");
    let folder = Folder::new();
    let text = corpus.text();
    (0..megabytes * 1_000_000 / text.len())
        .for_each(|index| drop(folder.write(&format!("in/{index}"), &text)));
    let mut bridge = start(pico.bridge(), &folder);
    let question = &corpus.questions[0].text;
    let ours = fastest(|| call(&mut bridge, "pico_find", json!({"prompt": question})).1);
    let words = question
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("|");
    let theirs = time_program("rg", &["-i", "-c", &words, &folder.path("in")]);
    let peak = bridge.peak_megabytes().unwrap_or(f64::NAN);
    println!(
        "| Ranking {megabytes} MB | {ours:.2} s and {peak:.0} MB; {:.1} × the time of `rg -i -c` |",
        ours / theirs
    );
}

pub fn long_pdf(corpus: &Corpus) {
    let letters: Vec<u8> = corpus
        .text()
        .bytes()
        .filter(|byte| byte.is_ascii_alphanumeric() || b" .,".contains(byte))
        .collect();
    let mut lines = letters
        .chunks(90)
        .cycle()
        .map(|line| str::from_utf8(line).unwrap());
    let pages: Vec<String> = (0..500)
        .map(|_| {
            (0..50)
                .map(|row| files::text_at(50, 740 - 13 * row, lines.next().unwrap()))
                .collect()
        })
        .collect();
    let pico = Pico::saying("ok");
    let folder = Folder::new();
    let path = folder.write("in/long.pdf", files::pdf(&pages));
    let ours = fastest(|| {
        call(
            &mut start(uncached(&pico), &folder),
            "pico_ask",
            json!({"dry_run": true}),
        )
        .1
    });
    println!(
        "| Reading a 500-page PDF | {ours:.2} s; {:.1} × the time of `pdftotext` |",
        ours / time_program("pdftotext", &[&path, "-"])
    );
}

pub fn second_question() {
    let folder = Folder::new();
    for file in 0..500 {
        let line = |page: usize, row: usize| {
            format!(
                "Report {file}, page {page}, line {row}: the market is held on the square by the river"
            )
        };
        let page = |page: usize| {
            (0..50)
                .map(|row| files::text_at(50, 740 - 13 * row, &line(page, row)))
                .collect()
        };
        folder.write(
            &format!("in/{file}.pdf"),
            files::pdf(&(0..10).map(page).collect::<Vec<String>>()),
        );
    }
    let pico = Pico::saying("NOT FOUND");
    let cache = Folder::new();
    let [first, second] = ["When is the harbour open?", "Who built the bridge?"].map(|question| {
        let mut bridge = start(
            pico.bridge().env("XDG_CACHE_HOME", &cache.path("")),
            &folder,
        );
        call(&mut bridge, "pico_find", json!({"prompt": question})).1
    });
    println!(
        "| A second question over 500 PDFs, in a new process | {second:.2} s, after {first:.1} s for the first |"
    );
}

pub fn word_files() {
    let folder = Folder::new();
    for file in 0..1000 {
        let body = files::paragraph(&format!(
            "Letter {file}: the market is held on the square by the river."
        ))
        .repeat(20);
        folder.write(&format!("in/{file}.docx"), files::docx(&body, &[]));
    }
    let pico = Pico::saying("ok");
    let seconds = fastest(|| {
        call(
            &mut start(uncached(&pico), &folder),
            "pico_ask",
            json!({"dry_run": true}),
        )
        .1
    });
    println!("| Reading 1,000 small Word files | {seconds:.2} s |");
}

/// It needs Tesseract.
pub fn scans(corpus: &Corpus) {
    let text = corpus
        .text()
        .replace(|letter: char| !letter.is_ascii_alphanumeric(), " ");
    let words: Vec<&str> = text.split_whitespace().collect();
    let lines: Vec<String> = words.chunks(12).map(|line| line.join(" ")).collect();
    let folder = Folder::new();
    for (number, page) in lines.chunks(40).take(20).enumerate() {
        let page: Vec<&str> = page.iter().map(String::as_str).collect();
        folder.write(&format!("in/{number}.png"), files::scan(&page));
    }
    let [first, second] = ["first", "second"].map(|query| {
        let setup = Setup::at(&unused_url()).env("PICO_OCR", "tesseract");
        let mut bridge = start(setup.env("XDG_CACHE_HOME", &folder.path(".cache")), &folder);
        call_plainly(&mut bridge, "pico_read", json!({"query": query})).1
    });
    println!(
        "| Searching 20 scanned pages; again, in a new process | {first:.1} s; {second:.2} s |"
    );
}
