//! Transports carry bytes between a client and an MCP session, and do nothing else.

pub mod http;
pub mod stdio;
