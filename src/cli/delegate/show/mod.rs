//! A job's outcome for a person. Standard output gets the answer alone, so that it can be piped on.

mod map;
mod query;
mod read;
mod redact;

use std::io;

use super::hints::Hints;
use crate::{
    base::{json, seal::Withhold, strings, strings::one_line},
    cli::{log, print, screen},
    contract::results::{Ending, Evidence, Failure, JobReport, Place, Plan, Support},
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
            map::show(result, rows.as_deref(), hints)?;
            resumes = result.job_report.output.is_some();
        }
        Some(Report::Read(result)) => read::show(result, hints)?,
        Some(Report::Query(result)) => query::show(result, hints)?,
        Some(Report::Redact(result)) => redact::show(result, hints),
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
    if let Some(text) = text {
        print(&screen::harmless(text.trim_end()))?;
    }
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
    let mut parts = vec![path.to_owned()];
    parts.extend(parts_of(place));
    parts.join(":")
}

/// From the widest to the narrowest, such as the sheet and then `row 3`.
fn parts_of(place: &Place) -> Vec<String> {
    let numbered = [
        ("page", place.page),
        ("slide", place.slide),
        ("row", place.row),
    ];
    let mut parts: Vec<String> = place.sheet.iter().chain(&place.section).cloned().collect();
    for (unit, number) in numbered {
        if let Some(number) = number {
            parts.push(format!("{unit} {number}"));
        }
    }
    parts.extend(place.line.map(|line| line.to_string()));
    parts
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
