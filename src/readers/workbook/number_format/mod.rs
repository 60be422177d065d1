//! A number as a spreadsheet shows it. Dates are the exception: they are always written as
//! `2026-03-04`, since how a sheet shows them depends on the reader's country.

mod code;
mod digits;

use calamine::{ExcelDateTime, ExcelDateTimeType};
use code::{Section, Token};

const LAST_DAY: f64 = 2_958_466.0;
/// Excel allows no longer code.
const LONGEST_CODE: usize = 255;

#[derive(Default)]
pub enum NumberFormat {
    #[default]
    General,
    /// `places` are those that it shows of a second.
    Date {
        is_1904: bool,
        places: usize,
    },
    Duration {
        places: usize,
    },
    /// Never empty.
    Pattern(Vec<Section>),
}

impl NumberFormat {
    pub fn new(code: &str, is_1904: bool) -> Self {
        if code.is_empty() || code.chars().count() > LONGEST_CODE {
            return Self::General;
        }
        let mut sections = code::sections(code);
        // The fourth section is for text, and so is a last one with an `@`.
        sections.truncate(3);
        sections.pop_if(|last| {
            last.has(&Token::CellText) && !last.has_digits() && !last.has_date && !last.has_time
        });
        let Some(first) = sections.first() else {
            return Self::General;
        };

        let after_point = first
            .tokens
            .iter()
            .skip_while(|token| **token != Token::Point)
            .skip(1);
        let places = after_point
            .take_while(|token| **token == Token::Digit('0'))
            .count()
            .min(3);
        // Beside digits, a letter is a unit that nobody put in quotation marks.
        let digits = first
            .tokens
            .iter()
            .filter(|token| matches!(token, Token::Digit(_)))
            .count();
        let has_own_digits = digits > places || first.has(&Token::General);
        if first.is_elapsed {
            Self::Duration { places }
        } else if (first.has_date || first.has_time) && !has_own_digits {
            Self::Date { is_1904, places }
        } else {
            Self::Pattern(sections)
        }
    }

    /// A format that the file gives only by its number. The sign of a built-in currency is the
    /// reader's, so it has none.
    pub fn built_in(id: u32, is_1904: bool) -> Self {
        let code = match id {
            1 => "0",
            2 => "0.00",
            3 => "#,##0",
            4 => "#,##0.00",
            5 | 6 | 37 | 38 | 41 | 42 => "#,##0;(#,##0)",
            7 | 8 | 39 | 40 | 43 | 44 => "#,##0.00;(#,##0.00)",
            9 => "0%",
            10 => "0.00%",
            11 => "0.00E+00",
            12 => "# ?/?",
            13 => "# ??/??",
            14..=22 | 27..=36 | 45 | 50..=58 => "yyyy-mm-dd",
            46 => "[h]:mm:ss",
            47 => "mm:ss.0",
            48 => "##0.0E+0",
            _ => "",
        };
        Self::new(code, is_1904)
    }

    /// Whether it shows a date, a time or a duration.
    pub fn is_moment(&self) -> bool {
        matches!(self, Self::Date { .. } | Self::Duration { .. })
    }

    /// The number as a cell with this format shows it.
    pub fn show(&self, number: f64) -> String {
        match *self {
            Self::Pattern(ref sections) if number.is_finite() => in_pattern(sections, number)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
            Self::Date { is_1904, places } if (1.0..LAST_DAY).contains(&number) => {
                date(number, is_1904, places)
            }
            Self::Date { places, .. } | Self::Duration { places } if number.abs() < LAST_DAY => {
                duration(number, places)
            }
            _ => digits::general(number),
        }
    }
}

