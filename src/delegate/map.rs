//! The job behind `pico_map`.

use std::{collections::BTreeMap, io};

use futures_util::{StreamExt, stream};
use serde_json::json;

use super::{
    Control, Outcome, Report, Task,
    condense::{Answer, Condenser, Content},
    material::{self, Origin, Packer, Piece},
    model::Model,
};
use crate::{
    base::{json, limits, progress::Count},
    contract::{
        error::{ErrorKind, Result},
        results::{Ending, MapResult, MapRow, Verbatim},
    },
    delegate::fit::tokens,
    workspace::{Blocks, Fingerprint, Item, Lines, RowFile, Survey, fingerprint},
};

/// What a map has finished. It outlives the work, so that a job that stops early can report it.
#[derive(Default)]
struct Ledger {
    survey: Survey,
    file: Option<RowFile>,
    /// By item, when there is no file.
    rows: BTreeMap<usize, MapRow>,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    succeeded: u64,
    failed: u64,
    resumed: u64,
    /// How many rows have each warning or kind of error.
    remarks: BTreeMap<String, u64>,
}

pub async fn run(task: Task, by_line: bool, control: &Control) -> Outcome {
    let mut ledger = Ledger::default();
    match control.unless_stopped(work(&task, by_line, control, &mut ledger)).await {
        Ok(Some(())) => Outcome::Ended(ledger.report(&task, Ending::Done)),
        Ok(None) => Outcome::Ended(ledger.report(&task, Ending::Cancelled)),
        Err(error) if ledger.rows.is_empty() => error.into(),
        Err(error) => Outcome::Failed { error, finished: Some(ledger.report(&task, Ending::Cancelled)) },
    }
}

async fn work(task: &Task, by_line: bool, control: &Control, ledger: &mut Ledger) -> Result<()> {
    let model = Model::new(task, &control.progress)?;
    if model.budget.room(0) == 0 {
        return Err(model.budget.too_small());
    }
    let most_items = if task.handling.output.is_some() { limits::ITEMS_WITH_OUTPUT } else { limits::ITEMS_IN_MEMORY };
    let output;
    (ledger.survey, output) = task.survey(&model, control, by_line, most_items).await?;
    let Ledger { survey, file, rows, tally } = ledger;
    if let Some(output) = output {
        *file = Some(RowFile::open(output, request_fingerprint(task, by_line), survey, |warnings| {
            tally.add_resumed(&warnings)
        })?);
    }
    let (total, unit) = (survey.items.len(), if by_line { "lines" } else { "files" });
    let report =
        |tally: &Tally| control.progress.set_count(Count { completed: tally.completed(), total: total as u64, unit });
    report(tally);
    control.set_started();

    let pending: Vec<usize> =
        (0..total).filter(|index| !file.as_ref().is_some_and(|file| file.has_row(*index))).collect();
    let mut reader = ItemReader { survey, model: &model, lines: None };
    let stopped = std::cell::OnceCell::new();
    let answers = stream::iter(pending.into_iter().take_while(|_| stopped.get().is_none())).map(|index| {
        let (material, model) = (reader.read(&survey.items[index]), &model);
        async move { (index, async { Condenser::new(model, &|| {}).answer(material?).await }.await) }
    });
    let mut answers = answers.buffer_unordered(model.width);
    while let Some((index, answer)) = answers.next().await {
        let item = &survey.items[index];
        let row = match answer {
            // At shutdown the requests already sent still finish, and their rows are kept.
            Err(error) if error.kind() == Some(ErrorKind::ShuttingDown) => {
                stopped.get_or_init(|| error);
                continue;
            }
            Err(error) if error.ends_job => return Err(error),
            answer => task.secret.hide(row(survey, item, answer)),
        };
        tally.add(&row);
        match file {
            Some(file) => file.append(index, item.fingerprint, row)?,
            None => drop(rows.insert(index, row)),
        }
        report(tally);
    }
    match (stopped.get(), file) {
        (Some(error), _) => Err(error.clone()),
        (None, Some(file)) => file.compact(survey),
        (None, None) => Ok(()),
    }
}

