//! What each MCP method takes and gives.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::{select, time::sleep};

use super::{
    LEGACY_REVISIONS, MODERN_REVISION, Notify,
    message::{Fault, is_client_info, notification, require},
};
use crate::{
    base::{progress::Progress, strings},
    tools::{Tool, ToolResult, Toolbox},
};

const INSTRUCTIONS: &str = "Runs language models on the user's own Pico AI Server. pico_list_models gives their names. \
    They are small and can be slow, so give them short, clear tasks and check what they return. \
    Read any warnings in a result and the hint in an error.";
/// With tool search on, Claude sees only this and the tools' names, so it has to say when each is
/// worth loading.
const ON_DELEGATING: &str = "\n\nTo save your tokens, or to keep a file out of this conversation, \
    pass its path to these tools instead of reading it. They read text, logs, tables, PDF, Office \
    files, mail and images in the workspace. Take the first that fits:\n\
    - pico_query: no model. Exact totals, counts and lists, by SQL over tables, mail, logs or a \
    map's output.\n\
    - pico_read: no model. Exact text: list, search or open files, get every match, or compare two \
    versions.\n\
    - pico_find: the local model answers a question from many or long files, with quotes and \
    figures checked.\n\
    - pico_map: the model reads each file, page, row or line, to label, extract, translate or \
    score models. Total its output with pico_query.\n\
    - pico_ask: the model reads all of the text for one answer, such as a summary. For a log, set \
    fold.\n\
    - pico_redact: writes copies of files with personal details hidden.\n\
    pico_job collects a result whose status is running. When you search, always pass terms: the \
    words that such a document would use.\n\
    For private files set output, and do not read the output. Keep work that needs judgement.";
const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// The revision to use: the client's if we have it, otherwise our newest.
pub fn negotiate(params: &Value) -> Result<&'static str, Fault> {
    let asked = &params["protocolVersion"];
    let is_whole = asked.is_string()
        && params["capabilities"].is_object()
        && is_client_info(&params["clientInfo"]);
    require(
        is_whole,
        "initialize needs protocolVersion, capabilities and clientInfo.",
    )?;
    Ok(LEGACY_REVISIONS
        .into_iter()
        .find(|revision| asked == revision)
        .unwrap_or(LEGACY_REVISIONS[0]))
}

pub fn initialize(toolbox: &Toolbox, revision: &str) -> Value {
    json!({"protocolVersion": revision, "capabilities": capabilities(), "serverInfo": server_info(), "instructions": instructions(toolbox)})
}

pub fn discover(toolbox: &Toolbox) -> Value {
    cacheable(
        json!({"supportedVersions": [MODERN_REVISION], "capabilities": capabilities(), "instructions": instructions(toolbox)}),
    )
}

pub fn list_tools(toolbox: &Toolbox, params: &Value) -> Result<Value, Fault> {
    require(
        params.get("cursor").is_none(),
        "The list has one page, so no cursor is valid.",
    )?;
    let tools = toolbox
        .tools()
        .filter_map(|tool| serde_json::from_str::<Value>(tool.definition).ok());
    Ok(Value::from_iter([("tools", tools.collect::<Value>())]))
}

/// The tool and the arguments that a `tools/call` names.
pub fn called_tool(toolbox: &Toolbox, params: &mut Value) -> Result<(&'static Tool, Value), Fault> {
    let name = params["name"]
        .as_str()
        .ok_or_else(|| Fault::invalid_params("tools/call needs the string name."))?;
    let tool = toolbox.find(name).ok_or_else(|| {
        Fault::invalid_params(format!("Unknown tool: {}.", strings::clip(name, 100)))
    })?;
    let arguments = params
        .get_mut("arguments")
        .map_or_else(|| json!({}), Value::take);
    require(arguments.is_object(), "arguments must be an object.")?;
    Ok((tool, arguments))
}

pub fn tool_result(result: ToolResult) -> Value {
    let block = Value::from_iter([("type", "text".to_owned()), ("text", result.text)]);
    let mut value = Value::from_iter([
        ("content", Value::Array(vec![block])),
        ("structuredContent", result.structured),
    ]);
    if result.is_error {
        value["isError"] = true.into();
    }
    value
}

/// Runs `call`, reporting on it at intervals. No report can follow its end, since they share a
/// future.
pub async fn with_progress<T>(
    call: impl Future<Output = T>,
    token: Option<Value>,
    progress: &Progress,
    notify: &Notify,
) -> T {
    let Some(token) = token else {
        return call.await;
    };
    tokio::pin!(call);
    // `progress` must rise with every notification, even while nothing finishes.
    let mut reports = 0_u64;
    loop {
        select! {
            biased;
            result = &mut call => return result,
            () = sleep(PROGRESS_INTERVAL) => reports += 1,
        }
        let params =
            json!({"progressToken": token, "progress": reports, "message": progress.message()});
        notify(notification("notifications/progress", &params));
    }
}

/// The first message of a subscription. Nothing ever changes here, so it accepts no kind of
/// notification.
pub fn acknowledge(id: &Value, params: &Value) -> Result<Value, Fault> {
    require(
        params["notifications"].is_object(),
        "subscriptions/listen needs the object notifications.",
    )?;
    Ok(notification(
        "notifications/subscriptions/acknowledged",
        &json!({"_meta": {SUBSCRIPTION_KEY: id}, "notifications": {}}),
    ))
}

pub fn subscription_end(id: &Value) -> Value {
    json!({"_meta": {SUBSCRIPTION_KEY: id}})
}

/// Adds what every modern result has.
pub fn modern(mut result: Value) -> Value {
    result["resultType"] = "complete".into();
    result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
    result
}

pub fn cacheable(mut result: Value) -> Value {
    result["ttlMs"] = 300_000.into();
    result["cacheScope"] = "public".into();
    result
}

fn instructions(toolbox: &Toolbox) -> String {
    [
        INSTRUCTIONS,
        if toolbox.has_workspace() {
            ON_DELEGATING
        } else {
            ""
        },
    ]
    .concat()
}

fn capabilities() -> Value {
    json!({"tools": {"listChanged": false}})
}

fn server_info() -> Value {
    json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")})
}
