//! Workers make a map's rows.

pub mod doubts;
pub mod rewrite;
