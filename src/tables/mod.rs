//! Tables: reading their records, and writing them.

pub mod delimited;
pub mod json;
pub mod records;
pub mod write;

pub use records::{Header, Record};
