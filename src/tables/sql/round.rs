//! `round`, as a spreadsheet has it. SQLite's own rounds the float, which for 2.675 is a little
//! less, and so loses a cent.

use rusqlite::{
    Connection, Result,
    functions::{Context, FunctionFlags},
    types::{Value, ValueRef},
};

use super::refusal::{Refused, number_in};
use crate::text::numerals::MOST_DIGITS;

pub fn register(connection: &Connection, refused: &Refused) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    for arguments in [1, 2] {
        let refused = refused.clone();
        connection
            .create_scalar_function("round", arguments, flags, move |call| round(call, &refused))?;
    }
    Ok(())
}

fn round(call: &Context, refused: &Refused) -> Result<Value> {
    let mut decimals = Some(0.0);
    if call.len() > 1 {
        decimals = number_of(call.get_raw(1), refused)?;
    }
    let (Some(number), Some(decimals)) = (number_of(call.get_raw(0), refused)?, decimals) else {
        return Ok(Value::Null);
    };
    let rounded = rounded(number, decimals as i16).unwrap_or(number);
    // A whole number must have no `.0` as text.
    if rounded.fract() == 0.0 && rounded.abs() < 1e15 {
        return Ok(Value::Integer(rounded as i64));
    }
    Ok(Value::Real(rounded))
}

/// None for NULL. A text counts if it is a plain number, as `printf` gives one.
fn number_of(value: ValueRef, refused: &Refused) -> Result<Option<f64>> {
    if let Ok(text) = value.as_bytes().map(String::from_utf8_lossy)
        && let Ok(number) = text.trim().parse::<f64>()
        && number.is_finite()
    {
        return Ok(Some(number));
    }
    number_in(value, refused)
}

/// A half goes away from zero. None if there is nothing to round off.
fn rounded(number: f64, decimals: i16) -> Option<f64> {
    let written = format!("{:.14e}", number.abs());
    let (digits, exponent) = written.split_once('e')?;
    let digits: u64 = digits.replace('.', "").parse().ok()?;
    let trusted = MOST_DIGITS as i64;
    let dropped = trusted - 1 - exponent.parse::<i64>().ok()? - i64::from(decimals);
    if dropped > trusted {
        return Some(0.0);
    }
    let step = 10_u64.pow(dropped.try_into().ok()?);
    let kept = (digits + step / 2) / step;
    let size: f64 = format!("{kept}e{}", -i64::from(decimals)).parse().ok()?;
    Some(size.copysign(number))
}
