//! Material is what the model is to read: passages of files, images, or its own notes on them.
//! The packer deals it out in parts of a given size, and drops none of it.

use std::{collections::VecDeque, iter, rc::Rc};

use crate::{
    base::location::Location,
    contract::error::{Error, ErrorKind, Result},
    delegate::fit::tokens,
    workspace::Input,
};

pub enum Piece {
    Text { origin: Origin, text: String },
    Image { name: Rc<str>, location: Location },
}

#[derive(Clone)]
pub enum Origin {
    File {
        name: Rc<str>,
        first_line: u64,
    },
    /// One line of a map, which goes without a label.
    Line,
    /// The model's note on an earlier part.
    Note {
        label: Rc<str>,
    },
}

/// What one request carries: text, or a single image.
#[derive(Default)]
pub struct Part {
    pub pieces: Vec<Piece>,
    pub tokens: usize,
}

/// A file's pieces, read as they are needed. An empty file is one empty piece.
pub fn read(input: &Input) -> Box<dyn Iterator<Item = Result<Piece>>> {
    let name: Rc<str> = input.entry.name().into();
    if input.is_image {
        return Box::new(iter::once(Ok(Piece::Image { name, location: input.entry.location() })));
    }
    let mut blocks = match input.blocks() {
        Ok(blocks) => blocks,
        Err(error) => return Box::new(iter::once(Err(unreadable(&name, &error)))),
    };
    let first = blocks.next().unwrap_or(Ok(String::new()));
    let mut line = 1;
    Box::new(iter::once(first).chain(blocks).map(move |block| {
        let text = block.map_err(|error| unreadable(&name, &error))?;
        let origin = Origin::File { name: name.clone(), first_line: line };
        line += newlines(&text);
        Ok(Piece::Text { origin, text })
    }))
}

pub fn unreadable(name: &str, reason: &dyn std::fmt::Display) -> Error {
    Error::new(ErrorKind::FileReadFailed, format!("Cannot read {name:?}: {reason}."))
}

fn newlines(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}

/// A name in a label stays on the label's line.
fn one_line(name: &str) -> String {
    name.replace(char::is_control, "\u{FFFD}")
}

impl Origin {
    /// The line that introduces a text with this many more lines after its first.
    fn heading(&self, more_lines: u64) -> String {
        match self {
            Self::File { name, first_line } => {
                format!("[{} lines {first_line}-{}]\n", one_line(name), first_line + more_lines)
            }
            Self::Note { label } => format!("[{label}]\n"),
            Self::Line => String::new(),
        }
    }

    fn is_same_file(&self, other: &Self) -> bool {
        matches!((self, other), (Self::File { name: a, .. }, Self::File { name: b, .. }) if Rc::ptr_eq(a, b))
    }
}

impl Piece {
    fn heading(&self) -> String {
        match self {
            Self::Text { origin, text } => origin.heading(newlines(text.strip_suffix('\n').unwrap_or(text))),
            Self::Image { name, .. } => format!("[{}]\n", one_line(name)),
        }
    }
}

impl Part {
    pub fn text(&self) -> String {
        let mut rendered = String::new();
        for piece in &self.pieces {
            rendered += &piece.heading();
            if let Piece::Text { origin, text } = piece {
                rendered += text;
                if !text.ends_with('\n') && !matches!(origin, Origin::Line) {
                    rendered.push('\n');
                }
            }
        }
        rendered
    }

    pub fn image(&self) -> Option<(&str, &Location)> {
        match self.pieces.first()? {
            Piece::Image { name, location } => Some((name, location)),
            Piece::Text { .. } => None,
        }
    }

    pub fn origin(&self) -> Option<&Origin> {
        match self.pieces.first()? {
            Piece::Text { origin, .. } => Some(origin),
            Piece::Image { .. } => None,
        }
    }

    /// Where the part came from, for the note on it.
    pub fn label(&self) -> String {
        let label = |piece: &Piece| piece.heading().trim_end().trim_matches(['[', ']']).to_owned();
        match &self.pieces[..] {
            [first, .., last] => {
                let (first, last) = (label(first), label(last));
                format!(
                    "{} … {}",
                    first.split(" … ").next().unwrap_or(&first),
                    last.rsplit(" … ").next().unwrap_or(&last)
                )
            }
            only => only.iter().map(label).collect(),
        }
    }
}

pub struct Packer<'a> {
    /// Pieces taken from `source` or put back, each with how many of its bytes are dealt out.
    front: VecDeque<(Piece, usize)>,
    source: Box<dyn Iterator<Item = Result<Piece>> + 'a>,
}

impl<'a> Packer<'a> {
    pub fn new(source: impl Iterator<Item = Result<Piece>> + 'a) -> Self {
        Self { front: VecDeque::new(), source: Box::new(source.fuse()) }
    }

    pub fn of(pieces: Vec<Piece>) -> Self {
        Self::new(pieces.into_iter().map(Ok))
    }

    pub fn is_empty(&mut self) -> Result<bool> {
        if self.front.is_empty() {
            self.front.extend(self.source.next().transpose()?.map(|piece| (piece, 0)));
        }
        Ok(self.front.is_empty())
    }

    pub fn put_back(&mut self, part: Part) {
        part.pieces.into_iter().rev().for_each(|piece| self.front.push_front((piece, 0)));
    }

    /// The next part, of at most `room` tokens. It has no pieces if nothing is left or nothing fits.
    pub fn pack(&mut self, room: usize) -> Result<Part> {
        let mut part = Part::default();
        while !self.is_empty()? {
            let is_first = part.pieces.is_empty();
            let Some((Piece::Text { origin, text }, dealt)) = self.front.front_mut() else {
                part.pieces.extend(self.front.pop_front_if(|_| is_first).map(|(image, _)| image));
                break;
            };
            let continued = match part.pieces.last_mut() {
                Some(Piece::Text { origin: last, text }) if last.is_same_file(origin) => Some(text),
                _ => None,
            };
            // No part has more lines than tokens, so this covers the heading's last line number.
            let heading = if continued.is_some() { 0 } else { tokens::estimate(&origin.heading(room as u64)) + 1 };
            let Some(free) = room.checked_sub(part.tokens + heading) else { break };
            let rest = &text[*dealt..];
            let taken = &rest[..cut(rest, free, is_first, matches!(origin, Origin::File { .. }))];
            let is_whole = taken.len() == rest.len();
            if taken.is_empty() && !is_whole {
                break;
            }
            part.tokens += heading + tokens::estimate(taken);
            match continued {
                Some(text) => *text += taken,
                None => part.pieces.push(Piece::Text { origin: origin.clone(), text: taken.to_owned() }),
            }
            if !is_whole {
                if let Origin::File { first_line, .. } = origin {
                    *first_line += newlines(taken);
                }
                *dealt += taken.len();
                break;
            }
            self.front.pop_front();
        }
        Ok(part)
    }
}

/// How much of `text` to take: all, or whole lines, or, only at the start of a part, what fits.
fn cut(text: &str, free: usize, starts_part: bool, is_file: bool) -> usize {
    let fits = tokens::fit(text, free);
    // A passage ends with a newline either way, so its own is free.
    let fits = fits + usize::from(text[fits..].starts_with('\n'));
    match text[..fits].rfind('\n') {
        _ if fits == text.len() => fits,
        Some(newline) if is_file || starts_part => newline + 1,
        _ if starts_part => fits,
        _ => 0,
    }
}
