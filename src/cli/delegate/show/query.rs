//! A query's rows: in columns on a screen, and as CSV for a program.

use std::{
    io::{self, IsTerminal},
    iter,
};

use serde_json::Value;

use super::remarks;
use crate::{
    base::{json, strings},
    cli::{delegate::hints::Hints, log, print, screen},
    contract::results::{DescribedTable, QueryResult},
    tables::write::{self, Cell},
};

pub fn show(result: &QueryResult, hints: &Hints) -> io::Result<()> {
    for table in result.tables.iter().flatten() {
        print(&described(table))?;
    }
    if let (Some(columns), Some(rows)) = (&result.columns, &result.rows) {
        print(&if io::stdout().is_terminal() {
            in_columns(columns, rows)
        } else {
            as_csv(columns, rows)?
        })?;
    }
    remarks(&result.job_report, hints);
    if let (Some(table), Some(total)) = (&result.table, result.total) {
        log(&format!(
            "Wrote {}: {}.",
            table.0,
            strings::count(total as usize, "row")
        ));
    }
    if let Some(offset) = result.job_report.next_offset {
        log(&format!("For more, add --offset {offset}."));
    }
    Ok(())
}

fn described(table: &DescribedTable) -> String {
    let title = format!(
        "{} ({}, {})",
        table.name,
        table.path.0,
        strings::count(table.rows as usize, "row")
    );
    let columns = table
        .columns
        .iter()
        .map(|column| vec![format!("  {}", column.name), json::name(column.type_)]);
    format!("{}\n{}", screen::harmless(&title), screen::columns(columns))
}

fn in_columns(columns: &[String], rows: &[Vec<Value>]) -> String {
    let shown = |value: &Value| {
        if value.is_null() {
            String::new()
        } else {
            strings::one_line(&json::as_words(value))
        }
    };
    let lines = rows.iter().map(|row| row.iter().map(shown).collect());
    screen::columns(iter::once(columns.to_vec()).chain(lines))
}

fn as_csv(columns: &[String], rows: &[Vec<Value>]) -> io::Result<String> {
    let header = columns.iter().cloned().map(Cell::Text).collect();
    let lines = rows
        .iter()
        .map(|row| row.iter().map(Cell::of_json).collect());
    let mut bytes = Vec::new();
    write::write_csv(
        &mut bytes,
        &mut iter::once(header).chain(lines).map(Ok),
        csv::Terminator::Any(b'\n'),
    )?;
    bytes.pop();
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
