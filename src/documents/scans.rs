//! Puts what OCR read in the place of a document's pictures.

use std::sync::Arc;

use super::{
    Converter, Document,
    convert::{cache::Origin, extract::Extract, ocr::Wanted},
};
use crate::text::{Content, Fault, Ocr, Picture, Place, Recognised, Segment, Segments};

const READABLE: [&str; 3] = ["image/png", "image/jpeg", "image/tiff"];
const DOUBTS: &str = "has figures that OCR was unsure of, which verify nothing";

/// What a job wants of a picture.
pub enum Use {
    Picture,
    /// The picture for the model, and its text to check the answer in.
    Both,
    /// Only its text. The words say why the picture is of no use.
    Text(&'static str),
}

/// Has OCR read the pictures of all these `documents` together, as far as `use_of` wants their
/// text.
pub fn read(
    converter: &Converter,
    documents: &mut [&mut Document],
    use_of: impl Fn(&Picture) -> Use,
) -> Result<(), Fault> {
    let is_wanted = |picture: &Picture| {
        READABLE.contains(&picture.media_type()) && !matches!(use_of(picture), Use::Picture)
    };
    let pictures: Vec<Vec<Segment>> = documents
        .iter()
        .map(|document| document.pictures())
        .collect();
    let origin_of = |(document, pictures): (&&mut Document, &Vec<Segment>)| {
        (document.may_cache && !pictures.is_empty())
            .then(|| Origin::of(&document.path))
            .flatten()
    };
    let origins: Vec<Option<Origin>> = documents.iter().zip(&pictures).map(origin_of).collect();
    let mut wanted = Vec::new();
    for (segments, origin) in pictures.iter().zip(&origins) {
        let own = segments
            .iter()
            .filter_map(picture_in)
            .filter(|picture| is_wanted(picture));
        wanted.extend(own.map(|picture| Wanted {
            picture,
            origin: origin.as_ref(),
        }));
    }
    let mut extracts = converter.recognise(&wanted)?.into_iter();
    for (document, segments) in documents.iter_mut().zip(&pictures) {
        let mut replacements = Vec::new();
        for segment in segments {
            let picture = picture_in(segment).filter(|picture| is_wanted(picture));
            replacements.push(picture.and_then(|picture| {
                Some(replacement(segment, &*extracts.next()?, use_of(picture)))
            }));
        }
        document.scans = replacements.into();
    }
    Ok(())
}

fn picture_in(segment: &Segment) -> Option<&Picture> {
    match &segment.content {
        Content::Picture(picture) => Some(picture),
        _ => None,
    }
}

/// What OCR made of one picture.
#[derive(Clone)]
pub(super) struct Replacement {
    /// Empty for a blank page.
    segments: Vec<Segment>,
    /// The picture stays, with this text beside it.
    beside: Option<Ocr>,
}

fn replacement(picture: &Segment, read: &Extract, used: Use) -> Replacement {
    let mut segments = read.segments.clone();
    for segment in &mut segments {
        // The pages of a TIFF keep their numbers, unless it is an attachment.
        if picture.place != Place::File {
            segment.place = picture.place.clone();
        }
        if let Content::Unread(why) = &mut segment.content {
            *why = match used {
                Use::Text(objection) => format!("is a picture, {objection}, and {why}"),
                Use::Picture | Use::Both => {
                    format!("has a picture whose text cannot be checked, since {why}")
                }
            };
        }
    }
    let mut whole = Recognised::default();
    for page in segments.iter().filter_map(|segment| segment.ocr.as_ref()) {
        whole.text += &page.text;
        whole.doubted.extend(page.doubted.iter().cloned());
    }
    let remark = (!whole.doubted.is_empty()).then(|| DOUBTS.to_owned());
    let mut beside = None;
    if matches!(used, Use::Both) {
        let unchecked = segments
            .into_iter()
            .filter_map(|segment| match segment.content {
                Content::Unread(why) => Some(Segment::new(Place::File, Content::Remark(why))),
                _ => None,
            });
        segments = unchecked.collect();
        beside = Some((!whole.text.is_empty()).then(|| Arc::new(whole)));
    }
    segments.extend(remark.map(|remark| Segment::new(Place::File, Content::Remark(remark))));
    Replacement { segments, beside }
}

impl Document {
    /// Its segments that are pictures, before OCR.
    pub fn pictures(&self) -> Vec<Segment> {
        match &self.converted {
            Some(extract) => extract
                .segments
                .iter()
                .filter(|segment| picture_in(segment).is_some())
                .cloned()
                .collect(),
            None if self.is_image() => self.read().into_iter().flatten().flatten().collect(),
            None => Vec::new(),
        }
    }

    /// What OCR read at this place.
    pub fn ocr_at(&self, place: &Place) -> Ocr {
        let mut segments = self
            .scans
            .iter()
            .flatten()
            .flat_map(|replacement| &replacement.segments);
        segments
            .find(|segment| segment.ocr.is_some() && segment.place == *place)?
            .ocr
            .clone()
    }

    /// `segments` are its own, in which each picture that OCR has read is replaced.
    pub(super) fn with_scans(&self, segments: Segments) -> Segments {
        if self.scans.is_empty() {
            return segments;
        }
        let scans = self.scans.clone();
        let mut pictures = 0;
        Box::new(segments.flat_map(move |segment| {
            let is_picture = segment
                .as_ref()
                .is_ok_and(|segment| picture_in(segment).is_some());
            let replacement = if is_picture {
                scans.get(pictures).cloned().flatten()
            } else {
                None
            };
            pictures += usize::from(is_picture);
            match (segment, replacement) {
                (Ok(picture), Some(Replacement { segments, beside })) => {
                    let picture = beside.map(|ocr| Segment { ocr, ..picture });
                    picture.into_iter().chain(segments).map(Ok).collect()
                }
                (other, _) => vec![other],
            }
        }))
    }
}
