//! Some of Hugo's shortcodes and Liquid's tags enclose code, and not prose. A site may define its
//! own, so these are told by their name, their arguments or their first line.

use std::sync::LazyLock;

use regex::Regex;

/// A name with one of these parts, such as `code-toggle`, encloses code.
const CODE_WORDS: [&str; 14] = [
    "capture",
    "chart",
    "code",
    "codeblock",
    "comment",
    "console",
    "goat",
    "highlight",
    "katex",
    "math",
    "mermaid",
    "qr",
    "rawhtml",
    "terminal",
];

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\{(?:\{[<%]|%-?) *(?<end>/ *|end)?(?<name>[A-Za-z][A-Za-z0-9_-]*)(?: [^}]*)?-?[>%]\}\}?",
    )
    .expect("a valid pattern")
});
/// A tag's line ends, and the next is a setting or the name of a section, as in TOML.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^[ \t]*\r?\n[ \t]*(?:[A-Za-z_][A-Za-z0-9_.-]* *= *["'\[0-9tf]|\[\[?[A-Za-z_][A-Za-z0-9_.-]*\]\]?\r?\n)"#)
        .expect("a valid pattern")
});

/// The name of `tag`, if it opens code. `after` is the text that follows it.
pub fn opened_code<'a>(tag: &'a str, after: &str) -> Option<&'a str> {
    let found = TAG.captures(tag)?;
    if found.name("end").is_some() || tag.ends_with("/>}}") {
        return None;
    }
    let name = found.name("name")?.as_str();
    let has_code_word = name
        .split(['-', '_'])
        .any(|part| CODE_WORDS.contains(&part));
    // Docsy shows a tab that names a language as code.
    let is_code_tab = name == "tab" && tag.contains(" lang=");
    (has_code_word || is_code_tab || SETTING.is_match(after)).then_some(name)
}

/// From the tag that `rest` starts with to the end of the one that closes it. None if another of
/// that `name` opens first.
pub fn code_length(rest: &str, name: &str) -> Option<usize> {
    let mut later = TAG.captures_iter(rest).skip(1);
    let next = later.find(|tag| &tag["name"] == name)?;
    next.name("end").map(|_| next.get_match().end())
}
