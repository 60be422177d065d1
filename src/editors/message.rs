//! A message is a string of a locale file. Its lines and its plural forms are pieces of their own.

use std::{mem, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Prose, Replacements, Role, Span, placeholders::Syntax, words_of};

/// What starts a choice in an ICU message, and what leads from one of its branches to the next.
const CHOICE: &str =
    r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,(?:\s*offset:\d+)?\s*=?[\w-]+\s*\{";
const NEXT_BRANCH: &str = r"^\}\s*(?:\}|=?[\w-]+\s*\{)";

static CHOICES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("^{CHOICE}")).expect("a valid pattern"));
static NEXT_BRANCHES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(NEXT_BRANCH).expect("a valid pattern"));
/// The counts for which a plural form holds in Laravel and Symfony, such as `{0}` or `[2,*]`.
static COUNTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:\{[0-9, ]+\}|[\[\]] *(?:[-0-9.*]+|-Inf) *, *(?:[-0-9.*]+|\+?Inf) *[\[\]])")
        .expect("a valid pattern")
});

/// Where a piece stands in its message, and what its new words must not disturb.
pub struct Stretch {
    pub bytes: Range<usize>,
    /// The message has ICU's choices, so a brace is syntax.
    has_choice: bool,
    /// Bars part its plural forms.
    has_forms: bool,
}

/// The pieces of `message`, which stands at `place`.
pub fn pieces(message: &str, place: &str, syntax: Syntax) -> (Vec<Stretch>, Vec<Prose>) {
    let (ranges, has_choice) = stretches(message);
    let has_forms = !has_choice && message.contains('|');
    let mut found = (Vec::new(), Vec::new());
    for mut bytes in ranges {
        if has_forms && let Some(counts) = COUNTS.find(&message[bytes.clone()]) {
            bytes.start += counts.len();
        }
        let spans = spans(&message[bytes.clone()], has_choice);
        if let Some(piece) = Prose::new(place.to_owned(), spans, syntax) {
            found.0.push(Stretch {
                bytes,
                has_choice,
                has_forms,
            });
            found.1.push(piece);
        }
    }
    found
}

/// For each of a slot's `pieces` that has a replacement, its bytes and its new text. The three
/// lists are by piece.
pub fn edits(
    pieces: Range<usize>,
    stretches: &[Stretch],
    prose: &[Prose],
    replacements: &Replacements,
) -> Vec<(Range<usize>, String)> {
    let mut edits = Vec::new();
    for piece in pieces {
        if let Some(spans) = &replacements[piece] {
            let stretch = &stretches[piece];
            edits.push((
                stretch.bytes.clone(),
                stretch.write(spans, &prose[piece].spans),
            ));
        }
    }
    edits
}

impl Stretch {
    /// Whether `spans` add no plural form.
    pub fn fits(&self, spans: &[Span]) -> bool {
        !self.has_forms || !words_of(spans).any(|text| text.contains('|'))
    }

    /// The new `spans` as text of the message. `source` are those that they replace.
    fn write(&self, spans: &[Span], source: &[Span]) -> String {
        let is_printf = source
            .iter()
            .any(|span| span.role() == Some(Role::OrderedWord) && mark_of(span).starts_with('%'))
            && !words_of(source).any(|text| text.contains('%'));
        // If the source quotes a placeholder, its format either allows that or means it.
        let may_quote = source
            .windows(2)
            .any(|pair| ends_in_quote(&pair[0]) && is_icu_argument(&pair[1]));
        let mut written = String::new();
        let mut is_quote_open = false;
        for (index, span) in spans.iter().enumerate() {
            let Span::Text(text) = span else {
                written += mark_of(span);
                continue;
            };
            let mut text = text.clone();
            if self.has_choice {
                text = text.replace('{', "(").replace('}', ")");
            }
            if is_printf {
                text = text.replace('%', "%%");
            }
            if mem::take(&mut is_quote_open) && text.starts_with('\'') {
                text.replace_range(..1, "’");
            }
            // To ICU, an apostrophe before a brace starts a literal text.
            let is_before_syntax = spans
                .get(index + 1)
                .map_or(self.has_choice, is_icu_argument);
            if is_before_syntax && text.ends_with('\'') && !text.ends_with("''") {
                text.pop();
                is_quote_open = index + 1 < spans.len() && !text.ends_with(char::is_alphanumeric);
                text.push(match is_quote_open {
                    true if may_quote => '\'',
                    true => '‘',
                    false => '’',
                });
                is_quote_open &= !may_quote;
            }
            written += &text;
        }
        written
    }
}

/// Empty for text.
fn mark_of(span: &Span) -> &str {
    match span {
        Span::Mark(mark) => mark.kept.raw(),
        Span::Text(_) => "",
    }
}

fn ends_in_quote(span: &Span) -> bool {
    matches!(span, Span::Text(text) if text.ends_with('\''))
}

fn is_icu_argument(span: &Span) -> bool {
    let mark = mark_of(span);
    mark == "#" || mark.starts_with('{') && !mark.starts_with("{{")
}

/// The parts of `text` between line ends, tabs and the syntax of choices, and whether it has an ICU
/// choice.
fn stretches(text: &str) -> (Vec<Range<usize>>, bool) {
    let length_of = |pattern: &Regex, rest: &str| Some(pattern.find(rest)?.len());
    let mut stretches = Vec::new();
    let mut start = 0;
    let mut has_choice = false;
    // The open braces, each true if it opens a branch.
    let mut braces = Vec::new();
    for (at, character) in text.char_indices() {
        let rest = &text[at..];
        let syntax = match character {
            _ if at < start => None,
            '{' => {
                let choice = length_of(&CHOICES, rest);
                has_choice |= choice.is_some();
                braces.push(choice.is_some());
                choice
            }
            '}' if braces.pop() == Some(true) => {
                let next = length_of(&NEXT_BRANCHES, rest).unwrap_or(1);
                if rest[..next].ends_with('{') {
                    braces.push(true);
                }
                Some(next)
            }
            // vue-i18n and Laravel part a message's plural forms with a bar.
            '|' if braces.is_empty() => Some(1),
            _ => character.is_control().then_some(character.len_utf8()),
        };
        if let Some(length) = syntax {
            stretches.push(mem::replace(&mut start, at + length)..at);
        }
    }
    stretches.push(start..text.len());
    (stretches, has_choice)
}

/// In a choice, `#` stands for the number.
fn spans(text: &str, is_in_choice: bool) -> Vec<Span> {
    if !is_in_choice {
        return vec![Span::Text(text.to_owned())];
    }
    let mut spans = Vec::new();
    for (index, words) in text.split('#').enumerate() {
        if index > 0 {
            spans.push(Span::placeholder(Role::Word, "#"));
        }
        spans.push(Span::Text(words.to_owned()));
    }
    spans
}
