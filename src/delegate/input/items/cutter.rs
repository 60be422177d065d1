//! Cuts a file into a map's items. A new way to cut needs a change only here.

use std::iter;

use regex::Regex;

use crate::{
    base::{
        fingerprint,
        fingerprint::{Fingerprint, QuickHash},
    },
    contract::{
        arguments::{Map, MapEach},
        error::Result,
        results,
    },
    delegate::{
        fit::{Extent, Passages, estimate},
        input::{survey, survey::Input},
    },
    documents::Shape,
    text::{Content, Fault, Label, Passage, Place, Record, Segment, Segments, lines},
};

pub struct Cutter {
    pub each: MapEach,
    /// In lower case, as is `expected`.
    columns: Option<Vec<String>>,
    expected: Option<String>,
    pattern: Option<Regex>,
    is_dry_run: bool,
}

pub struct Item {
    pub place: results::Place,
    pub extent: Extent,
    pub content: ItemContent,
}

pub enum ItemContent {
    /// All of the file. It may be too large to hold, so it is read again when its turn comes.
    File,
    Page(Vec<Segment>),
    Line(Place, String),
    Record(Place, String, Record),
}

pub type Cut<'a> = Box<dyn Iterator<Item = Result<Item, Fault>> + 'a>;

/// A column's name as it is compared.
pub fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

impl Cutter {
    pub fn new(arguments: &Map, pattern: Option<Regex>) -> Self {
        let columns = arguments
            .columns
            .as_ref()
            .map(|names| names.iter().map(|name| folded(name)).collect());
        Self {
            each: arguments.each,
            columns,
            expected: arguments.expected.as_deref().map(folded),
            pattern,
            is_dry_run: arguments.handling.dry_run,
        }
    }

    /// How files must be read for this kind of item.
    pub fn shape(&self) -> Shape {
        match self.each {
            MapEach::File | MapEach::Page => Shape::Text,
            MapEach::Line => Shape::Lines,
            MapEach::Row => Shape::Records,
        }
    }

    /// What progress calls the items.
    pub fn unit(&self) -> &'static str {
        match self.each {
            MapEach::File => "files",
            MapEach::Page => "pages",
            MapEach::Line => "lines",
            MapEach::Row => "rows",
        }
    }

    /// The columns that every table must have.
    pub fn required_columns(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let shown = self.columns.iter().flatten().map(|name| ("columns", name));
        shown.chain(self.expected.iter().map(|name| ("expected", name)))
    }

    /// The item's right answer, if the call names a column of them.
    pub fn expected_in<'r>(&self, content: &'r ItemContent) -> Option<&'r str> {
        let column = self.expected.as_ref()?;
        let ItemContent::Record(.., record) = content else {
            return None;
        };
        Some(
            record
                .fields()
                .find(|(name, _)| folded(name) == *column)
                .map_or("", |(_, value)| value),
        )
    }

    /// The items in these segments of a file, in order.
    pub fn cut<'s>(&'s self, input: &'s Input, segments: Segments) -> Cut<'s> {
        let mut segments = segments.peekable();
        let has_pages = segments.peek().is_some_and(|first| {
            !first
                .as_ref()
                .is_ok_and(|first| matches!(first.place, Place::Line(_)))
        });
        match self.each {
            MapEach::Line => Box::new(lines::read(Box::new(segments)).map(|line| {
                let line = line?;
                let place = results::Place {
                    line: Some(line.number),
                    ..line.place.fields()
                };
                Ok(Item {
                    place,
                    extent: self.extent(&line.text),
                    content: ItemContent::Line(line.place, line.text),
                })
            })),
            MapEach::Row => Box::new(segments.filter_map(|segment| match segment {
                Ok(Segment {
                    place,
                    content: Content::Record(record),
                    ..
                }) => Some(Ok(self.record(place, record))),
                other => other.err().map(Err),
            })),
            MapEach::Page if has_pages => Box::new(iter::from_fn(move || {
                Some(segments.next()?.and_then(|first| {
                    let place = first.place.clone();
                    let rest = iter::from_fn(|| {
                        segments
                            .next_if(|next| {
                                next.as_ref()
                                    .is_ok_and(|next| is_same_page(&place, &next.place))
                            })?
                            .ok()
                    });
                    let page: Vec<Segment> = iter::once(first).chain(rest).collect();
                    let extent = survey::measure(
                        &input.document,
                        page.iter().cloned().map(Ok),
                        self.pattern.as_ref(),
                        self.is_dry_run,
                    )?;
                    Ok(Item {
                        place: results::Place {
                            row: None,
                            ..place.fields()
                        },
                        extent,
                        content: ItemContent::Page(page),
                    })
                }))
            })),
            MapEach::File | MapEach::Page => {
                let extent = survey::measure(
                    &input.document,
                    segments,
                    self.pattern.as_ref(),
                    self.is_dry_run,
                );
                Box::new(iter::once(extent.map(|extent| Item {
                    place: results::Place::default(),
                    extent,
                    content: ItemContent::File,
                })))
            }
        }
    }

    /// Whether the model sees this column.
    pub fn shows(&self, column: &str) -> bool {
        self.columns.is_none() && self.expected.is_none() || {
            let name = folded(column);
            self.expected.as_ref() != Some(&name)
                && self
                    .columns
                    .as_ref()
                    .is_none_or(|columns| columns.contains(&name))
        }
    }

    /// The model sees a `column: value` line for each column that is shown.
    fn record(&self, place: Place, record: Record) -> Item {
        let lines = record
            .fields()
            .filter(|(name, _)| self.shows(name))
            .map(|(name, value)| format!("{name}: {}", value.trim()));
        let text = lines.collect::<Vec<_>>().join("\n");
        Item {
            place: place.fields(),
            extent: self.extent(&text),
            content: ItemContent::Record(place, text, record),
        }
    }

    fn extent(&self, text: &str) -> Extent {
        let is_match = self
            .pattern
            .as_ref()
            .is_none_or(|pattern| pattern.is_match(text));
        let mut extent = Extent {
            fingerprint: fingerprint::of(text),
            is_match,
            ..Extent::default()
        };
        extent.add_text(text, self.is_dry_run);
        extent
    }
}

