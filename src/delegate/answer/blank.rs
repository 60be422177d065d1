//! The layer that asks again when a reply is blank or cut off. The usual cause is reasoning that
//! used up the token limit, so the next try is without reasoning. If the model reasons all the
//! same, it gets room for that.

use std::cell::Cell;

use super::{
    Purpose, Turn,
    generation::Generation,
    request::{Attempt, Requester},
};
use crate::contract::error::Result;

pub struct BlankRetry<'a> {
    pub requester: Requester<'a>,
    /// The caller's `think`.
    pub think: Option<bool>,
    /// A note or a piece has used up its small token limit, so later ones go without reasoning.
    are_short_turns_starved: Cell<bool>,
    /// The model reasons whatever it is told.
    always_reasons: Cell<bool>,
}

impl<'a> BlankRetry<'a> {
    pub fn new(requester: Requester<'a>, think: Option<bool>) -> Self {
        Self {
            requester,
            think,
            are_short_turns_starved: Cell::new(false),
            always_reasons: Cell::new(false),
        }
    }

    /// The last reply may be blank or cut off too.
    pub async fn send(&self, turn: Turn<'_>, may_overflow: &dyn Fn() -> bool) -> Result<Attempt> {
        let is_short = turn.purpose != Purpose::Answer;
        let is_starved =
            self.always_reasons.get() || is_short && self.are_short_turns_starved.get();
        let think = self.think.or(is_starved.then_some(false));
        let turn = if self.always_reasons.get() {
            turn.with_all_room()
        } else {
            turn
        };

        let first = match self.requester.send(turn, think, may_overflow).await? {
            Attempt::Generated(first) if is_unfinished(&first, turn.purpose) => first,
            attempt => return Ok(attempt),
        };
        if is_short && first.written.is_cut {
            self.are_short_turns_starved.set(true);
        }
        // Asking again with the same settings helps only where the reply ended early by chance.
        let second = if think == Some(false) && first.written.is_cut {
            first
        } else {
            match self.requester.send(turn, Some(false), may_overflow).await? {
                Attempt::Generated(second) => second,
                too_long => return Ok(too_long),
            }
        };
        if !second.is_cut_by_reasoning() {
            return Ok(Attempt::Generated(second));
        }
        self.always_reasons.set(true);
        let roomy = turn.with_all_room();
        if roomy.max_tokens > turn.max_tokens {
            return self.requester.send(roomy, Some(false), may_overflow).await;
        }
        Ok(Attempt::Generated(second))
    }
}

/// Reasoning that was cut off may have no tag, so any cut reply may be that.
/// A rewriting is the exception: it is usually cut because its part is long, and its sender then
/// splits that.
fn is_unfinished(reply: &Generation, purpose: Purpose) -> bool {
    reply.is_blank()
        || reply.is_cut_by_reasoning()
        || reply.written.is_at_limit() && purpose != Purpose::Rewriting
}