/// Without conditions, the sections are for positive numbers, negative ones and zero.
fn in_pattern(sections: &[Section], number: f64) -> String {
    let has_conditions = sections.iter().any(|section| section.condition.is_some());
    let index = match sections.len() {
        _ if has_conditions => {
            // The second of three sections is for negative numbers, unless it says otherwise.
            let is_for_negatives =
                |index: usize| index == 1 && sections.len() == 3 && sections[1].condition.is_none();
            (0..sections.len()).find(|index| {
                sections[*index].applies_to(number) && (number < 0.0 || !is_for_negatives(*index))
            })
        }
        2.. if number < 0.0 => Some(1),
        3.. if number == 0.0 => Some(2),
        _ => Some(0),
    };
    let Some(index) = index else {
        return digits::general(number);
    };
    let section = &sections[index];
    if section.has_date && !section.has_digits() && !section.has(&Token::General) {
        return digits::general(number);
    }
    let written = digits::write(section, number.abs());
    let is_shown = written.contains(|digit| ('1'..='9').contains(&digit))
        && (section.has_digits() || section.has(&Token::General));
    let is_own_sign = |token: &Token| matches!(token, Token::Text(text) if marks_negative(text));
    let is_for_negatives = index > 0
        || section.condition.is_some()
            && !section.applies_to(f64::MAX)
            && !section.applies_to(f64::MIN_POSITIVE);
    let shows_sign = is_for_negatives && section.tokens.iter().any(is_own_sign);
    if number < 0.0 && is_shown && !shows_sign {
        format!("-{}", written.trim_start())
    } else {
        written
    }
}

/// Whether `text` has a sign of a negative number. A format may show that by a colour alone, which
/// text cannot.
pub fn marks_negative(text: &str) -> bool {
    text.contains(['-', '−', '–', '(', '▲', '△', '▼', '<'])
        || text.contains("CR")
        || text.contains("DR")
}

fn duration(days: f64, places: usize) -> String {
    let unit = 10_u64.pow(places as u32);
    let parts = (days.abs() * 86_400.0 * unit as f64).round() as u64;
    let seconds = parts / unit;
    let sign = if days < 0.0 && parts > 0 { "-" } else { "" };
    let fraction = if places > 0 {
        format!(".{:0places$}", parts % unit)
    } else {
        String::new()
    };
    format!(
        "{sign}{:02}:{:02}:{:02}{fraction}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

fn date(serial: f64, is_1904: bool, places: usize) -> String {
    match ExcelDateTime::new(serial, ExcelDateTimeType::DateTime, is_1904).to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) if places == 0 => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, milliseconds) => {
            let fraction = format!(".{milliseconds:03}");
            let fraction = if places > 0 { &fraction[..=places] } else { "" };
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_shown_as_its_format_says() {
        let scaled = r#"[>=1000000]0.0,,"M";[>=1000]0.0,"K";0"#;
        for (code, number, shown) in [
            ("#,##0.00", 1234567.005, "1,234,567.01"),
            (
                r#"_-* #,##0.00\ _l_e_i_-;\-* #,##0.00\ _l_e_i_-;_-* "-"??\ _l_e_i_-;_-@_-"#,
                1234.5,
                "1,234.50",
            ),
            (r#"#,##0,,"M""#, 2_700_000.0, "3M"),
            (scaled, -500.0, "-500"),
            (scaled, 2750.0, "2.8K"),
            ("#,##0;(#,##0)", -500.0, "(500)"),
            ("0.00;[Red]0.00", -5.0, "-5.00"),
            (r#"0;-0;"nil""#, 0.0, "nil"),
            ("[$€-407] #,##0.00", -7.5, "-€ 7.50"),
            ("0.0%", 0.1255, "12.6%"),
            ("00000", 501.0, "00501"),
            (r#"\(000\) 000\-0000"#, 5551234567.0, "(555) 123-4567"),
            ("#.##", 0.5, ".5"),
            ("0.00E+00", 0.000_099_99, "1.00E-04"),
            ("##0.0E+0", 12345.0, "12.3E+3"),
            ("# ?/?", 2.75, "2 3/4"),
            ("# ?/16", 0.5, "8/16"),
            (r#"General" kg""#, 1.5, "1.5 kg"),
            ("mm:ss.00", 83.45 / 86400.0, "00:01:23.45"),
            ("[h]:mm", 1.5, "36:00:00"),
            ("aaa", 46023.0, "2026-01-01"),
            ("dd.mm.yyyy;@", 46023.0, "2026-01-01"),
        ] {
            assert_eq!(NumberFormat::new(code, false).show(number), shown, "{code}");
        }
    }
}
