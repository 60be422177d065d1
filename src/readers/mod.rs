//! Which reader a file gets. A new format is one file in this folder, and one row in `READERS`.

#[cfg(feature = "documents")]
mod docx;
#[cfg(feature = "documents")]
mod drawing;
pub mod frame;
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

use std::{
    iter,
    path::Path,
    sync::{Arc, LazyLock},
};

use encoding_rs::Encoding;
use regex::bytes::Regex;
use render::Renderer;

use crate::{
    base::media::image_type,
    contract::arguments::Conversion,
    documents::{Options, Shape},
    editors,
    tables::{delimited, json},
    text::{Content, Fault, Segments},
};

/// How much of a file's start is looked at to tell its format and its encoding.
pub const START_BYTES: usize = 2048;
/// Of the renderer and the frames. It and a reader's own version go up whenever their output changes, so that
/// the cache is not trusted.
const RENDERER_VERSION: u32 = 1;

const GZIP: &[u8] = b"\x1f\x8b";

/// What every reader says of a picture that may hold something to read.
const PICTURE: &str = "has a picture";

pub struct Reader {
    pub name: &'static str,
    version: u32,
    extensions: &'static [&'static str],
    source: Source,
    has_records: bool,
    pub read: Read,
}

/// Gives the renderer the blocks that it finds in a file's bytes.
type Read = fn(&Arc<Vec<u8>>, &mut Renderer) -> Result<(), Fault>;

#[derive(Clone, Copy)]
pub enum Format {
    Text {
        is_zipped: bool,
    },
    Image(&'static str),
    Converted(&'static Reader),
    /// It is read only by its editor.
    Edited,
}

/// What a format's bytes are like. This decides when it is converted.
#[derive(Clone, Copy, PartialEq)]
enum Source {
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
        |_, _| Err(Fault::unreadable("this build of the bridge lacks the documents feature"))
    };
}

const fn reader(
    name: &'static str,
    version: u32,
    extensions: &'static [&'static str],
    source: Source,
    read: Read,
) -> Reader {
    Reader { name, version, extensions, source, has_records: false, read }
}

const fn with_records(reader: Reader) -> Reader {
    Reader { has_records: true, ..reader }
}

static READERS: [Reader; 10] = [
    reader("pdf", 2, &["pdf"], Source::Binary, optional!(pdf::read)),
    reader("word", 1, &["docx", "docm", "dotx"], Source::Binary, optional!(docx::read)),
    reader("opendocument", 1, &["odt", "odp"], Source::Binary, optional!(odf::read)),
    reader("slides", 1, &["pptx", "pptm", "ppsx"], Source::Binary, optional!(pptx::read)),
    with_records(reader("workbook", 2, &["xlsx", "xlsm", "xls", "ods"], Source::Binary, optional!(workbook::read))),
    with_records(reader("message", 2, &["eml", "emlx"], Source::Text, optional!(mail::read_message))),
    with_records(reader("mailbox", 2, &["mbox"], Source::Text, optional!(mail::read_mailbox))),
    reader("html", 1, &["html", "htm", "xhtml"], Source::Code, optional!(html::read)),
    reader("rtf", 1, &["rtf"], Source::Text, optional!(rtf::read)),
    reader("notebook", 1, &["ipynb"], Source::Text, notebook::read),
];

pub fn named(name: &str) -> Option<&'static Reader> {
    READERS.iter().find(|reader| reader.name == name)
}

/// Names all the code that goes into a converted document.
pub fn versions() -> &'static str {
    static VERSIONS: LazyLock<String> = LazyLock::new(|| {
        let readers = READERS.iter().map(|reader| format!(" {} {}", reader.name, reader.version));
        format!("{} renderer {RENDERER_VERSION}{}", env!("CARGO_PKG_VERSION"), readers.collect::<String>())
    });
    &VERSIONS
}

