//! Quick tests of whether a text is a number. They differ by what a wrong guess would cost, so each
//! says what it takes. `numerals` gives the value.

use super::numerals::MOST_DIGITS;

/// Four digits from 1900 to 2099.
pub fn is_year(term: &str) -> bool {
    term.len() == 4
        && term
            .parse()
            .is_ok_and(|year: u32| (1900..2100).contains(&year))
}

/// Whether `text` is one number, perhaps with its sign, its currency, or a mark such as `CR`. A
/// date is none.
pub fn is_amount(text: &str) -> bool {
    let number = text.trim_matches(|sign: char| !sign.is_ascii_digit());
    let is_date = number.len() >= 8 && number.matches('.').count() == 2 && !number.contains(',');
    !number.is_empty()
        && number
            .chars()
            .all(|sign| sign.is_ascii_digit() || ".,'’".contains(sign) || sign.is_whitespace())
        && !is_date
        && text.matches(char::is_alphabetic).count()
            <= if number.contains(['.', ',']) { 3 } else { 0 }
}

/// Whether it is a number with decimals, in any usual spelling such as `4.50` or `€1.234,50`.
pub fn has_fraction(text: &str) -> bool {
    let number = text.trim_matches(|sign: char| !sign.is_alphanumeric());
    let Some((whole, fraction)) = number.rsplit_once(['.', ',']) else {
        return false;
    };
    let is_date = whole.contains('.') && number[whole.len()..].starts_with('.');
    !is_date
        && !fraction.is_empty()
        && number
            .chars()
            .all(|sign| sign.is_ascii_digit() || "., '".contains(sign))
}

/// Whether a spreadsheet would give it back unchanged as a number: not `007`, and not an id of 16
/// digits.
pub fn is_plain(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    are_digits(whole)
        && are_digits(fraction)
        && (whole == "0" || !whole.starts_with('0'))
        && unsigned.replace('.', "").len() <= MOST_DIGITS
}

/// Whether it is one or more ASCII digits, and nothing else.
pub fn are_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_test_takes_its_own_spellings() {
        // Whether it is a year, an amount, a number with a fraction, and a plain number.
        for (text, verdicts) in [
            ("2026", [true, true, false, true]),
            ("-4.50", [false, true, true, true]),
            ("€1.234,50", [false, true, true, false]),
            ("12.00 CR", [false, true, false, false]),
            ("007", [false, true, false, false]),
            ("1234567890123456", [false, true, false, false]),
            ("14.03.2026", [false, false, false, false]),
            ("Q1", [false, false, false, false]),
        ] {
            assert_eq!(
                [is_year, is_amount, has_fraction, is_plain].map(|test| test(text)),
                verdicts,
                "{text}"
            );
        }
    }
}
