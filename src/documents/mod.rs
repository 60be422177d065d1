//! Turns a file into segments: the text that a person would see in it, each piece with its place.
//! Plain text is read as a stream. Any other format is converted whole, on a thread of its own.

mod cache;
mod delimited;
mod extract;
mod formats;
#[cfg(feature = "documents")]
mod html;
mod json_records;
pub mod lines;
#[cfg(feature = "documents")]
mod mail;
mod notebook;
#[cfg(feature = "documents")]
mod office;
mod passage;
#[cfg(feature = "documents")]
mod pdf;
mod picture;
mod plain;
mod records;
mod segment;

use std::{io::Read, iter, path::PathBuf, sync::Arc};

use encoding_rs::Encoding;
use extract::Extract;
use formats::{Convert, Format};
pub use passage::Passage;
pub use picture::Picture;
pub use records::{Header, Record};
pub use segment::{Content, Fault, Place, Segment, Segments};
use tokio_util::sync::CancellationToken;

use crate::{
    base::{limits, location::Location},
    contract::arguments::Conversion,
};

/// How a call wants its files read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Options {
    /// For text with no BOM.
    pub encoding: &'static Encoding,
    pub conversion: Conversion,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Text,
    /// The caller counts lines, so a file that is text already is not converted.
    Lines,
    /// Only a table's records.
    Records,
}

/// A file whose format is known. It can be read any number of times, and holds nothing open.
#[derive(Clone)]
pub struct Document {
    path: PathBuf,
    location: Location,
    /// No more than this is read, so a log that grows reads the same way twice.
    pub size: u64,
    format: Format,
    options: Options,
    converted: Option<Arc<Extract>>,
    stop: CancellationToken,
}

impl Document {
    /// `path` is absolute. It picks the format and identifies the file in the cache, and is never opened.
    pub fn open(path: PathBuf, location: Location, options: Options, stop: &CancellationToken) -> Result<Self, Fault> {
        let (file, size) = location.open()?;
        let mut start = Vec::new();
        file.take(8).read_to_end(&mut start)?;
        let format = formats::choose(&path.to_string_lossy(), &start, options)?;
        let limit = match format {
            Format::Image(_) => limits::IMAGE_BYTES,
            Format::Converted(_) => limits::DOCUMENT_BYTES,
            _ => limits::TEXT_FILE_BYTES,
        };
        if size > limit as u64 {
            return Err(Fault::too_large("it", limit));
        }
        let mut document = Self { path, location, size, format, options, converted: None, stop: stop.clone() };
        if let Format::Converted(convert) = format {
            document.converted = Some(document.convert(convert)?);
        }
        Ok(document)
    }

    pub fn segments(&self) -> Segments {
        self.read().unwrap_or_else(|fault| Box::new(iter::once(Err(fault))))
    }

    /// Whether its text differs in kind from its bytes.
    pub fn is_converted(&self) -> bool {
        !matches!(self.format, Format::Text { is_zipped: false })
    }

    pub fn is_image(&self) -> bool {
        matches!(self.format, Format::Image(_))
    }

    /// The memory that its converted text takes.
    pub fn weight(&self) -> usize {
        self.converted.as_ref().map_or(0, |extract| extract.weight)
    }

    /// Frees the converted text. The next reading converts the file again, unless it is still in the cache.
    pub fn forget_text(&mut self) {
        self.converted = None;
    }

    /// The line end that the file was saved with. Segments always use `\n`.
    pub fn line_end(&self) -> Result<&'static str, Fault> {
        if self.is_converted() { Ok("\n") } else { plain::line_end(self.bytes(false)?, self.options.encoding) }
    }

    fn read(&self) -> Result<Segments, Fault> {
        match self.format {
            Format::Text { is_zipped } => {
                let text = plain::read(self.bytes(is_zipped)?, self.options.encoding);
                let name = self.path.to_string_lossy();
                if self.options.shape == Shape::Records { formats::records_in_text(&name, text) } else { Ok(text) }
            }
            Format::Image(media_type) => {
                let picture = Picture::File { media_type, location: self.location.clone() };
                Ok(Box::new(iter::once(Ok(Segment { place: Place::File, content: Content::Picture(picture) }))))
            }
            Format::Converted(convert) => {
                let extract = self.converted.clone().map_or_else(|| self.convert(convert), Ok)?;
                Ok(Box::new((0..extract.segments.len()).map(move |index| Ok(extract.segments[index].clone()))))
            }
        }
    }

    fn bytes(&self, is_zipped: bool) -> Result<Box<dyn Read>, Fault> {
        let file = self.location.open()?.0.take(self.size);
        Ok(if is_zipped { Box::new(flate2::read::MultiGzDecoder::new(file)) } else { Box::new(file) })
    }

    fn convert(&self, convert: Convert) -> Result<Arc<Extract>, Fault> {
        let (file, size) = self.location.open()?;
        let key =
            cache::Key { path: self.path.clone(), size, modified: file.metadata()?.modified()?, options: self.options };
        cache::get_or_make(key, || {
            let mut bytes = Vec::with_capacity(self.size as usize);
            file.take(self.size).read_to_end(&mut bytes)?;
            extract::convert_apart(convert, Arc::new(bytes), self.options, &self.stop)
        })
    }
}
