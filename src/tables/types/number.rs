//! Reads a cell as a number, in the ways that people write one. The cell alone may not tell which
//! mark is its point.

use crate::text::{numbers::are_digits, numerals::MOST_DIGITS};

const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₪฿₫₴₦₱";
const CURRENCY_NAMES: &str = "USD EUR GBP CHF JPY CNY INR CAD AUD NZD SEK NOK DKK PLN CZK HUF RON BRL MXN ZAR SGD HKD \
    KRW TRY RUB MYR RM Rs Rs. kr kr. zł Kč Ft Fr. R$ US$ A$ C$ NZ$ HK$ S$ 円 元";
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
const GROUP_SPACES: [char; 6] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'];

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Mark {
    Point,
    Comma,
}

#[derive(Debug)]
pub struct Number<'a> {
    /// By `Mark`. At least one is there.
    pub values: [Option<f64>; 2],
    /// Empty if it names none.
    pub currency: &'a str,
    pub is_percent: bool,
    /// It has leading zeros or too many digits, so reading it as a number would change it.
    pub is_code: bool,
}

impl Number<'_> {
    /// Whether the two marks give different numbers, as for `1,500`.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self.values, [Some(a), Some(b)] if a != b)
    }
}

/// None if `text` is no number under either mark.
pub fn read(text: &str) -> Option<Number<'_>> {
    if let Some(values) = plain_values(text) {
        return Some(Number {
            values,
            currency: "",
            is_percent: false,
            is_code: false,
        });
    }
    if text.len() > 64 {
        return None;
    }
    let start = text.bytes().position(|byte| byte.is_ascii_digit())?;
    let end = text.bytes().rposition(|byte| byte.is_ascii_digit())? + 1;
    // No currency has a longer name.
    if text.as_bytes()[..start]
        .iter()
        .filter(|byte| byte.is_ascii_alphabetic())
        .count()
        > 3
    {
        return None;
    }
    let is_fraction = text[..start]
        .strip_suffix('.')
        .is_some_and(|before| !before.ends_with(char::is_alphabetic));
    let start = start - usize::from(is_fraction);
    let mut number = Number {
        values: [None; 2],
        currency: "",
        is_percent: false,
        is_code: false,
    };
    let is_negative = read_surroundings(&text[..start], &text[end..], &mut number)?;
    let (digits, exponent) = split_exponent(&text[start..end])?;
    let is_long = digits.len() > MOST_DIGITS || text.starts_with('+') && digits.len() > 8;
    number.is_code = start + digits.len() == text.len()
        && are_digits(digits)
        && (is_long || start == 0 && digits.len() > 1 && digits.starts_with('0'));
    let exponent = exponent - if number.is_percent { 2 } else { 0 };
    for (value, (point, group)) in number.values.iter_mut().zip([('.', ','), (',', '.')]) {
        *value = value_of(digits, point, group, exponent)
            .map(|value| if is_negative { 0.0 - value } else { value });
    }
    number.values.iter().any(Option::is_some).then_some(number)
}

/// Whether it is a number with one short word or sign after it, such as `3 kg` or `10.00 CR`.
pub fn has_unit(text: &str) -> bool {
    if text.len() > 32 {
        return false;
    }
    let number = text.trim_end_matches(|last: char| !last.is_ascii_digit());
    let unit = text[number.len()..].trim_start();
    !unit.is_empty() && !unit.contains(' ') && read(number).is_some()
}

/// A quick way for most numbers, such as `-12.50` and `7`. None for any that needs more thought.
fn plain_values(text: &str) -> Option<[Option<f64>; 2]> {
    let (sign, digits) = match text.as_bytes() {
        [b'-', digits @ ..] => (-1.0, digits),
        digits => (1.0, digits),
    };
    let (whole, decimals, scale) = match digits {
        [whole @ .., b'.', _, _] => (whole, &digits[whole.len() + 1..], 100.0),
        whole => (whole, &[][..], 1.0),
    };
    if !matches!(whole, [b'1'..=b'9', ..]) || whole.len() > 12 {
        return None;
    }
    let mut units = 0_u64;
    for part in [whole, decimals] {
        for digit in part {
            units = 10 * units + u64::from(digit.is_ascii_digit().then(|| digit - b'0')?);
        }
    }
    let value = Some(sign * units as f64 / scale);
    let if_whole = if decimals.is_empty() { value } else { None };
    Some([value, if_whole])
}

/// Notes the currency and the percent sign around a number's digits, and says whether it is
/// negative. None if anything else stands there.
fn read_surroundings<'a>(
    mut before: &'a str,
    mut after: &'a str,
    number: &mut Number<'a>,
) -> Option<bool> {
    if before.is_empty() && after.is_empty() {
        return Some(false);
    }
    let mut minus_signs = 0;
    if before.contains('(') && after.contains(')') {
        minus_signs += 1;
        before = before.trim_matches(['(', ' ']);
        after = after.trim_matches([')', ' ']);
    }
    for side in [before, after] {
        let side = side.trim();
        let unsigned = side
            .strip_prefix(MINUS_SIGNS)
            .or(side.strip_suffix(MINUS_SIGNS));
        minus_signs += usize::from(unsigned.is_some());
        match unsigned.unwrap_or(side).trim() {
            "" => {}
            "%" if !number.is_percent => number.is_percent = true,
            "+" if !after.contains('+') => {}
            unit if is_currency(unit) && number.currency.is_empty() => number.currency = unit,
            _ => return None,
        }
    }
    // A dash after a year leaves a span open, and is no minus.
    let is_open_span = after.trim() == "–";
    (minus_signs <= 1 && !is_open_span).then_some(minus_signs == 1)
}

