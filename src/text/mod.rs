//! Text with its place, and the small rules about text that every layer shares.

pub mod comments;
pub mod cutting;
pub mod dates;
mod fault;
pub mod fences;
mod label;
pub mod lines;
pub mod numbers;
pub mod numerals;
mod ocr;
pub mod outline;
mod passage;
pub mod picture;
mod place;
pub mod plain;
mod record;
mod segment;
pub mod stop_words;
mod table_head;
pub mod words;

pub use fault::{Blame, Fault};
pub use label::Label;
pub use ocr::{Ocr, Recognised};
pub use passage::Passage;
pub use picture::Picture;
pub use place::Place;
pub use record::{Header, HeaderRows, Origin, Record, Row};
pub use segment::{Content, Segment, Segments};
pub use table_head::{TableHead, TableHeads, stated_scales};
