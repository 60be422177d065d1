//! Placeholders are the parts of a text that a program reads: variables, tags and addresses.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

use super::{Kept, Mark, Role, Span};

/// A program fills these in, so a text must neither lose nor gain one.
const VARIABLE: &str = r"(?x)
      \{\{\{? [^{}\n]{0,200} \}\}\}?  |  \{% [^{}\n]{0,200} %\}
    | [$%]? \{ \x20? [^{}\s]{0,80} (?: , [^{}\n]{0,80} )? \x20? \}
    | % (?: [0-9]{1,2} \$ | \( [A-Za-z0-9_]{1,80} \) )? [-+\#]? [0-9]{0,2} (?: \.[0-9]{1,2} )? l{0,2} [sdifu@]
    | %% | %[1-9]
    | \$t\( [^)\n]{1,200} \)  |  \$ [A-Z_]{1,80} \$  |  @: [A-Za-z0-9_.]* [A-Za-z0-9_]";

/// An address ends before the punctuation of its sentence.
const OTHER: &str = r#"(?x)
      </? [A-Za-z0-9] [A-Za-z0-9_:.-]* (?: \x20 [^<>\n]{0,500} )? /?>
    | & (?: [A-Za-z]{2,30} | \#x?[0-9A-Fa-f]{1,7} ) ;
    | https?:// [^\s<>"{}\x{3000}-\x{303F}\x{FF00}-\x{FFEF}]* [A-Za-z0-9/=\#]
    | \]\( [^()\s]{1,500} \)  |  \[\[ [^\[\]\n]{1,200} \]\]"#;

static VARIABLES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(VARIABLE).expect("a valid pattern"));
static PLACEHOLDERS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("{VARIABLE}|{OTHER}")).expect("a valid pattern"));

/// `text` as spans, with a mark for each placeholder.
pub fn split(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut open_tags: Vec<(&str, usize)> = Vec::new();
    let mut position = 0;
    for found in PLACEHOLDERS.find_iter(text) {
        if found.start() > position {
            spans.push(Span::Text(text[position..found.start()].to_owned()));
        }
        position = found.end();

        let placeholder = found.as_str();
        let mut role = role_alone(placeholder);
        match placeholder.strip_prefix('<').map(tag_name) {
            Some(name) if placeholder.starts_with("</") => {
                // The tags that were left open inside this pair, such as `<br>`, stay alone.
                let opening = open_tags
                    .iter()
                    .rev()
                    .take(8)
                    .position(|(open, _)| *open == name);
                let opening =
                    opening.and_then(|inner| open_tags.drain(open_tags.len() - 1 - inner..).next());
                if let Some(Span::Mark(opening)) = opening.map(|(_, index)| &mut spans[index]) {
                    opening.role = Role::Open;
                    role = Role::Close;
                }
            }
            Some(name) => open_tags.push((name, spans.len())),
            None => {}
        }
        spans.push(Span::Mark(Mark {
            role,
            kept: Kept::Placeholder(placeholder.to_owned()),
        }));
    }
    if position < text.len() {
        spans.push(Span::Text(text[position..].to_owned()));
    }
    spans
}

/// The placeholders in `text`, in order.
pub fn all_in(text: &str) -> impl Iterator<Item = &str> {
    PLACEHOLDERS.find_iter(text).map(|found| found.as_str())
}

/// It is borrowed if `text` has no variable.
pub fn without_variables(text: &str) -> Cow<'_, str> {
    if !VARIABLES.is_match(text) {
        return text.into();
    }
    // Taking one out can join the halves of another, so the signs that all of them need go too.
    let rest = VARIABLES.replace_all(text, "");
    if VARIABLES.is_match(&rest) {
        rest.replace(['{', '}', '%', '$', '@'], "").into()
    } else {
        rest.into_owned().into()
    }
}

fn role_alone(placeholder: &str) -> Role {
    match placeholder.as_bytes() {
        [b'<', ..] | [b'{', b'\\' | b'%', ..] | [b'{', b'{', b'#' | b'/', ..] => Role::Anchor,
        b"{}" | [b'%', .., b's' | b'd' | b'i' | b'f' | b'u' | b'@']
            if !placeholder.contains(['$', '(']) =>
        {
            Role::OrderedWord
        }
        _ => Role::Word,
    }
}

fn tag_name(after_bracket: &str) -> &str {
    after_bracket
        .trim_start_matches('/')
        .split([' ', '.', '/', '>'])
        .next()
        .unwrap_or_default()
}
