//! A report is a job's whole result. A host gets it in pages, since it would cut or hide a long one.

use serde::Serialize;
use serde_json::Value;

use super::condense::Content;
use crate::{
    base::json,
    contract::results::{AskResult, Ending, JobReport, MapResult, MapRow},
};

/// Each result is kept apart from the bulk that is paged.
pub enum Report {
    Ask(AskResult, Option<Content>),
    Map(MapResult, Option<Vec<MapRow>>),
}

pub enum Page {
    Ask(AskResult),
    Map(MapResult),
}

/// For `job`, `next_offset`, and the key of the bulk.
const PAGING_FIELDS: usize = 100;

impl Report {
    pub fn status(&self) -> Ending {
        let (Self::Ask(AskResult { status, .. }, _) | Self::Map(MapResult { status, .. }, _)) = self;
        *status
    }

    /// The page of job `id` that starts at `offset` and takes up to `limit` characters as JSON.
    pub fn page(&self, id: &str, offset: usize, limit: usize) -> Page {
        let mark = |report: &mut JobReport, next: Option<usize>| {
            report.next_offset = next.map(|next| next as u64);
            report.job = (next.is_some() || offset > 0).then(|| id.into());
        };
        // Even a result that is mostly skipped files must make headway.
        let room = |head: usize| limit.saturating_sub(head + PAGING_FIELDS).max(limit / 4);
        match self {
            Self::Ask(result, content) => {
                let mut page = result.clone();
                let next = match content {
                    None => None,
                    Some(Content::Json(value)) if offset == 0 && size(value) <= room(size(&page)) => {
                        page.json = Some(value.clone());
                        None
                    }
                    Some(Content::Json(value)) => {
                        page.job_report
                            .warnings
                            .push("The JSON is too long for one result, so answer holds its text in pages.".into());
                        let room = room(size(&page));
                        page_of_text(&json::to_text(value), offset, room, &mut page)
                    }
                    Some(Content::Text(text)) => page_of_text(text, offset, room(size(&page)), &mut page),
                };
                mark(&mut page.job_report, next);
                Page::Ask(page)
            }
            Self::Map(result, rows) => {
                let mut page = result.clone();
                if let Some(rows) = rows {
                    let rest = rows.get(offset..).unwrap_or_default();
                    let count = fitting(rest.iter().map(|row| size(row) + 1), room(size(&page)));
                    page.rows = Some(rest[..count].to_vec());
                    mark(&mut page.job_report, (count < rest.len()).then_some(offset + count));
                }
                Page::Map(page)
            }
        }
    }
}

impl Page {
    pub fn has_more(&self) -> bool {
        let (Self::Ask(AskResult { job_report, .. }) | Self::Map(MapResult { job_report, .. })) = self;
        job_report.next_offset.is_some()
    }
}

/// Fills in `answer`, and gives the next offset.
fn page_of_text(text: &str, offset: usize, room: usize, page: &mut AskResult) -> Option<usize> {
    let mut rest = text.chars().skip(offset);
    let escaped_size = |character: char| match character {
        '"' | '\\' | ..' ' => size(&Value::from(character.to_string())) - 2,
        _ => character.len_utf16(),
    };
    let count = fitting(rest.clone().map(escaped_size), room);
    page.answer = Some(rest.by_ref().take(count).collect());
    rest.next().map(|_| offset + count)
}

/// How many of `sizes` fit in `room`; at least one, if there is one.
fn fitting(sizes: impl Iterator<Item = usize>, room: usize) -> usize {
    let totals = sizes.scan(0_usize, |total, size| {
        *total = total.saturating_add(size);
        Some(*total)
    });
    totals.enumerate().take_while(|(index, total)| *index == 0 || *total <= room).count()
}

/// In characters as JavaScript counts them.
fn size(value: &impl Serialize) -> usize {
    json::to_text(value).encode_utf16().count()
}
