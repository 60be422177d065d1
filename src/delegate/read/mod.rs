//! The job behind `pico_read`: list, search, match, compare or open files, with no model.

mod changes;
mod listing;
mod matches;
mod opening;

use super::{
    allowance::Allowance,
    ranked::read_and_rank,
    task,
    task::{Reach, Task},
};
use crate::{
    base::limits,
    contract::{
        arguments::Read,
        error::{Error, Result},
        results::{Coverage, Ending, ReadPassage, ReadResult, SkippedReason},
    },
    jobs::{Outcome, Report},
    search::Query,
    text::Passage,
    workspace::{Selected, Selection, Via, Wanted},
};

const NO_HITS: &str =
    "No word of the query is in the files. Pass terms with the words that the text would use.";

pub fn run(task: &Task, arguments: &Read) -> Outcome {
    match work(task, arguments) {
        Ok(result) => Report::Read(result).into(),
        Err(error) if error.is_stop() => Report::Read(ReadResult {
            status: Ending::Cancelled,
            passages: Some(Vec::new()),
            ..ReadResult::default()
        })
        .into(),
        Err(error) => error.into(),
    }
}

fn work(task: &Task, arguments: &Read) -> Result<ReadResult> {
    let folders = task.workspace.folders();
    let terms = arguments.terms.as_deref().unwrap_or_default();
    let pattern = task::pattern(arguments.match_.as_deref())?;
    let is_search = arguments.query.is_some() || !terms.is_empty() || pattern.is_some();
    let offset = arguments.offset.unwrap_or(0);
    let mut selection = task.workspace.select(&Wanted {
        patterns: if task.sources.files.is_empty() {
            &folders
        } else {
            task.sources.files
        },
        is_browsing: true,
        most_files: if is_search {
            limits::FILES
        } else {
            limits::LISTED_FILES
        },
        ..task.wanted()
    })?;

    let is_paged = matches!(task.environment.reach, Reach::Workspace);
    let allowance = Allowance::new(arguments.read_tokens as usize, is_paged);
    let is_one_file = task.sources.files.len() == 1
        && matches!(selection.files[..], [Selected { via: Via::Name, .. }]);
    if is_search {
        for folder in &selection.private_folders {
            selection.skips.add(
                &folder.entry,
                SkippedReason::Private,
                "pico_read gives nothing of a private folder",
            );
        }
    }
    if let Some(against) = &arguments.against {
        if !is_one_file {
            return Err(Error::invalid_arguments(
                "against: it needs files to name one file",
            ));
        }
        changes::find(task, selection, against, offset, allowance)
    } else if let Some(pattern) = pattern {
        matches::find(
            task,
            selection,
            &pattern,
            arguments.around as usize,
            offset,
            allowance,
        )
    } else if is_one_file && !is_search {
        opening::open(task, arguments, selection, allowance)
    } else if arguments.at.is_some() {
        Err(Error::invalid_arguments(
            "at: it needs files to name one file, and no query or terms",
        ))
    } else if is_search {
        search(
            task,
            &Query::new(arguments.query.as_deref().unwrap_or_default(), terms),
            selection,
            allowance,
        )
    } else {
        listing::list(selection, folders, offset as usize, allowance)
    }
}

fn search(
    task: &Task,
    query: &Query,
    selection: Selection,
    mut allowance: Allowance,
) -> Result<ReadResult> {
    let (survey, ranked) = read_and_rank(task, selection, query, allowance.tokens(), false)?;
    let mut job_report = survey.report();
    if !ranked.has_hits {
        job_report.warnings.push(NO_HITS.into());
    }
    allowance.make_room_for(&job_report);

    let mut passages = Vec::new();
    for ranked in ranked
        .passages
        .into_iter()
        .take_while(|ranked| ranked.score > 0.0)
    {
        // A tag starts with the place, which has fields of its own here.
        let context = ranked
            .passage
            .tag()
            .filter(|tag| *tag != ranked.passage.place.to_string().trim())
            .map(str::to_owned);
        let Passage {
            name,
            place,
            text,
            ocr,
            ..
        } = ranked.passage;
        let mut passage = ReadPassage {
            path: (*name).into(),
            text: String::new(),
            context,
            header: None,
            ocr: ocr.map(|_| true),
            place: place.fields(),
        };
        let length = allowance.take_text(&passage, &text);
        if length < text.len() && !passages.is_empty() {
            break;
        }
        passage.text = text[..length].to_owned();
        passages.push(passage);
    }
    let read_bytes = passages
        .iter()
        .map(|passage| passage.text.len() as u64)
        .sum();
    let coverage = Coverage {
        read_bytes,
        total_bytes: ranked.total_bytes,
        unread: survey.unread(),
    };
    Ok(ReadResult {
        passages: Some(passages),
        coverage: Some(coverage),
        job_report,
        ..ReadResult::default()
    })
}
