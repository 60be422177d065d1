//! An editor takes the prose out of a file, and puts other prose back in its place. All else stays
//! as it was. A new format is one file in this folder, and its lines in `Kind`.

mod contents;
mod json;
mod lines;
mod locale;
mod markdown;
mod message;
#[cfg(feature = "documents")]
mod office;
mod placeholders;
mod plain;
mod prose;
mod source;
mod subtitles;
mod yaml;

use std::{collections::HashSet, path::Path};

pub use contents::{Contents, SlotTexts};
use encoding_rs::Encoding;
pub use locale::Locales;
pub use markdown::{Links, Site};
pub use placeholders::without_variables;
pub use prose::{Kept, Mark, Prose, Role, Span, joined, words_of};
pub use source::{Source, spliced};

use crate::{
    base::{fingerprint::Fingerprint, limits, media::extension},
    contract::warning::Warning,
    text::Fault,
};

pub const FORMATS: &str = "keep_format keeps Markdown, MDX, JSON, ARB, YAML, SRT, WebVTT, DOCX, PPTX, XLSX and plain text";

/// By piece. None for one that stays as it is.
pub type Replacements = [Option<Vec<Span>>];

pub trait Editor {
    fn contents(&self) -> &Contents;

    /// In the order of the file.
    fn prose(&self) -> &[Prose] {
        &self.contents().prose
    }

    /// Whether `spans` can stand in for this piece without changing the file's structure.
    fn fits(&self, _piece: usize, _spans: &[Span]) -> bool {
        true
    }

    /// The pieces that these links could no longer find if they changed.
    fn must_stay(&self, _links: &Links) -> Vec<usize> {
        Vec::new()
    }

    /// What the file is to hold in a slot, of whose pieces at least one has a replacement.
    fn render(&self, slot: usize, replacements: &Replacements) -> String;

    /// The file, with these texts in their slots.
    fn assemble(&self, texts: SlotTexts, around: &Surroundings) -> Result<Written, Fault>;

    /// The file with its `replacements`. The slots in `corrections` get that text instead.
    fn write(
        &self,
        replacements: &Replacements,
        corrections: SlotTexts,
        around: &Surroundings,
    ) -> Result<Written, Fault> {
        let mut texts = corrections;
        for (index, slot) in self.contents().slots.iter().enumerate() {
            if replacements[slot.pieces.clone()]
                .iter()
                .any(Option::is_some)
            {
                texts
                    .entry(index)
                    .or_insert_with(|| self.render(index, replacements));
            }
        }
        self.assemble(texts, around)
    }
}

/// What a new file must suit, beside its source.
#[derive(Default)]
pub struct Surroundings {
    pub links: Links,
    pub locales: Locales,
    pub additions: Option<Additions>,
}

/// The keys that a person added to an earlier output, and that output's text.
pub struct Additions {
    pub text: String,
    pub keys: HashSet<Fingerprint>,
}

pub struct Written {
    pub bytes: Vec<u8>,
    pub notes: Vec<Warning>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Markdown,
    Mdx,
    Json,
    Arb,
    Yaml,
    Srt,
    WebVtt,
    Plain,
    Docx,
    Pptx,
    Xlsx,
}

impl Kind {
    /// By the file's extension. None for a format with no editor.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "md" | "markdown" => Some(Self::Markdown),
            "mdx" => Some(Self::Mdx),
            "json" => Some(Self::Json),
            "arb" => Some(Self::Arb),
            "yaml" | "yml" => Some(Self::Yaml),
            "srt" => Some(Self::Srt),
            "vtt" => Some(Self::WebVtt),
            "" | "txt" | "text" | "log" => Some(Self::Plain),
            "docx" => Some(Self::Docx),
            "pptx" => Some(Self::Pptx),
            "xlsx" => Some(Self::Xlsx),
            _ => None,
        }
    }

    /// Whether such a file is a zip archive.
    pub fn is_package(self) -> bool {
        matches!(self, Self::Docx | Self::Pptx | Self::Xlsx)
    }

    /// Whether such a file is a page of a site, to whose headings others may link.
    pub fn is_page(self) -> bool {
        matches!(self, Self::Markdown | Self::Mdx)
    }

    /// Whether each slot of such a file has a key.
    pub fn has_keys(self) -> bool {
        matches!(self, Self::Json | Self::Arb)
    }

    /// `encoding` is for text with no BOM.
    pub fn open(
        self,
        bytes: Vec<u8>,
        encoding: &'static Encoding,
    ) -> Result<Box<dyn Editor>, Fault> {
        let source = || {
            if bytes.len() > limits::REWRITE_BYTES {
                return Err(Fault::too_large("for rewriting, it", limits::REWRITE_BYTES));
            }
            Source::decode(&bytes, encoding)
        };
        Ok(match self {
            Self::Markdown | Self::Mdx => {
                Box::new(markdown::Markdown::open(source()?, self == Self::Mdx)?)
            }
            Self::Json | Self::Arb => Box::new(json::Json::open(source()?, self == Self::Arb)?),
            Self::Yaml => Box::new(yaml::Yaml::open(source()?)?),
            Self::Srt | Self::WebVtt => {
                Box::new(subtitles::Subtitles::open(source()?, self == Self::WebVtt)?)
            }
            Self::Plain => Box::new(plain::Plain::open(source()?)),
            #[cfg(feature = "documents")]
            Self::Docx | Self::Pptx | Self::Xlsx => Box::new(office::Office::open(bytes, self)?),
            #[cfg(not(feature = "documents"))]
            Self::Docx | Self::Pptx | Self::Xlsx => {
                return Err(Fault::unreadable(
                    "this build of the bridge lacks the documents feature",
                ));
            }
        })
    }
}
