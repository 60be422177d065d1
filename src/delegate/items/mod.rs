//! A map's items: how files are cut into them, their list, and reading one again when its turn comes.

pub mod cutter;
mod list;
pub mod listing;

pub use list::ItemList;
