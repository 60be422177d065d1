//! The worker for duplicates. An item that the model would see as it saw an earlier one takes that
//! one's row.

use futures_util::{FutureExt, future::ready};

use super::{Work, Worker};
use crate::{
    contract::error::{Error, Result},
    delegate::{
        input::items::{Cursor, ItemList},
        rows::{Row, Store},
    },
};

pub struct Copier<'a> {
    list: &'a ItemList,
    /// By item: the first selected item with the same text that nobody has corrected, or else the
    /// item itself.
    originals: Vec<u32>,
}

impl<'a> Copier<'a> {
    pub fn new(list: &'a ItemList, store: &dyn Store) -> Self {
        let items = list.items();
        let mut originals: Vec<u32> = (0..items.len() as u32).collect();
        // A person made a correction for one record, so it is not copied.
        let is_corrected = |item: usize| {
            (0..list.models.len()).any(|model| store.is_corrected(list.slot(model, item)))
        };
        let mut by_text = originals.clone();
        by_text.retain(|item| items[*item as usize].is_selected && !is_corrected(*item as usize));
        by_text.sort_unstable_by_key(|item| (items[*item as usize].fingerprint, *item));
        for equal in by_text
            .chunk_by(|a, b| items[*a as usize].fingerprint == items[*b as usize].fingerprint)
        {
            for item in equal {
                originals[*item as usize] = equal[0];
            }
        }
        Self { list, originals }
    }

    fn original_of(&self, slot: usize) -> usize {
        self.list.slot(
            self.list.model_of(slot),
            self.originals[self.list.item_of(slot)] as usize,
        )
    }
}

impl Worker for Copier<'_> {
    fn takes(&self, slot: usize) -> bool {
        self.original_of(slot) != slot
    }

    /// It runs after the models, so the original has its row.
    fn start(&self, slot: usize, _: &mut Cursor, store: &mut dyn Store) -> Result<Work<'_>> {
        let Row {
            input_hash,
            mut result,
        } = store
            .row(self.list, self.original_of(slot))?
            .ok_or_else(Error::internal)?;
        result.row_key = self.list.key(slot);
        result.seconds = None;
        for found in result.support.evidence.iter_mut().flatten() {
            found.path = result.row_key.path.clone();
            found.place = result.row_key.place.clone();
        }
        Ok(ready(Ok(Row { input_hash, result })).boxed_local())
    }
}
