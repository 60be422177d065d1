//! The layer that asks again when a reply is blank. The usual cause is reasoning that used up the token limit.

use std::cell::Cell;

use super::{
    Purpose, Turn,
    request::{Attempt, Requester},
};
use crate::contract::error::Result;

pub struct BlankRetry<'a> {
    pub requester: Requester<'a>,
    /// The caller's `think`.
    pub think: Option<bool>,
    /// Reasoning has used up a note's small token limit, so later notes go without.
    are_notes_starved: Cell<bool>,
}

impl<'a> BlankRetry<'a> {
    pub fn new(requester: Requester<'a>, think: Option<bool>) -> Self {
        Self { requester, think, are_notes_starved: Cell::new(false) }
    }

    /// The second reply may be blank too.
    pub async fn send(&self, turn: Turn<'_>, may_overflow: &dyn Fn() -> bool) -> Result<Attempt> {
        let is_note = turn.purpose == Purpose::Note;
        let think = self.think.or((is_note && self.are_notes_starved.get()).then_some(false));
        match self.requester.send(turn, think, may_overflow).await? {
            Attempt::Generated(first) if first.is_blank() => {
                if is_note && first.has_reasoning && first.said.is_cut {
                    self.are_notes_starved.set(true);
                }
                self.requester.send(turn, Some(false), may_overflow).await
            }
            attempt => Ok(attempt),
        }
    }
}
