//! What a job was given: the files that could be read, a map's items in them, and the passages to
//! focus on.

pub mod focus;
pub mod items;
pub mod survey;
