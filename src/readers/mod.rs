//! A reader for each format turns bytes into one document model, and one renderer makes text and
//! records of that. A new format is one file in this folder, and one row in `READERS`.

#[cfg(feature = "documents")]
mod docx;
#[cfg(feature = "documents")]
mod drawing;
pub mod frame;
#[cfg(feature = "documents")]
mod grey;
#[cfg(feature = "documents")]
mod html;
#[cfg(feature = "documents")]
mod labels;
#[cfg(feature = "documents")]
mod mail;
#[cfg(feature = "documents")]
mod mbox;
mod model;
mod notebook;
#[cfg(feature = "documents")]
mod odf;
#[cfg(feature = "documents")]
mod pdf;
#[cfg(feature = "documents")]
mod pptx;
pub mod render;
#[cfg(feature = "documents")]
mod rtf;
mod symbols;
#[cfg(feature = "documents")]
mod workbook;

use std::sync::{Arc, LazyLock};

use encoding_rs::Encoding;
use regex::bytes::Regex;
use render::Renderer;

use crate::{base::media::extension, text::Fault};

/// Of the renderer and the frames. It and a reader's own version go up whenever their output
/// changes, so that the cache is not trusted.
const RENDERER_VERSION: u32 = 3;

/// What every reader says of a picture that may hold something to read.
const PICTURE: &str = "has a picture";

pub struct Reader {
    pub name: &'static str,
    version: u32,
    extensions: &'static [&'static str],
    pub source: Source,
    pub has_records: bool,
    pub read: Read,
}

/// Gives the renderer the blocks that it finds in a file's bytes.
type Read = fn(&Arc<Vec<u8>>, &mut Renderer) -> Result<(), Fault>;

/// What a format's bytes are like. This decides when it is converted.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Binary,
    /// Text that a caller may also want line by line, as it is.
    Text,
    /// Text that programmers usually want as it is.
    Code,
}

#[cfg(feature = "documents")]
macro_rules! optional {
    ($reader:path) => {
        $reader
    };
}

#[cfg(not(feature = "documents"))]
macro_rules! optional {
    ($reader:path) => {
        |_, _| {
            Err(Fault::unreadable(
                "this build of the bridge lacks the documents feature",
            ))
        }
    };
}

const fn reader(
    name: &'static str,
    version: u32,
    extensions: &'static [&'static str],
    source: Source,
    read: Read,
) -> Reader {
    Reader {
        name,
        version,
        extensions,
        source,
        has_records: false,
        read,
    }
}

const fn with_records(reader: Reader) -> Reader {
    Reader {
        has_records: true,
        ..reader
    }
}

static READERS: [Reader; 10] = [
    reader("pdf", 2, &["pdf"], Source::Binary, optional!(pdf::read)),
    reader(
        "word",
        2,
        &["docx", "docm", "dotx"],
        Source::Binary,
        optional!(docx::read),
    ),
    reader(
        "opendocument",
        1,
        &["odt", "odp"],
        Source::Binary,
        optional!(odf::read),
    ),
    reader(
        "slides",
        1,
        &["pptx", "pptm", "ppsx"],
        Source::Binary,
        optional!(pptx::read),
    ),
    with_records(reader(
        "workbook",
        3,
        &["xlsx", "xlsm", "xls", "ods"],
        Source::Binary,
        optional!(workbook::read),
    )),
    with_records(reader(
        "message",
        3,
        &["eml", "emlx"],
        Source::Text,
        optional!(mail::read_message),
    )),
    with_records(reader(
        "mailbox",
        3,
        &["mbox"],
        Source::Text,
        optional!(mail::read_mailbox),
    )),
    reader(
        "html",
        1,
        &["html", "htm", "xhtml"],
        Source::Code,
        optional!(html::read),
    ),
    reader("rtf", 2, &["rtf"], Source::Text, optional!(rtf::read)),
    reader("notebook", 1, &["ipynb"], Source::Text, notebook::read),
];

/// By the name that an order gives.
pub fn named(name: &str) -> Option<&'static Reader> {
    READERS.iter().find(|reader| reader.name == name)
}

/// The reader for a file with this extension, which is in lower case.
pub fn for_extension(extension: &str) -> Option<&'static Reader> {
    READERS
        .iter()
        .find(|reader| reader.extensions.contains(&extension))
}

/// Names all the code that goes into a converted document.
pub fn versions() -> &'static str {
    static VERSIONS: LazyLock<String> = LazyLock::new(|| {
        let readers = READERS
            .iter()
            .map(|reader| format!(" {} {}", reader.name, reader.version));
        format!(
            "{} renderer {RENDERER_VERSION}{}",
            env!("CARGO_PKG_VERSION"),
            readers.collect::<String>()
        )
    });
    &VERSIONS
}

/// What another program put into a Word file as it is. None if that is in no format that can be
/// read in place.
#[cfg(feature = "documents")]
fn imported(name: &str, bytes: &[u8]) -> Option<Vec<model::Block>> {
    let text = || {
        encoding_of("a.html", bytes, encoding_rs::UTF_8)
            .decode(bytes)
            .0
    };
    match extension(name).as_str() {
        _ if bytes.starts_with(b"{\\rtf") => rtf::blocks(bytes).ok(),
        "htm" | "html" | "xhtml" => html::blocks(&text()).ok(),
        "mht" | "mhtml" => mail::web_archive(bytes),
        "txt" => Some(vec![model::Block::Lines(text().into_owned())]),
        _ => None,
    }
}

/// A page of a PDF as a PNG.
pub fn draw(bytes: &Arc<Vec<u8>>, page: usize) -> Result<Vec<u8>, Fault> {
    let draw: fn(&_, _) -> _ = optional!(pdf::draw);
    draw(bytes, page)
}

/// A page of a PDF or of a picture, in grey for OCR.
pub fn draw_grey(bytes: &Arc<Vec<u8>>, page: usize, is_pdf: bool) -> Result<Vec<u8>, Fault> {
    let of_pdf: fn(&_, _) -> _ = optional!(pdf::draw_grey);
    let of_image: fn(&[u8], _) -> _ = optional!(grey::of_image);
    if is_pdf {
        of_pdf(bytes, page)
    } else {
        of_image(bytes, page)
    }
}

/// A web page is read in the encoding that it declares, unless the call gives another than UTF-8.
pub fn encoding_of(name: &str, start: &[u8], given: &'static Encoding) -> &'static Encoding {
    static DECLARED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)"#)
            .expect("a valid pattern")
    });
    if given != encoding_rs::UTF_8
        || !["html", "htm", "xhtml", "xls"].contains(&extension(name).as_str())
    {
        return given;
    }
    let declared = DECLARED.captures(start);
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    declared
        .and_then(|found| Encoding::for_label_no_replacement(&found[1]))
        .map_or(given, Encoding::output_encoding)
}

/// Whether something that was not read, for this reason, only stands beside text that was.
pub fn is_beside_text(why: &str) -> bool {
    why.starts_with("has ") && !why.contains(char::REPLACEMENT_CHARACTER)
}
