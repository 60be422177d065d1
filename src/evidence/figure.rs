//! A figure is a value with its sign, its scale and its unit. Two figures are the same only if all
//! four agree.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    signs,
    signs::Sign,
    units,
    units::{Suffix, Unit},
};
use crate::text::{cutting, numerals::Numeral, stated_scales};

/// How far from a figure its sentence is read, in bytes.
const REACH: usize = 200;

/// In "10 to 12%", the first number has the unit and the scale of the second.
static REST_OF_RANGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?: ?[-–] ?| (?:to|and|or) )[$€£]?[0-9][0-9.,]*").expect("a valid pattern")
});

#[derive(Clone, Debug)]
pub struct Figure {
    pub numeral: Numeral,
    pub sign: Sign,
    /// The powers of ten that it may be meant in. More than one if a heading gives a scale.
    scales: Vec<i32>,
    /// It has a scale of its own, which a JSON value may still leave out.
    is_scaled: bool,
    /// Its heading gives its scale.
    is_headed: bool,
    unit: Option<Unit>,
    /// What its heading names. These count only where it has no unit of its own.
    headed_units: Vec<Unit>,
    is_hedged: bool,
    /// Where it stands, with its sign and its units.
    pub bytes: Range<usize>,
}

/// What a table's header says of its figures, or a question of those in its answer.
#[derive(Default)]
pub struct Heading {
    scales: Vec<i32>,
    units: Vec<Unit>,
}

impl Heading {
    pub fn of(text: &str) -> Self {
        Self {
            scales: stated_scales(text),
            units: units::all_in(text),
        }
    }
}

impl Figure {
    /// Reads what stands around the number at `digits` of `text`.
    pub fn read(text: &str, digits: Range<usize>, numeral: Numeral, heading: &Heading) -> Self {
        let from = text.floor_char_boundary(digits.start.saturating_sub(REACH));
        let after = &text[digits.end..text.floor_char_boundary(digits.end + REACH)];
        let has_fraction = text[digits.clone()].contains(['.', ',']);

        // The currency may be inside the sign or outside it: -$5, $-5, ($5) and $(5).
        let mut before = &text[from..digits.start];
        let mut currency = units::currency_ending(before);
        before = currency.map_or(before, |(_, rest)| rest);
        let own = units::after(after);
        let after_units = &after[own.length..];
        let closing = if after.starts_with(')') {
            after
        } else {
            after_units
        };
        let written = signs::written(before, closing, has_fraction);
        if currency.is_none() && written.is_some() {
            currency = units::currency_ending(before.trim_end_matches(['(', '-', '−', '–']));
        }
        let start = match written {
            Some(Sign::Minus) => before.trim_end_matches(['-', '−', '–']).len(),
            _ => before.len(),
        };

        let is_like_year =
            numeral.is_year() && currency.is_none() && own.length == 0 && !has_fraction;
        let sign = match written {
            // A year in brackets, or after the word "loss", has no sign.
            Some(_) if is_like_year && before.ends_with('(') => Sign::Unclear,
            Some(sign) => sign,
            None if is_like_year => Sign::Plain,
            None => signs::worded(before, after_units)
                .unwrap_or_else(|| signs::in_sentence(sentence(text, &digits))),
        };
        let mut figure = Self {
            numeral,
            sign,
            scales: vec![0],
            is_scaled: false,
            is_headed: own.scale.is_none() && !heading.scales.is_empty(),
            unit: currency.map(|(unit, _)| unit),
            headed_units: heading.units.clone(),
            is_hedged: signs::is_hedged(before),
            bytes: from + start..digits.end + own.length,
        };
        figure.take_suffix(own, after, heading);
        figure
    }

