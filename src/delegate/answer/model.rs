//! The model as a job sees it: a budget, and a stack of layers through which each turn goes.

use std::time::Duration;

use super::{
    JsonSchema, Lead, Purpose, Turn,
    blank::BlankRetry,
    generation::Said,
    overflow::OverflowGuard,
    request::{Attempt, Fixed, Requester},
    sender::Sender,
};
use crate::{
    base::{limits, progress::Progress},
    contract::{
        arguments::{Handling, Question},
        error::Result,
    },
    delegate::fit::{Budget, Part, Ruler, estimate},
    engine::{Engine, planned_context},
    pico::Pico,
};

/// How a job wants its model used.
pub struct ModelOptions<'a, 'h> {
    pub question: &'a Question,
    pub handling: &'h Handling,
    /// The room for what the bridge adds to every prompt of this job.
    pub instruction_tokens: usize,
    pub configured_context: Option<u64>,
    /// How long to wait for an engine that is busy or restarting.
    pub patience: Duration,
    pub wants_probabilities: bool,
}

pub struct Model<'a> {
    /// The caller's own prompt.
    pub prompt: &'a str,
    pub budget: Budget,
    pub schema: Option<JsonSchema>,
    /// How many requests to have under way.
    pub width: usize,
    layers: OverflowGuard<'a>,
}

impl<'a> Model<'a> {
    pub fn new(pico: &'a Pico, progress: &'a Progress, engine: &Engine, options: ModelOptions<'a, '_>) -> Result<Self> {
        let ModelOptions { question, handling, instruction_tokens, configured_context, patience, wants_probabilities } =
            options;
        let context = planned_context(configured_context, engine.context);
        let schema = handling.json_schema.as_ref().map(|schema| JsonSchema::new(schema, context)).transpose()?;
        let prompt_tokens = estimate(&question.prompt)
            + handling.system.as_deref().map_or(0, estimate)
            + schema.as_ref().map_or(0, JsonSchema::tokens)
            + instruction_tokens;
        let budget = Budget::new(context, prompt_tokens, question.max_tokens);
        budget.check_prompt()?;

        let width = pico.queue.capacity().min(limits::job_lanes());
        let fixed = Fixed {
            system: handling.system.clone(),
            temperature: question.temperature.clone(),
            schema: schema.as_ref().map(|schema| schema.source.clone()),
            wants_probabilities,
        };
        let sender = Sender::new(pico, progress, width, patience, engine.is_reachable);
        let requester = Requester::new(pico, sender, engine, fixed);
        let retry = BlankRetry::new(requester, question.think);
        let layers = OverflowGuard::new(pico, retry, engine, configured_context);
        Ok(Self { prompt: &question.prompt, budget, schema, width, layers })
    }

    pub fn name(&self) -> Option<&str> {
        self.layers.requester().model()
    }

    pub fn ruler(&self) -> &Ruler {
        &self.layers.meter.ruler
    }

    pub fn requests(&self) -> u64 {
        self.layers.requester().sender.requests.get()
    }

    /// None if the turn did not fit. Its budget has then shrunk, and the caller packs again.
    pub async fn generate(&self, turn: Turn<'_>) -> Result<Option<Said>> {
        self.layers.send(turn).await
    }

    /// Whether the engine still takes a request that has nothing of the user's in it.
    pub async fn is_working(&self) -> bool {
        let part = Part::default();
        let turn = Turn {
            lead: Lead::default(),
            text: "Say OK.",
            part: &part,
            budget: &self.budget,
            max_tokens: 1,
            purpose: Purpose::Note,
        };
        matches!(self.layers.requester().send(turn, None, &|| true).await, Ok(Attempt::Generated(_)))
    }
}