/// What another program put into a Word file as it is. None if that is in no format that can be read in place.
#[cfg(feature = "documents")]
fn imported(name: &str, bytes: &[u8]) -> Option<Vec<model::Block>> {
    let text = || encoding_of("a.html", bytes, encoding_rs::UTF_8).decode(bytes).0;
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

/// A web page is read in the encoding that it declares, unless the call gives another than UTF-8.
pub fn encoding_of(name: &str, start: &[u8], given: &'static Encoding) -> &'static Encoding {
    static DECLARED: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(?i-u)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)"#).ok());
    if given != encoding_rs::UTF_8 || !["html", "htm", "xhtml", "xls"].contains(&extension(name).as_str()) {
        return given;
    }
    let declared = DECLARED.as_ref().and_then(|declared| declared.captures(start));
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    declared.and_then(|found| Encoding::for_label_no_replacement(&found[1])).map_or(given, Encoding::output_encoding)
}

/// `start` is the file's first bytes. They tell a PDF, rich text or a gzip whatever its name, as when it is piped in.
pub fn choose(name: &str, start: &[u8], options: Options) -> Result<Format, Fault> {
    let extension = match start {
        [b'%', b'P', b'D', b'F', b'-', ..] => "pdf".to_owned(),
        [b'{', b'\\', b'r', b't', b'f', ..] => "rtf".to_owned(),
        // Apple Mail exports a mailbox as NAME.mbox/mbox.
        [b'F', b'r', b'o', b'm', b' ', ..] if Path::new(name).ends_with("mbox") => "mbox".to_owned(),
        _ => extension(name),
    };
    let reader = READERS.iter().find(|reader| reader.extensions.contains(&extension.as_str()));
    let applies = |source: Source| match (source, options.conversion) {
        (_, Conversion::None) => false,
        (Source::Binary, _) => true,
        _ if options.shape == Shape::Lines => false,
        (Source::Code, conversion) => conversion == Conversion::All,
        (Source::Text, _) => true,
    };
    let image = image_type(name).filter(|_| options.shape != Shape::Lines);
    let is_no_table = image.is_some() || reader.is_some_and(|reader| !reader.has_records);
    let is_plain = editors::is_plain(Path::new(name)) && reader.is_none() && !start.starts_with(GZIP);
    match (reader, image) {
        _ if options.shape == Shape::Editing && !is_plain => Ok(Format::Edited),
        _ if options.shape == Shape::Records && is_no_table => Err(no_table()),
        (Some(reader), _) if applies(reader.source) => Ok(Format::Converted(reader)),
        (_, Some(media_type)) => Ok(Format::Image(media_type)),
        _ => Ok(Format::Text { is_zipped: options.conversion != Conversion::None && start.starts_with(GZIP) }),
    }
}

/// The records in a text file. Unless its name says what it is, its first character tells JSON from CSV.
pub fn records_in_text(name: &str, mut text: Segments) -> Result<Segments, Fault> {
    let Some(first) = text.next().transpose()? else { return Ok(Box::new(iter::empty())) };
    let sample = if let Content::Text(sample) = &first.content { sample.clone() } else { String::new() };
    let text = Box::new(iter::once(Ok(first)).chain(text));
    let opener = sample.trim_start().chars().next();
    match (extension(name.trim_end_matches(".gz")).as_str(), opener) {
        ("tsv" | "tab", _) => Ok(delimited::read(text, &sample, Some(b'\t'))),
        ("csv", _) => Ok(delimited::read(text, &sample, None)),
        ("jsonl" | "ndjson", _) | (_, Some('{')) => Ok(json::read_lines(text)),
        (_, Some('[')) => json::read_array(text),
        ("" | "txt", _) => Ok(delimited::read(text, &sample, None)),
        _ => Err(no_table()),
    }
}

/// Whether a text file that has this `start` is read as one JSON array.
pub fn is_json_array(path: &Path, start: &[u8]) -> bool {
    extension(&path.to_string_lossy()) == "json" && start.trim_ascii_start().starts_with(b"[")
}

fn no_table() -> Fault {
    Fault::unreadable("each: \"row\" reads only CSV, TSV, JSON, JSON Lines, workbooks and mail")
}

fn extension(name: &str) -> String {
    Path::new(name).extension().map(|extension| extension.to_string_lossy().to_ascii_lowercase()).unwrap_or_default()
}
