//! A folder of photographs is no pile of scans, and OCR would take an hour over it.

use crate::{
    base::{limits, media::image_type},
    contract::results::SkippedReason,
    text::Fault,
    workspace::{Selected, Via},
};

/// Whether the call reaches more pictures without naming them than OCR is to read.
pub fn is_album(files: &[Selected]) -> bool {
    files.iter().filter(|file| is_unnamed_picture(file)).count() > limits::UNNAMED_PICTURES
}

pub fn is_unnamed_picture(file: &Selected) -> bool {
    !matches!(
        file.via,
        Via::Name
            | Via::Glob {
                has_extension: true
            }
    ) && image_type(&file.short.to_string_lossy()).is_some()
}

pub fn too_many_pictures() -> Fault {
    let detail = format!(
        "OCR reads at most {} pictures that a call does not name; to have more read, use a glob such as **/*.jpg",
        limits::UNNAMED_PICTURES
    );
    Fault::new(SkippedReason::NoText, detail)
}
