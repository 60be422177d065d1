//! Seeded property tests of the editors with their marks. A model that changes nothing changes no
//! byte, and whatever a model writes, the file keeps its structure.

use std::io::{Cursor, Read, Write};

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::marks::{Marked, without_marks};
use crate::editors::{Editor, Kind, Replacements, SlotTexts, Span, Surroundings, joined};

const SIGNS: [&str; 36] = [
    "word", "é", "日本", " ", " ", "\"", "\\", "*", "**", "_", "`", "[", "]", "(", ")", "<b>", "<",
    ">", "&", "&amp;", "|", "# ", "- ", "1. ", "---", "=", "~~", "$", "!", ":", "{x}", "%s",
    " --> ", "{var1}", "](#1)", "[^a]",
];

fn strings(fragments: &[&'static str], most: usize) -> impl Strategy<Value = String> + use<> {
    vec(select(fragments.to_vec()), 1..most).prop_map(|fragments| fragments.concat())
}

fn markdown() -> impl Strategy<Value = String> {
    let inline = [
        "one two ",
        "three",
        " *a b* ",
        " **c _d_** ",
        " `e` ",
        " [f **g**](h) ",
        " ![i](j) ",
        " [ref] ",
        " <i>k</i> ",
        " \\* ",
        " &lt; ",
        " ~~l~~ ",
        "[^a] ",
        " <http://m> ",
        " {n} ",
    ];
    let blocks = [
        "@\n\n",
        "## @\n",
        "@\n---\n",
        "- @\n  @\n- @\n\n",
        "> @\n> @  \n> @\n\n",
        "1. @\n\n   @\n\n",
        "| @ | @ |\n|---|---|\n| @ | @ |\n\n",
        "```\ncode\n```\n",
        "[^a]: @\n\n",
    ];
    let block = (select(blocks.to_vec()), strings(&inline, 5))
        .prop_map(|(block, text)| block.replace('@', &format!("z {}", text.trim())));
    vec(block, 1..6).prop_map(|blocks| blocks.concat() + "\n[ref]: /r\n")
}

fn json() -> impl Strategy<Value = String> {
    let text = strings(
        &[
            "one ",
            "two",
            "{a}",
            "%s",
            "\\n",
            "\\\"",
            "\\u00e9",
            "\\ud83d\\ude00",
            "<b>",
            "</b>",
            "{n, plural, one {# x} other {y}}",
        ],
        6,
    );
    vec(text, 1..6).prop_map(|texts| {
        format!(
            "{{\"k\": [1.0, \"{}\"], \"z\": null}}",
            texts.join("\",\r\n\"")
        )
    })
}

fn cues() -> impl Strategy<Value = String> {
    let text = strings(
        &[
            "one two",
            " three",
            "\nfour",
            "\n- five",
            " <i>six</i>",
            " 7",
        ],
        5,
    );
    vec(text, 1..6).prop_map(|texts| {
        texts
            .iter()
            .map(|text| format!("1\n00:00:01.000 --> 00:00:02.000\nz{text}\n\n"))
            .collect()
    })
}

fn word() -> impl Strategy<Value = Vec<u8>> {
    let runs = [
        "<r><t>one </t></r>",
        "<r><rPr><b/></rPr><t>tw</t></r>",
        "<r><t>o &amp;</t><tab/><t>{a}</t></r>",
        "<hyperlink><r><t>link</t></r></hyperlink>",
        "<bookmarkStart/>",
        "<r><fldChar t='begin'/></r><r><instrText>HYPERLINK x</instrText></r><r><fldChar t='separate'/></r><r><t>f</t></r><r><fldChar t='end'/></r>",
        "<r><drawing/></r>",
        "</p><p>",
    ];
    strings(&runs, 12).prop_map(|runs| {
        let relationships =
            "<Relationships><Relationship Id='a' Type='officeDocument' Target='d.xml'/></Relationships>";
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, xml) in [("_rels/.rels", relationships), ("d.xml", &format!("<document><p>{runs}</p></document>"))] {
            archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(xml.as_bytes()).unwrap();
        }
        archive.finish().unwrap().into_inner()
    })
}

