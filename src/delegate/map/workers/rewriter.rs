//! The worker for `output_dir`. It decides where each file goes, and has `rewrite/` make its new
//! content.

use std::{collections::HashSet, path::Path};

use futures_util::FutureExt;

use super::{Work, Worker};
use crate::{
    base::{fingerprint, fingerprint::Fingerprint, strings},
    contract::{
        arguments::Map,
        error::{Error, Result},
        results::Verbatim,
    },
    delegate::{
        answer::{Cost, Model},
        fit::Extent,
        input::{
            items::{Cursor, Items},
            survey::Input,
        },
        rewrite::{
            BatchSize, INSTRUCTIONS, Job, LONGEST_PART, Progress, USUAL_BATCH_TOKENS, parts, pieces,
        },
        rows::{Row, Store},
        task::Task,
    },
    editors,
    editors::Kind,
    workspace::{Author, Entry, OutputFile, Receipts, Stamp},
};

pub struct Rewriter<'a> {
    task: &'a Task<'a>,
    arguments: &'a Map,
    items: &'a Items,
    model: &'a Model<'a>,
    request: Fingerprint,
    folder: Entry,
    /// By input.
    targets: Vec<Result<OutputFile>>,
    receipts: Receipts,
    batch_size: BatchSize,
}

impl<'a> Rewriter<'a> {
    pub fn new(
        task: &'a Task<'a>,
        arguments: &'a Map,
        items: &'a Items,
        model: &'a Model<'a>,
        request: Fingerprint,
        folder: &Entry,
    ) -> Result<Self> {
        let inputs = &items.survey.inputs;
        let mut targets = Vec::new();
        for input in inputs {
            let suffix = if input.document.is_converted() && !arguments.keep_format {
                ".md"
            } else {
                ""
            };
            targets.push(task.output(
                "output_dir",
                &folder.path_below(&format!("{}{suffix}", input.short.display())),
            ));
        }
        let sources: HashSet<_> = inputs.iter().map(|input| input.entry.path()).collect();
        let mut taken = HashSet::new();
        for target in targets.iter().flatten() {
            let name = target.name();
            if sources.contains(&target.entry.path()) {
                let message = format!(
                    "output_dir: it would replace the input {name:?}; choose another folder"
                );
                return Err(Error::invalid_arguments(message));
            } else if !taken.insert(target.entry.path()) {
                return Err(Error::invalid_arguments(format!(
                    "output_dir: two inputs would both be written to {name:?}"
                )));
            }
        }
        Ok(Self {
            task,
            arguments,
            items,
            model,
            request,
            receipts: Receipts::open(folder.clone()),
            folder: folder.clone(),
            targets,
            batch_size: BatchSize::default(),
        })
    }

    async fn rewrite(&self, slot: usize) -> Result<Row> {
        let items = self.items;
        let input = items.input(slot);
        let target = self.targets[items.list.file(slot)]
            .as_ref()
            .map_err(Error::clone)?;
        let stamp = self.stamp(input);
        self.receipts.check(target, stamp.input)?;

        let model = self.model;
        let progress_name = fingerprint::of([&self.request[..], input.name.as_bytes()].concat());
        let job = Job {
            model,
            task: format!("{INSTRUCTIONS}{}", model.prompt),
            input,
            surveyed: items.list.listed(slot).fingerprint,
            progress: Progress(self.task.own_file(
                &self.folder,
                &format!(".pico-parts-{}", hex::encode(progress_name)),
            )),
        };
        let warnings = if input.document.is_for_editing() {
            let (bytes, warnings) =
                pieces::rewrite(&job, &self.arguments.question, &self.batch_size).await?;
            self.receipts
                .write(target, stamp, |file| file.write_all(&bytes))?;
            warnings
        } else {
            let (text, warnings) = parts::rewrite(&job).await?;
            self.receipts.write_text(target, stamp, text)?;
            warnings
        };
        job.progress.remove();

        let mut row = Row::blank(&items.list, slot);
        row.result.written = Some(Verbatim(target.name()));
        row.result.warnings = warnings;
        Ok(row)
    }

    fn stamp(&self, input: &Input) -> Stamp {
        self.receipts.stamp(self.request, &input.entry)
    }
}

impl Worker for Rewriter<'_> {
    fn model(&self) -> Option<&Model<'_>> {
        Some(self.model)
    }

    fn takes(&self, _: usize) -> bool {
        true
    }

    fn cost(&self, extent: Extent) -> Result<Cost> {
        let model = self.model;
        let longest = if self.arguments.keep_format {
            USUAL_BATCH_TOKENS
        } else {
            LONGEST_PART
        };
        let requests = extent.pictures
            + extent
                .tokens
                .div_ceil(model.budget.room_for_rewriting()?.min(longest));
        Ok(model.cost(extent.likely_tokens, requests as u64))
    }

    /// The file that the row promises must be there, and be this input's. The user may have
    /// corrected it since.
    fn stands(&self, slot: usize, row: &Row, _: &mut Cursor) -> bool {
        let stamp = self.stamp(self.items.input(slot));
        self.targets[self.items.list.file(slot)]
            .as_ref()
            .is_ok_and(|target| {
                row.result
                    .written
                    .as_ref()
                    .is_some_and(|written| written.0 == target.name())
                    && [Author::Request(stamp.request), Author::User]
                        .contains(&self.receipts.author(target, stamp.input))
            })
    }

    fn start(&self, slot: usize, _: &mut Cursor, _: &mut dyn Store) -> Result<Work<'_>> {
        Ok(self.rewrite(slot).boxed_local())
    }
}

/// What can be said of the files' formats before any request.
pub fn advice(inputs: &[Input], keeps_format: bool) -> Option<String> {
    let has_editor = |input: &Input| Kind::of(Path::new(&*input.name)).is_some();
    if keeps_format {
        let others = inputs
            .iter()
            .filter(|input| input.document.is_for_editing() && !has_editor(input));
        let names = strings::list(others.map(|input| &*input.name), 10);
        return (!names.is_empty())
            .then(|| format!("{}. It cannot keep {names}.", editors::FORMATS));
    }
    let count = inputs.iter().filter(|input| has_editor(input)).count();
    (count > 0).then(|| {
        format!(
            "With keep_format: true, the model could not break the format of {}.",
            strings::count(count, "file")
        )
    })
}
