//! The job behind `pico_map`: make a plan, run it, and sum up.

mod corrections;
mod destinations;
mod examples;
mod plan;
mod request_hash;
mod run;
mod streak;
mod workers;

use plan::Plan;
use run::Run;
use workers::Worker;

use super::{answer::Cost, task::Task};
use crate::{
    contract::{
        arguments::Map,
        error::Result,
        results,
        results::{Ending, JobReport, MapResult, PlanStatus},
    },
    jobs::{Outcome, Report},
};

pub async fn run(task: &Task<'_>, arguments: &Map) -> Outcome {
    match plan_and_run(task, arguments).await {
        Ok(outcome) => outcome,
        Err(error) if error.is_stop() => {
            let job_report = JobReport {
                completed: Some(0),
                ..JobReport::default()
            };
            Report::Map(
                MapResult {
                    status: Ending::Cancelled,
                    job_report,
                    ..MapResult::default()
                },
                None,
            )
            .into()
        }
        Err(error) => error.into(),
    }
}

async fn plan_and_run(task: &Task<'_>, arguments: &Map) -> Result<Outcome> {
    let (plan, mut store) = Plan::new(task, arguments).await?;
    // These may refuse the call, which must happen before anything is stored.
    let consumers = plan.consumers()?;
    if let Some(given) = &arguments.corrections {
        corrections::apply(&plan, given, &mut *store)?;
    }
    let workers = plan.workers(&*store)?;
    let mut run = Run::new(&plan, &workers, consumers, store);
    if arguments.handling.dry_run {
        return Ok(Report::Plan(estimate(&plan, &workers, run)?).into());
    }
    let ended = task.control.unless_stopped(run.complete()).await;
    Ok(outcome(&plan, run, ended))
}

/// What the rows that would not resume cost.
fn estimate(plan: &Plan, workers: &[Box<dyn Worker + '_>], mut run: Run) -> Result<results::Plan> {
    let items = &plan.items;
    let mut cursor = items.cursor();
    let mut cost = Cost::default();
    for slot in items.list.selected_slots() {
        plan.task.control.check_halt()?;
        if let Some(worker) = run.worker_for(slot).map(|index| &workers[index])
            && run.standing_row(slot, &mut cursor)?.is_none()
        {
            cost.add(&worker.cost(items.extents[items.list.item_of(slot)])?);
        }
    }
    Ok(results::Plan {
        status: PlanStatus::Planned,
        files: items.survey.inputs.len() as u64,
        total: Some(plan.total),
        estimated_requests: cost.requests,
        estimated_tokens: cost.tokens,
        estimated_seconds: cost.whole_seconds(),
        largest: items.survey.largest(),
        job_report: plan.report(),
    })
}

fn outcome(plan: &Plan, run: Run, ended: Result<()>) -> Outcome {
    let status = match &ended {
        Ok(()) => Ending::Done,
        Err(error) if error.is_stop() => Ending::Cancelled,
        Err(_) => Ending::Failed,
    };
    let mut result = MapResult {
        status,
        total: plan.total,
        sampled_from: plan.sampled_from,
        job_report: plan.report(),
        ..MapResult::default()
    };
    result.job_report.completed = (status != Ending::Done).then_some(run.completed);
    result.output_dir = plan.arguments.output_dir.as_deref().map(Into::into);
    result.output_file = plan.arguments.output_file.as_deref().map(Into::into);
    for consumer in run.consumers {
        consumer.report(&mut result);
    }
    let rows = run.store.report(&mut result);

    let error = if status == Ending::Failed {
        ended.err()
    } else {
        None
    };
    let has_nothing = result.succeeded == 0 && rows.as_ref().is_none_or(Vec::is_empty);
    let report = (error.is_none() || !has_nothing).then_some(Report::Map(result, rows));
    Outcome { report, error }
}
