//! `match` and `fold`, which send less of each file.

use std::{cell::RefCell, iter, rc::Rc};

use regex::Regex;

use crate::{
    delegate::{
        fit::Extent,
        input::survey::{Digest, Input},
    },
    search,
    search::{fold, fold::Totals},
    text::{Fault, Label, Passage, Place, Segment, Segments},
};

/// The arguments that choose what of a file is sent.
#[derive(Clone)]
pub struct Filter {
    pub pattern: Option<Regex>,
    pub around: usize,
    pub folds: bool,
    /// Only what a person sees is sent.
    pub is_for_evidence: bool,
    /// The counts of the folded values in all the files. `measure` adds to them.
    pub totals: Rc<RefCell<Totals>>,
}

impl Filter {
    /// Whether it chooses among lines, and so has no use for pictures.
    pub fn is_by_line(&self) -> bool {
        self.folds || self.pattern.is_some()
    }

    /// The passages of these segments that are sent.
    pub fn apply(
        &self,
        input: &Input,
        segments: Segments,
    ) -> Box<dyn Iterator<Item = Result<Passage, Fault>>> {
        self.pass(input, segments, false)
    }

    fn pass(
        &self,
        input: &Input,
        mut segments: Segments,
        counts: bool,
    ) -> Box<dyn Iterator<Item = Result<Passage, Fault>>> {
        let name = input.name.clone();
        if self.is_for_evidence {
            segments = input.shown(segments);
        }
        if let Some(pattern) = &self.pattern {
            let lines = search::matching(name.clone(), segments, pattern.clone(), self.around);
            if !self.folds {
                return with_ocr(input, lines);
            }
            segments =
                Box::new(lines.map(|line| line.map(|line| Segment::text(line.place, line.text))));
        }
        if self.folds {
            return with_ocr(
                input,
                fold::folded(name, segments, self.totals.clone(), counts),
            );
        }
        let mut segments = segments.peekable();
        // The model is told of a file even if it is empty.
        if segments.peek().is_none() {
            return Box::new(iter::once(Ok(Passage::new(
                name,
                Place::Line(1),
                String::new(),
            ))));
        }
        Box::new(Passage::of_file(name, segments))
    }

    /// The fingerprint is that of the whole file, and the amounts are those that pass the filter.
    pub fn measure(
        &self,
        input: &Input,
        segments: Segments,
        is_dry_run: bool,
    ) -> Result<Extent, Fault> {
        let digest = Rc::new(RefCell::new(Digest::new(&input.document)));
        let shared = digest.clone();
        let segments = segments.map(move |segment| {
            segment.and_then(|segment| shared.borrow_mut().add(&segment).map(|()| segment))
        });
        let mut extent = Extent::default();
        for passage in self.pass(input, Box::new(segments), true) {
            let passage = passage?;
            if let Label::Tag(tag) = &passage.label {
                extent.add_text(tag, is_dry_run);
                extent.tokens += 4;
            }
            match passage.picture {
                None => extent.add_text(&passage.text, is_dry_run),
                Some(_) => extent.pictures += 1,
            }
        }
        Ok(Extent {
            fingerprint: digest.replace(Digest::new(&input.document)).finish(),
            ..extent
        })
    }
}

/// Matching and folding make new passages, which must still say that they come from OCR.
fn with_ocr(
    input: &Input,
    passages: impl Iterator<Item = Result<Passage, Fault>> + 'static,
) -> Box<dyn Iterator<Item = Result<Passage, Fault>>> {
    let document = input.document.clone();
    Box::new(passages.map(move |passage| {
        passage.map(|passage| Passage {
            ocr: document.ocr_at(&passage.place),
            ..passage
        })
    }))
}
