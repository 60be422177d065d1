//! A database lives for one query. What does not fit its cache goes to files that SQLite unlinks as
//! it opens them.

use std::{
    iter,
    sync::mpsc::{self, Receiver},
    thread,
    time::Instant,
};

use rusqlite::{
    Connection, ErrorCode,
    config::DbConfig,
    hooks::{AuthAction, AuthContext, Authorization},
    limits::Limit,
    types::ValueRef,
};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{Statement, functions, operands, quoted, refusal::Refused, round, sum};
use crate::{
    base::{json::MAX_SAFE_INTEGER, limits},
    contract::results::ColumnType,
    tables::types::Typed,
};

/// The columns that `*` must not give stand between these two, so that they can be taken out of a
/// result again.
const HIDDEN_START: &str = "\u{1}from";
const HIDDEN_END: &str = "\u{1}to";
/// How many values go to the inserting thread at a time, and about how many one statement inserts.
const BATCH_VALUES: usize = 16_384;
const STATEMENT_VALUES: usize = 256;
const STEPS_BETWEEN_CHECKS: i32 = 2000;

pub type Row = Vec<Value>;

pub struct Database {
    connection: Connection,
    refused: Refused,
}

/// Why a statement gave no result.
pub enum Failure {
    /// It would do more than read.
    NotReading,
    /// SQLite's message before any row was read, which quotes only the statement and the names of
    /// columns.
    Invalid(String),
    /// This text was to be added up or calculated with.
    Text(String),
    /// It ran out of time, or was told to stop.
    Interrupted,
    TooLarge,
    /// SQLite's message while it ran, which may quote a cell.
    Other(String),
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        match (error.sqlite_error_code(), error) {
            (Some(ErrorCode::OperationInterrupted), _) => Self::Interrupted,
            (Some(ErrorCode::TooBig | ErrorCode::OutOfMemory), _) => Self::TooLarge,
            (Some(ErrorCode::AuthorizationForStatementDenied), _) => Self::NotReading,
            (_, rusqlite::Error::SqlInputError { msg, .. }) => Self::Other(msg),
            (_, error) => Self::Other(error.to_string()),
        }
    }
}

impl Database {
    pub fn open() -> Result<Self, Failure> {
        // With no name, it is a temporary database.
        let connection = Connection::open("")?;
        connection.execute_batch(&format!(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; PRAGMA threads = 2;
            PRAGMA cache_size = -{}; PRAGMA hard_heap_limit = {}; BEGIN",
            limits::QUERY_CACHE_BYTES / 1024,
            limits::QUERY_MEMORY_BYTES,
        ))?;
        // Otherwise a misspelt name in double quotes would be taken for a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, limits::QUERY_VALUE_BYTES as i32)?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        let refused = Refused::default();
        sum::register(&connection, &refused)?;
        operands::register(&connection, &refused)?;
        round::register(&connection, &refused)?;
        functions::register(&connection)?;
        Ok(Self {
            connection,
            refused,
        })
    }

    /// Makes an empty table. Its `hidden` columns can be named, and are no part of `*`.
    pub fn create(
        &self,
        table: &str,
        shown: &[(&str, ColumnType)],
        hidden: &[(&str, ColumnType)],
    ) -> Result<(), Failure> {
        let mut columns: Vec<String> = shown.iter().map(definition).collect();
        if !hidden.is_empty() {
            columns.push(quoted(HIDDEN_START));
            columns.extend(hidden.iter().map(definition));
            columns.push(quoted(HIDDEN_END));
        }
        Ok(self.connection.execute_batch(&format!(
            "CREATE TABLE {} ({})",
            quoted(table),
            columns.join(", ")
        ))?)
    }

    /// Inserts on a second thread while `read` goes on. That gives the values of these `columns`,
    /// row after row.
    pub fn fill<T>(
        &mut self,
        table: &str,
        columns: &[&str],
        read: impl FnOnce(&mut dyn FnMut(Typed)) -> T,
    ) -> Result<T, Failure> {
        let (sender, batches) = mpsc::sync_channel(4);
        let rows_a_statement = STATEMENT_VALUES.div_ceil(columns.len());
        let size = BATCH_VALUES.next_multiple_of(rows_a_statement * columns.len());
        let connection = &mut self.connection;
        thread::scope(|scope| {
            let inserter = thread::Builder::new().spawn_scoped(scope, move || {
                insert(connection, table, columns, rows_a_statement, batches)
            });
            let inserter = inserter.map_err(|error| Failure::Other(error.to_string()))?;
            let mut batch = Vec::with_capacity(size);
            let mut text_bytes = 0;
            let outcome = read(&mut |value| {
                if let Typed::Text(text) = &value {
                    text_bytes += text.len();
                }
                batch.push(value);
                if batch.len() == size || text_bytes > 1 << 20 && batch.len() % columns.len() == 0 {
                    text_bytes = 0;
                    // If the inserter has failed, it says why below.
                    let _ = sender.send(std::mem::replace(&mut batch, Vec::with_capacity(size)));
                }
            });
            let _ = sender.send(batch);
            drop(sender);
            inserter
                .join()
                .map_err(|_| Failure::Other("the rows could not be loaded".to_owned()))??;
            Ok(outcome)
        })
    }

