//! A host gets a report in pages, since it would cut or hide a long one.

use serde::Serialize;
use serde_json::Value;

use super::Report;
use crate::{
    base::{json, limits},
    contract::results::{JobReport, MapRow, Support},
};

/// For `job`, `next_offset`, and the key of the field that is paged.
const PAGING_FIELDS: usize = 100;
/// A map's offset is a row's index. Inside a long row, this times the characters already given is
/// added.
const ROW_SPAN: usize = 10 * limits::ITEMS_IN_MEMORY;
const JSON_AS_TEXT: &str =
    "The JSON is too long for one result, so answer holds its text in pages.";

impl Report {
    /// The page of job `id` that starts at `offset` and takes up to `limit` characters as JSON, and
    /// whether more follow.
    pub fn page(&self, id: &str, offset: usize, limit: usize) -> (Self, bool) {
        // A quarter of each page is kept for rows or the answer, even if the list of skipped files
        // is long.
        let room = |head: usize| limit.saturating_sub(head + PAGING_FIELDS).max(limit / 4);
        let mark = |report: &mut JobReport, next: Option<usize>| {
            report.next_offset = next.map(|next| next as u64);
            report.job = (next.is_some() || offset > 0).then(|| id.into());
            next.is_some()
        };
        match self {
            Self::Ask(result) => {
                let mut page = result.clone();
                if (offset > 0 || size(&page) > limit - PAGING_FIELDS)
                    && let Some(value) = page.json.take()
                {
                    page.answer = Some(json::to_text(&value));
                    page.job_report.warnings.push(JSON_AS_TEXT.into());
                }
                let whole = page.answer.take();
                let (answer, next) = slice(whole, offset, room(size(&page)));
                page.answer = answer;
                let has_more = mark(&mut page.job_report, next);
                (Self::Ask(page), has_more)
            }
            Self::Find(result) => {
                let mut page = result.clone();
                let whole = page.answer.take();
                let (answer, next) = slice(whole, offset, room(size(&page)));
                page.answer = answer;
                let has_more = mark(&mut page.job_report, next);
                (Self::Find(page), has_more)
            }
            Self::Map(result, Some(rows)) => {
                let mut page = result.clone();
                let (rows, next) = rows_from(rows, offset, room(size(&page)));
                page.rows = Some(rows);
                let has_more = mark(&mut page.job_report, next);
                (Self::Map(page, None), has_more)
            }
            Self::Map(_, None)
            | Self::Read(_)
            | Self::Query(_)
            | Self::Redact(_)
            | Self::Plan(_) => (self.clone(), false),
        }
    }
}

/// The rows for one page, and the next offset. A row that is too long for any page is given in
/// slices.
fn rows_from(rows: &[MapRow], offset: usize, room: usize) -> (Vec<MapRow>, Option<usize>) {
    let index = offset % ROW_SPAN;
    let given = offset / ROW_SPAN;
    let rest = rows.get(index..).unwrap_or_default();
    let after = |count: usize| (count < rest.len()).then_some(index + count);
    let Some(mut row) = rest.first().filter(|row| size(row) > room).cloned() else {
        let count = fitting(rest.iter().map(|row| size(row) + 1), room);
        return (rest[..count].to_vec(), after(count));
    };
    if let Some(value) = row.json.take() {
        row.answer = Some(json::to_text(&value));
        row.warnings.push(JSON_AS_TEXT.into());
    }
    if given > 0 {
        row.support = Support::default();
    }
    let whole = row.answer.take();
    let (answer, next) = slice(
        whole,
        given,
        room.saturating_sub(size(&row) + PAGING_FIELDS)
            .max(room / 4),
    );
    row.answer = answer;
    row.continues = next.map(|_| true);
    (
        vec![row],
        next.map_or(after(1), |given| Some(index + given * ROW_SPAN)),
    )
}

/// The characters of `text` from `offset` on that fit in `room`, and the next offset.
fn slice(text: Option<String>, offset: usize, room: usize) -> (Option<String>, Option<usize>) {
    let Some(text) = text else {
        return (None, None);
    };
    let mut rest = text.chars().skip(offset);
    let escaped_size = |character: char| match character {
        '"' | '\\' | ..' ' => size(&Value::from(character.to_string())) - 2,
        _ => character.len_utf16(),
    };
    let count = fitting(rest.clone().map(escaped_size), room);
    (
        Some(rest.by_ref().take(count).collect()),
        rest.next().map(|_| offset + count),
    )
}

/// How many of `sizes` fit in `room`; at least one, if there is one.
fn fitting(sizes: impl Iterator<Item = usize>, room: usize) -> usize {
    let totals = sizes.scan(0_usize, |total, size| {
        *total = total.saturating_add(size);
        Some(*total)
    });
    totals
        .enumerate()
        .take_while(|(index, total)| *index == 0 || *total <= room)
        .count()
}

/// The length of the value's JSON, in characters as JavaScript counts them.
fn size(value: &impl Serialize) -> usize {
    json::to_text(value).encode_utf16().count()
}
