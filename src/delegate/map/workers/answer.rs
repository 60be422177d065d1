//! The usual worker: it has one model answer the prompt for each item.

use std::cell::RefCell;

use futures_util::FutureExt;

use super::{Cost, Work, Worker};
use crate::{
    api::warnings::CUT,
    base::json,
    contract::{arguments::Map, error::Result, warning::Warning},
    delegate::{
        answer::{ABORTED, Condenser, Model, support},
        fit::Extent,
        input::{
            focus::{Excerpt, Focus},
            items::{Cursor, ItemContent, Items},
        },
        map::examples::Examples,
        rows::{Row, Store},
    },
};

pub struct Answerer<'a> {
    arguments: &'a Map,
    items: &'a Items,
    examples: Option<&'a Examples>,
    model: &'a Model<'a>,
    /// The model's position among the call's models.
    index: usize,
    focus: Option<Focus>,
    /// About what the examples add to each item.
    example_tokens: usize,
}

impl<'a> Answerer<'a> {
    pub fn new(
        arguments: &'a Map,
        items: &'a Items,
        examples: Option<&'a Examples>,
        model: &'a Model<'a>,
        index: usize,
    ) -> Self {
        let focus = Focus::new(model, &arguments.handling);
        let example_tokens = examples.map_or(0, Examples::usual_tokens);
        Self {
            arguments,
            items,
            examples,
            model,
            index,
            focus,
            example_tokens,
        }
    }

    async fn answer(&self, slot: usize, content: ItemContent) -> Result<Row> {
        let model = self.model;
        let handling = &self.arguments.handling;
        let items = self.items;
        let (input, surveyed) = (items.input(slot), items.list.listed(slot).fingerprint);
        let whole = || content.passages(input, surveyed, model.budget.room(0), handling.evidence);
        let excerpt = match &self.focus {
            Some(focus) => focus.choose(model, whole(), whole(), false)?,
            None => Excerpt::default(),
        };
        let source = || excerpt.passages(whole);
        let notebook = RefCell::default();
        let nearest = self
            .examples
            .map(|examples| examples.nearest(items, slot, &content))
            .transpose()?;
        let examples = nearest.as_ref().map_or(&[][..], |nearest| &nearest.shown);
        let answer = Condenser::new(model, handling, &source, &notebook, None)
            .with_examples(examples)
            .answer()
            .await?;

        let mut row = Row::blank(&items.list, slot);
        if handling.evidence {
            row.result.support = support::of(model, &answer.value, &notebook.borrow(), &|| {
                excerpt.source(whole)
            })?;
        }
        row.input_hash = nearest
            .as_ref()
            .map_or(row.input_hash, |nearest| nearest.input_hash);
        if self.arguments.review.is_some() {
            let confidence = answer
                .confidence
                .or_else(|| nearest.as_ref()?.vote_for(&answer.value));
            row.result.confidence = confidence.map(|confidence| json::rounded(confidence, 4));
        }
        row.set_answer(answer.value);
        let mut warnings = answer.warnings;
        if answer.is_condensed {
            warnings.push(Warning::Condensed);
        }
        warnings.extend(excerpt.warning);
        row.result.coverage = excerpt.coverage.clone();
        row.result.warnings = warnings.into_iter().map(Into::into).collect();
        Ok(row)
    }
}

impl Worker for Answerer<'_> {
    fn model(&self) -> Option<&Model<'_>> {
        Some(self.model)
    }

    fn takes(&self, slot: usize) -> bool {
        self.items.list.model_of(slot) == self.index
    }

    fn cost(&self, extent: Extent) -> Result<Cost> {
        let model = self.model;
        let extent = self
            .focus
            .as_ref()
            .map_or(extent, |focus| focus.limit(model, extent));
        Ok(model.cost(
            extent.likely_tokens + self.example_tokens,
            Condenser::requests_for(&model.budget, extent)?,
        ))
    }

    /// A correction stays whatever becomes of the examples, while it fits the schema. A stored
    /// answer that was cut off is asked again.
    fn stands(&self, slot: usize, row: &Row, cursor: &mut Cursor) -> bool {
        let items = self.items;
        let input_hash = |examples: &Examples, cursor: &mut Cursor| {
            examples
                .nearest(items, slot, &cursor.read(slot)?)
                .map(|nearest| nearest.input_hash)
        };
        let is_cut = row
            .result
            .warnings
            .iter()
            .any(|warning| [CUT, ABORTED].contains(&warning.0.as_str()));
        if row.result.corrected == Some(true) {
            return match (&self.model.schema, &row.result.json) {
                (Some(schema), Some(value)) => schema.validate(value.clone()).is_ok(),
                (schema, json) => schema.is_none() && json.is_none(),
            };
        }
        !is_cut
            && match self.examples {
                Some(examples) => {
                    input_hash(examples, cursor).is_ok_and(|hash| hash == row.input_hash)
                }
                None => row.input_hash == items.list.listed(slot).fingerprint,
            }
    }

    fn start(&self, slot: usize, cursor: &mut Cursor, _: &mut dyn Store) -> Result<Work<'_>> {
        Ok(self.answer(slot, cursor.read(slot)?).boxed_local())
    }
}
