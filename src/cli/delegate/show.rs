//! A job's outcome for a person. Standard output gets the answer alone, so that it can be piped on.

use std::io;

use super::hints::Hints;
use crate::{
    base::{json, seal::Withhold, strings, strings::one_line},
    cli::{log, note, print, screen},
    contract::results::{
        Ending, Evidence, Failure, JobReport, ListedEntry, MapResult, MapRow, Mistake, Place, Plan,
        ReadResult, ReviewRow, Score, Support,
    },
    jobs::{Outcome, Report},
};

pub fn outcome(outcome: &Outcome, hints: &Hints) -> io::Result<()> {
    let mut resumes = false;
    match &outcome.report {
        Some(Report::Ask(result)) => {
            let json = result
                .json
                .as_ref()
                .map(|value| screen::harmless_json(&format!("{value:#}")));
            answer(json.as_ref().or(result.answer.as_ref()), &result.support)?;
            remarks(&result.job_report, hints);
            if let Some(output) = &result.job_report.output {
                log(&format!("Wrote {}.", output.0));
            }
        }
        Some(Report::Find(result)) => {
            answer(result.answer.as_ref(), &result.support)?;
            if !result.also.is_empty() {
                let places: Vec<_> = result
                    .also
                    .iter()
                    .map(|other| location(&other.path.0, &other.place))
                    .collect();
                log(&format!("Other likely places: {}.", places.join(", ")));
            }
            remarks(&result.job_report, hints);
            if let Some(hint) = &result.hint {
                log(&format!(
                    "Nothing was found. {}",
                    hints.for_terminal(&hint.0)
                ));
            }
        }
        Some(Report::Map(result, rows)) => {
            map(result, rows.as_deref(), hints)?;
            resumes = result.job_report.output.is_some();
        }
        Some(Report::Read(result)) => read(result, hints)?,
        Some(Report::Plan(planned)) => plan(planned, hints)?,
        None => {}
    }
    if let Some(error) = &outcome.error {
        log(&described(&error.failure, hints));
    }
    match (outcome.status(), &outcome.report) {
        (Ending::Done, _) | (_, None) => {}
        _ if resumes => {
            log("Stopped. What had finished is kept; run the same command again to resume.")
        }
        (_, Some(Report::Map(..))) => {
            log("Stopped. With --output, --table or --output-dir, the same command would resume.")
        }
        _ => log("Stopped."),
    }
    Ok(())
}

/// What the engine said stays as it is.
fn described(failure: &Failure, hints: &Hints) -> String {
    let mut failure = failure.clone();
    failure.screen(&|words| *words = hints.for_terminal(words));
    failure.describe()
}

fn answer(text: Option<&String>, support: &Support) -> io::Result<()> {
    text.iter()
        .try_for_each(|text| print(&screen::harmless(text.trim_end())))?;
    let evidence = support.evidence.as_deref().unwrap_or_default();
    if !evidence.is_empty() {
        print(
            &evidence
                .iter()
                .map(|found| format!("\n{}", screen::harmless(&citation(found))))
                .collect::<String>(),
        )?;
    }
    for quote in support.unverified.iter().flatten() {
        log(&format!("Not in the source: {quote}"));
    }
    Ok(())
}

/// `path:line: quote`, as grep prints it. Any other place is written out, such as `page 3`.
fn citation(
    Evidence {
        path,
        quote,
        header,
        place,
        ..
    }: &Evidence,
) -> String {
    let header = header
        .as_ref()
        .map(|header| format!(" (under: {})", one_line(header)))
        .unwrap_or_default();
    format!("{}: {}{header}", location(&path.0, place), one_line(quote))
}

fn location(path: &str, place: &Place) -> String {
    let numbered = [
        ("page", place.page),
        ("slide", place.slide),
        ("row", place.row),
    ];
    let numbered = numbered
        .into_iter()
        .filter_map(|(unit, number)| Some(format!("{unit} {}", number?)));
    let named = place.sheet.iter().chain(&place.section).cloned();
    let parts = named
        .chain(numbered)
        .chain(place.line.map(|line| line.to_string()));
    parts.fold(path.to_owned(), |location, part| {
        format!("{location}:{part}")
    })
}

