//! What the cells of a table stand for.

pub mod date;
pub mod number;

/// Whether a trimmed cell says that it has no value.
pub fn is_blank(cell: &str) -> bool {
    cell.len() <= 4
        && (matches!(cell, "" | "-" | "–" | "—" | "−")
            || cell.eq_ignore_ascii_case("n/a")
            || cell.eq_ignore_ascii_case("null"))
}
