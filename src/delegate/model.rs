//! The model as a job sees it: one chat completion at a time, watched for signs that the prompt did not fit.

use std::cell::Cell;

use serde_json::{Value, json};

use super::{Task, budget::Budget, json_answer::JsonSchema, material::Part};
use crate::{
    api::{Asked, chat, models},
    base::{limits, progress::Progress},
    contract::{
        Checked,
        arguments::ChatCompletions,
        error::{Error, Result},
        replies::{ContextOverflow, Show},
        results::{ChatAnswer, ChatResult, Failure},
    },
    delegate::fit::tokens,
    pico::{Body, Lanes, Reply, Request},
};

/// No engine has a context below this, so a smaller count is not one.
const SMALLEST_CONTEXT: u64 = 256;

pub struct Model<'a> {
    pub task: &'a Task,
    pub budget: Budget,
    pub schema: Option<JsonSchema>,
    /// How many requests to have under way.
    pub width: usize,
    lanes: Lanes,
    progress: &'a Progress,
    requests: Cell<u64>,
    /// The longest prompt that the engine is known to have read whole.
    longest_read: Cell<u64>,
}

/// One request's own content.
pub struct Message<'a> {
    pub text: &'a str,
    pub part: &'a Part,
    pub max_tokens: usize,
    pub wants_json: bool,
}

impl<'a> Model<'a> {
    pub fn new(task: &'a Task, progress: &'a Progress) -> Result<Self> {
        let schema =
            task.handling.json_schema.clone().map(|schema| JsonSchema::new(schema, task.context_tokens)).transpose()?;
        let fixed = [Some(&task.question.prompt), task.handling.system.as_ref()]
            .into_iter()
            .flatten()
            .map(|text| tokens::estimate(text));
        let fixed = fixed.sum::<usize>() + schema.as_ref().map_or(0, JsonSchema::tokens);
        let budget = Budget::new(task.context_tokens, fixed, task.question.max_tokens);
        budget.check_prompt()?;
        let width = task.pico.queue.capacity().min(limits::JOB_LANES);
        Ok(Self {
            task,
            budget,
            schema,
            width,
            lanes: Lanes::new(width),
            progress,
            requests: Cell::new(0),
            longest_read: Cell::new(0),
        })
    }

    pub fn requests(&self) -> u64 {
        self.requests.get()
    }

    /// False only if the server lists the model's capabilities and vision is not one. Ollama would invent a description.
    pub async fn sees_images(&self) -> bool {
        let Some(name) = &self.task.question.model else { return true };
        let show = self.send(models::SHOW_PATH, &models::show_body(name)).await.and_then(Reply::decode::<Show>);
        show.ok().and_then(|show| show.capabilities).is_none_or(|listed| listed.iter().any(|name| name == "vision"))
    }

    /// None if the message did not fit. The budget has then shrunk, and the caller packs again.
    pub async fn generate(&self, message: &Message<'_>) -> Result<Option<ChatAnswer>> {
        let planned = self.budget.context();
        // An image cannot be split, and its tokens cannot be told from its text.
        let is_text = message.part.image().is_none();
        let actual_context = match self.complete(message).await {
            Ok(result) => match prompt_tokens(&result).filter(|_| is_text) {
                Some(count) if self.was_cut(message, count, planned).await => {
                    Some(count).filter(|count| *count >= SMALLEST_CONTEXT)
                }
                _ => return Ok(Some(result.chat_answer)),
            },
            Err(error) => match &*error.failure {
                Failure::PicoError(refusal) if is_text && says_too_long(refusal.status, &refusal.body) => {
                    ContextOverflow::decode(refusal.body.clone()).ok().map(|body| body.error.n_ctx)
                }
                _ => return Err(self.task.censor(error)),
            },
        };
        self.budget.shrink(planned, actual_context.map(|tokens| tokens as usize))?;
        Ok(None)
    }

    /// Ollama cuts a long prompt without a word, and then counts exactly its context.
    async fn was_cut(&self, message: &Message<'_>, count: u64, planned: usize) -> bool {
        let floor = crate::api::token_floor::floor(message.text);
        if count + 1 >= planned as u64 || crate::api::token_floor::is_implausibly_low(count, floor) {
            return true;
        }
        let could_be_the_context = count >= SMALLEST_CONTEXT && (count.is_power_of_two() || count < floor as u64);
        if could_be_the_context && count > self.longest_read.get() {
            // A prompt that was read whole counts more when it is longer.
            let longer = format!("{} 0 1 2 3 4 5 6 7", message.text);
            let probe = self.complete(&Message { text: &longer, max_tokens: 1, ..*message }).await;
            if probe.ok().and_then(|probe| prompt_tokens(&probe)) == Some(count) {
                return true;
            }
        }
        self.longest_read.set(self.longest_read.get().max(count));
        false
    }

    async fn complete(&self, message: &Message<'_>) -> Result<ChatResult> {
        let schema = self.task.handling.json_schema.as_ref().filter(|_| message.wants_json);
        let format =
            schema.map(|schema| json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}));
        let image = message.part.image();
        let arguments = ChatCompletions {
            model: self.task.question.model.clone(),
            system: self.task.handling.system.clone(),
            prompt: Some(message.text.to_owned()),
            // The `./` keeps a file named `data:…` from being taken for a URI.
            images: image.map(|(name, _)| vec![format!("./{name}")]),
            temperature: self.task.question.temperature.clone(),
            max_tokens: Some(message.max_tokens as i64),
            response_format: format.and_then(|format| serde_json::from_value(format).ok()),
            ..ChatCompletions::default()
        };
        let location = image.map(|(_, location)| location);
        let body = chat::body(arguments, &|_| location.cloned().ok_or_else(Error::internal))?;
        chat::read(self.send(chat::PATH, &body).await?, Asked { body: &body, split_thinking: true })
    }

    async fn send(&self, path: &'static str, body: &Body) -> Result<Reply> {
        let mut sent = self.task.pico.start(Request::post(path, body), Some(&self.lanes), self.progress).await?;
        self.requests.set(self.requests() + u64::from(path == chat::PATH));
        sent.outcome().await
    }
}

fn prompt_tokens(result: &ChatResult) -> Option<u64> {
    chat::counts(result.usage.as_ref()).prompt_tokens?.as_u64()
}

fn says_too_long(status: u64, body: &Value) -> bool {
    const PHRASES: [&str; 8] = [
        "context size",
        "context length",
        "context_length",
        "context window",
        "exceed_context",
        "maximum context",
        "too long",
        "too many tokens",
    ];
    let text = body.to_string().to_lowercase();
    status == 413 || matches!(status, 400 | 422 | 500) && PHRASES.iter().any(|phrase| text.contains(phrase))
}
