//! The doctor's checks. They go through the tools where they can, so they see what Claude would.

use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    api::{chat, models, ollama, responses},
    error::{Error, ErrorKind, Result},
    pico::{Body, Request},
    progress::Progress,
    schema::results::{
        ChatResult, Check, CheckStatus, DoctorReport, Failure, Model, ModelList, ServerInfo, Setting, Verbatim,
    },
    settings::{Settings, USUAL_BASE_URL, given},
    text,
    tools::{Caller, Toolbox},
    workspace::Workspace,
};

/// A person is waiting, so a silent server is not given the whole timeout.
const FIRST_ANSWER: Duration = Duration::from_secs(10);

pub struct Doctor {
    settings: Settings,
    guessed_url: bool,
    toolbox: Toolbox,
}

impl Doctor {
    pub fn new(mut settings: Settings) -> Self {
        let guessed_url = given(&settings.base_url).is_none();
        if guessed_url {
            settings.base_url = Some(USUAL_BASE_URL.to_owned());
        }
        Self { toolbox: Toolbox::new(&settings), settings, guessed_url }
    }

    pub async fn examine(&self) -> DoctorReport {
        let mut report =
            DoctorReport { ok: true, settings: self.settings_in_force(), checks: Vec::new(), models: Vec::new() };
        if self.guessed_url {
            let detail = format!("PICO_BASE_URL is not set, so the usual {USUAL_BASE_URL} is tried.");
            report.checks.push(check(
                "address",
                CheckStatus::Note,
                detail,
                Some("The bridge itself needs PICO_BASE_URL or --base-url."),
            ));
        }
        if let Err(error) = self.settings.connection().and(self.settings.context_tokens()) {
            report.checks.push(failed("settings", &error, "Correct that setting."));
        } else if let Err(last) = self.examine_server(&mut report).await {
            report.checks.push(last);
        }
        report.checks.extend(self.workspace());
        report.ok = report.checks.iter().all(|check| check.status != CheckStatus::Failed);
        report
    }

    /// Only a generation needs to be seen through.
    pub async fn shut_down(&self) {
        if self.toolbox.queue().is_some_and(|queue| queue.is_holding(chat::PATH)) {
            self.toolbox.shut_down(async {}).await;
        }
    }

    /// The error is a failure that makes the later checks pointless.
    async fn examine_server(&self, report: &mut DoctorReport) -> Result<(), Check> {
        report.checks.push(self.server().await?);
        report.checks.push(self.key().await?);
        for (name, path) in
            [("chat completions", chat::PATH), ("responses", responses::PATH), ("ollama chat", ollama::PATH)]
        {
            report.checks.push(self.api(name, path).await);
        }
        report.models = self
            .models()
            .await
            .map_err(|error| failed("models", &error, "Check that PICO_BASE_URL is the server's root."))?;
        if report.models.is_empty() {
            let fix = "Download a model in Pico, or on Ollama with `ollama pull NAME`.";
            return Err(check("models", CheckStatus::Failed, "The server has no models.", Some(fix)));
        }
        report.checks.push(passed("models", format!("{} installed", report.models.len())));
        if let Some(model) = self.settings.model() {
            report.checks.push(self.generation(model).await?);
        }
        Ok(())
    }

    async fn server(&self) -> Result<Check, Check> {
        let silent = || Error::new(ErrorKind::Timeout, format!("No answer within {} s.", FIRST_ANSWER.as_secs()));
        match timeout(FIRST_ANSWER, self.call::<ServerInfo>("pico_server_info", json!({})))
            .await
            .unwrap_or_else(|_| Err(silent()))
        {
            Ok(ServerInfo { name, version, .. }) => {
                let name = name.unwrap_or_else(|| "Ollama, or a server with its API,".to_owned());
                Ok(passed("server", format!("{name} version {}", version.as_deref().unwrap_or("unknown"))))
            }
            Err(error) if matches!(error.kind(), Some(ErrorKind::ConnectionFailed | ErrorKind::Timeout)) => {
                Err(failed("server", &error, "Start Pico AI Server, and check PICO_BASE_URL and any firewall."))
            }
            Err(error) => Ok(passed(
                "server",
                format!("answers, but does not say what it is (/api/version: {})", error.failure.name()),
            )),
        }
    }

    /// Some servers guard only generation, so this asks there too.
    async fn key(&self) -> Result<Check, Check> {
        for reply in [self.probe(chat::PATH).await, self.get(models::MODELS_PATH).await] {
            if let Err(error) = reply
                && matches!(status(&error), Some(401 | 403))
            {
                return Err(failed("key", &error, ""));
            }
        }
        Ok(passed("key", if self.settings.api_key().is_some() { "accepted" } else { "none needed" }))
    }

    async fn api(&self, name: &str, path: &'static str) -> Check {
        match self.probe(path).await {
            Err(error) if matches!(status(&error), Some(404 | 405 | 501)) => {
                let (status, fix) = match path {
                    chat::PATH => (CheckStatus::Failed, "Check that PICO_BASE_URL is the server's root."),
                    _ => (CheckStatus::Note, "Use pico_chat_completions instead."),
                };
                check(name, status, format!("{path} is missing"), Some(fix))
            }
            Err(error) if !matches!(status(&error), Some(400..)) => failed(name, &error, "Check the server's log."),
            _ => passed(name, format!("{path} exists")),
        }
    }

