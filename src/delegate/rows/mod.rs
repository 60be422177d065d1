//! A map's rows: the journal that stores them, and what is derived from it. Nothing here knows how items are cut.

mod journal;
mod scores;
mod sheet;
mod summary;
mod table;

pub use journal::{Journal, Leftovers};
pub use scores::Marker;
pub use summary::Summary;
pub use table::{Contents, Table};
