//! A census counts what the cells of one column could be. The type is decided only when all have
//! been seen.

use super::{date, is_blank, number};

/// How many cells fit each of two conventions, such as a decimal point and a decimal comma.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub fitting: [u64; 2],
    /// The row of the first cell that does not fit.
    pub first_misfit: [Option<u64>; 2],
    /// Some cell fits both, with different values.
    pub is_ambiguous: bool,
}

#[derive(Default)]
pub struct Census {
    /// The cells that are not blank.
    pub filled: u64,
    /// By `Mark`.
    pub numbers: Tally,
    /// By `Order`.
    pub dates: Tally,
    pub truths: u64,
    pub codes: u64,
    pub percents: u64,
    /// Cells such as `3 kg`.
    pub with_units: u64,
    /// Cells such as `(7)` and `2013-`, which outside accounts are seldom negative.
    pub odd_negatives: u64,
    /// The first two that are named.
    pub currencies: Vec<String>,
    /// Cells that are a currency alone, such as `EUR`. The count stops at any other cell.
    pub bare_currencies: u64,
}

impl Tally {
    fn add(&mut self, fits: [bool; 2], row: u64) {
        for (index, fits) in fits.into_iter().enumerate() {
            if fits {
                self.fitting[index] += 1;
            } else {
                self.first_misfit[index].get_or_insert(row);
            }
        }
    }

    /// The index of the convention that more cells fit. None if no cell decides.
    pub fn verdict(&self) -> Option<usize> {
        let [first, second] = self.fitting;
        (first != second).then_some(usize::from(second > first))
    }

    /// How many cells fit the better convention.
    pub fn most(&self) -> u64 {
        self.fitting[0].max(self.fitting[1])
    }
}

impl Census {
    /// Counts the cell in `row`, and gives its value as a number under each mark.
    /// `stored` is the value behind it, in a format that has one.
    pub fn add(&mut self, cell: &str, stored: Option<f64>, row: u64) -> [Option<f64>; 2] {
        let cell = cell.trim();
        if is_blank(cell) && stored.is_none() {
            return [None; 2];
        }
        self.filled += 1;
        let mut values = [stored; 2];
        let mut are_days = [false; 2];
        if let Some(number) = number::read(cell) {
            self.add_currency(number.currency);
            if stored.is_none() {
                values = number.values;
                self.numbers.is_ambiguous |= number.is_ambiguous();
                self.codes += u64::from(number.is_code);
                self.percents += u64::from(number.is_percent);
                self.odd_negatives += u64::from(is_odd_negative(cell));
            }
        } else if stored.is_none()
            && let Some(moment) = date::read(cell)
        {
            are_days = moment.days.map(|day| day.is_some());
            self.dates.is_ambiguous |= moment.is_ambiguous();
        } else if self.bare_currencies + 1 == self.filled && number::is_currency(cell) {
            self.bare_currencies += 1;
            self.add_currency(cell);
        } else {
            self.truths += u64::from(truth(cell).is_some());
            self.with_units += u64::from(number::has_unit(cell));
        }
        self.numbers.add(values.map(|value| value.is_some()), row);
        self.dates.add(are_days, row);
        values
    }

    fn add_currency(&mut self, currency: &str) {
        if !currency.is_empty()
            && self.currencies.len() < 2
            && !self.currencies.iter().any(|known| known == currency)
        {
            self.currencies.push(currency.to_owned());
        }
    }
}

pub fn truth(cell: &str) -> Option<bool> {
    match cell.len() {
        4 if cell.eq_ignore_ascii_case("true") => Some(true),
        5 if cell.eq_ignore_ascii_case("false") => Some(false),
        _ => None,
    }
}

fn is_odd_negative(number: &str) -> bool {
    matches!(number.as_bytes(), [.., b')' | b'-']) && !number.contains(['.', ','])
}
