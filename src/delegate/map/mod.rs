//! The job behind `pico_map`: list the items, resume those that have a row, ask about the rest, and sum up.

mod destinations;
mod request_hash;
mod streak;
mod workers;

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeMap, HashSet},
    time::Instant,
};

use super::items::ItemList;
use super::items::cutter::{Cursor, Cutter, ItemContent};
use super::items::listing::{Listed, Listing};
use destinations::Destinations;
use futures_util::{StreamExt, stream};
use streak::Streak;
use workers::{
    doubts,
    rewrite::{self, Rewriter},
};

use super::{
    Task,
    answer::{self, Condenser, Given, JsonSchema, Model},
    rows::{Contents, Journal, Marker, Summary},
    survey::{Extent, Input, Survey, Vision},
};
use crate::{
    base::{fingerprint::Fingerprint, json, limits, progress::Count},
    contract::{
        arguments::{Map, MapEach},
        error::{Error, Result},
        results::{Ending, JobReport, MapResult, MapRow, Plan, PlanStatus, RowKey, Support, Verbatim},
    },
    jobs::{Outcome, Report},
};

const CONDENSED: &str = "It did not fit the context, so the answer was made from notes on its parts. \
    To translate or rewrite all of a file, use output_dir.";

/// A map that has listed its items.
struct Job<'a> {
    task: &'a Task<'a>,
    arguments: &'a Map,
    cutter: &'a Cutter<'a>,
    models: Vec<Model<'a>>,
    request: Fingerprint,
    destinations: Destinations,
    survey: Survey,
    listed: Listed,
    marker: Option<Marker>,
    rewriter: Option<Rewriter>,
    /// The slots whose stored row is a failure.
    failed_before: HashSet<usize>,
}

/// What a map has finished. It outlives the work, so that a job that stops early can report it.
struct Ledger {
    journal: Option<Journal>,
    /// By slot, when there is no journal.
    rows: BTreeMap<usize, MapRow>,
    summary: Summary,
    warnings: Vec<String>,
}

pub async fn run(task: &Task<'_>, arguments: &Map) -> Outcome {
    let work = async {
        let pattern = task.pattern()?;
        let cutter = Cutter::new(arguments, pattern.as_ref());
        let (job, mut ledger, extents) = Job::prepare(task, arguments, &cutter).await?;
        if let Some(extents) = extents {
            return Ok(Report::Plan(job.plan(&ledger, &extents)?).into());
        }
        let ended = task.control.unless_stopped(job.work(&mut ledger)).await;
        Ok(job.outcome(ledger, ended))
    };
    work.await.unwrap_or_else(|error: Error| match error.is_stop() {
        true => Report::Map(
            blank_result(Ending::Cancelled, 0, JobReport { completed: Some(0), ..JobReport::default() }),
            None,
        )
        .into(),
        false => error.into(),
    })
}

