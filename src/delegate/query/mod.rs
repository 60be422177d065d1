//! The job behind `pico_query`: survey the tables, load the columns that the statement names, and
//! run it.

mod catalog;
mod doubts;
mod loading;
mod records;
mod results;
mod stored;
mod surveying;

use catalog::Catalog;
use loading::Load;

use super::{
    allowance::Allowance,
    rows::TableFile,
    task,
    task::{Reach, Task},
};
use crate::{
    base::{limits, strings},
    contract::{
        arguments::{DateOrder, Query},
        error::{Error, Result},
        results::{ColumnType, Ending, QueryResult},
    },
    jobs::{Outcome, Report},
    tables::{
        sql::{Database, Failure, Statement},
        types::{Conventions, date::Order, number::Mark},
    },
};

pub fn run(task: &Task, arguments: &Query) -> Outcome {
    match work(task, arguments) {
        Ok(result) => Report::Query(result).into(),
        Err(error) if error.is_stop() => Report::Query(QueryResult {
            status: Ending::Cancelled,
            ..QueryResult::default()
        })
        .into(),
        Err(error) => error.into(),
    }
}

fn work(task: &Task, arguments: &Query) -> Result<QueryResult> {
    let statement = arguments
        .sql
        .as_deref()
        .map(|sql| Statement::new(sql).ok_or_else(not_reading))
        .transpose()?;
    let file = arguments
        .table
        .as_ref()
        .map(|path| TableFile::new(task.output("table", path)?))
        .transpose()?;
    let outputs = Vec::from_iter(file.as_ref().map(|file| file.output.entry.clone()));
    let selection = task.select_sources(&outputs)?;
    if let Some(file) = &file {
        file.check()?;
    }
    task.control.set_started();
    let pattern = task::pattern(arguments.match_.as_deref())?;
    let catalog = Catalog::survey(
        task,
        selection,
        arguments.header,
        pattern,
        conventions(arguments)?,
    )?;
    let is_paged = matches!(task.environment.reach, Reach::Workspace);
    let allowance = Allowance::new(arguments.read_tokens as usize, is_paged);
    let offset = arguments.offset.unwrap_or(0);
    let Some(statement) = statement else {
        return Ok(results::describe(&catalog, offset, allowance));
    };

    let tables = catalog.named_in(&statement);
    let loads: Vec<Load> = tables
        .iter()
        .map(|table| Load::new(table, &statement))
        .collect::<Result<_>>()?;
    let explain = |failure| explain(task, &catalog, failure);
    let mut database = Database::open().map_err(explain)?;
    for load in &loads {
        load.create(&database).map_err(explain)?;
    }
    // A mistake in the statement shows before anything is loaded.
    database.check(&statement).map_err(explain)?;
    task.control.progress.set_activity("loading tables");
    let mut result = QueryResult {
        job_report: catalog.report(),
        ..QueryResult::default()
    };
    for load in &loads {
        load.fill(&mut database, &catalog).map_err(explain)??;
        let warnings = &mut result.job_report.warnings;
        warnings.extend(doubts::of_table(load.table, load.columns()));
        if statement.adds_up {
            warnings.extend(doubts::of_adding(load.table, &load.columns()));
        }
    }
    doubts::shorten(&mut result.job_report.warnings);
    task.control.progress.set_activity("running the query");
    let mut failure = None;
    let outcome = database.run(&statement, task.control.halt.clone(), |columns, rows| {
        let mut rows = rows.map(|row| {
            row.map_err(|cause| {
                failure = Some(cause);
                Error::internal()
            })
        });
        match &file {
            Some(file) => results::write(file, &statement, columns, &mut rows, &mut result),
            None => results::page(columns, &mut rows, offset, allowance, &mut result),
        }
    });
    match failure {
        Some(Failure::Text(text)) => Err(refused_text(&database, &loads, &text)),
        Some(failure) => Err(explain(failure)),
        None => outcome.map_err(explain)?.map(|()| result),
    }
}

fn conventions(arguments: &Query) -> Result<Conventions> {
    let mark = match arguments.decimal.as_deref() {
        None => None,
        Some(".") => Some(Mark::Point),
        Some(",") => Some(Mark::Comma),
        Some(_) => return Err(Error::invalid_arguments("decimal: give \".\" or \",\"")),
    };
    let order = arguments.dates.map(|order| match order {
        DateOrder::Dmy => Order::DayFirst,
        DateOrder::Mdy => Order::MonthFirst,
    });
    Ok(Conventions { mark, order })
}

fn not_reading() -> Error {
    Error::invalid_arguments("sql: give one SELECT statement. A query only reads.")
}

/// SQLite's own words may quote a cell or a column's name, so they are left out of a private job's
/// result.
fn explain(task: &Task, catalog: &Catalog, failure: Failure) -> Error {
    const QUOTING_ONLY_SQL: [&str; 6] = [
        "no such ",
        "near ",
        "incomplete input",
        "unrecognized token",
        "misuse of ",
        "wrong number of",
    ];
    match failure {
        _ if task.control.halt.is_cancelled() => Error::shutting_down(),
        Failure::NotReading => not_reading(),
        Failure::Invalid(message) => {
            let message = strings::clip(&message, 400);
            let error = if message == "no such table: data" {
                Error::invalid_arguments(
                    "sql: there is no table data, because the tables' columns differ.",
                )
            } else if QUOTING_ONLY_SQL
                .iter()
                .any(|start| message.starts_with(start))
            {
                Error::invalid_arguments(format!("sql: {message}"))
            } else {
                Error::invalid_arguments("sql: SQLite refused the statement.").quoting(message)
            };
            error.with_hint(format!("The tables are {}.", catalog.outline()))
        }
        Failure::Interrupted => {
            let message = format!(
                "sql: the query ran past the limit of {} s.",
                limits::QUERY_TIME.as_secs()
            );
            Error::invalid_arguments(message)
                .with_hint("Look for a join with no condition, or a recursion with no end.")
        }
        Failure::TooLarge => Error::invalid_arguments(format!(
            "sql: the query grew past the limit of {} for a value, or of {} for its memory.",
            limits::describe(limits::QUERY_VALUE_BYTES),
            limits::describe(limits::QUERY_MEMORY_BYTES),
        )),
        Failure::Text(message) | Failure::Other(message) => {
            Error::invalid_arguments("sql: the query failed while it ran.")
                .quoting(strings::clip(&message, 400))
        }
    }
}

/// The column is known by the value that was refused, so an alias does not hide it.
fn refused_text(database: &Database, loads: &[Load], text: &str) -> Error {
    for load in loads {
        let table = load.table;
        if let Some(column) = load.column_holding(database, text) {
            let message = format!(
                "sql: the column {} is not numbers, so it cannot be added up or calculated with.",
                table.shown_name(column)
            );
            let why: Vec<String> = doubts::of_column(table, column).collect();
            let hint = if table.columns[column].kind == ColumnType::Date {
                "It is dates. Subtract their julianday(…) for days, or use strftime.".to_owned()
            } else if why.is_empty() {
                "Its cells are words, dates, or codes such as 007.".to_owned()
            } else {
                why.join(" ")
            };
            return Error::invalid_arguments(message).with_hint(hint);
        }
    }
    Error::invalid_arguments("sql: a text value cannot be added up or calculated with.").with_hint(
        "Take out any currency and thousands marks with replace, and then use CAST(… AS REAL).",
    )
}
