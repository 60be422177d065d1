//! MCP's Streamable HTTP, without sessions: each POST stands alone, so any process can answer it.

mod buffers;
mod endpoint;
mod guard;
mod headers;
mod server;

use axum::{
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
pub use endpoint::router;
pub use guard::HttpOptions;
use serde_json::Value;
pub use server::{Server, listen};

use crate::{base::json, mcp::Fault};

/// A request turned away before it reached a session.
struct Refusal {
    status: StatusCode,
    id: Value,
    fault: Fault,
}

impl Refusal {
    fn new(status: StatusCode, why: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            status,
            id: Value::Null,
            fault: Fault::invalid_request(why),
        })
    }
}

impl IntoResponse for Box<Refusal> {
    fn into_response(self) -> Response {
        (
            self.status,
            [(CONTENT_TYPE, "application/json")],
            json::to_text(&self.fault.into_response(self.id)),
        )
            .into_response()
    }
}
