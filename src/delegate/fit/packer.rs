//! The packer deals out material in parts of a given size, in order, and drops none of it.

use std::{collections::VecDeque, sync::Arc};

use super::{Label, Material, Part, Piece, PieceContent, Ruler, estimate};
use crate::{contract::error::Result, text::Place};

pub type Pieces<'a> = Box<dyn Iterator<Item = Result<Piece>> + 'a>;

pub struct Packer<'a> {
    /// Pieces taken from `source` or put back, each with how many of its bytes are already in a part.
    front: VecDeque<(Piece, usize)>,
    source: Pieces<'a>,
    /// The total length of all the parts so far.
    pub position: u64,
}

impl<'a> Packer<'a> {
    pub fn new(source: Pieces<'a>) -> Self {
        Self { front: VecDeque::new(), source: Box::new(source.fuse()), position: 0 }
    }

    pub fn of(pieces: Vec<Piece>) -> Self {
        Self::new(Box::new(pieces.into_iter().map(Ok)))
    }

    pub fn is_empty(&mut self) -> Result<bool> {
        if self.front.is_empty() {
            self.front.extend(self.source.next().transpose()?.map(|piece| (piece, 0)));
        }
        Ok(self.front.is_empty())
    }

    /// Passes over the material up to `position`, where an earlier part ended.
    pub fn skip_to(&mut self, position: u64) -> Result<()> {
        while self.position < position && !self.is_empty()? {
            let Some((piece, dealt)) = self.front.front() else { break };
            let rest = &piece.as_str()[*dealt..];
            self.advance(rest.ceil_char_boundary((position - self.position).min(rest.len() as u64) as usize));
        }
        Ok(())
    }

    /// The next part, of at most `room` tokens. It has no pieces if nothing is left or nothing fits.
    pub fn pack(&mut self, ruler: &Ruler, room: usize) -> Result<Part> {
        self.pack_until(ruler, room, u64::MAX)
    }

    /// As `pack`, but the part ends at `position` at the latest.
    pub fn pack_until(&mut self, ruler: &Ruler, room: usize, position: u64) -> Result<Part> {
        let mut part = Part::default();
        let mut next_place = None;
        while self.position < position && !self.is_empty()? {
            let Some((piece, dealt)) = self.front.front() else { break };
            let is_first = part.pieces.is_empty();
            let PieceContent::Text(text) = &piece.content else {
                if is_first {
                    part.pieces.push(piece.clone());
                    self.advance(0);
                }
                break;
            };
            let last = part.pieces.last();
            let follows_on = matches!(piece.place, Place::Line(_))
                && next_place.as_ref() == Some(&piece.place)
                && last.is_some_and(|last| {
                    Arc::ptr_eq(&last.name, &piece.name)
                        && last.label == Label::Heading
                        && piece.label == Label::Heading
                });
            // This stands for the heading's last line number, which is not known yet.
            let lead = if follows_on { 0 } else { estimate(&piece.lead(last, room as u64 * 2)) + 1 };
            let Some(free) = room.checked_sub(part.tokens + lead) else { break };
            let rest = &text[*dealt..];
            let rest = &rest[..rest.ceil_char_boundary((position - self.position).min(rest.len() as u64) as usize)];
            let (fits, tokens) = ruler.fit(rest, free);
            let taken = &rest[..cut(rest, fits, is_first, piece.label == Label::Heading)];
            if taken.is_empty() {
                break;
            }
            part.tokens += lead + if taken.len() == fits { tokens } else { ruler.measure(taken).min(tokens) };
            match part.pieces.last_mut().filter(|_| follows_on) {
                Some(Piece { content: PieceContent::Text(text), .. }) => *text += taken,
                _ => part.pieces.push(Piece {
                    label: piece.label.clone(),
                    head: piece.head.clone(),
                    ..Piece::text(piece.name.clone(), piece.place.clone(), taken.to_owned())
                }),
            }
            next_place = Some(piece.place.after(taken));
            let is_whole = taken.len() == rest.len();
            self.advance(taken.len());
            if !is_whole {
                break;
            }
        }
        Ok(part)
    }

    /// Marks `bytes` more of the first piece as dealt out. A picture goes as a whole.
    fn advance(&mut self, bytes: usize) {
        let Some((piece, dealt)) = self.front.front_mut() else { return };
        self.position += bytes.max(1) as u64;
        if *dealt + bytes == piece.as_str().len() {
            self.front.pop_front();
        } else {
            let passed = piece.as_str()[*dealt..*dealt + bytes].to_owned();
            piece.place = piece.place.after(&passed);
            piece.head.pass(&passed);
            *dealt += bytes;
        }
    }
}

impl Material for Packer<'_> {
    type Part = Part;

    fn put_back(&mut self, part: Part) {
        self.position = self.position.saturating_sub(part.length());
        part.pieces.into_iter().rev().for_each(|piece| self.front.push_front((piece, 0)));
    }
}

/// How much of `text` to take, of which `fits` bytes fit: all, or whole lines.
/// Only a line that is too long for any part is cut inside, between words if it has any.
fn cut(text: &str, fits: usize, starts_part: bool, may_split: bool) -> usize {
    // A piece ends with a line end either way, so its own is free.
    let fits = fits + usize::from(text[fits..].starts_with('\n'));
    match text[..fits].rfind('\n') {
        _ if fits == text.len() => fits,
        Some(newline) if may_split || starts_part => newline + 1,
        _ if starts_part => text[..fits].rfind(' ').filter(|space| *space > fits / 2).map_or(fits, |space| space + 1),
        _ => 0,
    }
}
