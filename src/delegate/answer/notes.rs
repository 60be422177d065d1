//! Has the model take notes on each part of long material, and merge them.

use std::{cell::RefCell, iter};

use futures_util::{StreamExt, TryStreamExt, stream};

use super::{
    Lead, Model, Notebook, Purpose, Turn,
    notebook::{Note, Stretch},
};
use crate::{
    contract::error::Result,
    delegate::fit::{Budget, Packer, Part, Sent, estimate, send_in_parts},
    evidence,
    text::Label,
};

const ON_PART: &str = "\nThis is part of the input. Note what matters for: ";
const IF_NOTHING: &str = "\nIf nothing here does, reply NONE.";
const ON_NOTES: &str = "\nMerge these notes. Keep what matters for: ";

/// Notes on this many parts are merged before more is read, so memory does not grow with the input.
const PARTS_A_WAVE: usize = 64;

pub struct NoteTaker<'a> {
    pub model: &'a Model<'a>,
    pub budget: &'a Budget,
    pub notebook: &'a RefCell<Notebook>,
    /// What follows the prompt in each request.
    pub instructions: &'a str,
    /// Whether the quotes in a note are looked up and kept.
    pub wants_evidence: bool,
    /// Called after each request, with the estimate for the material that it covered.
    pub on_note: Option<&'a dyn Fn(usize)>,
}

/// Neighbouring stretches whose notes fit in one request.
struct Group {
    start: u64,
    /// It spans them all, and has all their notes.
    stretch: Stretch,
    tokens: usize,
}

/// The room for one part of material that is split.
pub fn room_for_part(budget: &Budget) -> Result<usize> {
    budget.room_for_parts(estimate(ON_PART) + estimate(IF_NOTHING))
}

impl NoteTaker<'_> {
    /// Fills the notebook with notes on all of `material` that it does not cover yet.
    pub async fn take_notes(&self, material: &mut Packer<'_>) -> Result<()> {
        let wave = PARTS_A_WAVE.max(16 * self.model.width);
        // The first part goes alone, so that the others are packed with what its reply teaches.
        for count in iter::once(1).chain(iter::repeat(wave)) {
            if material.is_empty()? {
                break;
            }
            // Each part is packed only when its turn comes.
            let parts = iter::from_fn(|| self.next_new_part(material).transpose()).take(count);
            stream::iter(parts)
                .map(async |part| self.add_stretch(part?).await)
                .buffer_unordered(self.model.width)
                .try_collect::<()>()
                .await?;
            let mut level = 0;
            while self.notebook.borrow().stretches_at(level) >= 8 * wave {
                self.merge(|stretch| stretch.level == level).await?;
                level += 1;
            }
        }
        Ok(())
    }

    async fn add_stretch(&self, (start, part): (u64, Part)) -> Result<()> {
        let stretch = Stretch {
            end: start + part.length(),
            level: 0,
            notes: self.notes_on(part).await?,
        };
        self.notebook.borrow_mut().stretches.insert(start, stretch);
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
        let part = material.pack_until(self.model.ruler(), room_for_part(self.budget)?, until)?;
        if part.passages.is_empty() {
            Err(self.budget.too_small())
        } else {
            Ok(Some(part))
        }
    }

    /// One round: neighbouring stretches that are `chosen` are joined, as many as fit in a request.
    pub async fn merge(&self, chosen: impl Fn(&Stretch) -> bool) -> Result<()> {
        let room = room_for_part(self.budget)?;
        stream::iter(self.groups(chosen, room))
            .map(|group| self.merge_group(group, room))
            .buffer_unordered(self.model.width)
            .try_collect()
            .await
    }

    fn groups(&self, chosen: impl Fn(&Stretch) -> bool, room: usize) -> Vec<Group> {
        let mut groups = Vec::<Group>::new();
        for (&start, stretch) in &self.notebook.borrow().stretches {
            if !chosen(stretch) {
                continue;
            }
            let notes = stretch.notes.iter();
            let tokens = notes
                .map(|note| self.note_size(&note.title, &note.text))
                .sum();
            if let Some(group) = groups.last_mut()
                && group.stretch.end == start
                && group.tokens + tokens <= room
            {
                group.stretch.notes.extend_from_slice(&stretch.notes);
                group.stretch.end = stretch.end;
                group.tokens += tokens;
            } else {
                let stretch = stretch.clone();
                groups.push(Group {
                    start,
                    stretch,
                    tokens,
                });
            }
        }
        groups
    }

    /// Puts one stretch of the next level in the place of the group's stretches.
    async fn merge_group(&self, group: Group, room: usize) -> Result<()> {
        let Group {
            start,
            mut stretch,
            tokens,
        } = group;
        if stretch.notes.len() > 1 || tokens > room / 2 {
            let passages = stretch.notes.iter().map(Note::passage).collect();
            stretch.notes = self.notes_on_all(Packer::of(passages)).await?;
        }
        stretch.level += 1;
        let stretches = &mut self.notebook.borrow_mut().stretches;
        stretches
            .extract_if(start..stretch.end, |_, _| true)
            .for_each(drop);
        stretches.insert(start, stretch);
        Ok(())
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
        let text = [&material, lead, self.model.prompt, self.instructions, tail].concat();
        let room = room_for_part(self.budget)?;
        let max_tokens = self
            .budget
            .note_tokens(part.tokens + estimate(lead) + estimate(tail), room);
        let turn = Turn {
            lead: Lead::default(),
            text: &text,
            part,
            budget: self.budget,
            max_tokens,
            purpose: Purpose::Note,
        };
        let Some(reply) = self.model.generate(turn).await? else {
            return Ok(Sent::TooLong);
        };
        if let Some(on_note) = self.on_note {
            on_note(if is_merge { 0 } else { estimate(&material) });
        }
        let written = reply.text.trim();
        let mut notebook = self.notebook.borrow_mut();
        if says_nothing_matters(written) {
            return Ok(Sent::Done);
        }
        if self.wants_evidence && !is_merge && notebook.evidence.len() < evidence::MOST {
            let quoted = evidence::Quoted::find(written, part.sources())?;
            if !quoted.is_denial() {
                for found in quoted.evidence() {
                    evidence::add(&mut notebook.evidence, found);
                }
            }
        }
        let mut title = part.title();
        if estimate(&title) > room / 12 {
            title = "note".to_owned();
        }
        // Two notes must fit in one part, or a round would not shrink. An engine may ignore
        // max_tokens.
        let longest = (room / 2).saturating_sub(self.note_size(&title, "") + 2);
        let (kept, _) = self.model.ruler().fit(written, longest);
        notebook.has_cut_note |= reply.is_cut || kept < written.len();
        notes.push(Note {
            title,
            text: written[..kept].to_owned(),
        });
        Ok(Sent::Done)
    }
}

fn says_nothing_matters(reply: &str) -> bool {
    let bare = reply.trim_matches(|character: char| !character.is_alphanumeric());
    bare.eq_ignore_ascii_case("none") || bare.eq_ignore_ascii_case("not found")
}
