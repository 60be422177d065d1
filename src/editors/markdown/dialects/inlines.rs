//! The constructs that stand within a line. A new one is a row in `ENCLOSED` or in `PATTERNS`.

use std::sync::LazyLock;

use regex::Regex;

use super::{Construct, shortcodes};
use crate::editors::Role;

/// What opens and what closes a construct that may run over several lines.
const ENCLOSED: [(&str, &str, Role); 14] = [
    // Hugo's shortcodes, and the tags, comments and variables of Liquid, Jinja and Vue.
    ("{{<", ">}}", Role::Anchor),
    ("{{%", "%}}", Role::Anchor),
    ("{{{", "}}}", Role::Word),
    ("{{", "}}", Role::Word),
    ("{%", "%}", Role::Anchor),
    ("{# ", "#}", Role::Anchor),
    ("{/*", "*/}", Role::Anchor),
    // HTML whose content is no prose.
    ("<!--", "-->", Role::Anchor),
    ("<script", "</script>", Role::Anchor),
    ("<style", "</style>", Role::Anchor),
    ("<svg", "</svg>", Role::Anchor),
    ("<pre", "</pre>", Role::Anchor),
    ("<code", "</code>", Role::Word),
    ("<kbd", "</kbd>", Role::Word),
];

/// Each with the characters that it can start with.
const PATTERNS: [(&str, &str, Role); 10] = [
    // Lists of attributes, as in kramdown, MkDocs and Docusaurus.
    (
        "{",
        r#"\{(?::[^{}\n]*| *(?:[#.][A-Za-z0-9_]|[A-Za-z][A-Za-z-]*=[^ =])[^{}\n]*)\}"#,
        Role::Anchor,
    ),
    // Obsidian's links and embedded files, its comments, the ids of its blocks, and its tags.
    ("![", r"!?\[\[[^\[\]\n]+\]\]", Role::Word),
    ("%", r"%%[^%\n]+%%", Role::Anchor),
    ("^", r"\^[A-Za-z0-9-]+(?mR:$)", Role::Anchor),
    ("#", r"#[A-Za-z][A-Za-z0-9_/-]+", Role::Word),
    // The marks of footnotes.
    ("[", r"\[\^[^\]\s]+\]", Role::Anchor),
    // PyMdown's keys, and emoji.
    ("+", r#"\+\+[A-Za-z0-9"][^\s]*?\+\+"#, Role::Word),
    (":", r":[a-z][a-z0-9_+-]+:", Role::Word),
    // Formulas, as MathJax writes them.
    (
        "\\",
        r"\\\((?:[^ \n]+?|[^\n]*?[\\=^_][^\n]*?)\\\)",
        Role::Word,
    ),
    // Directives, and the roles of MyST.
    (
        ":{",
        r":[a-z][a-z-]*\[[^\]\n]*\](?:\{[^}\n]*\})?|\{[a-z:-]+\}`[^`\n]+`",
        Role::Word,
    ),
];
const BLOCK_TAGS: &str = "address article aside blockquote body caption center col colgroup dd details \
    dialog div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html \
    iframe legend li main nav ol option p section summary table tbody td tfoot th thead title tr ul";
const LONGEST_PATTERN: usize = 400;
const LONGEST_CONSTRUCT: usize = 100_000;

static ANCHORED: LazyLock<[Regex; PATTERNS.len()]> = LazyLock::new(|| {
    PATTERNS.map(|(_, pattern, _)| Regex::new(&format!("^(?:{pattern})")).expect("a valid pattern"))
});

pub struct Finder<'a> {
    page: &'a str,
    is_mdx: bool,
    /// How far the last search went.
    pub position: usize,
    /// How many more bytes may be searched in vain. It keeps the time linear in the page.
    patience: usize,
}

