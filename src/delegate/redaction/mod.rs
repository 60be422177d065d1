//! The job behind `pico_redact`: find the details in all files, and then write each file's copy.
//! Its result is made of counts and of the bridge's own words, and never names a file.

mod failure;
mod opening;
mod outputs;
mod pointing;

use std::collections::HashSet;

use failure::{Failure, cannot_write};
use futures_util::{StreamExt, stream};
use opening::Opened;
use outputs::Outputs;
use pointing::Pointer;

use super::{
    input::survey::{Opener, albums},
    task::Task,
};
use crate::{
    base::{fingerprint::Fingerprint, json, progress::Count},
    contract::{
        arguments::{Handling, Question, Redact},
        error::{Error, Result},
        replies::DetailKind as Kind,
        results::{Ending, FailedFile, Hidden, RedactResult},
    },
    documents::Shape,
    jobs::{Outcome, Report},
    redact,
    redact::{Details, Finder, Found, LastSearch, Replacer},
    text::Fault,
    workspace::{OutputFile, Selected, Selection},
};

const READ_THEM: &str = "Have a person read the copies before they are shared. A detail may have been missed, \
    and someone can still be recognised from what remains.";
const LISTED_FAILURES: usize = 100;

/// What the first pass learned of one file.
struct Searched {
    fingerprint: Fingerprint,
    shown: String,
    found: Vec<Found>,
    failure: Option<Failure>,
}

struct Redaction<'a> {
    task: &'a Task<'a>,
    opener: Opener<'a>,
    files: Vec<Selected>,
    outputs: Outputs<'a>,
    result: &'a mut RedactResult,
    removed: usize,
    /// It has too many pictures for OCR that it does not name.
    is_album: bool,
}

pub async fn run(task: &Task<'_>, arguments: &Redact) -> Outcome {
    let mut result = RedactResult {
        output_dir: arguments.output_dir.as_str().into(),
        warnings: vec![READ_THEM.into()],
        ..RedactResult::default()
    };
    match task
        .control
        .unless_stopped(work(task, arguments, &mut result))
        .await
    {
        Ok(()) => {}
        Err(error) if error.is_stop() => result.status = Ending::Cancelled,
        Err(error) => return error.into(),
    }
    Report::Redact(result).into()
}

async fn work(task: &Task<'_>, arguments: &Redact, result: &mut RedactResult) -> Result<()> {
    let mut outputs = Outputs::new(task, arguments)?;
    let mut selection = task.select(&outputs.entries())?;
    selection.files.sort_by_cached_key(|file| file.entry.path());
    outputs.check(&selection.files)?;
    result.total = selection.files.len() as u64;
    result.warnings.extend(left_out(&selection).map(Into::into));
    if selection.files.is_empty() {
        return Err(Error::invalid_arguments("files: no file is left to redact"));
    }
    let question = question(arguments);
    let handling = Handling {
        json_schema: Some(pointing::requested_schema()),
        ..Handling::default()
    };
    let engine = task.engine_for(&question, &selection).await?;
    if engine.is_remote {
        result
            .warnings
            .push("This model runs in the cloud, so the text leaves your machine.".into());
    }
    let model = task.model(
        &engine,
        task.model_options(&question, &handling, &pointing::example_text())?,
    )?;
    let opener = task.opener(Shape::Text)?;
    task.control.set_started();

    let mut redaction = Redaction {
        task,
        opener,
        is_album: albums::is_album(&selection.files),
        files: selection.files,
        outputs,
        result,
        removed: 0,
    };
    let pointer = Pointer::new(&model, arguments.prompt.is_some())?;
    let (details, searched) = redaction.search_all(&pointer, model.width).await?;
    let [hide, keep] =
        [&arguments.hide, &arguments.keep].map(|texts| texts.as_deref().unwrap_or_default());
    redaction.write_all(&details.into_finder(hide, keep), searched)
}

fn question(arguments: &Redact) -> Question {
    Question {
        prompt: pointing::instruction(arguments.prompt.as_deref()),
        files: None,
        exclude: None,
        encoding: None,
        convert: None,
        model: arguments.model.clone(),
        think: arguments.think,
        temperature: Some(0.into()),
        max_tokens: None,
        context_tokens: arguments.context_tokens,
        wait_seconds: arguments.wait_seconds.clone(),
    }
}

/// A warning for the files that a folder or a glob did not select.
fn left_out(selection: &Selection) -> Option<String> {
    let mut causes: Vec<String> = selection
        .skips
        .listed()
        .iter()
        .map(|skip| json::name(skip.reason))
        .collect();
    let others = selection.ignored.len() + selection.in_other_case.len();
    if others > 0 {
        causes.push("a .gitignore or the case of a glob".to_owned());
    }
    causes.dedup();
    let count = selection.skips.total() + others as u64;
    (count > 0).then(|| {
        format!(
            "Files that were not selected, and so have no copy: {count} ({}).",
            causes.join(", ")
        )
    })
}