/// A search names the place of each passage. One file's text has a line only where a new page,
/// slide or sheet starts.
fn read(result: &ReadResult, hints: &Hints) -> io::Result<()> {
    let line = |entry: &ListedEntry| match (entry.bytes, entry.files) {
        (Some(bytes), _) => vec![entry.path.0.clone(), strings::count(bytes as usize, "byte")],
        (_, Some(files)) => vec![
            format!("{}/", entry.path.0),
            strings::count(files as usize, "file"),
        ],
        _ => vec![
            entry.path.0.clone(),
            if entry.private.is_some() {
                "private"
            } else {
                ""
            }
            .to_owned(),
        ],
    };
    result
        .entries
        .iter()
        .filter(|entries| !entries.is_empty())
        .try_for_each(|entries| print(&screen::columns(entries.iter().map(line))))?;

    let mut printed = String::new();
    let mut last_place = Place::default();
    for passage in result.passages.iter().flatten() {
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

fn remarks(report: &JobReport, hints: &Hints) {
    for skip in &report.skipped {
        let detail = skip
            .detail
            .as_ref()
            .map(|detail| format!(": {}", hints.for_terminal(&detail.0)))
            .unwrap_or_default();
        let count = skip
            .files
            .map(|files| format!("{} in ", strings::count(files as usize, "file")))
            .unwrap_or_default();
        log(&format!(
            "Skipped {count}{} ({}){detail}.",
            skip.path.0,
            json::name(skip.reason)
        ));
    }
    if let Some(total) = &report.skipped_total {
        log(&format!("{total} files were skipped in all."));
    }
    for warning in &report.warnings {
        log(&hints.for_terminal(&warning.0));
    }
}

fn map(result: &MapResult, rows: Option<&[MapRow]>, hints: &Hints) -> io::Result<()> {
    rows.into_iter()
        .flatten()
        .try_for_each(|row| print(&screen::harmless_json(&json::to_text(row))))?;
    let counts = result
        .counts
        .iter()
        .flatten()
        .filter(|(_, values)| !values.is_empty())
        .map(|(field, values)| {
            let lines = values
                .iter()
                .map(|(value, count)| vec![value.clone(), count.to_string()]);
            screen::columns(
                [vec![field.to_uppercase(), "ROWS".to_owned()]]
                    .into_iter()
                    .chain(lines),
            )
        });
    for table in counts
        .chain(result.scores.as_deref().map(scores))
        .chain(result.scores.as_deref().and_then(mistakes))
        .chain(result.review.as_deref().and_then(review))
    {
        // Where the rows are printed, the tables must not get among them.
        if rows.is_some() {
            note(&table)
        } else {
            print(&table)?
        }
    }
    remarks(&result.job_report, hints);
    if let Some(count) = &result.unverified_rows {
        log(&format!(
            "Rows with something that is not in the source: {count}."
        ));
    }
    let written = result
        .table
        .as_ref()
        .or(result.output_dir.as_ref())
        .or(result.job_report.output.as_ref());
    if let Some(path) = written
        && result.status == Ending::Done
    {
        let MapResult {
            total,
            succeeded,
            failed,
            resumed,
            ..
        } = result;
        let reused = result
            .reused
            .map(|reused| format!(", {reused} reused"))
            .unwrap_or_default();
        log(&format!(
            "Wrote {}: {succeeded} of {total} succeeded, {failed} failed, {resumed} resumed{reused}.",
            path.0
        ));
    }
    Ok(())
}

fn scores(scores: &[Score]) -> String {
    let header = [
        "MODEL",
        "CORRECT",
        "ACCURACY",
        "95% INTERVAL",
        "FAILED",
        "SECONDS",
    ]
    .map(str::to_owned)
    .to_vec();
    screen::columns([header].into_iter().chain(scores.iter().map(score_line)))
}

fn mistakes(scores: &[Score]) -> Option<String> {
    let header = ["MODEL", "EXPECTED", "GOT", "ROWS"]
        .map(str::to_owned)
        .to_vec();
    let of_model = |score: &Score| {
        let line = |mistake: &Mistake| {
            vec![
                score.model.0.clone(),
                one_line(&mistake.expected),
                one_line(&mistake.got),
                mistake.count.to_string(),
            ]
        };
        score
            .mistakes
            .iter()
            .flatten()
            .map(line)
            .collect::<Vec<_>>()
    };
    let lines: Vec<_> = scores.iter().flat_map(of_model).collect();
    (!lines.is_empty()).then(|| screen::columns([header].into_iter().chain(lines)))
}

fn review(rows: &[ReviewRow]) -> Option<String> {
    let header = ["LEAST SURE", "CONFIDENCE", "ANSWER", "TEXT"]
        .map(str::to_owned)
        .to_vec();
    (!rows.is_empty())
        .then(|| screen::columns([header].into_iter().chain(rows.iter().map(review_line))))
}

fn plan(plan: &Plan, hints: &Hints) -> io::Result<()> {
    let numbers = [
        ("Files", Some(plan.files)),
        ("Items", plan.total),
        ("Requests", Some(plan.estimated_requests)),
        ("Tokens", Some(plan.estimated_tokens)),
    ];
    let numbers = numbers
        .into_iter()
        .filter_map(|(name, number)| Some(vec![name.to_owned(), number?.to_string()]));
    let largest: Vec<&str> = plan.largest.iter().map(|path| path.0.as_str()).collect();
    print(&screen::columns(
        numbers.chain([vec!["Largest".to_owned(), largest.join(", ")]]),
    ))?;
    remarks(&plan.job_report, hints);
    Ok(())
}

fn score_line(score: &Score) -> Vec<String> {
    let interval = score
        .interval
        .iter()
        .map(percent)
        .collect::<Vec<_>>()
        .join(" to ");
    let correct = format!("{} of {}", score.correct, score.total);
    vec![
        score.model.0.clone(),
        correct,
        percent(&score.accuracy),
        interval,
        score.failed.to_string(),
        score.seconds.to_string(),
    ]
}

fn percent(share: &serde_json::Number) -> String {
    format!("{:.0}%", share.as_f64().unwrap_or(0.0) * 100.0)
}

fn review_line(row: &ReviewRow) -> Vec<String> {
    let answer = row
        .answer
        .clone()
        .or(row.json.as_ref().map(json::to_text))
        .unwrap_or_default();
    vec![
        location(&row.row_key.path.0, &row.row_key.place),
        row.confidence.to_string(),
        one_line(&answer),
        one_line(&row.text),
    ]
}
