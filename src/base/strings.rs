//! Small helpers for text that came from outside.

use std::borrow::Cow;

/// Bytes as text: no BOM, and U+FFFD for what is not UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0
}

/// At most about `limit` bytes of `text`, for a message. It ends at a space where it can,
/// because half of an API key would escape redaction.
pub fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(limit)];
    format!(
        "{}…",
        head.rsplit_once(' ').map_or(head, |(words, _)| words)
    )
}

/// The first few `names` for a message, and how many more there are.
pub fn list<T: AsRef<str>>(names: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut names = names.into_iter();
    let named: Vec<String> = names
        .by_ref()
        .take(most)
        .map(|name| clip(name.as_ref(), 300))
        .collect();
    match names.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// Such as "1 row" or "2 rows".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// With each run of white space as one space, and none at either end.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
