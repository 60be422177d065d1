//! Word, PowerPoint and Excel: each paragraph and each text cell is prose. Only those that change
//! are written anew. Every other part of the package is copied as it is.

mod cells;
mod runs;
mod slides;
mod word;

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use super::{
    Contents, Editor, Kind, Prose, Replacements, SlotTexts, Span, Surroundings, Written,
    placeholders::Syntax, source::Source, words_of,
};
use crate::{
    base::{heartbeat::Heartbeat, limits},
    contract::warning::Warning,
    office::{
        package::Package,
        repack,
        xml::{self, Element},
    },
    text::{Fault, words},
};

/// The bytes of a paragraph's runs, and their spans.
type Runs = (Range<usize>, Vec<Span>);
type Read = fn(&Package, &mut Found) -> Result<(), Fault>;

pub struct Office {
    bytes: Vec<u8>,
    /// What the file should be, for messages.
    kind: &'static str,
    found: Found,
}

/// What has been read of a package.
#[derive(Default)]
struct Found {
    contents: Contents,
    /// Each part's index in the archive.
    indexes: Vec<usize>,
    /// By piece.
    paragraphs: Vec<Paragraph>,
    notes: BTreeSet<Warning>,
}

/// Where a piece stands in its part.
struct Paragraph {
    /// All of its element.
    bytes: Range<usize>,
    /// Where its opening tag ends, and its properties may begin.
    inner_start: usize,
    runs: Range<usize>,
    /// The prefix of its namespace, with the colon.
    prefix: Box<str>,
    write: fn(&Rewritten) -> String,
}

/// A paragraph with its new words.
struct Rewritten<'a> {
    prefix: &'a str,
    opening_tag: &'a str,
    properties: &'a str,
    spans: &'a [Span],
    /// What follows the runs, the closing tag included.
    end: &'a str,
    /// Whether it now reads from right to left. None if its direction has not changed.
    is_leftward: Option<bool>,
}

impl Office {
    pub fn open(bytes: Vec<u8>, format: Kind) -> Result<Self, Fault> {
        let (kind, read): (_, Read) = match format {
            Kind::Pptx => ("a PowerPoint file", slides::read),
            Kind::Xlsx => ("a workbook", cells::read),
            _ => ("a Word file", word::read),
        };
        let package = Package::open(&bytes, kind, limits::REWRITE_BYTES, &Heartbeat::default())?;
        let mut found = Found::default();
        read(&package, &mut found)?;
        found.contents.other_parts = package.fingerprint_without(&found.indexes)?;
        Ok(Self { bytes, kind, found })
    }
}

impl Found {
    /// As `xml::walk`, for a part in which `visit` adds slots. It also gets the part's text.
    fn read_part(
        &mut self,
        package: &Package,
        name: &str,
        units: &[&str],
        mut visit: impl FnMut(&mut Self, &Element, &str),
    ) -> Result<(), Fault> {
        let index = package.index_of(name)?;
        if self.indexes.contains(&index) {
            return Ok(());
        }
        let source = Source::decode(&package.bytes(name)?, encoding_rs::UTF_8)
            .map_err(|_| package.damaged())?;
        let slots = self.contents.slots.len();
        let is_unit = |name: &str| units.contains(&name);
        xml::walk(
            source.text.as_bytes(),
            package.kind,
            &Heartbeat::default(),
            is_unit,
            |element| {
                visit(self, &element, &source.text);
                Ok(())
            },
        )?;
        if self.contents.slots.len() > slots {
            self.contents.parts.push(source);
            self.indexes.push(index);
        }
        Ok(())
    }

    /// Makes a slot of `element`, if it has any pieces.
    fn add(&mut self, element: &Element, pieces: impl IntoIterator<Item = (Prose, Paragraph)>) {
        let (prose, paragraphs): (Vec<_>, Vec<_>) = pieces.into_iter().unzip();
        if !prose.is_empty() {
            self.contents.add(element.bytes.clone(), None, prose);
            self.paragraphs.extend(paragraphs);
        }
    }
}

/// The piece that `element` holds in these runs. None if they have no word.
fn piece(
    element: &Element,
    xml: &str,
    (runs, spans): Runs,
    place: String,
    write: fn(&Rewritten) -> String,
) -> Option<(Prose, Paragraph)> {
    let prose = Prose::new(place, spans, Syntax::Prose)?;
    let paragraph = Paragraph {
        bytes: element.bytes.clone(),
        inner_start: element.inner.start,
        runs,
        prefix: element.prefix(xml).into(),
        write,
    };
    Some((prose, paragraph))
}

impl Editor for Office {
    fn contents(&self) -> &Contents {
        &self.found.contents
    }

    /// A paragraph comes before those of its text boxes, which its marks hold as they were.
    fn render(&self, slot: usize, replacements: &Replacements) -> String {
        let contents = self.contents();
        let xml = &contents.parts[contents.slots[slot].part].text;
        let mut written = contents.text_in(slot).to_owned();
        for piece in contents.slots[slot].pieces.clone() {
            let Some(spans) = &replacements[piece] else {
                continue;
            };
            let paragraph = &self.found.paragraphs[piece];
            let was_leftward = is_leftward(&contents.prose[piece].spans);
            let new = (paragraph.write)(&Rewritten {
                prefix: &paragraph.prefix,
                opening_tag: &xml[paragraph.bytes.start..paragraph.inner_start],
                properties: &xml[paragraph.inner_start..paragraph.runs.start],
                spans,
                end: &xml[paragraph.runs.end..paragraph.bytes.end],
                is_leftward: Some(is_leftward(spans)).filter(|now| *now != was_leftward),
            });
            written = written.replacen(&xml[paragraph.bytes.clone()], &new, 1);
        }
        written
    }

    fn assemble(&self, texts: SlotTexts, _: &Surroundings) -> Result<Written, Fault> {
        let contents = self.contents();
        let mut changed = HashMap::new();
        for (part, source) in contents.parts.iter().enumerate() {
            let text = contents.filled(part, &texts);
            if text != source.text {
                changed.insert(
                    self.found.indexes[part],
                    source.encode(&text, Vec::new()).bytes,
                );
            }
        }
        let bytes =
            repack::with_parts(&self.bytes, &changed).map_err(|_| Fault::damaged(self.kind))?;
        Ok(Written {
            bytes,
            notes: self.found.notes.iter().copied().collect(),
        })
    }
}

/// Hebrew and Arabic have fewer letters to a word, so a third of all letters is enough.
fn is_leftward(spans: &[Span]) -> bool {
    let letters = || {
        words_of(spans)
            .flat_map(str::chars)
            .filter(|letter| letter.is_alphabetic())
    };
    3 * letters()
        .filter(|letter| words::is_leftward(*letter))
        .count()
        > letters().count()
}
