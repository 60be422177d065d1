//! A budget divides the model's context between the prompt, the material and the answer.
//! It shrinks when the engine shows that the context is smaller than planned, and stays shrunk.

use std::cell::Cell;

use crate::contract::error::{Error, ErrorKind, Result};

/// For the chat template, which may add a system message of its own.
const TEMPLATE: usize = 40;
/// With less, parts are too small to make sense of and notes too short to hold anything.
const LEAST_ROOM: usize = 40;

pub struct Budget {
    context: Cell<usize>,
    /// The estimate for what every request carries.
    fixed: usize,
    max_tokens: Option<usize>,
}

impl Budget {
    pub fn new(context: u64, prompt: usize, max_tokens: Option<u64>) -> Self {
        let size = |tokens: u64| tokens.min(u32::MAX.into()) as usize;
        Self { context: Cell::new(size(context)), fixed: TEMPLATE + prompt, max_tokens: max_tokens.map(size) }
    }

    pub fn context(&self) -> usize {
        self.context.get()
    }

    /// The tokens left for material beside `instructions`.
    pub fn room(&self, instructions: usize) -> usize {
        self.room_in(self.context(), instructions)
    }

    /// As `room`, for material that must be split.
    pub fn room_for_parts(&self, instructions: usize) -> Result<usize> {
        Some(self.room(instructions)).filter(|room| *room >= LEAST_ROOM).ok_or_else(|| self.too_small())
    }

    /// Checks the prompt alone. With no material to make way, the answer may use any room that the model has.
    pub fn check_prompt(&self) -> Result<()> {
        let answer = self.max_tokens.unwrap_or(usize::MAX).min(self.context() / 8);
        if self.fixed + answer <= self.context() { Ok(()) } else { Err(self.too_small()) }
    }

    /// The caller's limit, or else all that `sent` leaves.
    pub fn answer_tokens(&self, sent: usize) -> usize {
        self.max_tokens.unwrap_or(self.left_after(sent))
    }

    /// Small enough that several notes fit where one part did, even by the cautious estimate.
    pub fn note_tokens(&self, sent: usize, room: usize) -> usize {
        (room / 5).min(self.left_after(sent))
    }

    /// A request planned for `planned` tokens did not fit. `actual` is the engine's context, if it showed that.
    pub fn shrink(&self, planned: usize, actual: Option<usize>) -> Result<()> {
        let kept = self.fixed + self.max_tokens.unwrap_or(0);
        let smaller = match actual {
            Some(actual) if actual < planned => actual,
            _ => Some(kept + planned.saturating_sub(kept) / 2)
                .filter(|halved| self.room_in(*halved, 0) >= LEAST_ROOM)
                .ok_or_else(|| self.too_small())?,
        };
        // Requests that overflow together shrink it once.
        self.context.set(self.context().min(smaller));
        Ok(())
    }

    pub fn too_small(&self) -> Error {
        let (context, fixed) = (self.context(), self.fixed);
        let message = format!(
            "The input cannot be made to fit: of a context of {context} tokens, the prompt takes about {fixed} and the answer {}.",
            self.reserve(context)
        );
        Error::new(ErrorKind::ContextTooSmall, message).with_hint(
            "Shorten the prompt or lower max_tokens. If the model has a larger context, give it as context_tokens.",
        )
    }

    fn room_in(&self, context: usize, instructions: usize) -> usize {
        context.saturating_sub(self.fixed + instructions + self.reserve(context))
    }

    /// Kept for the answer. Notes need some even when the answer is one word.
    fn reserve(&self, context: usize) -> usize {
        self.max_tokens.map_or(context / 4, |limit| limit.max(context / 8))
    }

    fn left_after(&self, sent: usize) -> usize {
        self.context().saturating_sub(self.fixed + sent).max(1)
    }
}
