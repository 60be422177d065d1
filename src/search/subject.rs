//! What a file is about, going by its path and its first page.

use std::path::Path;

use super::{
    counter::{Counter, Hits},
    words,
};
use crate::text::{Content, Place, Segment, cutting::bytes_within, numbers::is_year};

/// How much of a file's start is its title, and how much its first page.
const TITLE_BYTES: usize = 600;
const PAGE_BYTES: usize = 2000;

#[derive(Clone, Default)]
pub struct Subject {
    pub in_path: Hits,
    /// The terms in the file's name and in its title.
    pub in_title: Hits,
    pub on_first_page: Hits,
    /// Its path has the question's year. If that has no year at all, its title may.
    pub is_of_year: bool,
}

impl Subject {
    /// `start` is the file's first segment.
    pub fn of(name: &str, start: Option<&Segment>, counter: &mut Counter) -> Self {
        let (text, is_short) = match start {
            Some(Segment {
                place,
                content: Content::Text(text),
                ..
            }) => (
                text.as_str(),
                matches!(place, Place::Line(_)) && text.len() < 2 * TITLE_BYTES,
            ),
            _ => ("", true),
        };
        // In a short file the start is most of the text, and no summary of it.
        let title = if is_short {
            ""
        } else {
            &text[..bytes_within(text, TITLE_BYTES)]
        };
        let path = Path::new(name).with_extension("");
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let path = path.to_string_lossy();

        let in_path = counter.count(&path);
        let in_title = counter.count(&[&file_name, title].join(" "));
        let is_of_year = counter.query.year.is_some_and(|year| {
            in_path.has(year)
                || in_title.has(year) && !words::terms(&path).iter().any(|term| is_year(term))
        });
        let on_first_page = counter.count(&text[..bytes_within(text, PAGE_BYTES)]);
        Self {
            in_path,
            in_title,
            on_first_page,
            is_of_year,
        }
    }
}
