//! Text with its place, and the small rules about text that every layer shares.

pub mod comments;
pub mod cutting;
pub mod dates;
pub mod lines;
pub mod numerals;
pub mod outline;
mod passage;
pub mod picture;
pub mod plain;
mod segment;
pub mod stop_words;
mod table_head;

pub use passage::Passage;
pub use picture::Picture;
pub use segment::{Blame, Content, Fault, Place, Segment, Segments};
pub use table_head::{TableHead, TableHeads, stated_scales};
