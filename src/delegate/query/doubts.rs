//! Puts into words why a total may not be right. No warning holds a cell, and a private column goes
//! by its position.

use std::collections::{BTreeSet, HashMap};

use super::catalog::Table;
use crate::{
    base::{json, strings},
    contract::results::{ColumnType, Notice},
    tables::types::{Column, Doubt},
};

const NAMED_ROWS: usize = 10;
const MOST_WARNINGS: usize = 30;

/// The warnings for a table of which these `columns` are used.
pub fn of_table(table: &Table, columns: impl IntoIterator<Item = usize>) -> Vec<Notice> {
    let mut warnings = Vec::new();
    for (source, _) in &table.sources {
        let surveyed = &source.surveyed;
        for (rows, what) in [
            (&surveyed.totals, "Left out as totals of the rows above"),
            (
                &surveyed.repeated_headers,
                "Left out as repeats of the header",
            ),
            (
                &surveyed.possible_totals,
                "Counted as records, though they may be totals or balances (_row can leave them out)",
            ),
            (
                &surveyed.overlong,
                "Longer than the header, so their cells may be in the wrong columns",
            ),
        ] {
            if !rows.is_empty() {
                let listed = strings::list(rows.iter().map(u64::to_string), NAMED_ROWS);
                let noun = if rows.len() == 1 { "row" } else { "rows" };
                warnings.push(format!("{what}: {noun} {listed} of {}.", source.name).into());
            }
        }
    }
    warnings.extend(of_copies(table));
    for column in columns {
        warnings.extend(of_column(table, column).map(Notice));
    }
    warnings
}

/// A file that was saved twice would be counted twice.
fn of_copies(table: &Table) -> Vec<Notice> {
    let mut warnings = Vec::new();
    let mut first_names = HashMap::new();
    for (source, _) in &table.sources {
        let name = &source.name;
        let first = *first_names.entry(source.checksum.value()).or_insert(name);
        if first != name && source.surveyed.rows > 0 {
            let all = table.name;
            warnings.push(Notice(format!(
                "{name} has the same rows as {first}, and {all} counts both."
            )));
        }
    }
    warnings
}

/// The warning for a statement that adds up numbers and pays no heed to their currency. `used` are
/// the columns that it reads.
pub fn of_adding(table: &Table, used: &BTreeSet<usize>) -> Option<Notice> {
    let is_used = |is_wanted: fn(&Column) -> bool| {
        used.iter().any(|column| is_wanted(&table.columns[*column]))
    };
    let currency = table
        .columns
        .iter()
        .position(|column| column.names_currencies)?;
    if is_used(|column| column.names_currencies)
        || !is_used(|column| column.kind == ColumnType::Number)
    {
        return None;
    }
    let name = table.shown_name(currency);
    Some(Notice(format!(
        "{name} has several currencies, which a total may have mixed. Group by it."
    )))
}

pub fn of_column<'a>(table: &'a Table, column: usize) -> impl Iterator<Item = String> + 'a {
    let name = table.shown_name(column);
    let kind = json::name(table.columns[column].kind);
    table.columns[column].doubts.iter().map(move |doubt| match *doubt {
        Doubt::Strays { count, member, row } => {
            format!("Cells in {name} that are no {kind}, and so are NULL: {count}. The first is in row {row} of {}.", table.sources[member].0.name)
        }
        Doubt::UndecidedMark => format!("{name} stays text, since no cell tells a decimal point from a thousands mark. Pass decimal as \".\" or \",\"."),
        Doubt::UndecidedOrder => format!("{name} stays text, since no cell tells whether the day or the month is first. Pass dates as \"dmy\" or \"mdy\"."),
        Doubt::AssumedComma => format!("{name} was read with a decimal comma, as other cells have one. If that is wrong, pass decimal as \".\"."),
        Doubt::SeveralCurrencies => format!("{name} is text, since it has amounts in several currencies."),
        Doubt::SomePercents => format!("Only some numbers in {name} have a percent sign, and only those were divided by 100."),
        Doubt::OddNegatives(count) => format!("Whole numbers in {name} that were read as negative for their brackets or a dash after them: {count}."),
        Doubt::MostlyValues { count, of } => format!("{name} is text and is compared as text, though {count} of its {of} filled cells hold a number or a date."),
    })
}

/// A wide table, or a great many, must not fill the result with warnings.
pub fn shorten(warnings: &mut Vec<Notice>) {
    let mut seen = std::collections::HashSet::new();
    warnings.retain(|warning| seen.insert(warning.0.clone()));
    if warnings.len() > MOST_WARNINGS {
        let more = warnings.split_off(MOST_WARNINGS).len();
        warnings.push(
            format!("There are {more} more warnings. Name fewer files or columns to see them.")
                .into(),
        );
    }
}
