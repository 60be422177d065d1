//! Finds the details that have a form. No checksum is tested, since a mistyped number gives as much
//! away.

use std::{net::IpAddr, sync::LazyLock};

use regex::Regex;

use super::{Found, ordinary};
use crate::contract::replies::DetailKind as Kind;

/// A capitalised word or an initial, and a run of such words.
const NAME: &str = r"(?:\p{Lu}\. ?)*(?:(?:van|von|de|der) )*\p{Lu}[\pL\pM'’-]+(?: (?:(?:van|von|de|der|del|di|da|la|le) )*(?:\p{Lu}\.? )?\p{Lu}[\pL\pM'’-]+){0,3}";
const DATE: &str = r"[0-9]{1,4}[-./][0-9]{1,2}[-./][0-9]{2,4}|[0-9]{1,2}(?:st|nd|rd|th)? [A-Z][a-z]+,? [0-9]{4}|[A-Z][a-z]+ [0-9]{1,2},? [0-9]{4}";

/// A last test of what a pattern found.
type IsDetail = fn(&str) -> bool;

/// The detail is a pattern's first group, or else all of its match. An earlier rule outranks a
/// later one.
const RULES: [(Kind, &str, IsDetail); 18] = [
    (
        Kind::Url,
        r#"(?i:https?://|ftp://|www\.)[^\s<>"'`|\\\]),;]*[^\s<>"'`|\\\]).,;:!?]"#,
        any,
    ),
    (
        Kind::Email,
        r"[\pL\pN][\pL\pN._%+'-]*@[\pL\pN-]+(?:\.[\pL\pN-]+)+",
        any,
    ),
    (
        Kind::Url,
        r"(?-u:\b)[0-9]{1,3}(?:\.[0-9]{1,3}){3}(?-u:\b)",
        is_ip_address,
    ),
    (
        Kind::Url,
        r"[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,4}){2,7}",
        is_ip_address,
    ),
    // An IBAN, and the address of a network card.
    (
        Kind::Number,
        r"(?-u:\b)(?:[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?|[a-z]{2}[0-9]{2}[a-z0-9]{11,30})(?-u:\b)",
        is_code,
    ),
    (Kind::Number, r"(?:[0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}", any),
    (
        Kind::Date,
        r"(?i:born(?: on)?|birth(?:day)?|d\.?o\.?b\.?)(?: is)?:? +(DATE)",
        any,
    ),
    // A social security number, a card, and whatever else is labelled as a number.
    (
        Kind::Number,
        r"(?-u:\b)(?:[0-9]{3}-[0-9]{2}-[0-9]{4}|[0-9]{4}(?:[ -][0-9]{4,6}){2,3}(?:[ -][0-9]{1,3})?|[0-9]{12,})(?-u:\b)",
        any,
    ),
    (
        Kind::Number,
        r"(?-u:\b)(?i:nos?\.|nr\.?|number|id|ref\.?|reference|account|passport|licen[cs]e)(?: is)?[:# ]+([A-Z]{0,4}[0-9][A-Z0-9/-]*[A-Z0-9])",
        has_four_digits,
    ),
    (
        Kind::Phone,
        r"(?:[$€£¥] ?)?[+(]{0,2}[0-9](?:[ \u{A0}.-]?\(?[0-9]\)?){6,}(?: ?(?:x|ext\.?) ?[0-9]+)?(?: ?[$€£])?",
        is_phone,
    ),
    (
        Kind::Number,
        r"(?-u:\b)(?:[A-Z]{1,4}-?[0-9]{6,}[A-Z0-9]*|[0-9]{4,6}/[0-9]{2})(?-u:\b)",
        any,
    ),
    // A street with its number, and a British postcode.
    (
        Kind::Address,
        r"[0-9]{1,5}[A-Za-z]?,? (?:\p{Lu}\pL+ ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Way|Close|Place|Square|Boulevard|Terrace)(?-u:\b)",
        any,
    ),
    (
        Kind::Address,
        r"\p{Lu}[\pL-]+(?:straße|strasse|weg|gasse|platz|straat|gatan) [0-9]{1,4}|(?-u:\b)[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z]{2}(?-u:\b)",
        any,
    ),
    // A name after a title, after words that announce one, or before a mail address.
    (Kind::Person, r"(?-u:\b)(?i:TITLES)\.?[ \u{A0}]+(NAME)", any),
    (
        Kind::Person,
        r"(?-u:\b)(?i:dear|hi|hello|name is|name:|named|attn:?|signed by)[ \t]+(NAME)",
        any,
    ),
    (
        Kind::Person,
        r"(?-u:\b)(?i:my name is|name:) +(\p{Ll}{2,}(?: \p{Ll}{2,})?)",
        any,
    ),
    (
        Kind::Person,
        r"(?-u:\b)(?i:(?:mrs?|ms|dr)\.?|dear|hi|hello|thanks|calls? me|named|tell|told|ask|asked) (\p{Ll}{2,})",
        ordinary::is_unusual,
    ),
    (Kind::Person, r#"(NAME)"? <[^<>@\s]+@"#, any),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let titles = ordinary::TITLES.replace(' ', "|");
    let filled = |pattern: &str| {
        pattern
            .replace("NAME", NAME)
            .replace("DATE", DATE)
            .replace("TITLES", &titles)
    };
    RULES
        .iter()
        .map(|(_, pattern, _)| Regex::new(&filled(pattern)).expect("a valid pattern"))
        .collect()
});
/// Figures with many digits that are nobody's number: dates, spans of years, decimals and amounts.
static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    let date = "(?:19|20)[0-9]{2}[-.][01]?[0-9][-.][0-3]?[0-9]|[0-3]?[0-9][-.][0-3]?[0-9][-.](?:19|20)[0-9]{2}";
    let years = "(?:19|20)[0-9]{2}(?:[- ](?:19|20)[0-9]{2})+";
    Regex::new(&format!(r"^\(?(?:(?:{date})(?: [0-9]{{1,2}})?|{years}|[0-9 ]+\.[0-9]+(?: [0-9]+\.[0-9]+)*|[0-9]{{1,3}}(?:[. ][0-9]{{3}})*[. ]000|[0-9]{{1,2}}(?:\.[0-9]{{3}})+)\)?$|[$€£¥]")).expect("a valid pattern")
});

