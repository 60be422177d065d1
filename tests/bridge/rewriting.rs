//! `output_dir`: whole files, rewritten part by part.

use crate::support::{files::*, *};

fn shouting() -> Pico {
    Pico::answering(|seen| Reply::says(&seen.prompt().to_uppercase()))
}

fn manual() -> String {
    let section = |index: usize| {
        let code: String = (0..6)
            .map(|line| format!("let step{line} = {index};\n\n"))
            .collect();
        format!(
            "## part {index}\n\n{}\n\n\n  - an indented item\n\n```\n{code}```\n\n| a | b |\n| 1 | 2 |\n\n",
            "the river runs to the sea. ".repeat(9)
        )
    };
    format!("\n{}", (0..40).map(section).collect::<String>())
}

fn rewrite() -> Value {
    json!({"prompt": "Shout.", "files": ["docs"], "output_dir": "loud", "context_tokens": 1024})
}

#[test]
fn every_paragraph_comes_back_in_order_with_the_sources_spacing_and_line_ends() {
    for text in [
        manual(),
        manual().replace('\n', "\r\n"),
        "one line with no end. ".repeat(400),
    ] {
        let pico = shouting();
        let folder = Folder::with(&[("docs/a.md", &text)]);
        let result = pico
            .bridge()
            .workspace(&folder)
            .permits(4)
            .start()
            .call("pico_map", rewrite());
        assert!(
            folder.read("loud/docs/a.md") == text.to_uppercase(),
            "{result}"
        );
        assert_eq!(
            result["warnings"],
            json!(["With keep_format: true, the model could not break the format of 1 file."])
        );
        assert!(
            pico.count() > 8
                && pico
                    .prompts()
                    .iter()
                    .all(|prompt| prompt.matches("```").count() % 2 == 0)
        );
    }
}

#[test]
fn a_cut_answer_is_asked_for_again_in_smaller_parts() {
    let pico = Pico::answering(|seen| match seen.prompt() {
        text if text.len() > 300 => {
            json!({"choices": [{"message": {"content": &text[..300]}, "finish_reason": "length"}]})
                .into()
        }
        text => Reply::says(&text.to_uppercase()),
    });
    let folder = Folder::with(&[("docs/a.md", &manual())]);
    pico.bridge()
        .workspace(&folder)
        .start()
        .call("pico_map", rewrite());
    assert!(folder.read("loud/docs/a.md") == manual().to_uppercase());
}

#[test]
fn a_model_that_rambles_on_one_passage_gets_full_parts_again_after_it() {
    let requests = |rambles: bool| {
        let pico = Pico::answering(move |seen| {
            match seen.prompt() {
            text if rambles && text.contains("## part 1\n") && text.len() > 300 => {
                json!({"choices": [{"message": {"content": "and so on ".repeat(300)}, "finish_reason": "length"}]})
                    .into()
            }
            text => Reply::says(&text.to_uppercase()),
        }
        });
        let folder = Folder::with(&[("docs/a.md", &manual())]);
        let result = pico
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_map", rewrite());
        assert!(!result.to_string().contains("of 1 rows"), "{result}");
        assert!(folder.read("loud/docs/a.md") == manual().to_uppercase());
        pico.count()
    };
    let steady = requests(false);
    let rambling = requests(true);
    assert!(
        (steady + 1..steady + 6).contains(&rambling),
        "{steady} and {rambling}"
    );
}

#[test]
fn an_answer_that_invents_text_or_drops_a_paragraph_gets_a_warning() {
    for (source, answer, warning) in [
        ("## Watering", "Invented. ".repeat(30), "far longer"),
        (
            "## Watering\n\nWater in the morning.",
            "Arrosez le matin.".into(),
            "fewer paragraphs",
        ),
    ] {
        let pico = Pico::answering(move |_| Reply::says(&answer));
        let folder = Folder::with(&[("docs/a.md", source)]);
        assert_says(
            &pico
                .bridge()
                .workspace(&folder)
                .start()
                .call("pico_map", rewrite())["warnings"],
            warning,
        );
    }
}

#[test]
fn a_failed_part_leaves_no_file_and_the_repeat_starts_there() {
    let folder = Folder::with(&[("docs/a.md", &manual())]);
    let failing = Pico::answering(|seen| {
        if seen.prompt().contains("part 30") {
            Reply::text(400, "no")
        } else {
            Reply::says(&seen.prompt().to_uppercase())
        }
    });
    assert_eq!(
        (
            &failing
                .bridge()
                .workspace(&folder)
                .start()
                .call("pico_map", rewrite())["failed"],
            folder.has("loud/docs/a.md")
        ),
        (&json!(1), false)
    );
    let pico = shouting();
    let mut bridge = pico.bridge().workspace(&folder).start();
    bridge.call("pico_map", rewrite());
    assert!(
        folder.read("loud/docs/a.md") == manual().to_uppercase()
            && !pico.sent().contains("part 20")
    );
    assert_eq!(bridge.call("pico_map", rewrite())["resumed"], 1);
    std::fs::remove_file(folder.path("loud/docs/a.md")).unwrap();
    assert_eq!(
        (
            &bridge.call("pico_map", rewrite())["resumed"],
            folder.has("loud/docs/a.md")
        ),
        (&json!(0), true)
    );
}

