//! Finds the JSON in a reply that has other words too.

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::base::json;

/// Whether the words before the reply's JSON present it as an example, and the answer follows in
/// other words.
pub fn is_only_an_example(text: &str) -> bool {
    let before = text[..text.find(['{', '[']).unwrap_or(0)].to_lowercase();
    let sentence = before.rsplit(". ").next().unwrap_or_default();
    let after = &text[text.rfind(['}', ']']).unwrap_or(0)..];
    let is_announced = ["example", "for instance", "such as", "a valid "]
        .iter()
        .any(|words| sentence.contains(words));
    is_announced && (after.contains(char::is_alphabetic) || amid_prose(text).is_empty())
}

/// The objects and arrays that stand in running text. A stray bracket is passed over.
/// If some JSON is broken, there are none, because the whole values inside it are only fragments.
pub fn amid_prose(mut text: &str) -> Vec<Value> {
    let mut values = Vec::new();
    while let Some(start) = text.find(['{', '[']) {
        text = &text[start..];
        let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        if let Some(Ok(_)) = stream.next() {
            values.extend(json::parse_exact(&text[..stream.byte_offset()]));
            text = &text[stream.byte_offset()..];
        } else if text[1..].trim_start().starts_with(['"', '{', '[']) {
            return Vec::new();
        } else {
            text = &text[1..];
        }
    }
    values
}
