//! The worker for an item that equals an example. It takes that example's answer.

use futures_util::{FutureExt, future::ready};
use serde_json::Number;

use super::{Work, Worker};
use crate::{
    contract::error::{Error, Result},
    delegate::{
        input::items::{Cursor, Items},
        map::examples::Examples,
        rows::{Row, Store},
    },
};

pub struct ExampleTaker<'a> {
    pub items: &'a Items,
    pub examples: &'a Examples,
    /// The call has `review`.
    pub gives_confidence: bool,
}

impl Worker for ExampleTaker<'_> {
    fn takes(&self, slot: usize) -> bool {
        self.examples
            .equal_to(self.items.list.listed(slot).fingerprint)
            .is_some()
    }

    fn start(&self, slot: usize, cursor: &mut Cursor, _: &mut dyn Store) -> Result<Work<'_>> {
        let items = self.items;
        let example = self
            .examples
            .equal_to(items.list.listed(slot).fingerprint)
            .ok_or_else(Error::internal)?;
        let mut row = Row::blank(&items.list, slot);
        row.input_hash = self
            .examples
            .nearest(items, slot, &cursor.read(slot)?)?
            .input_hash;
        row.set_answer(example.answer.clone());
        if self.gives_confidence {
            row.result.confidence = Number::from_f64(1.0);
        }
        Ok(ready(Ok(row)).boxed_local())
    }
}
