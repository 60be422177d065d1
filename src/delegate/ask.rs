//! The job behind `pico_ask`.

use std::{
    cell::{Cell, RefCell},
    iter,
    rc::Rc,
};

use regex::Regex;
use serde_json::json;

use super::{
    Task,
    answer::{Answer, Condenser, Given, Model, support},
    fit::{Label, Piece, PieceContent, Pieces, estimate},
    survey::{Digest, Extent, Input, Survey, Vision, Visited},
    task,
};
use crate::{
    base::{
        fingerprint::{self, Fingerprint},
        json,
        progress::Count,
    },
    contract::{
        arguments::{Ask, Handling},
        error::{Error, Result},
        results::{AskResult, Ending, JobReport, Plan, PlanStatus, Support, Verbatim},
    },
    documents::{Fault, Place, Segments, Shape},
    jobs::{Control, Outcome, Report},
    search::{self, fold},
    workspace::OutputFile,
};

/// The arguments that choose what of a file is sent.
struct Sieve {
    pattern: Option<Regex>,
    around: usize,
    folds: bool,
}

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
    let Ask { question, handling, .. } = arguments;
    let sieve = Sieve { pattern: task::pattern(handling)?, around: arguments.around as usize, folds: arguments.fold };
    let options = task.options(Shape::Text)?;
    let outputs = Outputs::new(task, handling)?;
    let selection = task.select(&outputs.all().map(|output| output.entry.clone()).collect::<Vec<_>>())?;
    let engine = task.engine(task.named_model(question).as_deref(), &selection).await?;
    let model = task.model(&engine, question, handling, Condenser::instructions(handling))?;
    let vision =
        if sieve.is_by_line() { Vision::Off("match and fold need lines") } else { Vision::Of([engine.clone()].into()) };
    let mut extent = Extent::default();
    let mut fingerprints = Vec::new();
    let mut survey = Survey::take(task, selection, options, vision, |_, input, segments| {
        let own = sieve.measure(input, segments)?;
        extent.tokens += own.tokens;
        extent.pictures += own.pictures;
        fingerprints.push(own.fingerprint);
        Ok(Visited { tokens: own.tokens, is_enough: false })
    })?;
    survey.note_engine(&engine);
    if sieve.pattern.is_some() && extent.tokens == 0 {
        return Err(Error::invalid_arguments("match: no line of the files matches"));
    }
    result.job_report = survey.report();
    result.files = survey.inputs.len() as u64;
    result.bytes_read = survey.inputs.iter().map(|input| input.document.size).sum();
    if handling.dry_run {
        return plan(&model, &survey, extent).map(Some);
    }
    outputs.all().try_for_each(OutputFile::check_writable)?;

    let source = || -> Pieces {
        let files = survey.inputs.iter().zip(&fingerprints);
        Box::new(files.flat_map(|(input, seen)| {
            sieve
                .apply(input, input.unchanged_segments(*seen))
                .map(|piece| piece.map_err(|fault| input.unreadable(&fault)))
        }))
    };
    let key = notebook_key(&model, arguments, &survey, &fingerprints);
    let notebook = RefCell::new(task.environment.unfinished_asks.take(key));
    let pace = Pace::start(task.control, &model, extent);
    let on_note = |tokens| pace.advance(tokens);
    let condenser = Condenser::new(&model, handling, &source, &notebook, Some(&on_note));
    let answer = task.control.unless_stopped(condenser.answer()).await;
    result.requests = model.requests();
    let delivered = answer.and_then(|answer| {
        let support = handling.evidence.then(|| support::of(&model, &answer.given, &notebook.borrow(), source()));
        outputs.deliver(answer, support.transpose()?.unwrap_or_default(), result)
    });
    match delivered {
        Ok(()) => pace.finish(),
        Err(_) => task.environment.unfinished_asks.put(key, notebook.take()),
    }
    delivered.map(|()| None)
}

fn plan(model: &Model, survey: &Survey, extent: Extent) -> Result<Plan> {
    let estimated_requests = Condenser::requests_for(&model.budget, extent)?;
    Ok(Plan {
        status: PlanStatus::Planned,
        files: survey.inputs.len() as u64,
        total: None,
        estimated_requests,
        estimated_tokens: extent.tokens as u64 + estimated_requests * model.budget.prompt_tokens() as u64,
        largest: survey.largest(),
        job_report: survey.report(),
    })
}

/// Covers all that shapes the notes.
fn notebook_key(model: &Model, arguments: &Ask, survey: &Survey, contents: &[Fingerprint]) -> Fingerprint {
    let Ask { question, handling, around, fold } = arguments;
    let names: Vec<&str> = survey.inputs.iter().map(|input| &*input.name).collect();
    let asked = json!([
        question.prompt,
        handling.system,
        model.name(),
        question.temperature,
        question.think,
        handling.evidence
    ]);
    fingerprint::of(json::to_text(&(asked, &handling.match_, around, fold, names, contents)))
}

