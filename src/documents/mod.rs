//! Turns a file into segments: the text that a person would see in it, each piece with its place.
//! Plain text is read as a stream. Any other format is converted whole: a reader builds the
//! document model, in a process of its own, and one renderer makes text and records of that.

pub mod convert;
mod format;
#[cfg(all(fuzzing, feature = "documents"))]
pub mod fuzzing;
pub mod scans;

use std::{
    io::{self, Read, Seek, SeekFrom},
    iter,
    path::PathBuf,
    sync::Arc,
};

#[cfg(feature = "cli")]
pub use convert::isolate::child::serve_or_offer as serve_or_offer_readers;
pub use convert::{Converter, cache::Disk as DiskCache, ocr::Tesseract};
use convert::{cache, extract::Extract};
use encoding_rs::Encoding;
use format::Format;

use crate::{
    base::{
        fingerprint,
        fingerprint::{Fingerprint, Hasher},
        limits,
        location::Location,
    },
    contract::arguments::Conversion,
    editors,
    editors::{Editor, Kind},
    readers,
    readers::Reader,
    tables,
    tables::TableOptions,
    text::{Content, Fault, Picture, Place, Segment, Segments, plain},
};

/// How a call wants its files read.
#[derive(Clone, Copy)]
pub struct Options {
    /// For text with no BOM.
    pub encoding: &'static Encoding,
    pub conversion: Conversion,
    pub shape: Shape,
    pub table: TableOptions,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Text,
    /// The caller counts lines, so a file that is text already is not converted.
    Lines,
    /// Only a table's records.
    Records,
    /// It is to be rewritten through an editor.
    Editing,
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
    /// By picture. None for one that OCR has not read.
    scans: Arc<[Option<scans::Replacement>]>,
    converter: Arc<Converter>,
    /// Its converted text may rest on disk.
    may_cache: bool,
    /// For a file that is edited, all of whose bytes go into the new one.
    pub edited_bytes: Option<Fingerprint>,
}

impl Document {
    /// `path` is absolute. It picks the format, and is never read.
    pub fn open(
        path: PathBuf,
        location: Location,
        mut options: Options,
        converter: Arc<Converter>,
        may_cache: bool,
    ) -> Result<Self, Fault> {
        let (file, size) = location.reader()?;
        let mut start = Vec::new();
        file.take(format::START_BYTES as u64)
            .read_to_end(&mut start)?;
        let format = format::choose(&path.to_string_lossy(), &start, options)?;
        options.encoding = readers::encoding_of(&path.to_string_lossy(), &start, options.encoding);
        let limit = match format {
            Format::Image(_) => limits::IMAGE_BYTES,
            Format::Edited if !Kind::of(&path).is_some_and(Kind::is_package) => {
                limits::REWRITE_BYTES
            }
            Format::Converted(_) | Format::Edited => limits::DOCUMENT_BYTES,
            Format::Text { .. }
                if options.shape == Shape::Records && format::is_json_array(&path, &start) =>
            {
                limits::JSON_ARRAY_BYTES
            }
            _ => limits::TEXT_FILE_BYTES,
        };
        if size > limit as u64 {
            return Err(Fault::too_large("it", limit));
        }
        let mut document = Self {
            path,
            location,
            size,
            format,
            options,
            converted: None,
            scans: Arc::default(),
            converter,
            may_cache,
            edited_bytes: None,
        };
        if let Format::Converted(reader) = format {
            document.converted = Some(document.convert(reader)?);
        } else if options.shape == Shape::Editing
            && (document.is_for_editing() || size <= limits::REWRITE_BYTES as u64)
        {
            let mut hasher = Hasher::default();
            io::copy(&mut document.bytes(false)?, &mut hasher)?;
            document.edited_bytes = Some(hasher.finish());
        }
        Ok(document)
    }

    /// Once the job is told to stop, the next one is a fault. A file that `is_for_editing` has
    /// none.
    pub fn segments(&self) -> Segments {
        let converter = self.converter.clone();
        match self.read() {
            Ok(segments) => Box::new(self.with_scans(segments).map(move |segment| {
                if converter.is_stopped() {
                    Err(Fault::stopped())
                } else {
                    segment
                }
            })),
            Err(fault) => Box::new(iter::once(Err(fault))),
        }
    }

    /// The text of a file that was opened for its records.
    pub fn source_text(&self) -> Segments {
        let options = Options {
            shape: Shape::Lines,
            ..self.options
        };
        Self {
            options,
            ..self.clone()
        }
        .segments()
    }

    /// Whether its text differs in kind from its bytes.
    pub fn is_converted(&self) -> bool {
        !matches!(self.format, Format::Text { is_zipped: false })
    }

    /// Whether the call asked for its source as it is.
    pub fn is_raw(&self) -> bool {
        self.options.conversion == Conversion::None
    }

