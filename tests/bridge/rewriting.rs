//! `output_dir`: whole files, rewritten part by part.

use crate::support::{files::*, *};

fn text_of(seen: &Seen) -> &str {
    seen.prompt().split_once("\n\n").unwrap().1
}

fn shouting() -> Pico {
    Pico::answering(|seen| Reply::says(&text_of(seen).to_uppercase()))
}

fn manual() -> String {
    let section = |index: usize| {
        let code: String = (0..6).map(|line| format!("let step{line} = {index};\n\n")).collect();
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
    for text in [manual(), manual().replace('\n', "\r\n"), "one line with no end. ".repeat(400)] {
        let pico = shouting();
        let folder = Folder::with(&[("docs/a.md", &text)]);
        let result = pico.bridge().workspace(&folder).permits(4).start().call("pico_map", rewrite());
        assert!(folder.read("loud/docs/a.md") == text.to_uppercase() && result.get("warnings").is_none(), "{result}");
        assert!(pico.count() > 8 && pico.prompts().iter().all(|prompt| prompt.matches("```").count() % 2 == 0));
    }
}

#[test]
fn a_cut_answer_is_asked_for_again_in_smaller_parts() {
    let pico = Pico::answering(|seen| match text_of(seen) {
        text if text.len() > 300 => {
            json!({"choices": [{"message": {"content": &text[..300]}, "finish_reason": "length"}]}).into()
        }
        text => Reply::says(&text.to_uppercase()),
    });
    let folder = Folder::with(&[("docs/a.md", &manual())]);
    pico.bridge().workspace(&folder).start().call("pico_map", rewrite());
    assert!(folder.read("loud/docs/a.md") == manual().to_uppercase());
}

#[test]
fn a_model_that_rambles_on_one_passage_gets_full_parts_again_after_it() {
    let requests = |rambles: bool| {
        let pico = Pico::answering(move |seen| match text_of(seen) {
            text if rambles && text.contains("## part 1\n") && text.len() > 300 => {
                json!({"choices": [{"message": {"content": "and so on ".repeat(300)}, "finish_reason": "length"}]})
                    .into()
            }
            text => Reply::says(&text.to_uppercase()),
        });
        let folder = Folder::with(&[("docs/a.md", &manual())]);
        let result = pico.bridge().workspace(&folder).start().call("pico_map", rewrite());
        assert!(result["warnings"].as_array().is_none_or(Vec::is_empty), "{result}");
        assert!(folder.read("loud/docs/a.md") == manual().to_uppercase());
        pico.sent().matches("Shout.").count()
    };
    let steady = requests(false);
    let rambling = requests(true);
    assert!((steady + 1..steady + 6).contains(&rambling), "{steady} and {rambling}");
}

#[test]
fn an_answer_that_invents_text_or_drops_a_paragraph_gets_a_warning() {
    for (source, answer, warning) in [
        ("## Watering", "Invented. ".repeat(30), "far longer"),
        ("## Watering\n\nWater in the morning.", "Arrosez le matin.".into(), "fewer paragraphs"),
    ] {
        let pico = Pico::answering(move |_| Reply::says(&answer));
        let folder = Folder::with(&[("docs/a.md", source)]);
        assert_says(&pico.bridge().workspace(&folder).start().call("pico_map", rewrite())["warnings"], warning);
    }
}

#[test]
fn a_failed_part_leaves_no_file_and_the_repeat_starts_there() {
    let folder = Folder::with(&[("docs/a.md", &manual())]);
    let failing = Pico::answering(|seen| {
        if seen.prompt().contains("part 30") {
            Reply::text(400, "no")
        } else {
            Reply::says(&text_of(seen).to_uppercase())
        }
    });
    assert_eq!(
        (
            &failing.bridge().workspace(&folder).start().call("pico_map", rewrite())["failed"],
            folder.has("loud/docs/a.md")
        ),
        (&json!(1), false)
    );
    let pico = shouting();
    let mut bridge = pico.bridge().workspace(&folder).start();
    bridge.call("pico_map", rewrite());
    assert!(folder.read("loud/docs/a.md") == manual().to_uppercase() && !pico.sent().contains("part 20"));
    assert_eq!(bridge.call("pico_map", rewrite())["resumed"], 1);
    std::fs::remove_file(folder.path("loud/docs/a.md")).unwrap();
    assert_eq!((&bridge.call("pico_map", rewrite())["resumed"], folder.has("loud/docs/a.md")), (&json!(0), true));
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
    assert_says(&bridge.call("pico_map", rewrite())["warnings"], "Failed with output_exists");
    assert_eq!(folder.read("loud/docs/a.md"), "corrected");
    assert_fails(
        &bridge.call("pico_map", with(&rewrite(), json!({"output_dir": ".", "overwrite": true}))),
        "invalid_arguments",
        "would replace the input",
    );
    bridge.call("pico_map", with(&rewrite(), json!({"overwrite": true})));
    assert_eq!((folder.read("loud/docs/a.md"), folder.read("docs/a.md")), ("TWO".into(), "two".into()));
}

#[test]
fn a_short_answer_and_a_condensed_item_are_warned_of() {
    let folder = Folder::with(&[("docs/a.md", &manual())]);
    let mut bridge = Pico::saying("In short, rivers.").bridge().workspace(&folder).start();
    assert_says(&bridge.call("pico_map", rewrite())["warnings"], "far shorter");
    assert_says(
        &bridge.call("pico_map", json!({"prompt": "Translate.", "files": ["docs"]}))["warnings"],
        "use output_dir",
    );
}
