//! Gives a picture's bytes. A page of a PDF has none until it is drawn.

use std::{io::Read, sync::Arc};

use super::isolate::{Isolator, Order};
use crate::{
    readers::frame::Frame,
    text::{Fault, Picture},
};

/// The picture as an image file. This blocks while a page is drawn.
pub fn load(picture: &Picture, isolator: &Isolator) -> Result<Vec<u8>, Fault> {
    if let Picture::Page(scan) = picture {
        return draw(&Order::Draw { page: scan.index }, &scan.file, isolator);
    }
    let mut bytes = Vec::new();
    picture.identity()?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Carries out an order to draw.
pub(super) fn draw(
    order: &Order,
    file: &Arc<Vec<u8>>,
    isolator: &Isolator,
) -> Result<Vec<u8>, Fault> {
    match isolator.run(order, file)?.pop() {
        Some(Frame::Drawing(drawing)) => Ok(drawing.into_vec()),
        _ => Err(Fault::unreadable("a page cannot be drawn")),
    }
}
