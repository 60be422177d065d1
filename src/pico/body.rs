//! A body is the JSON of a POST. Its image files stay on disk until the request has its turn.

use std::io::{self, Read};

use base64::{engine::general_purpose::STANDARD, write::EncoderWriter};
use serde::Serialize;
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::{
    base::{json, limits, location::Location, strings},
    contract::error::{Error, ErrorKind, Result},
};

#[derive(Default)]
pub struct Body {
    pub fields: Map<String, Value>,
    images: Vec<ImageFile>,
    image_bytes: u64,
    /// Stands in `fields` for each image's base64. It is random, so no prompt can hold it.
    placeholder: String,
}

/// A local image that was readable, and within the limit, when the call arrived.
#[derive(Clone)]
pub struct ImageFile {
    pub name: String,
    location: Location,
    size: u64,
}

impl Body {
    /// Sends `value` under `key`, if there is one.
    pub fn set(&mut self, key: &str, value: Option<impl Serialize>) {
        if let Some(value) = value {
            self.fields.insert(key.to_owned(), json::value(value));
        }
    }

    pub fn model(&self) -> Option<&str> {
        self.fields.get("model")?.as_str()
    }

    /// Gives the text to put where the image's base64 belongs. Place images in the order of
    /// embedding.
    pub fn embed(&mut self, image: ImageFile) -> Result<&str> {
        if self.images.is_empty() {
            self.placeholder = Uuid::new_v4().simple().to_string();
        }
        self.image_bytes += image.size;
        if self.image_bytes > limits::CALL_IMAGE_BYTES as u64 {
            let limit = limits::describe(limits::CALL_IMAGE_BYTES);
            return Err(unreadable(
                &image.name,
                &format!("it takes the call's images over the limit of {limit}"),
            ));
        }
        self.images.push(image);
        Ok(&self.placeholder)
    }

    pub(super) async fn render(&self) -> Result<Vec<u8>> {
        let text = json::to_text(&self.fields);
        if self.images.is_empty() {
            return Ok(text.into_bytes());
        }
        let images = self.images.clone();
        let placeholder = self.placeholder.clone();
        let mut bytes = Vec::with_capacity(text.len() + self.image_bytes.div_ceil(3) as usize * 4);
        let splice = move || {
            let mut images = images.iter();
            for segment in text.split(&placeholder) {
                bytes.extend_from_slice(segment.as_bytes());
                if let Some(image) = images.next() {
                    image
                        .encode_into(&mut bytes)
                        .map_err(|error| unreadable(&image.name, &error))?;
                }
            }
            Ok(bytes)
        };
        tokio::task::spawn_blocking(splice)
            .await
            .map_err(|_| Error::internal())?
    }
}

impl ImageFile {
    pub fn check(name: &str, location: Location) -> Result<Self> {
        let (_, size) = open(&location).map_err(|error| unreadable(name, &error))?;
        Ok(Self {
            name: name.to_owned(),
            location,
            size,
        })
    }

    fn encode_into(&self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let (file, size) = open(&self.location)?;
        let mut encoder = EncoderWriter::new(bytes, &STANDARD);
        io::copy(
            &mut io::BufReader::with_capacity(1 << 16, file.take(size)),
            &mut encoder,
        )?;
        encoder.finish().map(drop)
    }
}

fn open(location: &Location) -> io::Result<(std::fs::File, u64)> {
    let (file, size) = location.open()?;
    if size > limits::IMAGE_BYTES as u64 {
        return Err(io::Error::other(format!(
            "it is over the limit of {}",
            limits::describe(limits::IMAGE_BYTES)
        )));
    }
    Ok((file, size))
}

fn unreadable(name: &str, reason: &dyn std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::ImageReadFailed,
        format!(
            "Cannot read the image {:?}: {reason}.",
            strings::clip(name, 300)
        ),
    )
}
