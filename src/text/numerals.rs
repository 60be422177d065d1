//! A numeral is a number as its digits write it, with no sign, scale or unit. It is exact, and
//! keeps its precision.

/// A number of more digits is an id, which must not be rounded to equal another.
pub const MOST_DIGITS: usize = 15;

/// `digits` times ten to the power of `exponent`. `1,450.00` is 145000 and -2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeral {
    digits: u128,
    exponent: i32,
}

/// The marks that may be a text's decimal point.
pub type Points = &'static [char];
pub const EITHER: Points = &['.', ','];

impl Numeral {
    pub fn whole(number: u64) -> Self {
        Self {
            digits: number.into(),
            exponent: 0,
        }
    }

    /// Times ten to the power of `power`.
    pub fn scaled(self, power: i32) -> Self {
        Self {
            exponent: self.exponent + power,
            ..self
        }
    }

    /// The same number without the zeros at its end. Equal numbers are then the same value of this
    /// type.
    pub fn trimmed(mut self) -> Self {
        if self.digits == 0 {
            return Self::whole(0);
        }
        while self.digits.is_multiple_of(10) {
            self.digits /= 10;
            self.exponent += 1;
        }
        self
    }

    /// What is left of it whatever its scale: 42 for `4.20` and for `42,000`.
    pub fn significant_digits(self) -> u128 {
        self.trimmed().digits
    }

    pub fn is_year(self) -> bool {
        self.exponent == 0 && (1900..2100).contains(&self.digits)
    }

    /// Whether it is `exact`, or that rounded to two significant digits or more.
    /// The zeros that end a whole number count as rounding only if they are many, or if it
    /// `is_hedged` by "about".
    pub fn is_rounding_of(self, exact: Self, is_hedged: bool) -> bool {
        let trimmed = self.trimmed();
        if trimmed == exact.trimmed() {
            return true;
        }
        if exact.is_year() {
            return false;
        }
        let zeros = trimmed.exponent - self.exponent;
        self.rounds(exact) || (is_hedged || zeros >= 3) && trimmed.rounds(exact)
    }

    fn rounds(self, exact: Self) -> bool {
        let dropped = u32::try_from(self.exponent - exact.exponent).ok();
        let Some(step) = dropped.and_then(|dropped| 10_u128.checked_pow(dropped)) else {
            return false;
        };
        self.digits >= 10
            && self
                .digits
                .checked_mul(step)
                .is_some_and(|own| own.abs_diff(exact.digits) <= step / 2)
    }

    /// A quick test that is true of any two numerals of which one could be the other rescaled and
    /// rounded.
    pub fn is_like(self, other: Self) -> bool {
        let [a, b] = [self, other].map(Self::first_digits);
        a.abs_diff(b) <= 1 || a.abs_diff(b) == 89
    }

    /// From 10 to 99, or 0.
    fn first_digits(self) -> u32 {
        match self.digits.checked_ilog10() {
            None => 0,
            Some(0) => self.digits as u32 * 10,
            Some(places) => (self.digits / 10_u128.pow(places - 1)) as u32,
        }
    }
}

/// The numbers that `written` may stand for. `1.234` is one number in English and another in
/// German.
pub fn readings(written: &str, points: Points) -> Vec<Numeral> {
    let digits = written.replace([' ', '\'', '’'], "");
    if !digits
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b".,".contains(&byte))
    {
        return Vec::new();
    }
    let mut found: Vec<Numeral> = points
        .iter()
        .filter_map(|point| read(&digits, *point))
        .collect();
    if found.is_empty() {
        found = EITHER
            .iter()
            .filter_map(|point| read(&digits, *point))
            .collect();
    }
    found.dedup();
    // Unless the text shows that it has decimal commas, a comma before three digits groups them.
    if digits.contains(',') {
        found.truncate(1);
    }
    found
}

fn read(digits: &str, point: char) -> Option<Numeral> {
    let grouping = if point == '.' { ',' } else { '.' };
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let is_grouped = match whole.split(grouping).collect::<Vec<_>>()[..] {
        // India groups by two, except for the last three digits.
        [first, ref middle @ .., last] => {
            let is_group = |group: &&str| group.len() == 3 || group.len() == 2 && grouping == ',';
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(is_group)
                && last.len() == 3
        }
        _ => !whole.is_empty(),
    };
    let whole = whole.replace(grouping, "");
    if !is_grouped || whole.len() > MOST_DIGITS || fraction.len() > 20 {
        return None;
    }
    Some(Numeral {
        digits: (whole + fraction).parse().ok()?,
        exponent: -(fraction.len() as i32),
    })
}

/// A numeral that can be read in one way only tells how to read the others. Failing that, English
/// has a point.
pub fn decimal_points<'a>(text: &str, words: impl Iterator<Item = &'a str>) -> Points {
    let mut has_point = false;
    let mut has_comma = false;
    for word in words {
        // A number such as 3.1 may be that of a section, in any language.
        let has_fraction = word
            .rsplit_once(['.', ','])
            .is_some_and(|(_, digits)| digits.len() > 1);
        if has_fraction && !word.contains(char::is_alphabetic) {
            let [as_point, as_comma] = ['.', ','].map(|point| read(word, point).is_some());
            has_point |= as_point && !as_comma;
            has_comma |= as_comma && !as_point;
        }
    }
    let is_english = text.contains("the ") || text.contains("The ");
    match (has_point, has_comma) {
        (point, false) if point || is_english => &['.'],
        (false, true) if !is_english => &[','],
        _ => EITHER,
    }
}
