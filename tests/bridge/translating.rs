//! Rewritten sites, locale files and Office files still work, and a second run asks only for what
//! changed. In the samples, `CAT` is prose and a plain `cat` must stay.

use crate::{
    keeping::{keep, part, replacing, rewritten, text},
    support::{files::*, *},
};

fn assert_keeps(name: &str, sample: &str) {
    for sample in [
        sample.to_owned(),
        format!("\u{FEFF}{}", sample.replace('\n', "\r\n")),
    ] {
        let written = text(&replacing("chat"), name, &sample.replace("CAT", "cat"));
        assert_eq!(written, sample.replace("CAT", "chat"));
    }
}

/// A new bridge each time, so what it remembers is on disk. It gives the result and what was asked.
fn run(folder: &Folder, arguments: &Value) -> (Value, String) {
    let pico = replacing("chat");
    let result = pico
        .bridge()
        .workspace(folder)
        .start()
        .call("pico_map", arguments.clone());
    (result, pico.prompts().join("\n"))
}

#[test]
fn the_syntax_of_site_generators_stays() {
    for sample in [
        "---\ntitle: A CAT\nslug: cat\ndescription: >\n  The CAT\n---\n\n## CAT {#cat}\n",
        "+++\ntitle = \"A CAT\"\ntype = 'cat'\n+++\n:::cat[A CAT]\nCAT\n:::\n\n::: cat A CAT\n:::\n",
        "!!! cat \"A CAT\"\n\n    A CAT :cat-face: ++cat+x++\n\n    ```\n    cat\n    ```\n\n    CAT\n",
        "=== \"cat\"\n    - CAT\n\n--8<-- \"cat.md\"\n\n[CAT](cat){ .cat }\n\nCAT\n\n    cat\n",
        "{{< cat\n  a=\"cat\" >}}\n[CAT]({{< ref \"cat\" >}}) \\(cat\\)\n{{< highlight go >}}\ncat\n\ncat\n{{< /highlight >}}\n",
        "CAT\n:   !!! cat\n\n        [CAT][cat][^cat]\n\n    [cat]: cat.md\n    [^cat]:\n        CAT\n",
        "[A CAT]\n[cat]\n\n<p markdown>CAT [cat] CAT</p>\n\n[cat]: cat.md\n",
        "[A CAT][cat.cat], as another file defines it.\n",
        "=== \"a\"\n    CAT\n    ```\n\n=== \"b\"\n    CAT\n\n    ```\n    cat\n\n    cat\n    ```\n",
        "{{< code-toggle >}}\ncat: cat\n{{</ code-toggle >}}\n\n{{< my >}}\ncat = 'cat'\n{{< /my >}}\n\n{{< my >}}\nCAT\n{{< /my >}}\n",
        "{% if cat %}\nCAT {{ cat | upcase }}\n{: .cat }\n{% endif %}\n",
        "> [!cat]- A CAT\n> CAT [[cat|cat]] ![[cat.png]] #cat ^cat\n",
        "<div class=\"cat\">\n  <p>A <b>CAT</b>\n  and CAT</p>\n  <pre>cat\n\ncat</pre>\n</div>\n",
    ] {
        assert_keeps("a.md", sample);
    }
    let mdx = "import cat from 'cat';\n\nCAT {cat({a: '}'})} \\{a CAT\\}\n\n<Tabs a={() => cat > 1}>\n  \
        <Tab value=\"cat\">\n    CAT\n\n    - CAT\n  </Tab>\n  <li>CAT</li>\n  <li>CAT</li>\n</Tabs>\n";
    assert_keeps("a.mdx", mdx);
    assert_eq!(
        text(&replacing("{a b} <2"), "a.mdx", "cat 2\n"),
        "\\{a b\\} \\<2 2\n"
    );
    let (written, result) = rewritten(&replacing("chat"), "a.md", "@@@ cat\ncat\n");
    assert_eq!(written, b"@@@ cat\nchat\n");
    assert_says(&result["warnings"], "does not know");
}

