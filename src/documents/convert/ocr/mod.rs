//! Reads pictures by OCR. The job's reader draws one page after another, while several runs of the
//! engine read those that are drawn.

mod engine;
mod page;
mod tesseract;

use std::{
    io,
    sync::{Arc, mpsc},
    thread,
};

pub use engine::Engine;
use parking_lot::Mutex;
pub use tesseract::Tesseract;

use super::{
    Converter,
    cache::{Key, Origin},
    extract::Extract,
    isolate::Order,
    pictures,
};
use crate::{
    base::{fingerprint::Hasher, limits, media},
    readers::frame::Frame,
    text::{Blame, Fault, Picture, Place},
};

/// Raise it whenever the same picture would give other text, so that the cache is not trusted.
const VERSION: &str = "ocr 1";
const MOST_AT_ONCE: usize = 8;

/// A picture to read. Without an `origin`, its text never rests on disk.
pub struct Wanted<'a> {
    pub picture: &'a Picture,
    pub origin: Option<&'a Origin>,
}

/// What came of one page of the wanted picture with this index.
type Outcome = (usize, Place, Result<Option<Frame>, Fault>);

/// How many pages are read at once.
pub fn lanes() -> usize {
    limits::cores().clamp(2, MOST_AT_ONCE)
}

impl Converter {
    /// For each picture its text and what was not read of it. Places are within the picture.
    pub fn recognise(&self, wanted: &[Wanted]) -> Result<Vec<Arc<Extract>>, Fault> {
        let unread = |why: &str| {
            Arc::new(Extract::new(
                vec![Frame::Unread(Place::File, why.to_owned())],
                Arc::default(),
            ))
        };
        let engine = match &self.ocr {
            Ok(engine) => &**engine,
            Err(why) => return Ok(vec![unread(why); wanted.len()]),
        };
        let mut extracts = Vec::new();
        let mut missing = Vec::new();
        for (index, one) in wanted.iter().enumerate() {
            extracts.push(match key(engine, one.picture) {
                Ok(key) => self
                    .cached(key, one.origin, &Arc::default())
                    .unwrap_or_else(|| {
                        missing.push((index, key));
                        unread("")
                    }),
                Err(error) => unread(&Fault::from(error).detail),
            });
        }
        let mut outcomes = self
            .read_all(
                engine,
                missing
                    .iter()
                    .map(|(index, _)| (*index, wanted[*index].picture)),
            )?
            .into_iter()
            .peekable();
        for (index, key) in missing {
            let mut frames = Vec::new();
            let mut is_lasting = true;
            while let Some((_, place, outcome)) = outcomes.next_if(|(of, ..)| *of == index) {
                match outcome {
                    Ok(frame) => frames.extend(frame),
                    Err(fault) if matches!(fault.blame, Blame::Stop | Blame::Bridge) => {
                        return Err(fault);
                    }
                    Err(fault) => {
                        is_lasting = false;
                        frames.push(Frame::Unread(place, fault.detail));
                    }
                }
            }
            extracts[index] = self.kept(
                is_lasting.then_some(key),
                wanted[index].origin,
                frames,
                Arc::default(),
            );
        }
        Ok(extracts)
    }

    /// In the order of the pictures and their pages.
    fn read_all<'a>(
        &self,
        engine: &dyn Engine,
        pictures: impl ExactSizeIterator<Item = (usize, &'a Picture)>,
    ) -> Result<Vec<Outcome>, Fault> {
        if pictures.len() == 0 {
            return Ok(Vec::new());
        }
        let (drawn, waiting) = mpsc::sync_channel::<(usize, Place, Result<Vec<u8>, Fault>)>(1);
        let waiting = Mutex::new(waiting);
        let next = || waiting.lock().recv().ok();
        let outcomes = Mutex::new(Vec::new());
        let work = || {
            while let Some((index, place, page)) = next() {
                let outcome =
                    page.and_then(|page| page::read(engine, &page, place.clone(), &self.stop));
                outcomes.lock().push((index, place, outcome));
            }
        };
        thread::scope(|scope| {
            let drawn = drawn;
            for _ in 0..lanes() {
                thread::Builder::new().spawn_scoped(scope, work)?;
            }
            for (index, picture) in pictures {
                self.draw_pages(picture, |place, page| {
                    drop(drawn.send((index, place, page)))
                });
            }
            io::Result::Ok(())
        })?;
        let mut outcomes = outcomes.into_inner();
        outcomes.sort_by_key(|(index, place, _)| (*index, place.fields().page));
        Ok(outcomes)
    }

    fn draw_pages(&self, picture: &Picture, mut take: impl FnMut(Place, Result<Vec<u8>, Fault>)) {
        let draw = |file: &_, page, is_pdf| {
            pictures::draw(&Order::DrawGrey { page, is_pdf }, file, &self.isolator)
        };
        if let Picture::Page(scan) = picture {
            return take(Place::File, draw(&scan.file, scan.index, true));
        }
        let file = match pictures::load(picture, &self.isolator) {
            Ok(file) => Arc::new(file),
            Err(fault) => return take(Place::File, Err(fault)),
        };
        let pages = media::tiff_pages(&file).len().max(1);
        for page in 0..pages {
            let place = if pages > 1 {
                Place::Page(page as u64 + 1)
            } else {
                Place::File
            };
            take(place, draw(&file, page, false));
        }
    }
}

fn key(engine: &dyn Engine, picture: &Picture) -> io::Result<Key> {
    let mut hasher = Hasher::default();
    hasher.add(format!("{VERSION} {}\0", engine.identity()));
    io::copy(&mut picture.identity()?, &mut hasher)?;
    Ok(hasher.finish())
}
