//! The functions that a statement's operands pass through. Each gives its argument back, or refuses
//! a text that SQLite would take for the wrong number.

use std::sync::LazyLock;

use regex::Regex;
use rusqlite::{
    Connection, Result,
    functions::{Context, FunctionFlags},
    types::Value,
};

use super::refusal::{Refused, refuse};

pub const CHECKED_OPERAND: &str = "checked_operand";
pub const CHECKED_CAST: &str = "checked_cast";

/// What SQLite reads of a text when it needs a number.
static LEADING_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?").expect("a valid pattern")
});

pub fn register(connection: &Connection, refused: &Refused) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    let for_operand = refused.clone();
    connection.create_scalar_function(CHECKED_OPERAND, 1, flags, move |call| {
        check(call, is_only_number, &for_operand)
    })?;
    let for_cast = refused.clone();
    connection.create_scalar_function(CHECKED_CAST, 1, flags, move |call| {
        check(call, keeps_its_digits, &for_cast)
    })
}

fn check(call: &Context, is_allowed: fn(&str) -> bool, refused: &Refused) -> Result<Value> {
    match call.get(0)? {
        Value::Text(text) if !is_allowed(&text) => Err(refuse(text, refused)),
        value => Ok(value),
    }
}

fn is_only_number(text: &str) -> bool {
    LEADING_NUMBER
        .find(text)
        .is_some_and(|number| text[number.end()..].trim().is_empty())
}

/// A cast is asked for, so it may drop a unit, as from `12 kg`.
fn keeps_its_digits(text: &str) -> bool {
    let read = LEADING_NUMBER.find(text).map_or(0, |number| number.end());
    !text[read..].contains(char::is_numeric)
}
