//! A picture is something that only a model with vision can read: an image, or a page with no text.

use std::{
    io::{self, Read},
    sync::Arc,
};

use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use super::Fault;
use crate::{
    base::location::Location,
    documents::convert::isolate::{Isolator, Order},
    readers::frame::Frame,
};

#[derive(Clone)]
pub enum Picture {
    File {
        media_type: &'static str,
        location: Location,
    },
    Attached {
        media_type: &'static str,
        bytes: Arc<Vec<u8>>,
    },
    /// It is drawn only when it is sent.
    Page(Scan),
}

/// A page of a PDF that has to be looked at.
#[derive(Clone)]
pub struct Scan {
    file: Arc<Vec<u8>>,
    file_hash: [u8; 32],
    index: usize,
}

impl Scan {
    pub fn new(file: Arc<Vec<u8>>) -> Self {
        Self { file_hash: Sha256::digest(file.as_slice()).into(), file, index: 0 }
    }

    pub fn of_page(&self, index: usize) -> Self {
        Self { index, ..self.clone() }
    }

    fn identity(&self) -> Vec<u8> {
        [&self.file_hash[..], &(self.index as u64).to_le_bytes()].concat()
    }

    /// The page as a PNG.
    fn draw(&self) -> Result<Vec<u8>, Fault> {
        match Isolator::new(CancellationToken::new()).run(&Order::Draw { page: self.index }, &self.file)?.pop() {
            Some(Frame::Drawing(png)) => Ok(png.into_vec()),
            _ => Err(Fault::unreadable("a page cannot be drawn")),
        }
    }
}

impl Picture {
    pub fn media_type(&self) -> &'static str {
        match self {
            Self::File { media_type, .. } | Self::Attached { media_type, .. } => media_type,
            Self::Page(_) => "image/png",
        }
    }

    /// The bytes of the image. This blocks while a page is drawn.
    pub fn load(&self) -> Result<Vec<u8>, Fault> {
        match self {
            Self::Page(scan) => scan.draw(),
            _ => {
                let mut bytes = Vec::new();
                self.identity()?.read_to_end(&mut bytes)?;
                Ok(bytes)
            }
        }
    }

    /// Bytes that change whenever the picture does, and that are quick to get.
    pub fn identity(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::File { location, .. } => {
                let (file, size) = location.reader()?;
                Box::new(file.take(size.min(crate::base::limits::IMAGE_BYTES as u64)))
            }
            Self::Attached { bytes, .. } => Box::new(bytes.as_slice()),
            Self::Page(scan) => Box::new(io::Cursor::new(scan.identity())),
        })
    }
}
