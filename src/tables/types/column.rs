//! Decides a column's type from its census, and says what is doubtful about that.
//! A column may gather the cells of several files, each of which keeps its own way of writing
//! numbers and dates.

use super::{
    Census,
    census::{Tally, truth},
    date::{self, Order},
    is_blank,
    number::{self, Mark},
};
use crate::contract::results::ColumnType;

const MARKS: [Mark; 2] = [Mark::Point, Mark::Comma];
const ORDERS: [Order; 2] = [Order::DayFirst, Order::MonthFirst];

/// How numbers and dates are written. None where that is not known.
#[derive(Clone, Copy, Default)]
pub struct Conventions {
    pub mark: Option<Mark>,
    pub order: Option<Order>,
}

/// The cells that one file gives to a column.
pub struct Member<'a> {
    pub census: &'a Census,
    /// What the file's other columns show.
    pub around: Conventions,
    /// Semicolons part the file's cells, so a decimal comma is as likely as a point.
    pub may_use_comma: bool,
}

pub struct Column {
    pub kind: ColumnType,
    /// For each member.
    pub readings: Vec<Reading>,
    pub doubts: Vec<Doubt>,
    /// Its cells are currencies alone, such as `EUR`, and not all the same.
    pub names_currencies: bool,
}

/// How one member's cells become values.
#[derive(Clone, Copy)]
pub struct Reading {
    kind: ColumnType,
    mark: Mark,
    order: Order,
}

#[derive(Clone, Copy)]
pub enum Doubt {
    /// So many cells do not fit the type, and are NULL. The first is in this member and row.
    Strays {
        count: u64,
        member: usize,
        row: u64,
    },
    /// It stays text, since no cell tells the decimal mark.
    UndecidedMark,
    /// It stays text, since no cell tells whether the day is first.
    UndecidedOrder,
    /// Cells such as `1,500` were read with a decimal comma, which is unusual in such a file.
    AssumedComma,
    SeveralCurrencies,
    /// Only some of its numbers are percentages.
    SomePercents,
    /// So many whole numbers are negative by their brackets or by a dash after them.
    OddNegatives(u64),
    /// It is text, though so many of its cells are dates, or numbers with or without a unit.
    MostlyValues {
        count: u64,
        of: u64,
    },
}

/// A cell's value.
pub enum Typed {
    Null,
    Number(f64),
    Text(String),
}

impl Conventions {
    /// What those of these columns that decide a convention agree on.
    pub fn shown_by<'a>(columns: impl Iterator<Item = &'a Census> + Clone) -> Self {
        Self {
            mark: agreed(
                columns
                    .clone()
                    .map(|census| (&census.numbers, census.filled)),
            )
            .map(|index| MARKS[index]),
            order: agreed(columns.map(|census| (&census.dates, census.filled)))
                .map(|index| ORDERS[index]),
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            mark: self.mark.or(other.mark),
            order: self.order.or(other.order),
        }
    }
}

/// Each tally comes with its column's filled cells. Only the columns of its type count.
fn agreed<'a>(tallies: impl Iterator<Item = (&'a Tally, u64)>) -> Option<usize> {
    let mut verdicts = tallies
        .filter(|(tally, filled)| is_nearly_all(tally.most(), *filled))
        .filter_map(|(tally, _)| tally.verdict());
    let first = verdicts.next()?;
    verdicts.all(|other| other == first).then_some(first)
}

/// Nine in ten.
fn is_nearly_all(count: u64, filled: u64) -> bool {
    count > 0 && 10 * count >= 9 * filled
}

