//! One answer from any amount of material. What does not fit is read in parts,
//! and the model's notes on the parts are merged in rounds until they do.

use std::cell::RefCell;

use super::{
    Answer, Lead, Model, Notebook, Purpose, Turn, checked,
    notebook::Note,
    notes::{NoteTaker, room_for_part},
};
use crate::{
    contract::{arguments::Handling, error::Result, warning::Warning},
    delegate::fit::{
        Budget, Extent, Material, Packer, Part, Passages, Sent, estimate, send_in_parts,
    },
    text::Label,
};

const FROM_NOTES: &str = "\nThese notes cover all the input. Use them for: ";
const WITH_QUOTES: &str = "\nQuote the text that shows it, word for word.";
const NO_NOTES: &str = "No part of the input has anything on this.";

/// What a chat template adds to each message.
const MESSAGE_TOKENS: usize = 6;
/// An item of up to this many tokens comes after the prompt, which an engine can then reuse from
/// its cache. A longer one comes first, since a small model would forget the prompt by its end.
const SHORT_ITEM: usize = 512;

pub struct Condenser<'a> {
    model: &'a Model<'a>,
    budget: Budget,
    handling: &'a Handling,
    /// Gives the material from its start, each time that it is called.
    source: &'a dyn Fn() -> Passages<'a>,
    notebook: &'a RefCell<Notebook>,
    /// Called after each request for a note, with the estimate for the material that it covered.
    /// None for an item of a map.
    on_note: Option<&'a dyn Fn(usize)>,
    examples: &'a [(String, String)],
}

impl<'a> Condenser<'a> {
    pub fn new(
        model: &'a Model<'a>,
        handling: &'a Handling,
        source: &'a dyn Fn() -> Passages<'a>,
        notebook: &'a RefCell<Notebook>,
        on_note: Option<&'a dyn Fn(usize)>,
    ) -> Self {
        Self {
            model,
            budget: model.budget.clone(),
            handling,
            source,
            notebook,
            on_note,
            examples: &[],
        }
    }

    /// The nearest example is the last. The first ones are left out if they would take more than
    /// half of the room.
    pub fn with_examples(mut self, mut examples: &'a [(String, String)]) -> Self {
        let tokens = |examples| {
            estimate(&Lead { task: "", examples }.text()) + MESSAGE_TOKENS * 2 * examples.len()
        };
        while tokens(examples) > self.budget.room(0) / 2 {
            examples = &examples[1..];
        }
        self.budget.reserve_for_prompt(tokens(examples));
        Self { examples, ..self }
    }

    /// What is added to the prompt when the caller wants evidence. A JSON answer's values are
    /// looked up as they are.
    pub fn instructions(handling: &Handling) -> &'static str {
        if handling.evidence && handling.json_schema.is_none() {
            WITH_QUOTES
        } else {
            ""
        }
    }

    /// About how many requests material of this size takes.
    pub fn requests_for(budget: &Budget, extent: Extent) -> Result<u64> {
        let fits = extent.tokens <= budget.room(1);
        Ok(extent.requests(if fits {
            usize::MAX
        } else {
            room_for_part(budget)?
        }))
    }

    /// Asks at once if the material fits, and otherwise by way of notes on its parts.
    pub async fn answer(&self) -> Result<Answer> {
        let answer = self.find_answer().await?;
        self.budget.confirm();
        Ok(answer)
    }

    async fn find_answer(&self) -> Result<Answer> {
        let mut material = Packer::new((self.source)());
        let has_notes = !self.notebook.borrow().stretches.is_empty();
        if !has_notes && let Some(answer) = self.answer_at_once(&mut material, "\n").await? {
            return Ok(answer);
        }
        let taker = NoteTaker {
            model: self.model,
            budget: &self.budget,
            notebook: self.notebook,
            instructions: Self::instructions(self.handling),
            wants_evidence: self.handling.evidence,
            on_note: self.on_note,
        };
        taker.take_notes(&mut material).await?;
        loop {
            let mut notes = self.notebook.borrow().passages();
            let is_blank = notes.is_empty();
            if is_blank {
                notes.push(
                    Note {
                        title: "note".to_owned(),
                        text: NO_NOTES.to_owned(),
                    }
                    .passage(),
                );
            }
            if let Some(mut answer) = self
                .answer_at_once(&mut Packer::of(notes), FROM_NOTES)
                .await?
            {
                if self.notebook.borrow().has_cut_note {
                    answer.warnings.push(Warning::CutNotes);
                }
                if is_blank {
                    answer.warnings.push(Warning::NothingNoted);
                }
                return Ok(Answer {
                    is_condensed: true,
                    ..answer
                });
            }
            taker.merge(|_| true).await?;
        }
    }

    /// None if `material` does not fit in one request. It is then as it was.
    async fn answer_at_once(
        &self,
        material: &mut Packer<'_>,
        lead: &str,
    ) -> Result<Option<Answer>> {
        let pack_all = |material: &mut Packer| {
            self.budget.check_prompt()?;
            let part = material.pack(self.model.ruler(), self.budget.room(estimate(lead)))?;
            if material.is_empty()? {
                return Ok(Some(part));
            }
            material.put_back(part);
            Ok(None)
        };
        let send = async |part: &Part| {
            Ok(self
                .conclude(part, lead)
                .await?
                .map_or(Sent::TooLong, Sent::Enough))
        };
        send_in_parts(material, pack_all, send).await
    }

    /// Asks for the answer itself. None if the part did not fit.
    async fn conclude(&self, part: &Part, lead: &str) -> Result<Option<Answer>> {
        let schema = self.model.schema.as_ref();
        let question = [
            self.model.prompt,
            Self::instructions(self.handling),
            schema.map_or("", |schema| &schema.request),
        ]
        .concat();
        let is_short_item = self.on_note.is_none()
            && part.picture().is_none()
            && !part.has_label(&Label::Note)
            && part.tokens <= SHORT_ITEM;
        let has_examples = !self.examples.is_empty() && part.picture().is_none();
        let task = if has_examples {
            question.clone()
        } else {
            String::new()
        };
        let request = match part.text() {
            text if has_examples => text,
            text if text.is_empty() => question,
            text if is_short_item || part.has_label(&Label::Bare) => {
                format!("{question}\n\n{text}")
            }
            text => format!("{text}{lead}{question}"),
        };
        let max_tokens = self.budget.answer_tokens(part.tokens + estimate(lead));
        let turn = Turn {
            lead: Lead {
                task: &task,
                examples: if has_examples { self.examples } else { &[] },
            },
            text: &request,
            part,
            budget: &self.budget,
            max_tokens,
            purpose: Purpose::Answer,
        };
        checked::ask(self.model, turn).await
    }
}
