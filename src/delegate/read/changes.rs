//! Gives what changed between two files, a page at a time.

use crate::{
    base::strings,
    contract::{
        error::{Error, Result},
        results::{Change, ReadResult},
    },
    delegate::{
        allowance::Allowance,
        input::survey::{Survey, Vision, Visited},
        task::Task,
    },
    documents::Shape,
    search::compare::{self, Units},
    workspace::Selection,
};

/// The most of one side of a change that a host gets.
const LONGEST_SIDE: usize = 12_000;

/// `offset` counts changes.
pub fn find(
    task: &Task,
    newer: Selection,
    against: &String,
    offset: u64,
    mut allowance: Allowance,
) -> Result<ReadResult> {
    let older = task.select_one("against", against)?;
    if older.files.len() != 1 {
        return Err(Error::invalid_arguments("against: it must name one file"));
    }
    let (new, survey) = read(task, newer)?;
    let (old, old_survey) = read(task, older)?;
    let mut job_report = survey.report();
    job_report.warnings.extend(old_survey.report().warnings);
    allowance.make_room_for(&job_report);
    let longest = if allowance.is_paged() {
        LONGEST_SIDE
    } else {
        usize::MAX
    };
    let all = compare::changes(&old, &new);
    let mut changes = Vec::new();
    for found in all.iter().skip(offset as usize) {
        let change = Change {
            before: found.before.map(|text| strings::clip(text, longest)),
            after: found.after.map(|text| strings::clip(text, longest)),
            place: found.place.fields(),
        };
        if !allowance.take(&change) {
            job_report.next_offset = Some(offset + changes.len() as u64);
            break;
        }
        changes.push(change);
    }
    Ok(ReadResult {
        changes: Some(changes),
        total: Some(all.len() as u64),
        job_report,
        ..ReadResult::default()
    })
}

/// A file that cannot be read fails the call, since all of the other would look like a change.
fn read(task: &Task, selection: Selection) -> Result<(Units, Survey)> {
    let mut units = Units::default();
    let survey = Survey::take(
        &task.opener(Shape::Text)?,
        selection,
        Vision::Off("only text is compared"),
        |_, input, segments| {
            units = Units::read(&input.name, segments)?;
            Ok(Visited {
                tokens: 0,
                is_enough: true,
            })
        },
    )?;
    Ok((units, survey))
}
