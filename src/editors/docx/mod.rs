//! Word: each paragraph of the body, the headers, the footers and the notes is prose.
//! Only paragraphs that change are written anew. Every other part of the package is copied as it
//! is.

mod left_out;
mod paragraph;
mod runs;

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use paragraph::{Fields, Paragraph};

use super::{
    Editor, Prose, Span, Written,
    source::{Source, spliced},
};
use crate::{
    base::{heartbeat::Heartbeat, limits},
    contract::warning::Warning,
    office::{package::Package, repack, xml},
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

/// The elements that are read whole. The paragraphs inside the last three are those of a text box.
const UNITS: [&str; 4] = ["p", "background", "drawing", "pict"];

pub struct Docx {
    bytes: Vec<u8>,
    /// By their index in the archive.
    parts: HashMap<usize, Part>,
    prose: Vec<Prose>,
    notes: BTreeSet<Warning>,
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
        let others = OTHER_PARTS
            .iter()
            .flat_map(|(kind, place)| related.of_kind(kind).map(move |name| (name, *place)));

        let mut parts = HashMap::new();
        let mut prose = Vec::new();
        let mut notes = left_out::in_package(&package, &related)?;
        for (name, place) in [(main.as_str(), "")].into_iter().chain(others) {
            let index = package.index_of(name)?;
            if parts.contains_key(&index) {
                continue;
            }
            let source = Source::decode(&package.bytes(name)?, encoding_rs::UTF_8)
                .map_err(|_| package.damaged())?;
            let mut part = Part {
                source,
                prefix: String::new(),
                slots: Vec::new(),
            };
            let root = part.read(place, &mut prose, &mut notes)?;
            if name == main && root != "document" {
                return Err(package.damaged());
            }
            parts.insert(index, part);
        }
        Ok(Self {
            bytes,
            parts,
            prose,
            notes,
        })
    }
}

impl Editor for Docx {
    fn prose(&self) -> &[Prose] {
        &self.prose
    }

    fn write(&self, replacements: &[Option<Vec<Span>>]) -> Result<Written, Fault> {
        let mut changed = HashMap::new();
        for (index, part) in &self.parts {
            if let Some(bytes) = part.edited(replacements) {
                changed.insert(*index, bytes);
            }
        }
        let bytes = repack::with_parts(&self.bytes, &changed).map_err(|_| Fault::damaged(KIND))?;
        Ok(Written {
            bytes,
            notes: self.notes.iter().copied().collect(),
        })
    }
}

impl Part {
    /// Adds its outermost paragraphs to `prose`, so not those of a text box. It gives the name of
    /// its root element.
    fn read(
        &mut self,
        place: &str,
        prose: &mut Vec<Prose>,
        notes: &mut BTreeSet<Warning>,
    ) -> Result<String, Fault> {
        let xml = &self.source.text;
        let mut root = None;
        let mut fields = Fields::default();
        let mut paragraphs = 0;
        xml::walk(
            xml.as_bytes(),
            KIND,
            &Heartbeat::default(),
            |name| UNITS.contains(&name),
            |element| {
                root.get_or_insert_with(|| element.name.clone());
                left_out::in_part(&element, xml, notes);
                if element.name != "p" {
                    return Ok(());
                }
                paragraphs += 1;
                if paragraphs == 1 {
                    self.prefix = element.prefix(xml).to_owned();
                }
                if let Some((bytes, spans)) = Paragraph::read(xml, &element, &mut fields)
                    && let Some(piece) = Prose::new(format!("{place}paragraph {paragraphs}"), spans)
                {
                    self.slots.push((prose.len(), bytes));
                    prose.push(piece);
                }
                Ok(())
            },
        )?;
        root.ok_or_else(|| Fault::damaged(KIND))
    }

    /// None if nothing in it changes.
    fn edited(&self, replacements: &[Option<Vec<Span>>]) -> Option<Vec<u8>> {
        let edit = |(piece, bytes): &(usize, Range<usize>)| {
            Some((
                bytes.clone(),
                runs::write(replacements.get(*piece)?.as_ref()?, &self.prefix),
            ))
        };
        let mut edits = self.slots.iter().filter_map(edit).peekable();
        edits.peek()?;
        Some(
            self.source
                .encode(&spliced(&self.source.text, edits), Vec::new())
                .bytes,
        )
    }
}