/// In a file with no pages, a section or a sheet takes their place.
fn is_same_page(a: &Place, b: &Place) -> bool {
    match (a, b) {
        (Place::Row { sheet: a, .. }, Place::Row { sheet: b, .. }) => a == b,
        (Place::Row { sheet: Some(a), .. }, Place::Sheet(b)) => a == b,
        _ => a == b,
    }
}

impl ItemContent {
    /// Stored rows hold it, so it must never change. The order of the columns and the empty ones do
    /// not count.
    pub fn record_hash(&self) -> Option<u64> {
        let Self::Record(.., record) = self else {
            return None;
        };
        let mut sum = 1_u64;
        for (name, value) in record
            .fields()
            .filter(|(_, value)| !value.trim().is_empty())
        {
            let bytes = name.bytes().chain([0]).chain(value.trim().bytes());
            let QuickHash(hash) = bytes.fold(QuickHash::EMPTY, QuickHash::with);
            // Without this mixing, two columns that change in opposite ways could cancel out.
            sum = sum.wrapping_add(QuickHash(hash ^ hash >> 32).with(1_u8).0);
        }
        Some(sum)
    }

    /// What the model is to read. A line or a record goes without a label if it fits in `room`.
    /// An item that `is_for_evidence` holds only what a person sees.
    pub fn passages<'a>(
        &self,
        input: &'a Input,
        surveyed: Fingerprint,
        room: usize,
        is_for_evidence: bool,
    ) -> Passages<'a> {
        let name = input.name.clone();
        let segments: Segments = match self {
            Self::Line(place, text) | Self::Record(place, text, _) => {
                let label = if estimate(text) + 2 <= room {
                    Label::Bare
                } else {
                    Label::Heading
                };
                return Box::new(iter::once(Ok(Passage {
                    label,
                    ocr: input.document.ocr_at(place),
                    ..Passage::new(name, place.clone(), text.clone())
                })));
            }
            Self::Page(segments) => Box::new(segments.clone().into_iter().map(Ok)),
            Self::File if is_for_evidence => input.shown(input.unchanged_segments(surveyed)),
            Self::File => input.unchanged_segments(surveyed),
        };
        let mut segments = segments.peekable();
        let empty = segments
            .peek()
            .is_none()
            .then(|| Ok(Passage::new(name.clone(), Place::Line(1), String::new())));
        let passages = Passage::of_file(name, segments)
            .map(|passage| passage.map_err(|fault| input.unreadable(&fault)));
        Box::new(passages.chain(empty))
    }
}
