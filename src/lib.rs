//! An MCP server through which Claude calls the models on a Pico AI Server.
//!
//! Most people run the `pico-ai-bridge` binary. To embed it, build a [`Bridge`] and use one of
//! three levels: [`Bridge::handle`] for a transport of your own, [`Bridge::router`] to mount it in
//! an axum app, or [`Bridge::serve`] to have it listen by itself.
//!
//! ```
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), pico_ai_bridge::SetupError> {
//! let bridge = pico_ai_bridge::Bridge::builder().base_url("http://localhost:11434").build()?;
//! let reply = bridge.handle(r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#).await;
//! assert_eq!(reply.as_deref(), Some(r#"{"jsonrpc":"2.0","id":1,"result":{}}"#));
//! bridge.shut_down().await;
//! # Ok(())
//! # }
//! ```

// Some of the lower layers' functions serve only the command line or the document readers.
#![cfg_attr(
    not(all(feature = "cli", feature = "documents", feature = "query")),
    allow(dead_code, unused_imports)
)]

mod api;
mod base;
mod bridge;
#[cfg(feature = "cli")]
mod cli;
mod contract;
mod delegate;
mod documents;
mod editors;
mod engine;
mod evidence;
mod jobs;
mod mcp;
#[cfg(feature = "documents")]
mod office;
mod pico;
mod readers;
mod redact;
mod search;
mod settings;
mod tables;
mod text;
mod tools;
mod transport;
mod workspace;

pub use base::setup_error::SetupError;
pub use bridge::{Bridge, Builder};
/// The binary's entry point. It is not part of the library's API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use transport::http::{HttpOptions, Server};

/// The ways in for `.fuzz/`.
#[cfg(fuzzing)]
pub mod fuzzing {
    pub use crate::api::fuzzing::*;
    #[cfg(feature = "documents")]
    pub use crate::documents::fuzzing::*;
}