impl Redaction<'_> {
    /// The details of all files, and for each file its fingerprint or why it gets no copy.
    async fn search_all(
        &self,
        pointer: &Pointer<'_>,
        width: usize,
    ) -> Result<(Details, Vec<Result<Fingerprint, Failure>>)> {
        let mut details = Details::default();
        let mut outcomes = Vec::new();
        let mut searches = stream::iter(&self.files)
            .map(|file| self.search(file, pointer))
            .buffered(width);
        loop {
            let count = Count {
                completed: outcomes.len() as u64,
                total: self.result.total,
                unit: "files",
            };
            self.task.control.progress.set_count(count);
            let Some(searched) = searches.next().await else {
                return Ok((details, outcomes));
            };
            // What a failed file has shown is hidden in the others.
            details.search(&searched.shown);
            for found in searched.found {
                details.add(found);
            }
            match searched.failure {
                Some(Failure::OfJob(error)) => return Err(error),
                Some(failure) => outcomes.push(Err(failure)),
                None => outcomes.push(Ok(searched.fingerprint)),
            }
        }
    }

    async fn search(&self, file: &Selected, pointer: &Pointer<'_>) -> Searched {
        let mut searched = Searched {
            fingerprint: Fingerprint::default(),
            shown: format!("{}\n\n", file.short.display()),
            found: Vec::new(),
            failure: None,
        };
        if self.is_album && albums::is_unnamed_picture(file) {
            return Searched {
                failure: Some(albums::too_many_pictures().into()),
                ..searched
            };
        }
        match opening::open(&self.opener, &file.entry) {
            Ok(opened) => {
                searched.fingerprint = opened.fingerprint;
                searched.shown += &opened.file.shown_text();
                searched.found = opened.file.own_details();
            }
            Err(fault) => {
                return Searched {
                    failure: Some(fault.into()),
                    ..searched
                };
            }
        }
        match pointer.details_in(&searched.shown).await {
            // The first kind that a detail is given holds, and the model knows it best.
            Ok(pointed) => searched.found = [pointed, searched.found].concat(),
            Err(error) => searched.failure = Some(error.into()),
        }
        searched
    }

    fn write_all(
        &mut self,
        finder: &Finder,
        searched: Vec<Result<Fingerprint, Failure>>,
    ) -> Result<()> {
        self.task
            .control
            .progress
            .set_activity("writing the copies");
        self.outputs.write_key(finder)?;
        let last_search = LastSearch::new(finder);
        let mut hidden = HashSet::new();
        for (index, searched) in searched.into_iter().enumerate() {
            self.task.control.check_halt()?;
            let mut replacer = Replacer::new(finder);
            match self.write(index, searched, &mut replacer, &last_search) {
                Ok(()) => {
                    self.result.succeeded += 1;
                    for detail in replacer
                        .used
                        .into_iter()
                        .filter(|detail| hidden.insert(*detail))
                    {
                        *count_of(&mut self.result.hidden, finder.details[detail].found.kind) += 1;
                    }
                }
                Err(Failure::OfJob(error)) => return Err(error),
                Err(Failure::OfFile(cause)) => self.fail(index, cause),
            }
        }
        if self.removed > 0 {
            let warning = format!(
                "Pictures and other parts that cannot be searched, and were removed: {}.",
                self.removed
            );
            self.result.warnings.push(warning.into());
        }
        Ok(())
    }

    fn write(
        &mut self,
        index: usize,
        searched: Result<Fingerprint, Failure>,
        replacer: &mut Replacer,
        last_search: &LastSearch,
    ) -> Result<(), Failure> {
        let file = &self.files[index];
        let path = redact::redacted_path(&file.short, replacer);
        let opened = match searched.and_then(|fingerprint| self.open_again(file, fingerprint)) {
            Ok(opened) => opened,
            Err(failure) => {
                for suffix in ["", ".md"] {
                    if let Ok(target) = self.outputs.place(&path, suffix) {
                        self.outputs.withdraw(&target);
                    }
                }
                return Err(failure);
            }
        };
        let target: OutputFile = self
            .outputs
            .place(&path, opened.suffix)
            .map_err(cannot_write)?;
        self.outputs.withdraw(&target);
        let copy = opened.file.redacted(replacer)?;
        let name = path.with_extension("");
        if !last_search.is_clean(&name.to_string_lossy())
            || !last_search.passes(&copy.bytes, copy.form, opened.encoding)
        {
            return Err(Failure::OfFile(
                "a last search of its copy found a detail that could not be replaced".to_owned(),
            ));
        }
        self.outputs
            .write(&target, &copy.bytes)
            .map_err(cannot_write)?;
        self.removed += copy.removed;
        Ok(())
    }

    /// A file that has changed may have details that were never looked for.
    fn open_again(&self, file: &Selected, searched: Fingerprint) -> Result<Opened, Failure> {
        let opened = opening::open(&self.opener, &file.entry)?;
        if opened.fingerprint != searched {
            return Err(Fault::changed().into());
        }
        Ok(opened)
    }

    fn fail(&mut self, index: usize, cause: String) {
        self.result.failed += 1;
        if self.result.failures.len() < LISTED_FAILURES {
            self.result.failures.push(FailedFile {
                position: index as u64 + 1,
                cause: cause.into(),
            });
        }
    }
}

fn count_of(hidden: &mut Hidden, kind: Kind) -> &mut u64 {
    match kind {
        Kind::Person => &mut hidden.person,
        Kind::Organisation => &mut hidden.organisation,
        Kind::Address => &mut hidden.address,
        Kind::Email => &mut hidden.email,
        Kind::Phone => &mut hidden.phone,
        Kind::Url => &mut hidden.url,
        Kind::Number => &mut hidden.number,
        Kind::Date => &mut hidden.date,
        Kind::Other => &mut hidden.other,
    }
}