    async fn models(&self) -> Result<Vec<Model>> {
        let list: ModelList = self.call("pico_list_models", json!({"include_capabilities": true})).await?;
        match <[_; 2]>::try_from(list.partial_errors) {
            Ok([first, _]) => Err(first.error.into()),
            Err(_) => Ok(list.models),
        }
    }

    async fn generation(&self, model: &str) -> Result<Check, Check> {
        let start = Instant::now();
        let arguments = json!({"model": model, "prompt": "Say hello.", "max_tokens": 16, "temperature": 0});
        let result = self.call::<ChatResult>("pico_chat_completions", arguments).await;
        let answer =
            result.map_err(|error| failed("generation", &error, "Try another model from the list."))?.chat_answer;
        let said = text::clip(if answer.answer.is_empty() { &answer.reasoning } else { &answer.answer }, 60);
        Ok(passed(
            "generation",
            format!("{model} took {:.1} s, loading included: {said:?}", start.elapsed().as_secs_f32()),
        ))
    }

    fn workspace(&self) -> Vec<Check> {
        let folders = self.settings.workspace_folders();
        if folders.is_empty() {
            let fix = "For pico_ask, pico_map and pico_job, set PICO_WORKSPACE or --workspace.";
            return vec![check(
                "workspace",
                CheckStatus::Note,
                "none, so only the six basic tools are listed",
                Some(fix),
            )];
        }
        let examine = |folder| match Workspace::open(std::slice::from_ref(folder)) {
            Ok(_) => passed("workspace", folder.display().to_string()),
            Err(error) => failed("workspace", &error, "Create the folder, or correct PICO_WORKSPACE."),
        };
        folders.iter().map(examine).collect()
    }

    fn settings_in_force(&self) -> Vec<Setting> {
        let connection = self.settings.connection().ok();
        let show = |(name, value): (&str, Option<&str>)| {
            let value = match (name, &connection) {
                ("PICO_BASE_URL", Some(connection)) => Some(connection.base_url.clone()),
                // It may hold a password.
                ("PICO_BASE_URL", None) => Some("(not shown)".to_owned()),
                ("PICO_TIMEOUT_MS", Some(connection)) => Some(connection.timeout.as_millis().to_string()),
                ("PICO_MAX_CONCURRENT_REQUESTS", Some(connection)) => {
                    Some(connection.max_concurrent_requests.to_string())
                }
                ("PICO_ABORT_ON_CANCEL", Some(connection)) => Some(connection.abort_on_cancel.to_string()),
                ("PICO_CONTEXT_TOKENS", _) if value.is_none() => {
                    self.settings.context_tokens().ok().map(|tokens| tokens.to_string())
                }
                _ => value.map(str::to_owned),
            };
            Setting { name: name.into(), value }
        };
        self.settings
            .variables()
            .chain([("PICO_API_KEY", self.settings.api_key().map(|_| "(hidden)"))])
            .map(show)
            .collect()
    }

    async fn call<T: DeserializeOwned>(&self, tool: &str, arguments: Value) -> Result<T> {
        let tool = self.toolbox.find(tool).ok_or_else(Error::internal)?;
        let result = self.toolbox.call(tool, arguments, Caller::TERMINAL, &Progress::default()).await.structured;
        match serde_json::from_value::<Failure>(result.clone()) {
            Ok(failure) => Err(Error { failure: Box::new(failure), is_general: false }),
            Err(_) => serde_json::from_value(result).map_err(|_| Error::internal()),
        }
    }

    /// Every field has the wrong type, so a route that exists refuses it without loading a model.
    async fn probe(&self, path: &'static str) -> Result<()> {
        let mut body = Body::default();
        ["model", "messages", "input"].iter().for_each(|field| body.set(field, Some(0)));
        self.send(Request::post(path, &body)).await
    }

    async fn get(&self, path: &'static str) -> Result<()> {
        self.send(Request::get(path)).await
    }

    async fn send(&self, request: Request<'_>) -> Result<()> {
        self.toolbox.pico()?.send(request, &Progress::default()).await?.or_error().map(drop)
    }
}

fn status(error: &Error) -> Option<u64> {
    if let Failure::PicoError(error) = &*error.failure { Some(error.status) } else { None }
}

fn check(name: &str, status: CheckStatus, detail: impl Into<String>, fix: Option<&str>) -> Check {
    Check { name: Verbatim::from(name), status, detail: detail.into(), fix: fix.map(str::to_owned) }
}

fn passed(name: &str, detail: impl Into<String>) -> Check {
    check(name, CheckStatus::Ok, detail, None)
}

/// The error's own hint comes before the `general_fix`.
fn failed(name: &str, error: &Error, general_fix: &str) -> Check {
    check(
        name,
        CheckStatus::Failed,
        text::clip(&error.failure.cause(), 300),
        error.failure.hint().or(Some(general_fix)),
    )
}
