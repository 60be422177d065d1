//! Transports carry bytes between a client and an MCP session, and do nothing else.

pub mod stdio;
