//! The model as a job sees it: one turn at a time. Only an answer to the whole prompt comes out of here.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    time::Duration,
};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde_json::{Number, Value};
use tokio::time::Instant;

use super::{
    JsonSchema,
    generation::{Generation, Said},
    meter::Meter,
    patience::Sender,
};
use crate::{
    api::{chat, models, responses},
    base::{json, limits, text},
    contract::{
        arguments::ChatCompletions,
        error::{Error, ErrorKind, Result},
        replies::{DelegatedCompletion, Response},
        results::Failure,
    },
    delegate::{
        Task,
        fit::{Budget, Kind as TextKind, Part, Ruler, estimate},
        survey::unreadable,
    },
    documents::Picture,
    engine::{
        self, Engine, Kind,
        fields::{self, OptionalFields, RESPONSE_FORMAT},
        planned_context, refusal,
    },
    pico::{Body, Reply},
    settings::table,
};

/// Extraction wants the likeliest answer. At 0, small models are prone to repeat themselves without end.
const TEMPERATURE: f64 = 0.2;
/// The pauses before a request that got a plain 500 is sent again.
const SERVER_ERROR_PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
/// The token limit of each try at checking a count. Some engines refuse a limit of 1.
const PROBE_TOKENS: [usize; 3] = [1, 1, 16];
/// How much text an engine that reports no counts is asked to count.
const SAMPLE_BYTES: usize = 2000;
/// An error's body may echo the whole prompt.
const ERROR_BYTES: usize = 4000;

pub struct Model<'a> {
    pub task: &'a Task<'a>,
    pub budget: Budget,
    pub schema: Option<JsonSchema>,
    /// How many requests to have under way.
    pub width: usize,
    engine: RefCell<Engine>,
    sender: Sender<'a>,
    meter: Meter,
    fields: OptionalFields,
    configured_context: Option<u64>,
    has_answered: Cell<bool>,
    has_taken_format: Cell<bool>,
    /// Reasoning has used up a note's small token limit, so later notes go without.
    are_notes_starved: Cell<bool>,
    /// The kinds of text that the engine was asked to count.
    sampled: RefCell<HashSet<TextKind>>,
}

/// One request's own content.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub text: &'a str,
    pub part: &'a Part,
    pub budget: &'a Budget,
    pub max_tokens: usize,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The answer itself, as JSON if the caller gave a schema.
    Answer,
    /// Notes on one of several parts.
    Note,
    Rewriting,
}

enum Attempt {
    Generated(Generation),
    /// With the context that the engine named, if it did.
    TooLong(Option<u64>),
}

/// How much of a prompt the engine read.
enum Reading {
    Whole,
    Cut,
    /// The check itself failed, so the prompt is taken for too long.
    Unknown,
}

impl<'a> Model<'a> {
    /// `instructions` is what the bridge adds to every prompt of this job.
    pub fn new(task: &'a Task<'a>, engine: Engine, instructions: &str) -> Result<Self> {
        let question = task.question;
        let handling = task.handling;
        let environment = task.environment;
        let configured_context = question.context_tokens.or(environment.settings.count(table::CONTEXT_TOKENS)?);
        let context = planned_context(configured_context, engine.context);
        let schema = handling.json_schema.as_ref().map(|schema| JsonSchema::new(schema, context)).transpose()?;
        let texts = [question.prompt.as_str(), handling.system.as_deref().unwrap_or_default(), instructions];
        let fixed = texts.map(estimate).iter().sum::<usize>() + schema.as_ref().map_or(0, JsonSchema::tokens);
        let budget = Budget::new(context, fixed, question.max_tokens);
        budget.check_prompt()?;
        let width = environment.pico.queue.capacity().min(limits::job_lanes());
        let patience = Duration::from_secs(environment.settings.count(table::RETRY_SECONDS)?.unwrap_or_default());
        let meter = Meter::default();
        meter.prove(engine.context.unwrap_or(0));
        Ok(Self {
            task,
            budget,
            schema,
            width,
            sender: Sender::new(&environment.pico, &task.control.progress, width, patience, engine.is_reachable),
            engine: RefCell::new(engine),
            meter,
            fields: OptionalFields::default(),
            configured_context,
            has_answered: Cell::new(false),
            has_taken_format: Cell::new(false),
            are_notes_starved: Cell::new(false),
            sampled: RefCell::default(),
        })
    }

    pub fn name(&self) -> Option<String> {
        self.engine.borrow().model.clone()
    }

    pub fn ruler(&self) -> &Ruler {
        &self.meter.ruler
    }

    pub fn requests(&self) -> u64 {
        self.sender.requests.get()
    }

    /// Whether the engine still takes a request that has nothing of the user's in it.
    pub async fn is_working(&self) -> bool {
        let turn = Turn {
            text: "Say OK.",
            part: &Part::default(),
            budget: &self.budget,
            max_tokens: 1,
            purpose: Purpose::Note,
        };
        matches!(self.attempt(turn, None).await, Ok(Attempt::Generated(_)))
    }

