//! The one loop that packs material, sends it, and splits it again when a part turns out to be too
//! long.

use std::ops::Range;

use crate::contract::error::Result;

/// What parts are packed from.
pub trait Material {
    type Part;

    /// Takes back the last part, so that the next one starts where it did.
    fn put_back(&mut self, part: Self::Part);
}

/// What became of a part.
pub enum Sent<T> {
    /// It did not fit. The sender has seen to it that the next part is smaller.
    TooLong,
    Done,
    /// No more need be sent.
    Enough(T),
}

/// Goes on until `pack` gives no part, or `send` has enough.
pub async fn send_in_parts<M: Material, T>(
    material: &mut M,
    mut pack: impl FnMut(&mut M) -> Result<Option<M::Part>>,
    mut send: impl AsyncFnMut(&M::Part) -> Result<Sent<T>>,
) -> Result<Option<T>> {
    while let Some(part) = pack(material)? {
        match send(&part).await? {
            Sent::TooLong => material.put_back(part),
            Sent::Done => {}
            Sent::Enough(result) => return Ok(Some(result)),
        }
    }
    Ok(None)
}

/// The positions in a text or a list that are still to be sent.
impl Material for Range<usize> {
    type Part = Self;

    fn put_back(&mut self, part: Self) {
        self.start = part.start;
    }
}
