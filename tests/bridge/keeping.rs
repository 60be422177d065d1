//! `keep_format`: the model gets only the prose. In the samples, `CAT` is prose and a plain `cat`
//! must stay.

use std::io::Read;

use crate::support::{files::*, *};

pub fn keep() -> Value {
    json!({"prompt": "Translate.", "files": ["in"], "output_dir": "out", "keep_format": true})
}

pub fn replacing(word: &'static str) -> Pico {
    Pico::answering(move |seen| Reply::says(&seen.prompt().replace("cat", word)))
}

/// The new file and the result.
pub fn rewritten(pico: &Pico, name: &str, bytes: impl AsRef<[u8]>) -> (Vec<u8>, Value) {
    let folder = Folder::new();
    folder.write(&format!("in/{name}"), bytes);
    let result = pico
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_map", keep());
    (
        std::fs::read(folder.path(&format!("out/in/{name}"))).unwrap_or_default(),
        result,
    )
}

pub fn text(pico: &Pico, name: &str, source: &str) -> String {
    String::from_utf8(rewritten(pico, name, source).0).unwrap()
}

pub fn part(package: &[u8], name: &str) -> String {
    let mut text = String::new();
    ::zip::ZipArchive::new(std::io::Cursor::new(package))
        .unwrap()
        .by_name(name)
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    text
}

fn run(text: &str, look: &str) -> String {
    let properties = if look.is_empty() {
        String::new()
    } else {
        format!("<w:rPr>{look}</w:rPr>")
    };
    format!(r#"<w:r>{properties}<w:t xml:space="preserve">{text}</w:t></w:r>"#)
}

#[test]
fn text_formats_change_only_in_their_prose() {
    let markdown = "---\nslug: cat\n---\n\n## 1. The CAT #\n\nA CAT\nline\n===\n\n> A **big _CAT_** with `cat`,  \n> and a ![CAT](cat.png \"cat\")\n\
        > near <abbr title=cat>CAT</abbr> or https://example.invalid/a_cat_b.\n\n- [ ] a CAT[^cat]\n\n      cat\n\n\
        | a CAT | `cat` |\n|:--|--:|\n| 5 < 6 CAT | {{ cat }} |\n\n[^cat]: The [CAT][cat] [sic].\n\n[cat]: /cat\n";
    let json = r#"{"cat": ["{cat} CAT %1$s\tCAT <a href=\"cat\">CAT</a>", 1.50, "\u00e9 {cat}\ud800"],
        "b" :"{cat, plural, one {# CAT} other {# CAT of {cat}}} | CAT"}"#;
    let srt = "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>The CAT\nsleeps</i> \n\n2\n00:00:03,000 --> 00:00:04,000\n- CAT?\n- CAT!\n";
    let vtt = "WEBVTT cat\n\nNOTE a cat\n\ncat\n00:01.000 --> 00:02.000 region:cat\n<v cat>A CAT &amp; I\n";
    for (name, sample) in [
        ("a.md", markdown),
        ("a.json", json),
        ("a.srt", srt),
        ("a.vtt", vtt),
    ] {
        for sample in [
            sample.to_owned(),
            format!("\u{FEFF}{}", sample.replace('\n', "\r\n")),
        ] {
            assert_eq!(
                text(&replacing("chat"), name, &sample.replace("CAT", "cat")),
                sample.replace("CAT", "chat")
            );
        }
    }
}

