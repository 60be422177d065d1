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
