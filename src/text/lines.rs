//! Segments of text, taken a line at a time.

use std::iter;

use super::{Content, Fault, Place, Segments};
use crate::base::limits;

pub struct Line {
    /// The line itself in a text file. In a document, the page or other place that holds it.
    pub place: Place,
    /// Counted from 1 in a text file, and within its place in a document.
    pub number: u64,
    /// Without its line end.
    pub text: String,
}

struct Reader {
    segments: Segments,
    place: Place,
    text: String,
    start: usize,
    number: u64,
}

/// The lines that are not blank.
pub fn read(segments: Segments) -> impl Iterator<Item = Result<Line, Fault>> {
    read_all(segments).filter(|line| !line.as_ref().is_ok_and(|line| line.text.trim().is_empty()))
}

/// Blank lines included.
pub fn read_all(segments: Segments) -> impl Iterator<Item = Result<Line, Fault>> {
    let mut reader = Reader {
        segments,
        place: Place::File,
        text: String::new(),
        start: 0,
        number: 0,
    };
    iter::from_fn(move || reader.next().transpose())
}

impl Reader {
    fn next(&mut self) -> Result<Option<Line>, Fault> {
        let mut text = String::new();
        loop {
            let rest = &self.text[self.start..];
            let end = rest.find('\n');
            text += &rest[..end.unwrap_or(rest.len())];
            self.start += end.map_or(rest.len(), |end| end + 1);
            if text.len() > limits::LINE_BYTES {
                return Err(Fault::too_large(
                    &format!("line {}", self.number + 1),
                    limits::LINE_BYTES,
                ));
            }
            if end.is_some() || !self.load()? {
                self.number += 1;
                let place = if let Place::Line(_) = self.place {
                    Place::Line(self.number)
                } else {
                    self.place.clone()
                };
                return Ok((end.is_some() || !text.is_empty()).then_some(Line {
                    place,
                    number: self.number,
                    text,
                }));
            }
        }
    }

    /// Moves to the next segment that is text. False at the end.
    fn load(&mut self) -> Result<bool, Fault> {
        while let Some(segment) = self.segments.next().transpose()? {
            let Content::Text(text) = segment.content else {
                continue;
            };
            match segment.place {
                // The lines before it may have been left out.
                Place::Line(first) => self.number = first.saturating_sub(1),
                _ if segment.place != self.place => self.number = 0,
                _ => {}
            }
            self.place = segment.place;
            self.text = text;
            self.start = 0;
            return Ok(true);
        }
        Ok(false)
    }
}