#[test]
fn what_the_model_writes_stays_text() {
    let pico = replacing(r#"<b> | "x" & *y* -->"#);
    assert_eq!(
        text(&pico, "a.json", r#"["cat"]"#),
        r#"["<b> | \"x\" & *y* -->"]"#
    );
    assert_eq!(
        text(&pico, "a.md", "|cat|\n|-|\n"),
        "|\\<b> \\| \"x\" \\& \\*y\\* -->|\n|-|\n"
    );
    assert_eq!(
        text(&pico, "a.vtt", "WEBVTT\n\n0:1.0 --> 0:2.0\ncat"),
        "WEBVTT\n\n0:1.0 --> 0:2.0\n&lt;b> | \"x\" &amp; *y* --&gt;"
    );
    assert_eq!(text(&replacing("# 1. a"), "a.md", "cat\n"), "\\# 1. a\n");
    assert_eq!(
        text(&replacing("注意："), "a.md", "**cat**x\n"),
        "**注意：**&#120;\n"
    );
    assert_eq!(
        text(&replacing("chat"), "a.md", "[cat] [cat][]\n\n[cat]: /a\n"),
        "[chat][cat] [chat][cat]\n\n[cat]: /a\n"
    );
}

#[test]
fn a_file_keeps_its_encoding() {
    let utf_16 = |text: &str| -> Vec<u8> {
        format!("\u{FEFF}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    assert_eq!(
        rewritten(&replacing("é"), "a.json", utf_16(r#"["cat"]"#)).0,
        utf_16(r#"["é"]"#)
    );
    assert_says(
        &rewritten(&replacing("é"), "a.md", b"cat caf\xe9").1["warnings"],
        "pass its encoding",
    );
    for (word, written) in [("é", &b"\xe9 caf\xe9"[..]), ("猫", "猫 café".as_bytes())] {
        let folder = Folder::new();
        folder.write("in/a.md", b"cat caf\xe9");
        replacing(word)
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_map", with(&keep(), json!({"encoding": "latin1"})));
        assert_eq!(std::fs::read(folder.path("out/in/a.md")).unwrap(), written);
    }
}

#[test]
fn named_placeholders_may_move_and_positional_ones_may_not() {
    let pico = Pico::answering(|seen| {
        Reply::says(
            &seen
                .prompt()
                .replace("{var1} cat {var2}", "{var2} chat {var1}")
                .replace("cat", "CHAT"),
        )
    });
    assert_eq!(
        text(&pico, "a.json", r#"["{a} cat {b}"]"#),
        r#"["{b} chat {a}"]"#
    );
    let (written, result) = rewritten(&pico, "a.json", "[1,\n\"%s cat %d\"]");
    assert_eq!(written, b"[1,\n\"%s CHAT %d\"]");
    assert_says(
        &result["warnings"],
        "(in/a.json): Some text was rewritten in fragments",
    );
}

#[test]
fn short_pieces_share_requests_and_a_repeat_resumes_in_the_middle() {
    let strings: Vec<String> = (0..200)
        .map(|index| format!("cat {}", index % 160))
        .collect();
    let folder = Folder::with(&[("in/a.json", &json!(strings).to_string())]);
    let failing = Pico::answering(|seen| match seen.prompt() {
        prompt if prompt.contains("cat 150") => Reply::text(400, "no"),
        prompt => Reply::says(&format!(
            "Here you are:\n\n{}\n\nAnything else?",
            prompt.replace("cat", "chat")
        )),
    });
    assert_eq!(
        failing
            .bridge()
            .workspace(&folder)
            .start()
            .call("pico_map", keep())["failed"],
        1
    );
    assert!(!folder.has("out/in/a.json"));
    let pico = replacing("chat");
    pico.bridge()
        .workspace(&folder)
        .start()
        .call("pico_map", keep());
    assert_eq!(
        (folder.read("out/in/a.json"), pico.count()),
        (json!(strings).to_string().replace("cat", "chat"), 3)
    );
}

#[test]
fn a_change_outside_the_prose_has_the_file_done_again() {
    let folder = Folder::with(&[("in/a.json", r#"{"a": "cat"}"#)]);
    let mut bridge = replacing("chat").bridge().workspace(&folder).start();
    bridge.call("pico_map", keep());
    assert_eq!(bridge.call("pico_map", keep())["resumed"], 1);
    folder.write("in/a.json", r#"{"b": "cat"}"#);
    bridge.call("pico_map", keep());
    assert_eq!(folder.read("out/in/a.json"), r#"{"b": "chat"}"#);
}

#[test]
fn a_line_that_a_translation_skipped_is_asked_again_and_named_if_it_stays() {
    let source = r#"["one two three", "four five six", "seven eight nine", "ten twenty thirty", "shy little words", "stubborn little words"]"#;
    let pico = Pico::answering(|seen| {
        let is_copied = |line: &str| {
            line.contains("stubborn") || line.contains("shy") && seen.prompt().contains('\n')
        };
        let lines = seen.prompt().lines().map(|line| {
            if is_copied(line) {
                line.to_owned()
            } else {
                line.to_uppercase()
            }
        });
        Reply::says(&lines.collect::<Vec<_>>().join("\n"))
    });
    let (written, result) = rewritten(&pico, "a.json", source);
    assert_eq!(
        written,
        source
            .to_uppercase()
            .replace("STUBBORN LITTLE WORDS", "stubborn little words")
            .as_bytes()
    );
    assert_says(&result["warnings"], "copied some");
}

#[test]
fn a_file_that_cannot_be_kept_fails_its_own_row_before_any_request() {
    for (name, content, cause) in [
        ("a.yaml", "a: [cat", "not valid YAML"),
        ("a.pptx", "PK cat", "is not a PowerPoint file"),
        ("a.pdf", "%PDF-1.4", "XLSX and plain text"),
        (
            "a.json",
            "{\n\"a\": \"cat\",}",
            "not valid JSON, from line 2",
        ),
        ("a.srt", "cat", "is not SRT"),
        ("a.docx", "PK cat", "is not a Word file"),
    ] {
        let pico = replacing("chat");
        let (written, result) = rewritten(&pico, name, content);
        assert_says(&result["warnings"], cause);
        assert!(
            written.is_empty() && pico.count() == 0 && result["failed"] == 1,
            "{result}"
        );
    }
    assert_eq!(text(&replacing("chat"), "a.txt", "a cat\n"), "a chat\n");
    let essay = Pico::answering(|seen| {
        Reply::says(
            &seen
                .prompt()
                .replace("cat", &"A small animal. ".repeat(20))
                .replace("dog", "chien"),
        )
    });
    let (written, result) = rewritten(&essay, "a.json", r#"["cat", "dog"]"#);
    assert_eq!(written, br#"["cat", "chien"]"#);
    assert_says(&result["warnings"], "stands as it was");
    assert_says(
        &rewritten(&Pico::saying(""), "a.md", "cat").1["warnings"],
        "no usable answer for any",
    );
}

#[test]
fn a_word_file_keeps_its_looks_links_and_fields() {
    let sign = |kind: &str| format!(r#"<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>"#);
    let field = [
        sign("begin"),
        "<w:r><w:instrText>REF cat</w:instrText></w:r>".into(),
        sign("separate"),
        run("cat", ""),
        sign("end"),
    ]
    .concat();
    let bookmark = r#"<w:bookmarkStart w:id="1"/><w:bookmarkEnd w:id="1"/>"#;
    let split = [
        run("The c", ""),
        format!("<w:proofErr/>{bookmark}"),
        run("at is ", r#"<w:lang w:val="en"/>"#),
    ]
    .concat();
    let rest = |word: &str| {
        format!(
            "{}{}<w:hyperlink>{}</w:hyperlink>{}{field}",
            run(word, "<w:b/>"),
            run(", see ", ""),
            run(word, "<w:u/>"),
            run(" in ", "")
        )
    };
    let body = |content: String| format!("<w:p><w:pPr><w:jc/></w:pPr>{content}</w:p>");
    let header = |word: &str| format!("<w:hdr><w:p>{}</w:p></w:hdr>", run(word, ""));
    let pico = replacing("chat & co");
    let (written, _) = rewritten(
        &pico,
        "a.docx",
        docx(&body(split + &rest("cat")), &[("header", &header("cat"))]),
    );
    let expected = body(
        [
            run("The chat &amp; co", ""),
            bookmark.into(),
            run(" is ", ""),
            rest("chat &amp; co"),
        ]
        .concat(),
    );
    assert_eq!(
        part(&written, "word/document.xml"),
        format!("<w:document><w:body>{expected}</w:body></w:document>")
    );
    assert_eq!(part(&written, "word/header.xml"), header("chat &amp; co"));
    assert_eq!(
        pico.prompts(),
        ["1. The cat{var1} is [cat](#2), see [cat](#3) in {var4}\n2. cat"]
    );
}

#[test]
fn the_text_of_a_word_file_that_is_not_rewritten_is_named() {
    let hidden = "<w:del><w:r><w:delText>Ada</w:delText></w:r></w:del><w:r><w:pict><v:textpath/></w:pict></w:r>";
    let file = docx(
        &format!("<w:p>{}{hidden}</w:p>", run("cat", "")),
        &[("comments", "<w:comments><w:comment/></w:comments>")],
    );
    let (_, result) = rewritten(&replacing("chat"), "a.docx", file);
    for kind in ["comments", "tracked deletions", "text boxes"] {
        assert_says(
            &result["warnings"],
            &format!("(in/a.docx): Not rewritten: {kind}"),
        );
    }
    assert_eq!(
        rewritten(&replacing("chat"), "a.docx", docx(&paragraph("cat"), &[]))
            .1
            .get("warnings"),
        None
    );
}
