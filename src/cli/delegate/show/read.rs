//! A listing, passages, matching lines or changes.

use std::io;

use super::{location, parts_of, remarks};
use crate::{
    base::strings,
    cli::{delegate::hints::Hints, log, print, screen},
    contract::results::{Change, ListedEntry, Place, ReadPassage, ReadResult},
};

/// A search names the place of each passage. One file's text has a line only where a new page,
/// slide or sheet starts.
pub fn show(result: &ReadResult, hints: &Hints) -> io::Result<()> {
    if let Some(entries) = &result.entries
        && !entries.is_empty()
    {
        print(&screen::columns(entries.iter().map(entry_line)))?;
    }

    if let Some(changes) = &result.changes {
        for change in changes {
            print(&screen::harmless(&changed_lines(change)))?;
        }
        log(&format!(
            "{}.",
            strings::count(result.total.unwrap_or(0) as usize, "change")
        ));
    }
    let mut printed = String::new();
    let mut last_place = Place::default();
    for passage in result.passages.iter().flatten() {
        if result.matches.is_some() {
            printed += &matching_lines(passage);
            continue;
        }
        let place = Place {
            line: None,
            row: None,
            section: None,
            ..passage.place.clone()
        };
        let heading = match &passage.context {
            Some(context) => Some(format!("{} {context}", passage.path.0)),
            None if result.coverage.is_some() => Some(location(&passage.path.0, &passage.place)),
            None => (place != last_place).then(|| location(&passage.path.0, &place)),
        };
        let gap = if printed.is_empty() { "" } else { "\n" };
        printed.extend(heading.map(|heading| format!("{gap}[{heading}]\n")));
        printed += &passage.text;
        last_place = place;
    }
    if !printed.is_empty() {
        print(&screen::harmless(
            printed.strip_suffix('\n').unwrap_or(&printed),
        ))?;
    }
    remarks(&result.job_report, hints);
    if let Some(offset) = &result.job_report.next_offset {
        log(&format!("For more, add --offset {offset}."));
    }
    Ok(())
}

fn entry_line(entry: &ListedEntry) -> Vec<String> {
    let path = entry.path.0.clone();
    match (entry.bytes, entry.files) {
        (Some(bytes), _) => vec![path, strings::count(bytes as usize, "byte")],
        (_, Some(files)) => vec![path + "/", strings::count(files as usize, "file")],
        _ if entry.private.is_some() => vec![path, "private".to_owned()],
        _ => vec![path, String::new()],
    }
}

/// Each after its place, as grep prints it.
fn matching_lines(passage: &ReadPassage) -> String {
    let mut place = passage.place.clone();
    let mut printed = String::new();
    for line in passage.text.lines() {
        printed += &format!("{}: {line}\n", location(&passage.path.0, &place));
        place.line = place.line.map(|number| number + 1);
    }
    printed
}

/// The place, and then `-` before the old text and `+` before the new.
fn changed_lines(change: &Change) -> String {
    let mut printed = format!("@ {}", parts_of(&change.place).join(":"));
    for (sign, text) in [('-', &change.before), ('+', &change.after)] {
        if let Some(text) = text {
            printed += &format!("\n{sign} {text}");
        }
    }
    printed
}
