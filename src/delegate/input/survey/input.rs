//! An input is a file that the survey could read, as far as the model can be given it.

use std::{iter, path::PathBuf, rc::Rc, sync::Arc};

use super::Digest;
use crate::{
    base::fingerprint::Fingerprint,
    contract::error::Error,
    documents::Document,
    engine::Engine,
    text::{Content, Fault, Segments, comments},
    workspace::Entry,
};

pub struct Input {
    pub name: Arc<str>,
    pub entry: Entry,
    /// Its path below `output_dir`.
    pub short: PathBuf,
    pub document: Document,
    /// The estimate for the text that the call sends of it.
    pub tokens: usize,
    pub(super) vision: Vision,
}

/// Whether pictures can be used.
#[derive(Clone)]
pub enum Vision {
    /// The words say why not.
    Off(&'static str),
    /// If each of these takes them.
    Of(Rc<[Engine]>),
}

impl Vision {
    /// Why the model cannot be given `content`. None if it can.
    pub(super) fn objection_to(&self, content: &Content) -> Option<String> {
        match content {
            Content::Unread(why) | Content::Remark(why) => Some(why.clone()),
            Content::Picture(picture) => Some(format!(
                "holds a picture, and {}",
                self.objection_to_type(picture.media_type())?
            )),
            _ => None,
        }
    }

    /// The same for a picture of this type.
    pub(super) fn objection_to_type(&self, media_type: &str) -> Option<&'static str> {
        match self {
            Self::Off(why) => Some(why),
            Self::Of(engines) => engines
                .iter()
                .find_map(|engine| engine.objection_to(media_type)),
        }
    }
}

impl Input {
    /// The segments that the model can be given.
    pub fn segments(&self) -> Segments {
        let vision = self.vision.clone();
        Box::new(self.document.segments().filter(move |segment| {
            segment.as_ref().map_or(true, |segment| {
                vision.objection_to(&segment.content).is_none()
            })
        }))
    }

    /// As `segments`, but it ends in a fault if the file no longer has the content that the survey
    /// saw.
    pub fn unchanged_segments(&self, surveyed: Fingerprint) -> Segments {
        let mut segments = self.segments();
        let mut digest = Some(Digest::new(&self.document));
        Box::new(iter::from_fn(move || match segments.next() {
            Some(segment) => Some(segment.and_then(|segment| {
                if let Some(digest) = &mut digest {
                    digest.add(&segment)?;
                }
                Ok(segment)
            })),
            None => (digest.take()?.finish() != surveyed).then(|| Err(Fault::changed())),
        }))
    }

    /// These segments of it, without what no reader sees. With `convert: "none"`, its source is
    /// what is shown.
    pub fn shown(&self, segments: Segments) -> Segments {
        if self.document.is_raw() {
            segments
        } else {
            comments::removed(&self.name, segments)
        }
    }

    /// The error for a fault in this file.
    pub fn unreadable(&self, fault: &Fault) -> Error {
        fault.of_file(&self.name)
    }
}
