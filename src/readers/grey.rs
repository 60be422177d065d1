//! Turns a picture into the grey pixels that OCR reads, upright and as a PGM file.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

use crate::{
    base::{limits, media},
    contract::results::SkippedReason,
    text::Fault,
};

const KIND: &str = "a PNG, JPEG or TIFF picture";

/// `pixels` has a byte for each, row after row.
pub fn pgm(width: usize, pixels: impl ExactSizeIterator<Item = u8>) -> Vec<u8> {
    let mut file = format!("P5\n{width} {}\n255\n", pixels.len() / width.max(1)).into_bytes();
    file.extend(pixels);
    file
}

/// `page` counts from 0, and only a TIFF has more than one.
pub fn of_image(bytes: &[u8], page: usize) -> Result<Vec<u8>, Fault> {
    let mut bytes = bytes.to_vec();
    // The decoder reads a TIFF's first page, so the header is made to point to this one.
    if let Some(pointer) = media::tiff_pages(&bytes).get(page) {
        bytes[4..8].copy_from_slice(pointer);
    }
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let mut decoder = reader.into_decoder().map_err(fault)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > limits::PICTURE_PIXELS {
        return Err(too_large());
    }
    let orientation = decoder.orientation().map_err(fault)?;
    let grey = DynamicImage::from_decoder(decoder)
        .map_err(fault)?
        .into_luma_alpha8();
    let mut grey = DynamicImage::ImageLumaA8(grey);
    grey.apply_orientation(orientation);
    let (pixels, _) = grey.as_bytes().as_chunks();
    Ok(pgm(grey.width() as usize, pixels.iter().map(on_white)))
}

fn on_white(&[grey, opacity]: &[u8; 2]) -> u8 {
    255 - (u16::from(255 - grey) * u16::from(opacity) / 255) as u8
}

fn fault(error: ImageError) -> Fault {
    match error {
        ImageError::Limits(_) => too_large(),
        _ => Fault::damaged(KIND),
    }
}

fn too_large() -> Fault {
    let millions = limits::PICTURE_PIXELS / 1_000_000;
    Fault::new(
        SkippedReason::TooLarge,
        format!("it is over the limit of {millions} million pixels"),
    )
}