    /// None if the turn did not fit. Its budget has then shrunk, and the caller packs again.
    pub async fn generate(&self, turn: Turn<'_>) -> Result<Option<Said>> {
        let planned = turn.budget.context();
        let is_text = turn.part.picture().is_none();
        let prompt = format!("{}{}", self.task.handling.system.as_deref().unwrap_or_default(), turn.text);
        let is_note = turn.purpose == Purpose::Note;
        let think = self.task.question.think.or((is_note && self.are_notes_starved.get()).then_some(false));
        let mut attempt = self.attempt(turn, think).await?;
        if let Attempt::Generated(first) = &attempt
            && first.is_blank()
        {
            self.are_notes_starved
                .set(self.are_notes_starved.get() || is_note && first.has_reasoning && first.said.is_cut);
            attempt = self.attempt(turn, Some(false)).await?;
        }
        let actual_context = match attempt {
            Attempt::TooLong(stated) => stated,
            // LM Studio answers an overflow with no text at all.
            Attempt::Generated(last) if last.is_blank() => {
                if last.has_reasoning || !is_text || !self.meter.may_overflow(&prompt, last.prompt_tokens) {
                    return Err(last.no_answer());
                }
                None
            }
            // An image cannot be split, and its tokens cannot be told from the text's.
            Attempt::Generated(last) if !is_text => return Ok(Some(last.said)),
            Attempt::Generated(Generation { said, prompt_tokens, .. }) => {
                self.learn_loaded_context().await;
                match self.check_count(turn, &prompt, prompt_tokens, planned).await? {
                    Reading::Cut => prompt_tokens,
                    Reading::Unknown => None,
                    Reading::Whole => {
                        self.meter.record(&prompt, prompt_tokens);
                        if prompt_tokens.is_none() && turn.purpose != Purpose::Answer {
                            self.count_sample(turn.text).await;
                        }
                        return Ok(Some(said));
                    }
                }
            }
        };
        let actual_context = actual_context.filter(|context| *context >= refusal::SMALLEST_CONTEXT);
        let was_measured_hopefully = turn.part.tokens * 21 < estimate(&turn.part.text()) * 20;
        if was_measured_hopefully && actual_context.is_none_or(|context| context + 8 >= planned as u64) {
            self.ruler().distrust(&prompt);
            if self.ruler().measure(&turn.part.text()) > turn.part.tokens {
                return Ok(None);
            }
        }
        turn.budget.shrink(planned, actual_context).map(|()| None)
    }

    /// A prompt that was read whole counts more tokens when it is made longer. A cut one counts the same.
    async fn check_count(&self, turn: Turn<'_>, prompt: &str, count: Option<u64>, planned: usize) -> Result<Reading> {
        let Some(count) = count else { return Ok(Reading::Whole) };
        if count + 1 >= planned as u64 {
            return Ok(Reading::Cut);
        }
        if !self.meter.doubts(prompt, count) {
            return Ok(Reading::Whole);
        }
        let longer = format!("{} 0 1 2 3 4 5 6 7", turn.text);
        for max_tokens in PROBE_TOKENS {
            match self.attempt(Turn { text: &longer, max_tokens, ..turn }, self.task.question.think).await {
                Ok(Attempt::Generated(Generation { prompt_tokens: Some(again), .. })) if again == count => {
                    return Ok(Reading::Cut);
                }
                // An engine that refuses a long prompt does not cut one.
                Ok(Attempt::Generated(Generation { prompt_tokens: Some(_), .. }) | Attempt::TooLong(_)) => {
                    return Ok(Reading::Whole);
                }
                Err(error) if error.ends_job || error.kind() == Some(ErrorKind::Timeout) => return Err(error),
                _ => {}
            }
        }
        Ok(Reading::Unknown)
    }

    /// An engine that loads a model on demand can tell its context only after the first answer.
    async fn learn_loaded_context(&self) {
        let known = self.engine.borrow().clone();
        let could_tell = known.doubt.is_some() || !matches!(known.kind, Kind::Pico | Kind::Unknown);
        if self.has_answered.replace(true) || known.context.is_some() || !could_tell {
            return;
        }
        if let Ok(Engine { context: Some(loaded), .. }) =
            Engine::examine(&self.task.environment.pico, known.model.as_deref()).await
        {
            self.meter.prove(loaded);
            self.budget.set_context(planned_context(self.configured_context, Some(loaded)));
        }
    }

    /// Teaches the ruler a kind of text on an engine whose chat replies have no counts, as Pico's have not.
    async fn count_sample(&self, text: &str) {
        let start = text.floor_char_boundary(text.len().saturating_sub(SAMPLE_BYTES) / 2);
        let sample = &text[start..text.floor_char_boundary(start + SAMPLE_BYTES)];
        let kind = self.ruler().unknown_kind(sample).filter(|_| text.len() > SAMPLE_BYTES);
        if kind.is_none_or(|kind| !self.sampled.borrow_mut().insert(kind)) {
            return;
        }
        let Engine { kind, model, .. } = self.engine.borrow().clone();
        let mut count = None;
        if kind != Kind::Pico {
            count = engine::tokenize(&self.task.environment.pico, model.as_deref(), sample).await;
        }
        if count.is_none() {
            let reply =
                self.sender.send_once(responses::PATH, &engine::counting_request(model.as_deref(), sample)).await;
            let usage = reply.and_then(Reply::decode::<Response>).ok().and_then(|reply| reply.usage);
            count = responses::typed_usage(usage.as_ref()).input_tokens.and_then(|count| count.as_u64());
        }
        self.meter.record(sample, count);
    }

