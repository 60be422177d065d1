//! The constructs that take whole lines. A new one is a row in `RULES`.

use std::{ops::Range, sync::LazyLock};

use regex::{Regex, RegexSet};

use crate::contract::warning::Warning;

/// What a rule's line is.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    /// Syntax, apart from the group `title`.
    Syntax,
    /// The same, and what is indented below it is Markdown.
    Container,
    /// As a container, with a label that stays. Tabs are linked by their labels.
    Tab,
    /// The start of a block that stays, up to a line with this text.
    Until(&'static str),
    /// Something that no rule above knows.
    Unknown,
}

/// The first that matches a whole line, without its indent, counts.
const RULES: [(&str, Line); 18] = [
    // Docusaurus and VitePress: admonitions and containers.
    (
        r":{3,}[[:word:]-]+\[(?<title>.+)\](?:\{.*\})?",
        Line::Syntax,
    ),
    (
        r":{3,} *[a-z][a-z-]* +(?<title>[^{\s].*?)(?: *\{[^{}]*\})?",
        Line::Syntax,
    ),
    (
        r":{3,}.*|::[a-z][[:word:]-]*(?:\[.*\])?(?:\{.*\})?",
        Line::Syntax,
    ),
    // MkDocs: admonitions, tabs and PyMdown's blocks.
    (
        r#"(?:!!!|\?\?\?\+?) +[[:word:] -]+ "(?<title>.+)""#,
        Line::Container,
    ),
    (
        r#"(?:!!!|\?\?\?\+?) +[[:word:] -]+(?: "")?"#,
        Line::Container,
    ),
    (r#"===[!+]{0,2} +".*""#, Line::Tab),
    (
        r"/{3,} *[[:word:]-]+ *\| *(?<title>.+)|/{3,}(?: *[[:word:]-]+)?",
        Line::Syntax,
    ),
    // MkDocs, VitePress and mdBook: includes, tables of contents and abbreviations.
    (r"-+8<-+", Line::Until("8<")),
    (
        r";?-+8<-+ .*|<<< .*|\{!.*!\}|\{\*.*\*\}|!include .*",
        Line::Syntax,
    ),
    (
        r"\[TOC\]|\[\[_?(?:toc|TOC)_?\]\]|\*\[[^\]]+\]:.*",
        Line::Syntax,
    ),
    // The definitions of links and footnotes, which MkDocs allows at any indent.
    (r#"\[[^\]^][^\]]*\]: +\S+(?: +".*")?"#, Line::Syntax),
    (r"\[\^[^\]]+\]:", Line::Container),
    // Obsidian's callouts, and GitHub's alerts.
    (
        r"\[![[:word:]-]+(?:\|[^\]]*)?\][-+]?(?: +(?<title>.+))?",
        Line::Syntax,
    ),
    // Obsidian's comments.
    (r"%%", Line::Until("%%")),
    // Formulas.
    (r"\$\$", Line::Until("$$")),
    (r"\\\[", Line::Until(r"\]")),
    (r"\\begin\{.*", Line::Until(r"\end{")),
    (
        r"(?:@{2,}|%{3,}|\^{3,}|;{3,}|!{3,} |\?{3,} |\.\. [[:word:]-]+::|@\[[a-z]+\]\(|@(?:include|import|snippet)\b).*",
        Line::Unknown,
    ),
];
/// A block that stays ends within this many bytes.
const LONGEST_BLOCK: usize = 20_000;

fn whole_lines() -> impl Iterator<Item = String> {
    RULES.iter().map(|(pattern, _)| format!("^(?:{pattern})$"))
}

static ANY_RULE: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(whole_lines()).expect("valid patterns"));
static EACH_RULE: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    whole_lines()
        .map(|pattern| Regex::new(&pattern).expect("a valid pattern"))
        .collect()
});
/// MDX's `import` and `export`, told from a sentence that starts with such a word.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let import = r#"import\s+(?:["'{*]|[A-Za-z_$][A-Za-z0-9_$]*\s*(?:,\s*[{*]|\sfrom\s*["']))"#;
    let export = r"export\s+(?:[{*]|default\s|(?:const|let|var)\s+\S+\s*[=:]|(?:async\s+)?function\b|class\s+[A-Z])";
    Regex::new(&format!("^(?:{import}|{export})")).expect("a valid pattern")
});

/// Its positions count from the start of its first line.
pub struct Block {
    pub length: usize,
    /// The part that a reader sees.
    pub title: Option<Range<usize>>,
    /// What is indented below it is Markdown, and not code.
    pub has_content: bool,
    pub note: Option<Warning>,
}

pub fn is_import(line: &str) -> bool {
    IMPORT.is_match(line)
}

/// The construct that `rest` starts with. Its first line has `length` bytes. `is_outermost` says
/// that this line is not indented and goes on with no paragraph.
pub fn find(rest: &str, length: usize, is_outermost: bool) -> Option<Block> {
    let line = rest[..length].trim_end();
    let mut block = Block {
        length,
        title: None,
        has_content: false,
        note: None,
    };
    if is_outermost && is_import(line) {
        block.length = code_length(rest);
        return Some(block);
    }
    if line.starts_with(char::is_alphanumeric) {
        return None;
    }
    let rule = ANY_RULE.matches(line).into_iter().next()?;
    let kind = RULES[rule].1;
    block.title = EACH_RULE[rule]
        .captures(line)?
        .name("title")
        .map(|title| title.range());
    block.has_content = matches!(kind, Line::Container | Line::Tab);
    match kind {
        Line::Tab => block.note = Some(Warning::Attributes),
        Line::Unknown => block.note = Some(Warning::UnknownSyntax),
        Line::Until(closer) => {
            let closer = length
                + rest[length..rest.floor_char_boundary(length + LONGEST_BLOCK)].find(closer)?;
            block.length = super::line_end(rest, closer);
        }
        Line::Syntax | Line::Container => {}
    }
    Some(block)
}

/// JavaScript goes on to the first blank line outside its brackets and templates.
fn code_length(rest: &str) -> usize {
    let mut length = 0;
    let mut depth = 0;
    let mut backticks = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim().is_empty() && depth <= 0 && backticks % 2 == 0 {
            break;
        }
        depth += line.matches(['{', '(', '[']).count() as isize;
        depth -= line.matches(['}', ')', ']']).count() as isize;
        backticks += line.matches('`').count();
        length += line.len();
    }
    rest[..length].trim_end().len()
}
