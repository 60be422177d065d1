//! Which reader a file gets. A new format is one file beside this one, and one row in `CONVERTERS`.

use std::{iter, path::Path, sync::Arc};

use super::{Content, Extract, Fault, Options, Segments, Shape, delimited, json_records, notebook};
#[cfg(feature = "documents")]
use super::{html, mail, office, pdf};
use crate::{base::media::image_type, contract::arguments::Conversion};

/// A reader adds the segments that it finds in a file's bytes to the extract.
pub type Convert = fn(&Arc<Vec<u8>>, &mut Extract) -> Result<(), Fault>;

#[derive(Clone, Copy)]
pub enum Format {
    Text { is_zipped: bool },
    Image(&'static str),
    Converted(Convert),
}

/// What a format's bytes are like. This decides when it is converted.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Binary,
    /// Binary, and made of rows.
    Workbook,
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

const CONVERTERS: &[(&[&str], Source, Convert)] = &[
    (&["pdf"], Source::Binary, optional!(pdf::read)),
    (&["docx", "docm", "dotx"], Source::Binary, optional!(office::docx::read)),
    (&["odt"], Source::Binary, optional!(office::odt::read)),
    (&["pptx", "pptm", "ppsx"], Source::Binary, optional!(office::pptx::read)),
    (&["xlsx", "xlsm", "xls", "ods"], Source::Workbook, optional!(office::workbook::read)),
    (&["eml"], Source::Text, optional!(mail::read_message)),
    (&["mbox"], Source::Text, optional!(mail::read_mailbox)),
    (&["html", "htm", "xhtml"], Source::Code, optional!(html::read)),
    (&["ipynb"], Source::Text, notebook::read),
];

/// `start` is the file's first few bytes. They tell a PDF or a gzip whatever its name, as when it is piped in.
pub fn choose(name: &str, start: &[u8], options: Options) -> Result<Format, Fault> {
    let extension = if start.starts_with(b"%PDF-") { "pdf".to_owned() } else { extension(name) };
    let converter = CONVERTERS.iter().find(|(extensions, ..)| extensions.contains(&extension.as_str()));
    let applies = |source: Source| match (source, options.conversion) {
        (_, Conversion::None) => false,
        (Source::Binary | Source::Workbook, _) => true,
        _ if options.shape == Shape::Lines => false,
        (Source::Code, conversion) => conversion == Conversion::All,
        (Source::Text, _) => true,
    };
    let image = image_type(name).filter(|_| options.shape != Shape::Lines);
    let is_no_table = image.is_some() || converter.is_some_and(|(_, source, _)| *source != Source::Workbook);
    match (converter, image) {
        _ if options.shape == Shape::Records && is_no_table => Err(no_table()),
        (Some((_, source, convert)), _) if applies(*source) => Ok(Format::Converted(*convert)),
        (_, Some(media_type)) => Ok(Format::Image(media_type)),
        _ => Ok(Format::Text { is_zipped: options.conversion != Conversion::None && start.starts_with(b"\x1f\x8b") }),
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
        ("jsonl" | "ndjson", _) | (_, Some('{')) => Ok(json_records::read_lines(text)),
        (_, Some('[')) => json_records::read_array(text),
        ("" | "txt", _) => Ok(delimited::read(text, &sample, None)),
        _ => Err(no_table()),
    }
}

fn no_table() -> Fault {
    Fault::unreadable("each: \"row\" reads only CSV, TSV, JSON, JSON Lines and workbooks")
}

fn extension(name: &str) -> String {
    Path::new(name).extension().map(|extension| extension.to_string_lossy().to_ascii_lowercase()).unwrap_or_default()
}
