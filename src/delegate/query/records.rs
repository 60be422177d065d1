//! The records that a query gets from a file: a table's own, a map's stored rows, or the lines that
//! `match` fits.

use std::{iter, sync::Arc};

use regex::Regex;

use super::stored;
use crate::{
    delegate::input::survey::Input,
    text::{Content, Fault, Header, Origin, Place, Record, Row, Segment, Segments, lines, plain},
};

pub enum Found {
    /// With its sheet, if the file has sheets.
    Record(Option<Arc<str>>, Record),
    /// A line that `match` does not fit.
    Unmatched,
    /// A line of stored rows that holds no row.
    Damaged,
    /// The next record is a stored row that failed, or has values that its source lacks.
    Failed,
    Unverified,
}

pub type Records<'a> = Box<dyn Iterator<Item = Result<Found, Fault>> + 'a>;

/// `segments` are those of `input`: its text if there is a `pattern`, and otherwise its records.
pub fn of<'a>(input: &Input, segments: Segments, pattern: Option<&'a Regex>) -> Records<'a> {
    if let Some(pattern) = pattern {
        return matching(segments, pattern);
    }
    let mut segments = segments.peekable();
    if let Some(Ok(Segment {
        content: Content::Record(first),
        ..
    })) = segments.peek()
        && stored::is_stored_row(first)
    {
        return stored::read(&input.document)
            .unwrap_or_else(|fault| Box::new(iter::once(Err(fault))));
    }
    Box::new(segments.filter_map(|segment| match segment {
        Ok(Segment {
            place: Place::Row { sheet, .. },
            content: Content::Record(record),
            ..
        }) => Some(Ok(Found::Record(sheet, record))),
        other => other.err().map(Err),
    }))
}

/// A record has its line as `text`, and a cell for each named group.
fn matching(segments: Segments, pattern: &Regex) -> Records<'_> {
    let groups: Vec<&str> = pattern.capture_names().flatten().collect();
    let line_name = if groups.contains(&"text") {
        "line"
    } else {
        "text"
    };
    let names = iter::once(&line_name)
        .chain(&groups)
        .map(|name| (*name).to_owned())
        .collect();
    let header = Arc::new(Header::of_names(names, Origin::Messages));
    Box::new(lines::read(plain::strictly(segments)).map(move |line| {
        let line = line?;
        let Some(found) = pattern.captures(&line.text) else {
            return Ok(Found::Unmatched);
        };
        let cells = groups
            .iter()
            .map(|group| found.name(group).map_or("", |cell| cell.as_str()));
        let row = Row::new(line.number, iter::once(line.text.as_str()).chain(cells));
        Ok(Found::Record(
            None,
            Record {
                header: header.clone(),
                row,
            },
        ))
    }))
}
