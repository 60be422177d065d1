//! The tools, one a file: typed arguments in, a typed result out.
//! The toolbox holds what they share and does what every call needs.

mod call;
mod chat_completions;
mod compare_models;
pub mod delegation;
mod job;
pub mod list_models;
mod ollama_chat;
mod output;
mod responses;
pub mod server_info;

use std::{panic::AssertUnwindSafe, sync::Arc};

use call::Mode;
pub use call::{Call, Caller};
use futures_util::{
    FutureExt,
    future::{BoxFuture, join},
};
pub use output::{Output, ToolResult, redacted};
use serde_json::Value;
use tokio::sync::Semaphore;

use crate::{
    base::{json, limits, progress::Progress, secret::Secret, strings},
    contract::{
        Checked, Published, arguments,
        error::{Error, ErrorKind, Result},
        leniency,
    },
    delegate::{Speeds, UnfinishedAsks},
    jobs::Jobs,
    pico::Pico,
    settings::{Settings, table},
};

pub struct Tool {
    pub name: &'static str,
    /// Its entry in `tools/list`, as JSON.
    pub definition: &'static str,
    run: for<'a> fn(Call<'a>, Value) -> BoxFuture<'a, Result<Output>>,
}

macro_rules! tool {
    ($arguments:ident => $handler:path, $decode:ident) => {
        Tool {
            name: arguments::$arguments::NAME,
            definition: arguments::$arguments::DEFINITION,
            run: |call, given| async move { $handler(call, $decode(given)?).await }.boxed(),
        }
    };
}

static TOOLS: [Tool; 6] = [
    tool!(ServerInfo => server_info::run, decode),
    tool!(ListModels => list_models::run, decode),
    tool!(Responses => responses::run, decode),
    tool!(ChatCompletions => chat_completions::run, decode),
    tool!(OllamaChat => ollama_chat::run, decode),
    tool!(CompareModels => compare_models::run, decode),
];

/// Listed only when there is a workspace.
static WORKSPACE_TOOLS: [Tool; 7] = [
    tool!(Ask => delegation::ask, decode_leniently),
    tool!(Map => delegation::map, decode_leniently),
    tool!(Job => job::run, decode_leniently),
    tool!(Find => delegation::find, decode_leniently),
    tool!(Read => delegation::read, decode_leniently),
    tool!(Query => delegation::query, decode_leniently),
    tool!(Redact => delegation::redact, decode_leniently),
];

pub struct Toolbox {
    settings: Settings,
    jobs: Jobs,
    unfinished_asks: Arc<UnfinishedAsks>,
    speeds: Arc<Speeds>,
    pico: Result<Arc<Pico>>,
    secret: Arc<Secret>,
    calls: Semaphore,
}

impl Toolbox {
    pub fn new(settings: &Settings) -> Self {
        Self {
            settings: settings.clone(),
            jobs: Jobs::default(),
            unfinished_asks: Arc::default(),
            speeds: Arc::default(),
            pico: settings
                .connection()
                .map(|connection| Arc::new(Pico::new(connection))),
            secret: Arc::new(Secret::new(settings.text(table::API_KEY))),
            calls: Semaphore::new(limits::WAITING_CALLS),
        }
    }

    pub fn has_workspace(&self) -> bool {
        !self.settings.folders(table::WORKSPACE).is_empty()
    }

