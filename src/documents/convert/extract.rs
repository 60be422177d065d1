//! An extract is all the segments of a converted document, as a job holds them.

use std::{collections::HashMap, sync::Arc};

use crate::{
    base::media::image_type,
    readers::frame::Frame,
    text::{Content, Picture, Place, Record, Segment, picture::Scan},
};

pub struct Extract {
    pub segments: Vec<Segment>,
    /// About how many bytes of memory the segments take.
    pub weight: usize,
}

/// Gives a section whose title was used before a number, so that a place names one spot.
#[derive(Default)]
struct Titles {
    counts: HashMap<Arc<str>, usize>,
    last: Option<Arc<str>>,
}

impl Extract {
    /// `file` is the document's own bytes, from which its pages are drawn.
    pub fn new(frames: Vec<Frame>, file: Arc<Vec<u8>>) -> Self {
        let mut weight = frames.iter().map(Frame::weight).sum();
        let mut segments = Vec::with_capacity(frames.len());
        let mut titles = Titles::default();
        let mut header = None;
        let mut heading_level = None;
        let mut source = file;
        let mut scan: Option<Scan> = None;
        for frame in frames {
            let mut ocr = None;
            let (place, content) = match frame {
                Frame::Text(place, text) => (place, Content::Text(text)),
                Frame::Recognised(place, recognised) => {
                    let text = recognised.text.clone();
                    ocr = Some(Arc::new(recognised));
                    (place, Content::Text(text))
                }
                Frame::Remark(words) => (Place::File, Content::Remark(words)),
                Frame::Unread(place, why) => (place, Content::Unread(why)),
                Frame::Record(place, row) => {
                    let Some(header) = header.clone() else {
                        continue;
                    };
                    (place, Content::Record(Record { header, row }))
                }
                Frame::Image(place, name, bytes) => {
                    let Some(media_type) = image_type(&name) else {
                        continue;
                    };
                    (
                        place,
                        Content::Picture(Picture::Attached {
                            media_type,
                            bytes: Arc::new(bytes.into_vec()),
                        }),
                    )
                }
                Frame::Page(place, index) => {
                    weight += if scan.is_none() { source.len() } else { 0 };
                    let first = scan.get_or_insert_with(|| Scan::new(source.clone()));
                    (place, Content::Picture(Picture::Page(first.of_page(index))))
                }
                Frame::Heading(level) => {
                    heading_level = Some(level);
                    continue;
                }
                Frame::Header(next) => {
                    header = header
                        .filter(|last| **last == next)
                        .or_else(|| Some(Arc::new(next)));
                    continue;
                }
                Frame::Source(bytes) => {
                    source = Arc::new(bytes.into_vec());
                    scan = None;
                    continue;
                }
                Frame::Inner(_) | Frame::Drawing(_) => continue,
            };
            segments.push(Segment {
                place: titles.numbered(place),
                content,
                heading_level: heading_level.take(),
                has_bad_bytes: false,
                ocr,
            });
        }
        Self { segments, weight }
    }
}

impl Titles {
    fn numbered(&mut self, place: Place) -> Place {
        let Place::Section(title) = &place else {
            return place;
        };
        let count = self.counts.entry(title.clone()).or_default();
        *count += usize::from(self.last.replace(title.clone()).as_ref() != Some(title));
        if *count > 1 {
            Place::Section(format!("{title} ({count})").into())
        } else {
            place
        }
    }
}
