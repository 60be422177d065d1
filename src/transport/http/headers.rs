//! The MCP headers: which revision a POST speaks, and the modern rule that they mirror the body.

use axum::http::{HeaderMap, StatusCode};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

use super::Refusal;
use crate::mcp::{
    ASSUMED_REVISION, Fault, Incoming, LEGACY_REVISIONS, MODERN_REVISION, Message, Request,
};

const REVISION: &str = "MCP-Protocol-Version";

/// The POST's legacy revision, or None if it is modern.
pub fn check(
    headers: &HeaderMap,
    incoming: &Incoming,
) -> Result<Option<&'static str>, Box<Refusal>> {
    let request = if let Incoming::Single(Message::Request(request)) = incoming {
        Some(request)
    } else {
        None
    };
    let id = request.map_or(Value::Null, |request| request.id.clone());
    revision(headers, request).map_err(|fault| {
        Box::new(Refusal {
            status: StatusCode::BAD_REQUEST,
            id,
            fault,
        })
    })
}

fn revision(headers: &HeaderMap, request: Option<&Request>) -> Result<Option<&'static str>, Fault> {
    if let Some(in_body) = request.and_then(Request::revision).and_then(Value::as_str) {
        mirrors(REVISION, header(headers, REVISION), in_body)?;
    }
    let named = header(headers, REVISION).unwrap_or_else(|| ASSUMED_REVISION.to_owned());
    let legacy = LEGACY_REVISIONS
        .into_iter()
        .find(|revision| *revision == named);
    match request {
        Some(request) if request.is_modern() => {
            request.check()?;
            mirrors("Mcp-Method", header(headers, "Mcp-Method"), &request.method)?;
            if let ("tools/call", Some(name)) =
                (request.method.as_str(), request.params["name"].as_str())
            {
                mirrors(
                    "Mcp-Name",
                    header(headers, "Mcp-Name").and_then(decode),
                    name,
                )?;
            }
            Ok(None)
        }
        _ if legacy.is_some() => Ok(legacy),
        Some(_) if named == MODERN_REVISION => Err(Fault::new(
            Fault::HEADER_MISMATCH,
            format!("{REVISION} is {MODERN_REVISION}, but params._meta names no version."),
        )),
        None if named == MODERN_REVISION => Ok(None),
        _ => Err(Fault::unsupported_revision(
            &named,
            &[&[MODERN_REVISION], &LEGACY_REVISIONS[..]].concat(),
        )),
    }
}

/// A repeated header is one list, which then matches nothing.
fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let values = headers
        .get_all(name)
        .iter()
        .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    values.reduce(|all, value| format!("{all}, {value}"))
}

fn decode(value: String) -> Option<String> {
    match value
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="))
    {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value),
    }
}

fn mirrors(name: &str, in_header: Option<String>, in_body: &str) -> Result<(), Fault> {
    match in_header {
        Some(value) if value == in_body => Ok(()),
        _ => Err(Fault::new(
            Fault::HEADER_MISMATCH,
            format!("The {name} header is missing, or differs from the body."),
        )),
    }
}
