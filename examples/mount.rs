//! Mounts the bridge at `/tools/pico` in an axum app that has routes of its own.
//!
//!     PICO_BASE_URL=http://localhost:11434 cargo run --example mount

use axum::{Router, routing::get};
use pico_ai_bridge::{Builder, HttpOptions};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bridge = Builder::from_env().build()?;
    let app = Router::new()
        .route("/", get(async || "The app's own page\n"))
        .nest("/tools/pico", bridge.router(&HttpOptions::default())?);

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    eprintln!("MCP is at http://{}/tools/pico", listener.local_addr()?);
    let interrupted = async move {
        let _ = tokio::signal::ctrl_c().await;
        bridge.shut_down().await;
    };
    Ok(axum::serve(listener, app)
        .with_graceful_shutdown(interrupted)
        .await?)
}
