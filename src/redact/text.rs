//! Redacts a text file in place. All other bytes stay, and so does whatever its format needs.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;
use serde::de::IgnoredAny;

use super::{
    Form, Redactable, Redacted, Replacer,
    replacer::{Edits, Style},
    view::View,
};
use crate::{
    base::{json, media::extension},
    editors::Source,
    text::Fault,
};

pub(super) static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"</?([A-Za-z][A-Za-z0-9:_.-]*)((?:\s(?:[^<>"']|"[^"]*"|'[^']*')*)?)/?>"#)
        .expect("a valid pattern")
});
pub(super) static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([^\s=]+)\s*=\s*("[^"]*"|'[^']*'|[^\s"']+)"#).expect("a valid pattern")
});
static EMBEDDED_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(data:[a-z]+/[A-Za-z0-9.+=;-]+;base64,)[A-Za-z0-9+/=]+").expect("a valid pattern")
});
/// The tags that may stand within a word.
const INLINE_TAGS: [&str; 14] = [
    "a", "b", "i", "u", "s", "em", "strong", "span", "font", "mark", "small", "wbr", "ins", "tspan",
];

pub struct TextFile {
    source: Source,
    extension: String,
    removed: usize,
}

impl TextFile {
    /// `extension` tells its format. `removed` counts what was left out of a document that is now
    /// this text.
    pub fn new(mut source: Source, extension: &str, mut removed: usize) -> Self {
        removed += EMBEDDED_FILE.find_iter(&source.text).count();
        source.text = EMBEDDED_FILE.replace_all(&source.text, "$1").into_owned();
        Self {
            source,
            extension: extension.to_owned(),
            removed,
        }
    }

    fn is(&self, extensions: &[&str]) -> bool {
        extensions.contains(&self.extension.as_str())
    }

    fn is_markup(&self) -> bool {
        self.is(&["html", "htm", "xhtml", "xml", "svg"])
    }

    /// Its text without tags, and then the values of their attributes.
    fn markup_view(&self) -> View {
        let text = &self.source.text;
        let mut view = View::default();
        let mut values = Vec::new();
        let mut position = 0;
        for tag in TAG.captures_iter(text) {
            view.add(text, position..tag.get_match().start());
            position = tag.get_match().end();
            if !INLINE_TAGS.contains(&&*tag[1].to_lowercase()) {
                view.separate('\n');
            }
            let start = tag.get(2).map_or(position, |attributes| attributes.start());
            for attribute in ATTRIBUTE
                .captures_iter(&tag[2])
                .filter(|attribute| !attribute[1].starts_with("xmlns"))
            {
                values.extend(
                    attribute
                        .get(2)
                        .map(|value| start + value.start()..start + value.end()),
                );
            }
        }
        view.add(text, position..text.len());
        for value in values {
            view.separate('\n');
            view.add(text, value);
        }
        view
    }

    /// Where front matter or a YAML file ends. There a bracket would start a list.
    fn yaml_end(&self) -> usize {
        let text = &self.source.text;
        if self.is(&["yaml", "yml"]) {
            return text.len();
        }
        let front_matter = text.strip_prefix("---").and_then(|rest| rest.find("\n---"));
        front_matter.map_or(0, |length| length + 3)
    }

    /// A number that becomes a token needs quotation marks.
    fn quote_numbers(&self, edits: &mut Edits) {
        let text = &self.source.text;
        for scalar in json::scalars(text).filter(|scalar| !text[..scalar.start].ends_with('"')) {
            if let Some(token) = edits.take_within(scalar.clone()) {
                edits.add(scalar, json::to_text(&token));
            }
        }
    }
}

impl Redactable for TextFile {
    fn shown_text(&self) -> String {
        let text = &self.source.text;
        if self.is_markup() {
            self.markup_view().text
        } else {
            View::decoded(text, 0..text.len()).text
        }
    }

    fn redacted(&self, replacer: &mut Replacer) -> Result<Redacted, Fault> {
        let text = &self.source.text;
        let is_markdown = self.is(&["md", "markdown", "mdx"]);
        let syntax = if is_markdown || self.is(&["txt", "text", "log", ""]) {
            "|<>*"
        } else {
            "|<>,;\"'{}[]"
        };
        let yaml_end = self.yaml_end();
        let style_at = |position: usize| {
            let word = word_before(text, position);
            let is_in_target = is_markdown && is_link_target(word);
            let is_unquoted_value = self.is_markup() && word.ends_with('=');
            if position < yaml_end || is_in_target || is_unquoted_value {
                Style::Bare
            } else {
                Style::Brackets
            }
        };
        let mut edits = Edits::default();
        if self.is_markup() {
            replacer.replace(&self.markup_view(), syntax, &mut edits, style_at);
        } else {
            // What looks like an escape may be none, as in `C:\tobias`.
            for view in [View::decoded, View::plain] {
                replacer.replace(&view(text, 0..text.len()), syntax, &mut edits, style_at);
            }
        }
        let is_json = self.is(&["json", "jsonl", "ndjson", "arb"]) && is_json(text);
        if is_json {
            self.quote_numbers(&mut edits);
        }
        let redacted = edits.applied_to(text);
        if is_json && !self::is_json(&redacted) {
            return Err(Fault::unreadable("its copy would not be valid JSON"));
        }
        let form = if self.is_markup() {
            Form::Markup
        } else {
            Form::Text
        };
        Ok(Redacted {
            bytes: self.source.encode(&redacted, Vec::new()).bytes,
            form,
            removed: self.removed,
        })
    }
}

/// What stands between the last space and `position`, up to the length of a long address.
fn word_before(text: &str, position: usize) -> &str {
    let start = text.floor_char_boundary(position.saturating_sub(300));
    let mut words = text[start..position].rsplit(char::is_whitespace);
    words.next().unwrap_or_default()
}

/// Whether `word` ends within the target of a Markdown link.
fn is_link_target(word: &str) -> bool {
    let target = word.rsplit_once("](");
    target.is_some_and(|(_, target)| !target.contains(')'))
}

fn is_json(text: &str) -> bool {
    serde_json::Deserializer::from_str(text)
        .into_iter::<IgnoredAny>()
        .all(|value| value.is_ok())
}

/// `path` with a token for each detail in the names of its folders and its file. Its extension
/// stays.
pub fn redacted_path(path: &Path, replacer: &mut Replacer) -> PathBuf {
    let whole = path.to_string_lossy();
    let ending = extension(path);
    let kept = if ending.is_empty() || ending.len() > 4 {
        0
    } else {
        ending.len() + 1
    };
    let (name, ending) = whole.split_at(whole.floor_char_boundary(whole.len() - kept));
    PathBuf::from(replacer.in_name(name) + ending)
}