impl<'a> Finder<'a> {
    pub fn new(page: &'a str, is_mdx: bool) -> Self {
        Self {
            page,
            is_mdx,
            position: 0,
            patience: 16 * page.len() + 200 * LONGEST_CONSTRUCT,
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.patience == 0
    }

    /// Those that start between `start` and `end`. If one goes on past `end`, so does the search,
    /// to the end of that line. HTML's own tags are left to the parser unless `takes_html`.
    pub fn constructs(&mut self, start: usize, mut end: usize, takes_html: bool) -> Vec<Construct> {
        let mut found = Vec::new();
        self.position = start;
        while let Some(gap) =
            self.page[self.position..end].find(|sign| "{<![%^#+:\\`".contains(sign))
        {
            let at = self.position + gap;
            let rest = &self.page[at..self.page.floor_char_boundary(at + LONGEST_CONSTRUCT)];
            let construct = self.construct(at, rest, takes_html);
            self.position =
                at + construct.map_or_else(|| self.literal_length(rest), |(length, _)| length);
            if let Some((_, role)) = construct {
                found.push(Construct {
                    bytes: at..self.position,
                    role,
                });
            }
            if self.position > end {
                end = super::line_end(self.page, self.position);
            }
        }
        found
    }

    /// The length and the role of the construct that `rest` starts with.
    fn construct(&mut self, at: usize, rest: &str, takes_html: bool) -> Option<(usize, Role)> {
        if let Some(found) = self.enclosed(rest) {
            return Some(found);
        }
        if let Some(found) = by_pattern(&self.page[..at], rest) {
            return Some(found);
        }
        if rest.starts_with('{') && self.is_mdx {
            return Some((self.search(rest, expression_length)?, Role::Word));
        }
        let name = tag_name(rest)?;
        let is_component =
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        if !takes_html && !is_component {
            return None;
        }
        Some((self.search(rest, tag_length)?, Role::Anchor))
    }

    fn enclosed(&mut self, rest: &str) -> Option<(usize, Role)> {
        let opens = |opener: &str| match tag_name(rest) {
            Some(name) => !rest.starts_with("</") && opener[1..] == *name,
            None => rest.starts_with(opener) && !opener.ends_with(char::is_alphabetic),
        };
        let (opener, closer, role) = ENCLOSED.into_iter().find(|(opener, ..)| opens(opener))?;
        let length = self.search(rest, |rest| {
            Some(rest[opener.len()..].find(closer)? + opener.len() + closer.len())
        })?;
        if opener == "{{" && (self.is_mdx || has_blank_line(&rest[..length])) {
            return None;
        }
        let (tag, after) = rest.split_at(length);
        if opener.starts_with('{')
            && let Some(name) = shortcodes::opened_code(tag, after)
            && let Some(with_code) = self.search(rest, |rest| shortcodes::code_length(rest, name))
        {
            return Some((with_code, role));
        }
        Some((length, role))
    }

    /// How much to pass over where no construct starts: an escape, a span of code, or one sign.
    fn literal_length(&mut self, rest: &str) -> usize {
        let backticks = rest.len() - rest.trim_start_matches('`').len();
        if backticks > 0 {
            return self
                .search(rest, |rest| span_length(rest, backticks))
                .unwrap_or(backticks);
        }
        let is_escape = rest.starts_with('\\')
            && rest[1..].starts_with(|next: char| next.is_ascii_punctuation());
        1 + usize::from(is_escape)
    }

    fn search(&mut self, rest: &str, length: impl Fn(&str) -> Option<usize>) -> Option<usize> {
        if self.has_given_up() {
            return None;
        }
        let found = length(rest);
        if found.is_none() {
            self.patience = self.patience.saturating_sub(rest.len());
        }
        found
    }
}

fn by_pattern(before: &str, rest: &str) -> Option<(usize, Role)> {
    let first = rest.chars().next()?;
    let is_in_word = before.ends_with(|last: char| last.is_ascii_alphanumeric());
    let is_after_space = before.is_empty() || before.ends_with(char::is_whitespace);
    if ":+".contains(first) && is_in_word
        || "#^".contains(first) && (!is_after_space || before.ends_with(": "))
    {
        return None;
    }
    let start = &rest[..rest.floor_char_boundary(LONGEST_PATTERN)];
    for (index, (firsts, _, role)) in PATTERNS.iter().enumerate() {
        if firsts.contains(first)
            && let Some(found) = ANCHORED[index].find(start)
        {
            // `[[1]](#notes)` is an ordinary link.
            let is_link = found.as_str().ends_with("]]") && rest[found.end()..].starts_with('(');
            let is_definition = found.as_str().starts_with("[^")
                && rest[found.end()..].starts_with(':')
                && is_line_start(before);
            return (!is_link && !is_definition).then_some((found.end(), *role));
        }
    }
    None
}

fn is_line_start(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t', '>']);
    before.is_empty() || before.ends_with(['\r', '\n'])
}

fn has_blank_line(text: &str) -> bool {
    text.lines().skip(1).any(|line| line.trim().is_empty())
}

/// A span of code ends at as many backticks as opened it, within its paragraph.
fn span_length(rest: &str, backticks: usize) -> Option<usize> {
    let mut position = backticks;
    loop {
        let start = position + rest[position..].find('`')?;
        position = rest.len() - rest[start..].trim_start_matches('`').len();
        if position - start == backticks {
            let runs_over = has_blank_line(&rest[..start])
                || backticks < 3 && rest[..start].contains("```") && rest[..start].contains('\n');
            return (!runs_over).then_some(position);
        }
    }
}

/// The name of the tag that `rest` starts with. It is empty for JSX's `<>`.
fn tag_name(rest: &str) -> Option<&str> {
    let inner = rest.strip_prefix("</").or(rest.strip_prefix('<'))?;
    let after =
        inner.trim_start_matches(|part: char| part.is_ascii_alphanumeric() || "._-".contains(part));
    let name = &inner[..inner.len() - after.len()];
    let is_named = name.starts_with(char::is_alphabetic)
        && (after.is_empty() || after.starts_with(char::is_whitespace) || after.starts_with("/>"));
    (is_named || after.starts_with('>') && !name.starts_with(char::is_numeric)).then_some(name)
}

/// Whether `text` starts with the tag of a component, or of an element that takes lines of its own.
pub fn is_block_tag(text: &str) -> bool {
    tag_name(text).is_some_and(|name| {
        name.starts_with(char::is_uppercase) || BLOCK_TAGS.split(' ').any(|known| known == name)
    })
}

/// Whether the parser takes `line` for the start of a block of HTML.
pub fn opens_html(line: &str, starts_block: bool) -> bool {
    let is_html = tag_name(line).is_some_and(|name| {
        name.starts_with(char::is_lowercase)
            && !ENCLOSED.iter().any(|(opener, ..)| opener[1..] == *name)
    });
    is_html
        && (is_block_tag(line) || starts_block && tag_length(line) == Some(line.trim_end().len()))
}

fn tag_length(rest: &str) -> Option<usize> {
    let mut position = 1;
    loop {
        position += rest[position..].find(['>', '<', '"', '\'', '{'])?;
        position += match rest.as_bytes()[position] {
            b'>' => return Some(position + 1),
            b'<' => return None,
            b'{' => expression_length(&rest[position..])?,
            quote => rest[position + 1..].find(char::from(quote))? + 2,
        };
    }
}

/// Up to the brace that closes a JavaScript expression.
fn expression_length(rest: &str) -> Option<usize> {
    let mut depth = 0;
    let mut position = 0;
    loop {
        position += rest[position..].find(['{', '}', '"', '\'', '`'])? + 1;
        match rest.as_bytes()[position - 1] {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(position),
            b'}' => depth -= 1,
            // After a letter it is an apostrophe in the text of an element.
            b'\'' if rest[..position - 1].ends_with(char::is_alphabetic) => {}
            quote => position += string_length(&rest[position..], quote).unwrap_or(0),
        }
    }
}

/// Up to the closing `quote`. Only a template runs over lines.
fn string_length(rest: &str, quote: u8) -> Option<usize> {
    let mut is_escaped = false;
    for (at, byte) in rest.bytes().enumerate() {
        if byte == quote && !is_escaped {
            return Some(at + 1);
        }
        if byte == b'\n' && quote != b'`' {
            return None;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    None
}
