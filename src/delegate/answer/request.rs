//! The layer that makes a turn into a request which this engine takes. It learns which optional
//! fields the engine refuses, and which model to name if the engine has no default.

use std::{
    cell::{Cell, OnceCell},
    time::Duration,
};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde_json::{Map, Number, Value};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{Purpose, Speeds, Turn, generation::Generation, sender::Sender};
use crate::{
    api::{chat, models},
    base::{json, strings},
    contract::{
        arguments::ChatCompletions,
        error::{Error, ErrorKind, Result},
        replies::DelegatedCompletion,
        results::Failure,
    },
    delegate::fit::likely_tokens,
    documents::convert::{isolate::Isolator, pictures},
    engine,
    engine::{
        Engine, Kind, fields,
        fields::{OptionalFields, Wanted},
        refusal,
    },
    pico::{Body, Pico, Reply},
    text::Picture,
};

/// Extraction wants the likeliest answer. At 0, small models are prone to repeat themselves without
/// end.
const TEMPERATURE: f64 = 0.2;
/// The pauses before a request that got a plain 500 is sent again.
const SERVER_ERROR_PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
/// An error's body may echo the whole prompt.
const ERROR_BYTES: usize = 4000;

/// What every request of a job carries.
pub struct Fixed {
    pub system: Option<String>,
    pub temperature: Option<Number>,
    pub schema: Option<Map<String, Value>>,
    pub wants_probabilities: bool,
}

pub struct Requester<'a> {
    pico: &'a Pico,
    pub sender: Sender<'a>,
    pub kind: Kind,
    pub speeds: &'a Speeds,
    under_way: Cell<u32>,
    must_be_local: bool,
    fixed: Fixed,
    model: OnceCell<String>,
    fields: OptionalFields,
    /// It draws the job's scanned pages.
    isolator: Isolator,
}

pub enum Attempt {
    Generated(Generation),
    /// With the context that the engine named, if it did.
    TooLong(Option<u64>),
}

impl<'a> Requester<'a> {
    pub fn new(
        pico: &'a Pico,
        sender: Sender<'a>,
        engine: &Engine,
        fixed: Fixed,
        speeds: &'a Speeds,
    ) -> Self {
        Self {
            pico,
            sender,
            kind: engine.kind,
            speeds,
            under_way: Cell::new(0),
            must_be_local: engine.must_be_local,
            fixed,
            model: engine.model.clone().map(OnceCell::from).unwrap_or_default(),
            fields: OptionalFields::default(),
            isolator: Isolator::new(CancellationToken::new()),
        }
    }

    /// None until a name is known, if the call gave none.
    pub fn model(&self) -> Option<&str> {
        self.model.get().map(String::as_str)
    }

    /// The caller's system message, or an empty one.
    pub fn system(&self) -> &str {
        self.fixed.system.as_deref().unwrap_or_default()
    }

    /// Sends the turn until the engine generates or refuses it for good.
    /// `may_overflow` says whether to believe a 500 that blames the prompt's length.
    pub async fn send(
        &self,
        turn: Turn<'_>,
        think: Option<bool>,
        may_overflow: &dyn Fn() -> bool,
    ) -> Result<Attempt> {
        let schema = if turn.purpose == Purpose::Answer {
            self.fixed.schema.as_ref()
        } else {
            None
        };
        let mut pauses = SERVER_ERROR_PAUSES.iter();
        let wanted = Wanted {
            think,
            schema,
            probabilities: self.fixed.wants_probabilities && turn.purpose == Purpose::Answer,
        };
        let mut left_out = Vec::new();
        loop {
            let mut body = self.body(turn)?;
            let optional = self.fields.add(&mut body, self.kind, wanted, &left_out);
            let start = Instant::now();
            self.under_way.update(|count| count + 1);
            let reply = self.sender.send(chat::PATH, &body).await;
            // Requests that run side by side share their time.
            let time = start.elapsed() / self.under_way.replace(self.under_way.get() - 1);
            let reply = reply?;

            let completion = reply
                .is_success()
                .then(|| reply.peek::<DelegatedCompletion>().ok())
                .flatten();
            if let Some(generation) = completion
                .and_then(|reply| Generation::read(reply, self.kind, turn.text, schema.is_some()))
            {
                self.fields.note_success(&optional, &left_out);
                let read = likely_tokens(turn.text) + likely_tokens(&turn.lead.text());
                self.speeds.record(
                    self.model(),
                    read,
                    likely_tokens(&generation.written.text),
                    time,
                );
                return Ok(Attempt::Generated(generation));
            }

            let status = reply.status;
            let wording = reply.wording();
            let is_refusal = matches!(status, 400 | 415 | 422 | 500 | 501);
            if turn.is_text()
                && refusal::says_too_long(status, &wording)
                && (status != 500 || may_overflow())
            {
                return Ok(Attempt::TooLong(refusal::stated_context(&reply)));
            } else if let Some(field) = fields::named_in(&wording, &optional)
                && is_refusal
            {
                self.fields.refuse(field);
            } else if body.model().is_none() && refusal::says_model_needed(status, &wording) {
                let loaded = engine::loaded_models(self.pico).await;
                let only = engine::only_model(loaded, engine::installed_models(self.pico).await)?;
                if self.must_be_local && Engine::examine(self.pico, Some(&only)).await?.is_remote {
                    return Err(engine::remote_refusal());
                }
                self.model.get_or_init(|| only);
            } else if let Some(pause) = pauses.next()
                && status == 500
            {
                self.sender.pause_until(Instant::now() + *pause).await?;
            } else if let Some(field) = self.fields.suspect(&optional)
                && is_refusal
            {
                left_out.push(field);
            } else {
                return Err(self.explain(reply).await);
            }
        }
    }

