//! One answer from any amount of material. What does not fit is read in parts,
//! and the model's notes on the parts are merged in rounds until they do.

use std::{cell::Cell, mem};

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::{
    json_answer::ATTEMPTS,
    material::{Origin, Packer, Part, Piece},
    model::{Message, Model},
};
use crate::{api::chat, contract::error::Result, delegate::fit::tokens};

const ON_PART: &str = "\nThis is part of the input. Note what matters for: ";
const ON_NOTES: &str = "\nMerge these notes. Keep what matters for: ";
const FROM_NOTES: &str = "\nThese notes cover all the input. Use them for: ";
/// Notes on this many parts are merged before more is read, so memory does not grow with the input.
const PARTS_A_WAVE: usize = 64;

pub enum Content {
    Text(String),
    Json(Value),
}

pub struct Answer {
    pub content: Content,
    pub warnings: Vec<String>,
}

pub struct Condenser<'a> {
    model: &'a Model<'a>,
    /// Called after each request for a note.
    on_note: &'a dyn Fn(),
    has_cut_note: Cell<bool>,
    has_empty_note: Cell<bool>,
}

impl<'a> Condenser<'a> {
    pub fn new(model: &'a Model<'a>, on_note: &'a dyn Fn()) -> Self {
        Self { model, on_note, has_cut_note: Cell::new(false), has_empty_note: Cell::new(false) }
    }

    /// The room for one part of material that is split.
    pub fn room(model: &Model) -> Result<usize> {
        model
            .budget
            .room_for_parts([ON_PART, ON_NOTES, FROM_NOTES].map(tokens::estimate).into_iter().fold(0, usize::max))
    }

    pub async fn answer(&self, mut material: Packer<'_>) -> Result<Answer> {
        let mut lead = "\n";
        loop {
            let part = material.pack(self.model.budget.room(tokens::estimate(lead)))?;
            if !material.is_empty()? {
                material.put_back(part);
                material = Packer::of(self.notes_on_all(material).await?);
                lead = FROM_NOTES;
            } else if let Some(answer) = self.conclude(&part, lead).await? {
                return Ok(answer);
            } else {
                self.model.budget.check_prompt()?;
                material.put_back(part);
            }
        }
    }

    /// Asks for the answer itself. None if the part did not fit.
    async fn conclude(&self, part: &Part, lead: &str) -> Result<Option<Answer>> {
        let (task, schema) = (self.model.task, self.model.schema.as_ref());
        let question = format!("{}{}", task.question.prompt, schema.map_or("", |schema| &schema.request));
        let (mut feedback, mut attempts) = (String::new(), 0);
        loop {
            // A line reads best after its instruction, and a long text before it.
            let text = match part.origin() {
                _ if part.pieces.is_empty() => format!("{question}{feedback}"),
                Some(Origin::Line) => format!("{question}{feedback}\n\n{}", part.text()),
                _ => format!("{}{lead}{question}{feedback}", part.text()),
            };
            let max_tokens = self.model.budget.answer_tokens(part.tokens + tokens::estimate(lead));
            let Some(reply) = self.model.generate(&Message { text: &text, part, max_tokens, wants_json: true }).await?
            else {
                return Ok(None);
            };
            let Some(schema) = schema else {
                let warning = chat::completion(&reply)
                    .warning()
                    .or(reply.answer.is_empty().then_some("The model refused, or only called a tool."));
                return Ok(Some(self.finish(Content::Text(task.secret.hide(reply.answer)), warning)));
            };
            attempts += 1;
            match schema.check(&reply) {
                Ok(value) => return Ok(Some(self.finish(Content::Json(task.secret.hide(value)), None))),
                Err(mismatch) if attempts == ATTEMPTS => return Err(mismatch.into_error(task.is_private())),
                Err(mismatch) => feedback = schema.feedback(&mismatch),
            }
        }
    }

    fn finish(&self, content: Content, warning: Option<&str>) -> Answer {
        let cut = self
            .has_cut_note
            .get()
            .then_some("Some partial answers were cut off by their token limit, so details may be missing.");
        let empty = self
            .has_empty_note
            .get()
            .then_some("Some partial answers were empty, so parts of the input may not be reflected.");
        Answer { content, warnings: [warning, cut, empty].into_iter().flatten().map(str::to_owned).collect() }
    }