    /// Sends the turn until the engine generates or refuses it for good.
    async fn attempt(&self, turn: Turn<'_>, think: Option<bool>) -> Result<Attempt> {
        let mut pauses = SERVER_ERROR_PAUSES.iter();
        let mut tries_without_format = false;
        let schema = self.schema.as_ref().filter(|_| turn.purpose == Purpose::Answer).map(|schema| &schema.source);
        loop {
            let mut body = self.body(turn)?;
            let kind = self.engine.borrow().kind;
            let optional = self.fields.add(&mut body, kind, think, schema.filter(|_| !tries_without_format));
            let reply = self.sender.send(chat::PATH, &body).await?;
            let status = reply.status;
            let completion = reply.is_success().then(|| reply.peek::<DelegatedCompletion>().ok()).flatten();
            if let Some(generation) =
                completion.and_then(|completion| Generation::read(completion, turn.text, schema.is_some()))
            {
                if tries_without_format {
                    self.fields.refuse(RESPONSE_FORMAT);
                }
                self.has_taken_format.set(self.has_taken_format.get() || optional.contains(&RESPONSE_FORMAT));
                return Ok(Attempt::Generated(generation));
            }
            let wording = reply.wording();
            let is_refusal = matches!(status, 400 | 415 | 422 | 500 | 501);
            // A 500 can say this when other clients fill a shared context. That passes, and smaller parts would not help.
            let is_plausible = status != 500 || self.meter.may_overflow(turn.text, None) || !self.has_answered.get();
            if turn.part.picture().is_none() && refusal::says_too_long(status, &wording) && is_plausible {
                return Ok(Attempt::TooLong(refusal::stated_context(&reply)));
            } else if let Some(field) = fields::named_in(&wording, &optional).filter(|_| is_refusal) {
                self.fields.refuse(field);
            } else if body.model().is_none() && refusal::says_model_needed(status, &wording) {
                let pico = &self.task.environment.pico;
                let model =
                    engine::only_model(engine::loaded_models(pico).await, engine::installed_models(pico).await)?;
                self.engine.borrow_mut().model = Some(model);
            } else if let Some(pause) = pauses.next().filter(|_| status == 500) {
                self.sender.pause_until(Instant::now() + *pause).await?;
            } else if is_refusal && optional.contains(&RESPONSE_FORMAT) && !self.has_taken_format.get() {
                // Not every engine that refuses this field names it.
                tries_without_format = true;
            } else {
                return Err(self.explain(reply).await);
            }
        }
    }

    fn body(&self, turn: Turn) -> Result<Body> {
        let data_uri = |(name, picture): (&str, &Picture)| {
            let bytes = picture.load().map_err(|fault| unreadable(name, &fault))?;
            Result::<_>::Ok(vec![format!("data:{};base64,{}", picture.media_type(), STANDARD.encode(bytes))])
        };
        let arguments = ChatCompletions {
            model: self.name(),
            system: self.task.handling.system.clone(),
            prompt: Some(turn.text.to_owned()),
            images: turn.part.picture().map(data_uri).transpose()?,
            temperature: self.task.question.temperature.clone().or(Number::from_f64(TEMPERATURE)),
            max_tokens: Some(turn.max_tokens as i64),
            ..ChatCompletions::default()
        };
        chat::body(arguments, &|_| Err(Error::internal()))
    }

    /// The error for a reply that holds no generation.
    async fn explain(&self, reply: Reply) -> Error {
        if reply.is_success() {
            let quote = format!("It was {}", text::clip(&reply.raw().body.to_string(), 300));
            let error = Error::new(
                ErrorKind::UnexpectedResponse,
                format!("The reply from {} is not a chat completion.", chat::PATH),
            );
            return error.with_hint("Check that PICO_BASE_URL is the server's root.").quoting(quote);
        }
        let mut error = reply.into_error();
        let name = self.name();
        if let Failure::PicoError(refusal) = &mut *error.failure {
            // mlx-lm answers any fault in generation with 404, so that alone does not show that the model is unknown.
            if let Some(name) = name.filter(|_| refusal.status == 404)
                && engine::installed_models(&self.task.environment.pico)
                    .await
                    .iter()
                    .any(|listed| models::is_same(listed, &name))
            {
                error.ends_job = false;
                refusal.hint = None;
            }
            if let body = json::to_text(&refusal.body)
                && body.len() > ERROR_BYTES
            {
                refusal.body = Value::String(text::clip(&body, ERROR_BYTES));
            }
        }
        error
    }
}
