//! Frames are a converted document as it travels: from a reader's process to the bridge, and to and
//! from the cache.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::text::{Header, Place, Recognised, Row};

#[derive(Serialize, Deserialize)]
pub enum Frame {
    Text(Place, String),
    /// The next text starts with a heading of this level.
    Heading(u8),
    /// Of the records that follow.
    Header(Header),
    Record(Place, Row),
    Unread(Place, String),
    Remark(String),
    /// With its file's name, which tells its type.
    Image(Place, String, ByteBuf),
    /// A page of a PDF that has to be looked at, by its index.
    Page(Place, usize),
    /// The attached PDF that the next pages are of.
    Source(ByteBuf),
    /// A document inside this one. It gets a reader of its own, so that it can fail alone.
    Inner(Inner),
    /// A page that was drawn.
    Drawing(ByteBuf),
    Recognised(Place, Recognised),
}

#[derive(Serialize, Deserialize)]
pub struct Inner {
    /// Its section, such as `message 4` or an attachment's name.
    pub title: String,
    /// Picks its format.
    pub file_name: String,
    /// The row that its record takes.
    pub row: u64,
    pub bytes: ByteBuf,
}

impl Frame {
    /// About how many bytes of memory it takes.
    pub fn weight(&self) -> usize {
        let held = match self {
            Self::Text(_, text) | Self::Unread(_, text) | Self::Remark(text) => text.len(),
            Self::Header(header) => header
                .names
                .iter()
                .map(|name| size_of::<String>() + name.len())
                .sum(),
            Self::Record(_, row) => row.weight(),
            Self::Recognised(_, recognised) => 2 * recognised.text.len(),
            Self::Image(.., bytes)
            | Self::Source(bytes)
            | Self::Inner(Inner { bytes, .. })
            | Self::Drawing(bytes) => bytes.len(),
            Self::Page(..) | Self::Heading(_) => 0,
        };
        size_of::<Self>() + held
    }

    /// None for a frame that only says something of the next ones.
    pub fn place_mut(&mut self) -> Option<&mut Place> {
        match self {
            Self::Text(place, _)
            | Self::Record(place, ..)
            | Self::Unread(place, _)
            | Self::Image(place, ..)
            | Self::Recognised(place, _)
            | Self::Page(place, _) => Some(place),
            Self::Remark(_)
            | Self::Heading(_)
            | Self::Header(_)
            | Self::Source(_)
            | Self::Inner(_)
            | Self::Drawing(_) => None,
        }
    }
}
