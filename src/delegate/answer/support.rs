//! What `evidence: true` adds to an answer.

use super::{Given, Model, Notebook};
use crate::{
    contract::{error::Result, results::Support},
    delegate::fit::{Piece, Pieces},
    evidence::{self, Figures, values},
};

/// Looks the answer up in `source`. The quotes that `notebook` has from the notes are evidence too.
pub fn of(model: &Model, given: &Given, notebook: &Notebook, source: Pieces) -> Result<Support> {
    let source = source.map(|piece| piece.map(Piece::into_passage));
    match given {
        Given::Json(value) => {
            let is_choice = |path: &[Option<&str>]| model.schema.as_ref().is_some_and(|schema| schema.is_choice(path));
            values::locate(value, &is_choice, source)
        }
        Given::Text(text) => {
            let mut figures = Figures::new(text, model.prompt);
            let source = source.inspect(|passage| passage.iter().for_each(|passage| figures.scan(passage)));
            let mut located = evidence::locate(text, source)?;
            located.unverified.extend(figures.missing(&located.unverified));
            notebook.evidence.iter().for_each(|found| evidence::add(&mut located.evidence, found.clone()));
            Ok(Support { evidence: Some(located.evidence), unverified: Some(located.unverified) })
        }
    }
}
