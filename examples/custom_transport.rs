//! Carries MCP over a transport that the bridge knows nothing of: a pair of in-process channels.
//! A WebSocket or a message queue works the same way.
//!
//!     PICO_BASE_URL=http://localhost:11434 cargo run --example custom_transport

use pico_ai_bridge::{Bridge, Builder};
use tokio::sync::mpsc;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bridge = Builder::from_env().build()?;
    let (requests, incoming) = mpsc::channel(16);
    let (outgoing, mut replies) = mpsc::channel(16);
    tokio::spawn(carry(bridge.clone(), incoming, outgoing));

    requests
        .send(r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"pico_list_models"}}"#.into())
        .await?;
    drop(requests);
    while let Some(reply) = replies.recv().await {
        println!("{reply}");
    }
    bridge.shut_down().await;
    Ok(())
}

async fn carry(
    bridge: Bridge,
    mut incoming: mpsc::Receiver<String>,
    outgoing: mpsc::Sender<String>,
) {
    while let Some(message) = incoming.recv().await {
        let bridge = bridge.clone();
        let outgoing = outgoing.clone();
        // A task a message, so that a slow generation does not hold up a ping.
        tokio::spawn(async move {
            if let Some(reply) = bridge.handle(message).await {
                let _ = outgoing.send(reply).await;
            }
        });
    }
}
