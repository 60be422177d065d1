//! OpenAI's chat completions.

use serde::Deserialize;
use serde_json::json;

use super::{
    Asked, ImageAccess, Object, call_arguments, conversation, finish, images, thinking,
    warnings::Completion,
};
use crate::{
    contract::{
        arguments::ChatCompletions,
        error::{Error, Result},
        replies::{ChatCall, ChatCompletion, ChatCounts, Choice},
        results::{
            ChatAnswer, ChatResult, ChatToolCall, CustomToolCall, CustomToolCallType,
            FunctionToolCall,
        },
    },
    pico::{Body, Reply},
};

pub const PATH: &str = "/v1/chat/completions";

/// The request for these arguments.
pub fn body(arguments: ChatCompletions, access: ImageAccess) -> Result<Body> {
    let images = arguments.images.filter(|images| !images.is_empty());
    let for_images = images.as_ref().map(|_| json!([]));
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
    body.set("temperature", arguments.temperature);
    body.set("top_p", arguments.top_p);
    body.set("frequency_penalty", arguments.frequency_penalty);
    body.set("max_tokens", arguments.max_tokens);
    body.set("reasoning_effort", arguments.reasoning_effort);
    body.set("response_format", arguments.response_format);
    body.set("tools", arguments.tools);
    body.set("tool_choice", arguments.tool_choice);
    finish(&mut body, arguments.extra)?;
    if let Some(images) = images {
        conversation::image_target(&mut body, "messages")?;
        let urls = images::urls(images, access, &mut body)?;
        let parts = urls
            .into_iter()
            .map(|url| json!({"type": "image_url", "image_url": {"url": url}}));
        conversation::append_parts(
            conversation::image_target(&mut body, "messages")?,
            "text",
            parts,
        );
    }
    Ok(body)
}

/// Takes the tool's result out of the server's reply.
pub fn read(reply: Reply, asked: Asked) -> Result<ChatResult> {
    let reply: ChatCompletion = reply.decode()?;
    // The schema has checked that there is a first choice, and that it is a `Choice`.
    let first = reply
        .choices
        .into_iter()
        .next()
        .and_then(|choice| serde_json::from_value(choice).ok());
    let Choice {
        message,
        finish_reason,
    } = first.ok_or_else(Error::internal)?;
    let fields = [message.reasoning_content, message.reasoning]
        .into_iter()
        .flatten();
    let text = thinking::separate(
        message.content.unwrap_or_default(),
        asked.split_thinking,
        fields,
    );
    let mut answer = ChatAnswer {
        answer: text.answer,
        reasoning: text.reasoning,
        refusal: message.refusal,
        tool_calls: message
            .tool_calls
            .into_iter()
            .flatten()
            .map(tool_call)
            .collect(),
        finish_reason,
        response_model: reply.model,
        response_id: reply.id,
        created: reply.created,
        warnings: Vec::new(),
    };
    answer.warnings = completion(&answer).warnings(
        asked.body,
        counts(reply.usage.as_ref()).prompt_tokens.as_ref(),
    );
    Ok(ChatResult {
        chat_answer: answer,
        usage: reply.usage,
    })
}

pub fn completion(answer: &ChatAnswer) -> Completion<'_> {
    Completion {
        answer: &answer.answer,
        reasoning: &answer.reasoning,
        has_other_output: !answer.tool_calls.is_empty()
            || answer.refusal.as_ref().is_some_and(|text| !text.is_empty()),
        is_cut: answer.finish_reason.as_deref() == Some("length"),
    }
}

/// The token counts that `usage` has.
pub fn counts(usage: Option<&Object>) -> ChatCounts {
    usage
        .and_then(|usage| ChatCounts::deserialize(usage).ok())
        .unwrap_or_default()
}

fn tool_call(call: ChatCall) -> ChatToolCall {
    match call {
        ChatCall::CustomCall(call) => ChatToolCall::CustomToolCall(CustomToolCall {
            id: call.id,
            type_: CustomToolCallType::Custom,
            name: call.custom.name,
            input: call.custom.input,
        }),
        ChatCall::FunctionCall(call) => ChatToolCall::FunctionToolCall(FunctionToolCall {
            id: call.id,
            type_: call.type_,
            name: call.function.name,
            arguments: call_arguments(call.function.arguments),
        }),
    }
}
