//! A piece is a segment on its way to the model, with the label that it is shown under. A part is one request's pieces.

use std::sync::Arc;

use crate::{
    contract::error::Result,
    text::{Content, Fault, Passage, Picture, Place, Segment, TableHead, TableHeads},
};

#[derive(Clone)]
pub struct Piece {
    /// The file's name. For the model's note on an earlier part, that part's label.
    pub name: Arc<str>,
    pub place: Place,
    pub label: Label,
    pub content: PieceContent,
    /// Of the table that its text starts in.
    pub head: TableHead,
}

#[derive(Clone)]
pub enum PieceContent {
    /// Never empty.
    Text(String),
    Picture(Picture),
}

#[derive(Clone, PartialEq)]
pub enum Label {
    /// A line above the text, with the name and the place.
    Heading,
    /// The name once, and these words at the start of each piece.
    Tag(String),
    /// None, for a line or a record that is an item on its own.
    Bare,
    Note,
}

/// Text, or a single picture.
#[derive(Default)]
pub struct Part {
    pub pieces: Vec<Piece>,
    pub tokens: usize,
}

impl Piece {
    pub fn text(name: Arc<str>, place: Place, text: String) -> Self {
        Self {
            name,
            place,
            label: Label::Heading,
            content: PieceContent::Text(if text.is_empty() { "\n".to_owned() } else { text }),
            head: TableHead::default(),
        }
    }

    pub fn of(name: Arc<str>, Segment { place, content }: Segment) -> Option<Self> {
        match content {
            Content::Text(text) => Some(Self::text(name, place, text)),
            Content::Picture(picture) => Some(Self {
                name,
                place,
                label: Label::Heading,
                content: PieceContent::Picture(picture),
                head: TableHead::default(),
            }),
            Content::Record(_) | Content::Unread(_) => None,
        }
    }

    /// The pieces of a whole file or page, each with its table's head.
    pub fn of_file(
        name: Arc<str>,
        segments: impl Iterator<Item = Result<Segment, Fault>>,
    ) -> impl Iterator<Item = Result<Self, Fault>> {
        let mut heads = TableHeads::new(&name);
        let pieces =
            segments.filter_map(move |segment| segment.map(|segment| Self::of(name.clone(), segment)).transpose());
        pieces.map(move |piece| piece.map(|piece| Self { head: heads.pass(&piece.place, piece.as_str()), ..piece }))
    }

    /// A ranked passage, with a short label. Runs of spaces are not worth sending, and two still set cells apart.
    pub fn shortened(passage: &Passage) -> Self {
        let mut text = String::with_capacity(passage.text.len());
        for character in passage.text.chars() {
            if character != ' ' || !text.ends_with("  ") {
                text.push(character);
            }
        }
        let place = Some(passage.place.to_string().trim().to_owned()).filter(|place| !place.is_empty());
        let tag = passage.tag.clone().or(place);
        Passage { tag, ..Passage::new(passage.name.clone(), passage.place.clone(), text) }.into()
    }

    /// What is written before its text, if it comes after `previous`.
    pub fn label_after(&self, previous: Option<&Self>) -> String {
        self.lead(previous, self.more_lines())
    }

    pub fn into_passage(self) -> Passage {
        let text = if let PieceContent::Text(text) = self.content { text } else { String::new() };
        let tag = if let Label::Tag(tag) = self.label { Some(tag) } else { None };
        Passage { name: self.name, place: self.place, text, tag, head: self.head }
    }

    /// Empty for a picture.
    pub fn as_str(&self) -> &str {
        if let PieceContent::Text(text) = &self.content { text } else { "" }
    }

    /// How far it moves the position in the material.
    pub fn length(&self) -> u64 {
        self.as_str().len().max(1) as u64
    }

    /// What is written before the text, if the piece comes after `previous` and has `more_lines` after its first.
    pub(super) fn lead(&self, previous: Option<&Self>, more_lines: u64) -> String {
        let previous = previous.filter(|previous| Arc::ptr_eq(&previous.name, &self.name));
        let heading = match (&self.label, &self.place, previous.map(|previous| (&previous.label, &previous.place))) {
            (Label::Bare, ..) => return String::new(),
            (Label::Tag(tag), _, Some((Label::Tag(_), _))) => return format!("[{}] ", one_line(tag)),
            (Label::Tag(tag), ..) => return format!("[{}]\n[{}] ", one_line(&self.name), one_line(tag)),
            (Label::Heading, Place::Row { sheet, .. }, Some((Label::Heading, Place::Row { sheet: last, .. })))
                if sheet == last =>
            {
                return String::new();
            }
            (Label::Heading, Place::Line(first), _) => format!("{} lines {first}-{}", self.name, first + more_lines),
            (Label::Heading, place, Some((Label::Heading, last))) if place == last => return String::new(),
            (_, Place::Row { sheet: Some(sheet), row }, _) => format!("{} sheet {sheet} from row {row}", self.name),
            (_, place, _) => format!("{}{place}", self.name),
        };
        format!("[{}]\n", one_line(&heading))
    }

    fn more_lines(&self) -> u64 {
        let text = self.as_str();
        bytecount::count(text.strip_suffix('\n').unwrap_or(text).as_bytes(), b'\n') as u64
    }

    /// The words inside its heading.
    fn title(&self) -> String {
        match (&self.label, &self.place) {
            (Label::Heading, Place::Line(first)) => {
                format!("{} lines {first}-{}", self.name, first + self.more_lines())
            }
            (_, place) => format!("{}{place}", self.name),
        }
    }
}

impl From<Passage> for Piece {
    fn from(Passage { name, place, text, tag, head }: Passage) -> Self {
        Self { label: tag.map_or(Label::Heading, Label::Tag), head, ..Self::text(name, place, text) }
    }
}

/// A name in a label stays on the label's line.
fn one_line(name: &str) -> String {
    name.replace(char::is_control, "\u{FFFD}")
}

impl Part {
    pub fn text(&self) -> String {
        let mut rendered = String::new();
        let mut previous = None;
        for piece in &self.pieces {
            rendered += &piece.label_after(previous.replace(piece));
            rendered += piece.as_str();
            if !rendered.ends_with('\n') && piece.label != Label::Bare {
                rendered.push('\n');
            }
        }
        rendered
    }

    pub fn picture(&self) -> Option<(&str, &Picture)> {
        let piece = self.pieces.first()?;
        if let PieceContent::Picture(picture) = &piece.content { Some((&piece.name, picture)) } else { None }
    }

    /// Its text, to look a reply up in.
    pub fn passages(&self) -> impl Iterator<Item = Result<Passage>> {
        self.pieces.iter().cloned().map(Piece::into_passage).map(Ok)
    }

    pub fn has_label(&self, label: &Label) -> bool {
        self.pieces.first().is_some_and(|piece| piece.label == *label)
    }

    pub fn length(&self) -> u64 {
        self.pieces.iter().map(Piece::length).sum()
    }

    /// Where the part came from, for the note on it.
    pub fn title(&self) -> String {
        match &self.pieces[..] {
            [first, .., last] => {
                let first = first.title();
                let last = last.title();
                format!(
                    "{} … {}",
                    first.split(" … ").next().unwrap_or(&first),
                    last.rsplit(" … ").next().unwrap_or(&last)
                )
            }
            only => only.iter().map(Piece::title).collect(),
        }
    }
}
