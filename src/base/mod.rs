//! Small tools that every layer uses. Nothing here knows MCP or a model server.

pub mod access;
pub mod fingerprint;
pub mod heartbeat;
pub mod json;
pub mod limits;
pub mod location;
pub mod media;
pub mod progress;
pub mod seal;
pub mod secret;
pub mod setup_error;
pub mod strings;
