//! A number as a spreadsheet shows it. Dates are the exception: they are always written as `2026-03-04`,
//! since how a sheet shows them depends on the reader's country.

use calamine::{ExcelDateTime, ExcelDateTimeType};
use ssfmt::FormatOptions;

#[derive(Default)]
pub enum NumberFormat {
    #[default]
    General,
    Date {
        is_1904: bool,
    },
    Duration,
    Pattern(ssfmt::NumberFormat),
}

impl NumberFormat {
    pub fn new(code: &str, is_1904: bool) -> Self {
        match ssfmt::NumberFormat::parse(code) {
            _ if code.eq_ignore_ascii_case("general") || code == "@" || code.is_empty() => Self::General,
            Ok(format) if format.sections().iter().any(|section| section.metadata.has_elapsed_time) => Self::Duration,
            Ok(format) if format.is_date_format() => Self::Date { is_1904 },
            Ok(format) => Self::Pattern(format),
            Err(_) => Self::General,
        }
    }

    /// A format that the file gives only by its number. The sign of a built-in currency is the reader's, so it has none.
    pub fn built_in(id: u32, is_1904: bool) -> Self {
        let code = match id {
            27..=36 | 50..=58 => "yyyy-mm-dd",
            5 | 6 | 41 | 42 => "#,##0;(#,##0)",
            7 | 8 | 43 | 44 => "#,##0.00;(#,##0.00)",
            _ => ssfmt::format_code_from_id(id).unwrap_or_default(),
        };
        Self::new(code, is_1904)
    }

    pub fn is_moment(&self) -> bool {
        matches!(self, Self::Date { .. } | Self::Duration)
    }

    pub fn show(&self, number: f64) -> String {
        const LAST_DAY: f64 = 2_958_466.0;
        // A spreadsheet rounds 1.005 up, though the nearest float lies just below it.
        let nudged = if number.fract() == 0.0 { number } else { number * (1.0 + 2.0 * f64::EPSILON) };
        match self {
            Self::Pattern(format) if let Ok(shown) = format.try_format(nudged, &FormatOptions::default()) => {
                shown.split_whitespace().collect::<Vec<_>>().join(" ")
            }
            Self::Date { is_1904 } if (1.0..LAST_DAY).contains(&number) => date(number, *is_1904),
            Self::Date { .. } | Self::Duration if number.abs() < LAST_DAY => duration(number),
            // A spreadsheet shows 15 digits, which hides the rounding errors in sums.
            _ if number.fract() != 0.0 => format!("{number:.14e}").parse().unwrap_or(number).to_string(),
            _ => number.to_string(),
        }
    }
}

fn duration(days: f64) -> String {
    let seconds = (days * 86_400.0).round() as i64;
    let sign = if seconds < 0 { "-" } else { "" };
    let seconds = seconds.unsigned_abs();
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn date(serial: f64, is_1904: bool) -> String {
    match ExcelDateTime::new(serial, ExcelDateTimeType::DateTime, is_1904).to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
