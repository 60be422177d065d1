//! The checks of the server: its address, its key, its routes and its models.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::{Doctor, check, failed, passed};
use crate::{
    api::{Asked, chat, models, ollama, responses},
    base::strings,
    contract::{
        arguments::ChatCompletions,
        error::{Error, ErrorKind, Result},
        results::{ChatResult, Check, CheckStatus, DoctorReport, Failure, Model, ServerInfo},
    },
    engine::{Engine, planned_context},
    pico::{Body, Request},
    settings::table,
    tools::{list_models, server_info},
};

/// A person is waiting, so a silent server is not given the whole timeout.
const FIRST_ANSWER: Duration = Duration::from_secs(10);

impl Doctor {
    /// The error is a failure that makes the later checks pointless.
    pub(super) async fn examine_server(&self, report: &mut DoctorReport) -> Result<(), Check> {
        report.checks.push(self.server().await?);
        report.checks.push(self.key().await?);
        for (name, path) in [
            ("chat completions", chat::PATH),
            ("responses", responses::PATH),
            ("ollama chat", ollama::PATH),
        ] {
            report.checks.push(self.api(name, path).await);
        }
        report.models = self.models().await.map_err(|error| {
            failed(
                "models",
                &error,
                "Check that PICO_BASE_URL is the server's root.",
            )
        })?;
        if report.models.is_empty() {
            let fix = "Download a model in Pico, or on Ollama with `ollama pull NAME`.";
            return Err(check(
                "models",
                CheckStatus::Failed,
                "The server has no models.",
                Some(fix),
            ));
        }
        report.checks.push(passed(
            "models",
            format!("{} installed", report.models.len()),
        ));
        if let Some(model) = &self.settings.text(table::MODEL) {
            report.checks.push(self.generation(model).await?);
        }
        report.checks.extend(self.context().await);
        Ok(())
    }

    async fn server(&self) -> Result<Check, Check> {
        let silent = || {
            Error::new(
                ErrorKind::Timeout,
                format!("No answer within {} s.", FIRST_ANSWER.as_secs()),
            )
        };
        match timeout(FIRST_ANSWER, async {
            server_info::describe(self.call()?).await
        })
        .await
        .unwrap_or_else(|_| Err(silent()))
        {
            Ok(ServerInfo { name, version, .. }) => {
                let name = name.unwrap_or_else(|| "Ollama, or a server with its API,".to_owned());
                Ok(passed(
                    "server",
                    format!("{name} version {}", version.as_deref().unwrap_or("unknown")),
                ))
            }
            Err(error)
                if matches!(
                    error.kind(),
                    Some(ErrorKind::ConnectionFailed | ErrorKind::Timeout)
                ) =>
            {
                Err(failed(
                    "server",
                    &error,
                    "Start Pico AI Server, and check PICO_BASE_URL and any firewall.",
                ))
            }
            Err(error) => Ok(passed(
                "server",
                format!(
                    "answers, but does not say what it is (/api/version: {})",
                    error.failure.name()
                ),
            )),
        }
    }

    /// Some servers guard only generation, so this asks there too.
    async fn key(&self) -> Result<Check, Check> {
        for reply in [
            self.probe(chat::PATH).await,
            self.get(models::MODELS_PATH).await,
        ] {
            if let Err(error) = reply
                && matches!(status(&error), Some(401 | 403))
            {
                return Err(failed("key", &error, ""));
            }
        }
        Ok(passed(
            "key",
            if self.settings.text(table::API_KEY).is_some() {
                "accepted"
            } else {
                "none needed"
            },
        ))
    }

    async fn api(&self, name: &str, path: &'static str) -> Check {
        match self.probe(path).await {
            Err(error) if matches!(status(&error), Some(404 | 405 | 501)) => {
                let (status, fix) = match path {
                    chat::PATH => (
                        CheckStatus::Failed,
                        "Check that PICO_BASE_URL is the server's root.",
                    ),
                    _ => (CheckStatus::Note, "Use pico_chat_completions instead."),
                };
                check(name, status, format!("{path} is missing"), Some(fix))
            }
            Err(error) if !matches!(status(&error), Some(400..)) => {
                failed(name, &error, "Check the server's log.")
            }
            _ => passed(name, format!("{path} exists")),
        }
    }

    async fn models(&self) -> Result<Vec<Model>> {
        let list = list_models::list(self.call()?, true).await?;
        match <[_; 2]>::try_from(list.partial_errors) {
            Ok([first, _]) => Err(first.error.into()),
            Err(_) => Ok(list.models),
        }
    }

    async fn generation(&self, model: &str) -> Result<Check, Check> {
        let start = Instant::now();
        let result = self.say_hello(model).await;
        let answer = result
            .map_err(|error| failed("generation", &error, "Try another model from the list."))?
            .chat_answer;
        let said = strings::clip(
            if answer.answer.is_empty() {
                &answer.reasoning
            } else {
                &answer.answer
            },
            60,
        );
        Ok(passed(
            "generation",
            format!(
                "{model} took {:.1} s, loading included: {said:?}",
                start.elapsed().as_secs_f32()
            ),
        ))
    }

    /// The context that the delegation tools would plan for, and where that figure comes from.
    async fn context(&self) -> Option<Check> {
        let configured = self.settings.count(table::CONTEXT_TOKENS).ok()?;
        let engine = match Engine::examine(
            self.call().ok()?.pico,
            self.settings.text(table::MODEL).as_deref(),
        )
        .await
        {
            Ok(engine) => engine,
            Err(_) => {
                return Some(check(
                    "context",
                    CheckStatus::Note,
                    "depends on the model, and this server has no default",
                    Some("Set PICO_MODEL, or name a model in each call."),
                ));
            }
        };
        let tokens = planned_context(configured, engine.context);
        let name = engine.kind.name();
        let source = match (configured, engine.context) {
            _ if configured == Some(tokens) => "from PICO_CONTEXT_TOKENS".to_owned(),
            (Some(_), _) => format!("as loaded in {name}, which is less than PICO_CONTEXT_TOKENS"),
            (None, Some(_)) => format!("as loaded in {name}"),
            (None, None) => format!("by default, since {name} reports no loaded context"),
        };
        Some(passed("context", format!("{tokens} tokens, {source}")))
    }

    async fn say_hello(&self, model: &str) -> Result<ChatResult> {
        let arguments = ChatCompletions {
            model: Some(model.to_owned()),
            prompt: Some("Say hello.".to_owned()),
            max_tokens: Some(16),
            temperature: Some(0.into()),
            ..ChatCompletions::default()
        };
        let body = chat::body(arguments, &|_| Err(Error::internal()))?;
        chat::read(
            self.call()?.send(Request::post(chat::PATH, &body)).await?,
            Asked {
                body: &body,
                split_thinking: true,
            },
        )
    }

    /// Every field has the wrong type, so a route that exists refuses it without loading a model.
    async fn probe(&self, path: &'static str) -> Result<()> {
        let mut body = Body::default();
        for field in ["model", "messages", "input"].iter() {
            body.set(field, Some(0));
        }
        self.send(Request::post(path, &body)).await
    }

    async fn get(&self, path: &'static str) -> Result<()> {
        self.send(Request::get(path)).await
    }

    async fn send(&self, request: Request<'_>) -> Result<()> {
        self.call()?.send(request).await?.or_error().map(drop)
    }
}

fn status(error: &Error) -> Option<u64> {
    if let Failure::PicoError(error) = &*error.failure {
        Some(error.status)
    } else {
        None
    }
}
