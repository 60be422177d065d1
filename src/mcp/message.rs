//! The JSON-RPC envelope: what arrives, sorted into requests, notifications and faults.

use serde_json::{Map, Value, json};

use super::MODERN_REVISION;
use crate::base::{json, limits, strings};

const REVISION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const CLIENT_KEY: &str = "io.modelcontextprotocol/clientInfo";

pub enum Incoming {
    Single(Message),
    Batch(Vec<Message>),
}

pub enum Message {
    Request(Request),
    Notification {
        method: String,
        params: Value,
    },
    /// A client's response. The bridge asks nothing, so it is ignored.
    Response,
    Invalid {
        id: Value,
        fault: Fault,
    },
}

pub struct Request {
    /// A string or a safe integer.
    pub id: Value,
    pub method: String,
    /// An object, once `check` has passed.
    pub params: Value,
}

/// A JSON-RPC error.
pub struct Fault {
    pub code: i32,
    message: String,
    data: Option<Value>,
}

impl Incoming {
    pub fn parse(bytes: &[u8]) -> Self {
        match json::parse(&strings::decode(bytes)) {
            Ok(json::Parsed {
                value: Value::Array(items),
                too_deep,
            }) => Self::Batch(
                items
                    .into_iter()
                    .map(|item| Message::sort(item, too_deep))
                    .collect(),
            ),
            Ok(json::Parsed { value, too_deep }) => Self::Single(Message::sort(value, too_deep)),
            Err(error) => Self::invalid(Fault::new(
                Fault::PARSE_ERROR,
                format!("The message is not JSON: {error}."),
            )),
        }
    }

    /// Stands for a message that was too long to read.
    pub fn too_large() -> Self {
        Self::invalid(Fault::too_large())
    }

    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        let messages = match self {
            Self::Single(message) => std::slice::from_ref(message),
            Self::Batch(messages) => messages,
        };
        messages.iter().filter_map(|message| {
            if let Message::Request(request) = message {
                Some(request)
            } else {
                None
            }
        })
    }

    fn invalid(fault: Fault) -> Self {
        Self::Single(Message::Invalid {
            id: Value::Null,
            fault,
        })
    }
}

impl Message {
    fn sort(value: Value, too_deep: bool) -> Self {
        let invalid = |id: Option<Value>, why: &str| Self::Invalid {
            id: id.unwrap_or_default(),
            fault: Fault::invalid_request(why),
        };
        let Value::Object(mut fields) = value else {
            return invalid(None, "A message must be a JSON object.");
        };
        if !fields.contains_key("method")
            && (fields.contains_key("result") || fields.contains_key("error"))
        {
            return Self::Response;
        }
        let id = fields.remove("id");
        if id.as_ref().is_some_and(|id| !is_id(id)) {
            return invalid(None, "id must be a string or a safe integer.");
        }
        if fields.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return invalid(id, "jsonrpc must be \"2.0\".");
        }
        let Some(Value::String(method)) = fields.remove("method") else {
            return invalid(id, "method must be a string.");
        };
        let params = fields.remove("params").unwrap_or_else(|| Map::new().into());
        match id {
            None => Self::Notification { method, params },
            id if too_deep => invalid(id, &format!("The message {}.", json::too_deep())),
            Some(id) => Self::Request(Request { id, method, params }),
        }
    }
}

impl Request {
    /// The revision that a modern request names.
    pub fn revision(&self) -> Option<&Value> {
        self.params["_meta"].get(REVISION_KEY)
    }

    pub fn is_modern(&self) -> bool {
        self.revision().is_some() || self.method == "server/discover"
    }

    /// Whether its reply may be a long time coming.
    pub fn takes_time(&self) -> bool {
        matches!(self.method.as_str(), "tools/call" | "subscriptions/listen")
    }

    pub fn progress_token(&self) -> Option<&Value> {
        self.params["_meta"]
            .get("progressToken")
            .filter(|token| token.is_string() || token.is_number())
    }

    /// Checks the shape of `params`, and a modern request's metadata.
    pub fn check(&self) -> Result<(), Fault> {
        require(self.params.is_object(), "params must be an object.")?;
        require(
            self.params.get("_meta").is_none_or(Value::is_object),
            "params._meta must be an object.",
        )?;
        if !self.is_modern() {
            return Ok(());
        }
        match self.revision().and_then(Value::as_str) {
            Some(MODERN_REVISION) => {}
            Some(other) => return Err(Fault::unsupported_revision(other, &[MODERN_REVISION])),
            None => {
                return Err(Fault::invalid_params(format!(
                    "_meta needs the string {REVISION_KEY}."
                )));
            }
        }
        let meta = &self.params["_meta"];
        require(
            meta[CAPABILITIES_KEY].is_object(),
            &format!("_meta needs the object {CAPABILITIES_KEY}."),
        )?;
        require(
            meta.get(CLIENT_KEY).is_none_or(is_client_info),
            &format!("{CLIENT_KEY} needs a name and a version."),
        )
    }
}

fn is_id(value: &Value) -> bool {
    value.is_string()
        || value
            .as_i64()
            .is_some_and(|id| id.unsigned_abs() <= json::MAX_SAFE_INTEGER)
}

pub fn is_client_info(value: &Value) -> bool {
    value["name"].is_string() && value["version"].is_string()
}

pub fn require(condition: bool, otherwise: &str) -> Result<(), Fault> {
    if condition {
        Ok(())
    } else {
        Err(Fault::invalid_params(otherwise))
    }
}

pub fn response(id: Value, result: Value) -> Value {
    Value::from_iter([("jsonrpc", "2.0".into()), ("id", id), ("result", result)])
}

pub fn notification(method: &str, params: &Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

impl Fault {
    pub const PARSE_ERROR: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const METHOD_NOT_FOUND: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const HEADER_MISMATCH: i32 = -32020;

    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            data: None,
        }
    }

    pub fn invalid_request(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_REQUEST, message)
    }

    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    pub fn too_large() -> Self {
        Self::invalid_request(format!(
            "The message is over the limit of {}.",
            limits::describe(limits::REQUEST_BYTES)
        ))
    }

    pub fn unsupported_revision(requested: &str, supported: &[&str]) -> Self {
        let data = json!({"supported": supported, "requested": requested});
        Self {
            data: Some(data),
            ..Self::new(-32022, "Unsupported protocol version.")
        }
    }

    pub fn into_response(self, id: Value) -> Value {
        let mut error = json!({"code": self.code, "message": self.message});
        if let Some(data) = self.data {
            error["data"] = data;
        }
        json!({"jsonrpc": "2.0", "id": id, "error": error})
    }
}