/// Covers what shapes an answer. It is stored in users' files, so its input must never change.
fn request_fingerprint(task: &Task, by_line: bool) -> Fingerprint {
    let each = if by_line { "line" } else { "file" };
    let mut request = json!([
        each,
        task.question.prompt,
        task.handling.system,
        task.question.model,
        task.question.temperature,
        task.question.max_tokens,
        task.handling.json_schema
    ]);
    request.sort_all_objects();
    fingerprint(&json::to_text(&request))
}

fn row(survey: &Survey, item: &Item, answer: Result<Answer>) -> MapRow {
    let path = Verbatim(survey.inputs[item.input].entry.name());
    let blank = MapRow { path, line: item.line, answer: None, json: None, error: None, warnings: Vec::new() };
    match answer {
        Ok(Answer { content: Content::Text(text), warnings }) => MapRow { answer: Some(text), warnings, ..blank },
        Ok(Answer { content: Content::Json(value), warnings }) => MapRow { json: Some(value), warnings, ..blank },
        Err(error) => MapRow { error: Some(*error.failure), ..blank },
    }
}

/// Gives each item's material. Items must be asked for in order, so that a file of lines is read only once.
struct ItemReader<'a> {
    survey: &'a Survey,
    model: &'a Model<'a>,
    lines: Option<(usize, Lines<Blocks>)>,
}

impl ItemReader<'_> {
    fn read(&mut self, item: &Item) -> Result<Packer<'static>> {
        let input = &self.survey.inputs[item.input];
        let Some(number) = item.line else { return Ok(Packer::new(material::read(input))) };
        let name = input.entry.name();
        let text = self.line(item, number).map_err(|error| material::unreadable(&name, &error))?;
        let fits = tokens::estimate(&text) + 2 <= self.model.budget.room(0);
        let origin = if fits { Origin::Line } else { Origin::File { name: name.into(), first_line: number } };
        Ok(Packer::of(vec![Piece::Text { origin, text }]))
    }

    fn line(&mut self, item: &Item, number: u64) -> io::Result<String> {
        let (_, lines) = match self.lines.take() {
            Some(open) if open.0 == item.input => self.lines.insert(open),
            _ => self.lines.insert((item.input, Lines::new(self.survey.inputs[item.input].blocks()?))),
        };
        match lines.find(|line| !line.as_ref().is_ok_and(|(found, _)| *found < number)).transpose()? {
            Some((_, text)) if fingerprint(&text) == item.fingerprint => Ok(text),
            _ => Err(io::Error::other("it changed while the job ran")),
        }
    }
}

impl Tally {
    fn completed(&self) -> u64 {
        self.succeeded + self.failed
    }

    fn add(&mut self, row: &MapRow) {
        match &row.error {
            Some(error) => {
                self.failed += 1;
                self.remark(&[format!("Failed with {}.", error.name())]);
            }
            None => self.succeeded += 1,
        }
        self.remark(&row.warnings);
    }

    fn add_resumed(&mut self, warnings: &[String]) {
        self.succeeded += 1;
        self.resumed += 1;
        self.remark(warnings);
    }

    fn remark(&mut self, remarks: &[String]) {
        remarks.iter().for_each(|remark| *self.remarks.entry(remark.clone()).or_default() += 1);
    }
}

impl Ledger {
    fn report(self, task: &Task, status: Ending) -> Report {
        let Self { survey, file, rows, tally } = self;
        let (mut job_report, total) = (survey.report(), survey.items.len() as u64);
        let remarks = tally.remarks.iter().take(20);
        job_report.warnings.extend(remarks.map(|(remark, count)| format!("{count} of {total} rows: {remark}")));
        if let Some(orphans @ 1..) = file.as_ref().map(|file| file.orphans).filter(|_| status == Ending::Done) {
            job_report
                .warnings
                .push(format!("{orphans} stored rows were for files outside this call, and were dropped."));
        }
        job_report.output = file.map(|file| Verbatim(file.name()));
        job_report.completed = (status == Ending::Cancelled).then(|| tally.completed());
        let Tally { succeeded, failed, resumed, .. } = tally;
        let result = MapResult { status, total, succeeded, failed, resumed, rows: None, job_report };
        Report::Map(result, task.handling.output.is_none().then(|| rows.into_values().collect()))
    }
}
