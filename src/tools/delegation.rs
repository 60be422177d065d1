//! What the three workspace tools share: starting a job, waiting for it, and showing where it stands.

use std::time::Duration;

use serde_json::Number;
use tokio::time::timeout;

use super::{Call, Output};
use crate::{
    base::limits,
    contract::{
        arguments::{Handling, Question},
        error::Result,
        results::{Running, RunningStatus},
    },
    delegate::{Control, Job, Jobs, Outcome, Page, Report, Task},
    settings::table,
};

/// Even with `wait_seconds: 0`, a bad path or schema should fail the call itself.
const LEAST_WAIT_FOR_START: Duration = Duration::from_secs(2);

pub fn task(call: Call, mut question: Question, handling: Handling) -> Result<Task> {
    let settings = &call.toolbox.settings;
    question.model = question.model.or_else(|| settings.text(table::MODEL));
    let context_tokens = question.context_tokens.or(settings.count(table::CONTEXT_TOKENS)?).unwrap_or_default();
    let (pico, secret) = (call.pico.clone(), call.toolbox.secret.clone());
    Ok(Task { pico, secret, workspace: settings.folders(table::WORKSPACE), context_tokens, question, handling })
}

/// A job whose id the caller does not have yet. If the call ends that way, the job ends with it.
struct Unclaimed<'a> {
    jobs: &'a Jobs,
    job: Option<&'a Job>,
}

impl Drop for Unclaimed<'_> {
    fn drop(&mut self) {
        match self.job {
            Some(job) => {
                job.control.stop.cancel();
                self.jobs.forget(job);
            }
            None => self.jobs.expire(),
        }
    }
}

pub async fn start(
    call: Call<'_>,
    tool: &'static str,
    wait_seconds: &Number,
    work: impl AsyncFnOnce(&Control) -> Outcome + Send + 'static,
) -> Result<Output> {
    let job = call.toolbox.jobs.start(tool, work)?;
    let mut unclaimed = Unclaimed { jobs: &call.toolbox.jobs, job: Some(&job) };
    let _ = tokio::join!(wait(call, &job, wait_seconds), timeout(LEAST_WAIT_FOR_START, job.started()));
    let (output, names_job) = present(call, &job, None);
    if names_job {
        unclaimed.job = None;
    }
    Ok(output)
}

pub async fn wait(call: Call<'_>, job: &Job, seconds: &Number) {
    call.progress.follow(&job.control.progress);
    let limit = seconds.as_f64().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let _ = timeout(limit.filter(|_| !call.caller.waits_to_the_end).unwrap_or(Duration::MAX), job.ended()).await;
}

/// The job as it stands, and whether that tells the caller to come back to it.
pub fn present(call: Call<'_>, job: &Job, offset: Option<u64>) -> (Output, bool) {
    match job.outcome() {
        None => {
            let (count, job) = (job.control.count(), job.id.as_str().into());
            (
                Output::success(Running {
                    status: RunningStatus::Running,
                    job,
                    completed: count.completed,
                    total: count.total,
                }),
                true,
            )
        }
        Some(Outcome::Ended(report)) => page(call, job, report, offset),
        Some(Outcome::Failed { finished: Some(report), .. }) if offset.is_some() => page(call, job, report, offset),
        Some(Outcome::Failed { error, finished: Some(_) }) if !call.caller.waits_to_the_end => {
            let advice = error.failure.hint().map(|hint| format!("{hint} ")).unwrap_or_default();
            let hint = format!("{advice}For the rows that finished, call pico_job with job {} and offset 0.", job.id);
            (error.clone().with_hint(hint).into(), true)
        }
        Some(Outcome::Failed { error, .. }) => (error.clone().into(), false),
    }
}

fn page(call: Call<'_>, job: &Job, report: &Report, offset: Option<u64>) -> (Output, bool) {
    let limit = if call.caller.waits_to_the_end { usize::MAX } else { limits::PAGE_CHARACTERS };
    let page = report.page(&job.id, offset.unwrap_or(0) as usize, limit);
    let has_more = page.has_more();
    match page {
        Page::Ask(result) => (Output::success(result), has_more),
        Page::Map(result) => (Output::success(result), has_more),
    }
}