pub fn find(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    let mut is_taken = vec![false; text.len()];
    for ((kind, _, is_detail), pattern) in RULES.iter().zip(&*PATTERNS) {
        for captures in pattern.captures_iter(text) {
            let detail = captures.get(1).unwrap_or(captures.get_match());
            if !is_detail(detail.as_str())
                || is_taken[detail.range()].contains(&true)
                || is_within_number(text, detail)
            {
                continue;
            }
            let name = if *kind == Kind::Person {
                without_common_words(detail.as_str())
            } else {
                detail.as_str()
            };
            is_taken[detail.range()].fill(true);
            found.push(Found {
                kind: *kind,
                text: name.to_owned(),
            });
        }
    }
    found.retain(|found| !found.text.is_empty());
    found
}

/// Whether it is the decimals of a number, or only the start of one.
fn is_within_number(text: &str, detail: regex::Match) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    let is_decimals = text[..detail.start()]
        .strip_suffix('.')
        .is_some_and(|before| before.ends_with(is_digit));
    let goes_on = text[detail.end()..]
        .strip_prefix([' ', '.'])
        .is_some_and(|after| after.starts_with(is_digit));
    detail.as_str().bytes().all(|digit| digit.is_ascii_digit())
        && (is_decimals || goes_on && detail.len() < 12)
}

/// A name ends where an ordinary sentence goes on.
fn without_common_words(name: &str) -> &str {
    let name = name.trim_end_matches("'s").trim_end_matches("’s");
    let mut end = 0;
    for word in name.split(' ') {
        let is_initial = word.trim_end_matches('.').chars().count() == 1;
        let folded = word.to_lowercase();
        let is_name = is_initial
            || ordinary::is_in(ordinary::PARTICLES, &folded)
            || word.starts_with(char::is_uppercase) && ordinary::is_also_name(&folded)
            || !ordinary::is_common(&folded);
        if !is_name {
            break;
        }
        end += word.len() + 1;
    }
    &name[..end.saturating_sub(1)]
}

fn any(_: &str) -> bool {
    true
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

fn has_four_digits(text: &str) -> bool {
    digits(text) >= 4
}

fn is_code(text: &str) -> bool {
    digits(text) >= 8
}

/// Code is full of `a::b`, so an address needs some digits.
fn is_ip_address(text: &str) -> bool {
    digits(text) >= 3 && text.parse::<IpAddr>().is_ok()
}

fn is_phone(text: &str) -> bool {
    !FIGURE.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_is_found_whole() {
        for (kind, before, detail) in [
            (Kind::Email, "mailto:", "a.b+c@mail.example.com"),
            (Kind::Url, "see ", "https://example.org/a?b=7"),
            (Kind::Url, "at ", "192.0.2.47"),
            (Kind::Url, "at ", "2001:db8::7334"),
            (Kind::Phone, "on ", "+41 (0)62 555 01 90"),
            (Kind::Phone, "on ", "(202) 555-0143"),
            (Kind::Phone, "7,", "0620 555 0143"),
            (Kind::Number, "to ", "GB82 WEST 1234 5698 7654 32"),
            (Kind::Number, "by ", "4111 1111 1111 1111"),
            (Kind::Number, "as ", "078-05-1120"),
            (Kind::Number, "case no. ", "131/02"),
            (Kind::Date, "born on ", "4 March 1961"),
            (Kind::Address, "at ", "12 Larch Way"),
            (Kind::Person, "Dr. ", "A. van Rill"),
            (Kind::Person, "Dear ", "Ann"),
            (Kind::Person, "Mrs ", "May"),
            (Kind::Person, "i will tell ", "osric"),
            (Kind::Person, "they call me ", "osric"),
        ] {
            let found = find(&format!("{before}{detail}. Then"));
            let found: Vec<_> = found
                .iter()
                .map(|found| (found.kind, &*found.text))
                .collect();
            assert_eq!(found, [(kind, detail)]);
        }
    }

    #[test]
    fn figures_and_dates_are_left() {
        for text in [
            "1,204,100.10",
            "1.204.100,10",
            "€ 1 204 100",
            "12 000 000",
            "0.30000000000000004",
            "2026-03-04 10:30:15",
            "1990-1995",
            "version 2.1",
            "a::b",
            "Dear Sir",
            "call me later",
        ] {
            assert!(find(text).is_empty(), "{text}");
        }
    }
}
