//! One answer from any amount of material. What does not fit is read in parts,
//! and the model's notes on the parts are merged in rounds until they do.

use std::{cell::RefCell, iter};

use futures_util::{StreamExt, TryStreamExt, stream};

use super::{
    Answer, Lead, Model, Notebook, Purpose, Turn, checked,
    notebook::{Note, Stretch},
};
use crate::{
    contract::{arguments::Handling, error::Result, warning::Warning},
    delegate::fit::{
        Budget, Extent, Material, Packer, Part, Passages, Sent, estimate, send_in_parts,
    },
    evidence,
    text::Label,
};

const ON_PART: &str = "\nThis is part of the input. Note what matters for: ";
const IF_NOTHING: &str = "\nIf nothing here does, reply NONE.";
const ON_NOTES: &str = "\nMerge these notes. Keep what matters for: ";
const FROM_NOTES: &str = "\nThese notes cover all the input. Use them for: ";
const WITH_QUOTES: &str = "\nQuote the text that shows it, word for word.";
const NO_NOTES: &str = "No part of the input has anything on this.";

/// What a chat template adds to each message.
const MESSAGE_TOKENS: usize = 6;
/// Notes on this many parts are merged before more is read, so memory does not grow with the input.
const PARTS_A_WAVE: usize = 64;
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

    /// The room for one part of material that is split.
    pub fn room(budget: &Budget) -> Result<usize> {
        budget.room_for_parts(estimate(ON_PART) + estimate(IF_NOTHING))
    }

    /// About how many requests material of this size takes.
    pub fn requests_for(budget: &Budget, extent: Extent) -> Result<u64> {
        let fits = extent.tokens <= budget.room(1);
        Ok(extent.requests(if fits {
            usize::MAX
        } else {
            Self::room(budget)?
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
        self.take_notes(&mut material).await?;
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
            self.merge(|_| true).await?;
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

    /// Fills the notebook with notes on all of `material` that it does not cover yet.
    async fn take_notes(&self, material: &mut Packer<'_>) -> Result<()> {
        let wave = PARTS_A_WAVE.max(16 * self.model.width);
        // The first part goes alone, so that the others are packed with what its reply teaches.
        for count in iter::once(1).chain(iter::repeat(wave)) {
            if material.is_empty()? {
                break;
            }
            // Each part is packed only when its turn comes.
            let parts = iter::from_fn(|| self.next_new_part(material).transpose()).take(count);
            let noting = stream::iter(parts).map(async |part| {
                let (start, part) = part?;
                let end = start + part.length();
                let notes = self.notes_on(part).await?;
                self.notebook.borrow_mut().stretches.insert(
                    start,
                    Stretch {
                        end,
                        level: 0,
                        notes,
                    },
                );
                Result::<()>::Ok(())
            });
            noting
                .buffer_unordered(self.model.width)
                .try_collect::<()>()
                .await?;
            for level in 0.. {
                if self
                    .notebook
                    .borrow()
                    .stretches
                    .values()
                    .filter(|stretch| stretch.level == level)
                    .count()
                    < 8 * wave
                {
                    break;
                }
                self.merge(|stretch| stretch.level == level).await?;
            }
        }
        Ok(())
    }

    /// The next part that has no notes yet, with its position.
    fn next_new_part(&self, material: &mut Packer) -> Result<Option<(u64, Part)>> {
        let notebook = self.notebook.borrow();
        while let Some(noted) = notebook.stretches.get(&material.position)
            && !material.is_empty()?
        {
            material.skip_to(noted.end)?;
        }
        let start = material.position;
        let next_noted = notebook
            .stretches
            .range(start + 1..)
            .next()
            .map_or(u64::MAX, |(start, _)| *start);
        Ok(self
            .next_part(material, next_noted)?
            .map(|part| (start, part)))
    }

    fn next_part(&self, material: &mut Packer, until: u64) -> Result<Option<Part>> {
        if material.is_empty()? {
            return Ok(None);
        }
        let part = material.pack_until(self.model.ruler(), Self::room(&self.budget)?, until)?;
        if part.passages.is_empty() {
            Err(self.budget.too_small())
        } else {
            Ok(Some(part))
        }
    }

    /// One round: neighbouring stretches that are `chosen` are joined, as many as fit in a request.
    async fn merge(&self, chosen: impl Fn(&Stretch) -> bool) -> Result<()> {
        let room = Self::room(&self.budget)?;
        let mut groups = Vec::<(u64, Stretch, usize)>::new();
        for (start, stretch) in self
            .notebook
            .borrow()
            .stretches
            .iter()
            .filter(|(_, stretch)| chosen(stretch))
        {
            let tokens = stretch
                .notes
                .iter()
                .map(|note| self.note_size(&note.title, &note.text))
                .sum();
            match groups.last_mut() {
                Some((_, group, total)) if group.end == *start && *total + tokens <= room => {
                    group.notes.extend_from_slice(&stretch.notes);
                    group.end = stretch.end;
                    *total += tokens;
                }
                _ => groups.push((*start, stretch.clone(), tokens)),
            }
        }
        let merging = stream::iter(groups).map(async |(start, group, tokens)| {
            let notes = match &group.notes[..] {
                [] | [_] if tokens <= room / 2 => group.notes,
                notes => {
                    self.notes_on_all(Packer::of(notes.iter().map(Note::passage).collect()))
                        .await?
                }
            };
            let stretches = &mut self.notebook.borrow_mut().stretches;
            stretches
                .extract_if(start..group.end, |_, _| true)
                .for_each(drop);
            stretches.insert(
                start,
                Stretch {
                    end: group.end,
                    level: group.level + 1,
                    notes,
                },
            );
            Result::<()>::Ok(())
        });
        merging
            .buffer_unordered(self.model.width)
            .try_collect()
            .await
    }

    fn note_size(&self, title: &str, text: &str) -> usize {
        estimate(title) + 4 + self.model.ruler().measure(text)
    }

    /// One note, or several if the part turns out not to fit, or none.
    async fn notes_on(&self, part: Part) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        match self.note(&part, &mut notes).await? {
            Sent::TooLong => self.notes_on_all(Packer::of(part.passages)).await,
            _ => Ok(notes),
        }
    }

    async fn notes_on_all(&self, mut rest: Packer<'_>) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        let pack = |rest: &mut Packer| self.next_part(rest, u64::MAX);
        send_in_parts(&mut rest, pack, async |part| {
            self.note(part, &mut notes).await
        })
        .await?;
        Ok(notes)
    }

    /// Adds to `notes`, unless the part holds nothing that matters.
    async fn note(&self, part: &Part, notes: &mut Vec<Note>) -> Result<Sent<()>> {
        let is_merge = part.has_label(&Label::Note);
        let material = part.text();
        let (lead, tail) = if is_merge {
            (ON_NOTES, "")
        } else {
            (ON_PART, IF_NOTHING)
        };
        let text = [
            &material,
            lead,
            self.model.prompt,
            Self::instructions(self.handling),
            tail,
        ]
        .concat();
        let room = Self::room(&self.budget)?;
        let max_tokens = self
            .budget
            .note_tokens(part.tokens + estimate(lead) + estimate(tail), room);
        let turn = Turn {
            lead: Lead::default(),
            text: &text,
            part,
            budget: &self.budget,
            max_tokens,
            purpose: Purpose::Note,
        };
        let Some(reply) = self.model.generate(turn).await? else {
            return Ok(Sent::TooLong);
        };
        self.on_note
            .inspect(|on_note| on_note(if is_merge { 0 } else { estimate(&material) }));
        let written = reply.text.trim();
        let mut notebook = self.notebook.borrow_mut();
        let bare = written.trim_matches(|character: char| !character.is_alphanumeric());
        if ["none", "not found"]
            .iter()
            .any(|word| bare.eq_ignore_ascii_case(word))
        {
            return Ok(Sent::Done);
        }
        if self.handling.evidence && !is_merge && notebook.evidence.len() < evidence::MOST {
            let quoted = evidence::Quoted::find(written, part.sources())?;
            if !quoted.is_denial() {
                for found in quoted.evidence() {
                    evidence::add(&mut notebook.evidence, found);
                }
            }
        }
        let title = Some(part.title())
            .filter(|title| estimate(title) <= room / 12)
            .unwrap_or_else(|| "note".to_owned());
        // Two notes must fit in one part, or a round would not shrink. An engine may ignore
        // max_tokens.
        let kept = self
            .model
            .ruler()
            .fit(
                written,
                (room / 2).saturating_sub(self.note_size(&title, "") + 2),
            )
            .0;
        notebook.has_cut_note |= reply.is_cut || kept < written.len();
        notes.push(Note {
            title,
            text: written[..kept].to_owned(),
        });
        Ok(Sent::Done)
    }
}
