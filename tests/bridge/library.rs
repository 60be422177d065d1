//! The three levels of the public API.

use pico_ai_bridge::{Bridge, HttpOptions};
use tokio::task::spawn_blocking;

use crate::support::{CHAT, Folder, Pico, Value, call_message, http, json, modern, request};

async fn handle(bridge: &Bridge, message: Value) -> Option<Value> {
    let bridge = bridge.clone();
    // Spawned, to prove that the future is Send.
    let reply = tokio::spawn(async move { bridge.handle(message.to_string()).await })
        .await
        .unwrap();
    reply.map(|reply| serde_json::from_str(&reply).unwrap())
}

async fn post(url: &str, message: Value) -> Value {
    let url = url.to_owned();
    spawn_blocking(move || {
        http::post(&url, &[], &message).json()["result"]["structuredContent"].take()
    })
    .await
    .unwrap()
}

#[tokio::test]
async fn handle_answers_messages_and_batches_without_a_session() {
    let pico = Pico::saying("ok");
    let folder = Folder::new();
    let bridge = Bridge::builder()
        .base_url(&pico.url)
        .api_key("key")
        .workspace(folder.path(""))
        .model("m")
        .build()
        .unwrap();
    let replies = handle(
        &bridge,
        json!([
            call_message(1, "pico_ask", json!({"prompt": "q"})),
            request(2, "ping", json!({}))
        ]),
    )
    .await
    .unwrap();
    assert_eq!(
        (
            &replies[0]["result"]["structuredContent"]["answer"],
            &replies[1]["id"]
        ),
        (&json!("ok"), &json!(2))
    );
    assert_eq!(
        (
            pico.last().headers["authorization"].as_str(),
            &pico.last().body["model"]
        ),
        ("Bearer key", &json!("m"))
    );
    assert_eq!(
        handle(
            &bridge,
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
        )
        .await,
        None
    );
    let listen = modern(request(
        1,
        "subscriptions/listen",
        json!({"notifications": {}}),
    ));
    assert_eq!(
        handle(&bridge, listen).await.unwrap()["result"]["resultType"],
        "complete"
    );
    assert!(
        Bridge::builder()
            .build()
            .unwrap_err()
            .to_string()
            .contains("PICO_BASE_URL")
    );
}

#[tokio::test]
async fn image_paths_are_confined_unless_the_embedder_says_otherwise() {
    let pico = Pico::saying("ok");
    let folder = Folder::with(&[("a.png", "ABC")]);
    let call = call_message(1, CHAT, json!({"images": [folder.path("a.png")]}));
    for (allow, kind) in [(false, json!("access_denied")), (true, json!(null))] {
        let bridge = Bridge::builder()
            .base_url(&pico.url)
            .allow_any_image_path(allow)
            .build()
            .unwrap();
        assert_eq!(
            handle(&bridge, call.clone()).await.unwrap()["result"]["structuredContent"]["kind"],
            kind
        );

        let app =
            axum::Router::new().nest("/any/path", bridge.router(&HttpOptions::default()).unwrap());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/any/path", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, app).await });
        assert_eq!(post(&url, call.clone()).await["kind"], kind);

        let server = bridge
            .serve(([127, 0, 0, 1], 0).into(), &HttpOptions::default())
            .await
            .unwrap();
        assert_eq!(
            post(server.url(), call.clone()).await["kind"],
            "access_denied"
        );
    }
}

#[tokio::test]
async fn closing_a_server_frees_its_port_and_leaves_the_bridge_until_it_is_shut_down() {
    let pico = Pico::saying("ok");
    let bridge = Bridge::builder().base_url(&pico.url).build().unwrap();
    let call = call_message(1, CHAT, json!({"prompt": "q"}));
    let server = bridge
        .serve(([127, 0, 0, 1], 0).into(), &HttpOptions::default())
        .await
        .unwrap();
    assert_eq!(post(server.url(), call.clone()).await["answer"], "ok");
    let address = server.url().split('/').nth(2).unwrap().parse().unwrap();
    assert!(
        bridge
            .serve(address, &HttpOptions::default())
            .await
            .is_err()
    );
    server.close().await;
    let again = bridge
        .serve(address, &HttpOptions::default())
        .await
        .unwrap();
    assert_eq!(post(again.url(), call.clone()).await["answer"], "ok");
    bridge.shut_down().await;
    assert_eq!(
        handle(&bridge, call).await.unwrap()["result"]["structuredContent"]["kind"],
        "shutting_down"
    );
}
