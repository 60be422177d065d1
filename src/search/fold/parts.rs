//! Tells the parts of a log line that may vary, such as ids, numbers and times, from the words that
//! make it a kind of line.

use std::ops::Range;

use crate::base::fingerprint::QuickHash;

const DAYS_AND_MONTHS: &[u8; 57] = b"MonTueWedThuFriSatSunJanFebMarAprMayJunJulAugSepOctNovDec";

/// The same for lines that differ only in their `parts`.
pub struct Kind {
    pub key: QuickHash,
    pub parts: Vec<Range<usize>>,
}

/// Splits a line into its fixed words and its varying parts.
pub fn kind_of(line: &str) -> Kind {
    let bytes = line.as_bytes();
    let mut key = QuickHash::EMPTY;
    let mut parts = Vec::<Range<usize>>::new();
    let mut at = 0;
    while let Some(gap) = bytes[at..].iter().position(|byte| is_in_word(*byte)) {
        let token = at + gap..token_end(bytes, at + gap);
        at = token.end;
        let mut varies = false;
        for word in bytes[token.clone()].split(|byte| !is_in_word(*byte)) {
            let has_digit = word.iter().any(u8::is_ascii_digit);
            varies |= has_digit || is_day_or_month(word);
            let word = word.strip_prefix("−".as_bytes()).unwrap_or(word);
            if !(has_digit && word.is_ascii() || is_day_or_month(word)) {
                key = word
                    .iter()
                    .filter(|byte| !byte.is_ascii_digit())
                    .fold(key, |key, byte| key.with(*byte))
                    .with(b' ');
            }
        }
        if varies {
            let start = if is_time(&line[token.clone()]) {
                take_date(line, &mut parts, token.start)
            } else {
                token.start
            };
            parts.push(start - sign_length(line, start)..token.end);
        }
    }
    Kind {
        key: key.with(parts.len() as u64),
        parts,
    }
}

/// The word before the part that starts at `start`.
pub fn name_of(line: &str, start: usize) -> &str {
    let mut words = line[..start].rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let word = words.find(|word| !word.is_empty());
    word.filter(|word| word.len() < 30 && !word.contains(char::is_numeric))
        .unwrap_or("value")
}

/// The value of a part that is a number, perhaps with a unit as in `120ms`.
pub fn number_in(part: &str) -> Option<f64> {
    let digits = part.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let unsigned = digits.trim_start_matches(['-', '−']);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) || part.len() > digits.len() + 3
    {
        return None;
    }
    let value: f64 = unsigned.parse().ok()?;
    Some(if unsigned.len() < digits.len() {
        -value
    } else {
        value
    })
}

/// 1 if the number at `start` has a minus, and 0 if the dash before it only joins it to something
/// else.
fn sign_length(line: &str, start: usize) -> usize {
    let is_number = line.as_bytes()[start].is_ascii_digit();
    let before_dash = line[..start].strip_suffix('-');
    usize::from(
        is_number
            && before_dash.is_some_and(|rest| {
                rest.is_empty()
                    || rest.ends_with([' ', '\t', '=', ':', '(', '[', ',', ';', '"', '|'])
            }),
    )
}

/// Whether it holds hours, minutes and seconds.
pub fn is_time(part: &str) -> bool {
    let is_clock = |bytes: &[u8]| matches!(bytes, [a, b':', b, c, b':', d] if [a, b, c, d].iter().all(|byte| byte.is_ascii_digit()));
    // The address of a network card has colons too.
    part.as_bytes().windows(6).any(is_clock) && part.matches(':').count() <= 4
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn is_day_or_month(word: &[u8]) -> bool {
    word.len() == 3 && DAYS_AND_MONTHS.chunks(3).any(|name| name == word)
}

/// An address, an id or a time is one token. The port after an address is another.
fn token_end(bytes: &[u8], start: usize) -> usize {
    let mut end = start;
    loop {
        end += bytes[end..]
            .iter()
            .take_while(|byte| is_in_word(**byte))
            .count();
        let so_far = &bytes[start..end];
        let joins = match bytes.get(end..end + 2) {
            Some(&[b'.' | b'-', next]) => is_in_word(next),
            Some(&[b':', next]) => {
                next.is_ascii_hexdigit()
                    && !so_far.contains(&b'.')
                    && so_far.last().is_some_and(u8::is_ascii_hexdigit)
                    && so_far.iter().any(u8::is_ascii_digit)
            }
            Some(&[b',', next]) => next.is_ascii_digit() && so_far.contains(&b':'),
            _ => false,
        };
        if !joins {
            return end;
        }
        end += 1;
    }
}

/// Takes the date that stands before a time out of `parts`, and gives where it starts.
fn take_date(line: &str, parts: &mut Vec<Range<usize>>, mut start: usize) -> usize {
    for _ in 0..3 {
        let is_of_date = |part: &mut Range<usize>| {
            let text = &line.as_bytes()[part.clone()];
            let is_number = text.len() <= 4 && text.iter().all(u8::is_ascii_digit);
            let is_date =
                text.len() == 10 && text.iter().filter(|byte| byte.is_ascii_digit()).count() == 8;
            matches!(&line[part.end..start], " " | "  " | "/")
                && (is_number || is_date || is_day_or_month(text))
        };
        let Some(part) = parts.pop_if(is_of_date) else {
            break;
        };
        start = part.start;
    }
    start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_an_id_and_a_time_are_each_one_part() {
        let line = "Dec  9 06:55:46 sshd[242]: job_14_02 from 10.0.0.9:8080 at 2015-10-18 18:01:47,978 code:7";
        let parts: Vec<&str> = kind_of(line)
            .parts
            .into_iter()
            .map(|part| &line[part])
            .collect();
        assert_eq!(
            parts,
            [
                "Dec  9 06:55:46",
                "242",
                "job_14_02",
                "10.0.0.9",
                "8080",
                "2015-10-18 18:01:47,978",
                "7"
            ]
        );
    }
}
