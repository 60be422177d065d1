//! Tells a file's format, and so how it is read.

use std::path::Path;

use super::{Options, Shape};
use crate::{
    base::media::{extension, image_type},
    contract::arguments::Conversion,
    editors::Kind,
    readers::{self, Reader, Source},
    tables,
    text::Fault,
};

/// How much of a file's start is looked at to tell its format and its encoding.
pub const START_BYTES: usize = 2048;

const GZIP: &[u8] = b"\x1f\x8b";

#[derive(Clone, Copy)]
pub enum Format {
    Text {
        is_zipped: bool,
    },
    Image(&'static str),
    Converted(&'static Reader),
    /// It is read only by its editor. Plain text has one too, and is still `Text`.
    Edited,
}

/// `start` is the file's first bytes. They tell a PDF, rich text or a gzip whatever its name, as
/// when it is piped in.
pub fn choose(name: &str, start: &[u8], options: Options) -> Result<Format, Fault> {
    let extension = match start {
        [b'%', b'P', b'D', b'F', b'-', ..] => "pdf".to_owned(),
        [b'{', b'\\', b'r', b't', b'f', ..] => "rtf".to_owned(),
        // Apple Mail exports a mailbox as NAME.mbox/mbox.
        [b'F', b'r', b'o', b'm', b' ', ..] if Path::new(name).ends_with("mbox") => {
            "mbox".to_owned()
        }
        _ => extension(name),
    };
    let reader = readers::for_extension(&extension);
    let image = if options.shape != Shape::Lines {
        image_type(name)
    } else {
        None
    };
    let is_no_table = image.is_some() || reader.is_some_and(|reader| !reader.has_records);
    let is_plain = Kind::of(Path::new(name)) == Some(Kind::Plain)
        && reader.is_none()
        && !start.starts_with(GZIP);
    match (reader, image) {
        _ if options.shape == Shape::Editing && !is_plain => Ok(Format::Edited),
        _ if options.shape == Shape::Records && is_no_table => Err(tables::no_table()),
        (Some(reader), _) if is_converted(reader.source, options) => Ok(Format::Converted(reader)),
        (_, Some(media_type)) => Ok(Format::Image(media_type)),
        _ => Ok(Format::Text {
            is_zipped: options.conversion != Conversion::None && start.starts_with(GZIP),
        }),
    }
}

/// Whether a text file that has this `start` is read as one JSON array.
pub fn is_json_array(path: &Path, start: &[u8]) -> bool {
    extension(path) == "json" && start.trim_ascii_start().starts_with(b"[")
}

fn is_converted(source: Source, options: Options) -> bool {
    match (source, options.conversion) {
        (_, Conversion::None) => false,
        (Source::Binary, _) => true,
        _ if options.shape == Shape::Lines => false,
        (Source::Code, conversion) => conversion == Conversion::All,
        (Source::Text, _) => true,
    }
}
