//! A picture is something that only a model with vision can read: an image, or a page with no text.

use std::{
    io::{self, Read},
    sync::Arc,
};

use sha2::{Digest, Sha256};

use crate::base::location::Location;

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
    /// The whole PDF.
    pub file: Arc<Vec<u8>>,
    file_hash: [u8; 32],
    /// From 0.
    pub index: usize,
}

impl Scan {
    pub fn new(file: Arc<Vec<u8>>) -> Self {
        Self {
            file_hash: Sha256::digest(file.as_slice()).into(),
            file,
            index: 0,
        }
    }

    /// Another page of the same file, from 0.
    pub fn of_page(&self, index: usize) -> Self {
        Self {
            index,
            ..self.clone()
        }
    }

    fn identity(&self) -> Vec<u8> {
        [&self.file_hash[..], &(self.index as u64).to_le_bytes()].concat()
    }
}

impl Picture {
    pub fn media_type(&self) -> &'static str {
        match self {
            Self::File { media_type, .. } | Self::Attached { media_type, .. } => media_type,
            Self::Page(_) => "image/png",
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
