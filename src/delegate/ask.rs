//! The job behind `pico_ask`.

use std::cell::Cell;

use super::{
    Control, Outcome, Report, Task,
    condense::{Condenser, Content},
    material::{self, Packer},
    model::Model,
};
use crate::{
    base::{json, limits, progress::Count},
    contract::{
        error::{Error, Result},
        results::{AskResult, Ending, JobReport, Verbatim},
    },
};

pub async fn run(task: Task, control: &Control) -> Outcome {
    let model = match Model::new(&task, &control.progress) {
        Ok(model) => model,
        Err(error) => return error.into(),
    };
    let job_report = JobReport::default();
    let mut result =
        AskResult { status: Ending::Done, answer: None, json: None, files: 0, bytes_read: 0, requests: 0, job_report };
    let content = control.unless_stopped(answer(&model, control, &mut result)).await;
    result.requests = model.requests();
    match content {
        Ok(Some(content)) => Outcome::Ended(Report::Ask(result, content)),
        Ok(None) => {
            result.status = Ending::Cancelled;
            result.job_report.completed = Some(control.count().completed);
            Outcome::Ended(Report::Ask(result, None))
        }
        Err(error) => error.into(),
    }
}

/// None if the answer went to a file.
async fn answer(model: &Model<'_>, control: &Control, result: &mut AskResult) -> Result<Option<Content>> {
    let (survey, output) = model.task.survey(model, control, false, limits::FILES).await?;
    result.job_report = survey.report();
    result.files = survey.inputs.len() as u64;
    result.bytes_read = survey.inputs.iter().map(|input| input.size).sum();
    if survey.inputs.is_empty() && model.task.question.files.as_ref().is_some_and(|files| !files.is_empty()) {
        return Err(nothing_to_read(&result.job_report));
    }
    output.as_ref().map(|output| output.check_writable()).transpose()?;

    let images = survey.inputs.iter().filter(|input| input.is_image).count();
    let completed = Cell::new(0);
    let report = |is_over: bool| {
        let parts = images + Condenser::room(model).map_or(1, |room| survey.tokens.div_ceil(room));
        let expected = if parts > 1 { parts as u64 + 1 } else { 1 };
        let total = if is_over { completed.get() } else { expected.max(completed.get() + 1) };
        control.progress.set_count(Count { completed: completed.get(), total, unit: "requests" });
    };
    let advance = |is_over| {
        completed.set(completed.get() + 1);
        report(is_over);
    };
    report(false);
    control.set_started();
    let material = Packer::new(survey.inputs.iter().flat_map(material::read));
    let mut answer = Condenser::new(model, &|| advance(false)).answer(material).await?;
    advance(true);

    result.job_report.warnings.append(&mut answer.warnings);
    let Some(output) = output else { return Ok(Some(answer.content)) };
    match answer.content {
        Content::Text(text) => output.write(&text)?,
        Content::Json(value) => output.write(&format!("{value:#}\n"))?,
    }
    result.job_report.output = Some(Verbatim(output.name()));
    Ok(None)
}

/// An answer made without any of the files would only mislead.
fn nothing_to_read(report: &JobReport) -> Error {
    let skips = report.skipped.iter().take(5).map(|skip| format!("{} ({})", skip.path.0, json::name(skip.reason)));
    Error::invalid_arguments(format!("files: every file was skipped, such as {}", skips.collect::<Vec<_>>().join(", ")))
}
