//! Measures what delegation costs the model, and how fast the bridge reads.
//! `docs/performance.md` explains each row, and the variables that point it to real data.
//! An argument picks the rows whose name has it, as in `cargo bench --bench delegation -- ranking`.

mod corpus;
mod documents;
mod exact;
mod maps;
mod reading;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::{
    env,
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use corpus::Corpus;
use support::*;

fn main() {
    let mut corpora: Vec<Corpus> = listed("BENCH_QUESTIONS")
        .iter()
        .map(|path| Corpus::read(path))
        .collect();
    corpora.extend(corpora.is_empty().then(Corpus::invent));
    let corpus = &corpora[0];
    println!("| Work | Figure |\n| --- | --- |");
    if let (Ok(url), Ok(model)) = (env::var("BENCH_URL"), env::var("BENCH_MODEL")) {
        return reading::right_answers(corpus, &url, &model);
    }
    let rows: [(&str, &dyn Fn()); _] = [
        ("finding", &|| corpora.iter().for_each(reading::finding)),
        ("recall", &reading::recall),
        ("folding", &reading::folding),
        ("filling", &|| reading::filling(corpus)),
        ("ranking", &|| {
            [100, 1000]
                .into_iter()
                .for_each(|megabytes| documents::ranking(corpus, megabytes))
        }),
        ("long pdf", &|| documents::long_pdf(corpus)),
        ("second question", &documents::second_question),
        ("word files", &documents::word_files),
        ("grouping", &exact::grouping),
        ("matching", &|| exact::matching(corpus)),
        ("comparing", &|| exact::comparing(corpus)),
        ("tables", &maps::large_tables),
        ("examples", &maps::choosing_examples),
        ("duplicates", &maps::duplicates_and_review),
        ("locale files", &maps::locale_files),
        ("redacting", &maps::redacting),
        ("scans", &|| documents::scans(corpus)),
    ];
    let wanted: Vec<String> = env::args()
        .skip(1)
        .filter(|word| !word.starts_with("--"))
        .collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|word| name.contains(word));
    rows.iter()
        .filter(|(name, _)| is_wanted(name))
        .for_each(|(_, measure)| measure());
}

fn listed(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable)
        .map(|paths| env::split_paths(&paths).collect())
        .unwrap_or_default()
}

fn start(setup: Setup, folder: &Folder) -> Bridge {
    let mut bridge = setup.workspace(folder).permits(4).start();
    bridge.patience = Duration::from_secs(3600);
    bridge
}

/// Calls a tool that takes a prompt. Gives the result and the seconds.
fn call(bridge: &mut Bridge, tool: &str, more: Value) -> (Value, f64) {
    call_plainly(bridge, tool, with(&json!({"prompt": "q"}), more))
}

fn call_plainly(bridge: &mut Bridge, tool: &str, more: Value) -> (Value, f64) {
    let arguments = with(&json!({"files": ["in"], "wait_seconds": 3600}), more);
    let start = Instant::now();
    let result =
        bridge.exchange(&call_message(1, tool, arguments))["result"]["structuredContent"].take();
    assert!(
        result["status"] == "done" || result["status"] == "planned",
        "{result}"
    );
    (result, start.elapsed().as_secs_f64())
}

fn fastest(mut run: impl FnMut() -> f64) -> f64 {
    (0..5).map(|_| run()).fold(f64::NAN, f64::min)
}

/// NaN if the program is not installed.
fn time_program(program: &str, arguments: &[&str]) -> f64 {
    fastest(|| {
        let start = Instant::now();
        Command::new(program)
            .args(arguments)
            .stdout(Stdio::null())
            .status()
            .map_or(f64::NAN, |_| start.elapsed().as_secs_f64())
    })
}
