//! A segment is a piece of a file with its place. Everything after the readers works on segments.

use super::{Fault, Ocr, Picture, Place, Record};

pub type Segments = Box<dyn Iterator<Item = Result<Segment, Fault>>>;

#[derive(Clone)]
pub struct Segment {
    pub place: Place,
    pub content: Content,
    /// If its first line is one of a document's headings: the level, from 0 for the title.
    pub heading_level: Option<u8>,
    /// Bytes in it, or just after it, did not decode and have become U+FFFD.
    pub has_bad_bytes: bool,
    pub ocr: Ocr,
}

#[derive(Clone)]
pub enum Content {
    /// With `\n` as the line end.
    Text(String),
    Record(Record),
    Picture(Picture),
    /// Something that a person would see and the bridge cannot read. The words say why, such as "is
    /// encrypted".
    Unread(String),
    /// What a reader should know of how the file was read, such as "has tracked changes".
    Remark(String),
}

impl Segment {
    pub fn new(place: Place, content: Content) -> Self {
        Self {
            place,
            content,
            heading_level: None,
            has_bad_bytes: false,
            ocr: None,
        }
    }

    pub fn text(place: Place, text: String) -> Self {
        Self::new(place, Content::Text(text))
    }

    /// For a table that is all of its file.
    pub fn record(record: Record) -> Self {
        Self::new(
            Place::Row {
                sheet: None,
                row: record.row.number,
            },
            Content::Record(record),
        )
    }
}
