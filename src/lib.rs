//! An MCP server through which Claude calls the models on a Pico AI Server.

mod api;
mod cli;
mod delegate;
mod error;
mod json;
mod limits;
mod location;
mod mcp;
mod pico;
mod progress;
mod schema;
mod secret;
mod settings;
mod text;
mod tokens;
mod tools;
mod transport;
mod workspace;

/// The binary's entry point. It is not part of the library's API.
#[doc(hidden)]
pub use cli::main as run_command_line;
