//! The layer that lets only an answer to the whole prompt through. Some engines refuse a prompt
//! that is too long, some answer with nothing, and some cut it without a word. In each case the
//! budget shrinks.

use std::cell::Cell;

use super::{
    Purpose, Turn,
    blank::BlankRetry,
    generation::{Generation, ModelText},
    meter::Meter,
    request::{Attempt, Requester},
    sampling::Sampler,
};
use crate::{
    contract::error::{ErrorKind, Result},
    delegate::fit::{Budget, estimate},
    engine::{self, Engine, Kind, planned_context, refusal},
    pico::Pico,
};

/// The token limit of each try at checking a count. Some engines refuse a limit of 1.
const PROBE_TOKENS: [usize; 3] = [1, 1, 16];

pub struct OverflowGuard<'a> {
    pico: &'a Pico,
    inner: BlankRetry<'a>,
    pub meter: Meter,
    sampler: Sampler<'a>,
    configured_context: Option<u64>,
    /// The engine loads a model on demand, and can tell its context only after the first answer.
    tells_context_later: bool,
    has_answered: Cell<bool>,
}

/// How much of a prompt the engine read.
enum Reading {
    Whole,
    /// With the context, if the engine showed it.
    TooLong(Option<u64>),
}

impl<'a> OverflowGuard<'a> {
    pub fn new(
        pico: &'a Pico,
        inner: BlankRetry<'a>,
        engine: &Engine,
        configured_context: Option<u64>,
    ) -> Self {
        let meter = Meter::default();
        meter.prove(engine.context.unwrap_or(0));
        let could_tell =
            engine.doubt.is_some() || !matches!(engine.kind, Kind::Pico | Kind::Unknown);
        Self {
            pico,
            inner,
            meter,
            sampler: Sampler::new(pico, engine.kind),
            configured_context,
            tells_context_later: engine.context.is_none() && could_tell,
            has_answered: Cell::new(false),
        }
    }

