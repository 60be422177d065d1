//! The model as a job sees it: a budget, and a stack of layers through which each turn goes.

use std::time::Duration;

use super::{
    JsonSchema, Lead, Purpose, Speeds, Turn,
    blank::BlankRetry,
    generation::ModelText,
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
    delegate::fit::{Budget, Part, Ruler, estimate, likely_tokens},
    engine::{Engine, planned_context},
    pico::Pico,
};

/// What a usual chat template adds to a request.
const TEMPLATE_TOKENS: usize = 12;

/// How a job wants its model used.
pub struct ModelOptions<'a, 'h> {
    pub question: &'a Question,
    pub handling: &'h Handling,
    /// What the bridge adds to every prompt of this job.
    pub instructions: String,
    pub speeds: &'a Speeds,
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
    likely_prompt_tokens: usize,
    layers: OverflowGuard<'a>,
}

/// What some work is likely to take.
#[derive(Default)]
pub struct Cost {
    pub requests: u64,
    pub tokens: u64,
    seconds: f64,
    /// Some of it is for a model whose speed is not known.
    is_untimed: bool,
}

impl Cost {
    pub fn add(&mut self, other: &Self) {
        self.requests += other.requests;
        self.tokens += other.tokens;
        self.seconds += other.seconds;
        self.is_untimed |= other.is_untimed;
    }

    /// None until each of its models has answered once.
    pub fn whole_seconds(&self) -> Option<u64> {
        (!self.is_untimed).then_some(self.seconds.ceil() as u64)
    }
}

impl<'a> Model<'a> {
    pub fn new(
        pico: &'a Pico,
        progress: &'a Progress,
        engine: &Engine,
        options: ModelOptions<'a, '_>,
    ) -> Result<Self> {
        let ModelOptions {
            question,
            handling,
            instructions,
            speeds,
            configured_context,
            patience,
            wants_probabilities,
        } = options;
        let context = planned_context(configured_context, engine.context);
        let schema = handling
            .json_schema
            .as_ref()
            .map(|schema| JsonSchema::new(schema, context))
            .transpose()?;
        let prompt_tokens = estimate(&question.prompt)
            + handling.system.as_deref().map_or(0, estimate)
            + schema.as_ref().map_or(0, JsonSchema::tokens)
            + estimate(&instructions);
        let prompt: [&str; 4] = [
            &question.prompt,
            handling.system.as_deref().unwrap_or_default(),
            schema.as_ref().map_or("", |schema| &schema.request),
            &instructions,
        ];
        let likely_prompt_tokens = likely_tokens(&prompt.join(" ")) + TEMPLATE_TOKENS;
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
        let requester = Requester::new(pico, sender, engine, fixed, speeds);
        let retry = BlankRetry::new(requester, question.think);
        let layers = OverflowGuard::new(pico, retry, engine, configured_context);
        Ok(Self {
            prompt: &question.prompt,
            budget,
            schema,
            width,
            likely_prompt_tokens,
            layers,
        })
    }

    /// None if the server picks its default.
    pub fn name(&self) -> Option<&str> {
        self.layers.requester().model()
    }

    /// What has been learned of how this model counts tokens.
    pub fn ruler(&self) -> &Ruler {
        &self.layers.meter.ruler
    }

    /// For so many `requests`, which hold about `material_tokens` beside the prompt.
    pub fn cost(&self, material_tokens: usize, requests: u64) -> Cost {
        let tokens = material_tokens as u64 + requests * self.likely_prompt_tokens as u64;
        let seconds = self
            .layers
            .requester()
            .speeds
            .seconds_for(self.name(), requests, tokens);
        Cost {
            requests,
            tokens,
            seconds: seconds.unwrap_or(0.0),
            is_untimed: seconds.is_none(),
        }
    }

    /// How many chat requests have been sent so far.
    pub fn requests(&self) -> u64 {
        self.layers.requester().sender.requests.get()
    }

    /// None if the turn did not fit. Its budget has then shrunk, and the caller packs again.
    pub async fn generate(&self, turn: Turn<'_>) -> Result<Option<ModelText>> {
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
        matches!(
            self.layers.requester().send(turn, None, &|| true).await,
            Ok(Attempt::Generated(_))
        )
    }
}
