//! Runs one `SELECT` over loaded tables, in SQLite. The statement can read those tables, and do
//! nothing else.

mod arithmetic;
mod database;
mod functions;
mod operands;
mod refusal;
mod round;
mod statement;
mod sum;
mod tokens;

pub use database::{Database, Failure, Row};
pub use statement::Statement;

/// A name as SQL writes it, whatever characters it has.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
