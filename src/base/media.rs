//! Which files are images.

use std::{collections::HashSet, path::Path};

/// The type that a file's extension promises, if that is an image.
pub fn image_type(path: &str) -> Option<&'static str> {
    Some(
        match Path::new(path)
            .extension()?
            .to_str()?
            .to_ascii_lowercase()
            .as_str()
        {
            "png" => "image/png",
            "jpg" | "jpeg" => "image/jpeg",
            "gif" => "image/gif",
            "webp" => "image/webp",
            "heic" => "image/heic",
            "heif" => "image/heif",
            "bmp" => "image/bmp",
            "tif" | "tiff" => "image/tiff",
            _ => return None,
        },
    )
}

/// The extension of a file's name, in lower case. It is empty if there is none.
pub fn extension(name: impl AsRef<std::path::Path>) -> String {
    name.as_ref()
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

/// For each page of a TIFF, the four bytes that point to it. It is empty for any other file.
pub fn tiff_pages(file: &[u8]) -> Vec<[u8; 4]> {
    let is_big_endian = file.starts_with(b"MM\0*");
    let number = |bytes: &[u8]| {
        let add = |number: usize, byte: &u8| number << 8 | usize::from(*byte);
        if is_big_endian {
            bytes.iter().fold(0, add)
        } else {
            bytes.iter().rev().fold(0, add)
        }
    };
    let mut pages = Vec::new();
    let mut at = 4;
    let mut seen = HashSet::new();
    while (is_big_endian || file.starts_with(b"II*\0"))
        && let Some(pointer) = file.get(at..).and_then(<[u8]>::first_chunk::<4>)
        && let start @ 1.. = number(pointer)
        && let Some(fields) = file.get(start..start + 2)
        && seen.insert(start)
    {
        pages.push(*pointer);
        at = start + 2 + 12 * number(fields);
    }
    pages
}
