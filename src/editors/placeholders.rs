//! Placeholders are the parts of a text that a program reads: variables, tags and addresses.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Match, Regex, RegexBuilder};

use super::{Role, Span, source::spliced};

/// Which placeholders a text can have.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// A page, a document or a subtitle.
    Prose,
    /// A string of a locale file.
    Message,
    /// A message of a browser extension.
    Chrome,
}

/// A program fills these in, so a text must neither lose nor gain one.
const VARIABLE: &str = r"(?x)
      \{\{\{? [^{}\n]{0,200} \}\}\}?  |  \{% [^{}\n]{0,200} %\}
    | [$%]? \{ \x20? [^{}\s]{0,80} (?: , [^{}\n]{0,80} )? \x20? \}
    # printf, also as Python and Ruby name its arguments
    | % (?: [0-9]{1,2} \$ | \( [A-Za-z0-9_]{1,80} \) | < [A-Za-z0-9_]{1,80} > )?
      [-+\#]? [0-9]{0,2} (?: \.[0-9]{1,2} )? l{0,2} [sdifu@]
    | %%
    # i18next's nesting, and vue-i18n's links
    | \$t\( [^()\n]{1,200} (?: \( [^()\n]{0,80} \) [^()\n]{0,100} ){0,2} \)
    | \$ [A-Z_]{1,80} \$  |  @: [A-Za-z0-9_.]* [A-Za-z0-9_]";
/// In prose these would too often be something else.
const IN_MESSAGES: &str = r"(?x)
    # Lokalise's references to other keys
      \[% [^\[\]%\n]{1,200} %\]
    # Symfony
    | % [A-Za-z_] [A-Za-z0-9_.]{1,80} %
    # Laravel
    | : [A-Za-z_] [A-Za-z0-9_]*
    # strftime, with at least two codes
    | % [-_^]? [A-Za-z] (?: [-\x20,./:]{0,3} % [-_^]? [A-Za-z] )+";
/// Qt's numbered arguments. They are tried after printf's, which may start alike.
const NUMBERED: &str = "%[1-9]";
const IN_CHROME: &str = r"\$[A-Za-z0-9_@]{1,80}\$|\$[1-9]|\$\$+";
/// An address ends before the punctuation of its sentence.
const OTHER: &str = r#"(?x)
      </? [A-Za-z0-9] [A-Za-z0-9_:.-]* (?: \x20 [^<>\n]{0,500} )? /?>
    | & (?: [A-Za-z]{2,30} | \#x?[0-9A-Fa-f]{1,7} ) ;
    | https?:// [^\s<>"{}\x{3000}-\x{303F}\x{FF00}-\x{FFEF}]* [A-Za-z0-9/=\#]
    | [A-Za-z0-9._+-]{1,64} @ [A-Za-z0-9-]{1,63} (?: \. [A-Za-z0-9-]{1,63} )+
    | \]\( [^()\s]{1,500} \)  |  \[\[ [^\[\]\n]{1,200} \]\]"#;

/// With the default room, the patterns are too large for the quick engine, and a slow one takes over.
const DFA_BYTES: usize = 16 << 20;

static VARIABLES: LazyLock<Regex> = LazyLock::new(|| any_of(&[VARIABLE]));
static OF_PROSE: LazyLock<Regex> = LazyLock::new(|| any_of(&[VARIABLE, OTHER]));
static OF_MESSAGES: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[IN_MESSAGES, VARIABLE, NUMBERED, OTHER]));
static OF_CHROME: LazyLock<Regex> = LazyLock::new(|| any_of(&[IN_CHROME, VARIABLE, OTHER]));

fn any_of(patterns: &[&str]) -> Regex {
    RegexBuilder::new(&patterns.join("|"))
        .dfa_size_limit(DFA_BYTES)
        .build()
        .expect("a valid pattern")
}

/// The matches of `pattern` that are placeholders.
fn find<'t>(pattern: &Regex, text: &'t str) -> impl Iterator<Item = Match<'t>> {
    pattern
        .find_iter(text)
        .filter(|found| !is_prose(&text[..found.start()], found.as_str(), &text[found.end()..]))
}

/// Whether what looks like a placeholder is part of the sentence, as in `40%ige` or `%25`.
fn is_prose(before: &str, found: &str, after: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    let runs_on = after.starts_with(char::is_alphabetic);
    match found.as_bytes() {
        [b':', ..] => before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == ':'),
        [b'%', b'1'..=b'9'] => after
            .strip_prefix(['.', ','])
            .unwrap_or(after)
            .starts_with(is_digit),
        [b'%', b'1'..=b'9', ..] if !found.contains('$') => runs_on,
        [b'%', b'a'..=b'z' | b'-', ..] => runs_on && before.trim_end().ends_with(is_digit),
        _ => false,
    }
}

/// `text` as spans, with a mark for each placeholder.
pub fn split(text: &str, syntax: Syntax) -> Vec<Span> {
    let pattern = match syntax {
        Syntax::Prose => &OF_PROSE,
        Syntax::Message => &OF_MESSAGES,
        Syntax::Chrome => &OF_CHROME,
    };
    let mut spans = Vec::new();
    let mut open_tags: Vec<(&str, usize)> = Vec::new();
    let mut position = 0;
    for found in find(pattern, text) {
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
        spans.push(Span::placeholder(role, placeholder));
    }
    if position < text.len() {
        spans.push(Span::Text(text[position..].to_owned()));
    }
    spans
}

/// The placeholders in `text`, in order.
pub fn all_in(text: &str) -> impl Iterator<Item = &str> {
    find(&OF_PROSE, text).map(|found| found.as_str())
}

/// It is borrowed if `text` has no variable.
pub fn without_variables(text: &str) -> Cow<'_, str> {
    if find(&VARIABLES, text).next().is_none() {
        return text.into();
    }
    let rest = spliced(
        text,
        find(&VARIABLES, text).map(|found| (found.range(), "")),
    );
    // Taking one out can join the halves of another, so the signs that all of them need go too.
    if find(&VARIABLES, &rest).next().is_some() {
        rest.replace(['{', '}', '%', '$', '@'], "").into()
    } else {
        rest.into()
    }
}

fn role_alone(placeholder: &str) -> Role {
    match placeholder.as_bytes() {
        [b'<', ..] | [b'{', b'\\' | b'%', ..] | [b'{', b'{', b'#' | b'/', ..] => Role::Anchor,
        b"{}" | [b'%', .., b's' | b'd' | b'i' | b'f' | b'u' | b'@']
            if !placeholder.contains(['$', '(', '<']) =>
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
