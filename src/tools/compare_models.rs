//! `pico_compare_models`: one request, sent to each model in turn.

use std::{mem, time::Instant};

use serde_json::Value;

use super::{Call, Mode, Output};
use crate::{
    api::{Asked, ImageAccess, chat, ollama, responses},
    base::json,
    contract::{
        arguments::{
            ChatCompletions, CompareModels, CompareModelsApi as Api, OllamaChat, Responses,
            ResponsesInput,
        },
        error::Result,
        results::{ChatRow, Comparison, ComparisonRow, FailedRow, RowOutcome, Verbatim},
    },
    pico::{Body, Reply, Request},
};

pub async fn run(call: Call<'_>, mut arguments: CompareModels) -> Result<Output> {
    let models = mem::take(&mut arguments.models);
    let api = arguments.api;
    let mode = Mode {
        raw: arguments.raw,
        split_thinking: arguments.split_thinking,
    };
    let (path, mut body) = request(arguments, &|path| call.locate_image(path))?;
    let mut results = Vec::new();
    for (index, model) in models.iter().enumerate() {
        call.progress
            .set_stage(format!("model {} of {}", index + 1, models.len()));
        body.set("model", Some(model));
        let start = Instant::now();
        let mut sent = call
            .pico
            .start(Request::post(path, &body), None, call.progress)
            .await;
        let reply = match &mut sent {
            Ok(sent) => sent.outcome().await,
            Err(error) => Err(error.clone()),
        };
        let elapsed_ms = start.elapsed().as_millis() as u64;
        let outcome = reply.and_then(|reply| read(api, reply, &body, mode));
        let row_outcome = outcome.unwrap_or_else(|error| {
            RowOutcome::FailedRow(FailedRow {
                error: *error.failure,
            })
        });
        results.push(ComparisonRow {
            model: model.as_str().into(),
            elapsed_ms,
            row_outcome,
        });
        // Even with a permit to spare: two large models in memory at once can exhaust a Mac.
        if let Ok(sent) = sent
            && results.len() < models.len()
        {
            sent.finish().await;
        }
    }
    let all_failed = !mode.raw
        && results
            .iter()
            .all(|row| matches!(row.row_outcome, RowOutcome::FailedRow(_)));
    let warnings =
        Vec::from_iter(all_failed.then(|| "Every model failed. Each row's error says why.".into()));
    Ok(Output::success(Comparison {
        api: Verbatim(json::name(api)),
        results,
        warnings,
    }))
}

/// Builds the body as the API's own tool would.
fn request(arguments: CompareModels, access: ImageAccess) -> Result<(&'static str, Body)> {
    let CompareModels {
        prompt,
        messages,
        system,
        images,
        max_tokens,
        temperature,
        think,
        extra,
        ..
    } = arguments;
    let reasoning_effort = arguments.reasoning;
    // The real name is set later. Having one now makes a `model` in `extra` an error.
    let model = Some(String::new());
    Ok(match arguments.api {
        Api::ChatCompletions => {
            let rest = ChatCompletions::default();
            let single = ChatCompletions {
                model,
                prompt,
                messages,
                system,
                images,
                max_tokens,
                temperature,
                reasoning_effort,
                extra,
                ..rest
            };
            (chat::PATH, chat::body(single, access)?)
        }
        Api::Responses => {
            let input = prompt
                .map(ResponsesInput::String)
                .or(messages.map(ResponsesInput::Array));
            let rest = Responses {
                instructions: system,
                max_output_tokens: max_tokens,
                ..Responses::default()
            };
            let single = Responses {
                model,
                input,
                images,
                temperature,
                reasoning_effort,
                extra,
                ..rest
            };
            (responses::PATH, responses::body(single, access)?)
        }
        Api::Ollama => {
            let mut options = arguments.options;
            for (key, value) in [
                ("num_predict", max_tokens.map(Value::from)),
                ("temperature", temperature.map(Value::from)),
            ] {
                if let Some(value) = value {
                    options
                        .get_or_insert_default()
                        .insert(key.to_owned(), value);
                }
            }
            let single = OllamaChat {
                model,
                prompt,
                messages,
                system,
                images,
                think,
                options,
                extra,
                ..OllamaChat::default()
            };
            (ollama::PATH, ollama::body(single, access)?)
        }
    })
}

fn read(api: Api, reply: Reply, body: &Body, mode: Mode) -> Result<RowOutcome> {
    let asked = Asked {
        body,
        split_thinking: mode.split_thinking,
    };
    Ok(match api {
        _ if mode.raw => RowOutcome::RawReply(reply.or_error()?.raw()),
        Api::ChatCompletions => {
            let result = chat::read(reply, asked)?;
            RowOutcome::ChatRow(ChatRow {
                chat_answer: result.chat_answer,
                usage: result.usage,
            })
        }
        Api::Responses => RowOutcome::ResponsesRow(responses::read_row(reply, asked)?),
        Api::Ollama => RowOutcome::OllamaResult(ollama::read(reply, asked)?),
    })
}
