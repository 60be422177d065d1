//! Searches the bytes of a copy once more before it is written. It reads them in its own way and
//! matches with its own automaton, so that a fault in the replacing code is caught here.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use encoding_rs::Encoding;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

use super::{Finder, Form, words::words};

/// It stands between words that do not follow each other.
const BREAK: &str = "\0";
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?:PERSON|ORGANISATION|ADDRESS|EMAIL|PHONE|URL|NUMBER|DATE|OTHER)[ _][0-9]+")
        .expect("a valid pattern")
});
static BACKSLASHED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\\u[0-9a-fA-F]{4})+|\\[nrt\\]").expect("a valid pattern"));
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<\?xml.*?>|<(/?)([A-Za-z][^\s/>]*)((?:[^<>"']|"[^"]*"|'[^']*')*)>([^<]*)"#)
        .expect("a valid pattern")
});
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')"#).expect("a valid pattern")
});

pub struct LastSearch {
    /// None if it could not be built, and then no copy passes.
    automaton: Option<AhoCorasick>,
    /// By pattern: whether it is kept, and whether it counts only where it is capitalised.
    rules: Vec<(bool, bool)>,
}

impl LastSearch {
    pub fn new(finder: &Finder) -> Self {
        let patterns = finder.phrases.iter().map(|(words, _)| format!(" {words} "));
        let rules = finder
            .phrases
            .iter()
            .map(|(_, entry)| (entry.detail.is_none(), entry.needs_capital));
        Self {
            automaton: AhoCorasick::new(patterns).ok(),
            rules: rules.collect(),
        }
    }

    /// Whether no detail is left in these `bytes`. `encoding` is that of a text with no BOM.
    pub fn passes(&self, bytes: &[u8], form: Form, encoding: &'static Encoding) -> bool {
        let text = || encoding.decode(bytes).0;
        match form {
            Form::Text => self.is_clean(&text()),
            Form::Markup => self.is_clean(&without_tags(&text(), |_, attribute, _| {
                attribute.starts_with("xmlns")
            })),
            #[cfg(feature = "documents")]
            Form::Package => self.passes_package(bytes).unwrap_or(false),
        }
    }

    #[cfg(feature = "documents")]
    fn passes_package(&self, bytes: &[u8]) -> zip::result::ZipResult<bool> {
        use std::io::{Cursor, Read};

        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        for index in 0..archive.len() {
            let mut content = Vec::new();
            archive.by_index(index)?.read_to_end(&mut content)?;
            if !self.is_clean(&without_tags(
                &encoding_rs::UTF_8.decode(&content).0,
                is_office_markup,
            )) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn is_clean(&self, text: &str) -> bool {
        let Some(automaton) = &self.automaton else {
            return false;
        };
        let (line, capitals) = line_of_words(&TOKEN.replace_all(&unescaped(text), BREAK));
        let mut kept = vec![false; line.len()];
        let mut details = Vec::new();
        for found in automaton.find_overlapping_iter(&line) {
            let (is_kept, needs_capital) = self.rules[found.pattern()];
            if is_kept {
                kept[found.range()].fill(true);
            } else if !needs_capital || capitals.binary_search(&found.start()).is_ok() {
                details.push(found.range());
            }
        }
        details
            .into_iter()
            .all(|detail| !kept[detail].contains(&false))
    }
}

/// Whether `value` is an Office file's own, and so can hold no detail. `attribute` is empty for an
/// element's text.
#[cfg(feature = "documents")]
fn is_office_markup(element: &str, attribute: &str, value: &str) -> bool {
    use super::office::places;

    match (element.rsplit(':').next().unwrap_or(element), attribute) {
        ("t" | "delText", "") => false,
        (name, "") => {
            let is_number = value.trim().parse::<f64>().is_ok();
            places::is_own_element(name) || is_number && (value.len() < 9 || value.contains('.'))
        }
        ("Relationship", _) => attribute != "Target" || !value.contains(':'),
        _ => places::is_markup(element, attribute, value),
    }
}

/// The words of `text` with a space around each, and the positions of the spaces before capitals.
fn line_of_words(text: &str) -> (String, Vec<usize>) {
    let mut line = String::new();
    let mut capitals = Vec::new();
    let mut position = 0;
    for word in words(text) {
        let between = &text[position..word.bytes.start];
        if between.contains(BREAK) || between.trim().len() > 4 {
            line += " .";
        }
        if word.is_capitalised {
            capitals.push(line.len());
        }
        line.extend([" ", &word.folded]);
        position = word.bytes.end;
    }
    (line + " ", capitals)
}

fn unescaped(text: &str) -> String {
    let text = BACKSLASHED.replace_all(text, |found: &Captures| {
        serde_json::from_str(&format!("\"{}\"", &found[0])).unwrap_or(" ".to_owned())
    });
    html_escape::decode_html_entities(&percent_decode_str(&text).decode_utf8_lossy()).into_owned()
}

/// The text, and then the values of attributes. `is_markup` gets an element's name, an attribute's
/// name or none for its text, and the value.
fn without_tags(markup: &str, is_markup: impl Fn(&str, &str, &str) -> bool) -> String {
    const WITHIN_WORDS: [&str; 14] = [
        "r",
        "t",
        "delText",
        "instrText",
        "a",
        "b",
        "i",
        "u",
        "em",
        "strong",
        "span",
        "proofErr",
        "bookmarkStart",
        "bookmarkEnd",
    ];
    let mut values = String::new();
    let mut is_in_properties = false;
    let text = TAG.replace_all(markup, |tag: &Captures| {
        let Some(name) = tag.get(2).map(|name| name.as_str()) else {
            return String::new();
        };
        for value in VALUE.captures_iter(&tag[3]) {
            let (_, [attribute, value]) = value.extract();
            if !is_markup(name, attribute, value) {
                values.extend([BREAK, value]);
            }
        }
        let local = name.rsplit(':').next().unwrap_or(name);
        let is_within_word = is_in_properties || local == "rPr" || WITHIN_WORDS.contains(&local);
        if local == "rPr" {
            is_in_properties = tag[1].is_empty() && !tag[3].ends_with('/');
        }
        let text = if tag[1].is_empty() && is_markup(name, "", &tag[4]) {
            ""
        } else {
            &tag[4]
        };
        [if is_within_word { "" } else { BREAK }, text].concat()
    });
    text.into_owned() + &values
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact::Details;

    #[test]
    fn it_finds_what_the_replacing_code_left() {
        let finder = Details::default().into_finder(&["Zoë".to_owned()], &["Zoë Ltd".to_owned()]);
        let search = LastSearch::new(&finder);
        for (text, passes) in [
            ("<p>Z<b>o&#235;</b></p>", false),
            ("<a href='ZO%C3%8B_1'>", false),
            (r"\nZo\u00eb", false),
            ("Zoëtrope by Zoë Ltd", true),
        ] {
            assert_eq!(
                search.passes(text.as_bytes(), Form::Markup, encoding_rs::UTF_8),
                passes,
                "{text}"
            );
        }
    }
}
