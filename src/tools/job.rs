//! `pico_job`: waits for, pages through, cancels or lists jobs.

use super::{
    Call, Output,
    delegation::{present, wait},
};
use crate::{
    contract::{
        arguments,
        error::{Error, ErrorKind, Result},
        results::{Ending, JobList, JobSummary, JobSummaryStatus},
    },
    jobs::{Job, Outcome},
};

pub async fn run(call: Call<'_>, arguments: arguments::Job) -> Result<Output> {
    let Some(id) = arguments.job else {
        return list(call);
    };
    let job = call.toolbox.jobs.find(&id).ok_or_else(|| {
        Error::new(
            ErrorKind::UnknownJob,
            "There is no such job: it has expired, or belongs to another bridge process.",
        )
        .with_hint("Repeat the call that started it. A pico_map with output resumes.")
    })?;
    if arguments.cancel {
        job.control.stop.cancel();
        job.ended().await;
    } else {
        wait(call, &job, &arguments.wait_seconds).await;
    }
    Ok(present(call, &job, arguments.offset).0)
}

fn list(call: Call<'_>) -> Result<Output> {
    if !call.caller.lists_jobs {
        return Err(Error::invalid_arguments(
            "job: give the job's id; a shared bridge does not list its jobs",
        ));
    }
    Ok(Output::success(JobList {
        jobs: call
            .toolbox
            .jobs
            .list()
            .iter()
            .map(|job| summary(job))
            .collect(),
    }))
}

fn summary(job: &Job) -> JobSummary {
    let status = match job.outcome().map(Outcome::status) {
        None => JobSummaryStatus::Running,
        Some(Ending::Done) => JobSummaryStatus::Done,
        Some(Ending::Cancelled) => JobSummaryStatus::Cancelled,
        Some(Ending::Failed) => JobSummaryStatus::Failed,
    };
    let count = job.control.count();
    JobSummary {
        job: job.id.as_str().into(),
        tool: job.tool.into(),
        status,
        completed: count.completed,
        total: count.total,
    }
}
