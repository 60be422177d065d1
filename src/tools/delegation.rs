//! The tools that work on files. Each starts a job, waits for it a while, and shows where it
//! stands.

use std::{sync::Arc, time::Duration};

use serde_json::Number;
use tokio::time::timeout;

use super::{Call, Output, output::redacted_outcome};
use crate::{
    base::limits,
    contract::{
        Published,
        arguments::{Ask, Find, Map, Query, Read, Redact},
        error::Result,
        results::{Running, RunningStatus},
    },
    delegate,
    delegate::{Assignment, Environment, Reach},
    jobs::{Job, Jobs, Outcome},
};

/// Even with `wait_seconds: 0`, a bad path or schema should fail the call itself.
const LEAST_WAIT_FOR_START: Duration = Duration::from_secs(2);

pub async fn ask(call: Call<'_>, arguments: Ask) -> Result<Output> {
    run(call, Assignment::Ask(arguments)).await
}

pub async fn map(call: Call<'_>, arguments: Map) -> Result<Output> {
    run(call, Assignment::Map(arguments)).await
}

pub async fn find(call: Call<'_>, arguments: Find) -> Result<Output> {
    run(call, Assignment::Find(arguments)).await
}

pub async fn read(call: Call<'_>, arguments: Read) -> Result<Output> {
    run(call, Assignment::Read(arguments)).await
}

pub async fn query(call: Call<'_>, arguments: Query) -> Result<Output> {
    run(call, Assignment::Query(arguments)).await
}

pub async fn redact(call: Call<'_>, arguments: Redact) -> Result<Output> {
    run(call, Assignment::Redact(arguments)).await
}

/// Starts the job, and does not wait for it.
pub fn start(call: Call<'_>, assignment: Assignment, reach: Reach) -> Result<Arc<Job>> {
    let tool = match assignment {
        Assignment::Ask(_) => Ask::NAME,
        Assignment::Map(_) => Map::NAME,
        Assignment::Find(_) => Find::NAME,
        Assignment::Read(_) => Read::NAME,
        Assignment::Query(_) => Query::NAME,
        Assignment::Redact(_) => Redact::NAME,
    };
    let toolbox = call.toolbox;
    let pico = call.pico.clone();
    let environment = Environment {
        pico,
        secret: Arc::new(toolbox.secret.for_answers()),
        settings: toolbox.settings.clone(),
        unfinished_asks: toolbox.unfinished_asks.clone(),
        speeds: toolbox.speeds.clone(),
        reach,
    };
    let secret = toolbox.secret.clone();
    toolbox.jobs.start(tool, async move |control| {
        redacted_outcome(
            delegate::run(&environment, &assignment, control).await,
            &secret,
        )
    })
}

/// A job whose id the caller does not have yet. If the call ends before it gives the id, the job is
/// stopped.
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

async fn run(call: Call<'_>, assignment: Assignment) -> Result<Output> {
    let wait_seconds = assignment.wait_seconds().clone();
    let job = start(call, assignment, Reach::Workspace)?;
    let mut unclaimed = Unclaimed {
        jobs: &call.toolbox.jobs,
        job: Some(&job),
    };
    let _ = tokio::join!(
        wait(call, &job, &wait_seconds),
        timeout(LEAST_WAIT_FOR_START, job.started())
    );
    let (output, names_job) = present(call, &job, None);
    if names_job {
        unclaimed.job = None;
    }
    Ok(output)
}

/// Waits for the job's end, for at most `seconds`, and passes its progress on.
pub async fn wait(call: Call<'_>, job: &Job, seconds: &Number) {
    call.progress.follow(&job.control.progress);
    let limit = seconds
        .as_f64()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    match limit {
        Some(limit) if !call.caller.waits_to_the_end => drop(timeout(limit, job.ended()).await),
        _ => job.ended().await,
    }
}

/// The job's result or progress, and whether the caller will need its id to get the rest.
pub fn present(call: Call<'_>, job: &Job, offset: Option<u64>) -> (Output, bool) {
    let Some(outcome) = job.collect() else {
        let count = job.control.count();
        let progress = &job.control.progress;
        let running = Running {
            status: RunningStatus::Running,
            job: job.id.as_str().into(),
            completed: count.completed,
            total: count.total,
            eta_seconds: progress
                .time_left()
                .map(|left| left.as_secs_f64().ceil() as u64),
            waiting: progress.wait().map(Into::into),
        };
        return (Output::success(running), true);
    };
    match outcome {
        _ if call.caller.waits_to_the_end => (Output::whole_job(outcome), false),
        Outcome {
            report: Some(report),
            error,
        } if error.is_none() || offset.is_some() => {
            let (page, has_more) = report.page(
                &job.id,
                offset.unwrap_or(0) as usize,
                limits::PAGE_CHARACTERS,
            );
            (Output::of_job(Ok(page)), has_more)
        }
        Outcome {
            report: Some(_),
            error: Some(error),
        } => {
            let advice = error
                .failure
                .hint()
                .map(|hint| format!("{hint} "))
                .unwrap_or_default();
            let hint = format!(
                "{advice}For the rows that finished, call pico_job with job {} and offset 0.",
                job.id
            );
            (Output::of_job(Err(error.clone().with_hint(hint))), true)
        }
        _ => (Output::whole_job(outcome), false),
    }
}
