//! Opens a survey's files in order. It looks ahead past files with pictures, so that OCR can read
//! several at once.

use std::{collections::VecDeque, vec};

use super::{
    Opener, Vision,
    albums::{is_album, is_unnamed_picture},
};
use crate::{
    base::media::image_type,
    documents::{Document, convert::ocr, scans, scans::Use},
    text::{Fault, Picture},
    workspace::Selected,
};

pub struct Opening<'a> {
    opener: &'a Opener<'a>,
    vision: &'a Vision,
    files: vec::IntoIter<Selected>,
    opened: VecDeque<(Selected, Result<Document, Fault>)>,
    is_album: bool,
}

impl<'a> Opening<'a> {
    pub fn new(opener: &'a Opener<'a>, vision: &'a Vision, files: Vec<Selected>) -> Self {
        Self {
            opener,
            vision,
            is_album: is_album(&files),
            files: files.into_iter(),
            opened: VecDeque::new(),
        }
    }

    /// Whether `file` is one of too many pictures for OCR, and of no use without it.
    pub fn leaves_out(&self, file: &Selected) -> bool {
        let media_type = image_type(&file.short.to_string_lossy()).unwrap_or_default();
        self.spares(file) && self.vision.objection_to_type(media_type).is_some()
    }

    fn spares(&self, file: &Selected) -> bool {
        self.is_album && is_unnamed_picture(file)
    }

    fn use_of(&self, picture: &Picture) -> Use {
        match self.vision.objection_to_type(picture.media_type()) {
            Some(objection) => Use::Text(objection),
            None if self.opener.needs_text_of_pictures => Use::Both,
            None => Use::Picture,
        }
    }

    fn open_more(&mut self) {
        let mut opened = Vec::new();
        let mut pictures = 0;
        while pictures < 4 * ocr::lanes()
            && let Some(file) = self.files.next()
        {
            let document = self.opener.open(&file.entry);
            let own = document
                .as_ref()
                .map_or(0, |document| document.pictures().len());
            opened.push((file, document));
            pictures += own;
            if own == 0 {
                break;
            }
        }
        if pictures > 0 {
            let wanted = opened.iter_mut().filter(|(file, _)| !self.spares(file));
            let mut documents: Vec<&mut Document> = wanted
                .filter_map(|(_, document)| document.as_mut().ok())
                .collect();
            if let Err(fault) = scans::read(&self.opener.converter, &mut documents, |picture| {
                self.use_of(picture)
            }) {
                for (_, document) in &mut opened {
                    *document = Err(fault.clone());
                }
            }
        }
        self.opened.extend(opened);
    }
}

impl Iterator for Opening<'_> {
    type Item = (Selected, Result<Document, Fault>);

    fn next(&mut self) -> Option<Self::Item> {
        if self.opened.is_empty() {
            self.open_more();
        }
        self.opened.pop_front()
    }
}