    pub fn is_image(&self) -> bool {
        matches!(self.format, Format::Image(_))
    }

    /// Whether only an editor reads it, which may not exist for its format.
    pub fn is_for_editing(&self) -> bool {
        matches!(self.format, Format::Edited)
    }

    /// The editor that it has, if it has one.
    pub fn kind(&self) -> Option<Kind> {
        // A PDF or a gzip may have the name of a text.
        Kind::of(&self.path).filter(|kind| *kind != Kind::Plain || !self.is_for_editing())
    }

    /// It fails if the file has changed since it was opened.
    pub fn editor(&self) -> Result<Box<dyn Editor>, Fault> {
        let kind = self
            .kind()
            .ok_or_else(|| Fault::unreadable(editors::FORMATS))?;
        kind.open(self.unchanged_bytes()?, self.options.encoding)
    }

    /// The editor for a file that was written from this one. That is in UTF-8 if this one's
    /// encoding lacked its letters.
    pub fn editor_of_output(&self, bytes: Vec<u8>) -> Result<Box<dyn Editor>, Fault> {
        let kind = self
            .kind()
            .ok_or_else(|| Fault::unreadable(editors::FORMATS))?;
        let is_utf8 = str::from_utf8(&bytes).is_ok();
        kind.open(
            bytes,
            if is_utf8 {
                encoding_rs::UTF_8
            } else {
                self.options.encoding
            },
        )
    }

    /// All the text of a file that is to be edited, its markup included.
    pub fn edited_text(&self) -> Result<String, Fault> {
        Ok(editors::Source::decode(&self.unchanged_bytes()?, self.options.encoding)?.text)
    }

    /// That of its text, if it has no BOM.
    pub fn encoding(&self) -> &'static Encoding {
        self.options.encoding
    }

    pub fn all_bytes(&self) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::with_capacity(self.size as usize);
        self.bytes(false)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn unchanged_bytes(&self) -> Result<Vec<u8>, Fault> {
        let bytes = self.all_bytes()?;
        if self.edited_bytes != Some(fingerprint::of(&bytes)) {
            return Err(Fault::changed());
        }
        Ok(bytes)
    }

    /// Whether text was added to its last line since it was opened.
    pub fn has_grown_within_a_line(&self) -> bool {
        let around_end = || {
            let mut file = self.location.open()?.0;
            let mut bytes = [0; 2];
            file.seek(SeekFrom::Start(self.size.saturating_sub(1)))?;
            file.read_exact(&mut bytes).map(|()| bytes)
        };
        !self.is_converted()
            && around_end().is_ok_and(|bytes| !bytes.iter().any(|byte| b"\r\n".contains(byte)))
    }

    /// The memory that its converted text takes.
    pub fn weight(&self) -> usize {
        self.converted.as_ref().map_or(0, |extract| extract.weight)
    }

    /// Frees the converted text. The next reading converts the file again, unless it is still in
    /// the cache.
    pub fn forget_text(&mut self) {
        self.converted = None;
    }

    /// The line end that the file was saved with. Segments always use `\n`.
    pub fn line_end(&self) -> Result<&'static str, Fault> {
        if self.is_converted() {
            Ok("\n")
        } else {
            plain::line_end(self.bytes(false)?, self.options.encoding)
        }
    }

    fn read(&self) -> Result<Segments, Fault> {
        match self.format {
            Format::Text { is_zipped } => {
                let text = plain::read(self.bytes(is_zipped)?, self.options.encoding);
                let name = self.path.to_string_lossy();
                if self.options.shape == Shape::Records {
                    tables::records_in_text(&name, text, self.options.table)
                } else {
                    Ok(text)
                }
            }
            Format::Edited => Ok(Box::new(iter::empty())),
            Format::Image(media_type) => {
                let picture = Picture::File {
                    media_type,
                    location: self.location.clone(),
                };
                Ok(Box::new(iter::once(Ok(Segment::new(
                    Place::File,
                    Content::Picture(picture),
                )))))
            }
            Format::Converted(reader) => {
                let extract = self
                    .converted
                    .clone()
                    .map_or_else(|| self.convert(reader), Ok)?;
                Ok(Box::new(
                    (0..extract.segments.len())
                        .map(move |index| Ok(extract.segments[index].clone())),
                ))
            }
        }
    }

    fn bytes(&self, is_zipped: bool) -> Result<Box<dyn Read>, Fault> {
        let file = self.location.reader()?.0.take(self.size);
        Ok(if is_zipped {
            Box::new(flate2::read::MultiGzDecoder::new(file))
        } else {
            Box::new(file)
        })
    }

    fn convert(&self, reader: &Reader) -> Result<Arc<Extract>, Fault> {
        let origin = if self.may_cache {
            cache::Origin::of(&self.path)
        } else {
            None
        };
        self.converter
            .convert(reader, self.all_bytes()?, self.options, origin)
    }
}
