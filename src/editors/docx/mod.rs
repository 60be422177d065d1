//! Word: each paragraph of the body, the headers, the footers and the notes is prose.
//! Only paragraphs that change are written anew. Every other part of the package is copied as it is.

mod left_out;
mod paragraph;
mod runs;
mod tree;

use std::{
    collections::{BTreeSet, HashMap},
    io::{Cursor, Write},
    ops::Range,
};

use paragraph::{Fields, Paragraph};
use tree::Node;
use zip::{ZipArchive, ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::{
    Editor, Note, Prose, Span, Written,
    source::{Source, spliced},
};
use crate::{
    base::{heartbeat::Heartbeat, limits},
    office::package::Package,
    text::Fault,
};

const KIND: &str = "a Word file";
/// The parts that have paragraphs beside the body, and how a place in one is named.
const OTHER_PARTS: [(&str, &str); 4] = [
    ("header", "a header's "),
    ("footer", "a footer's "),
    ("footnotes", "the footnotes' "),
    ("endnotes", "the endnotes' "),
];

pub struct Docx {
    bytes: Vec<u8>,
    /// By their index in the archive.
    parts: HashMap<usize, Part>,
    prose: Vec<Prose>,
    notes: BTreeSet<Note>,
}

struct Part {
    source: Source,
    /// The prefix of Word's namespace, with its colon.
    prefix: String,
    /// Each piece's index, and the bytes of its runs.
    slots: Vec<(usize, Range<usize>)>,
}

impl Docx {
    pub fn open(bytes: Vec<u8>) -> Result<Self, Fault> {
        let package = Package::open(&bytes, KIND, limits::REWRITE_BYTES, &Heartbeat::default())?;
        let main = package.main_part()?;
        let related = package.related(&main)?;
        let others = OTHER_PARTS.iter().flat_map(|(kind, place)| related.of_kind(kind).map(move |name| (name, *place)));

        let mut parts = HashMap::new();
        let mut prose = Vec::new();
        let mut notes = left_out::in_package(&package, &related)?;
        for (name, place) in [(main.as_str(), "")].into_iter().chain(others) {
            let index = package.index_of(name)?;
            if parts.contains_key(&index) {
                continue;
            }
            let source = Source::decode(&package.bytes(name)?, encoding_rs::UTF_8).map_err(|_| package.damaged())?;
            let root = tree::parse(&source.text, KIND)?;
            if name == main && root.name != "document" {
                return Err(package.damaged());
            }
            left_out::in_part(&root, &source.text, &mut notes);

            let mut fields = Fields::default();
            let mut slots = Vec::new();
            let mut paragraphs = Vec::new();
            find_paragraphs(&root, &mut paragraphs);
            for (number, node) in paragraphs.iter().enumerate() {
                let Some((bytes, spans)) = Paragraph::read(&source.text, node, &mut fields) else { continue };
                let Some(piece) = Prose::new(format!("{place}paragraph {}", number + 1), spans) else { continue };
                slots.push((prose.len(), bytes));
                prose.push(piece);
            }
            let prefix = paragraphs.first().map_or("", |first| first.prefix).to_owned();
            parts.insert(index, Part { source, prefix, slots });
        }
        Ok(Self { bytes, parts, prose, notes })
    }

    fn repack(&self, replacements: &[Option<Vec<Span>>]) -> ZipResult<Vec<u8>> {
        let mut archive = ZipArchive::new(Cursor::new(&self.bytes))?;
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..archive.len() {
            let file = archive.by_index_raw(index)?;
            match self.parts.get(&index).and_then(|part| part.edited(replacements)) {
                Some(bytes) => {
                    writer.start_file(file.name()?, SimpleFileOptions::default())?;
                    writer.write_all(&bytes)?;
                }
                None => writer.raw_copy_file(file)?,
            }
        }
        Ok(writer.finish()?.into_inner())
    }
}

impl Editor for Docx {
    fn prose(&self) -> &[Prose] {
        &self.prose
    }

    fn write(&self, replacements: &[Option<Vec<Span>>]) -> Result<Written, Fault> {
        let bytes = match replacements.iter().any(Option::is_some) {
            true => self.repack(replacements).map_err(|_| Fault::damaged(KIND))?,
            false => self.bytes.clone(),
        };
        Ok(Written { bytes, notes: self.notes.iter().copied().collect() })
    }
}

impl Part {
    /// None if nothing in it changes.
    fn edited(&self, replacements: &[Option<Vec<Span>>]) -> Option<Vec<u8>> {
        let edit = |(piece, bytes): &(usize, Range<usize>)| {
            Some((bytes.clone(), runs::write(replacements.get(*piece)?.as_ref()?, &self.prefix)))
        };
        let mut edits = self.slots.iter().filter_map(edit).peekable();
        edits.peek()?;
        Some(self.source.encode(&spliced(&self.source.text, edits), Vec::new()).bytes)
    }
}

/// The outermost ones, so not those of a text box.
fn find_paragraphs<'a>(node: &'a Node<'a>, found: &mut Vec<&'a Node<'a>>) {
    for child in &node.children {
        match child.name {
            "p" => found.push(child),
            "background" | "drawing" | "pict" => {}
            _ => find_paragraphs(child, found),
        }
    }
}
