//! Measures what delegation costs the model, and how fast the bridge reads. `docs/performance.md` explains each row.
//!
//! It makes its own data. These variables point it to real data instead, with lists separated as in `PATH`:
//! `BENCH_QUESTIONS` to files in SQuAD's format, and `BENCH_LOGS` to logs that each have a `.events` file beside them,
//! with the event type of each line. With `BENCH_URL` and `BENCH_MODEL`, it measures only a real model's answers.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    collections::HashSet,
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use support::*;

struct Question {
    text: String,
    answer: String,
    paragraph: String,
    /// The sentence that holds the answer.
    sentence: String,
}

struct Corpus {
    name: String,
    articles: Vec<(String, String)>,
    questions: Vec<Question>,
}

fn main() {
    let mut corpora: Vec<Corpus> = listed("BENCH_QUESTIONS").iter().map(|path| Corpus::read(path)).collect();
    corpora.extend(corpora.is_empty().then(Corpus::invent));
    println!("| Work | Figure |\n| --- | --- |");
    if let (Ok(url), Ok(model)) = (env::var("BENCH_URL"), env::var("BENCH_MODEL")) {
        return right_answers(&corpora[0], &url, &model);
    }
    corpora.iter().for_each(finding);
    folding();
    filling(&corpora[0]);
    ranking(&corpora[0]);
    long_pdf(&corpora[0]);
    large_tables();
}

fn listed(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable).map(|paths| env::split_paths(&paths).collect()).unwrap_or_default()
}

