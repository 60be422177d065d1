//! A piece of prose is a paragraph, a cell, a string or a cue: its words, and marks for what must
//! stay.

use super::placeholders;

pub struct Prose {
    /// For a person who looks for it, such as "line 12".
    pub place: String,
    pub spans: Vec<Span>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Span {
    Text(String),
    Mark(Mark),
}

#[derive(Clone, PartialEq, Debug)]
pub struct Mark {
    pub role: Role,
    pub kept: Kept,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Role {
    /// With its `Close`, it encloses words, as a link does. Pairs nest, and never overlap.
    Open,
    Close,
    /// It stands for a word, so a translation may move it.
    Word,
    /// As `Word`, but those of a piece must stay in their order, as each `%s` must.
    OrderedWord,
    /// It is no part of the sentence, and must stay in its order, as a tab or the start of a
    /// bookmark must.
    Anchor,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Kept {
    /// Characters of the text, such as `{name}`.
    Placeholder(String),
    /// The format's own syntax, as it stands in the file.
    Markup(String),
    /// The properties of the text up to its `Close`, in a format that repeats them for each run.
    #[cfg(feature = "documents")]
    Style(String),
}

impl Span {
    /// A mark for the format's own syntax.
    pub fn markup(role: Role, raw: impl Into<String>) -> Self {
        Self::Mark(Mark {
            role,
            kept: Kept::Markup(raw.into()),
        })
    }

    /// None for text.
    pub fn role(&self) -> Option<Role> {
        if let Self::Mark(mark) = self {
            Some(mark.role)
        } else {
            None
        }
    }

    /// Digits count, since someone who redacts a file wants them seen.
    pub fn has_words(&self) -> bool {
        matches!(self, Self::Text(text) if text.contains(char::is_alphanumeric))
    }
}

impl Prose {
    /// It joins text that lies side by side, and marks its placeholders. None if no word is left.
    pub fn new(place: String, spans: Vec<Span>) -> Option<Self> {
        let mut spans: Vec<Span> = joined(spans)
            .into_iter()
            .flat_map(|span| {
                if let Span::Text(text) = &span {
                    placeholders::split(text)
                } else {
                    vec![span]
                }
            })
            .collect();
        // A file may have a million short pieces.
        spans.shrink_to_fit();
        spans
            .iter()
            .any(Span::has_words)
            .then_some(Self { place, spans })
    }

    /// Its words alone.
    pub fn text(&self) -> String {
        self.spans
            .iter()
            .filter_map(|span| {
                if let Span::Text(text) = span {
                    Some(&**text)
                } else {
                    None
                }
            })
            .collect()
    }
}

/// With no empty text, and none beside another.
pub fn joined(spans: impl IntoIterator<Item = Span>) -> Vec<Span> {
    let mut joined: Vec<Span> = Vec::new();
    for span in spans {
        match (joined.last_mut(), span) {
            (Some(Span::Text(last)), Span::Text(text)) => *last += &text,
            (_, Span::Text(text)) if text.is_empty() => {}
            (_, span) => joined.push(span),
        }
    }
    joined
}

impl Kept {
    /// What stands in the file for it.
    pub fn raw(&self) -> &str {
        match self {
            Self::Placeholder(raw) | Self::Markup(raw) => raw,
            #[cfg(feature = "documents")]
            Self::Style(raw) => raw,
        }
    }
}
