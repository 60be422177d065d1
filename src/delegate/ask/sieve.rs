//! `match` and `fold`, which send less of each file.

use std::{cell::RefCell, iter, rc::Rc};

use regex::Regex;

use crate::{
    delegate::{
        fit::{Label, Piece, PieceContent, estimate},
        survey::{Digest, Extent, Input},
    },
    documents::{Fault, Place, Segments},
    search::{self, fold},
};

/// The arguments that choose what of a file is sent.
#[derive(Clone)]
pub struct Sieve {
    pub pattern: Option<Regex>,
    pub around: usize,
    pub folds: bool,
}

impl Sieve {
    pub fn is_by_line(&self) -> bool {
        self.folds || self.pattern.is_some()
    }

    pub fn apply(&self, input: &Input, mut segments: Segments) -> Box<dyn Iterator<Item = Result<Piece, Fault>>> {
        let name = input.name.clone();
        if let Some(pattern) = &self.pattern {
            segments = search::matching(segments, pattern.clone(), self.around);
        }
        if self.folds {
            return Box::new(fold::folded(name, segments).map(|group| group.map(Piece::from)));
        }
        let mut segments = segments.peekable();
        // The model is told of a file even if it is empty.
        if self.pattern.is_none() && segments.peek().is_none() {
            return Box::new(iter::once(Ok(Piece::text(name, Place::Line(1), String::new()))));
        }
        Box::new(
            segments.filter_map(move |segment| segment.map(|segment| Piece::of(name.clone(), segment)).transpose()),
        )
    }

    /// The fingerprint is that of the whole file, and the amounts are those that pass the sieve.
    pub fn measure(&self, input: &Input, segments: Segments) -> Result<Extent, Fault> {
        let digest = Rc::new(RefCell::new(Digest::new(&input.document)));
        let shared = digest.clone();
        let segments = segments
            .map(move |segment| segment.and_then(|segment| shared.borrow_mut().add(&segment).map(|()| segment)));
        let mut extent = Extent::default();
        for piece in self.apply(input, Box::new(segments)) {
            let piece = piece?;
            if let Label::Tag(tag) = &piece.label {
                extent.tokens += estimate(tag) + 4;
            }
            match piece.content {
                PieceContent::Text(text) => extent.tokens += estimate(&text),
                PieceContent::Picture(_) => extent.pictures += 1,
            }
        }
        Ok(Extent { fingerprint: digest.replace(Digest::new(&input.document)).finish(), ..extent })
    }
}
