//! A piece of prose is a paragraph, a cell, a string or a cue: its words, and marks for what must
//! stay.

use super::placeholders::{self, Syntax};

pub struct Prose {
    /// For a person who looks for it, such as "line 12".
    pub place: String,
    pub spans: Vec<Span>,
    /// It is no part of the running text, as a title in the front matter or a text box is not.
    pub is_aside: bool,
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

    /// A mark for characters of the text.
    pub fn placeholder(role: Role, text: &str) -> Self {
        Self::Mark(Mark {
            role,
            kept: Kept::Placeholder(text.to_owned()),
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

    /// Digits count, since another language may write a number differently.
    pub fn has_words(&self) -> bool {
        matches!(self, Self::Text(text) if text.contains(char::is_alphanumeric))
    }
}

impl Prose {
    /// It joins text that lies side by side, and marks its placeholders. None if no word is left.
    pub fn new(place: String, spans: Vec<Span>, syntax: Syntax) -> Option<Self> {
        let mut marked = Vec::new();
        for span in joined(spans) {
            match span {
                Span::Text(text) => marked.extend(placeholders::split(&text, syntax)),
                mark => marked.push(mark),
            }
        }
        // A file may have a million short pieces.
        marked.shrink_to_fit();
        marked.iter().any(Span::has_words).then_some(Self {
            place,
            spans: marked,
            is_aside: false,
        })
    }

    /// Its words alone.
    pub fn text(&self) -> String {
        words_of(&self.spans).collect()
    }
}

/// The texts among `spans`.
pub fn words_of(spans: &[Span]) -> impl Iterator<Item = &str> {
    spans.iter().filter_map(|span| match span {
        Span::Text(text) => Some(text.as_str()),
        Span::Mark(_) => None,
    })
}

/// The marks as they stand in the file, with the texts as `escape` writes them.
pub fn written(spans: &[Span], escape: impl Fn(&str) -> String) -> String {
    let mut written = String::new();
    for span in spans {
        match span {
            Span::Text(text) => written += &escape(text),
            Span::Mark(mark) => written += mark.kept.raw(),
        }
    }
    written
}

/// With a mark for each line break, for a text whose lines must stay.
pub fn with_kept_lines(spans: Vec<Span>) -> Vec<Span> {
    let mut kept = Vec::new();
    for span in spans {
        let Span::Text(text) = &span else {
            kept.push(span);
            continue;
        };
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                kept.push(Span::placeholder(Role::Anchor, "\n"));
            }
            kept.push(Span::Text(line.to_owned()));
        }
    }
    kept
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
