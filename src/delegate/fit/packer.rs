//! The packer deals out material in parts of a given size, in order, and drops none of it.

use std::{collections::VecDeque, sync::Arc};

use super::{Material, Part, Ruler, estimate};
use crate::{
    contract::error::Result,
    text::{Label, Passage, Place, cutting},
};

pub type Passages<'a> = Box<dyn Iterator<Item = Result<Passage>> + 'a>;

pub struct Packer<'a> {
    /// Passages taken from `source` or put back, each with how many of its bytes are already in a
    /// part.
    front: VecDeque<(Passage, usize)>,
    source: Passages<'a>,
    /// The total length of all the parts so far.
    pub position: u64,
}

impl<'a> Packer<'a> {
    pub fn new(source: Passages<'a>) -> Self {
        Self {
            front: VecDeque::new(),
            source: Box::new(source.fuse()),
            position: 0,
        }
    }

    pub fn of(passages: Vec<Passage>) -> Self {
        Self::new(Box::new(passages.into_iter().map(Ok)))
    }

    /// It reads ahead to tell, which can fail.
    pub fn is_empty(&mut self) -> Result<bool> {
        if self.front.is_empty() {
            self.front
                .extend(self.source.next().transpose()?.map(|passage| (passage, 0)));
        }
        Ok(self.front.is_empty())
    }

    /// Passes over the material up to `position`, where an earlier part ended.
    pub fn skip_to(&mut self, position: u64) -> Result<()> {
        while self.position < position && !self.is_empty()? {
            let Some((passage, dealt)) = self.front.front() else {
                break;
            };
            let rest = &passage.text[*dealt..];
            self.advance(
                rest.ceil_char_boundary((position - self.position).min(rest.len() as u64) as usize),
            );
        }
        Ok(())
    }

    /// The next part, of at most `room` tokens. It has no passages if nothing is left or nothing
    /// fits.
    pub fn pack(&mut self, ruler: &Ruler, room: usize) -> Result<Part> {
        self.pack_until(ruler, room, u64::MAX)
    }

    /// As `pack`, but the part ends at `position` at the latest.
    pub fn pack_until(&mut self, ruler: &Ruler, room: usize, position: u64) -> Result<Part> {
        let mut part = Part::default();
        let mut next_place = None;
        while self.position < position && !self.is_empty()? {
            let Some((passage, dealt)) = self.front.front() else {
                break;
            };
            let is_first = part.passages.is_empty();
            if passage.picture.is_some() {
                if is_first {
                    part.passages.push(passage.clone());
                    self.advance(0);
                }
                break;
            }
            let last = part.passages.last();
            let follows_on = matches!(passage.place, Place::Line(_))
                && next_place.as_ref() == Some(&passage.place)
                && last.is_some_and(|last| {
                    Arc::ptr_eq(&last.name, &passage.name)
                        && last.label == Label::Heading
                        && passage.label == Label::Heading
                });
            // This stands for the heading's last line number, which is not known yet.
            let lead = if follows_on {
                0
            } else {
                estimate(&passage.lead(last, room as u64 * 2)) + 1
            };
            let Some(free) = room.checked_sub(part.tokens + lead) else {
                break;
            };
            let rest = &passage.text[*dealt..];
            let rest = &rest[..rest
                .ceil_char_boundary((position - self.position).min(rest.len() as u64) as usize)];
            let (fits, tokens) = ruler.fit(rest, free);
            let taken = &rest
                [..cutting::whole_lines(rest, fits, is_first, passage.label == Label::Heading)];
            if taken.is_empty() {
                break;
            }
            part.tokens += lead
                + if taken.len() == fits {
                    tokens
                } else {
                    ruler.measure(taken).min(tokens)
                };
            match part.passages.last_mut() {
                Some(last) if follows_on => last.text += taken,
                _ => part.passages.push(Passage {
                    label: passage.label.clone(),
                    head: passage.head.clone(),
                    ocr: passage.ocr.clone(),
                    ..Passage::new(
                        passage.name.clone(),
                        passage.place.clone(),
                        taken.to_owned(),
                    )
                }),
            }
            next_place = Some(passage.place.after(taken));
            let is_whole = taken.len() == rest.len();
            self.advance(taken.len());
            if !is_whole {
                break;
            }
        }
        Ok(part)
    }

    /// Marks `bytes` more of the first passage as dealt out. A picture goes as a whole.
    fn advance(&mut self, bytes: usize) {
        let Some((passage, dealt)) = self.front.front_mut() else {
            return;
        };
        self.position += bytes.max(1) as u64;
        if *dealt + bytes == passage.text.len() {
            self.front.pop_front();
        } else {
            let passed = passage.text[*dealt..*dealt + bytes].to_owned();
            passage.place = passage.place.after(&passed);
            passage.head.pass(&passed);
            *dealt += bytes;
        }
    }
}

impl Material for Packer<'_> {
    type Part = Part;

    fn put_back(&mut self, part: Part) {
        self.position = self.position.saturating_sub(part.length());
        for passage in part.passages.into_iter().rev() {
            self.front.push_front((passage, 0));
        }
    }
}
