//! Gives one file's text in order, from its start, from a place, or from where the last call
//! stopped.

use crate::{
    contract::{
        arguments,
        arguments::Read,
        error::{Error, Result},
        results,
        results::{ReadPassage, ReadResult},
    },
    delegate::{
        allowance::Allowance,
        input::survey::{Survey, Vision, VisitError, Visited},
        task::Task,
    },
    documents::Shape,
    text::{Content, Place, Segment, Segments},
    workspace::Selection,
};

enum Start {
    /// In bytes of the file's text.
    Offset(usize),
    /// With the lines of that place that have been passed so far.
    Place(results::Place, u64),
}

/// The next page of the one file in `selection`.
pub fn open(
    task: &Task,
    arguments: &Read,
    selection: Selection,
    mut allowance: Allowance,
) -> Result<ReadResult> {
    let mut start = match (arguments.offset, &arguments.at) {
        (None, Some(at)) => Start::Place(place_in(at)?, 0),
        (offset, _) => Start::Offset(offset.unwrap_or(0) as usize),
    };
    let mut passages = Vec::new();
    let mut next_offset = None;
    let vision = Vision::Off("pico_read gives only text");
    let survey = Survey::take(
        &task.opener(Shape::Text)?,
        selection,
        vision,
        |_, input, segments| {
            next_offset = take_passages(
                &input.name,
                segments,
                &mut start,
                &mut allowance,
                &mut passages,
            )?;
            Ok(Visited {
                tokens: 0,
                is_enough: true,
            })
        },
    )?;
    let job_report = results::JobReport {
        next_offset,
        ..survey.report()
    };
    Ok(ReadResult {
        passages: Some(passages),
        job_report,
        ..ReadResult::default()
    })
}

/// It must name some place.
fn place_in(at: &arguments::NamedPlace) -> Result<results::Place> {
    let place = results::Place::from(at);
    if place == results::Place::default() {
        return Err(Error::invalid_arguments(
            "at: give line, page, slide or row as a number, or sheet or section as text",
        ));
    }
    Ok(place)
}

/// Gives the offset at which to go on, if the allowance ended first.
fn take_passages(
    name: &str,
    segments: Segments,
    start: &mut Start,
    allowance: &mut Allowance,
    passages: &mut Vec<ReadPassage>,
) -> Result<Option<u64>, VisitError> {
    let mut position = 0;
    let mut last_place = Place::File;
    for segment in segments {
        let Segment {
            place,
            content: Content::Text(text),
            ocr,
            ..
        } = segment?
        else {
            continue;
        };
        let skipped = if passages.is_empty() {
            start.find(&place, &text, position)
        } else {
            Some(0)
        };
        if let Some(skipped) = skipped {
            let rest = &text[skipped..];
            let place = place.after(&text[..skipped]).fields();
            let mut passage = ReadPassage {
                path: name.into(),
                text: String::new(),
                context: None,
                header: None,
                ocr: ocr.map(|_| true),
                place,
            };
            let length = allowance.take_text(&passage, rest);
            passage.text = rest[..length].to_owned();
            if length > 0 {
                passages.push(passage);
            }
            if length < rest.len() {
                return Ok(Some((position + skipped + length) as u64));
            }
        }
        position += text.len();
        last_place = place.after(text.strip_suffix('\n').unwrap_or(&text));
    }
    let message = match start {
        _ if !passages.is_empty() => return Ok(None),
        Start::Offset(0) => return Ok(None),
        Start::Offset(_) => {
            format!("offset: {name:?} has no such offset; give a next_offset from the same call")
        }
        Start::Place(..) if last_place == Place::File => format!("at: {name:?} has no such place"),
        Start::Place(..) => format!("at: {name:?} has no such place; its text ends at{last_place}"),
    };
    Err(VisitError::Fatal(Error::invalid_arguments(message)))
}

impl Start {
    /// Where it is in `text`, which starts at `place` and at `position` of the file's text.
    fn find(&mut self, place: &Place, text: &str, position: usize) -> Option<usize> {
        let (wanted, passed_lines) = match self {
            Self::Offset(offset) => {
                return offset
                    .checked_sub(position)
                    .filter(|at| *at < text.len() && text.is_char_boundary(*at));
            }
            Self::Place(wanted, passed_lines) => (wanted, passed_lines),
        };
        let here = place.fields();
        let numbers = [
            (wanted.page, here.page),
            (wanted.slide, here.slide),
            (wanted.row, here.row),
        ];
        let names = [
            (&wanted.sheet, &here.sheet),
            (&wanted.section, &here.section),
        ];
        if numbers
            .iter()
            .any(|(wanted, here)| wanted.is_some() && wanted != here)
            || names
                .iter()
                .any(|(wanted, here)| wanted.is_some() && wanted != here)
        {
            return None;
        }
        let Some(line) = wanted.line else {
            return Some(0);
        };
        // In a document, lines count within their page or section.
        let first = here.line.unwrap_or(*passed_lines + 1);
        *passed_lines += text.lines().count() as u64;
        let line_starts = text.split_inclusive('\n').scan(0, |end, line| {
            Some(std::mem::replace(end, *end + line.len()))
        });
        line_starts
            .zip(first..)
            .find(|(_, number)| *number == line)
            .map(|(at, _)| at)
    }
}
