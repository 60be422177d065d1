//! The numbers of a reply that claim nothing: those that number a list, and those that name a place
//! in a file.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use regex::Regex;

static LIST_MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?:^[ \t>*#-]*|[:;.] )(\(?)([0-9]{1,2})[.)]\**[ \t]+\S")
        .expect("a valid pattern")
});
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)(?:(?-u:\b)(line|page|slide|row|p\.)s?:? ?|\.[a-z]{1,4}:)([0-9]+)(?: ?(?:-|–|to|and|,) ?([0-9]+))?",
    )
    .expect("a valid pattern")
});

/// Where the numbers of a list stand. They count up from 1, so an answer such as "42. That is all"
/// is none.
pub fn list_markers(reply: &str) -> HashSet<usize> {
    let mut markers = HashSet::new();
    let mut next = 1;
    for found in LIST_MARKER.captures_iter(reply) {
        let Some(number) = found.get(2) else { continue };
        let is_in_line = found[0].starts_with([':', ';', '.']) && !found[0].contains(')');
        match number.as_str().parse::<u8>() {
            Ok(value) if !is_in_line && (value == 1 || value == next) => next = value + 1,
            _ => continue,
        }
        markers.insert(number.start());
    }
    markers
}

/// The numbers that name a place, in order, each with its unit.
pub fn places(reply: &str) -> Vec<(Range<usize>, (String, u64))> {
    let mut places = Vec::new();
    for found in PLACE.captures_iter(reply) {
        let unit = found
            .get(1)
            .map_or("line".to_owned(), |unit| unit.as_str().to_lowercase());
        for number in [found.get(2), found.get(3)].into_iter().flatten() {
            places.extend(
                number
                    .as_str()
                    .parse()
                    .map(|value| (number.range(), (unit.clone(), value))),
            );
        }
    }
    places
}
