//! What the model has to read, and whether the answer is in it.

use std::{
    collections::HashSet,
    env, fs,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use crate::{
    call,
    corpus::{Corpus, squeezed},
    listed, start,
    support::*,
};

pub fn finding(corpus: &Corpus) {
    let wanted = Arc::new(Mutex::new(String::new()));
    let folder = corpus.folder();
    let sentence = wanted.clone();
    let pico = Pico::answering(move |seen| {
        let sentence = sentence.lock().unwrap();
        Reply::says(if seen.prompt().contains(&*sentence) {
            &sentence
        } else {
            "NOT FOUND"
        })
    });
    let usable: Vec<_> = corpus
        .questions
        .iter()
        .filter(|question| question.sentence.len() >= 60)
        .collect();
    let asked: Vec<_> = usable
        .iter()
        .step_by((usable.len() / 100).max(1))
        .take(100)
        .collect();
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

pub fn folding() {
    let read = |path: &PathBuf| {
        (
            path.file_name().unwrap().display().to_string(),
            [path, &path.with_extension("events")].map(|path| fs::read_to_string(path).unwrap()),
        )
    };
    let mut logs: Vec<_> = listed("BENCH_LOGS").iter().map(read).collect();
    let kind = |index: usize| {
        [
            "opened",
            "closed",
            "timed out",
            "was refused",
            "sent a bad header",
        ][(index + 1).trailing_zeros() as usize / 2 % 5]
    };
    let line = |index: usize| {
        format!(
            "10:{:02}:{:02} connection {index} from 10.0.0.{} {}\n",
            index / 60,
            index % 60,
            index % 9,
            kind(index)
        )
    };
    logs.extend(logs.is_empty().then(|| {
        (
            "an invented log".to_owned(),
            [
                (0..2000).map(line).collect(),
                (0..2000).map(kind).collect::<Vec<_>>().join("\n"),
            ],
        )
    }));
    for (name, [log, events]) in logs {
        let pico = Pico::saying("ok");
        let folder = Folder::with(&[("in", &log)]);
        call(
            &mut start(pico.bridge(), &folder),
            "pico_ask",
            json!({"fold": true}),
        );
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

pub fn filling(corpus: &Corpus) {
    let text = corpus.text().repeat(2);
    let folder = Folder::with(&[("in", &text[..text.floor_char_boundary(10 * 4096 * 44 / 10)])]);
    let pico = Pico::answering(|seen| {
        with(
            &chat_reply("ok"),
            json!({"usage": {"prompt_tokens": seen.prompt().len() * 10 / 44}}),
        )
        .into()
    });
    println!(
        "| `pico_ask` on 10 contexts of text | {} requests |",
        call(&mut start(pico.bridge(), &folder), "pico_ask", json!({})).0["requests"]
    );
}

/// An answer is right if it holds the corpus's own answer.
pub fn right_answers(corpus: &Corpus, url: &str, model: &str) {
    let folder = corpus.folder();
    let mut bridge = start(
        Setup::at(url)
            .env("PICO_MODEL", model)
            .env("PICO_TIMEOUT_MS", "900000"),
        &folder,
    );
    for (tool, what, more) in [
        (
            "pico_find",
            "with `pico_find`",
            json!({"read_tokens": 2000}),
        ),
        (
            "pico_ask",
            "handed the right paragraph",
            json!({"files": ["one.md"]}),
        ),
    ] {
        let mut right = 0;
        let mut seconds = 0.0;
        for question in corpus
            .questions
            .iter()
            .step_by(corpus.questions.len() / 20)
            .take(20)
        {
            folder.write("one.md", &question.paragraph);
            let (result, took) = call(
                &mut bridge,
                tool,
                with(
                    &more,
                    json!({"prompt": question.text, "temperature": 0, "max_tokens": 120}),
                ),
            );
            let is_right = result["answer"].as_str().is_some_and(|answer| {
                answer
                    .to_lowercase()
                    .contains(&question.answer.to_lowercase())
            });
            eprintln!(
                "{is_right}: {:?} for {:?}",
                result["answer"].as_str(),
                question.answer
            );
            right += usize::from(is_right);
            seconds += took;
        }
        println!(
            "| {model}, {what} | {right} of 20 right, {:.0} s a question |",
            seconds / 20.0
        );
    }
}

/// How often the text of the answer is within the first 2,000 tokens of the ranking, in the user's
/// own files.
pub fn recall() {
    let Some((folder, questions)) = env::var("BENCH_FOLDER")
        .ok()
        .zip(env::var("BENCH_RECALL").ok())
    else {
        return;
    };
    let mut bridge = Setup::at(&unused_url())
        .env("PICO_WORKSPACE", &folder)
        .start();
    let questions = fs::read_to_string(questions).unwrap();
    let questions: Vec<Value> = questions
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let [alone, with_terms] = [false, true].map(|has_terms| {
        let is_shown = |question: &&Value| {
            let terms = question.get("terms").filter(|_| has_terms);
            let result = bridge.call(
                "pico_read",
                json!({"query": question["question"], "terms": terms, "wait_seconds": 3600}),
            );
            let answer = squeezed(question["answer"].as_str().unwrap());
            result["passages"]
                .as_array()
                .unwrap()
                .iter()
                .any(|passage| squeezed(passage["text"].as_str().unwrap()).contains(&answer))
        };
        questions.iter().filter(is_shown).count()
    });
    println!(
        "| Recall in your folder | {alone} of {} alone, and {with_terms} with `terms` |",
        questions.len()
    );
}
