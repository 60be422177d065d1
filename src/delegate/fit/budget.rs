//! A budget shares out the model's context between the prompt, the material and the answer.
//! It shrinks when the engine shows that the context is smaller than planned.

use std::{cell::Cell, rc::Rc};

use crate::contract::error::{Error, ErrorKind, Result};

/// For the chat template, which may add a system message of its own.
pub const TEMPLATE: usize = 40;
/// With less, parts are too small to make sense of and notes too short to hold anything.
const LEAST_ROOM: usize = 40;
/// However large the context, an answer with no `max_tokens` gets this much or a quarter of it,
/// whichever is more.
const LONG_ANSWER: usize = 4096;

/// Each item of a map has its own clone. An error that only looks like an overflow then shrinks no
/// other item.
#[derive(Clone)]
pub struct Budget {
    /// What all clones plan for.
    shared: Rc<Cell<usize>>,
    /// What this clone has found that it must stay within.
    own: Cell<usize>,
    /// The estimate for what every request carries.
    fixed: usize,
    max_tokens: Option<usize>,
    /// Kept free beside the answer, for a model that cannot stop reasoning. All clones share it.
    reasoning: Rc<Cell<usize>>,
}

fn size(tokens: u64) -> usize {
    tokens.min(u32::MAX.into()) as usize
}

impl Budget {
    pub fn new(context: u64, prompt: usize, max_tokens: Option<u64>) -> Self {
        Self {
            shared: Rc::new(Cell::new(size(context))),
            own: Cell::new(usize::MAX),
            fixed: TEMPLATE + prompt,
            max_tokens: max_tokens.map(size),
            reasoning: Rc::default(),
        }
    }

    /// The context that this clone plans for, in tokens.
    pub fn context(&self) -> usize {
        self.shared.get().min(self.own.get())
    }

    /// The engine has told its context, so every clone plans for that.
    pub fn set_context(&self, context: u64) {
        self.shared.set(size(context));
    }

    /// The work went through with smaller parts, so the other clones use them too.
    pub fn confirm(&self) {
        self.shared.set(self.context());
    }

    /// For what this clone's requests carry beside what all do.
    pub fn reserve_for_prompt(&mut self, tokens: usize) {
        self.fixed += tokens;
    }

    /// The tokens left for material beside `instructions`.
    pub fn room(&self, instructions: usize) -> usize {
        self.room_in(self.context(), instructions)
    }

    /// Like `room`, but it fails if that is too little to split material into.
    pub fn room_for_parts(&self, instructions: usize) -> Result<usize> {
        Some(self.room(instructions))
            .filter(|room| *room >= LEAST_ROOM)
            .ok_or_else(|| self.too_small())
    }

    /// The room for text that is to be rewritten. A translation may take half as many tokens again
    /// as its source.
    pub fn room_for_rewriting(&self) -> Result<usize> {
        let free = self
            .context()
            .saturating_sub(self.fixed + self.reasoning.get());
        let room = match self.max_tokens {
            Some(limit) => free.saturating_sub(limit).min(limit * 2 / 3),
            None => (free * 2 / 5).min(self.longest_answer() * 2 / 3),
        };
        if room > 0 {
            Ok(room)
        } else {
            Err(self.too_small())
        }
    }

    /// Checks the prompt alone. With no material to make way for, the answer may use any room that
    /// the model has.
    pub fn check_prompt(&self) -> Result<()> {
        let answer = self
            .max_tokens
            .unwrap_or(usize::MAX)
            .min(self.context() / 8);
        if self.fixed + answer <= self.context() {
            Ok(())
        } else {
            Err(self.too_small())
        }
    }

    /// The caller's limit, or else what `sent` leaves.
    pub fn answer_tokens(&self, sent: usize) -> usize {
        self.max_tokens
            .unwrap_or(self.left_after(sent).min(self.longest_answer()))
    }

    /// Small enough that several notes fit where one part did, even by the cautious estimate.
    pub fn note_tokens(&self, sent: usize, room: usize) -> usize {
        (room / 5).min(self.left_after(sent))
    }

    /// A request that was planned for a context of `planned` did not fit. `actual` is the context,
    /// if the engine showed it.
    pub fn shrink(&self, planned: usize, actual: Option<u64>) -> Result<()> {
        if let Some(actual) = actual.map(size).filter(|actual| *actual < planned) {
            self.shared.set(self.shared.get().min(actual));
            return Ok(());
        }
        let kept = self.fixed + self.max_tokens.unwrap_or(0);
        let halved = kept + planned.saturating_sub(kept) / 2;
        if self.room_in(halved, 0) < LEAST_ROOM {
            return Err(self.too_small());
        }
        // Several requests may overflow at the same time, and the context must not be halved for
        // each.
        self.own.set(self.own.get().min(halved));
        Ok(())
    }

    /// Whether the caller gave `max_tokens`.
    pub fn is_answer_limited(&self) -> bool {
        self.max_tokens.is_some()
    }

    /// Reasoning did not fit beside `sent` tokens of material. False if less material would not
    /// leave it much more room.
    pub fn make_room_for_reasoning(&self, sent: usize) -> bool {
        let room = self.room(0);
        if self.is_answer_limited() || sent < self.context() / 8 {
            return false;
        }
        // Several requests may fail at the same time, and the room must not shrink for each.
        if sent <= room {
            let smaller = sent.min(room) / 2;
            if smaller < 4 * LEAST_ROOM {
                return false;
            }
            self.reasoning.set(self.reasoning.get() + room - smaller);
        }
        true
    }

    /// The error for material that cannot be made to fit.
    pub fn too_small(&self) -> Error {
        let context = self.context();
        let fixed = self.fixed;
        let message = format!(
            "The input cannot be made to fit: of a context of {context} tokens, the prompt takes about {fixed} and the answer {}.",
            self.reserve(context)
        );
        Error::new(ErrorKind::ContextTooSmall, message).with_hint(
            "Shorten the prompt or lower max_tokens. If the model has a larger context, give it as context_tokens.",
        )
    }

    fn room_in(&self, context: usize, instructions: usize) -> usize {
        context.saturating_sub(
            self.fixed + instructions + self.reserve(context) + self.reasoning.get(),
        )
    }

    /// Kept for the answer. Notes need some even when the answer is one word.
    fn reserve(&self, context: usize) -> usize {
        self.max_tokens
            .map_or(context / 4, |limit| limit.max(context / 8))
    }

    fn longest_answer(&self) -> usize {
        LONG_ANSWER.max(self.context() / 4)
    }

    /// What the context has for an answer, once `sent` tokens of material are in it.
    pub fn left_after(&self, sent: usize) -> usize {
        self.context().saturating_sub(self.fixed + sent).max(1)
    }
}
