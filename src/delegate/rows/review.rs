//! Keeps the rows that are least sure, and gives them with their text.

use std::collections::BTreeMap;

use serde_json::Number;

use super::{Consumer, Origin, Store};
use crate::{
    base::{json, limits},
    contract::{
        error::Result,
        results::{MapResult, MapRow, ReviewRow},
    },
    delegate::input::items::{Cursor, Items},
};

const TEXT_CHARACTERS: usize = 500;
const NO_SOURCE: &str = "Rows that have no confidence, because the engine gives no probabilities and the call has no examples";
const NOT_STORED: &str = "Stored rows that have no confidence, because they were made without review or without a way to tell it";

pub struct Review<'a> {
    items: &'a Items,
    most: usize,
    /// By confidence, whose bits are in the order of its value, and then by slot.
    least_sure: BTreeMap<(u64, usize), ReviewRow>,
    is_finished: bool,
    new_without: u64,
    stored_without: u64,
}

impl<'a> Review<'a> {
    pub fn new(items: &'a Items, most: usize) -> Self {
        Self {
            items,
            most,
            least_sure: BTreeMap::new(),
            is_finished: false,
            new_without: 0,
            stored_without: 0,
        }
    }

    /// What a reviewer is shown of an item.
    pub fn text_of(items: &Items, slot: usize, cursor: &mut Cursor) -> Result<String> {
        let text = items.start_of(slot, &cursor.read(slot)?, 4 * TEXT_CHARACTERS)?;
        Ok(text.trim().chars().take(TEXT_CHARACTERS).collect())
    }
}

impl Consumer for Review<'_> {
    fn add(&mut self, slot: usize, row: &MapRow, origin: Origin) {
        if row.error.is_some() || row.corrected == Some(true) {
            return;
        }
        let Some(confidence) = &row.confidence else {
            *if origin == Origin::Resumed {
                &mut self.stored_without
            } else {
                &mut self.new_without
            } += 1;
            return;
        };
        let key = (
            Number::as_f64(confidence).unwrap_or(0.0).abs().to_bits(),
            slot,
        );
        if self.least_sure.len() < self.most
            || self
                .least_sure
                .last_key_value()
                .is_some_and(|(last, _)| key < *last)
        {
            let MapRow {
                row_key,
                answer,
                json,
                ..
            } = row.clone();
            self.least_sure.insert(
                key,
                ReviewRow {
                    row_key,
                    text: String::new(),
                    answer,
                    json,
                    confidence: confidence.clone(),
                },
            );
        }
        if self.least_sure.len() > self.most {
            self.least_sure.pop_last();
        }
    }

    fn finish(&mut self, _: &mut dyn Store) -> Result<()> {
        let mut rows: Vec<_> = self
            .least_sure
            .iter_mut()
            .map(|((_, slot), row)| (*slot, row))
            .collect();
        rows.sort_by_key(|(slot, _)| *slot);
        let mut cursor = self.items.cursor();
        for (slot, row) in rows {
            row.text = Self::text_of(self.items, slot, &mut cursor)?;
        }
        self.is_finished = true;
        Ok(())
    }

    fn report(self: Box<Self>, result: &mut MapResult) {
        let lacking = [
            (self.new_without, NO_SOURCE),
            (self.stored_without, NOT_STORED),
        ];
        let warnings = lacking
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, why)| format!("{why}: {count}.").into());
        result.job_report.warnings.extend(warnings);
        if !self.is_finished {
            return;
        }
        // The result must still fit in one page, beside any rows.
        let mut room = limits::PAGE_CHARACTERS * 3 / 4;
        let count = self.least_sure.len();
        let fits = |row: &ReviewRow| {
            room = room.saturating_sub(json::to_text(row).len());
            room > 0
        };
        let rows: Vec<_> = self.least_sure.into_values().take_while(fits).collect();
        if rows.len() < count {
            result.job_report.warnings.push(
                format!("review has only the {} rows that fit in a result. Correct them to see the next.", rows.len())
                    .into(),
            );
        }
        result.review = Some(rows);
    }
}
