//! The usual worker: it has one model answer the prompt for each item.

use std::cell::RefCell;

use futures_util::FutureExt;

use super::{Cost, Work, Worker};
use crate::{
    api::warnings::CUT,
    base::json,
    contract::error::Result,
    delegate::{
        answer::{ABORTED, Condenser, Model, support},
        input::{
            focus::Focus,
            items::{Cursor, ItemContent},
            survey::Extent,
        },
        map::{Plan, examples::Examples},
        rows::{Row, Store},
    },
};

pub const CONDENSED: &str = "It did not fit the context, so the answer was made from notes on its parts. \
    To translate or rewrite all of a file, use output_dir.";

pub struct Answerer<'a> {
    plan: &'a Plan<'a>,
    /// Among the plan's models.
    index: usize,
    focus: Option<Focus>,
    /// About what the examples add to each item.
    example_tokens: usize,
}

impl<'a> Answerer<'a> {
    pub fn new(plan: &'a Plan<'a>, index: usize) -> Self {
        let example_tokens = plan.examples.as_ref().map_or(0, Examples::usual_tokens);
        Self { plan, index, example_tokens, focus: Focus::new(&plan.models[index], &plan.arguments.handling) }
    }

    async fn answer(&self, slot: usize, content: ItemContent) -> Result<Row> {
        let model = &self.plan.models[self.index];
        let handling = &self.plan.arguments.handling;
        let items = &self.plan.items;
        let whole = || {
            content.passages(
                items.input(slot),
                items.list.listed(slot).fingerprint,
                model.budget.room(0),
                handling.evidence,
            )
        };
        let excerpt = self
            .focus
            .as_ref()
            .map(|focus| focus.choose(model, whole(), whole(), false))
            .transpose()?
            .unwrap_or_default();
        let source = || excerpt.passages(whole);
        let notebook = RefCell::default();
        let nearest =
            self.plan.examples.as_ref().map(|examples| examples.nearest(items, slot, &content)).transpose()?;
        let examples = nearest.as_ref().map_or(&[][..], |nearest| &nearest.shown);
        let answer = Condenser::new(model, handling, &source, &notebook, None).with_examples(examples).answer().await?;

        let mut row = Row::blank(&items.list, slot);
        if handling.evidence {
            row.result.support = support::of(model, &answer.given, &notebook.borrow(), &|| excerpt.source(whole))?;
        }
        row.input_hash = nearest.as_ref().map_or(row.input_hash, |nearest| nearest.input_hash);
        if self.plan.arguments.review.is_some() {
            let confidence = answer.confidence.or_else(|| nearest.as_ref()?.vote_for(&answer.given));
            row.result.confidence = confidence.map(|confidence| json::rounded(confidence, 4));
        }
        row.set_answer(answer.given);
        let warnings =
            answer.warnings.into_iter().chain(answer.is_condensed.then_some(CONDENSED)).chain(excerpt.warning);
        row.result.coverage = excerpt.coverage.clone();
        row.result.warnings = warnings.map(Into::into).collect();
        Ok(row)
    }
}

impl Worker for Answerer<'_> {
    fn model(&self) -> Option<&Model<'_>> {
        Some(&self.plan.models[self.index])
    }

    fn takes(&self, slot: usize) -> bool {
        self.plan.items.list.model_of(slot) == self.index
    }

    fn cost(&self, extent: Extent) -> Result<Cost> {
        let model = &self.plan.models[self.index];
        let extent = self.focus.as_ref().map_or(extent, |focus| focus.limit(model, extent));
        Ok(model.cost(extent.likely_tokens + self.example_tokens, Condenser::requests_for(&model.budget, extent)?))
    }

    /// A correction stays whatever becomes of the examples, while it fits the schema. A stored answer that was cut off is asked again.
    fn stands(&self, slot: usize, row: &Row, cursor: &mut Cursor) -> bool {
        let items = &self.plan.items;
        let input_hash = |examples: &Examples, cursor: &mut Cursor| {
            examples.nearest(items, slot, &cursor.read(slot)?).map(|nearest| nearest.input_hash)
        };
        let is_cut = row.result.warnings.iter().any(|warning| [CUT, ABORTED].contains(&warning.0.as_str()));
        if row.result.corrected == Some(true) {
            return match (self.plan.schema(), &row.result.json) {
                (Some(schema), Some(value)) => schema.validate(value.clone()).is_ok(),
                (schema, json) => schema.is_none() && json.is_none(),
            };
        }
        !is_cut
            && match &self.plan.examples {
                Some(examples) => input_hash(examples, cursor).is_ok_and(|hash| hash == row.input_hash),
                None => row.input_hash == items.list.listed(slot).fingerprint,
            }
    }

    fn start(&self, slot: usize, cursor: &mut Cursor, _: &mut dyn Store) -> Result<Work<'_>> {
        Ok(self.answer(slot, cursor.read(slot)?).boxed_local())
    }
}
