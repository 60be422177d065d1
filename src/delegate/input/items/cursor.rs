//! Reads items again, for a worker or a consumer. Only their list is held in memory.

use super::{ItemContent, Items, cutter::Cut};
use crate::{
    contract::{arguments::MapEach, error::Result},
    text::Fault,
};

/// It must be asked for items in order, so that each file is read once.
pub struct Cursor<'a> {
    items: &'a Items,
    open: Option<OpenFile<'a>>,
}

struct OpenFile<'a> {
    file: usize,
    next_ordinal: u32,
    rest: Cut<'a>,
}

impl<'a> Cursor<'a> {
    pub fn new(items: &'a Items) -> Self {
        Self { items, open: None }
    }

    /// As `read`, but a record must also be unchanged in the columns that the model does not see.
    pub fn read_whole(&mut self, item: usize) -> Result<ItemContent> {
        let content = self.read(item)?;
        if content.record_hash() == Some(self.items.list.listed(item).record)
            && !self.is_at_cut_end(item)
        {
            return Ok(content);
        }
        Err(self.items.input(item).unreadable(&Fault::changed()))
    }

    /// A file is read only up to the size that it had. If it has grown within its last record, that
    /// one is cut.
    fn is_at_cut_end(&self, item: usize) -> bool {
        let list = &self.items.list;
        let is_last = item + 1 == list.items().len() || list.file(item + 1) != list.file(item);
        is_last && self.items.input(item).document.has_grown_within_a_line()
    }

    /// It fails if the item is no longer what the survey saw.
    pub fn read(&mut self, slot: usize) -> Result<ItemContent> {
        let Items { cutter, list, .. } = self.items;
        if cutter.each == MapEach::File {
            return Ok(ItemContent::File);
        }
        let file = list.file(slot);
        let listed = list.listed(slot);
        let input = self.items.input(slot);
        self.open
            .take_if(|open| open.file != file || open.next_ordinal > listed.ordinal);
        let open = self.open.get_or_insert_with(|| OpenFile {
            file,
            next_ordinal: 0,
            rest: cutter.cut(input, input.segments()),
        });

        let item = open.rest.nth((listed.ordinal - open.next_ordinal) as usize);
        open.next_ordinal = listed.ordinal + 1;
        match item {
            Some(Ok(item)) if item.extent.fingerprint == listed.fingerprint => Ok(item.content),
            Some(Err(fault)) => Err(input.unreadable(&fault)),
            _ => Err(input.unreadable(&Fault::changed())),
        }
    }
}
