//! A map's items: how files are cut into them, their list, and reading one again when its turn
//! comes.

mod cursor;
mod cutter;
mod list;
mod listing;

pub use cursor::Cursor;
pub use cutter::{Cutter, ItemContent, folded};
use indexmap::IndexSet;
pub use list::{ItemList, record_of_text};
pub use listing::{Choice, Listing};

use super::survey::{Input, Survey};
use crate::{contract::error::Result, delegate::fit::Extent};

pub struct Items {
    pub cutter: Cutter,
    pub survey: Survey,
    pub list: ItemList,
    /// The names of all columns, if the items are records.
    pub columns: IndexSet<String>,
    /// Each item's right answer, if there is a column of them.
    pub expected: Vec<Box<str>>,
    /// Each item's size, for a dry run.
    pub extents: Vec<Extent>,
}

impl Items {
    /// The file that the slot's item is in.
    pub fn input(&self, slot: usize) -> &Input {
        &self.survey.inputs[self.list.file(slot)]
    }

    /// The item's text, or at least `bytes` of its start.
    pub fn start_of(&self, slot: usize, content: &ItemContent, bytes: usize) -> Result<String> {
        let mut text = String::new();
        for passage in content.passages(
            self.input(slot),
            self.list.listed(slot).fingerprint,
            usize::MAX,
            false,
        ) {
            text += &passage?.text;
            if text.len() >= bytes {
                break;
            }
        }
        Ok(text)
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::new(self)
    }
}