/// Whether it is a sign such as `€`, or a name such as `EUR`.
pub fn is_currency(unit: &str) -> bool {
    unit.len() <= 4
        && (unit.chars().count() == 1 && CURRENCY_SIGNS.contains(unit)
            || CURRENCY_NAMES.split(' ').any(|name| name == unit))
}

/// An exponent needs a sign or a point before it, since `12E3` is more often a code.
fn split_exponent(text: &str) -> Option<(&str, i32)> {
    let Some(at) = text.bytes().position(|byte| byte | 32 == b'e') else {
        return Some((text, 0));
    };
    let (digits, exponent) = (&text[..at], &text[at + 1..]);
    if !exponent.starts_with(['+', '-']) && !digits.contains(['.', ',']) {
        return None;
    }
    Some((digits, exponent.parse::<i16>().ok()?.into()))
}

/// `digits` times ten to the power of `exponent`. None if its groups are not those of a number.
fn value_of(digits: &str, point: char, group: char, mut exponent: i32) -> Option<f64> {
    let mut mantissa = 0_u128;
    let mut is_fraction = false;
    let mut separator = None;
    let mut in_group = 0;
    for character in digits.chars() {
        if let Some(digit) = character.to_digit(10) {
            mantissa = mantissa.checked_mul(10)?.checked_add(digit.into())?;
            in_group += 1;
            exponent -= i32::from(is_fraction);
        } else if is_fraction {
            return None;
        } else if character == point && (separator.is_none() || in_group == 3) {
            is_fraction = true;
        } else if character == group || GROUP_SPACES.contains(&character) {
            let is_group = match separator.replace(character) {
                None => (1..=3).contains(&in_group) && !digits.starts_with('0'),
                // India groups by two, except for the last three digits.
                Some(earlier) => {
                    earlier == character && (in_group == 3 || in_group == 2 && character == ',')
                }
            };
            if !is_group {
                return None;
            }
            in_group = 0;
        } else {
            return None;
        }
    }
    if separator.is_some() && !is_fraction && in_group != 3 {
        return None;
    }
    // Both are exact as floats here, so their quotient is the nearest float to the number.
    if mantissa < 1 << 53 && (-18..=0).contains(&exponent) {
        return Some(mantissa as u64 as f64 / 10_u64.pow(exponent.unsigned_abs()) as f64);
    }
    format!("{mantissa}e{exponent}")
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        sample::select,
        test_runner::{Config, RngSeed},
    };

    use super::*;

    #[test]
    fn each_spelling_has_its_value_under_each_mark() {
        for (text, values) in [
            ("1,234.50", [Some(1234.5), None]),
            ("1.234,50 €", [None, Some(1234.5)]),
            ("1'234.5", [Some(1234.5), None]),
            ("12,34,567", [Some(1234567.0), None]),
            ("1,500", [Some(1500.0), Some(1.5)]),
            ("0,500", [None, Some(0.5)]),
            ("($5.00)", [Some(-5.0), None]),
            ("$(5.00)", [Some(-5.0), None]),
            ("5.00-", [Some(-5.0), None]),
            ("EUR −5", [Some(-5.0); 2]),
            ("7.5%", [Some(0.075), None]),
            (".5", [Some(0.5), None]),
            ("Rs.50", [Some(50.0); 2]),
            ("1.5e-3", [Some(0.0015), None]),
        ] {
            assert_eq!(
                read(text).map(|number| number.values),
                Some(values),
                "{text}"
            );
        }
        for text in [
            "1-0", "1,23,4", "12E3", "5 kg", "--5", "(-5)", "1.2.3", "12:30", "10 20", "5.00 CR",
            "1999–", "50+", "(5",
        ] {
            assert!(read(text).is_none(), "{text}");
        }
        for (text, is_code) in [
            ("007", true),
            ("4000123412341234", true),
            ("+4917112345", true),
            ("0", false),
            ("0012.50", false),
        ] {
            assert_eq!(read(text).unwrap().is_code, is_code, "{text}");
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_amount_in_any_style_is_read_to_the_cent(
            cents in 1..10_u64.pow(13),
            (group, point) in select(vec![("", '.'), (",", '.'), ("'", '.'), ("", ','), (".", ','), (" ", ','), ("\u{A0}", ',')]),
            (frame, sign) in select(vec![("#", ""), ("$#", ""), ("# €", ""), ("-#", "-"), ("(#)", "-"), ("#-", "-"), ("−£#", "-")]),
        ) {
            let whole = (cents / 100).to_string();
            let groups: Vec<&str> = whole.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()).collect();
            let text = frame.replace('#', &format!("{}{point}{:02}", groups.join(group), cents % 100));
            let mut expected = [None; 2];
            expected[usize::from(point == ',')] = format!("{sign}{whole}.{:02}", cents % 100).parse().ok();
            prop_assert_eq!(read(&text).unwrap().values, expected, "{}", text);
        }

        #[test]
        fn a_number_is_finite_and_has_no_letter_but_its_currency(text in "[-0-9.,() $%eE+a€−]{0,12}") {
            if let Some(number) = read(&text) {
                prop_assert!(number.values.iter().flatten().all(|value| value.is_finite()) && !text.contains('a'));
            }
        }
    }
}
