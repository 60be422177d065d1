//! Splits a statement into SQLite's tokens, and pairs its brackets.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

/// A comment, a quoted text or name, a word, an operator of several signs, or any other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?xs) --[^\n]* | /\*.*?(?:\*/|$)
        | '(?:[^']|'')*' | "(?:[^"]|"")*" | `(?:[^`]|``)*` | \[[^\]]*\]
        | [0-9A-Za-z_$[^\x00-\x7F]]+ | \|\| | ->>? | [^\ \t\r\n\x0C]"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// The keywords that can stand beside an arithmetic sign, and so could be taken for an operand.
const KEYWORDS: &str = "all and between by case distinct else end escape filter from glob groups \
    having in is isnull like limit match not notnull null offset on or over range regexp rows \
    select then values when where";

/// Without comments, and without the semicolons at the end.
pub struct Tokens {
    /// In lower case.
    pub words: Vec<String>,
    /// Where each stands in the statement.
    pub bytes: Vec<Range<usize>>,
    /// For each `(` and each `CASE`, the index of the token that closes it.
    closings: Vec<Option<usize>>,
}

impl Tokens {
    pub fn of(sql: &str) -> Self {
        let mut words = Vec::new();
        let mut bytes = Vec::new();
        for token in TOKEN.find_iter(sql) {
            let text = token.as_str();
            if !text.starts_with("--") && !text.starts_with("/*") {
                words.push(text.to_ascii_lowercase());
                bytes.push(token.range());
            }
        }
        while words.pop_if(|last| last == ";").is_some() {}
        bytes.truncate(words.len());
        Self {
            closings: closings(&words),
            words,
            bytes,
        }
    }

    /// Empty past the end.
    pub fn word(&self, index: usize) -> &str {
        self.words.get(index).map_or("", String::as_str)
    }

    /// None unless the token opens something that is closed again.
    pub fn closing(&self, index: usize) -> Option<usize> {
        *self.closings.get(index)?
    }
}

fn closings(words: &[String]) -> Vec<Option<usize>> {
    let mut closings = vec![None; words.len()];
    let mut open: Vec<usize> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        if word == "(" || word == "case" {
            open.push(index);
        } else if let Some(&start) = open.last() {
            let is_closed = match words[start].as_str() {
                "(" => word == ")",
                // Where a value is still to come, `end` is a column.
                _ => word == "end" && ends_value(&words[index - 1]),
            };
            if is_closed {
                closings[start] = Some(index);
                open.pop();
            }
        }
    }
    closings
}

fn ends_value(word: &str) -> bool {
    matches!(word, ")" | "end" | "null")
        || is_name(word)
        || word.starts_with(|first: char| first == '\'' || first.is_ascii_digit())
}

/// Whether it can be the name of a column, a table or a function.
pub fn is_name(word: &str) -> bool {
    let starts_name =
        |first: char| first.is_ascii_alphabetic() || !first.is_ascii() || "_\"`[".contains(first);
    word.starts_with(starts_name) && !KEYWORDS.split(' ').any(|keyword| keyword == word)
}
