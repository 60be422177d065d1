//! Rewrites a statement so that its arithmetic is right or fails. SQLite's own `/` truncates, and
//! it calculates with text as with whatever digits that starts with, so `1,234 kg` counts as 1.

use super::{
    operands::{CHECKED_CAST, CHECKED_OPERAND},
    tokens::{Tokens, is_name},
};

const SIGNS: [&str; 5] = ["+", "-", "*", "/", "%"];
/// These operators take their operands before an arithmetic sign can.
const TIGHTER: [&str; 3] = ["||", "->", "->>"];
/// After one of these, a name or a bracket is no value of its own.
const BEFORE_NO_OPERAND: [&str; 10] = [
    ".", "collate", "filter", "glob", "in", "like", "match", "over", "regexp", "values",
];
/// A cast gives a number unless its type has one of these in its name.
const TEXT_TYPES: [&str; 4] = ["text", "char", "clob", "blob"];

/// What is written before and after one token.
#[derive(Clone, Default)]
struct Additions {
    before: String,
    after: String,
}

/// `sql` with a check around each operand, and with no division that truncates.
pub fn made_exact(sql: &str, tokens: &Tokens) -> String {
    let mut additions = vec![Additions::default(); tokens.words.len()];
    for index in 1..additions.len() {
        if tokens.word(index) == "/" {
            // Both signs bind alike and from the left, so this makes just the dividend a float.
            additions[index].before += "* 1.0 ";
        }
        if let Some(last) = end_of_value(tokens, index)
            && is_operand(tokens, index, last)
        {
            additions[index].before += &format!(" {CHECKED_OPERAND}(");
            additions[last].after += ")";
        }
        if let Some(last) = end_of_cast_value(tokens, index) {
            additions[index + 2].before += &format!(" {CHECKED_CAST}(");
            additions[last].after += ")";
        }
    }
    let mut exact = String::new();
    let mut copied = 0;
    for (bytes, added) in tokens.bytes.iter().zip(additions) {
        exact += &sql[copied..bytes.start];
        exact += &added.before;
        exact += &sql[bytes.clone()];
        exact += &added.after;
        copied = bytes.end;
    }
    exact
}

/// The last token of the column, call, bracket or `CASE` that starts at `first`. None if none does.
fn end_of_value(tokens: &Tokens, first: usize) -> Option<usize> {
    let before = tokens.word(first - 1);
    if is_name(before) || BEFORE_NO_OPERAND.contains(&before) {
        return None;
    }
    if !is_name(tokens.word(first)) {
        return tokens.closing(first);
    }
    let mut last = first;
    while tokens.word(last + 1) == "." && last + 2 < tokens.words.len() {
        last += 2;
    }
    if tokens.word(last + 1) == "(" {
        last = tokens.closing(last + 1)?;
        while matches!(tokens.word(last + 1), "filter" | "over") && last + 2 < tokens.words.len() {
            last = tokens.closing(last + 2).unwrap_or(last + 2);
        }
    }
    while matches!(tokens.word(last + 1), "->" | "->>") && tokens.word(last + 2).starts_with('\'') {
        last += 2;
    }
    // In `x'01'`, the letter belongs to the quotation.
    if tokens.word(last + 1).starts_with('\'') {
        return None;
    }
    Some(last)
}

/// Whether SQLite calculates with the value from `first` to `last`.
fn is_operand(tokens: &Tokens, first: usize, last: usize) -> bool {
    let (before, after) = (tokens.word(first - 1), tokens.word(last + 1));
    if TIGHTER.contains(&before) || TIGHTER.contains(&after) {
        return false;
    }
    let is_argument = before == "(" && tokens.word(first - 2) == "abs" && after == ")";
    is_argument || SIGNS.contains(&before) || SIGNS.contains(&after)
}

/// The token before the `AS` of a cast to a number. None if no such cast starts at `first`.
fn end_of_cast_value(tokens: &Tokens, first: usize) -> Option<usize> {
    if tokens.word(first) != "cast" {
        return None;
    }
    let closing = tokens.closing(first + 1)?;
    let keyword = (first + 3..closing).rfind(|index| tokens.word(*index) == "as")?;
    let type_name = tokens.words[keyword + 1..closing].concat();
    if TEXT_TYPES.iter().any(|name| type_name.contains(name)) {
        return None;
    }
    Some(keyword - 1)
}