impl Column {
    /// `given` are the caller's conventions, which outrank what the cells show.
    pub fn decide(members: &[Member], given: Conventions) -> Self {
        let of_all = Conventions::shown_by(members.iter().map(|member| member.census));
        let mut column = Self {
            kind: ColumnType::Text,
            readings: Vec::new(),
            doubts: Vec::new(),
            names_currencies: false,
        };
        let mut is_mark_open = false;
        let mut is_order_open = false;
        for member in members {
            let Census { numbers, dates, .. } = member.census;
            let own = Conventions {
                mark: numbers.verdict().map(|index| MARKS[index]),
                order: dates.verdict().map(|index| ORDERS[index]),
            };
            let known = given.or(own).or(member.around).or(of_all);
            is_mark_open |= known.mark.is_none() && numbers.is_ambiguous && member.may_use_comma;
            is_order_open |= known.order.is_none() && dates.is_ambiguous;
            column.readings.push(Reading {
                kind: ColumnType::Text,
                mark: known.mark.unwrap_or(Mark::Point),
                order: known.order.unwrap_or(Order::DayFirst),
            });
        }
        let total = |count: fn(&Census) -> u64| {
            members
                .iter()
                .map(|member| count(member.census))
                .sum::<u64>()
        };
        let filled = total(|census| census.filled);
        let pairs = members
            .iter()
            .map(|member| member.census)
            .zip(&column.readings);
        let numbers: Vec<_> = pairs
            .clone()
            .map(|(census, reading)| (&census.numbers, reading.mark as usize))
            .collect();
        let dates: Vec<_> = pairs
            .map(|(census, reading)| (&census.dates, reading.order as usize))
            .collect();
        let codes = total(|census| census.codes);
        if is_nearly_all(fitting(&numbers), filled) && codes == 0 {
            if is_mark_open {
                column.doubts.push(Doubt::UndecidedMark);
            } else if has_several_currencies(members) {
                column.doubts.push(Doubt::SeveralCurrencies);
            } else {
                column.settle(ColumnType::Number, &numbers, filled);
                column.doubt_numbers(members, given, fitting(&numbers));
            }
        } else if is_nearly_all(fitting(&dates), filled) {
            if is_order_open {
                column.doubts.push(Doubt::UndecidedOrder);
            } else {
                column.settle(ColumnType::Date, &dates, filled);
            }
        } else if filled > 0 && total(|census| census.truths) == filled {
            column.settle(ColumnType::Boolean, &[], 0);
        } else if total(|census| census.bare_currencies) == filled {
            column.names_currencies = has_several_currencies(members);
        } else {
            let amounts =
                fitting(&numbers).saturating_sub(codes) + total(|census| census.with_units);
            let count = amounts.max(fitting(&dates));
            if 2 * count > filled {
                column
                    .doubts
                    .push(Doubt::MostlyValues { count, of: filled });
            }
        }
        column
    }

    /// `tallies` are those of this `kind`, each with the index of its member's convention.
    fn settle(&mut self, kind: ColumnType, tallies: &[(&Tally, usize)], filled: u64) {
        self.kind = kind;
        for reading in &mut self.readings {
            reading.kind = kind;
        }
        for (member, (tally, index)) in tallies.iter().enumerate() {
            if let Some(row) = tally.first_misfit[*index] {
                self.doubts.push(Doubt::Strays {
                    count: filled - fitting(tallies),
                    member,
                    row,
                });
                return;
            }
        }
    }

    fn doubt_numbers(&mut self, members: &[Member], given: Conventions, numbers: u64) {
        let mut with_comma = members
            .iter()
            .zip(&self.readings)
            .filter(|(_, reading)| reading.mark == Mark::Comma);
        if given.mark.is_none()
            && with_comma
                .any(|(member, _)| member.census.numbers.is_ambiguous && !member.may_use_comma)
        {
            self.doubts.push(Doubt::AssumedComma);
        }
        if (1..numbers).contains(&members.iter().map(|member| member.census.percents).sum()) {
            self.doubts.push(Doubt::SomePercents);
        }
        let odd_negatives = members
            .iter()
            .map(|member| member.census.odd_negatives)
            .sum();
        if odd_negatives > 0 {
            self.doubts.push(Doubt::OddNegatives(odd_negatives));
        }
    }
}

fn fitting(tallies: &[(&Tally, usize)]) -> u64 {
    tallies
        .iter()
        .map(|(tally, index)| tally.fitting[*index])
        .sum()
}

fn has_several_currencies(members: &[Member]) -> bool {
    let mut currencies = members.iter().flat_map(|member| &member.census.currencies);
    currencies
        .next()
        .is_some_and(|first| currencies.any(|other| other != first))
}

impl Reading {
    /// `stored` is the value behind the cell, in a format that has one.
    pub fn value(self, cell: &str, stored: Option<f64>) -> Typed {
        let cell = cell.trim();
        let value = match self.kind {
            ColumnType::Number if stored.is_some() => stored.map(Typed::Number),
            ColumnType::Text if !cell.is_empty() => Some(Typed::Text(cell.to_owned())),
            _ if is_blank(cell) => None,
            ColumnType::Number => number::read(cell)
                .and_then(|number| number.values[self.mark as usize])
                .map(Typed::Number),
            ColumnType::Date if date::plain_day(cell).is_some() => {
                Some(Typed::Text(cell.to_owned()))
            }
            ColumnType::Date => date::read(cell)
                .and_then(|moment| moment.iso(self.order))
                .map(Typed::Text),
            ColumnType::Boolean | ColumnType::Text => {
                truth(cell).map(|is_true| Typed::Number(is_true.into()))
            }
        };
        value.unwrap_or(Typed::Null)
    }
}

impl Typed {
    /// A number has at most 15 significant digits, which hides the errors of floats, and a whole
    /// one has no `.0`.
    pub fn into_json(self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Text(text) => text.into(),
            Self::Number(number) => match format!("{number:.14e}").parse().unwrap_or(number) {
                whole if whole.fract() == 0.0 && whole.abs() <= 1e15 => (whole as i64).into(),
                rounded => rounded.into(),
            },
        }
    }
}
