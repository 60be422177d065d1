//! Whether two short answers say the same: `1,234.50` and `1234.5`, or `Refund` and `refund.`.

use crate::text::{dates, numerals, numerals::Numeral};

/// Case, a final full stop, and the spelling of a number or a date do not count.
pub fn are_equal(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| {
        text.trim()
            .trim_end_matches(['.', '。'])
            .trim_end()
            .to_lowercase()
    });
    if a == b {
        return true;
    }
    if !a.contains(|letter: char| letter.is_ascii_digit()) {
        return false;
    }
    let days = dates::whole(&a);
    amount(&a).is_some_and(|value| Some(value) == amount(&b))
        || !days.is_empty() && dates::whole(&b).iter().any(|day| days.contains(day))
}

/// With whether it is negative, and whether it is a share in percent. A currency's sign does not
/// count.
fn amount(text: &str) -> Option<(Numeral, bool, bool)> {
    let is_negative = text.contains(['-', '−']) || text.starts_with('(') && text.ends_with(')');
    let digits = text
        .trim_start_matches(|sign| "+-−($€£¥ ".contains(sign))
        .trim_end_matches(|sign| ")%$€£¥ ".contains(sign));
    let value = numerals::readings(&digits.replace('\u{A0}', ""), &['.'])
        .first()?
        .trimmed();
    Some((
        value,
        is_negative && value != Numeral::whole(0),
        text.ends_with('%'),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_are_compared_by_value() {
        for (a, b) in [
            ("1,234.50", "1234.5"),
            ("$12", "12.0"),
            ("(5)", "-5"),
            ("1.234,5", "1234.5"),
            ("Refund", " refund."),
            ("14 March 2026", "2026-03-14"),
        ] {
            assert!(are_equal(a, b), "{a}");
        }
        for (a, b) in [
            ("12", "1.2"),
            ("-5", "5"),
            ("5%", "5"),
            ("1,234", "1.234"),
            ("2026-03-14", "2026-03-15"),
            ("a1", "a2"),
        ] {
            assert!(!are_equal(a, b), "{a}");
        }
    }
}