    /// The names of the statement's columns, or why it cannot run. The tables may still be empty.
    pub fn check(&mut self, statement: &Statement) -> Result<Vec<String>, Failure> {
        self.connection.authorizer(Some(allow_reading))?;
        let names = match self.connection.prepare(&statement.sql) {
            Ok(prepared) => Ok(prepared.column_names().map(str::to_owned).collect()),
            Err(error) => match Failure::from(error) {
                Failure::Other(message) => Err(Failure::Invalid(message)),
                other => Err(other),
            },
        };
        self.connection
            .authorizer(None::<fn(AuthContext) -> Authorization>)?;
        names
    }

    /// Runs the statement, and gives `take` the names of its columns and its rows as they come.
    pub fn run<T>(
        &mut self,
        statement: &Statement,
        stop: CancellationToken,
        take: impl FnOnce(Vec<String>, &mut dyn Iterator<Item = Result<Row, Failure>>) -> T,
    ) -> Result<T, Failure> {
        let mut names = self.check(statement)?;
        let shown = shown_columns(&names);
        names = shown
            .iter()
            .map(|index| std::mem::take(&mut names[*index]))
            .collect();
        let start = Instant::now();
        self.connection.progress_handler(
            STEPS_BETWEEN_CHECKS,
            Some(move || stop.is_cancelled() || start.elapsed() > limits::QUERY_TIME),
        )?;
        self.connection.authorizer(Some(allow_reading))?;
        let mut prepared = self.connection.prepare(&statement.exact)?;
        let mut found = prepared.raw_query();
        let mut rows = iter::from_fn(|| match found.next() {
            Ok(row) => row.map(|row| {
                Ok(shown
                    .iter()
                    .map(|index| row.get_ref(*index).map_or(Value::Null, json_of))
                    .collect())
            }),
            Err(error) => Some(Err(self
                .refused
                .lock()
                .take()
                .map_or_else(|| error.into(), Failure::Text))),
        });
        Ok(take(names, &mut rows))
    }

    /// Whether some cell of a column is `text`.
    pub fn holds(&self, table: &str, column: &str, text: &str) -> bool {
        let sql = format!(
            "SELECT 1 FROM {} WHERE {} = ?",
            quoted(table),
            quoted(column)
        );
        self.connection
            .prepare(&sql)
            .and_then(|mut prepared| prepared.exists([text]))
            .unwrap_or(false)
    }
}

fn definition((name, kind): &(&str, ColumnType)) -> String {
    // NUMERIC stores a whole number as an integer, so that it has no `.0` as text.
    let affinity = match kind {
        ColumnType::Number | ColumnType::Boolean => "NUMERIC",
        ColumnType::Date | ColumnType::Text => "TEXT",
    };
    format!("{} {affinity}", quoted(name))
}

fn allow_reading(asked: AuthContext) -> Authorization {
    match asked.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

fn insert(
    connection: &mut Connection,
    table: &str,
    columns: &[&str],
    rows_a_statement: usize,
    batches: Receiver<Vec<Typed>>,
) -> rusqlite::Result<()> {
    let names: Vec<String> = columns.iter().map(|name| quoted(name)).collect();
    let row = format!("({})", vec!["?"; columns.len()].join(","));
    let prepare = |rows: usize| {
        connection.prepare(&format!(
            "INSERT INTO {} ({}) VALUES {}",
            quoted(table),
            names.join(","),
            vec![row.as_str(); rows].join(",")
        ))
    };
    let mut for_many = prepare(rows_a_statement)?;
    let mut for_one = prepare(1)?;
    for batch in batches {
        let mut whole = batch.chunks_exact(rows_a_statement * columns.len());
        for values in &mut whole {
            execute(&mut for_many, values)?;
        }
        for values in whole.remainder().chunks_exact(columns.len()) {
            execute(&mut for_one, values)?;
        }
    }
    Ok(())
}

fn execute(statement: &mut rusqlite::Statement, values: &[Typed]) -> rusqlite::Result<usize> {
    for (position, value) in (1_usize..).zip(values) {
        match value {
            Typed::Null => statement.raw_bind_parameter(position, rusqlite::types::Null)?,
            Typed::Number(number) => statement.raw_bind_parameter(position, number)?,
            Typed::Text(text) => statement.raw_bind_parameter(position, text)?,
        }
    }
    statement.raw_execute()
}

/// The indexes of a result's columns, without the hidden ones that a `*` brought in.
fn shown_columns(names: &[String]) -> Vec<usize> {
    let mut shown = Vec::new();
    let mut is_hidden = false;
    for (index, name) in names.iter().enumerate() {
        is_hidden |= name.starts_with(HIDDEN_START);
        if !is_hidden {
            shown.push(index);
        }
        is_hidden &= !name.starts_with(HIDDEN_END);
    }
    shown
}

fn json_of(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        // A host would round a larger one.
        ValueRef::Integer(whole) if whole.unsigned_abs() > MAX_SAFE_INTEGER => {
            whole.to_string().into()
        }
        ValueRef::Integer(whole) => whole.into(),
        ValueRef::Real(number) => Typed::Number(number).into_json(),
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into(),
        ValueRef::Blob(bytes) => hex::encode(bytes).into(),
    }
}
