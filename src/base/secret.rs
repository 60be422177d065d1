//! The API key, and its removal from whatever is about to leave the bridge.

use std::{borrow::Cow, mem, sync::OnceLock};

use indexmap::IndexMap;
use regex::{Regex, RegexBuilder};
use serde_json::{Map, Number, Value};

const REDACTED: &str = "[Redacted]";

#[derive(Default)]
pub struct Secret {
    key: Option<String>,
    /// Built on first use: most text has no backslash.
    escaped: OnceLock<Option<Regex>>,
}

impl Secret {
    pub fn new(key: Option<String>) -> Self {
        Self {
            key,
            escaped: OnceLock::new(),
        }
    }

    /// The secret for a job's answers, which keep a key that is only a placeholder.
    pub fn for_answers(&self) -> Self {
        Self::new(if self.is_placeholder() {
            None
        } else {
            self.key.clone()
        })
    }

    /// Local servers are often given a word such as "none" or "lm-studio", because a client insists
    /// on some key. That is no secret, and removing it from a model's answers would damage them.
    fn is_placeholder(&self) -> bool {
        let is_words = |key: &str| {
            key.bytes()
                .all(|byte| byte.is_ascii_alphabetic() || b"-_/".contains(&byte))
        };
        self.key.as_deref().is_some_and(|key| {
            key.len() <= 4 || key.len() <= 12 && is_words(key) || key == "sk-no-key-required"
        })
    }

    /// `value` without the key. Results go through this in `tools/output.rs`, and files in
    /// `workspace/output.rs`.
    pub fn hide<T: Redact>(&self, mut value: T) -> T {
        if self.key.is_some() {
            value.redact(self);
        }
        value
    }

    fn redact(&self, text: &mut String) {
        let Some(key) = &self.key else { return };
        if text.contains('\\')
            && let Some(spellings) = self.escaped.get_or_init(|| spellings(key))
        {
            if let Cow::Owned(redacted) = spellings.replace_all(text, REDACTED) {
                *text = redacted;
            }
        } else if text.contains(key) {
            *text = text.replace(key, REDACTED);
        }
    }
}

/// Matches the key with any of its characters JSON-escaped, once or several times over.
fn spellings(key: &str) -> Option<Regex> {
    RegexBuilder::new(&key.chars().map(spellings_of).collect::<String>())
        .size_limit(usize::MAX)
        .build()
        .ok()
}

/// A pattern for one character, as it is or escaped.
fn spellings_of(character: char) -> String {
    let units = character
        .encode_utf16(&mut [0; 2])
        .iter()
        .map(|unit| format!(r"\\+u(?i-u:{unit:04x})"))
        .collect::<String>();
    let plain = match character {
        '\\' => r"\\+".to_owned(),
        '\t' => r"\t|\\+t".to_owned(),
        '"' | '/' => format!(r"\\*{character}"),
        _ => regex::escape(&character.to_string()),
    };
    format!("(?:{units}|{plain})")
}

/// Removes the key from every string, and from the keys of Pico's objects.
/// `build.rs` implements it for each result type.
pub trait Redact {
    fn redact(&mut self, secret: &Secret);
}

impl Redact for String {
    fn redact(&mut self, secret: &Secret) {
        secret.redact(self);
    }
}

impl Redact for Value {
    fn redact(&mut self, secret: &Secret) {
        match self {
            Self::String(text) => text.redact(secret),
            Self::Array(items) => items.redact(secret),
            Self::Object(fields) => fields.redact(secret),
            Self::Null | Self::Bool(_) | Self::Number(_) => {}
        }
    }
}

impl Redact for Map<String, Value> {
    fn redact(&mut self, secret: &Secret) {
        *self = mem::take(self)
            .into_iter()
            .map(|(key, value)| (secret.hide(key), secret.hide(value)))
            .collect();
    }
}

impl<T: Redact> Redact for IndexMap<String, T> {
    fn redact(&mut self, secret: &Secret) {
        *self = mem::take(self)
            .into_iter()
            .map(|(key, value)| (secret.hide(key), secret.hide(value)))
            .collect();
    }
}

impl<T: Redact> Redact for Option<T> {
    fn redact(&mut self, secret: &Secret) {
        for value in self.iter_mut() {
            value.redact(secret);
        }
    }
}

impl<T: Redact> Redact for Vec<T> {
    fn redact(&mut self, secret: &Secret) {
        for value in self.iter_mut() {
            value.redact(secret);
        }
    }
}

impl Redact for bool {
    fn redact(&mut self, _: &Secret) {}
}

impl Redact for u64 {
    fn redact(&mut self, _: &Secret) {}
}

impl Redact for Number {
    fn redact(&mut self, _: &Secret) {}
}
