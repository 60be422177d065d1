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
    format!("{}…", head.rsplit_once(' ').map_or(head, |(words, _)| words))
}

/// The first few `names` for a message, and how many more there are.
pub fn list<T: AsRef<str>>(names: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut names = names.into_iter();
    let named: Vec<String> = names.by_ref().take(most).map(|name| clip(name.as_ref(), 300)).collect();
    match names.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// Such as "1 row" or "2 rows".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether a letter is from a script that puts no spaces between words, such as Chinese, Japanese or Thai.
/// Korean is among them, because its words carry their particles.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3040}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

/// The position after each sentence that ends in `text`.
pub fn sentence_ends(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    text.rmatch_indices(['.', '?', '!', '。', '？', '！', '।']).rev().filter_map(|(at, mark)| {
        let end = at + mark.len();
        if mark.is_ascii() { text[end..].starts_with([' ', '\n']).then_some(end + 1) } else { Some(end) }
    })
}

/// With each run of white space as one space, and none at either end.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
