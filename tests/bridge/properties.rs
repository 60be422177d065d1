//! Seeded property tests. Pico replies with the prompt's text, so a case controls both directions.

use std::cell::RefCell;

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, TestRunner},
};
use regex::Regex;

use crate::support::*;

fn check<S: Strategy>(
    bridge: Bridge,
    cases: u32,
    strategy: S,
    property: impl Fn(&mut Bridge, S::Value),
) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let bridge = RefCell::new(bridge);
    let run = |value| {
        property(&mut bridge.borrow_mut(), value);
        Ok(())
    };
    TestRunner::new(config).run(&strategy, run).unwrap();
}

fn echo() -> Pico {
    Pico::answering(|seen| Reply::text(200, seen.prompt()))
}

fn text_of(fragments: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(fragments), 0..most).prop_map(|fragments| fragments.concat())
}

#[test]
fn think_splitting_agrees_with_a_regex() {
    let pair = Regex::new("(?s)<think>(.*?)</think>").unwrap();
    let texts = text_of(
        &["<think>", "</think>", "<think", "</", "a", "答", " ", "\n"],
        12,
    );
    check(echo().bridge().start(), 400, texts, |bridge, text| {
        let is_orphan = text
            .find("</think>")
            .is_some_and(|close| text.find("<think>").is_none_or(|open| close < open));
        let paired = if is_orphan {
            format!("<think>{text}")
        } else {
            text.clone()
        };
        let thoughts = pair
            .captures_iter(&paired)
            .map(|found| found[1].trim().to_owned())
            .filter(|thought| !thought.is_empty());
        let result = bridge.chat(&chat_reply(&text).to_string());
        assert_eq!(result["answer"], *pair.replace_all(&paired, ""));
        assert_eq!(result["reasoning"], thoughts.collect::<Vec<_>>().join("\n"));
        assert_eq!(
            bridge.call(
                CHAT,
                json!({"prompt": chat_reply(&text).to_string(), "split_thinking": false})
            )["answer"],
            text
        );
    });
}

#[test]
fn the_key_never_comes_back_however_it_is_spelled() {
    const KEY: &str = "k3y/Zq";
    let spelling = vec(0..3_u8, KEY.len()).prop_map(|ways| {
        let spell = |(character, way): (char, u8)| match way {
            0 => character.to_string(),
            1 => format!("\\u{:04x}", character as u32),
            _ if character == '/' => "\\/".to_owned(),
            _ => format!("\\u{:04X}", character as u32),
        };
        KEY.chars().zip(ways).map(spell).collect::<String>()
    });
    let padding = || text_of(&["k", "k3", "Zq", " ", "é"], 4);
    check(
        echo().bridge().env("PICO_API_KEY", KEY).start(),
        200,
        (padding(), spelling, padding()),
        |bridge, (before, key, after)| {
            let text = format!("{before}{key}{after}");
            let redacted = format!("{before}[Redacted]{after}");
            assert_eq!(
                bridge.call(CHAT, json!({"prompt": text, "raw": true}))["body"],
                redacted
            );
            assert_eq!(
                bridge.call(
                    CHAT,
                    json!({"prompt": format!(r#"{{"{text}": ["{text}"]}}"#), "raw": true})
                )["body"],
                json!({&redacted: [redacted]})
            );
            assert_eq!(
                bridge.chat(&chat_reply(&text).to_string())["answer"],
                redacted
            );
        },
    );
}

#[test]
fn a_number_passes_exactly_or_not_at_all() {
    let pico = echo();
    let near_the_edge = (-3..3_i64, any::<bool>()).prop_map(|(step, negative)| {
        (((1 << 53) + step) * if negative { -1 } else { 1 }).to_string()
    });
    let spellings = prop_oneof![
        near_the_edge,
        "-?(0|[1-9][0-9]{0,22})(\\.[0-9]{1,20})?([eE][+-]?[0-9]{1,3})?"
    ];
    check(pico.bridge().start(), 400, spellings, |bridge, spelling| {
        let value = spelling.parse::<f64>().unwrap();
        let body = format!("[{spelling}]");
        let replied = bridge.call(CHAT, json!({"prompt": body, "raw": true}))["body"].take();
        let call =
            call_message(1, CHAT, json!({"prompt": "{}", "extra": {"n": "HERE"}})).to_string();
        bridge.write(call.replace("\"HERE\"", &spelling) + "\n");
        let result = bridge.result(1, CHAT);
        if value.abs() > 9_007_199_254_740_991.0 {
            assert_eq!(
                (replied, &result["kind"]),
                (json!(body), &json!("invalid_arguments"))
            );
        } else {
            let expected = if value.fract() == 0.0 {
                json!(value as i64)
            } else {
                json!(value)
            };
            assert_eq!(
                (&replied[0], &pico.last().body["n"]),
                (&expected, &expected)
            );
        }
    });
}

#[test]
fn splitting_sends_every_character_once_and_in_order() {
    let pico = Pico::saying("ok");
    let folder = Folder::new();
    let texts = text_of(
        &[
            "word ",
            "\n",
            "\n\n",
            "0123456789",
            "日本語",
            "😀",
            "a long run of words with no end of line in it ",
        ],
        150,
    );
    let label = Regex::new(r"^\[a\.txt lines (\d+)-\d+\]\n").unwrap();
    check(
        pico.bridge().workspace(&folder).start(),
        60,
        (texts, 260..600),
        |bridge, (text, context)| {
            folder.write("a.txt", &text);
            let before = pico.count();
            assert_eq!(
                bridge.call(
                    "pico_ask",
                    json!({"prompt": "Q", "files": ["a.txt"], "context_tokens": context})
                )["answer"],
                "ok"
            );
            let mut rest = text.as_str();
            for prompt in &pico.prompts()[before..] {
                let Some(heading) = label
                    .captures(prompt)
                    .filter(|_| !prompt.contains("hese notes"))
                else {
                    continue;
                };
                assert_eq!(
                    heading[1],
                    (text[..text.len() - rest.len()].matches('\n').count() + 1).to_string()
                );
                // A passage that does not end a line gets a newline of its own.
                let passage = prompt[heading[0].len()..]
                    .rsplit_once("\nThis is part")
                    .unwrap_or_else(|| prompt[heading[0].len()..].rsplit_once('\n').unwrap())
                    .0;
                rest = rest
                    .strip_prefix(passage)
                    .or(rest.strip_prefix(&passage[..passage.len() - 1]))
                    .unwrap();
            }
            assert_eq!(rest, "");
        },
    );
}
