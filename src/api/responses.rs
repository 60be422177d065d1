//! OpenAI's Responses API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Asked, ImageAccess, Object, call_arguments, conversation, finish, images, thinking,
    warnings::{self, Completion},
};
use crate::{
    contract::{
        arguments::{Responses, ResponsesInput},
        error::Result,
        replies::{ItemKind, OutputItem, Response, ResponseUsage},
        results::{
            CustomCall, FunctionCall, ResponsesAnswer, ResponsesResult, ResponsesRow, TokenUsage,
        },
    },
    pico::{Body, Reply},
};

pub const PATH: &str = "/v1/responses";

/// The request for these arguments.
pub fn body(arguments: Responses, access: ImageAccess) -> Result<Body> {
    let images = arguments.images.filter(|images| !images.is_empty());
    let format = arguments.json_schema_name.zip(arguments.json_schema);
    let mut body = Body::default();
    body.set("model", arguments.model);
    match (arguments.input, &images) {
        (input, None) => body.set("input", input),
        (input, Some(_)) => body.set("input", input_for_images(input)),
    }
    body.set("instructions", arguments.instructions);
    body.set("temperature", arguments.temperature);
    body.set("top_p", arguments.top_p);
    body.set("max_output_tokens", arguments.max_output_tokens);
    body.set(
        "reasoning",
        arguments
            .reasoning_effort
            .map(|effort| json!({"effort": effort})),
    );
    body.set(
        "text",
        format.map(|(name, schema)| json!({"format": {"type": "json_schema", "name": name, "schema": schema}})),
    );
    body.set("tools", arguments.tools);
    body.set("tool_choice", arguments.tool_choice);
    body.set("previous_response_id", arguments.previous_response_id);
    finish(&mut body, arguments.extra)?;
    if let Some(images) = images {
        conversation::image_target(&mut body, "input")?;
        let urls = images::urls(images, access, &mut body)?;
        let parts = urls
            .into_iter()
            .map(|url| json!({"type": "input_image", "image_url": url}));
        conversation::append_parts(
            conversation::image_target(&mut body, "input")?,
            "input_text",
            parts,
        );
    }
    Ok(body)
}

fn input_for_images(input: Option<ResponsesInput>) -> Option<Value> {
    let (prompt, items) = match input {
        Some(ResponsesInput::String(prompt)) => (Some(prompt), None),
        Some(ResponsesInput::Array(items)) => (None, Some(items)),
        None => (None, None),
    };
    conversation::messages(None, prompt, items, Some(json!([])))
}

/// Takes the tool's result out of the server's reply.
pub fn read(reply: Reply, asked: Asked) -> Result<ResponsesResult> {
    let row = read_row(reply, asked)?;
    let usage = typed_usage(row.usage.as_ref());
    let usage = TokenUsage {
        input_tokens: usage.input_tokens,
        output_tokens: usage.output_tokens,
        reasoning_tokens: usage
            .output_tokens_details
            .and_then(|details| details.reasoning_tokens),
        cached_tokens: usage
            .input_tokens_details
            .and_then(|details| details.cached_tokens),
        total_tokens: usage.total_tokens,
        prompt_time_ms: usage.prompt_time_ms,
        generation_time_ms: usage.generation_time_ms,
    };
    Ok(ResponsesResult {
        responses_answer: row.responses_answer,
        usage,
    })
}

/// The same answer, with Pico's `usage` as it came.
pub fn read_row(reply: Reply, asked: Asked) -> Result<ResponsesRow> {
    let reply: Response = reply.decode()?;
    let mut output = Output::default();
    for item in reply.output {
        output.add(item);
    }
    let text = thinking::separate(output.text, asked.split_thinking, output.reasoning);
    let usage = typed_usage(reply.usage.as_ref());
    let says_cut = reply.status.as_deref() == Some("incomplete")
        && reply
            .incomplete_details
            .as_ref()
            .is_none_or(|details| !details.values().any(|why| why == "content_filter"));
    let completion = Completion {
        answer: &text.answer,
        reasoning: &text.reasoning,
        has_other_output: !output.function_calls.is_empty()
            || !output.custom_calls.is_empty()
            || output.refusal.is_some(),
        // Ollama calls a cut answer "completed".
        is_cut: says_cut
            || warnings::reached_limit(
                usage.output_tokens.as_ref(),
                asked.body.fields.get("max_output_tokens"),
            ),
    };
    let answer = ResponsesAnswer {
        warnings: completion.warnings(asked.body, usage.input_tokens.as_ref()),
        answer: text.answer,
        reasoning: text.reasoning,
        refusal: output.refusal,
        function_calls: output.function_calls,
        custom_tool_calls: output.custom_calls,
        status: reply.status,
        response_model: reply.model,
        response_id: reply.id,
        created_at: reply.created_at,
        completed_at: reply.completed_at,
        error: reply.error,
        incomplete_details: reply.incomplete_details,
    };
    Ok(ResponsesRow {
        responses_answer: answer,
        usage: reply.usage,
    })
}

pub fn typed_usage(usage: Option<&Object>) -> ResponseUsage {
    usage
        .and_then(|usage| ResponseUsage::deserialize(usage).ok())
        .unwrap_or_default()
}

/// The output items, gathered by what they hold.
#[derive(Default)]
struct Output {
    text: String,
    refusal: Option<String>,
    reasoning: Vec<String>,
    function_calls: Vec<FunctionCall>,
    custom_calls: Vec<CustomCall>,
}

impl Output {
    fn add(&mut self, item: OutputItem) {
        let content = item.content.unwrap_or_default();
        for part in &content {
            match (part.type_.as_str(), &part.text, &part.refusal) {
                ("output_text", Some(text), _) => self.text += text,
                ("refusal", _, Some(Value::String(refusal))) => {
                    *self.refusal.get_or_insert_default() += refusal
                }
                _ => {}
            }
        }
        match item.item_kind {
            ItemKind::FunctionCallItem(call) => self.function_calls.push(FunctionCall {
                id: call.id,
                call_id: call.call_id,
                name: call.name,
                arguments: call_arguments(call.arguments),
                status: call.status,
            }),
            ItemKind::CustomCallItem(call) => self.custom_calls.push(CustomCall {
                id: call.id,
                call_id: call.call_id,
                name: call.name,
                input: call.input,
                status: call.status,
            }),
            ItemKind::OtherItem(other) if other.type_ == "reasoning" => {
                let parts = item
                    .summary
                    .filter(|summary| !summary.is_empty())
                    .unwrap_or(content);
                self.reasoning
                    .extend(parts.into_iter().filter_map(|part| part.text));
            }
            ItemKind::OtherItem(_) => {}
        }
    }
}