    /// Those that are listed. The delegation tools need a workspace.
    pub fn tools(&self) -> impl Iterator<Item = &'static Tool> + use<> {
        let has_workspace = self.has_workspace();
        TOOLS
            .iter()
            .chain(WORKSPACE_TOOLS.iter().filter(move |_| has_workspace))
    }

    pub fn find(&self, name: &str) -> Option<&'static Tool> {
        self.tools().find(|tool| tool.name == name)
    }

    /// The fault that will fail every call, if there is one.
    pub fn configuration_error(&self) -> Option<String> {
        self.pico
            .as_ref()
            .err()
            .map(|error| Output::from(error.clone()).finish(&self.secret).text)
    }

    /// While this is on, no request is sent. A transport turns it on when its client stops reading
    /// replies.
    pub fn hold_back(&self, is_on: bool) {
        if let Ok(pico) = &self.pico {
            pico.queue.set_paused(is_on);
        }
    }

    /// The client has closed its input. The calls that have arrived still run.
    pub fn expect_no_more_calls(&self) {
        if let Ok(pico) = &self.pico {
            pico.queue.expect_end();
        }
    }

    /// Redacts a result, and makes its JSON and its text.
    pub fn finish(&self, output: Output) -> ToolResult {
        output.finish(&self.secret)
    }

    /// Stops every job at once, so that it lets go of its files. Sent requests still finish.
    #[cfg(unix)]
    pub fn cancel_jobs(&self) {
        self.jobs.cancel_all();
    }

    /// The typed way in: give the `Call` to a tool's function, and get its result as a Rust value.
    pub fn begin<'a>(&'a self, caller: Caller, progress: &'a Progress) -> Result<Call<'a>> {
        Ok(Call {
            toolbox: self,
            pico: self.pico.as_ref().map_err(Error::clone)?,
            caller,
            progress,
        })
    }

    /// Takes the call's place in the queue on the first poll. Dropping the future cancels the call.
    pub async fn call(
        &self,
        tool: &Tool,
        arguments: Value,
        caller: Caller,
        progress: &Progress,
    ) -> ToolResult {
        let run = async {
            let call = self.begin(caller, progress)?;
            let _place = self.calls.try_acquire().map_err(|_| {
                let message = format!(
                    "The limit of {} waiting calls is reached.",
                    limits::WAITING_CALLS
                );
                Error::new(ErrorKind::TooManyCalls, message)
            })?;
            (tool.run)(call, arguments).await
        };
        let result = async { run.await.unwrap_or_else(Output::from).finish(&self.secret) };
        AssertUnwindSafe(result)
            .catch_unwind()
            .await
            .unwrap_or_else(|_| Output::from(Error::internal()).finish(&self.secret))
    }

    /// Drops queued work. Then it waits, for a limited time, until sent requests have finished,
    /// jobs have saved their work and the transport has written its `replies`.
    pub async fn shut_down(&self, replies: impl Future) {
        match &self.pico {
            Ok(pico) => pico.queue.shut_down(join(replies, self.jobs.ended())).await,
            Err(_) => drop(tokio::time::timeout(limits::SHORTEST_SHUTDOWN_WAIT, replies).await),
        }
    }
}

/// Reads arguments that a host sent as strings or as null as they were meant.
pub fn decode_leniently<T: Checked + Published>(mut arguments: Value) -> Result<T> {
    if let Some(arguments) = arguments.as_object_mut() {
        leniency::mend(arguments, T::DEFINITION);
    }
    decode(arguments)
}

fn decode<T: Checked>(arguments: Value) -> Result<T> {
    if let Some(field) = json::find_unsafe_number(&arguments) {
        return Err(Error::invalid_arguments(format!(
            "{}: the value is {}",
            strings::clip(&field, 200),
            json::UNSAFE_NUMBER
        )));
    }
    T::decode(arguments).map_err(Error::invalid_arguments)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// No input is known to make a real tool panic, so this test defines a tool that does.
    #[tokio::test]
    async fn a_panic_fails_one_call_and_frees_its_permit() {
        static PANICS: Tool = Tool {
            name: "panics",
            definition: "",
            run: |call, _| {
                async move {
                    let _turn = call.pico.queue.wait().await?;
                    panic!("a bug")
                }
                .boxed()
            },
        };
        let mut settings = Settings::default();
        settings.set(table::BASE_URL, "http://127.0.0.1:1");
        let toolbox = Toolbox::new(&settings);
        for _ in 0..2 {
            let result = toolbox
                .call(&PANICS, json!({}), Caller::STDIO, &Progress::default())
                .await;
            assert!(result.is_error);
            assert_eq!(result.structured["kind"], "internal_error");
        }
    }
}