#[test]
fn no_input_is_replaced_and_an_edited_result_only_with_overwrite() {
    let folder = Folder::with(&[("docs/a.md", "one")]);
    folder.write("docs/b.docx", docx(&paragraph("word"), &[]));
    let mut bridge = shouting().bridge().workspace(&folder).start();
    bridge.call("pico_map", rewrite());
    assert_eq!(folder.read("loud/docs/b.docx.md"), "WORD\n");
    folder.write("loud/docs/a.md", "corrected");
    folder.write("docs/a.md", "two");
    assert_says(
        &bridge.call("pico_map", rewrite())["warnings"],
        "Failed with output_exists",
    );
    assert_eq!(folder.read("loud/docs/a.md"), "corrected");
    assert_fails(
        &bridge.call(
            "pico_map",
            with(&rewrite(), json!({"output_dir": ".", "overwrite": true})),
        ),
        "invalid_arguments",
        "would replace the input",
    );
    bridge.call("pico_map", with(&rewrite(), json!({"overwrite": true})));
    assert_eq!(
        (folder.read("loud/docs/a.md"), folder.read("docs/a.md")),
        ("TWO".into(), "two".into())
    );
}

#[test]
fn a_short_answer_and_a_condensed_item_are_warned_of() {
    let folder = Folder::with(&[("docs/a.md", &manual())]);
    let mut bridge = Pico::saying("In short, rivers.")
        .bridge()
        .workspace(&folder)
        .start();
    assert_says(
        &bridge.call("pico_map", rewrite())["warnings"],
        "far shorter",
    );
    assert_says(
        &bridge.call(
            "pico_map",
            json!({"prompt": "Translate.", "files": ["docs"]}),
        )["warnings"],
        "use output_dir",
    );
}

#[test]
fn a_wrapper_is_dropped_unless_the_source_has_it() {
    let wrappers = [
        "Here is the translation:\n\n{}",
        "Voici la traduction :\n{}",
        "Sure!\n```text\n{}\n```\nTell me if you need more.",
        "{}\n\nI hope this helps!",
        "Certainly! Here you go:\n\n---\n\n{}\n\n---\n\nNote: names were kept.",
        "{}",
    ];
    let sources = [
        "one\n\ntwo",
        "here is the list:\n\ntwo\n\nlet me know",
        "```\ncode\n```",
        "note: one",
    ];
    for wrapper in wrappers {
        let pico = Pico::answering(move |seen| {
            Reply::says(&wrapper.replace("{}", &seen.prompt().to_uppercase()))
        });
        let folder = Folder::new();
        sources
            .iter()
            .enumerate()
            .for_each(|(index, source)| drop(folder.write(&format!("docs/{index}.txt"), source)));
        pico.bridge()
            .workspace(&folder)
            .start()
            .call("pico_map", rewrite());
        for (index, source) in sources.iter().enumerate() {
            assert_eq!(
                folder.read(&format!("loud/docs/{index}.txt")),
                source.to_uppercase(),
                "{wrapper}"
            );
        }
    }
}

#[test]
fn json_that_the_model_broke_fails_its_row_and_the_result_names_the_file() {
    let folder = Folder::with(&[
        ("docs/a.json", r#"{"a": true}"#),
        ("docs/b.json", r#"{"b": 1}"#),
    ]);
    let result = shouting()
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_map", rewrite());
    assert_says(
        &result["warnings"],
        "1 of 2 rows (docs/a.json): Failed with schema_mismatch. The file was valid JSON",
    );
    assert!(!folder.has("loud/docs/a.json") && folder.has("loud/docs/b.json"));
}

#[test]
fn one_output_name_is_not_taken_from_the_input_that_it_was_written_for() {
    let folder = Folder::with(&[("a.eml", "Subject: x\n\nmail\n"), ("a.eml.md", "notes")]);
    let mut bridge = shouting().bridge().workspace(&folder).start();
    let mail = with(&rewrite(), json!({"files": ["a.eml"]}));
    let notes = with(
        &rewrite(),
        json!({"files": ["a.eml.md"], "output": "other.jsonl"}),
    );
    bridge.call("pico_map", mail.clone());
    assert_says(
        &bridge.call("pico_map", notes.clone())["warnings"],
        "was written for another input",
    );
    bridge.call("pico_map", with(&notes, json!({"overwrite": true})));
    folder.write("loud/a.eml.md", "NOTES, corrected");
    let result = bridge.call("pico_map", mail);
    assert_eq!(json!([result["resumed"], result["failed"]]), json!([0, 1]));
}

#[test]
fn an_ask_writes_code_without_its_fence() {
    for (answer, name, written, warning) in [
        ("```python\nx = 1\n```", "a.py", "x = 1\n", ""),
        (
            "Here is the test:\n\n```python\nx = 1\n```\n\nIt sets x.",
            "a.py",
            "x = 1\n",
            "only the block",
        ),
        ("```python\nx = 1\n```", "a.md", "```python\nx = 1\n```", ""),
        (
            "x = '''\n```\ny\n```\n'''",
            "a.py",
            "x = '''\n```\ny\n```\n'''",
            "not one block",
        ),
    ] {
        let folder = Folder::new();
        let result = Pico::saying(answer)
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_ask", json!({"prompt": "q", "output": name}));
        assert_eq!(
            (folder.read(name).as_str(), result.get("warnings").is_none()),
            (written, warning.is_empty())
        );
        assert!(result.to_string().contains(warning));
    }
}
