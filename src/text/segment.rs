//! A segment is a piece of a file with its place. Everything after the readers works on segments.

use std::{fmt, io, sync::Arc};

use serde::{Deserialize, Serialize};

use super::Picture;
use crate::{
    base::{access, limits},
    contract::{results, results::SkippedReason},
    tables::Record,
};

pub type Segments = Box<dyn Iterator<Item = Result<Segment, Fault>>>;

#[derive(Clone)]
pub struct Segment {
    pub place: Place,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    /// With `\n` as the line end.
    Text(String),
    Record(Record),
    Picture(Picture),
    /// Something that a person would see and the bridge cannot read. The words say why, such as "is encrypted".
    Unread(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// Nothing narrower than the file is known.
    File,
    /// The first line of the text, as `grep -n` counts.
    Line(u64),
    Page(u64),
    Slide(u64),
    /// As a spreadsheet numbers it.
    Row {
        sheet: Option<Arc<str>>,
        row: u64,
    },
    /// What a sheet has beside its rows.
    Sheet(Arc<str>),
    /// A heading, an attachment or a notebook cell.
    Section(Arc<str>),
}

impl Segment {
    pub fn text(place: Place, text: String) -> Self {
        Self { place, content: Content::Text(text) }
    }
}

impl Place {
    /// The place of what comes after `text`, if `text` starts here.
    pub fn after(&self, text: &str) -> Self {
        match self {
            Self::Line(line) => Self::Line(line + bytecount::count(text.as_bytes(), b'\n') as u64),
            other => other.clone(),
        }
    }

    /// The place as results give it.
    pub fn fields(&self) -> results::Place {
        let mut fields = results::Place::default();
        match self {
            Self::File => {}
            Self::Line(line) => fields.line = Some(*line),
            Self::Page(page) => fields.page = Some(*page),
            Self::Slide(slide) => fields.slide = Some(*slide),
            Self::Row { sheet, row } => {
                fields.sheet = sheet.as_deref().map(str::to_owned);
                fields.row = Some(*row);
            }
            Self::Sheet(sheet) => fields.sheet = Some(sheet.to_string()),
            Self::Section(section) => fields.section = Some(section.to_string()),
        }
        fields
    }
}

/// The words that follow a file's name in a label, with a space before them.
impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File => Ok(()),
            Self::Line(line) => write!(formatter, " line {line}"),
            Self::Page(page) => write!(formatter, " page {page}"),
            Self::Slide(slide) => write!(formatter, " slide {slide}"),
            Self::Row { sheet: Some(sheet), row } => write!(formatter, " sheet {sheet} row {row}"),
            Self::Row { sheet: None, row } => write!(formatter, " row {row}"),
            Self::Sheet(sheet) => write!(formatter, " sheet {sheet}"),
            Self::Section(section) => write!(formatter, " section {section}"),
        }
    }
}

/// Why a file cannot be read. `detail` never quotes the file, because it reaches Claude even for a private one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub reason: SkippedReason,
    pub detail: String,
    pub blame: Blame,
}

/// What a fault is due to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Blame {
    /// The file itself, so it would happen again.
    File,
    /// A reader that was killed or ran out of time. It may not happen again, so it is never cached.
    Chance,
    /// The bridge cannot read any file now. Skipping them would give an answer from the few that it did read.
    Bridge,
    /// The job was told to stop.
    Stop,
}

impl Fault {
    pub fn new(reason: SkippedReason, detail: impl Into<String>) -> Self {
        Self { reason, detail: detail.into(), blame: Blame::File }
    }

    pub fn blaming(self, blame: Blame) -> Self {
        Self { blame, ..self }
    }

    pub fn unreadable(detail: impl Into<String>) -> Self {
        Self::new(SkippedReason::Unreadable, detail)
    }

    /// `kind` is what the file should have been, such as "a PDF".
    pub fn damaged(kind: &str) -> Self {
        Self::unreadable(format!("it is damaged, or is not {kind}"))
    }

    pub fn stopped() -> Self {
        Self::unreadable("reading it was stopped").blaming(Blame::Stop)
    }

    pub fn changed() -> Self {
        Self::unreadable("it changed while the job ran")
    }

    pub fn encrypted() -> Self {
        Self::new(
            SkippedReason::Encrypted,
            "it is encrypted; save a copy with no password, and if it opens without one, with no protection",
        )
    }

    pub fn too_large(what: &str, limit: usize) -> Self {
        Self::new(SkippedReason::TooLarge, format!("{what} is over the limit of {}", limits::describe(limit)))
    }

    pub fn too_deep(what: &str, limit: usize) -> Self {
        Self::new(SkippedReason::TooLarge, format!("{what} is nested deeper than the limit of {limit} levels"))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        error.downcast::<Self>().unwrap_or_else(|error| {
            let blame = if access::is_shortage(&error) { Blame::Bridge } else { Blame::File };
            Self::unreadable(access::explain(&error)).blaming(blame)
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.detail)
    }
}

impl std::error::Error for Fault {}
