//! Gives a picture's bytes. A page of a PDF has none until it is drawn.

use std::io::Read;

use tokio_util::sync::CancellationToken;

use super::isolate::{Isolator, Order};
use crate::{
    readers::frame::Frame,
    text::{Fault, Picture},
};

/// The picture as an image file. This blocks while a page is drawn.
pub fn load(picture: &Picture) -> Result<Vec<u8>, Fault> {
    let Picture::Page(scan) = picture else {
        let mut bytes = Vec::new();
        picture.identity()?.read_to_end(&mut bytes)?;
        return Ok(bytes);
    };
    let isolator = Isolator::new(CancellationToken::new());
    match isolator
        .run(&Order::Draw { page: scan.index }, &scan.file)?
        .pop()
    {
        Some(Frame::Drawing(png)) => Ok(png.into_vec()),
        _ => Err(Fault::unreadable("a page cannot be drawn")),
    }
}