    fn take_suffix(&mut self, own: Suffix, after: &str, heading: &Heading) {
        let is_money = self.unit.is_some();
        match own.scale {
            // "40 m" is forty metres, or forty million of anything.
            Some(scale)
                if own.is_either
                    && !is_money
                    && self.headed_units.iter().all(|unit| !unit.is_money) =>
            {
                self.scales.push(scale);
            }
            Some(scale) => (self.scales, self.is_scaled) = (vec![scale], true),
            None => self.scales.extend(&heading.scales),
        }
        if !(own.is_either && self.is_scaled) {
            self.unit = self.unit.or(own.unit);
        }
        if let Some(range) = REST_OF_RANGE.find(after)
            && own.length == 0
        {
            let shared = units::after(&after[range.end()..]);
            self.scales.extend(shared.scale);
            self.headed_units.extend(shared.unit);
        }
    }

    /// Whether this figure of an answer says what `source` does. It may be rescaled and rounded.
    pub fn is_shown_by(&self, source: &Self) -> bool {
        // Under "in millions", a figure may be copied as it stands. One that is given a scale must
        // be given the right one.
        let scales = if self.is_scaled && source.is_headed {
            &source.scales[1..]
        } else {
            &source.scales
        };
        let is_same_value = self.scales.iter().any(|own| {
            let mut exact = scales.iter().map(|scale| source.numeral.scaled(*scale));
            exact.any(|exact| {
                self.numeral
                    .scaled(*own)
                    .is_rounding_of(exact, self.is_hedged)
            })
        });
        is_same_value
            && self.sign.agrees_with(source.sign)
            && self.admits(source)
            && source.admits(self)
    }

    /// Whether a JSON value is this figure of the source. It is not rounded, and may leave out
    /// percent and scale.
    pub fn has_value(&self, value: &Self) -> bool {
        let mut scales = self.scales.clone();
        if !value.is_scaled {
            scales.push(0);
        }
        if self.unit == Some(Unit::PERCENT) && value.unit.is_none() {
            scales.push(-2);
        }
        let wanted: Vec<Numeral> = value
            .scales
            .iter()
            .map(|scale| value.numeral.scaled(*scale).trimmed())
            .collect();
        let is_same_value = scales
            .iter()
            .any(|scale| wanted.contains(&self.numeral.scaled(*scale).trimmed()));
        let is_same_sign = self.sign.agrees_with(value.sign)
            && (self.sign != Sign::Minus || value.sign == Sign::Minus);
        is_same_value && is_same_sign && self.admits(value)
    }

    /// Whether it could be in the unit that `other` states. Percent must be on both sides, and no
    /// other unit need be.
    fn admits(&self, other: &Self) -> bool {
        let Some(stated) = other.unit else {
            return true;
        };
        if let Some(own) = self.unit {
            return own.agrees_with(stated);
        }
        if stated == Unit::PERCENT {
            return self.headed_units.contains(&stated);
        }
        let mut currencies = self
            .headed_units
            .iter()
            .filter(|unit| unit.is_money)
            .peekable();
        !stated.is_money
            || currencies.peek().is_none()
            || currencies.any(|unit| unit.agrees_with(stated))
    }

    /// A question's units are no claim of the answer's, so only its percent is kept.
    pub fn into_claim(mut self, speaks_of_outflow: bool) -> Self {
        self.headed_units.retain(|unit| *unit == Unit::PERCENT);
        if speaks_of_outflow && self.sign == Sign::Plain {
            self.sign = Sign::Unclear;
        }
        self
    }
}

/// The sentence or the row around `bytes`, as far as it is near.
pub fn sentence<'a>(text: &'a str, bytes: &Range<usize>) -> &'a str {
    &text[sentence_bytes(text, bytes, REACH)]
}

/// The bytes of the sentence or the row around `bytes`, at most `reach` further on each side.
pub fn sentence_bytes(text: &str, bytes: &Range<usize>, reach: usize) -> Range<usize> {
    let from = text.floor_char_boundary(bytes.start.saturating_sub(reach));
    let before = &text[from..bytes.start];
    let after = &text[bytes.end..text.floor_char_boundary(bytes.end + reach)];
    let start = cutting::sentence_ends(before)
        .next_back()
        .max(before.rfind('\n').map(|at| at + 1));
    let end = cutting::sentence_ends(after)
        .take(1)
        .chain(after.find('\n'))
        .min();
    from + start.unwrap_or(0)..bytes.end + end.unwrap_or(after.len())
}
