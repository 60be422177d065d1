//! An editor takes the prose out of a file, and puts other prose back in its place. All else stays
//! as it was. A new format is one file in this folder, and one line in `Kind::of`.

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
    contract::warning::Warning,
    text::Fault,
};

pub const FORMATS: &str =
    "keep_format keeps Markdown, JSON, SRT, WebVTT and DOCX, and rewrites plain text";

pub trait Editor {
    /// In the order of the file.
    fn prose(&self) -> &[Prose];

    /// The words of all its pieces, a line each.
    fn text(&self) -> String {
        self.prose()
            .iter()
            .map(|piece| piece.text() + "\n")
            .collect()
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
    pub notes: Vec<Warning>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Markdown,
    Json,
    Srt,
    WebVtt,
    Docx,
}

impl Kind {
    /// By the file's extension. None for a format with no editor.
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
    pub fn open(
        self,
        bytes: Vec<u8>,
        encoding: &'static Encoding,
    ) -> Result<Box<dyn Editor>, Fault> {
        let source = || match bytes.len() {
            length if length > limits::REWRITE_BYTES => {
                Err(Fault::too_large("for rewriting, it", limits::REWRITE_BYTES))
            }
            _ => source::Source::decode(&bytes, encoding),
        };
        Ok(match self {
            Self::Markdown => Box::new(markdown::Markdown::open(source()?)),
            Self::Json => Box::new(json::Json::open(source()?)?),
            Self::Srt | Self::WebVtt => {
                Box::new(subtitles::Subtitles::open(source()?, self == Self::WebVtt)?)
            }
            #[cfg(feature = "documents")]
            Self::Docx => Box::new(docx::Docx::open(bytes)?),
            #[cfg(not(feature = "documents"))]
            Self::Docx => {
                return Err(Fault::unreadable(
                    "this build of the bridge lacks the documents feature",
                ));
            }
        })
    }
}

/// Whether a file of this name has no format to keep.
pub fn is_plain(path: &Path) -> bool {
    ["", "txt", "text", "log"].contains(&extension(path).as_str())
}
