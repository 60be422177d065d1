//! What the cells of a table stand for. A column gets its type from all its cells, and what does
//! not fit is told.

mod census;
mod column;
pub mod date;
pub mod number;

pub use census::Census;
pub use column::{Column, Conventions, Doubt, Member, Typed};

/// Whether a trimmed cell says that it has no value.
pub fn is_blank(cell: &str) -> bool {
    cell.len() <= 4
        && (matches!(cell, "" | "-" | "–" | "—" | "−")
            || cell.eq_ignore_ascii_case("n/a")
            || cell.eq_ignore_ascii_case("null"))
}
