//! The worker for `output_dir`. It rewrites each file whole: as text in parts, or with `keep_format` piece by piece.

mod batches;
mod doubts;
mod marks;
mod parts;
mod pieces;
mod progress;
#[cfg(test)]
mod properties;

use std::{collections::HashSet, path::Path};

use batches::BatchSize;
use futures_util::FutureExt;
use progress::Progress;

use super::{
    answer::{Cost, Model},
    input::{
        items::Cursor,
        survey::{Extent, Input},
    },
    map::{
        Plan,
        workers::{Work, Worker},
    },
    rows::{Row, Store},
};
use crate::{
    base::{fingerprint::Fingerprint, strings},
    contract::{
        error::{Error, Result},
        results::Verbatim,
    },
    editors,
    editors::Kind,
    workspace::{Author, Entry, OutputFile, Receipts, Stamp},
};

/// The caller's prompt follows. Told more, or told to keep anything, a small model copies the text unchanged.
pub const INSTRUCTIONS: &str = "Write no remarks.\n";
/// A model leaves more out of a longer text, however large its context is.
const LONGEST_PART: usize = 2000;

pub struct Rewriter<'a> {
    plan: &'a Plan<'a>,
    folder: Entry,
    /// By input.
    targets: Vec<Result<OutputFile>>,
    receipts: Receipts,
    batch_size: BatchSize,
}

/// One file's work.
struct Job<'a> {
    model: &'a Model<'a>,
    /// What the model is told, before the text.
    task: String,
    input: &'a Input,
    /// What the survey saw of the file.
    surveyed: Fingerprint,
    progress: Progress,
}

impl<'a> Rewriter<'a> {
    pub fn new(plan: &'a Plan<'a>, folder: Entry) -> Result<Self> {
        let inputs = &plan.items.survey.inputs;
        let target = |input: &Input| {
            let suffix = if input.document.is_converted() && !plan.arguments.keep_format { ".md" } else { "" };
            plan.task.output("output_dir", &folder.path_below(&format!("{}{suffix}", input.short.display())))
        };
        let targets: Vec<_> = inputs.iter().map(target).collect();
        let sources: HashSet<_> = inputs.iter().map(|input| input.entry.path()).collect();
        let mut taken = HashSet::new();
        for target in targets.iter().flatten() {
            let name = target.name();
            if sources.contains(&target.entry.path()) {
                let message = format!("output_dir: it would replace the input {name:?}; choose another folder");
                return Err(Error::invalid_arguments(message));
            } else if !taken.insert(target.entry.path()) {
                return Err(Error::invalid_arguments(format!(
                    "output_dir: two inputs would both be written to {name:?}"
                )));
            }
        }
        Ok(Self { plan, receipts: Receipts::open(folder.clone()), folder, targets, batch_size: BatchSize::default() })
    }

    async fn rewrite(&self, slot: usize) -> Result<Row> {
        let items = &self.plan.items;
        let input = items.input(slot);
        let target = self.targets[items.list.file(slot)].as_ref().map_err(Error::clone)?;
        let stamp = self.stamp(input);
        self.receipts.check(target, stamp.input)?;

        let model = &self.plan.models[0];
        let job = Job {
            model,
            task: format!("{INSTRUCTIONS}{}", model.prompt),
            input,
            surveyed: items.list.listed(slot).fingerprint,
            progress: Progress::new(self.plan, &self.folder, input),
        };
        let warnings = if input.document.is_for_editing() {
            let (bytes, warnings) = pieces::rewrite(&job, &self.plan.arguments.question, &self.batch_size).await?;
            self.receipts.write(target, stamp, |file| file.write_all(&bytes))?;
            warnings
        } else {
            let (text, warnings) = parts::rewrite(&job).await?;
            self.receipts.write_text(target, stamp, text)?;
            warnings
        };
        job.progress.remove();

        let mut row = Row::blank(&items.list, slot);
        row.result.written = Some(Verbatim(target.name()));
        row.result.warnings.extend(warnings.into_iter().map(Into::into));
        Ok(row)
    }

    fn stamp(&self, input: &Input) -> Stamp {
        self.receipts.stamp(self.plan.request, &input.entry)
    }
}

impl Worker for Rewriter<'_> {
    fn model(&self) -> Option<&Model<'_>> {
        Some(&self.plan.models[0])
    }

    fn takes(&self, _: usize) -> bool {
        true
    }

    fn cost(&self, extent: Extent) -> Result<Cost> {
        let model = &self.plan.models[0];
        let longest = if self.plan.arguments.keep_format { batches::USUAL_TOKENS } else { LONGEST_PART };
        let requests = extent.pictures + extent.tokens.div_ceil(model.budget.room_for_rewriting()?.min(longest));
        Ok(model.cost(extent.likely_tokens, requests as u64))
    }

    /// The file that the row promises must be there, and be this input's. The user may have corrected it since.
    fn stands(&self, slot: usize, row: &Row, _: &mut Cursor) -> bool {
        let stamp = self.stamp(self.plan.items.input(slot));
        self.targets[self.plan.items.list.file(slot)].as_ref().is_ok_and(|target| {
            row.result.written.as_ref().is_some_and(|written| written.0 == target.name())
                && [Author::Request(stamp.request), Author::User].contains(&self.receipts.author(target, stamp.input))
        })
    }

    fn start(&self, slot: usize, _: &mut Cursor, _: &mut dyn Store) -> Result<Work<'_>> {
        Ok(self.rewrite(slot).boxed_local())
    }
}

/// How every warning of a rewritten file begins.
pub fn warnings() -> Vec<&'static str> {
    [&doubts::WARNINGS[..], &pieces::WARNINGS, &editors::NOTES].concat()
}

/// What can be said of the files' formats before any request.
pub fn advice(inputs: &[Input], keeps_format: bool) -> Option<String> {
    let has_editor = |input: &Input| Kind::of(Path::new(&*input.name)).is_some();
    if keeps_format {
        let others = inputs.iter().filter(|input| input.document.is_for_editing() && !has_editor(input));
        let names = strings::list(others.map(|input| &*input.name), 10);
        return (!names.is_empty()).then(|| format!("{}. It cannot keep {names}.", editors::FORMATS));
    }
    let count = inputs.iter().filter(|input| has_editor(input)).count();
    (count > 0).then(|| {
        format!("With keep_format: true, the model could not break the format of {}.", strings::count(count, "file"))
    })
}
