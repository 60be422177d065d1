//! What a query gives: a description of its tables, a page of its rows, or a file with all of them.

use std::iter;

use serde_json::Value;

use super::{
    catalog::{Catalog, Source, Table},
    doubts,
};
use crate::{
    base::{fingerprint, json, limits, strings},
    contract::{
        error::{Error, Result},
        results::{DescribedColumn, DescribedTable, QueryResult, Verbatim},
    },
    delegate::{allowance::Allowance, rows::TableFile},
    tables::{
        sql::{Row, Statement},
        write::Cell,
    },
    text::Record,
};

/// The most of a cell that a description shows.
const SHOWN_BYTES: usize = 120;
const CUT: &str = "The row is too long for a result, so its long texts are cut. Select fewer columns, or pass table.";

type Rows<'a> = &'a mut dyn Iterator<Item = Result<Row>>;

/// `offset` counts tables.
pub fn describe(catalog: &Catalog, offset: u64, mut allowance: Allowance) -> QueryResult {
    let mut job_report = catalog.report();
    allowance.make_room_for(&job_report);
    let mut tables = Vec::new();
    for source in catalog.sources.iter().skip(offset as usize) {
        let table = catalog.table_of(source);
        let described = described(source, &table);
        if !allowance.take(&described) {
            job_report.next_offset = Some(offset + tables.len() as u64);
            break;
        }
        tables.push(described);
        job_report
            .warnings
            .extend(doubts::of_table(&table, 0..table.columns.len()));
    }
    doubts::shorten(&mut job_report.warnings);
    QueryResult {
        tables: Some(tables),
        job_report,
        ..QueryResult::default()
    }
}

fn described(source: &Source, table: &Table) -> DescribedTable {
    let columns = table
        .columns
        .iter()
        .enumerate()
        .map(|(index, column)| DescribedColumn {
            name: table.column_name(index),
            type_: column.kind,
        });
    let mut described = DescribedTable {
        name: source.name.clone(),
        path: (*source.path).into(),
        sheet: None,
        rows: source.surveyed.rows,
        columns: columns.collect(),
        first: None,
    };
    if !source.is_private {
        described.sheet = source.sheet.as_deref().map(str::to_owned);
        described.first = Some(
            source
                .surveyed
                .first
                .iter()
                .map(|record| shown_row(source, table, record))
                .collect(),
        );
    }
    described
}

fn shown_row(source: &Source, table: &Table, record: &Record) -> Row {
    let mut values = vec![Value::Null; table.columns.len()];
    for (index, cell) in record.row.cells().enumerate() {
        if let Some(column) = source
            .surveyed
            .columns
            .get_index_of(&*record.header.name(index))
        {
            values[column] = table.columns[column].readings[0]
                .value(cell, record.row.stored_number(index))
                .into_json();
        }
    }
    cut_texts(&mut values, SHOWN_BYTES);
    values
}

fn cut_texts(row: &mut Row, most_bytes: usize) {
    for value in row {
        if let Value::String(text) = value {
            *text = strings::clip(text, most_bytes);
        }
    }
}

/// Keeps the rows from `offset` on that fit, and counts all of them.
pub fn page(
    columns: Vec<String>,
    rows: Rows,
    offset: u64,
    mut allowance: Allowance,
    result: &mut QueryResult,
) -> Result<()> {
    allowance.make_room_for(&(&result.job_report, &columns));
    let mut kept = Vec::new();
    let mut kept_bytes = 0;
    let mut total = 0;
    for row in rows {
        let mut row = row?;
        total += 1;
        if total <= offset || result.job_report.next_offset.is_some() {
            continue;
        }
        let bytes = json::to_text(&row).len();
        if kept.is_empty() && bytes > allowance.bytes() {
            cut_texts(&mut row, allowance.bytes() / 2 / columns.len());
            result.job_report.warnings.push(CUT.into());
        }
        if allowance.take(&row) {
            kept_bytes += bytes + size_of_val(&row[..]);
            kept.push(row);
        } else {
            result.job_report.next_offset = Some(total - 1);
        }
        if kept_bytes > limits::QUERY_RESULT_BYTES {
            let message = format!(
                "sql: the rows are over the limit of {}.",
                limits::describe(limits::QUERY_RESULT_BYTES)
            );
            return Err(
                Error::invalid_arguments(message).with_hint("Pass table to write them to a file.")
            );
        }
    }
    result.columns = Some(columns);
    result.rows = Some(kept);
    result.total = Some(total);
    Ok(())
}

/// If the query fails on the way, the file stays as it was.
pub fn write(
    file: &TableFile,
    statement: &Statement,
    columns: Vec<String>,
    rows: Rows,
    result: &mut QueryResult,
) -> Result<()> {
    let mut total = 0;
    let header = columns.into_iter().map(Cell::Text).collect();
    let lines = rows.map(|row| {
        total += 1;
        Ok(file
            .output
            .redacted(row?)
            .iter()
            .map(Cell::of_json)
            .collect())
    });
    let cut = file.write(
        fingerprint::of(&statement.sql),
        &mut iter::once(Ok(header)).chain(lines),
    )?;
    if cut > 0 {
        result.job_report.warnings.push(
            format!("Cells that were cut at the 32,767 characters that .xlsx allows: {cut}.")
                .into(),
        );
    }
    result.table = Some(Verbatim(file.output.name()));
    result.total = Some(total);
    Ok(())
}