impl<'a> Job<'a> {
    /// For a dry run it also gives the extent of each item.
    async fn prepare(
        task: &'a Task<'a>,
        arguments: &'a Map,
        cutter: &'a Cutter<'a>,
    ) -> Result<(Self, Ledger, Option<Vec<Extent>>)> {
        let options = task.options(cutter.shape())?;
        let destinations = Destinations::new(task, arguments)?;
        let selection = task.select(&destinations.entries())?;
        let names: Vec<_> = arguments
            .models
            .as_ref()
            .map_or(vec![task.named_model()], |names| names.iter().cloned().map(Some).collect());
        let instructions =
            if arguments.output_dir.is_some() { rewrite::INSTRUCTIONS } else { Condenser::instructions(task.handling) };
        let mut engines = Vec::new();
        let mut models = Vec::new();
        for name in &names {
            let engine = task.engine(name.as_deref(), &selection).await?;
            let model = task.model(&engine, instructions)?;
            if model.budget.room(0) == 0 {
                return Err(model.budget.too_small());
            }
            engines.push(engine);
            models.push(model);
        }
        let schema = models[0].schema.as_ref();
        let request = request_hash::of(arguments, models[0].name());
        let fields = schema.map(JsonSchema::fields).unwrap_or_default();
        let mut marker = arguments.expected.as_ref().map(|column| Marker::new(column, &fields)).transpose()?;
        destinations.table.as_ref().map(|table| table.check()).transpose()?;
        let mut journal = match destinations.journal.clone() {
            Some(output) if task.handling.dry_run => Journal::look_at(output, request)?,
            output => output.map(|output| Journal::open(output, request)).transpose()?,
        };

        let most_items = if destinations.journal.is_some() || task.handling.dry_run {
            limits::ITEMS_WITH_OUTPUT
        } else {
            limits::ITEMS_IN_MEMORY / names.len()
        };
        let mut listing = Listing::new(cutter, journal.as_ref(), arguments.limit, most_items);
        listing.extents = task.handling.dry_run.then(Vec::new);
        let vision = if arguments.each == MapEach::Line {
            Vision::Off("each: \"line\" needs lines")
        } else {
            Vision::Of(engines.as_slice().into())
        };
        let mut survey = Survey::take(task, selection, options, vision, |file, input, segments| {
            listing.visit(file, input, segments)
        })?;
        engines.iter().for_each(|engine| survey.note_engine(engine));
        let Listing { mut listed, extents, .. } = listing;
        listed.list.paths = survey.inputs.iter().map(|input| input.name.clone()).collect();
        listed.list.models = if arguments.models.is_some() { names } else { vec![None] };
        marker.iter_mut().for_each(|marker| marker.expected = std::mem::take(&mut listed.expected));
        let rewriter = destinations
            .folder
            .clone()
            .map(|folder| Rewriter::new(task, folder, &survey.inputs, request))
            .transpose()?;
        let is_partial = arguments.limit.is_some() || task.handling.match_.is_some();
        let failed_before =
            journal.as_mut().map(|journal| journal.assign(&listed.list, is_partial)).unwrap_or_default();

        let choices: Vec<&str> = fields
            .into_iter()
            .filter(|field| models.len() == 1 && schema.is_some_and(|schema| schema.is_choice(&[Some(field)])))
            .collect();
        let scored = models
            .iter()
            .filter(|_| marker.is_some())
            .map(|model| model.name().unwrap_or_default().to_owned())
            .collect();
        let known_warnings = [&answer::WARNINGS[..], &[CONDENSED], &doubts::WARNINGS].concat();
        let summary = Summary::new(known_warnings, task.handling.evidence, &choices, scored);
        let job = Self {
            task,
            arguments,
            cutter,
            models,
            request,
            destinations,
            survey,
            listed,
            marker,
            rewriter,
            failed_before,
        };
        let ledger = Ledger { journal, rows: BTreeMap::new(), summary, warnings: job.first_warnings() };
        Ok((job, ledger, extents))
    }

    fn first_warnings(&self) -> Vec<String> {
        let output = self.task.handling.output.as_deref().unwrap_or_default().to_ascii_lowercase();
        let is_named_as_table = [".csv", ".tsv", ".xlsx"].iter().any(|extension| output.ends_with(extension));
        let blanks = self
            .marker
            .iter()
            .flat_map(|marker| &marker.expected)
            .filter(|expected| expected.trim().is_empty())
            .count();
        let warnings = [
            is_named_as_table
                .then(|| "output holds JSON Lines, whatever its name. For a spreadsheet, pass table.".to_owned()),
            (self.listed.selected == 0)
                .then(|| "There is no item: the files are empty, or nothing matches.".to_owned()),
            (blanks > 0).then(|| format!("Rows with no expected answer, which lower every score: {blanks}.")),
        ];
        warnings.into_iter().flatten().collect()
    }

    fn list(&self) -> &ItemList {
        &self.listed.list
    }

    fn total(&self) -> u64 {
        (self.listed.selected * self.models.len()) as u64
    }

    fn is_pending(&self, ledger: &Ledger, slot: usize) -> bool {
        self.list().listed(slot).is_selected && !ledger.journal.as_ref().is_some_and(|journal| journal.has_row(slot))
    }

    fn plan(&self, ledger: &Ledger, extents: &[Extent]) -> Result<Plan> {
        let mut estimated_requests = 0;
        let mut estimated_tokens = 0;
        for slot in (0..self.list().slots()).filter(|slot| self.is_pending(ledger, *slot)) {
            let (model, item) = self.list().split(slot);
            let budget = &self.models[model].budget;
            let extent = extents[item];
            let requests = match self.rewriter {
                Some(_) => (extent.pictures + extent.tokens.div_ceil(budget.room_for_rewriting()?)) as u64,
                None if extent.tokens <= budget.room(1) => extent.requests(usize::MAX),
                None => extent.requests(Condenser::room(budget)?),
            };
            estimated_requests += requests;
            estimated_tokens += extent.tokens as u64 + requests * budget.prompt_tokens() as u64;
        }
        let mut job_report = self.survey.report();
        job_report.warnings.extend(ledger.warnings.iter().map(Into::into));
        let files = self.survey.inputs.len() as u64;
        let total = Some(self.total());
        let largest = self.survey.largest();
        Ok(Plan {
            status: PlanStatus::Planned,
            files,
            total,
            estimated_requests,
            estimated_tokens,
            largest,
            job_report,
        })
    }

