//! Which files are images.

use std::path::Path;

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
