//! A map's items: how files are cut into them, their list, and reading one again when its turn comes.

mod cursor;
mod cutter;
mod list;
mod listing;

pub use cursor::Cursor;
pub use cutter::{Cutter, ItemContent, folded};
use indexmap::IndexSet;
pub use list::ItemList;
pub use listing::{Choice, Listing};

use super::survey::{Extent, Input, Survey};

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
    pub fn input(&self, slot: usize) -> &Input {
        &self.survey.inputs[self.list.file(slot)]
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::new(self)
    }
}