    async fn work(&self, ledger: &mut Ledger) -> Result<()> {
        let has_resumed = self.resume(ledger)?;
        self.report_progress(ledger);
        self.task.control.set_started();
        // Loading a model takes longer than an item, so each model finishes before the next starts.
        for (model, has_resumed) in has_resumed.into_iter().enumerate() {
            self.ask_model(model, has_resumed, ledger).await?;
        }
        let Some(journal) = &mut ledger.journal else { return Ok(()) };
        let list = self.list();
        let marker = self.marker.as_ref();
        journal.compact(list, |slot, row| {
            marker.map(|marker| marker.mark(list.split(slot).1, row["answer"].as_str(), row.get("json")))
        })?;
        let Some(table) = &self.destinations.table else { return Ok(()) };
        let fields = self.models[0].schema.as_ref().map(JsonSchema::fields).unwrap_or_default();
        let contents = Contents {
            list,
            journal,
            columns: &self.listed.columns,
            fields: &fields,
            mark: &|item, row| self.mark(item, row),
        };
        let mut cursor = Cursor::new(self.cutter, &self.survey.inputs);
        let record = |item: usize| {
            self.read(&mut cursor, item)
                .map(|content| if let ItemContent::Record(.., record) = content { Some(record) } else { None })
        };
        if let cut @ 1.. = table.write(self.request, contents, record)? {
            ledger.warnings.push(format!(
                "Cells that were cut at the 32,767 characters that .xlsx allows: {cut}. The stored rows are whole."
            ));
        }
        Ok(())
    }

    /// Counts the stored rows that stand. Says for each model whether it has any.
    fn resume(&self, Ledger { journal, summary, .. }: &mut Ledger) -> Result<Vec<bool>> {
        let list = self.list();
        let mut has_resumed = vec![false; self.models.len()];
        let Some(journal) = journal else { return Ok(has_resumed) };
        for slot in (0..list.slots()).filter(|slot| list.listed(*slot).is_selected) {
            let (Some(mut row), (model, item)) = (journal.row(list, slot)?, list.split(slot)) else { continue };
            if self.rewriter.as_ref().is_some_and(|rewriter| !rewriter.is_written(list.file(slot), &row)) {
                journal.forget(slot);
                continue;
            }
            self.mark(item, &mut row);
            summary.add(model, &row);
            summary.resumed = summary.resumed + 1;
            has_resumed[model] = true;
        }
        Ok(has_resumed)
    }

    async fn ask_model(&self, index: usize, has_resumed: bool, ledger: &mut Ledger) -> Result<()> {
        let list = self.list();
        let model = &self.models[index];
        let mut streak = Streak::default();
        if has_resumed {
            streak.succeed();
        }
        let is_pending: Vec<bool> =
            (0..list.items().len()).map(|item| self.is_pending(ledger, list.slot(index, item))).collect();
        let mut cursor = Cursor::new(self.cutter, &self.survey.inputs);
        let stopped = OnceCell::new();
        let pending = (0..is_pending.len()).filter(|item| is_pending[*item]).take_while(|_| stopped.get().is_none());
        let answers = stream::iter(pending).map(|item| {
            let slot = list.slot(index, item);
            let content = self.read(&mut cursor, item);
            async move { (item, slot, Instant::now(), async { self.answer(model, slot, content?).await }.await) }
        });
        let mut answers = answers.buffer_unordered(model.width);
        while let Some((item, slot, start, answer)) = answers.next().await {
            let mut row = match answer {
                Ok(row) => {
                    streak.succeed();
                    row
                }
                // The requests that were already sent still finish, and their rows are kept.
                Err(error) if error.ends_job => {
                    stopped.get_or_init(|| error);
                    continue;
                }
                Err(error) => {
                    if streak.fail(&error, self.failed_before.contains(&slot), self.marker.is_some())
                        && streak.is_hopeless(model).await
                    {
                        stopped.get_or_init(|| streak.explain(error.clone()));
                    }
                    MapRow { error: Some(*error.told().failure), ..blank_row(list.key(slot)) }
                }
            };
            self.mark(item, &mut row);
            row.seconds = self.marker.as_ref().map(|_| json::rounded(start.elapsed().as_secs_f64(), 3));
            ledger.summary.add(index, &row);
            match &mut ledger.journal {
                Some(journal) => journal.append(slot, list.listed(slot).fingerprint, row)?,
                None => drop(ledger.rows.insert(slot, row)),
            }
            self.report_progress(ledger);
        }
        stopped.get().cloned().map_or(Ok(()), Err)
    }