    fn body(&self, turn: Turn) -> Result<Body> {
        let data_uri = |(name, picture): (&str, &Picture)| {
            let bytes =
                pictures::load(picture, &self.isolator).map_err(|fault| fault.of_file(name))?;
            Result::<_>::Ok(vec![format!(
                "data:{};base64,{}",
                picture.media_type(),
                STANDARD.encode(bytes)
            )])
        };
        let task = Some(turn.lead.task).filter(|task| !task.is_empty());
        let mut system = self
            .fixed
            .system
            .as_deref()
            .into_iter()
            .chain(task)
            .map(str::to_owned)
            .reduce(|own, task| own + "\n\n" + &task);
        let messages = (!turn.lead.examples.is_empty()).then(|| {
            let message = |role: &str, content: &str| {
                Map::from_iter([
                    ("role".into(), role.into()),
                    ("content".into(), content.into()),
                ])
            };
            let shown = turn.lead.examples.iter().flat_map(|(material, answer)| {
                [message("user", material), message("assistant", answer)]
            });
            system
                .take()
                .map(|system| message("system", &system))
                .into_iter()
                .chain(shown)
                .chain([message("user", turn.text)])
                .collect()
        });
        let arguments = ChatCompletions {
            model: self.model.get().cloned(),
            system,
            prompt: messages.is_none().then(|| turn.text.to_owned()),
            messages,
            images: turn.part.picture().map(data_uri).transpose()?,
            temperature: self
                .fixed
                .temperature
                .clone()
                .or(Number::from_f64(TEMPERATURE)),
            max_tokens: Some(turn.max_tokens as i64),
            ..ChatCompletions::default()
        };
        chat::body(arguments, &|_| Err(Error::internal()))
    }

    /// The error for a reply that holds no generation.
    async fn explain(&self, reply: Reply) -> Error {
        if reply.is_success() {
            let quote = format!(
                "It was {}",
                strings::clip(&reply.raw().body.to_string(), 300)
            );
            let error = Error::new(
                ErrorKind::UnexpectedResponse,
                format!("The reply from {} is not a chat completion.", chat::PATH),
            );
            return error
                .with_hint("Check that PICO_BASE_URL is the server's root.")
                .quoting(quote);
        }
        let mut error = reply.into_error();
        let name = self.model();
        if let Failure::PicoError(refusal) = &mut *error.failure {
            // mlx-lm answers any fault in generation with 404, so that alone does not show that the
            // model is unknown.
            if let Some(name) = name
                && refusal.status == 404
                && engine::installed_models(self.pico)
                    .await
                    .iter()
                    .any(|listed| models::is_same(listed, name))
            {
                error.ends_job = false;
                refusal.hint = None;
            }
            if let body = json::to_text(&refusal.body)
                && body.len() > ERROR_BYTES
            {
                refusal.body = Value::String(strings::clip(&body, ERROR_BYTES));
            }
        }
        error
    }
}