fn squeezed(text: &str) -> String {
    text.replace('\u{FEFF}', "").split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Corpus {
    fn read(path: &Path) -> Self {
        let file: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let mut corpus =
            Self { name: path.file_name().unwrap().display().to_string(), articles: Vec::new(), questions: Vec::new() };
        for (number, article) in file["data"].as_array().unwrap().iter().enumerate() {
            let paragraphs = article["paragraphs"].as_array().unwrap();
            let texts: Vec<String> =
                paragraphs.iter().map(|paragraph| squeezed(paragraph["context"].as_str().unwrap())).collect();
            for (paragraph, text) in paragraphs.iter().zip(&texts) {
                for asked in paragraph["qas"].as_array().unwrap() {
                    let context = paragraph["context"].as_str().unwrap();
                    let answer = &asked["answers"][0];
                    let at = context
                        .char_indices()
                        .nth(answer["answer_start"].as_u64().unwrap() as usize)
                        .map_or(0, |(at, _)| at);
                    let ends = || {
                        context.match_indices(". ").chain(context.match_indices('。')).map(|(at, mark)| at + mark.len())
                    };
                    let sentence = ends().filter(|end| *end <= at).max().unwrap_or(0)
                        ..ends().filter(|end| *end > at).min().unwrap_or(context.len());
                    corpus.questions.push(Question {
                        text: asked["question"].as_str().unwrap().into(),
                        answer: answer["text"].as_str().unwrap().into(),
                        paragraph: text.clone(),
                        sentence: squeezed(&context[sentence]).chars().take(200).collect(),
                    });
                }
            }
            corpus.articles.push((format!("{number}.md"), texts.join("\n\n")));
        }
        corpus
    }

    /// Articles on invented towns. The questions repeat the text's words, so they are easier than real ones.
    fn invent() -> Self {
        let syllables = [
            "bra", "dun", "fel", "gor", "hal", "kir", "lom", "mar", "nes", "pol", "rud", "sev", "tor", "vin", "wel",
            "zan",
        ];
        let filler =
            "The market is held on the square by the river, and the road to the coast is closed in winter. ".repeat(7);
        let question = |index: usize| {
            let town = [syllables[index % 16], syllables[index / 16], "by"].concat();
            let year = (1500 + index).to_string();
            let sentence = format!("The old bridge of {town} was built in {year} by the guild of masons.");
            Question {
                text: format!("When was the bridge of {town} built?"),
                answer: year,
                paragraph: format!("{filler}{sentence}"),
                sentence,
            }
        };
        let questions: Vec<Question> = (0..240).map(question).collect();
        let article = |(number, five): (usize, &[Question])| {
            (format!("{number}.md"), five.iter().map(|one| one.paragraph.as_str()).collect::<Vec<_>>().join("\n\n"))
        };
        Self {
            name: "invented articles".into(),
            articles: questions.chunks(5).enumerate().map(article).collect(),
            questions,
        }
    }

    fn folder(&self) -> Folder {
        let folder = Folder::new();
        self.articles.iter().for_each(|(name, text)| drop(folder.write(&format!("in/{name}"), text)));
        folder
    }

    fn text(&self) -> String {
        self.articles.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n\n")
    }
}

fn start(setup: Setup, folder: &Folder) -> Bridge {
    let mut bridge = setup.workspace(folder).permits(4).start();
    bridge.patience = Duration::from_secs(3600);
    bridge
}

/// Gives the result and the seconds.
fn call(bridge: &mut Bridge, tool: &str, more: Value) -> (Value, f64) {
    let arguments = with(&json!({"prompt": "q", "files": ["in"], "wait_seconds": 3600}), more);
    let start = Instant::now();
    let result = bridge.exchange(&call_message(1, tool, arguments))["result"]["structuredContent"].take();
    assert!(result["status"] == "done" || result["status"] == "planned", "{result}");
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

fn finding(corpus: &Corpus) {
    let wanted = Arc::new(Mutex::new(String::new()));
    let folder = corpus.folder();
    let sentence = wanted.clone();
    let pico = Pico::answering(move |seen| {
        let sentence = sentence.lock().unwrap();
        Reply::says(if seen.prompt().contains(&*sentence) { &sentence } else { "NOT FOUND" })
    });
    let usable: Vec<_> = corpus.questions.iter().filter(|question| question.sentence.len() >= 60).collect();
    let asked: Vec<_> = usable.iter().step_by((usable.len() / 100).max(1)).take(100).collect();
    let mut bridge = start(pico.bridge(), &folder);
    let found = asked.iter().filter(|question| {
        wanted.lock().unwrap().clone_from(&question.sentence);
        call(&mut bridge, "pico_find", json!({"prompt": question.text})).0["found"] == true
    });
    let found = found.count();
    let share = asked.len() * corpus.text().len() / pico.sent().len();
    println!(
        "| `pico_find` over {} | 1/{share} of the text sent; the right passage for {found} of {} |",
        corpus.name,
        asked.len()
    );
}

fn folding() {
    let read = |path: &PathBuf| {
        (
            path.file_name().unwrap().display().to_string(),
            [path, &path.with_extension("events")].map(|path| fs::read_to_string(path).unwrap()),
        )
    };
    let mut logs: Vec<_> = listed("BENCH_LOGS").iter().map(read).collect();
    let kind = |index: usize| {
        ["opened", "closed", "timed out", "was refused", "sent a bad header"]
            [(index + 1).trailing_zeros() as usize / 2 % 5]
    };
    let line = |index: usize| {
        format!("10:{:02}:{:02} connection {index} from 10.0.0.{} {}\n", index / 60, index % 60, index % 9, kind(index))
    };
    logs.extend(logs.is_empty().then(|| {
        (
            "an invented log".to_owned(),
            [(0..2000).map(line).collect(), (0..2000).map(kind).collect::<Vec<_>>().join("\n")],
        )
    }));
    for (name, [log, events]) in logs {
        let pico = Pico::saying("ok");
        let folder = Folder::with(&[("in", &log)]);
        call(&mut start(pico.bridge(), &folder), "pico_ask", json!({"fold": true}));
        let sent = squeezed(&pico.sent());
        let all = events.lines().collect::<HashSet<_>>().len();
        let shown: HashSet<_> = log
            .lines()
            .zip(events.lines())
            .filter(|(line, _)| sent.contains(&squeezed(line)))
            .map(|(_, event)| event)
            .collect();
        println!(
            "| `fold` on {name} | 1/{} of the text sent, with {} of {all} event types |",
            log.len() / pico.sent().len(),
            shown.len()
        );
    }
}

fn filling(corpus: &Corpus) {
    let text = corpus.text().repeat(2);
    let folder = Folder::with(&[("in", &text[..text.floor_char_boundary(10 * 4096 * 44 / 10)])]);
    let pico = Pico::answering(|seen| {
        with(&chat_reply("ok"), json!({"usage": {"prompt_tokens": seen.prompt().len() * 10 / 44}})).into()
    });
    println!(
        "| `pico_ask` on 10 contexts of text | {} requests |",
        call(&mut start(pico.bridge(), &folder), "pico_ask", json!({})).0["requests"]
    );
}

fn ranking(corpus: &Corpus) {
    let pico = Pico::saying("NOT FOUND");
    let folder = Folder::new();
    let text = corpus.text();
    (0..100_000_000 / text.len()).for_each(|index| drop(folder.write(&format!("in/{index}"), &text)));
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
    println!("| Ranking 100 MB | {ours:.2} s and {peak:.0} MB; {:.1} × the time of `rg -i -c` |", ours / theirs);
}

fn long_pdf(corpus: &Corpus) {
    let letters: Vec<u8> =
        corpus.text().bytes().filter(|byte| byte.is_ascii_alphanumeric() || b" .,".contains(byte)).collect();
    let mut lines = letters.chunks(90).cycle().map(|line| str::from_utf8(line).unwrap());
    let pages: Vec<String> = (0..500)
        .map(|_| (0..50).map(|row| files::text_at(50, 740 - 13 * row, lines.next().unwrap())).collect())
        .collect();
    let pico = Pico::saying("ok");
    let folder = Folder::new();
    let path = folder.write("in/long.pdf", files::pdf(&pages));
    let ours = fastest(|| call(&mut start(pico.bridge(), &folder), "pico_ask", json!({"dry_run": true})).1);
    println!(
        "| Reading a 500-page PDF | {ours:.2} s; {:.1} × the time of `pdftotext` |",
        ours / time_program("pdftotext", &[&path, "-"])
    );
}

fn large_tables() {
    let record = |index: usize| match index {
        0 => ["id", "customer", "text", "amount"].map(str::to_owned).to_vec(),
        _ => vec![
            index.to_string(),
            format!("customer {}", index % 977),
            format!("order {index} came late and the box was wet"),
            format!("{}.50", index % 90),
        ],
    };
    let csv: String = (0..=1_000_000).map(|index| record(index).join(",") + "\n").collect();
    let pico = Pico::forgetful(|_| Reply::says("ok"));
    for (what, name, bytes) in [
        ("A CSV of 1,000,000 rows", "csv", csv.into_bytes()),
        ("A workbook of 100,000 rows", "xlsx", files::xlsx("S", (0..=100_000).map(record))),
    ] {
        let folder = Folder::new();
        folder.write(&format!("in/a.{name}"), bytes);
        let mut bridge = start(pico.bridge(), &folder);
        let seconds = call(&mut bridge, "pico_map", json!({"each": "row", "table": format!("out.{name}")})).1;
        println!("| {what} to a `table` | {seconds:.0} s and {:.0} MB |", bridge.peak_megabytes().unwrap_or(f64::NAN));
    }
}

/// An answer is right if it holds the corpus's own answer.
fn right_answers(corpus: &Corpus, url: &str, model: &str) {
    let folder = corpus.folder();
    let mut bridge = start(Setup::at(url).env("PICO_MODEL", model).env("PICO_TIMEOUT_MS", "900000"), &folder);
    for (tool, what, more) in [
        ("pico_find", "with `pico_find`", json!({"read_tokens": 2000})),
        ("pico_ask", "handed the right paragraph", json!({"files": ["one.md"]})),
    ] {
        let mut right = 0;
        let mut seconds = 0.0;
        for question in corpus.questions.iter().step_by(corpus.questions.len() / 20).take(20) {
            folder.write("one.md", &question.paragraph);
            let (result, took) = call(
                &mut bridge,
                tool,
                with(&more, json!({"prompt": question.text, "temperature": 0, "max_tokens": 120})),
            );
            let is_right = result["answer"]
                .as_str()
                .is_some_and(|answer| answer.to_lowercase().contains(&question.answer.to_lowercase()));
            eprintln!("{is_right}: {:?} for {:?}", result["answer"].as_str(), question.answer);
            right += usize::from(is_right);
            seconds += took;
        }
        println!("| {model}, {what} | {right} of 20 right, {:.0} s a question |", seconds / 20.0);
    }
}
