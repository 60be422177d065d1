//! JSON read as JavaScript reads it, which is what the bridge's clients are built on.
//! `5.0` is `5`, a lone surrogate is U+FFFD, and an integer above 2^53 − 1 is unsafe.

use serde::{Serialize, de::IgnoredAny};
use serde_json::{Number, Value};

use crate::base::limits;

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

pub struct Parsed {
    pub value: Value,
    /// Nesting went past the limit, and `value` has null in place of what lay deeper.
    pub too_deep: bool,
}

/// Parses all valid JSON, so that even a request that must be refused can be answered by its id.
pub fn parse(text: &str) -> Result<Parsed, serde_json::Error> {
    let (mut value, too_deep) = match serde_json::from_str(text) {
        Ok(value) => (value, false),
        Err(error) => {
            serde_json::from_str::<IgnoredAny>(text).map_err(|_| error)?;
            let (repaired, too_deep) = repair(text);
            (serde_json::from_str(&repaired)?, too_deep)
        }
    };
    make_whole_numbers_integers(&mut value);
    Ok(Parsed { value, too_deep })
}

/// Parses JSON that can be passed on without loss, or says why this is not such JSON.
pub fn parse_exact(text: &str) -> Result<Value, String> {
    match parse(text) {
        Err(error) => Err(format!("is not JSON ({error})")),
        Ok(Parsed { too_deep: true, .. }) => Err(too_deep()),
        Ok(Parsed { value, .. }) if find_unsafe_number(&value).is_some() => {
            Err(format!("holds {UNSAFE_NUMBER}"))
        }
        Ok(Parsed { value, .. }) => Ok(value),
    }
}

pub const UNSAFE_NUMBER: &str =
    "a number beyond ±9007199254740991, which JSON would not carry exactly";

pub fn too_deep() -> String {
    format!(
        "is nested deeper than the limit of {} levels",
        limits::JSON_DEPTH
    )
}

/// The dotted path of the first number that a JavaScript client could not hold.
pub fn find_unsafe_number(value: &Value) -> Option<String> {
    let below = |step: &dyn ToString, rest: String| {
        if rest.is_empty() {
            step.to_string()
        } else {
            step.to_string() + "." + &rest
        }
    };
    match value {
        Value::Number(number) => {
            (number.as_f64()?.abs() > MAX_SAFE_INTEGER as f64).then(String::new)
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| Some(below(&index, find_unsafe_number(item)?))),
        Value::Object(fields) => fields
            .iter()
            .find_map(|(key, field)| Some(below(key, find_unsafe_number(field)?))),
        _ => None,
    }
}

/// A float as JavaScript prints it: with no fraction if it is whole.
pub fn number(float: f64) -> Option<Number> {
    let is_integer = float.fract() == 0.0 && float.abs() <= MAX_SAFE_INTEGER as f64;
    if is_integer {
        Some((float as i64).into())
    } else {
        Number::from_f64(float)
    }
}

/// One of our own types as JSON. They all have string keys, so the conversion cannot fail.
pub fn value(of: impl Serialize) -> Value {
    serde_json::to_value(of).unwrap_or_default()
}

/// The name that a generated enum's variant has in its schema.
pub fn name(variant: impl Serialize) -> String {
    value(variant).as_str().unwrap_or_default().to_owned()
}

/// Compact JSON text, faster than `Value`'s `Display`.
pub fn to_text(of: &impl Serialize) -> String {
    serde_json::to_string(of).unwrap_or_default()
}

fn make_whole_numbers_integers(value: &mut Value) {
    match value {
        Value::Number(float) if float.is_f64() => {
            if let Some(normal) = float.as_f64().and_then(number) {
                *float = normal;
            }
        }
        Value::Array(items) => {
            for item in items {
                make_whole_numbers_integers(item);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                make_whole_numbers_integers(field);
            }
        }
        _ => {}
    }
}

/// Rewrites valid JSON that serde_json refuses, and says whether it was too deep.
fn repair(text: &str) -> (String, bool) {
    let mut repaired = String::with_capacity(text.len());
    let mut rest = text;
    let mut depth = 0_usize;
    let mut too_deep = false;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => string_length(rest),
            '-' | '0'..='9' => rest
                .find(|c| !matches!(c, '0'..='9' | '-' | '+' | '.' | 'e' | 'E'))
                .unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        depth += usize::from(matches!(first, '[' | '{'));
        match first {
            '[' | '{' if depth == limits::JSON_DEPTH + 1 => {
                too_deep = true;
                repaired += "null";
            }
            _ if depth > limits::JSON_DEPTH => {}
            '"' => push_without_lone_surrogates(token, &mut repaired),
            '-' | '0'..='9' if token.parse().is_ok_and(f64::is_infinite) => repaired += "1e308",
            _ => repaired += token,
        }
        depth = depth.saturating_sub(usize::from(matches!(first, ']' | '}')));
    }
    (repaired, too_deep)
}

/// The length of the string literal that `text` starts with, quotes included.
pub fn string_length(text: &str) -> usize {
    let mut escaped = false;
    let is_end = |byte: u8| {
        let is_end = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        is_end
    };
    text.bytes()
        .skip(1)
        .position(is_end)
        .map_or(text.len(), |end| end + 2)
}

fn push_without_lone_surrogates(mut literal: &str, repaired: &mut String) {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    while let Some(start) = literal.find('\\') {
        let (plain, escape) = literal.split_at(start);
        *repaired += plain;
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{FFFD}")),
            _ => (escape.ceil_char_boundary(2), None),
        };
        *repaired += replacement.unwrap_or(&escape[..length]);
        literal = &escape[length..];
    }
    *repaired += literal;
}

/// `float` with at most this many decimals.
pub fn rounded(float: f64, decimals: i32) -> Number {
    let scale = 10_f64.powi(decimals);
    number((float * scale).round() / scale).unwrap_or(0.into())
}

/// A string as it is, and any other value as JSON.
pub fn as_words(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// Where each value that holds no others stands in valid JSON, without its quotation marks. The
/// names of fields are not among them.
pub fn scalars(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let is_between =
        |character: char| character.is_whitespace() || "{}[],:\u{FEFF}".contains(character);
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find(|character| !is_between(character))?;
            let rest = &text[start..];
            if !rest.starts_with('"') {
                at = start + rest.find(is_between).unwrap_or(rest.len());
                return Some(start..at);
            }
            at = start + string_length(rest);
            if !text[at..].trim_start().starts_with(':') {
                return Some(start + 1..at.saturating_sub(1).max(start + 1));
            }
        }
    })
}
