//! What the bridge itself spends on a large map. The server answers at once.

use std::{fs, thread, time::Duration};

use crate::{call, call_plainly, start, support::*};

/// What `work` gives, and the most megabytes that the processes below this one had together,
/// readers included.
fn watching_memory<T: Send>(work: impl FnOnce() -> T + Send) -> (T, f64) {
    thread::scope(|scope| {
        let working = scope.spawn(work);
        let mut most: f64 = 0.0;
        while !working.is_finished() {
            most = most.max(peaks_below("self"));
            thread::sleep(Duration::from_millis(20));
        }
        (working.join().unwrap(), most)
    })
}

fn peaks_below(process: &str) -> f64 {
    let threads = fs::read_dir(format!("/proc/{process}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let children: String = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();

    children
        .split_whitespace()
        .map(|child| peak_of(child).unwrap_or(0.0) + peaks_below(child))
        .sum()
}

pub fn large_tables() {
    let record = |index: usize| match index {
        0 => ["id", "customer", "text", "amount"]
            .map(str::to_owned)
            .to_vec(),
        _ => vec![
            index.to_string(),
            format!("customer {}", index % 977),
            format!("order {index} came late and the box was wet"),
            format!("{}.50", index % 90),
        ],
    };
    let csv: String = (0..=1_000_000)
        .map(|index| record(index).join(",") + "\n")
        .collect();
    let pico = Pico::forgetful(|_| Reply::says("ok"));
    for (what, name, bytes) in [
        ("A CSV of 1,000,000 rows", "csv", csv.into_bytes()),
        (
            "A workbook of 100,000 rows",
            "xlsx",
            files::xlsx("S", (0..=100_000).map(record)),
        ),
    ] {
        let folder = Folder::new();
        folder.write(&format!("in/a.{name}"), bytes);
        let mut bridge = start(pico.bridge(), &folder);
        let (seconds, peak) = watching_memory(|| {
            call(
                &mut bridge,
                "pico_map",
                json!({"each": "row", "table": format!("out.{name}")}),
            )
            .1
        });
        println!("| {what} to a `table` | {seconds:.0} s and {peak:.0} MB |");
    }
}

/// A line of eight words from a vocabulary of 2,000, of which a few are common.
fn sentence(seed: usize) -> String {
    let word = |place: usize| {
        let random = (seed * 8 + place).wrapping_mul(2_654_435_761) >> 7;
        let rank = random % 2000 / (1 + place * place);
        [rank / 676, rank / 26 % 26, rank % 26]
            .map(|letter| char::from(b'a' + letter as u8))
            .iter()
            .collect::<String>()
            + "o"
    };
    (0..8).map(word).collect::<Vec<_>>().join(" ")
}

pub fn choosing_examples() {
    let items: String = (10_000..15_000).map(|seed| sentence(seed) + "\n").collect();
    let examples: String = (0..10_000)
        .map(|seed| format!("{},label {}\n", sentence(seed), seed % 77))
        .collect();
    let folder = Folder::with(&[
        ("in", &items),
        ("examples.csv", &format!("text,answer\n{examples}")),
    ]);
    let pico = Pico::forgetful(|_| Reply::says("ok"));
    let mut bridge = start(pico.bridge(), &folder);
    let without = call(
        &mut bridge,
        "pico_map",
        json!({"each": "line", "output": "without"}),
    )
    .1;
    let with = call(
        &mut bridge,
        "pico_map",
        json!({"each": "line", "output": "with", "examples": "examples.csv"}),
    )
    .1;
    println!(
        "| Choosing from 10,000 examples | {:.2} ms an item |",
        (with - without) / 5.0
    );
}

/// One row in ten is new, and the rest repeat those.
pub fn duplicates_and_review() {
    let reply = json!({"choices": [{"message": {"content": "ok"}, "logprobs": {"content": [{"token": "ok", "logprob": -0.5}]}}]});
    let pico = Pico::forgetful(move |_| reply.clone().into());
    for rows in [100_000, 1_000_000] {
        let csv: String = (0..rows)
            .map(|row| format!("{row},order {} came late\n", row % (rows / 10)))
            .collect();
        let folder = Folder::with(&[("in/a.csv", &format!("id,text\n{csv}"))]);
        let mut bridge = start(pico.bridge(), &folder);
        let (result, seconds) = call(
            &mut bridge,
            "pico_map",
            json!({"each": "row", "columns": ["text"], "table": "out.csv", "review": 20}),
        );
        assert_eq!(result["review"].as_array().unwrap().len(), 20);
        println!(
            "| {rows} rows with duplicates and `review` | {seconds:.1} s and {:.0} MB |",
            bridge.peak_megabytes().unwrap_or(f64::NAN)
        );
    }
}

pub fn locale_files() {
    for strings in [2000, 20_000] {
        let locale: serde_json::Map<String, Value> = (0..strings)
            .map(|key| {
                (
                    format!("key{key}"),
                    format!("{{name}} has {key} new messages").into(),
                )
            })
            .collect();
        let folder = Folder::with(&[("in/en.json", &format!("{:#}", Value::from(locale)))]);
        let pico = Pico::answering(|seen| Reply::says(&seen.prompt().replace("new", "nouveaux")));
        let seconds = call(
            &mut start(pico.bridge(), &folder),
            "pico_map",
            json!({"output_dir": "fr", "keep_format": true}),
        )
        .1;
        assert_eq!(
            folder.read("fr/in/en.json"),
            folder.read("in/en.json").replace("new", "nouveaux")
        );
        println!(
            "| A locale file of {strings} strings | {} requests and {seconds:.2} s |",
            pico.count()
        );
    }
}

/// Each file has ten details of its own.
pub fn redacting() {
    let pico = Pico::forgetful(|_| Reply::says(r#"{"details": []}"#));
    let [few, many] = [100, 1000].map(|files| {
        let folder = Folder::new();
        for file in 0..files {
            let line = |detail| {
                format!(
                    "{}write to a{file}.{detail}@example.com.\n",
                    "the river runs past the old mill. ".repeat(30)
                )
            };
            folder.write(
                &format!("in/{file}.txt"),
                String::from_iter((0..10).map(line)),
            );
        }
        let mut bridge = start(pico.bridge(), &folder);
        let (result, seconds) =
            call_plainly(&mut bridge, "pico_redact", json!({"output_dir": "out"}));
        assert_eq!(result["hidden"]["email"], 10 * files);
        format!(
            "{seconds:.2} s and {:.0} MB",
            bridge.peak_megabytes().unwrap_or(f64::NAN)
        )
    });
    println!("| Redacting 100 files of 10 KB; 1,000, with 10,000 details | {few}; {many} |");
}
