//! `sum`, `total`, `avg` and `median`. SQLite's own add floats, and read text as whatever digits it
//! starts with. These add the decimal values, and refuse text.

use rusqlite::{
    Connection, Error, Result,
    functions::{Aggregate, Context, FunctionFlags, WindowAggregate},
    types::{Value, ValueRef},
};

use super::refusal::{Refused, number_in};
use crate::base::limits;

/// A sum is a whole number of units of ten to the power of minus this.
const DECIMALS: u32 = 18;
const ONE: i128 = 10_i128.pow(DECIMALS);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Sum,
    Total,
    Average,
}

struct Adder(Kind, Refused);
struct Median(Refused);

#[derive(Default)]
struct Sum {
    count: i64,
    units: i128,
    /// The values that are too large or too small for `units`.
    rest: f64,
}

pub fn register(connection: &Connection, refused: &Refused) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    for (name, kind) in [
        ("sum", Kind::Sum),
        ("total", Kind::Total),
        ("avg", Kind::Average),
    ] {
        connection.create_window_function(name, 1, flags, Adder(kind, refused.clone()))?;
    }
    connection.create_aggregate_function("median", 1, flags, Median(refused.clone()))
}

/// `number` to 15 significant digits, in the units of a sum. None if those cannot hold it.
fn units_of(number: f64) -> Option<i128> {
    let cents = (number * 100.0).round();
    if cents / 100.0 == number && cents.abs() < 1e15 {
        return Some(i128::from(cents as i64) * (ONE / 100));
    }
    let written = format!("{number:.14e}");
    let (digits, exponent) = written.split_once('e')?;
    let digits = digits.trim_end_matches('0').replace('.', "");
    let decimals =
        digits.trim_start_matches('-').len() as i32 - 1 - exponent.parse::<i32>().ok()?;
    let scale = 10_i128.checked_pow((DECIMALS as i32 - decimals).try_into().ok()?)?;
    digits.parse::<i128>().ok()?.checked_mul(scale)
}

impl Sum {
    /// `sign` is -1 to take a value out again, as a moving window does.
    fn add(&mut self, context: &Context, refused: &Refused, sign: i8) -> Result<()> {
        let Some(number) = number_in(context.get_raw(0), refused)? else {
            return Ok(());
        };
        let units = match context.get_raw(0) {
            ValueRef::Integer(whole) => Some(i128::from(whole) * ONE),
            _ => units_of(number),
        };
        match units.and_then(|units| self.units.checked_add(units * i128::from(sign))) {
            Some(units) => self.units = units,
            None => self.rest += number * f64::from(sign),
        }
        self.count += i64::from(sign);
        Ok(())
    }

    fn value(&self, kind: Kind) -> Value {
        if self.count == 0 && kind != Kind::Total {
            return Value::Null;
        }
        if kind != Kind::Average
            && self.rest == 0.0
            && self.units % ONE == 0
            && let Ok(whole) = (self.units / ONE).try_into()
        {
            return Value::Integer(whole);
        }
        // Parsing gives the float that is nearest to the decimal value, which dividing would not.
        let sum = format!("{}e-{DECIMALS}", self.units)
            .parse()
            .unwrap_or(f64::NAN)
            + self.rest;
        Value::Real(if kind == Kind::Average {
            sum / self.count as f64
        } else {
            sum
        })
    }
}

impl Aggregate<Sum, Value> for Adder {
    fn init(&self, _: &mut Context) -> Result<Sum> {
        Ok(Sum::default())
    }

    fn step(&self, context: &mut Context, sum: &mut Sum) -> Result<()> {
        sum.add(context, &self.1, 1)
    }

    fn finalize(&self, _: &mut Context, sum: Option<Sum>) -> Result<Value> {
        Ok(sum.unwrap_or_default().value(self.0))
    }
}

impl WindowAggregate<Sum, Value> for Adder {
    fn value(&self, sum: Option<&mut Sum>) -> Result<Value> {
        Ok(sum.map_or(Sum::default().value(self.0), |sum| sum.value(self.0)))
    }

    fn inverse(&self, context: &mut Context, sum: &mut Sum) -> Result<()> {
        sum.add(context, &self.1, -1)
    }
}

impl Aggregate<Vec<f64>, Option<f64>> for Median {
    fn init(&self, _: &mut Context) -> Result<Vec<f64>> {
        Ok(Vec::new())
    }

    fn step(&self, context: &mut Context, values: &mut Vec<f64>) -> Result<()> {
        if values.len() == limits::MEDIAN_VALUES {
            let message = format!("median takes at most {} values", limits::MEDIAN_VALUES);
            return Err(Error::UserFunctionError(message.into()));
        }
        values.extend(number_in(context.get_raw(0), &self.0)?);
        Ok(())
    }

    fn finalize(&self, _: &mut Context, values: Option<Vec<f64>>) -> Result<Option<f64>> {
        let mut values = values.unwrap_or_default();
        values.sort_unstable_by(f64::total_cmp);
        let Some(upper) = values.get(values.len() / 2) else {
            return Ok(None);
        };
        Ok(Some(upper.midpoint(values[(values.len() - 1) / 2])))
    }
}
