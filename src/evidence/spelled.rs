//! Numbers in English words, such as "forty-five" and "two hundred and ten".

use std::ops::Range;

use super::units;
use crate::text::numerals::Numeral;

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth \
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";
const IMPLIED: [(&str, u64); 9] = [
    ("once", 1),
    ("single", 1),
    ("both", 2),
    ("twice", 2),
    ("pair", 2),
    ("couple", 2),
    ("dozen", 12),
    ("hundred", 100),
    ("thousand", 1000),
];

pub struct Spelled {
    pub bytes: Range<usize>,
    pub numeral: Numeral,
    /// The words may well mean no number, as in "no one" and "first". They can verify a figure, and
    /// claim none.
    pub is_doubtful: bool,
}

/// A scale at the end, as in "four million", is left for the figure to read.
pub fn find(text: &str) -> Vec<Spelled> {
    let words = words(text);
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(first) = words.get(next) {
        let word = &text[first.clone()];
        let Some((value, count)) = number_at(text, &words[next..]) else {
            if let Some(value) = implied_by(word, &text[first.end..]) {
                found.push(Spelled {
                    bytes: first.clone(),
                    numeral: Numeral::whole(value),
                    is_doubtful: true,
                });
            }
            next += 1;
            continue;
        };
        next += count;
        let bytes = first.start..words[next - 1].end;
        let is_pronoun = value == 1 && units::after(&text[bytes.end..]).length == 0;
        found.push(Spelled {
            bytes,
            numeral: Numeral::whole(value),
            is_doubtful: is_pronoun,
        });
    }
    found
}

pub fn is_number_word(word: &str) -> bool {
    value_of(word).is_some() || word.eq_ignore_ascii_case("hundred")
}

fn words(text: &str) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut start = None;
    for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
        if letter.is_alphanumeric() {
            start = start.or(Some(at));
        } else if let Some(start) = start.take() {
            words.push(start..at);
        }
    }
    words
}

/// The number that the first of `words` start, and how many words it takes.
fn number_at(text: &str, words: &[Range<usize>]) -> Option<(u64, usize)> {
    let mut group = value_of(&text[words[0].clone()])?;
    // The finished groups, such as the thousands.
    let mut total = 0;
    // What may still be added to the group is less than this.
    let mut room = if group >= 20 { 10 } else { 0 };
    let mut best = (group, 1);
    for (index, pair) in words.windows(2).take(24).enumerate() {
        if !matches!(&text[pair[0].end..pair[1].start], " " | "-" | "\n") {
            break;
        }
        let word = text[pair[1].clone()].to_ascii_lowercase();
        match (word.as_str(), value_of(&word)) {
            ("and", _) if room >= 100 => continue,
            ("hundred", _) if (1..100).contains(&group) => (group, room) = (group * 100, 100),
            ("thousand" | "million" | "billion", _) if group > 0 => {
                let scale = 10_u64.pow(units::scale_named(&word).unwrap_or(0) as u32);
                let is_first = total == 0;
                (total, group, room) = (total + group * scale, 0, 1000);
                if is_first {
                    continue;
                }
            }
            (_, Some(value)) if value < room => {
                group += value;
                room = if value >= 20 { 10 } else { 0 };
            }
            _ => break,
        }
        best = (total + group, index + 2);
    }
    Some(best)
}

fn value_of(word: &str) -> Option<u64> {
    if !(3..=9).contains(&word.len()) || !b"zotfsenZOTFSEN".contains(&word.as_bytes()[0]) {
        return None;
    }
    position(word, SMALL).or_else(|| Some(20 + 10 * position(word, TENS)?))
}

/// As 3 by "third", 2 by "both", and 1 by the "a" of "a month".
fn implied_by(word: &str, after: &str) -> Option<u64> {
    if word.eq_ignore_ascii_case("a") || word.eq_ignore_ascii_case("an") {
        return (units::after(after).length > 0).then_some(1);
    }
    let is_like_ordinal = ["th", "st", "nd", "rd"]
        .iter()
        .any(|ending| word.ends_with(ending));
    if is_like_ordinal && let Some(index) = position(word, ORDINALS) {
        return Some(index + 1);
    }
    IMPLIED
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(word))
        .map(|(_, value)| *value)
}

fn position(word: &str, names: &str) -> Option<u64> {
    names
        .split(' ')
        .position(|name| name.eq_ignore_ascii_case(word))
        .map(|index| index as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_read_as_numbers() {
        for (text, values) in [
            ("Forty-five days", &[45][..]),
            ("two hundred and ten", &[210]),
            ("three thousand five hundred and six", &[3506]),
            ("four million", &[4]),
            ("two and three, or ten eleven", &[2, 3, 10, 11]),
            ("one month", &[1]),
            ("no one came first", &[]),
        ] {
            let sure = find(text)
                .into_iter()
                .filter(|found| !found.is_doubtful)
                .map(|found| found.numeral);
            assert!(
                sure.eq(values.iter().copied().map(Numeral::whole)),
                "{text}"
            );
        }
    }
}
