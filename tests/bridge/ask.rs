//! `pico_ask`, and the splitting that `pico_map` shares with it.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

use crate::support::*;

fn log(lines: usize) -> String {
    let line = |index: usize| {
        let level = if index == lines / 3 { "FATAL" } else { "INFO" };
        format!(
            "2026-12-25T10:{:02}:{:02} {level} request={index:08} took {}ms\n",
            index / 60 % 60,
            index % 60,
            index * 7 % 1000
        )
    };
    (0..lines).map(line).collect()
}

/// Reports FATAL if it has seen it, in the text or in a note.
fn spot_fatal(text: &str) -> &'static str {
    if text.contains("FATAL") {
        "saw FATAL"
    } else {
        "nothing"
    }
}

fn assert_all_sent(text: &str, prompts: &[String]) {
    let sent: HashSet<&str> = prompts.iter().flat_map(|prompt| prompt.lines()).collect();
    assert_eq!(text.lines().find(|line| !sent.contains(line)), None);
}

fn ask(file: &str) -> Value {
    json!({"prompt": "What went wrong?", "files": [file]})
}

#[test]
fn a_200_kb_log_is_read_whole_for_under_2_kb_of_traffic() {
    let pico = Pico::answering(|seen| Reply::says(spot_fatal(seen.prompt())));
    let text = log(3900);
    let folder = Folder::with(&[("app.log", &text)]);
    assert!(text.len() > 200_000);
    for transport in Transport::BOTH {
        let before = pico.count();
        let whole = pico
            .bridge()
            .workspace(&folder)
            .permits(4)
            .over(transport)
            .call_whole("pico_ask", ask("app.log"));
        let expected = json!({"status": "done", "answer": "saw FATAL", "files": 1, "bytes_read": text.len(), "requests": pico.count() - before, "skipped": []});
        assert_eq!(whole["structuredContent"], expected);
        let traffic = ask("app.log").to_string().len() + whole.to_string().len();
        assert!(traffic < 2000, "{traffic}");
        assert_all_sent(&text, &pico.prompts()[before..]);
    }
}

#[test]
fn what_fits_takes_one_request_with_the_callers_settings() {
    let pico = Pico::saying("<think>hm</think>ok");
    let folder = Folder::with(&[("a.txt", "one\ntwo"), ("empty", "")]);
    let mut bridge = pico
        .bridge()
        .workspace(&folder)
        .env("PICO_MODEL", "usual")
        .start();
    let result = bridge.call(
        "pico_ask",
        json!({"prompt": "Q", "files": ["a.txt", "."], "system": "S", "temperature": 0, "max_tokens": 9}),
    );
    assert_eq!(
        json!([result["answer"], result["files"], result["requests"]]),
        json!(["ok", 2, 1])
    );
    let messages = json!([{"role": "system", "content": "S"}, {"role": "user", "content": "[a.txt lines 1-2]\none\ntwo\n[empty lines 1-1]\n\n\nQ"}]);
    assert_eq!(
        pico.last().body,
        json!({"model": "usual", "messages": messages, "temperature": 0, "max_tokens": 9, "stream": false, "tool_choice": "none"})
    );
    bridge.call("pico_ask", json!({"prompt": "Q", "model": "other"}));
    assert_eq!(
        json!([
            pico.last().prompt(),
            pico.last().body["model"],
            pico.last().body["temperature"]
        ]),
        json!(["Q", "other", 0.2])
    );
}

/// Pico reports no count, so the estimate alone must hold, even at a token for every byte.
#[test]
fn digits_and_japanese_fit_the_context_with_room_for_the_answer() {
    for text in ["1234567890,".repeat(900), "日本語の文章です。".repeat(400)] {
        let pico = Pico::saying("1");
        let folder = Folder::with(&[("1", &text)]);
        let mut bridge = pico
            .bridge()
            .workspace(&folder)
            .env("PICO_CONTEXT_TOKENS", "1024")
            .start();
        assert_eq!(
            bridge.call("pico_ask", json!({"prompt": "?", "files": ["1"]}))["answer"],
            "1"
        );
        for seen in pico.seen() {
            let not_letters = seen
                .prompt()
                .bytes()
                .filter(|byte| !byte.is_ascii_alphabetic())
                .count();
            assert!(not_letters as u64 + seen.body["max_tokens"].as_u64().unwrap() <= 1024);
        }
    }
}

#[test]
fn rounds_shrink_even_when_the_engine_ignores_max_tokens() {
    let pico = Pico::answering(|_| Reply::says(&"9".repeat(5000)));
    let folder = Folder::with(&[("app.log", &log(300))]);
    let result = pico.bridge().workspace(&folder).start().call(
        "pico_ask",
        with(&ask("app.log"), json!({"context_tokens": 512})),
    );
    let first_round = pico
        .prompts()
        .iter()
        .filter(|prompt| prompt.contains("request="))
        .count();
    assert!(
        pico.count() <= 2 * first_round + 8,
        "{} requests for {first_round} parts",
        pico.count()
    );
    assert_says(&result["warnings"], "partial answers were cut off");
}

/// An engine whose real context is far below the planned 4096, with two bytes to a token.
fn small_engine(context: usize, overflow: fn(usize) -> Reply) -> (Pico, Arc<Mutex<Vec<String>>>) {
    let read_whole = Arc::<Mutex<Vec<String>>>::default();
    let record = read_whole.clone();
    let pico = Pico::answering(move |seen| match seen.prompt().len() / 2 {
        tokens if tokens > context => overflow(context),
        tokens => {
            record.lock().unwrap().push(seen.prompt().to_owned());
            with(
                &chat_reply(spot_fatal(seen.prompt())),
                json!({"usage": {"prompt_tokens": tokens}}),
            )
            .into()
        }
    });
    (pico, read_whole)
}