    /// Notes that cover all of `material`, in order.
    async fn notes_on_all(&self, mut material: Packer<'_>) -> Result<Vec<Piece>> {
        let wave = PARTS_A_WAVE.max(16 * self.model.width);
        // `levels[n]` holds notes that have been merged n times. Higher levels cover earlier input.
        let mut levels: Vec<Vec<Piece>> = Vec::new();
        while !material.is_empty()? {
            let mut notes = self.notes_on_next(&mut material, wave).await?;
            for level in 0.. {
                levels.resize_with(levels.len().max(level + 1), Vec::new);
                levels[level].append(&mut notes);
                if levels[level].len() < 8 * wave {
                    break;
                }
                notes = self.notes_on_next(&mut Packer::of(mem::take(&mut levels[level])), usize::MAX).await?;
            }
        }
        Ok(levels.into_iter().rev().flatten().collect())
    }

    /// Notes on up to `count` parts, asked for side by side.
    async fn notes_on_next(&self, material: &mut Packer<'_>, count: usize) -> Result<Vec<Piece>> {
        // Each part is packed when its turn comes, so it has the size that earlier replies have taught.
        let parts = std::iter::from_fn(|| self.next_part(material).transpose()).take(count).enumerate();
        let noting = stream::iter(parts)
            .map(|(index, part)| async move { self.notes_on(part?).await.map(|notes| (index, notes)) });
        let mut notes: Vec<_> = noting.buffer_unordered(self.model.width).try_collect().await?;
        notes.sort_by_key(|(index, _)| *index);
        Ok(notes.into_iter().flat_map(|(_, notes)| notes).collect())
    }

    fn next_part(&self, material: &mut Packer) -> Result<Option<Part>> {
        if material.is_empty()? {
            return Ok(None);
        }
        let part = material.pack(Self::room(self.model)?)?;
        if part.pieces.is_empty() { Err(self.model.budget.too_small()) } else { Ok(Some(part)) }
    }

    /// One note, or several if the part turns out not to fit.
    async fn notes_on(&self, part: Part) -> Result<Vec<Piece>> {
        let (mut rest, mut next, mut notes) = (Packer::of(Vec::new()), Some(part), Vec::new());
        while let Some(part) = next {
            match self.note(&part).await? {
                Some(note) => notes.push(note),
                None => rest.put_back(part),
            }
            next = self.next_part(&mut rest)?;
        }
        Ok(notes)
    }

    async fn note(&self, part: &Part) -> Result<Option<Piece>> {
        let lead = if matches!(part.origin(), Some(Origin::Note { .. })) { ON_NOTES } else { ON_PART };
        let text = format!("{}{lead}{}", part.text(), self.model.task.question.prompt);
        let room = Self::room(self.model)?;
        let max_tokens = self.model.budget.note_tokens(part.tokens + tokens::estimate(lead), room);
        let Some(reply) = self.model.generate(&Message { text: &text, part, max_tokens, wants_json: false }).await?
        else {
            return Ok(None);
        };
        (self.on_note)();
        // Reasoning that used up the limit still says more than nothing.
        let is_empty = reply.answer.trim().is_empty();
        let written = if is_empty { &reply.reasoning } else { &reply.answer }.trim();
        let label = Some(part.label()).filter(|label| !label.is_empty() && tokens::estimate(label) <= room / 12);
        let label = label.unwrap_or_else(|| "note".to_owned());
        // Two notes must fit in one part, or a round would not shrink. An engine may ignore max_tokens.
        let kept = tokens::fit(written, (room / 2).saturating_sub(tokens::estimate(&format!("[{label}]\n\n"))));
        self.has_cut_note.set(self.has_cut_note.get() || chat::completion(&reply).is_cut || kept < written.len());
        self.has_empty_note.set(self.has_empty_note.get() || is_empty);
        Ok(Some(Piece::Text { origin: Origin::Note { label: label.into() }, text: written[..kept].to_owned() }))
    }
}
