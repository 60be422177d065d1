//! Pico's chat replies have no token counts. Such an engine is asked to count one sample of each
//! kind of text.

use std::{cell::RefCell, collections::HashSet};

use super::{meter::Meter, request::Requester};
use crate::{
    api::responses,
    contract::replies::Response,
    delegate::fit::Kind as TextKind,
    engine::{self, Kind},
    pico::{Pico, Reply},
};

const SAMPLE_BYTES: usize = 2000;

pub struct Sampler<'a> {
    pico: &'a Pico,
    engine: Kind,
    sampled: RefCell<HashSet<TextKind>>,
}

impl<'a> Sampler<'a> {
    pub fn new(pico: &'a Pico, engine: Kind) -> Self {
        Self {
            pico,
            engine,
            sampled: RefCell::default(),
        }
    }

    /// Teaches `meter` the kind of `text`, if that is new.
    pub async fn teach(&self, meter: &Meter, requester: &Requester<'_>, text: &str) {
        let start = text.floor_char_boundary(text.len().saturating_sub(SAMPLE_BYTES) / 2);
        let sample = &text[start..text.floor_char_boundary(start + SAMPLE_BYTES)];
        let kind = if text.len() > SAMPLE_BYTES {
            meter.ruler.unknown_kind(sample)
        } else {
            None
        };
        if kind.is_some_and(|kind| self.sampled.borrow_mut().insert(kind)) {
            meter.record(sample, self.count(requester, sample).await);
        }
    }

    async fn count(&self, requester: &Requester<'_>, sample: &str) -> Option<u64> {
        if self.engine != Kind::Pico
            && let Some(count) = engine::tokenize(self.pico, requester.model(), sample).await
        {
            return Some(count);
        }
        let request = engine::counting_request(requester.model(), sample);
        let reply = requester.sender.send_once(responses::PATH, &request).await;
        let usage = reply.and_then(Reply::decode::<Response>).ok()?.usage;
        responses::typed_usage(usage.as_ref())
            .input_tokens?
            .as_u64()
    }
}
