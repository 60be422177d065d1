//! A store keeps a map's rows while it runs: in a journal if the call has an output, and otherwise
//! in memory.

use std::collections::BTreeMap;

use crate::{
    base::fingerprint::Fingerprint,
    contract::{
        error::Result,
        results::{MapResult, MapRow},
    },
    delegate::{answer::AnswerValue, input::items::ItemList},
};

#[derive(Clone)]
pub struct Row {
    /// Covers the item, and the examples that it was shown with.
    pub input_hash: Fingerprint,
    pub result: MapRow,
}

impl Row {
    pub fn set_answer(&mut self, value: AnswerValue) {
        match value {
            AnswerValue::Text(text) => self.result.answer = Some(text),
            AnswerValue::Json(value) => self.result.json = Some(value),
        }
    }

    /// The slot's row, with no answer yet.
    pub fn blank(list: &ItemList, slot: usize) -> Self {
        Self {
            input_hash: list.listed(slot).fingerprint,
            result: MapRow {
                row_key: list.key(slot),
                ..MapRow::default()
            },
        }
    }
}

pub trait Store {
    fn has_row(&self, slot: usize) -> bool;

    fn row(&mut self, list: &ItemList, slot: usize) -> Result<Option<Row>>;

    /// Takes the place of any row that the slot had.
    fn put(&mut self, list: &ItemList, slot: usize, row: Row) -> Result<()>;

    /// The slot, which has `row`, is to be done again after all.
    fn forget(&mut self, slot: usize, row: &Row);

    /// Whether the slot's row in an earlier run was a failure.
    fn has_failed_before(&self, _slot: usize) -> bool {
        false
    }

    fn is_corrected(&self, _slot: usize) -> bool {
        false
    }

    /// Whether another item had the slot's place when the rows were stored, as after its table was
    /// sorted.
    fn is_displaced(&self, _slot: usize) -> bool {
        false
    }

    /// The row at `index` among those that stay though they belong to no slot. None after the last.
    fn other_row(&mut self, _index: usize) -> Result<Option<MapRow>> {
        Ok(None)
    }

    /// Every slot that was to get a row has one.
    fn finish(&mut self, _list: &ItemList) -> Result<()> {
        Ok(())
    }

    /// Gives the rows, if the result is to hold them.
    fn report(self: Box<Self>, result: &mut MapResult) -> Option<Vec<MapRow>>;
}

/// The rows by slot.
#[derive(Default)]
pub struct Memory(BTreeMap<usize, Row>);

impl Store for Memory {
    fn has_row(&self, slot: usize) -> bool {
        self.0.contains_key(&slot)
    }

    fn row(&mut self, _: &ItemList, slot: usize) -> Result<Option<Row>> {
        Ok(self.0.get(&slot).cloned())
    }

    fn put(&mut self, _: &ItemList, slot: usize, row: Row) -> Result<()> {
        self.0.insert(slot, row);
        Ok(())
    }

    fn forget(&mut self, slot: usize, _: &Row) {
        self.0.remove(&slot);
    }

    fn report(self: Box<Self>, _: &mut MapResult) -> Option<Vec<MapRow>> {
        Some(self.0.into_values().map(|row| row.result).collect())
    }
}
