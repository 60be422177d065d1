//! Writes runs of text, with the looks that change their meaning: `10^6`, `x_i` and `~~struck~~`.

use crate::readers::model::{Shift, Text};

/// Raised, these say the same as they do on the line.
const PLAIN_WHEN_RAISED: [&str; 14] = [
    "st", "nd", "rd", "th", "er", "re", "e", "ème", "º", "ª", "®", "™", "©", "*",
];

/// The runs as one string.
pub fn inline(text: &Text) -> String {
    let mut written = String::with_capacity(text.as_str().len());
    let mut runs = text.runs().peekable();
    let mut is_struck = false;
    while let Some((run, look)) = runs.next() {
        let core = run.trim();
        let (before, after) = run.split_at(run.len() - run.trim_start().len());
        let after = &after[core.len()..];
        let next = runs.peek();

        written += before;
        if look.is_struck && !is_struck && !core.is_empty() {
            written += "~~";
            is_struck = true;
        }
        let runs_on = after.is_empty()
            && next.is_some_and(|(next, _)| next.starts_with(char::is_alphanumeric));
        let mark = mark_for(look.shift, core, &written);
        let is_one_word = core
            .trim_start_matches(['-', '−', '+'])
            .chars()
            .all(char::is_alphanumeric);
        match mark {
            Some(mark) if is_one_word && !runs_on => written.extend([mark, core]),
            Some(mark) => written.extend([mark, "(", core, ")"]),
            None => written += core,
        }
        if is_struck && next.is_none_or(|(_, look)| !look.is_struck) {
            written += "~~";
            is_struck = false;
        }
        written += after;
    }
    written
}

/// A part of a formula, in brackets unless it is one number or one letter.
pub fn operand(part: &str) -> String {
    let part = part.trim();
    let is_single = part.chars().count() == 1 || part.bytes().all(|byte| byte.is_ascii_digit());
    if is_single {
        part.to_owned()
    } else {
        format!("({part})")
    }
}

/// None where the shift changes nothing: `1st`, a mark in brackets, and `H2O`.
fn mark_for(shift: Shift, core: &str, before: &str) -> Option<&'static str> {
    let is_digits = core.bytes().all(|byte| byte.is_ascii_digit());
    let is_ordinal = PLAIN_WHEN_RAISED.contains(&core)
        && (!core.is_ascii() || !before.ends_with(char::is_alphabetic));
    match shift {
        _ if !core.contains(char::is_alphanumeric) => None,
        Shift::Raised if !is_ordinal && !core.starts_with('[') => Some("^"),
        Shift::Lowered if !(is_digits && before.ends_with(char::is_alphabetic)) => Some("_"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::readers::model::Look;

    fn written(runs: &[(&str, Shift, bool)]) -> String {
        let mut text = Text::default();
        for &(run, shift, is_struck) in runs.iter() {
            text.push(
                run,
                Look {
                    shift,
                    is_struck,
                    ..Look::default()
                },
            );
        }
        inline(&text)
    }

    #[test]
    fn a_shift_is_marked_only_where_it_changes_the_meaning() {
        for (base, shifted, shift, next, expected) in [
            ("10", "-3 ", Shift::Raised, "l", "10^-3 l"),
            ("2", "n+1", Shift::Raised, "", "2^(n+1)"),
            ("10", "2", Shift::Raised, "5", "10^(2)5"),
            ("1", "st", Shift::Raised, "", "1st"),
            ("H", "2", Shift::Lowered, "O", "H2O"),
            ("101", "2", Shift::Lowered, "", "101_2"),
        ] {
            assert_eq!(
                written(&[
                    (base, Shift::None, false),
                    (shifted, shift, false),
                    (next, Shift::None, false)
                ]),
                expected
            );
        }
    }

    #[test]
    fn struck_runs_share_one_pair_of_marks() {
        assert_eq!(
            written(&[
                (" 10", Shift::None, true),
                ("6 ", Shift::Raised, true),
                ("5", Shift::None, false)
            ]),
            " ~~10^6~~ 5"
        );
    }
}