impl Sieve {
    fn is_by_line(&self) -> bool {
        self.folds || self.pattern.is_some()
    }

    fn apply(&self, input: &Input, mut segments: Segments) -> Box<dyn Iterator<Item = Result<Piece, Fault>>> {
        let name = input.name.clone();
        if let Some(pattern) = &self.pattern {
            segments = search::matching(segments, pattern.clone(), self.around);
        }
        if self.folds {
            return Box::new(fold::folded(name, segments).map(|group| group.map(Piece::from)));
        }
        let mut segments = segments.peekable();
        // The model is told of a file even if it is empty.
        if self.pattern.is_none() && segments.peek().is_none() {
            return Box::new(iter::once(Ok(Piece::text(name, Place::Line(1), String::new()))));
        }
        Box::new(
            segments.filter_map(move |segment| segment.map(|segment| Piece::of(name.clone(), segment)).transpose()),
        )
    }

    /// The fingerprint is that of the whole file, and the amounts are those that pass the sieve.
    fn measure(&self, input: &Input, segments: Segments) -> Result<Extent, Fault> {
        let digest = Rc::new(RefCell::new(Digest::new(&input.document)));
        let shared = digest.clone();
        let segments = segments
            .map(move |segment| segment.and_then(|segment| shared.borrow_mut().add(&segment).map(|()| segment)));
        let mut extent = Extent::default();
        for piece in self.apply(input, Box::new(segments)) {
            let piece = piece?;
            if let Label::Tag(tag) = &piece.label {
                extent.tokens += estimate(tag) + 4;
            }
            match piece.content {
                PieceContent::Text(text) => extent.tokens += estimate(&text),
                PieceContent::Picture(_) => extent.pictures += 1,
            }
        }
        Ok(Extent { fingerprint: digest.replace(Digest::new(&input.document)).finish(), ..extent })
    }
}

/// Where the answer goes, if not into the result.
struct Outputs {
    answer: Option<OutputFile>,
    evidence: Option<OutputFile>,
}

impl Outputs {
    fn new(task: &Task, handling: &Handling) -> Result<Self> {
        let path = handling.output.as_ref();
        let beside = path.filter(|_| handling.evidence).map(|path| format!("{path}.evidence.json"));
        let [answer, evidence] =
            [path, beside.as_ref()].map(|path| path.map(|path| task.output("output", path)).transpose());
        Ok(Self { answer: answer?, evidence: evidence? })
    }

    fn all(&self) -> impl Iterator<Item = &OutputFile> {
        self.answer.iter().chain(&self.evidence)
    }

    fn deliver(&self, answer: Answer, support: Support, result: &mut AskResult) -> Result<()> {
        let report: &mut JobReport = &mut result.job_report;
        report.warnings.extend(answer.warnings.into_iter().map(Into::into));
        let Some(output) = &self.answer else {
            match answer.given {
                Given::Text(text) => result.answer = Some(text),
                Given::Json(value) => result.json = Some(value),
            }
            result.support = support;
            return Ok(());
        };
        if let Some(file) = &self.evidence {
            let Support { evidence, unverified } = &support;
            let [found, missing] = [evidence.as_ref().map_or(0, Vec::len), unverified.as_ref().map_or(0, Vec::len)];
            if missing > 0 || found == 0 {
                report.warnings.push(
                    format!("Found in the source: {found}. Quoted but not found: {missing}. See {}.", file.name())
                        .into(),
                );
            }
            file.write_json(support)?;
        }
        match answer.given {
            Given::Text(text) => output.write_text(text)?,
            Given::Json(value) => output.write_json(value)?,
        }
        report.output = Some(Verbatim(output.name()));
        Ok(())
    }
}

/// Counts the requests, and estimates how many remain from how much each has covered so far.
struct Pace<'a> {
    control: &'a Control,
    extent: Extent,
    completed: Cell<u64>,
    /// The parts of the material that have notes, and the estimate for their text.
    read: Cell<(usize, usize)>,
}

impl<'a> Pace<'a> {
    fn start(control: &'a Control, model: &Model, extent: Extent) -> Self {
        let pace = Self { control, extent, completed: Cell::new(0), read: Cell::new((0, 0)) };
        pace.report(extent.requests(Condenser::room(&model.budget).unwrap_or(usize::MAX)));
        control.set_started();
        pace
    }

    fn advance(&self, tokens: usize) {
        let (parts, read) = self.read.get();
        let parts = parts + usize::from(tokens > 0);
        let read = read + tokens;
        self.read.set((parts, read));
        self.completed.set(self.completed.get() + 1);
        let parts_left = (self.extent.tokens.saturating_sub(read) * parts).div_ceil(read.max(1));
        self.report(self.completed.get() + parts_left as u64 + 1);
    }

    fn finish(&self) {
        self.completed.set(self.completed.get() + 1);
        self.report(self.completed.get());
    }

    fn report(&self, total: u64) {
        self.control.progress.set_count(Count { completed: self.completed.get(), total, unit: "requests" });
    }
}
