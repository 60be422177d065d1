//! What `evidence: true` adds to an answer.

use super::{AnswerValue, Model, Notebook};
use crate::{
    contract::{error::Result, results::Support},
    delegate::fit::Passages,
    evidence,
    evidence::{Quoted, Verdict, values},
    text::Passage,
};

/// Looks the answer up in what `source` gives. The quotes that `notebook` has from the notes are
/// evidence too.
pub fn of<'a>(
    model: &Model,
    value: &AnswerValue,
    notebook: &Notebook,
    source: &dyn Fn() -> Passages<'a>,
) -> Result<Support> {
    let source = || source().map(|passage| passage.map(Passage::into_text));
    match value {
        AnswerValue::Json(value) => {
            let is_choice = |path: &[Option<&str>]| {
                model
                    .schema
                    .as_ref()
                    .is_some_and(|schema| schema.is_choice(path))
            };
            values::locate(value, &is_choice, source())
        }
        AnswerValue::Text(text) => {
            let quoted = Quoted::find(text, source())?;
            let Verdict {
                mut evidence,
                unverified,
                ..
            } = quoted.check_anywhere(model.prompt, source())?;
            for found in &notebook.evidence {
                evidence::add(&mut evidence, found.clone());
            }
            Ok(Support {
                evidence: Some(evidence),
                unverified: Some(unverified),
            })
        }
    }
}
