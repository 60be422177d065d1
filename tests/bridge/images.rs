//! The `images` argument.

use crate::support::*;

#[test]
fn each_api_gets_images_in_its_own_shape() {
    let pico = Pico::saying("ok");
    let home = Folder::with(&[("a.PNG", "ABC")]);
    let mut bridge = pico
        .bridge()
        .env("HOME", &home.path(""))
        .env("USERPROFILE", &home.path(""))
        .start();
    let images = json!(["~/a.PNG", "HTTP://images.invalid/b", "data:,a%20b"]);
    let urls = [
        "data:image/png;base64,QUJD",
        "HTTP://images.invalid/b",
        "data:,a%20b",
    ];

    bridge.call(CHAT, json!({"prompt": "q", "images": images}));
    let parts = urls.map(|url| json!({"type": "image_url", "image_url": {"url": url}}));
    assert_eq!(
        pico.last().body["messages"][0]["content"],
        json!([{"type": "text", "text": "q"}, parts[0], parts[1], parts[2]])
    );

    bridge.call("pico_responses", json!({"input": [], "images": images}));
    assert_eq!(
        pico.last().body["input"],
        json!([{"role": "user", "content": urls.map(|url| json!({"type": "input_image", "image_url": url}))}])
    );

    let messages = json!([{"role": "user", "content": "q", "images": ["QQ=="]}, {"role": "assistant", "content": "a"}]);
    bridge.call(
        "pico_ollama_chat",
        json!({"messages": messages, "images": images}),
    );
    assert_eq!(
        pico.last().body["messages"][0]["images"],
        json!(["QQ==", "QUJD", "HTTP://images.invalid/b", "YSBi"])
    );
}

#[test]
fn arguments_are_checked_before_any_file_is_read() {
    let mut bridge = Pico::saying("ok").bridge().start();
    let missing = json!({"images": ["missing.png"]});
    for (tool, more, kind, phrase) in [
        (
            CHAT,
            json!({"messages": [{"role": "assistant", "content": "a"}]}),
            "invalid_arguments",
            "no user message",
        ),
        (
            CHAT,
            json!({"messages": [{"role": "user", "content": 1}]}),
            "invalid_arguments",
            "a string or an array",
        ),
        (
            CHAT,
            json!({"extra": {"messages": []}}),
            "invalid_arguments",
            "extra.messages",
        ),
        (
            "pico_ollama_chat",
            json!({"messages": [{"role": "user", "content": "", "images": null}]}),
            "invalid_arguments",
            "array",
        ),
        (
            "pico_ollama_chat",
            json!({"images": ["data:;base64,Q"]}),
            "invalid_arguments",
            "images.0",
        ),
        (CHAT, json!({}), "image_read_failed", "missing.png"),
    ] {
        assert_fails(&bridge.call(tool, with(&missing, more)), kind, phrase);
    }
}

#[test]
fn what_is_no_image_file_is_refused_while_the_queue_is_busy() {
    let pico = Pico::manual();
    let folder = Folder::new();
    let mut bridge = pico.bridge().start();
    bridge.start_chat(1, "holds the queue");
    let large = folder.sparse("large.png", 128 << 20);
    let mut cases = vec![
        (json!([folder.path("")]), "a folder"),
        (
            json!([folder.sparse("huge.png", (128 << 20) + 1)]),
            "limit of 128 MiB",
        ),
        (
            json!([large, large, large, large, large]),
            "limit of 512 MiB",
        ),
    ];
    if cfg!(unix) {
        assert!(
            std::process::Command::new("mkfifo")
                .arg(folder.path("pipe"))
                .status()
                .unwrap()
                .success()
        );
        cases.extend([
            (json!([folder.path("pipe")]), "a pipe"),
            (json!(["/dev/zero"]), "a device"),
        ]);
    }
    for (images, reason) in cases {
        assert_fails(
            &bridge.call(CHAT, json!({"images": images})),
            "image_read_failed",
            reason,
        );
    }
}

#[test]
fn a_file_is_read_only_when_its_turn_comes() {
    let pico = Pico::manual();
    let folder = Folder::with(&[("a.png", "old")]);
    let mut bridge = pico.bridge().start();
    bridge.start_chat(1, "holds the queue");
    bridge.send(&call_message(
        2,
        "pico_ollama_chat",
        json!({"images": [folder.path("a.png")]}),
    ));
    bridge.ping();
    folder.write("a.png", "ABC");
    pico.next().say("ok");
    assert_eq!(
        pico.next().seen.body["messages"][0]["images"],
        json!(["QUJD"])
    );
}

#[test]
fn over_http_a_path_must_lie_in_the_workspace() {
    let pico = Pico::saying("ok");
    let inside = Folder::with(&[("a.png", "ABC")]);
    let outside = Folder::with(&[("b.png", "no")]);
    let image = |path: &str| json!({"images": [path]});
    assert_fails(
        &pico
            .bridge()
            .serve(&[])
            .call(CHAT, image(&inside.path("a.png"))),
        "access_denied",
        "no workspace",
    );

    let mut bridge = pico.bridge().workspace(&inside).serve(&[]);
    for (tool, more) in [
        (CHAT, json!({})),
        ("pico_responses", json!({})),
        ("pico_ollama_chat", json!({})),
        ("pico_compare_models", json!({"models": ["a", "b"]})),
    ] {
        assert_fails(
            &bridge.call(tool, with(&image(&outside.path("b.png")), more)),
            "access_denied",
            "outside the workspace",
        );
    }
    assert_eq!(pico.count(), 0);
    assert_eq!(bridge.call(CHAT, image("a.png"))["answer"], "ok");
    assert_eq!(
        pico.bridge()
            .workspace(&inside)
            .start()
            .call(CHAT, image(&outside.path("b.png")))["answer"],
        "ok"
    );
}
