//! Small tools that every layer uses. Nothing here knows MCP or a model server.

pub mod json;
pub mod limits;
pub mod location;
pub mod progress;
pub mod secret;
pub mod setup_error;
pub mod text;
