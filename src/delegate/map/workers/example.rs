//! The worker for an item that equals an example. It takes that example's answer.

use futures_util::{FutureExt, future::ready};
use serde_json::Number;

use super::{Work, Worker};
use crate::{
    contract::error::{Error, Result},
    delegate::{
        input::items::Cursor,
        map::{Plan, examples::Examples},
        rows::{Row, Store},
    },
};

pub struct ExampleTaker<'a> {
    pub plan: &'a Plan<'a>,
    pub examples: &'a Examples,
}

impl Worker for ExampleTaker<'_> {
    fn takes(&self, slot: usize) -> bool {
        self.examples.equal_to(self.plan.items.list.listed(slot).fingerprint).is_some()
    }

    fn start(&self, slot: usize, cursor: &mut Cursor, _: &mut dyn Store) -> Result<Work<'_>> {
        let items = &self.plan.items;
        let example = self.examples.equal_to(items.list.listed(slot).fingerprint).ok_or_else(Error::internal)?;
        let mut row = Row::blank(&items.list, slot);
        row.input_hash = self.examples.nearest(items, slot, &cursor.read(slot)?)?.input_hash;
        row.set_answer(example.answer.clone());
        row.result.confidence = self.plan.arguments.review.and(Number::from_f64(1.0));
        Ok(ready(Ok(row)).boxed_local())
    }
}
