//! Ollama's chat API.

use serde_json::{Number, Value, json};

use super::{
    Asked, ImageAccess, call_arguments, conversation, finish, images, thinking,
    warnings::Completion,
};
use crate::{
    base::json,
    contract::{
        arguments,
        error::{Error, Result},
        replies::{self, OllamaCall, OllamaFunctionArguments},
        results::{Durations, EvalCounts, OllamaResult, OllamaToolCall},
    },
    pico::{Body, Reply},
};

pub const PATH: &str = "/api/chat";

/// The request for these arguments.
pub fn body(arguments: arguments::OllamaChat, access: ImageAccess) -> Result<Body> {
    let images = arguments.images.filter(|images| !images.is_empty());
    let for_images = images.as_ref().map(|_| json!(""));
    let mut body = Body::default();
    body.set("model", arguments.model);
    body.set(
        "messages",
        conversation::messages(
            arguments.system,
            arguments.prompt,
            arguments.messages,
            for_images,
        ),
    );
    body.set("think", arguments.think);
    body.set("format", arguments.format);
    body.set("options", arguments.options);
    body.set("keep_alive", arguments.keep_alive);
    body.set("tools", arguments.tools);
    finish(&mut body, arguments.extra)?;
    if let Some(images) = images {
        attached_images(&mut body)?;
        let encoded = images::base64(images, access, &mut body)?;
        attached_images(&mut body)?.extend(encoded.into_iter().map(Value::String));
    }
    Ok(body)
}

fn attached_images(body: &mut Body) -> Result<&mut Vec<Value>> {
    let target = conversation::image_target(body, "messages")?.as_object_mut();
    let images =
        target.and_then(|target| target.entry("images").or_insert(json!([])).as_array_mut());
    images.ok_or_else(|| {
        Error::invalid_arguments("images: the last user message's own images must be an array")
    })
}

/// Takes the tool's result out of the server's reply.
pub fn read(reply: Reply, asked: Asked) -> Result<OllamaResult> {
    let reply: replies::OllamaChat = reply.decode()?;
    let text = thinking::separate(
        reply.message.content,
        asked.split_thinking,
        reply.message.thinking,
    );
    let tool_calls: Vec<_> = reply
        .message
        .tool_calls
        .into_iter()
        .flatten()
        .map(tool_call)
        .collect();
    let completion = Completion {
        answer: &text.answer,
        reasoning: &text.reasoning,
        // A request with no messages only loads or unloads the model.
        has_other_output: !tool_calls.is_empty()
            || matches!(reply.done_reason.as_deref(), Some("load" | "unload")),
        is_cut: reply.done_reason.as_deref() == Some("length"),
    };
    Ok(OllamaResult {
        warnings: completion.warnings(asked.body, reply.prompt_eval_count.as_ref()),
        answer: text.answer,
        reasoning: text.reasoning,
        tool_calls,
        finish_reason: reply.done_reason,
        done: reply.done,
        response_model: reply.model,
        created_at: reply.created_at,
        usage: EvalCounts {
            prompt_eval_count: reply.prompt_eval_count,
            eval_count: reply.eval_count,
        },
        durations_ms: Durations {
            total: milliseconds(reply.total_duration),
            load: milliseconds(reply.load_duration),
            prompt_eval: milliseconds(reply.prompt_eval_duration),
            eval: milliseconds(reply.eval_duration),
        },
    })
}

fn tool_call(call: OllamaCall) -> OllamaToolCall {
    let arguments = match call.function.arguments {
        Some(OllamaFunctionArguments::Object(object)) => Value::Object(object),
        Some(OllamaFunctionArguments::String(text)) => call_arguments(text),
        Some(OllamaFunctionArguments::Null) | None => Value::Null,
    };
    OllamaToolCall {
        id: call.id,
        name: call.function.name,
        arguments,
    }
}

/// Halves round up, as in JavaScript.
fn milliseconds(nanoseconds: Option<Number>) -> Option<Number> {
    json::number((nanoseconds?.as_f64()? / 1e6 + 0.5).floor())
}
