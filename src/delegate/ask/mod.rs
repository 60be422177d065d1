//! The job behind `pico_ask`.

mod filter;
mod outputs;
mod progress;

use std::{cell::RefCell, rc::Rc};

use filter::Filter;
use outputs::Outputs;
use progress::Progress;

use super::{
    answer::{Condenser, Model, support},
    fit::{Extent, Passages},
    input::{
        focus::{Excerpt, Focus},
        survey::{Survey, Vision, Visited},
    },
    task,
    task::Task,
};
use crate::{
    base::{fingerprint, fingerprint::Fingerprint, json},
    contract::{
        arguments::Ask,
        error::{Error, Result},
        results::{AskResult, Coverage, Ending, Plan, PlanStatus},
    },
    documents::Shape,
    jobs::{Outcome, Report},
};

pub async fn run(task: &Task<'_>, arguments: &Ask) -> Outcome {
    let mut result = AskResult::default();
    match work(task, arguments, &mut result).await {
        Ok(Some(plan)) => Report::Plan(plan).into(),
        Ok(None) => Report::Ask(result).into(),
        Err(error) if error.is_stop() => {
            result.status = Ending::Cancelled;
            result.job_report.completed = Some(task.control.count().completed);
            Report::Ask(result).into()
        }
        Err(error) => error.into(),
    }
}

/// Fills in `result`, or for a dry run gives the plan.
async fn work(task: &Task<'_>, arguments: &Ask, result: &mut AskResult) -> Result<Option<Plan>> {
    let Ask {
        question, handling, ..
    } = arguments;
    let filter = Filter {
        pattern: task::pattern(handling.match_.as_deref())?,
        around: arguments.around as usize,
        folds: arguments.fold,
        is_for_evidence: handling.evidence,
        totals: Rc::default(),
    };
    let mut opener = task.opener(Shape::Text)?;
    opener.needs_text_of_pictures = task::needs_text(&arguments.handling);
    let outputs = Outputs::new(task, handling)?;
    let selection = task.select_sources(
        &outputs
            .all()
            .map(|output| output.entry.clone())
            .collect::<Vec<_>>(),
    )?;
    let engine = task.engine_for(question, &selection).await?;
    let model = task.model(
        &engine,
        task.model_options(question, handling, Condenser::instructions(handling))?,
    )?;
    let vision = if filter.is_by_line() {
        Vision::Off("match and fold need lines")
    } else {
        Vision::Of([engine.clone()].into())
    };
    let mut extent = Extent::default();
    let mut fingerprints = Vec::new();
    let mut survey = Survey::take(&opener, selection, vision, |_, input, segments| {
        let own = filter.measure(input, segments, handling.dry_run)?;
        extent.tokens += own.tokens;
        extent.likely_tokens += own.likely_tokens;
        extent.pictures += own.pictures;
        fingerprints.push(own.fingerprint);
        Ok(Visited {
            tokens: own.tokens,
            is_enough: false,
        })
    })?;
    survey.note_engine(&engine);
    if filter.pattern.is_some() && extent.tokens == 0 {
        return Err(Error::invalid_arguments(
            "match: no line of the files matches",
        ));
    }
    result.job_report = survey.report();
    result.files = survey.inputs.len() as u64;
    result.bytes_read = survey.inputs.iter().map(|input| input.document.size).sum();
    let focus = Focus::new(&model, handling);
    let extent = focus
        .as_ref()
        .map_or(extent, |focus| focus.limit(&model, extent));
    if handling.dry_run {
        return plan(&model, &survey, extent).map(Some);
    }
    for output in outputs.all() {
        output.check_writable()?;
    }

    let whole = || filtered(&filter, &survey, &fingerprints);
    let unfolded = Filter {
        folds: false,
        ..filter.clone()
    };
    let excerpt = match focus {
        Some(focus) => focus.choose(
            &model,
            whole(),
            filtered(&unfolded, &survey, &fingerprints),
            filter.folds,
        )?,
        None => Excerpt::default(),
    };
    result.coverage = excerpt.coverage.clone().map(|coverage| Coverage {
        unread: survey.unread(),
        ..coverage
    });
    result
        .job_report
        .warnings
        .extend(excerpt.warning.map(Into::into));

    let source = || excerpt.passages(whole);
    let key = notebook_key(&model, arguments, &survey, &fingerprints);
    let notebook = RefCell::new(task.environment.unfinished_asks.take(key));
    let progress = Progress::start(task.control, &model, extent);
    let on_note = |tokens| progress.advance(tokens);
    let condenser = Condenser::new(&model, handling, &source, &notebook, Some(&on_note));
    let answer = task.control.unless_stopped(condenser.answer()).await;
    result.requests = model.requests();
    let delivered = answer.and_then(|answer| {
        let support = handling.evidence.then(|| {
            support::of(&model, &answer.value, &notebook.borrow(), &|| {
                excerpt.source(whole)
            })
        });
        outputs.deliver(answer, support.transpose()?.unwrap_or_default(), result)
    });
    match delivered {
        Ok(()) => progress.finish(),
        Err(_) => task.environment.unfinished_asks.put(key, notebook.take()),
    }
    delivered.map(|()| None)
}

/// What passes the filter. `surveyed` has the fingerprint that each file must still have.
fn filtered<'a>(
    filter: &'a Filter,
    survey: &'a Survey,
    surveyed: &'a [Fingerprint],
) -> Passages<'a> {
    Box::new(
        survey
            .inputs
            .iter()
            .zip(surveyed)
            .flat_map(|(input, seen)| {
                filter
                    .apply(input, input.unchanged_segments(*seen))
                    .map(|passage| passage.map_err(|fault| input.unreadable(&fault)))
            }),
    )
}

fn plan(model: &Model, survey: &Survey, extent: Extent) -> Result<Plan> {
    let cost = model.cost(
        extent.likely_tokens,
        Condenser::requests_for(&model.budget, extent)?,
    );
    Ok(Plan {
        status: PlanStatus::Planned,
        files: survey.inputs.len() as u64,
        total: None,
        estimated_requests: cost.requests,
        estimated_tokens: cost.tokens,
        estimated_seconds: cost.whole_seconds(),
        largest: survey.largest(),
        job_report: survey.report(),
    })
}

/// Covers all that shapes the notes.
fn notebook_key(
    model: &Model,
    arguments: &Ask,
    survey: &Survey,
    contents: &[Fingerprint],
) -> Fingerprint {
    let names: Vec<&str> = survey.inputs.iter().map(|input| &*input.name).collect();
    let mut asked = Vec::new();
    for (name, _, value) in arguments.hashed_arguments() {
        // It limits only the last answer, and raising it is how a failed ask is mended.
        if name != "max_tokens" {
            asked.push(value);
        }
    }
    fingerprint::of(json::to_text(&(asked, model.name(), names, contents)))
}
