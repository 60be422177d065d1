//! A passage is a stretch of a file that can be ranked, shown to a model and quoted on its own.

use std::{ops::Range, sync::Arc};

use super::{Content, Fault, Label, Ocr, Picture, Place, Segment, TableHead, TableHeads};
use crate::contract::results::Evidence;

#[derive(Clone)]
pub struct Passage {
    /// The file's name. For the model's note on an earlier part, that part's title.
    pub name: Arc<str>,
    /// Where the text starts.
    pub place: Place,
    /// It is empty only for a picture.
    pub text: String,
    pub picture: Option<Box<Picture>>,
    pub label: Label,
    /// Of the table that the text starts in.
    pub head: TableHead,
    pub ocr: Ocr,
}

impl Passage {
    /// Under its usual heading, and in no table. An empty text becomes an empty line.
    pub fn new(name: Arc<str>, place: Place, text: String) -> Self {
        let text = if text.is_empty() {
            "\n".to_owned()
        } else {
            text
        };
        Self {
            name,
            place,
            text,
            picture: None,
            label: Label::Heading,
            head: TableHead::default(),
            ocr: None,
        }
    }

    /// None for a segment that is neither text nor a picture.
    pub fn of(name: Arc<str>, segment: Segment) -> Option<Self> {
        let blank = Self {
            text: String::new(),
            ocr: segment.ocr,
            ..Self::new(name, segment.place, String::new())
        };
        match segment.content {
            Content::Text(text) if text.is_empty() => Some(Self {
                text: "\n".to_owned(),
                ..blank
            }),
            Content::Text(text) => Some(Self { text, ..blank }),
            Content::Picture(picture) => Some(Self {
                picture: Some(Box::new(picture)),
                ..blank
            }),
            _ => None,
        }
    }

    /// A picture becomes the text that OCR found in it, if there is any.
    pub fn into_text(mut self) -> Self {
        if let Some(ocr) = &self.ocr
            && self.picture.take().is_some()
        {
            self.text = ocr.text.clone();
        }
        self
    }

    /// Where its text has a figure that OCR was unsure of.
    pub fn doubts(&self) -> Vec<Range<usize>> {
        self.ocr
            .as_ref()
            .map(|ocr| ocr.doubts_in(&self.text))
            .unwrap_or_default()
    }

    /// The passages of a whole file or page, each with its table's head.
    pub fn of_file(
        name: Arc<str>,
        segments: impl Iterator<Item = Result<Segment, Fault>>,
    ) -> impl Iterator<Item = Result<Self, Fault>> {
        let mut heads = TableHeads::new(&name);
        segments.filter_map(move |segment| {
            let mut passage = match segment {
                Ok(segment) => Self::of(name.clone(), segment)?,
                Err(fault) => return Some(Err(fault)),
            };
            passage.head = heads.pass(&passage.place, &passage.text);
            Some(Ok(passage))
        })
    }

    /// As a ranked passage is sent: with a short label, and without long runs of spaces. Two still
    /// set cells apart.
    pub fn shortened(&self) -> Self {
        let mut text = String::with_capacity(self.text.len());
        for character in self.text.chars() {
            if character != ' ' || !text.ends_with("  ") {
                text.push(character);
            }
        }
        let label = match self.tag() {
            Some(tag) => Label::Tag(tag.to_owned()),
            None if self.place == Place::File => Label::Heading,
            None => Label::Tag(self.place.to_string().trim().to_owned()),
        };
        Self {
            label,
            ocr: self.ocr.clone(),
            ..Self::new(self.name.clone(), self.place.clone(), text)
        }
    }

    /// What a reader must be told beside the text, such as a table's header or how many lines it
    /// stands for.
    pub fn tag(&self) -> Option<&str> {
        match &self.label {
            Label::Tag(tag) => Some(tag),
            _ => None,
        }
    }

    /// How far it moves the position in a job's material. A picture counts as one byte.
    pub fn length(&self) -> u64 {
        self.text.len().max(1) as u64
    }

    /// Whether `evidence` is a quote from it.
    pub fn holds(&self, evidence: &Evidence) -> bool {
        evidence.path.0 == *self.name && self.text.contains(&evidence.quote)
    }
}
