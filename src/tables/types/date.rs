//! Reads a cell as a date, with or without a time. The cell alone may not tell whether its day or
//! its month is first.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use crate::text::{dates, numbers::are_digits};

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi-u) (?: ,?\ +(?:at\ )? | [T:] )
        (?<hour>\d{1,2}) : (?<minute>[0-5]\d) (?: : (?<second>[0-5]\d (?:\.\d+)?) )?
        \ ? (?<half>[AP]M)? \ ? (?: Z | UTC | (?<zone>[-+]\d\d) :? (?<zone_minutes>\d\d) )? $";
    Regex::new(pattern).expect("a valid pattern")
});

/// Which comes first in a date such as 03/04/2026.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

pub struct Moment {
    /// By `Order`. At least one is there.
    pub days: [Option<Date>; 2],
    /// As ISO 8601 writes it, after a space. It is empty for a day alone.
    time: String,
}

impl Moment {
    /// Whether the two orders give different days.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self.days, [Some(a), Some(b)] if a != b)
    }

    /// As ISO text. None if it is no date in this order.
    pub fn iso(&self, order: Order) -> Option<String> {
        Some(format!("{}{}", self.days[order as usize]?, self.time))
    }
}

/// None if `text` is no date in either order.
pub fn read(text: &str) -> Option<Moment> {
    if let Some(day) = plain_day(text) {
        return Some(Moment {
            days: [Some(day); 2],
            time: String::new(),
        });
    }
    if !(6..=48).contains(&text.len()) || !has_two_numbers(text) {
        return None;
    }
    let (day, time) = if text.contains(':') {
        split_time(text)?
    } else {
        (text, String::new())
    };
    let days = days_of(day)?;
    days.iter()
        .any(Option::is_some)
        .then_some(Moment { days, time })
}

/// A quick way for a day that is written as ISO does, as most are.
pub fn plain_day(text: &str) -> Option<Date> {
    let &[a, b, c, d, b'-', e, f, b'-', g, h] = text.as_bytes() else {
        return None;
    };
    let pair = |tens: u8, ones: u8| {
        (tens.is_ascii_digit() && ones.is_ascii_digit())
            .then(|| (10 * (tens - b'0') + (ones - b'0')) as i8)
    };
    let year = 100 * i16::from(pair(a, b)?) + i16::from(pair(c, d)?);
    Date::new(year, pair(e, f)?, pair(g, h)?).ok()
}

/// A date has at least a day and a year.
fn has_two_numbers(text: &str) -> bool {
    let mut numbers = 0;
    let mut is_in_number = false;
    for byte in text.bytes() {
        numbers += usize::from(byte.is_ascii_digit() && !is_in_number);
        is_in_number = byte.is_ascii_digit();
    }
    numbers > 1
}

fn split_time(text: &str) -> Option<(&str, String)> {
    let found = TIME.captures(text)?;
    let part = |name: &str| found.name(name).map(|part| part.as_str());
    let hour = match (found["hour"].parse::<u8>().ok()?, part("half")) {
        (hour @ 0..24, None) => hour,
        (hour @ 1..=12, Some(half)) => {
            hour % 12 + if half.starts_with(['P', 'p']) { 12 } else { 0 }
        }
        _ => return None,
    };
    let mut time = format!(
        " {hour:02}:{}:{}",
        &found["minute"],
        part("second").unwrap_or("00")
    );
    if let Some((hours, minutes)) = part("zone").zip(part("zone_minutes")) {
        time += &format!("{hours}:{minutes}");
    }
    Some((&text[..found.get_match().start()], time))
}

/// By `Order`.
fn days_of(text: &str) -> Option<[Option<Date>; 2]> {
    if !text.is_ascii() && text.contains(['年', '년']) {
        return Some([dates::whole(text).first().copied(); 2]);
    }
    let mut parts = text
        .split(['-', '/', '.', ' ', ','])
        .filter(|part| !part.is_empty());
    let (first, second, third) = (parts.next()?, parts.next()?, parts.next()?);
    if parts.next().is_some() || !are_digits(third) {
        return None;
    }
    let days = match (first.len(), are_digits(first), are_digits(second)) {
        (4, true, true) if !text.contains([' ', ',']) => {
            [day(first, second.parse().ok(), third); 2]
        }
        (_, true, true) if !text.contains(',') && text.contains(['-', '/', '.']) => [
            day(third, second.parse().ok(), first),
            day(third, first.parse().ok(), second),
        ],
        (_, true, true) => return None,
        _ if first.starts_with(char::is_alphabetic) => {
            [day(third, dates::month_named(first), second); 2]
        }
        _ => [day(third, dates::month_named(second), first); 2],
    };
    Some(days)
}

fn day(year: &str, month: Option<i8>, day: &str) -> Option<Date> {
    let year = match (year.len(), year.parse().ok()?) {
        (4, year) => year,
        (2, year) => dates::full_year(year),
        _ => return None,
    };
    let digits = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|ending| day.strip_suffix(ending));
    Date::new(year, month?, digits.unwrap_or(day).parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_becomes_iso_text() {
        for (text, iso) in [
            ("2026-04-03", "2026-04-03"),
            ("3/4/26", "2026-04-03"),
            ("3. März 2026", "2026-03-03"),
            ("April 3rd, 2026", "2026-04-03"),
            ("2026年4月3日", "2026-04-03"),
            ("3/4/2026 12:05 AM", "2026-04-03 00:05:00"),
            ("2026-04-03T09:30:01Z", "2026-04-03 09:30:01"),
            ("03/Apr/2026:10:00:00 +0200", "2026-04-03 10:00:00+02:00"),
        ] {
            assert_eq!(
                read(text)
                    .and_then(|moment| moment.iso(Order::DayFirst))
                    .as_deref(),
                Some(iso),
                "{text}"
            );
        }
        for text in [
            "31.02.2026",
            "1.2.3",
            "10 11 12",
            "1,234.50",
            "10.1.12.14",
            "14 boxes 2026",
            "2026-04-03 25:00",
        ] {
            assert!(read(text).is_none(), "{text}");
        }
    }
}