    fn read(&self, cursor: &mut Cursor, item: usize) -> Result<ItemContent> {
        let listed = self.list().listed(item);
        cursor.read(self.list().file(item), listed.ordinal, listed.fingerprint)
    }

    async fn answer(&self, model: &Model<'a>, slot: usize, content: ItemContent) -> Result<MapRow> {
        let file = self.list().file(slot);
        let fingerprint = self.list().listed(slot).fingerprint;
        let input: &Input = &self.survey.inputs[file];
        let mut row = blank_row(self.list().key(slot));
        if let Some(rewriter) = &self.rewriter {
            let (written, warning) = rewriter.rewrite(self.task, model, file, input, fingerprint).await?;
            return Ok(MapRow {
                written: Some(Verbatim(written)),
                warnings: warning.into_iter().map(Into::into).collect(),
                ..row
            });
        }
        let source = || content.pieces(input, fingerprint, model.budget.room(0));
        let notebook = RefCell::default();
        let answer = Condenser::new(model, self.task.handling, &source, &notebook, None).answer().await?;
        let support = self
            .task
            .handling
            .evidence
            .then(|| answer::support::of(model, &answer.given, &notebook.borrow(), source()));
        let support = support.transpose()?.unwrap_or_default();
        match answer.given {
            Given::Text(text) => row.answer = Some(text),
            Given::Json(value) => row.json = Some(value),
        }
        let warnings = answer.warnings.into_iter().chain(answer.is_condensed.then_some(CONDENSED));
        Ok(MapRow { support, warnings: warnings.map(Into::into).collect(), ..row })
    }

    fn mark(&self, item: usize, row: &mut MapRow) {
        self.marker.iter().for_each(|marker| marker.mark_row(item, row));
    }

    fn report_progress(&self, ledger: &Ledger) {
        self.task.control.progress.set_count(Count {
            completed: ledger.summary.completed(),
            total: self.total(),
            unit: self.cutter.unit(),
        });
    }

    fn outcome(&self, Ledger { journal, rows, summary, warnings }: Ledger, ended: Result<()>) -> Outcome {
        let (status, error) = match ended {
            Ok(()) => (Ending::Done, None),
            Err(error) if error.is_stop() => (Ending::Cancelled, None),
            Err(error) if summary.succeeded == 0 && rows.is_empty() => return error.into(),
            Err(error) => (Ending::Failed, Some(error)),
        };
        let mut result = blank_result(status, self.total(), self.survey.report());
        result.job_report.warnings.extend(warnings.into_iter().map(Into::into));
        result.job_report.completed = (status != Ending::Done).then(|| summary.completed());
        result.job_report.output = journal.as_ref().map(|journal| Verbatim(journal.name()));
        result.table = self
            .destinations
            .table
            .as_ref()
            .filter(|_| status == Ending::Done)
            .map(|table| Verbatim(table.output.name()));
        result.output_dir = self.arguments.output_dir.as_deref().map(Into::into);
        summary.report(journal.as_ref().map(|journal| journal.leftovers).unwrap_or_default(), &mut result);
        Outcome { report: Some(Report::Map(result, journal.is_none().then(|| rows.into_values().collect()))), error }
    }
}

fn blank_row(row_key: RowKey) -> MapRow {
    let (answer, json, error, written, correct, seconds, continues, warnings) = Default::default();
    MapRow { row_key, support: Support::default(), answer, json, error, written, correct, seconds, continues, warnings }
}

fn blank_result(status: Ending, total: u64, job_report: JobReport) -> MapResult {
    let (succeeded, failed, resumed, rows, counts, scores, unverified_rows, table, output_dir) = Default::default();
    MapResult {
        status,
        total,
        succeeded,
        failed,
        resumed,
        rows,
        counts,
        scores,
        unverified_rows,
        table,
        output_dir,
        job_report,
    }
}
