//! The worker for `output_dir` and `output_file`. It decides where each file goes, and has
//! `rewrite/` make its new content.

use futures_util::FutureExt;

use super::{Work, Worker, targets};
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
            BatchSize, Batches, INSTRUCTIONS, Job, LONGEST_PART, Memory, Progress, Revision,
            USUAL_BATCH_TOKENS, parts,
        },
        rows::{Row, Store},
        task::Task,
    },
    editors,
    editors::{Kind, Links, Site},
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
    site: Site,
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
        file: Option<&OutputFile>,
    ) -> Result<Self> {
        let inputs = &items.survey.inputs;
        let targets = match file {
            Some(file) => targets::of_file(file, inputs, arguments.keep_format)?,
            None => targets::in_folder(task, folder, inputs, arguments.keep_format)?,
        };
        let pages = inputs.iter().filter(|input| {
            arguments.keep_format && input.document.kind().is_some_and(Kind::is_page)
        });
        // A page that cannot be read fails its own row.
        let site = Site::of(
            pages.map(|page| (&*page.name, page.document.edited_text().unwrap_or_default())),
        );
        Ok(Self {
            task,
            arguments,
            items,
            model,
            request,
            receipts: Receipts::open(folder.clone()),
            folder: folder.clone(),
            targets,
            site,
            batch_size: BatchSize::default(),
        })
    }

    async fn rewrite(&self, slot: usize) -> Result<Row> {
        let list = &self.items.list;
        let target = self.targets[list.file(slot)]
            .as_ref()
            .map_err(Error::clone)?;
        let job = self.job(slot);
        let warnings = if self.arguments.keep_format {
            let batches = Batches::new(&job, &self.batch_size, &self.arguments.question);
            self.revision(&job, target).write(batches).await?
        } else {
            let stamp = self.stamp(job.input);
            self.receipts.check(target, stamp.input)?;
            let (text, warnings) = parts::rewrite(&job).await?;
            self.receipts.write_text(target, stamp, text)?;
            self.memory(target).0.remove();
            job.progress.remove();
            warnings
        };
        let mut row = Row::blank(list, slot);
        row.result.written = Some(Verbatim(target.name()));
        row.result.warnings = warnings;
        Ok(row)
    }

    fn job(&self, slot: usize) -> Job<'_> {
        let input = self.items.input(slot);
        let name = fingerprint::of([&self.request[..], input.name.as_bytes()].concat());
        Job {
            model: self.model,
            task: format!("{INSTRUCTIONS}{}", self.model.prompt),
            input,
            surveyed: self.items.list.listed(slot).fingerprint,
            progress: Progress(self.hidden_file("parts", name)),
        }
    }

    fn revision<'r>(&'r self, job: &'r Job<'r>, target: &'r OutputFile) -> Revision<'r> {
        let is_page = job.input.document.kind().is_some_and(Kind::is_page);
        Revision {
            job,
            target,
            receipts: &self.receipts,
            stamp: self.stamp(job.input),
            memory: self.memory(target),
            links: if is_page {
                self.site.links_to(&job.input.name)
            } else {
                Links::default()
            },
            is_named: self.arguments.output_file.is_some(),
        }
    }

    fn memory(&self, target: &OutputFile) -> Memory {
        Memory(self.hidden_file("pieces", self.receipts.name(target)))
    }

    fn hidden_file(&self, kind: &str, name: Fingerprint) -> OutputFile {
        self.task
            .own_file(&self.folder, &format!(".pico-{kind}-{}", hex::encode(name)))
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
        let Ok(target) = &self.targets[self.items.list.file(slot)] else {
            return false;
        };
        let stamp = self.stamp(self.items.input(slot));
        let is_promised = row
            .result
            .written
            .as_ref()
            .is_some_and(|written| written.0 == target.name());
        if !is_promised
            || ![Author::Request(stamp.request), Author::User]
                .contains(&self.receipts.author(target, stamp.input))
        {
            return false;
        }
        if !self.arguments.keep_format {
            return true;
        }
        let job = self.job(slot);
        let revision = self.revision(&job, target);
        if !self.arguments.handling.dry_run {
            revision.adopt();
        }
        revision.suits_links()
    }

    fn start(&self, slot: usize, _: &mut Cursor, _: &mut dyn Store) -> Result<Work<'_>> {
        Ok(self.rewrite(slot).boxed_local())
    }
}

/// What can be said of the files' formats before any request.
pub fn advice(inputs: &[Input], keeps_format: bool) -> Option<String> {
    if keeps_format {
        let others = inputs
            .iter()
            .filter(|input| input.document.kind().is_none());
        let names = strings::list(others.map(|input| &*input.name), 10);
        return (!names.is_empty())
            .then(|| format!("{}. It cannot keep {names}.", editors::FORMATS));
    }
    let has_format = |input: &&Input| {
        input
            .document
            .kind()
            .is_some_and(|kind| kind != Kind::Plain)
    };
    let count = inputs.iter().filter(has_format).count();
    (count > 0).then(|| {
        format!(
            "With keep_format: true, the model could not break the format of {}.",
            strings::count(count, "file")
        )
    })
}