#[test]
fn each_sign_of_overflow_leads_to_smaller_parts_that_are_kept() {
    let cuts_silently: fn(usize) -> Reply = |context| {
        with(
            &chat_reply("nothing"),
            json!({"usage": {"prompt_tokens": context}}),
        )
        .into()
    };
    type Sign = fn(usize) -> Reply;
    let signs: [(usize, usize, Sign); 6] = [
        (256, 400, cuts_silently),
        // Barely too long, so that only a second look can tell.
        (256, 11, cuts_silently),
        (512, 400, |context| {
            Reply::json(
                400,
                &json!({"error": {"type": "exceed_context_size_error", "n_ctx": context}}),
            )
        }),
        (512, 400, |_| Reply::text(500, "the prompt is too long")),
        (512, 400, |_| {
            with(
                &chat_reply("nothing"),
                json!({"usage": {"prompt_tokens": 4096}}),
            )
            .into()
        }),
        (512, 400, |_| {
            with(
                &chat_reply("nothing"),
                json!({"usage": {"prompt_tokens": 20}}),
            )
            .into()
        }),
    ];
    for (context, lines, overflow) in signs {
        let (pico, read_whole) = small_engine(context, overflow);
        let text = log(lines);
        let folder = Folder::with(&[("app.log", &text)]);
        assert_eq!(
            pico.bridge()
                .workspace(&folder)
                .start()
                .call("pico_ask", ask("app.log"))["answer"],
            "saw FATAL"
        );
        let read_whole = read_whole.lock().unwrap();
        assert_all_sent(&text, &read_whole);
        let is_wasted =
            |seen: &&Seen| seen.body["max_tokens"] != 1 && seen.prompt().len() / 2 > context;
        assert!((1..=3).contains(&pico.seen().iter().filter(is_wasted).count()));
    }
}

#[test]
fn no_room_is_an_error_and_never_a_cut() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("app.log", &log(100))]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    for more in [
        json!({"prompt": "7".repeat(5000)}),
        json!({"context_tokens": 100}),
        json!({"max_tokens": 4096}),
    ] {
        assert_fails(
            &bridge.call("pico_ask", with(&ask("app.log"), more)),
            "context_too_small",
            "context of",
        );
    }
    assert_eq!(pico.count(), 0);
    let always_too_long = Pico::answering(|_| Reply::text(400, "context length exceeded"));
    for arguments in [ask("app.log"), json!({"prompt": "q"})] {
        assert_eq!(
            always_too_long
                .bridge()
                .workspace(&folder)
                .start()
                .call("pico_ask", arguments)["kind"],
            "context_too_small"
        );
    }
}

#[test]
fn a_cut_answer_fails_and_one_from_no_notes_is_reported() {
    let folder = Folder::with(&[("app.log", &log(200))]);
    let cut = Pico::replying(
        json!({"choices": [{"message": {"role": "a", "content": "half"}, "finish_reason": "length"}]}),
    );
    let mut bridge = cut.bridge().workspace(&folder).start();
    assert_fails(
        &bridge.call("pico_ask", json!({"prompt": "q", "output": "a.md"})),
        "no_answer",
        "cut the answer off",
    );
    assert!(!folder.has("a.md") && cut.last().body["reasoning_effort"] == "none");
    assert_eq!(
        bridge.call(
            "pico_map",
            json!({"prompt": "q", "files": ["app.log"], "each": "line", "limit": 1})
        )["failed"],
        1
    );
    let result = Pico::saying("NONE")
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_ask", ask("app.log"));
    assert_says(&result["warnings"], "nothing relevant in any part");
}

#[test]
fn an_image_among_the_files_is_shown_on_its_own() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("a.txt", "text"), ("b.png", "ABC")]);
    assert_eq!(
        pico.bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", ask("."))["requests"],
        3
    );
    assert_eq!(
        pico.seen()[1].body["messages"][0]["content"][1]["image_url"]["url"],
        "data:image/png;base64,QUJD"
    );
    assert_says(
        &pico.last().prompt().into(),
        "[a.txt lines 1-1]\nok\n[b.png]\nok\n",
    );
}

#[test]
fn notes_on_thousands_of_parts_are_merged_in_order_as_they_come() {
    let text: String = (0..30_000).map(|index| format!("#{index:06}\n")).collect();
    // Answers with the first and last number it sees, and marks a gap or a swap between notes.
    let pico = Pico::forgetful(|seen| {
        let number = |word: &str| word[..6].parse::<u32>().unwrap();
        let spans = seen.prompt().lines().filter(|line| line.starts_with('#'));
        let spans: Vec<_> = spans
            .map(|line| (number(&line[1..]), number(&line[line.len() - 6..])))
            .collect();
        assert!(
            spans.windows(2).all(|pair| pair[0].1 + 1 == pair[1].0),
            "{spans:?}"
        );
        Reply::says(&format!(
            "#{:06}-{:06}",
            spans[0].0,
            spans[spans.len() - 1].1
        ))
    });
    let folder = Folder::with(&[("n", &text)]);
    let arguments = with(
        &ask("n"),
        json!({"context_tokens": 256, "wait_seconds": 600}),
    );
    assert_eq!(
        pico.bridge()
            .workspace(&folder)
            .permits(2)
            .env("PICO_TIMEOUT_MS", "20000")
            .start()
            .call("pico_ask", arguments)["answer"],
        "#000000-029999"
    );
}