#[test]
fn the_syntax_of_messages_stays() {
    assert_keeps(
        "a.json",
        r#"["CAT :cat %cat% %<cat>s $t(cat, {\"a\": f(1)})", "{0} CAT|[2,*] CAT", "%25 CAT 40%ige", "CAT [%cat:a::cat%]"]"#,
    );
    assert_keeps(
        "a.json",
        r#"{"a": {"message": "CAT $cat$", "description": "cat"}}"#,
    );
    assert_keeps("a.arb", r#"{"a": "CAT", "@a": {"description": "cat"}}"#);
    assert_keeps(
        "a.yml",
        "cat: # cat\n  é: CAT # cat\n  b: ['CAT''s', \"CAT %{cat}\", cat.md, :cat]\n  c: |\n    CAT\n\n      CAT\n  d: &cat CAT\n  e: *cat\n",
    );
    assert_eq!(
        text(&replacing("a: b"), "a.yaml", "a: cat\nb: cat"),
        "a: \"a: b\"\nb: \"a: b\""
    );
    let elided = Pico::answering(|seen| Reply::says(&seen.prompt().replace("of ", "d'")));
    assert_eq!(
        text(&elided, "a.json", r#"["of {a}", "of {{a}}"]"#),
        r#"["d’{a}", "d'{{a}}"]"#
    );
}

#[test]
fn a_link_to_a_heading_still_arrives_also_when_it_is_new() {
    let folder = Folder::with(&[
        ("in/a.md", "[x](b.md#my-cat)\n"),
        ("in/b.md", "# My cat\n\n# A cat\n\n# One cat\n"),
    ]);
    run(&folder, &keep());
    assert_eq!(
        folder.read("out/in/b.md"),
        "# <a id=\"my-cat\"></a>My chat\n\n# A chat\n\n# One chat\n"
    );
    folder.write("in/c.md", "[[b#One cat]] [x](/site/b/#a-cat)\n");
    let (_, asked) = run(&folder, &keep());
    assert_eq!(
        folder.read("out/in/b.md"),
        "# <a id=\"my-cat\"></a>My chat\n\n# <a id=\"a-cat\"></a>A chat\n\n# One cat\n"
    );
    assert!(!asked.contains("cat"), "{asked}");
}

#[test]
fn a_link_in_the_front_matter_arrives_too() {
    let folder = Folder::with(&[
        ("in/a.md", "---\nlinks:\n  - b.md#my-cat\n---\nA cat.\n"),
        ("in/b.md", "# My <!-- new --> cat\n"),
    ]);
    run(&folder, &keep());
    assert_eq!(
        folder.read("out/in/b.md"),
        "# <a id=\"my-cat\"></a>My <!-- new --> chat\n"
    );
}

#[test]
fn a_piece_that_loses_its_figure_is_left_and_asked_again_by_the_next_call() {
    let folder = Folder::with(&[("in/a.txt", "A cat.\n\n- Feed the cat 2.5 g.\n")]);
    let careless = Pico::answering(|seen| {
        Reply::says(&seen.prompt().replace("cat", "chat").replace("2.5", "25"))
    });
    let result = careless
        .bridge()
        .workspace(&folder)
        .start()
        .call("pico_map", keep());
    assert_says(&result["warnings"], "incomplete");
    assert_eq!(
        folder.read("out/in/a.txt"),
        "A chat.\n\n- Feed the cat 2.5 g.\n"
    );
    let (result, asked) = run(&folder, &keep());
    assert_eq!(
        (&result["succeeded"], &*asked),
        (&json!(1), "1. Feed the cat 2.5 g.")
    );
}

#[test]
fn answers_that_slipped_by_a_line_are_not_kept() {
    let lines = [
        "The cat?",
        "It has been sleeping on the mat by the door all day.",
        "A cat?",
        "It will not wake before the evening meal is served.",
        "My cat!",
    ];
    let slipping = Pico::answering(move |seen| match seen.prompt().lines().count() {
        5 => Reply::says(
            &(1..=5)
                .map(|n| format!("{n}. {}\n", lines[n % 5].to_uppercase()))
                .collect::<String>(),
        ),
        _ => Reply::says(&seen.prompt().to_uppercase()),
    });
    let source = json!(lines).to_string();
    assert_eq!(text(&slipping, "a.json", &source), source.to_uppercase());
}

#[test]
fn a_correction_stays_and_any_other_edit_has_the_file_left_alone() {
    let folder = Folder::with(&[("in/a.md", "One cat.\n\nTwo cat.\n\n    code\n")]);
    run(&folder, &keep());
    schemas::check("results/stored_pieces.json", &memory_of(&folder).1);
    folder.write("out/in/a.md", "Un *chat*.\n\nTwo chat.\n\n    code\n");
    for new in ["Six", "Ten"] {
        folder.write(
            "in/a.md",
            format!("{new} cat.\n\nTwo cat.\n\nOne cat.\n\n    code\n"),
        );
        assert_eq!(run(&folder, &keep()).1, format!("1. {new} cat."));
        assert_eq!(
            folder.read("out/in/a.md"),
            format!("{new} chat.\n\nTwo chat.\n\nUn *chat*.\n\n    code\n")
        );
    }
    folder.write("in/a.md", "Old cat.\n");
    for edited in [
        "Ten chat.\n\nTwo chat.\n\nUn *chat*.\n\n    mine\n",
        "Two chat.\n\nTen chat.\n\nUn *chat*.\n\n    code\n",
    ] {
        folder.write("out/in/a.md", edited);
        assert_says(&run(&folder, &keep()).0["warnings"], "was left alone");
        assert_eq!(folder.read("out/in/a.md"), edited);
    }
}

/// The path and the content of the one memory in `out`.
fn memory_of(folder: &Folder) -> (std::path::PathBuf, Value) {
    let mut paths = std::fs::read_dir(folder.path("out"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let path = paths
        .find(|path| path.to_string_lossy().contains(".pico-pieces-"))
        .unwrap();
    let content = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    (path, content)
}

/// A release that kept no memory wrote such files.
#[test]
fn a_file_with_no_memory_gets_one_when_it_resumes() {
    let folder = Folder::with(&[("in/a.md", "One cat.\n")]);
    run(&folder, &keep());
    std::fs::remove_file(memory_of(&folder).0).unwrap();
    assert_eq!(run(&folder, &keep()).0["resumed"], 1);
    folder.write("in/a.md", "One cat.\n\nTwo cat.\n");
    assert_eq!(run(&folder, &keep()).1, "1. Two cat.");
    assert_eq!(folder.read("out/in/a.md"), "One chat.\n\nTwo chat.\n");
}

#[test]
fn output_file_completes_a_persons_json_and_follows_its_locale() {
    let folder = Folder::with(&[
        (
            "en.arb",
            r#"{"@@locale": "en", "a": "cat", "m": {"b": "my cat"}}"#,
        ),
        ("fr.arb", r#"{"m": {"own": [1]}, "a": "Minou"}"#),
        ("en.yml", "en:\n  a: cat\n"),
    ]);
    let to = |source, target| json!({"prompt": "T", "files": [source], "output_file": target, "keep_format": true});
    assert_eq!(run(&folder, &to("en.arb", "fr.arb")).1, "1. my cat");
    assert_eq!(
        folder.read("fr.arb"),
        r#"{"@@locale": "fr", "a": "Minou", "m": {"b": "my chat","own": [1]}}"#
    );
    folder.write("en.arb", r#"{"z": "cat", "m": "cat"}"#);
    run(&folder, &to("en.arb", "fr.arb"));
    assert_eq!(
        folder.read("fr.arb"),
        r#"{"z": "Minou", "m": {"b": "my chat","own": [1]}}"#
    );
    run(&folder, &to("en.yml", "no.yml"));
    assert_eq!(folder.read("no.yml"), "\"no\":\n  a: chat\n");
    assert_fails(
        &run(&folder, &to("en.yml", "fr.json")).0,
        "invalid_arguments",
        "extension",
    );
}

#[test]
fn decks_workbooks_and_text_boxes_are_rewritten() {
    let pico = replacing("chat");
    let deck = rewritten(&pico, "a.pptx", pptx(&[("A cat", "My cat")])).0;
    assert!(part(&deck, "ppt/slides/slide0.xml").contains("<a:t>A chat</a:t>"));
    assert!(part(&deck, "ppt/notes/slide0.xml").contains("My chat"));

    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook
        .add_worksheet()
        .write_row(0, 0, ["A\ncat", "old cat"])
        .unwrap();
    sheet
        .write_formula(1, 0, r#"=COUNTIF(A1:B1,"Old cat")"#)
        .unwrap();
    let cells = part(
        &rewritten(&pico, "a.xlsx", workbook.save_to_buffer().unwrap()).0,
        "xl/sharedStrings.xml",
    );
    assert!(
        cells.contains(">A\nchat</t>") && cells.contains(">old cat<"),
        "{cells}"
    );

    let text_box = format!(
        "<w:r><w:pict><w:txbxContent>{}</w:txbxContent></w:pict></w:r>",
        paragraph("cat")
    );
    let body = format!(
        "<w:p><w:pPr><w:keepNext/><w:jc/></w:pPr><w:r><w:t>cat</w:t></w:r>{text_box}</w:p>"
    );
    let letter = part(
        &rewritten(&replacing("חתול"), "a.docx", docx(&body, &[])).0,
        "word/document.xml",
    );
    assert_eq!(
        letter
            .matches("<w:rtl/></w:rPr><w:t xml:space=\"preserve\">חתול")
            .count(),
        2
    );
    assert!(letter.contains("<w:keepNext/><w:bidi/><w:jc/>"), "{letter}");
}

#[test]
fn a_model_that_cannot_stop_reasoning_finishes() {
    for reasoning in ["Hmm.", ""] {
        let pico = Pico::answering(move |seen| {
            let has_room = seen.body["max_tokens"].as_u64() > Some(1000);
            let content = if has_room {
                seen.prompt().replace("cat", "chat")
            } else {
                String::new()
            };
            let message = json!({"role": "assistant", "content": content, "reasoning": reasoning});
            json!({"choices": [{"message": message, "finish_reason": if has_room { "stop" } else { "length" }}]}).into()
        });
        assert_eq!(
            text(&pico, "a.json", r#"["cat", "a cat"]"#),
            r#"["chat", "a chat"]"#
        );
    }
}
