//! A picture is something that only a model with vision can read: an image, or a page with no text.

use std::{
    io::{self, Read},
    sync::Arc,
};

use super::Fault;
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
    #[cfg(feature = "documents")]
    Page(super::pdf::Scan),
}

impl Picture {
    pub fn media_type(&self) -> &'static str {
        match self {
            Self::File { media_type, .. } | Self::Attached { media_type, .. } => media_type,
            #[cfg(feature = "documents")]
            Self::Page(_) => "image/png",
        }
    }

    /// The bytes of the image. This blocks while a page is drawn.
    pub fn load(&self) -> Result<Vec<u8>, Fault> {
        match self {
            #[cfg(feature = "documents")]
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
                let (file, size) = location.open()?;
                Box::new(file.take(size.min(crate::base::limits::IMAGE_BYTES as u64)))
            }
            Self::Attached { bytes, .. } => Box::new(bytes.as_slice()),
            #[cfg(feature = "documents")]
            Self::Page(scan) => Box::new(io::Cursor::new(scan.identity())),
        })
    }
}