fn files() -> impl Strategy<Value = (Kind, Vec<u8>)> {
    prop_oneof![
        3 => markdown().prop_map(|text| (Kind::Markdown, text.into())),
        1 => json().prop_map(|text| (Kind::Json, text.into())),
        1 => cues().prop_map(|text| (Kind::Srt, text.into())),
        1 => cues().prop_map(|text| (Kind::WebVtt, format!("WEBVTT\n\n{text}").into())),
        1 => word().prop_map(|bytes| (Kind::Docx, bytes)),
    ]
}

fn written(editor: &dyn Editor, replacements: &Replacements) -> Vec<u8> {
    editor
        .write(replacements, SlotTexts::new(), &Surroundings::default())
        .unwrap()
        .bytes
}

/// What must not change, as a reader other than the editor sees it.
fn structure(kind: Kind, bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    let all = |pattern: &str, text: &str| -> Vec<String> {
        regex::Regex::new(pattern)
            .unwrap()
            .find_iter(text)
            .map(|found| found.as_str().to_owned())
            .collect()
    };
    let mut structure = match kind {
        Kind::Markdown => {
            let events = Parser::new_ext(
                &text,
                Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH,
            );
            let named = |event| match event {
                Event::Text(_) | Event::SoftBreak | Event::End(_) => None,
                Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.to_string()),
                other => Some(format!("{other:?}")),
            };
            events.filter_map(named).collect()
        }
        Kind::Json => {
            let value: serde_json::Value = serde_json::from_str(&text).unwrap();
            [
                all(r"\{a\}|%s|plural", &text),
                vec![value["k"].as_array().unwrap().len().to_string()],
            ]
            .concat()
        }
        Kind::Srt | Kind::WebVtt => all(r"(?m)^.*-->.*$|\n\n|</?[a-z]>", &text),
        _ => {
            let mut xml = String::new();
            zip::ZipArchive::new(Cursor::new(bytes))
                .unwrap()
                .by_name("d.xml")
                .unwrap()
                .read_to_string(&mut xml)
                .unwrap();
            let mut reader = quick_xml::Reader::from_str(&xml);
            while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
            all(
                r"<(?:p|tab|hyperlink|bookmarkStart|fldChar|instrText|drawing)\b[^>]*>",
                &xml,
            )
        }
    };
    structure.sort();
    structure
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn marks_that_come_back_give_the_same_piece_and_the_same_file((kind, bytes) in files()) {
        let editor = kind.open(bytes.clone(), encoding_rs::UTF_8).unwrap();
        for (index, piece) in editor.prose().iter().enumerate() {
            let marked = Marked::new(&piece.spans);
            prop_assert_eq!(marked.read(&marked.text), Some(piece.spans.clone()));
            prop_assert!(editor.fits(index, &piece.spans));
        }
        prop_assert_eq!(&written(&*editor, &vec![None; editor.prose().len()]), &bytes);

        let same: Vec<_> = editor.prose().iter().map(|piece| Some(piece.spans.clone())).collect();
        let again = kind.open(written(&*editor, &same), encoding_rs::UTF_8).unwrap();
        prop_assert!(again.prose().iter().map(|piece| piece.text()).eq(editor.prose().iter().map(|piece| piece.text())));
    }

    #[test]
    fn no_answer_changes_the_structure((kind, bytes) in files(), answers in vec(strings(&SIGNS, 5), 1..8)) {
        let editor = kind.open(bytes.clone(), encoding_rs::UTF_8).unwrap();
        let mut answers = answers.iter().cycle();
        let words = regex::Regex::new(r"(?-u)\b(?:z|one|two|a|c|f|three|link)\b").unwrap();
        let mut replacements = Vec::new();
        for (index, piece) in editor.prose().iter().enumerate() {
            let marked = Marked::new(&piece.spans);
            let whole = marked.read(words.replace_all(&marked.text, |_: &regex::Captures| answers.next().unwrap()).trim());
            let mut bare = |span: &Span| match Some(without_marks(answers.next().unwrap())).filter(|answer| !answer.is_empty()) {
                Some(answer) if span.has_words() => Span::Text(answer),
                _ => span.clone(),
            };
            let bare = joined(piece.spans.iter().map(&mut bare));
            replacements.push(whole.into_iter().chain([bare]).find(|spans| editor.fits(index, spans)));
        }
        let written = written(&*editor, &replacements);
        prop_assert_eq!(structure(kind, &written), structure(kind, &bytes), "{}", String::from_utf8_lossy(&written));
    }
}
