//! Runs as spans, and spans as runs. Office splits a sentence into runs at random, so those that
//! look alike are joined. The look that most of the text has needs no mark.

use std::{collections::HashMap, mem};

use quick_xml::escape::partial_escape;

use crate::{
    editors::{Kept, Mark, Role, Span},
    office::xml::Element,
};

/// Properties that make no difference that a reader would notice.
const UNSEEN: [&str; 11] = [
    "lang",
    "noProof",
    "kern",
    "spacing",
    "w",
    "bCs",
    "iCs",
    "szCs",
    "webHidden",
    "snapToGrid",
    "rPrChange",
];

pub enum Item<'a> {
    Text {
        text: String,
        properties: &'a str,
        look: String,
    },
    Markup {
        role: Role,
        raw: String,
    },
    /// It takes no room, so it can wait for the end of a word.
    Bookmark(&'a str),
}

/// Equal for runs that look alike.
pub fn look(properties: &Element, xml: &str) -> String {
    let is_seen = |property: &&Element| match property.name.as_str() {
        "rFonts" => property.opening_tag(xml).contains("ascii"),
        name => !UNSEEN.contains(&name),
    };
    properties
        .children()
        .filter(is_seen)
        .map(|property| property.raw(xml))
        .collect()
}

/// A paragraph's items as spans, inside a pair for its usual look.
pub fn spans(items: Vec<Item>) -> Vec<Span> {
    let style = |role, properties: &str| {
        Span::Mark(Mark {
            role,
            kept: Kept::Style(properties.to_owned()),
        })
    };
    let (usual_look, usual_properties) = usual(&items);
    let mut spans = vec![style(Role::Open, usual_properties)];
    let mut open_look: Option<String> = None;
    let mut bookmarks = String::new();
    for item in items {
        let look = match &item {
            Item::Bookmark(raw) if matches!(spans.last(), Some(Span::Text(text)) if text.ends_with(char::is_alphanumeric)) =>
            {
                bookmarks += raw;
                continue;
            }
            Item::Text { text, .. } if text.is_empty() => continue,
            // A bold space between plain words is a slip that nobody sees.
            Item::Text { text, look, .. } if text == " " && open_look.as_ref() != Some(look) => {
                None
            }
            Item::Text { look, .. } => Some(look.clone()).filter(|look| *look != usual_look),
            _ => None,
        };
        let is_same_look = look == open_look;
        if !is_same_look && open_look.is_some() {
            spans.push(style(Role::Close, ""));
        }
        open_look = look;
        let mut waiting = || {
            (!bookmarks.is_empty()).then(|| Span::markup(Role::Anchor, mem::take(&mut bookmarks)))
        };
        match item {
            Item::Text {
                text, properties, ..
            } => {
                let word_end = if is_same_look {
                    text.find(|letter: char| !letter.is_alphanumeric())
                } else {
                    Some(0)
                };
                let (rest_of_word, after) = text.split_at(word_end.unwrap_or(text.len()));
                spans.push(Span::Text(rest_of_word.to_owned()));
                if !after.is_empty() {
                    spans.extend(waiting());
                    if !is_same_look && open_look.is_some() {
                        spans.push(style(Role::Open, properties));
                    }
                    spans.push(Span::Text(after.to_owned()));
                }
            }
            Item::Markup { role, raw } => {
                spans.extend(waiting().into_iter().chain([Span::markup(role, raw)]))
            }
            Item::Bookmark(raw) => spans.extend(
                waiting()
                    .into_iter()
                    .chain([Span::markup(Role::Anchor, raw)]),
            ),
        }
    }
    spans.extend(open_look.map(|_| style(Role::Close, "")));
    if !bookmarks.is_empty() {
        spans.push(Span::markup(Role::Anchor, bookmarks));
    }
    spans.push(style(Role::Close, ""));
    spans
}

/// The look with the fewest properties among those that much of the text has, and the properties of
/// its first run. Words that lose their marks get it, so it should be the plain one.
fn usual<'a>(items: &[Item<'a>]) -> (String, &'a str) {
    let mut looks: HashMap<&str, (usize, &str)> = HashMap::new();
    for item in items {
        if let Item::Text {
            text,
            properties,
            look,
        } = item
        {
            looks.entry(look).or_insert((0, properties)).0 += text.trim().len();
        }
    }
    let most = looks.values().map(|(length, _)| *length).max().unwrap_or(0);
    let common = looks
        .into_iter()
        .filter(|(_, (length, _))| length * 4 >= most);
    common
        .min_by_key(|(look, _)| (look.len(), *look))
        .map(|(look, (_, properties))| (look.to_owned(), properties))
        .unwrap_or_default()
}

/// The spans as XML. `run` writes one run, from its properties and its escaped text.
pub fn write(spans: &[Span], run: impl Fn(&str, &str) -> String) -> String {
    let mut xml = String::new();
    let mut styles: Vec<&str> = Vec::new();
    for span in spans {
        let text = match span {
            Span::Text(text) => text,
            Span::Mark(Mark { role, kept }) => match kept {
                Kept::Placeholder(text) => text,
                Kept::Markup(raw) => {
                    xml += raw;
                    continue;
                }
                Kept::Style(properties) if *role == Role::Open => {
                    styles.push(properties);
                    continue;
                }
                Kept::Style(_) => {
                    styles.pop();
                    continue;
                }
            },
        };
        let properties = styles.last().copied().unwrap_or_default();
        xml += &run(properties, &partial_escape(text.replace(is_forbidden, "")));
    }
    xml
}

/// XML cannot hold these, even as references.
fn is_forbidden(character: char) -> bool {
    matches!(character, '\0'..='\u{8}' | '\u{B}'..='\u{1F}' | '\u{FFFE}' | '\u{FFFF}')
}
