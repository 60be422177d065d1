//! An editor takes the prose out of a file, and puts other prose back in its place. All else stays as it was.
//! A new format is one file in this folder, and one line in `Kind::of`.

#[cfg(feature = "documents")]
mod docx;
mod json;
mod lines;
mod markdown;
mod placeholders;
mod prose;
mod source;
mod subtitles;

use std::path::Path;

use encoding_rs::Encoding;
pub use placeholders::without_variables;
pub use prose::{Kept, Mark, Prose, Role, Span, joined};

use crate::{
    base::{limits, media::extension},
    text::Fault,
};

pub const FORMATS: &str = "keep_format keeps Markdown, JSON, SRT, WebVTT and DOCX, and rewrites plain text";

pub trait Editor {
    /// In the order of the file.
    fn prose(&self) -> &[Prose];

    /// The words of all its pieces, a line each.
    fn text(&self) -> String {
        self.prose().iter().map(|piece| piece.text() + "\n").collect()
    }

    /// Whether `spans` can stand in for this piece without changing the file's structure.
    fn fits(&self, _piece: usize, _spans: &[Span]) -> bool {
        true
    }

    /// The file, with each piece that has a replacement replaced.
    fn write(&self, replacements: &[Option<Vec<Span>>]) -> Result<Written, Fault>;
}

pub struct Written {
    pub bytes: Vec<u8>,
    pub notes: Vec<Note>,
}

/// What the owner of a rewritten file should know. It quotes nothing of the file.
pub type Note = &'static str;

pub const TEXT_BOXES: Note = "Not rewritten: text boxes.";
pub const COMMENTS: Note = "Not rewritten: comments.";
pub const DELETIONS: Note = "Not rewritten: tracked deletions.";
pub const PROPERTIES: Note = "Not rewritten: properties, such as the title and the authors' names.";
pub const FIELDS: Note = "Not rewritten: fields and the targets of links.";
pub const PICTURES: Note = "Not rewritten: pictures, their descriptions, or the file's preview.";
pub const OBJECTS: Note = "Not rewritten: charts, diagrams, equations or embedded content.";
pub const HTML_BLOCKS: Note = "Not rewritten: text in blocks of HTML.";
pub const SPEAKERS: Note = "Not rewritten: the names of speakers.";
pub const NOW_UTF_8: Note = "The new text has letters that the file's encoding lacks, so it is written as UTF-8.";
pub const NOTES: [Note; 10] =
    [TEXT_BOXES, COMMENTS, DELETIONS, PROPERTIES, FIELDS, PICTURES, OBJECTS, HTML_BLOCKS, SPEAKERS, NOW_UTF_8];

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Markdown,
    Json,
    Srt,
    WebVtt,
    Docx,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "md" | "markdown" => Some(Self::Markdown),
            "json" => Some(Self::Json),
            "srt" => Some(Self::Srt),
            "vtt" => Some(Self::WebVtt),
            "docx" => Some(Self::Docx),
            _ => None,
        }
    }

    /// `encoding` is for text with no BOM.
    pub fn open(self, bytes: Vec<u8>, encoding: &'static Encoding) -> Result<Box<dyn Editor>, Fault> {
        let source = || match bytes.len() {
            length if length > limits::REWRITE_BYTES => {
                Err(Fault::too_large("for rewriting, it", limits::REWRITE_BYTES))
            }
            _ => source::Source::decode(&bytes, encoding),
        };
        Ok(match self {
            Self::Markdown => Box::new(markdown::Markdown::open(source()?)),
            Self::Json => Box::new(json::Json::open(source()?)?),
            Self::Srt | Self::WebVtt => Box::new(subtitles::Subtitles::open(source()?, self == Self::WebVtt)?),
            #[cfg(feature = "documents")]
            Self::Docx => Box::new(docx::Docx::open(bytes)?),
            #[cfg(not(feature = "documents"))]
            Self::Docx => return Err(Fault::unreadable("this build of the bridge lacks the documents feature")),
        })
    }
}

/// Whether a file of this name has no format to keep.
pub fn is_plain(path: &Path) -> bool {
    ["", "txt", "text", "log"].contains(&extension(path).as_str())
}
