//! The figures of a text, in a form that is the same in every script and with every grouping.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

/// Digits, with what may group them or part their decimals. A plain space only groups.
static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\d+(?:[.,'’٫٬，．\u{A0}\u{2009}\u{202F}]\d+| \d{3})*").expect("a valid pattern")
});

struct Figure {
    value: String,
    /// The value of each run of its digits, if it has several.
    runs: Vec<String>,
    /// Those runs may be figures of their own, as in a date or a list.
    may_be_several: bool,
}

pub fn values(text: &str) -> BTreeSet<String> {
    figures(text).map(|figure| figure.value).collect()
}

/// Whether `answer` has each figure of `source`. It may have more.
pub fn survive(source: &str, answer: &str) -> bool {
    // Most answers have the same figures, in the same order and spelling.
    if written_in(source).eq(written_in(answer)) {
        return true;
    }
    let wanted = values(source);
    let mut present = BTreeSet::new();
    for figure in figures(answer) {
        // Another language may write 10:30 as 10.30.
        if figure.may_be_several || figure.runs.iter().all(|run| wanted.contains(run)) {
            present.extend(figure.runs);
        }
        present.insert(figure.value);
    }
    figures(source).all(|figure| {
        present.contains(&figure.value)
            || figure.may_be_several && figure.runs.iter().all(|run| present.contains(run))
    })
}

fn figures(text: &str) -> impl Iterator<Item = Figure> {
    written_in(text).map(Figure::of)
}

fn written_in(text: &str) -> impl Iterator<Item = &str> {
    FIGURE.find_iter(text).map(|found| found.as_str())
}

impl Figure {
    fn of(written: &str) -> Self {
        if written.bytes().all(|byte| byte.is_ascii_digit()) {
            return Self {
                value: without_zeros(written),
                runs: Vec::new(),
                may_be_several: false,
            };
        }
        let runs: Vec<String> = written
            .split(|sign: char| !sign.is_numeric())
            .map(|run| run.chars().map(ascii_digit).collect())
            .collect();
        // In India, groups of two come before the last group of three.
        let grouped = match runs.iter().skip(1).rposition(|run| run.len() == 3) {
            Some(last)
                if runs[0] != "0"
                    && runs[1..=last].iter().all(|run| matches!(run.len(), 2 | 3)) =>
            {
                last + 2
            }
            _ => 1,
        };
        let mut value = without_zeros(&runs[..grouped].concat());
        match &runs[grouped..] {
            [decimals] if decimals.trim_end_matches('0').is_empty() => {}
            [decimals] => value += &format!(".{}", decimals.trim_end_matches('0')),
            others => value.extend(others.iter().map(|run| format!(".{run}"))),
        }
        Self {
            value,
            may_be_several: runs.len() > grouped + 1 || written.contains(' '),
            runs: runs.iter().map(|run| without_zeros(run)).collect(),
        }
    }
}

fn without_zeros(digits: &str) -> String {
    match digits.trim_start_matches('0') {
        "" => "0".to_owned(),
        rest => rest.to_owned(),
    }
}

/// In Unicode, each script's digits stand in a row that starts with its zero.
fn ascii_digit(digit: char) -> char {
    let before = (0..u32::from(digit)).rev().map_while(char::from_u32);
    let value = before.take_while(|earlier| earlier.is_numeric()).count() % 10;
    char::from(b'0' + value as u8)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_figure_survives_in_any_spelling_of_its_value() {
        for (source, answer, survives) in [
            ("1,234.50", "1 234,5", true),
            ("100,000 or 12 000", "1,00,000 ou 12000", true),
            ("40 and 7", "٤٠ و ७", true),
            ("03/04/2026 at 10:30", "4.3.2026 um 10.30", true),
            ("in March", "3月", true),
            ("2.5", "25", false),
            ("0.125", "125", false),
            ("5", "0.5", false),
            ("250", "1,250", false),
            ("1.2.3", "1.2.4", false),
        ] {
            assert_eq!(
                super::survive(source, answer),
                survives,
                "{source}: {answer}"
            );
        }
    }
}
