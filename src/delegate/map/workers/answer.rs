//! The usual worker: it has one model answer the prompt for each item.

use std::cell::RefCell;

use futures_util::FutureExt;

use super::{Cost, Work, Worker};
use crate::{
    contract::error::Result,
    delegate::{
        answer::{Condenser, Given, Model, support},
        focus::Focus,
        items::{Cursor, ItemContent},
        map::Plan,
        rows::{Row, Store},
        survey::Extent,
    },
};

pub const CONDENSED: &str = "It did not fit the context, so the answer was made from notes on its parts. \
    To translate or rewrite all of a file, use output_dir.";

pub struct Answerer<'a> {
    plan: &'a Plan<'a>,
    /// Among the plan's models.
    index: usize,
    focus: Option<Focus>,
}

impl<'a> Answerer<'a> {
    pub fn new(plan: &'a Plan<'a>, index: usize) -> Self {
        Self { plan, index, focus: Focus::new(&plan.models[index], &plan.arguments.handling) }
    }

    async fn answer(&self, slot: usize, content: ItemContent) -> Result<Row> {
        let model = self.model();
        let handling = &self.plan.arguments.handling;
        let items = &self.plan.items;
        let whole = || content.pieces(items.input(slot), items.list.listed(slot).fingerprint, model.budget.room(0));
        let excerpt = self
            .focus
            .as_ref()
            .map(|focus| focus.choose(model, whole(), whole(), false))
            .transpose()?
            .unwrap_or_default();
        let source = || excerpt.pieces(whole);
        let notebook = RefCell::default();
        let answer = Condenser::new(model, handling, &source, &notebook, None).answer().await?;

        let mut row = Row::blank(&items.list, slot);
        if handling.evidence {
            row.result.support = support::of(model, &answer.given, &notebook.borrow(), excerpt.source(whole))?;
        }
        match answer.given {
            Given::Text(text) => row.result.answer = Some(text),
            Given::Json(value) => row.result.json = Some(value),
        }
        let warnings =
            answer.warnings.into_iter().chain(answer.is_condensed.then_some(CONDENSED)).chain(excerpt.warning);
        row.result.coverage = excerpt.coverage.clone();
        row.result.warnings = warnings.map(Into::into).collect();
        Ok(row)
    }
}

impl Worker for Answerer<'_> {
    fn model(&self) -> &Model<'_> {
        &self.plan.models[self.index]
    }

    fn takes(&self, slot: usize) -> bool {
        self.plan.items.list.model_of(slot) == self.index
    }

    fn cost(&self, extent: Extent) -> Result<Cost> {
        let model = self.model();
        let extent = self.focus.as_ref().map_or(extent, |focus| focus.limit(model, extent));
        Ok(Cost::new(model, extent, Condenser::requests_for(&model.budget, extent)?))
    }

    fn start(&self, slot: usize, cursor: &mut Cursor, _: &mut dyn Store) -> Result<Work<'_>> {
        Ok(self.answer(slot, cursor.read(slot)?).boxed_local())
    }
}
