//! A label tells a model which file and place a passage is from.

use std::sync::Arc;

use super::{Passage, Place};

#[derive(Clone, PartialEq)]
pub enum Label {
    /// A line above the text, with the name and the place.
    Heading,
    /// The name once, and these words at the start of each passage.
    Tag(String),
    /// None, for a line or a record that is an item on its own.
    Bare,
    /// The model's own note on an earlier part.
    Note,
}

impl Label {
    /// For a passage at `place` that stands under this heading or table header.
    pub fn under(place: &Place, above: &str) -> Self {
        Self::Tag(format!("{}, under: {above}", place.to_string().trim()))
    }
}

impl Passage {
    /// What is written before its text, if it comes after `previous`.
    pub fn label_after(&self, previous: Option<&Self>) -> String {
        self.lead(previous, self.more_lines())
    }

    /// What is written before the text, if the passage comes after `previous` and has `more_lines`
    /// after its first.
    pub fn lead(&self, previous: Option<&Self>, more_lines: u64) -> String {
        let previous = previous.filter(|previous| Arc::ptr_eq(&previous.name, &self.name));
        let heading = match (
            &self.label,
            &self.place,
            previous.map(|previous| (&previous.label, &previous.place)),
        ) {
            (Label::Bare, ..) => return String::new(),
            (Label::Tag(tag), _, Some((Label::Tag(_), _))) => {
                return format!("[{}] ", one_line(tag));
            }
            (Label::Tag(tag), ..) => {
                return format!("[{}]\n[{}] ", one_line(&self.name), one_line(tag));
            }
            (
                Label::Heading,
                Place::Row { sheet, .. },
                Some((Label::Heading, Place::Row { sheet: last, .. })),
            ) if sheet == last => {
                return String::new();
            }
            (Label::Heading, Place::Line(first), _) => {
                format!("{} lines {first}-{}", self.name, first + more_lines)
            }
            (Label::Heading, place, Some((Label::Heading, last))) if place == last => {
                return String::new();
            }
            (
                _,
                Place::Row {
                    sheet: Some(sheet),
                    row,
                },
                _,
            ) => format!("{} sheet {sheet} from row {row}", self.name),
            (_, place, _) => format!("{}{place}", self.name),
        };
        format!("[{}]\n", one_line(&heading))
    }

    fn more_lines(&self) -> u64 {
        let text = &self.text;
        bytecount::count(text.strip_suffix('\n').unwrap_or(text).as_bytes(), b'\n') as u64
    }

    /// The words inside its heading.
    pub fn title(&self) -> String {
        match (&self.label, &self.place) {
            (Label::Heading, Place::Line(first)) => {
                format!("{} lines {first}-{}", self.name, first + self.more_lines())
            }
            (_, place) => format!("{}{place}", self.name),
        }
    }
}

/// A name in a label stays on the label's line.
fn one_line(name: &str) -> String {
    name.replace(char::is_control, "\u{FFFD}")
}