    pub fn requester(&self) -> &Requester<'a> {
        &self.inner.requester
    }

    /// None if the turn did not fit. Its budget has then shrunk, and the caller packs again.
    pub async fn send(&self, turn: Turn<'_>) -> Result<Option<ModelText>> {
        let planned = turn.budget.context();
        let prompt = [self.requester().system(), &turn.lead.text(), turn.text].concat();
        let actual_context = match self.inner.send(turn, &|| self.may_overflow(turn)).await? {
            Attempt::TooLong(stated) => stated,
            Attempt::Generated(last)
                if last.is_cut_by_reasoning()
                    && turn.is_text()
                    && turn.budget.make_room_for_reasoning(turn.part.tokens) =>
            {
                return Ok(None);
            }
            // LM Studio answers an overflow with no text at all.
            Attempt::Generated(last) if last.is_blank() => {
                if last.has_reasoning
                    || !turn.is_text()
                    || !self.meter.may_overflow(&prompt, last.prompt_tokens)
                {
                    return Err(last.no_answer());
                }
                None
            }
            Attempt::Generated(last) if !turn.is_text() => return Ok(Some(last.written)),
            Attempt::Generated(Generation {
                written,
                prompt_tokens,
                ..
            }) => {
                self.learn_loaded_context(turn.budget).await;
                let reloaded = self.notice_reload(turn.budget, &prompt, planned).await;
                match self
                    .check_count(turn, &prompt, prompt_tokens, planned)
                    .await?
                {
                    Reading::TooLong(context) => reloaded.or(context),
                    Reading::Whole => {
                        self.learn_count(turn, &prompt, prompt_tokens).await;
                        return Ok(Some(written));
                    }
                }
            }
        };
        self.make_room(turn, &prompt, planned, actual_context)
            .map(|()| None)
    }

    /// A 500 can blame the length when other clients fill a shared context. That passes, and
    /// smaller parts would not help.
    fn may_overflow(&self, turn: Turn) -> bool {
        self.meter.may_overflow(turn.text, None) || !self.has_answered.get()
    }

    /// Either the text was measured too hopefully, or the context is smaller than planned.
    fn make_room(
        &self,
        turn: Turn,
        prompt: &str,
        planned: usize,
        actual_context: Option<u64>,
    ) -> Result<()> {
        let actual_context = actual_context.filter(|context| *context >= refusal::SMALLEST_CONTEXT);
        let material = turn.part.text();
        let was_measured_hopefully = turn.part.tokens * 21 < estimate(&material) * 20;
        if was_measured_hopefully
            && actual_context.is_none_or(|context| context + 8 >= planned as u64)
        {
            self.meter.ruler.distrust(prompt);
            if self.meter.ruler.measure(&material) > turn.part.tokens {
                return Ok(());
            }
        }
        turn.budget.shrink(planned, actual_context)
    }

    /// A prompt that was read whole counts more tokens when it is made longer. A cut one counts the
    /// same.
    async fn check_count(
        &self,
        turn: Turn<'_>,
        prompt: &str,
        count: Option<u64>,
        planned: usize,
    ) -> Result<Reading> {
        let Some(count) = count else {
            return Ok(Reading::Whole);
        };
        if count + 1 >= planned as u64 {
            return Ok(Reading::TooLong(Some(count)));
        }
        if !self.meter.doubts(prompt, count) {
            return Ok(Reading::Whole);
        }
        let longer = format!("{} 0 1 2 3 4 5 6 7", turn.text);
        for max_tokens in PROBE_TOKENS {
            let probe = Turn {
                text: &longer,
                max_tokens,
                ..turn
            };
            match self
                .requester()
                .send(probe, self.inner.think, &|| self.may_overflow(probe))
                .await
            {
                Ok(Attempt::Generated(Generation {
                    prompt_tokens: Some(again),
                    ..
                })) if again == count => {
                    return Ok(Reading::TooLong(Some(count)));
                }
                // An engine that refuses a long prompt does not cut one.
                Ok(
                    Attempt::Generated(Generation {
                        prompt_tokens: Some(_),
                        ..
                    })
                    | Attempt::TooLong(_),
                ) => {
                    return Ok(Reading::Whole);
                }
                Err(error) if error.ends_job || error.kind() == Some(ErrorKind::Timeout) => {
                    return Err(error);
                }
                _ => {}
            }
        }
        // The check itself failed, so the prompt is taken for too long.
        Ok(Reading::TooLong(None))
    }

    async fn learn_count(&self, turn: Turn<'_>, prompt: &str, count: Option<u64>) {
        self.meter.record(prompt, count);
        if count.is_none() && turn.purpose != Purpose::Answer {
            self.sampler
                .teach(&self.meter, self.requester(), turn.text)
                .await;
        }
    }

    /// Another client can have Ollama load the model again, with a smaller context. This gives that
    /// context.
    async fn notice_reload(&self, budget: &Budget, prompt: &str, planned: usize) -> Option<u64> {
        let requester = self.requester();
        let could_be_cut =
            requester.kind == Kind::Ollama && estimate(prompt) as u64 > refusal::SMALLEST_CONTEXT;
        if !could_be_cut {
            return None;
        }
        let loaded = engine::ollama_context(self.pico, requester.model()?).await?;
        self.meter.limit(loaded);
        (loaded < planned as u64)
            .then_some(loaded)
            .inspect(|loaded| budget.set_context(*loaded))
    }

    async fn learn_loaded_context(&self, budget: &Budget) {
        if self.has_answered.replace(true) || !self.tells_context_later {
            return;
        }
        if let Ok(Engine {
            context: Some(loaded),
            ..
        }) = Engine::examine(self.pico, self.requester().model()).await
        {
            self.meter.prove(loaded);
            budget.set_context(planned_context(self.configured_context, Some(loaded)));
        }
    }
}
