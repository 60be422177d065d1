//! A map's rows, counts, scores and review.

use std::io;

use super::{location, remarks};
use crate::{
    base::{json, strings::one_line},
    cli::{delegate::hints::Hints, log, note, print, screen},
    contract::results::{Ending, MapResult, MapRow, ReviewRow, Score},
};

pub fn show(result: &MapResult, rows: Option<&[MapRow]>, hints: &Hints) -> io::Result<()> {
    for row in rows.unwrap_or_default() {
        print(&screen::harmless_json(&json::to_text(row)))?;
    }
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
        .or(result.output_file.as_ref())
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

fn mistakes(scores: &[Score]) -> Option<String> {
    let header = ["MODEL", "EXPECTED", "GOT", "ROWS"]
        .map(str::to_owned)
        .to_vec();
    let mut lines = Vec::new();
    for score in scores {
        for mistake in score.mistakes.iter().flatten() {
            lines.push(vec![
                score.model.0.clone(),
                one_line(&mistake.expected),
                one_line(&mistake.got),
                mistake.count.to_string(),
            ]);
        }
    }
    (!lines.is_empty()).then(|| screen::columns([header].into_iter().chain(lines)))
}

fn review(rows: &[ReviewRow]) -> Option<String> {
    let header = ["LEAST SURE", "CONFIDENCE", "ANSWER", "TEXT"]
        .map(str::to_owned)
        .to_vec();
    (!rows.is_empty())
        .then(|| screen::columns([header].into_iter().chain(rows.iter().map(review_line))))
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
