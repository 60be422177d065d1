//! Rewrites a file whole: it is cut between paragraphs, each part is rewritten, and the answers are joined in order.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashSet},
    io, iter,
    ops::Range,
};

use futures_util::{FutureExt, StreamExt, stream};
use serde_json::json;

use super::{Cost, Work, Worker, doubts};
use crate::{
    base::{
        fingerprint::{self, Fingerprint},
        limits,
    },
    contract::{
        error::{Error, ErrorKind, Result},
        results::Verbatim,
    },
    delegate::{
        answer::{Lead, Model, Purpose, Turn},
        fit::{Budget, Label, Part, Piece, Sent, paragraphs, send_in_parts},
        items::Cursor,
        map::Plan,
        rows::{Row, Store},
        survey::{Extent, Input},
    },
    documents::{Content, Fault, Place},
    workspace::{Author, Entry, OutputFile, Receipts},
};

/// The caller's prompt comes after this. A small model that reads "keep" last just copies the text.
pub const INSTRUCTIONS: &str =
    "Do the task on all of the text. Keep its paragraphs and formatting, and reply with only the result.\nTask: ";
/// It stands in the text for a page that goes to the model as an image.
const PICTURE: &str = "\u{FFFC}\n\n";
/// A part of fewer tokens is not split again when its answer is cut off.
const SMALLEST_PART: usize = 24;

pub struct Rewriter<'a> {
    plan: &'a Plan<'a>,
    folder: Entry,
    /// By input.
    targets: Vec<Result<OutputFile>>,
    receipts: Receipts,
}

/// One file while it is rewritten.
struct Draft<'a> {
    /// The most tokens in a part. It drops when an answer is cut off.
    longest: Cell<usize>,
    /// The length of the last answer that was cut off, which shows how much the model can write.
    cut_bytes: Cell<usize>,
    model: &'a Model<'a>,
    budget: Budget,
    input: &'a Input,
    source: Fingerprint,
    text: String,
    /// By the position of their stand-in.
    pictures: BTreeMap<usize, Piece>,
    /// Each finished part's end and answer, by its start.
    answers: RefCell<BTreeMap<usize, (usize, String)>>,
    /// A hidden file with a JSON line for each finished part, so that a long file resumes in its middle.
    progress: OutputFile,
}

impl<'a> Rewriter<'a> {
    pub fn new(plan: &'a Plan<'a>, folder: Entry) -> Result<Self> {
        let inputs = &plan.items.survey.inputs;
        let target = |input: &Input| {
            let suffix = if input.document.is_converted() { ".md" } else { "" };
            plan.task.output("output_dir", &format!("{}{suffix}", folder.path().join(&input.short).display()))
        };
        let targets: Vec<_> = inputs.iter().map(target).collect();
        let sources: HashSet<_> = inputs.iter().map(|input| input.entry.path()).collect();
        let mut taken = HashSet::new();
        for target in targets.iter().flatten() {
            if sources.contains(&target.entry.path()) {
                return Err(Error::invalid_arguments(format!(
                    "output_dir: it would replace the input {:?}; choose another folder",
                    target.name()
                )));
            } else if !taken.insert(target.entry.path()) {
                return Err(Error::invalid_arguments(format!(
                    "output_dir: two inputs would both be written to {:?}",
                    target.name()
                )));
            }
        }
        Ok(Self { plan, receipts: Receipts::open(folder.clone()), folder, targets })
    }

    async fn rewrite(&self, slot: usize) -> Result<Row> {
        let items = &self.plan.items;
        let input = items.input(slot);
        let target = self.targets[items.list.file(slot)].as_ref().map_err(Error::clone)?;
        self.receipts.check(target)?;
        let draft =
            Draft::open(self, input, items.list.listed(slot).fingerprint).map_err(|fault| input.unreadable(&fault))?;
        draft.fill().await?;

        let (text, warning) = draft.join();
        let text = text.replace('\n', input.document.line_end().map_err(|fault| input.unreadable(&fault))?);
        self.receipts.write_text(target, self.plan.request, text)?;
        draft.progress.remove();

        let mut row = Row::blank(&items.list, slot);
        row.result.written = Some(Verbatim(target.name()));
        row.result.warnings.extend(warning.map(Into::into));
        Ok(row)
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
        let requests = extent.pictures + extent.tokens.div_ceil(self.plan.models[0].budget.room_for_rewriting()?);
        Ok(Cost::new(&self.plan.models[0], extent, requests as u64))
    }

    /// The file that the row promises must be there. The user may have corrected it since.
    fn stands(&self, slot: usize, row: &Row, _: &mut Cursor) -> bool {
        self.targets[self.plan.items.list.file(slot)].as_ref().is_ok_and(|target| {
            row.result.written.as_ref().is_some_and(|written| written.0 == target.name())
                && [Author::Request(self.plan.request), Author::User].contains(&self.receipts.author(target))
        })
    }

    fn start(&self, slot: usize, _: &mut Cursor, _: &mut dyn Store) -> Result<Work<'_>> {
        Ok(self.rewrite(slot).boxed_local())
    }
}

impl<'a> Draft<'a> {
    fn open(rewriter: &'a Rewriter, input: &'a Input, surveyed: Fingerprint) -> Result<Self, Fault> {
        let model = &rewriter.plan.models[0];
        let mut text = String::new();
        let mut pictures = BTreeMap::new();
        let mut last_place = None;
        for segment in input.unchanged_segments(surveyed) {
            let segment = segment?;
            // A page or a section is a paragraph of its own. The lines of a text and the rows of a sheet run on.
            let runs_on = match (&segment.place, last_place.replace(segment.place.clone())) {
                (Place::Row { sheet, .. }, Some(Place::Row { sheet: last, .. })) => *sheet == last,
                (place, last) => last.is_none() || matches!(place, Place::Line(_)),
            };
            text += if runs_on || text.ends_with("\n\n") { "" } else { "\n" };
            if let Content::Text(more) = &segment.content {
                text += more;
            } else {
                pictures.extend(Piece::of(input.name.clone(), segment).map(|piece| (text.len(), piece)));
                text += PICTURE;
            }
            if text.len() > limits::REWRITE_BYTES {
                return Err(Fault::too_large("for rewriting, its text", limits::REWRITE_BYTES));
            }
        }
        let name = fingerprint::of([&rewriter.plan.request[..], input.name.as_bytes()].concat());
        let progress = rewriter.plan.task.own_file(&rewriter.folder, &format!(".pico-parts-{}", hex::encode(name)));
        let stored = progress.read().and_then(io::read_to_string).unwrap_or_default();
        let parts =
            stored.lines().filter_map(|line| serde_json::from_str::<(Fingerprint, usize, usize, String)>(line).ok());
        let parts = parts
            .filter(|(source, start, end, _)| *source == surveyed && start < end && text.get(*start..*end).is_some());
        let answers = RefCell::new(parts.map(|(_, start, end, answer)| (start, (end, answer))).collect());
        Ok(Self {
            longest: Cell::new(usize::MAX),
            cut_bytes: Cell::new(0),
            model,
            budget: model.budget.clone(),
            input,
            source: surveyed,
            text,
            pictures,
            answers,
            progress,
        })
    }

    /// Gets an answer for all of the text that has none yet. Parts go side by side.
    async fn fill(&self) -> Result<()> {
        let mut position = 0;
        let failure = RefCell::new(None);
        let parts = iter::from_fn(|| {
            while let Some((end, _)) = self.answers.borrow().get(&position) {
                position = *end;
            }
            let next_answered =
                self.answers.borrow().range(position..).next().map_or(self.text.len(), |(start, _)| *start);
            (position < self.text.len() && failure.borrow().is_none())
                .then(|| self.next_part(position..next_answered).inspect(|part| position = part.end))
        });
        // After a failure, the parts that were already sent still finish and are kept.
        let rewriting = stream::iter(parts).map(async |part| {
            if let Err(error) = async { self.rewrite_all(part?).await }.await {
                failure.borrow_mut().get_or_insert(error);
            }
        });
        rewriting.buffer_unordered(self.model.width).collect::<()>().await;
        failure.take().map_or(Ok(()), Err).inspect(|()| self.budget.confirm())
    }

    /// The first part of `rest`.
    fn next_part(&self, rest: Range<usize>) -> Result<Range<usize>> {
        let end = match self.pictures.range(rest.clone()).next() {
            Some((at, _)) if *at == rest.start => return Ok(rest.start..rest.start + PICTURE.len()),
            picture => picture.map_or(rest.end, |(at, _)| *at),
        };
        let text = &self.text[rest.start..end];
        let room = self.budget.room_for_rewriting()?.min(self.longest.get());
        Ok(rest.start..rest.start + paragraphs::next_part(text, self.model.ruler().fit(text, room).0))
    }

    /// `range` is one part, unless that turns out to be too long.
    async fn rewrite_all(&self, mut range: Range<usize>) -> Result<()> {
        let pack = |rest: &mut Range<usize>| {
            let part = (rest.start < rest.end).then(|| self.next_part(rest.clone())).transpose()?;
            Ok(part.inspect(|part| rest.start = part.end))
        };
        let send = async |part: &Range<usize>| {
            let Some(answer) = self.ask(part.clone()).await? else { return Ok(Sent::<()>::TooLong) };
            let line = self.progress.json_line(json!([self.source, part.start, part.end, &answer]));
            // The line end comes first, so that a line which a crash left half written spoils no other.
            self.progress.append(&format!("\n{line}")).map_err(|error| self.progress.write_failed(&error))?;
            self.answers.borrow_mut().insert(part.start, (part.end, answer));
            Ok(Sent::Done)
        };
        send_in_parts(&mut range, pack, send).await.map(drop)
    }

    /// None if the part or its answer was too long. Later parts are then shorter.
    async fn ask(&self, range: Range<usize>) -> Result<Option<String>> {
        let picture = self.pictures.get(&range.start);
        let source = self.text[range].trim_start_matches('\n').trim_end();
        if source.is_empty() {
            return Ok(Some(String::new()));
        }
        let as_text =
            || Piece { label: Label::Bare, ..Piece::text(self.input.name.clone(), Place::File, source.to_owned()) };
        let part =
            Part { pieces: vec![picture.cloned().unwrap_or_else(as_text)], tokens: self.model.ruler().measure(source) };
        let text = format!("{INSTRUCTIONS}{}\n\n{}", self.model.prompt, part.text());
        let turn = Turn {
            lead: Lead::default(),
            text: &text,
            part: &part,
            budget: &self.budget,
            max_tokens: self.budget.answer_tokens(part.tokens),
            purpose: Purpose::Rewriting,
        };
        match self.model.generate(turn).await? {
            Some(said) if !said.is_cut => {
                // A model that rambled once must not get ever smaller parts, since it invents text for those.
                let would_fit = part.tokens.saturating_mul(self.cut_bytes.get()) / said.text.len().max(1) * 2 / 3;
                self.longest.set(self.longest.get().max(would_fit));
                Ok(Some(unfenced(said.text.trim(), source).replace("\r\n", "\n")))
            }
            Some(_) if part.tokens < SMALLEST_PART || picture.is_some() => {
                let error =
                    Error::new(ErrorKind::NoAnswer, "The token limit cut off the answer even for the smallest part.");
                Err(error.with_hint("Raise max_tokens, or use a model that does not run on."))
            }
            Some(said) => {
                self.cut_bytes.set(said.text.len());
                self.longest.set(self.longest.get().min(part.tokens / 2));
                Ok(None)
            }
            None => Ok(None),
        }
    }

    /// The answers, each with the white space that its source had around it. The warning is for the first doubtful one.
    fn join(&self) -> (String, Option<&'static str>) {
        let mut joined = String::new();
        let mut warning = None;
        let mut position = 0;
        let answers = self.answers.borrow();
        while let Some((end, answer)) = answers.get(&position) {
            let source = &self.text[position..*end];
            let (before, rest) = source.split_at(source.len() - source.trim_start().len());
            joined.extend([before, answer, &rest[rest.trim_end().len()..]]);
            if !self.pictures.contains_key(&position) {
                warning = warning.or_else(|| doubts::about(answer, rest));
            }
            position = *end;
        }
        (joined, warning)
    }
}

/// Models like to put their whole answer into a code fence that the source did not have.
fn unfenced<'a>(answer: &'a str, source: &str) -> &'a str {
    let inner = answer.strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
    inner
        .filter(|_| !source.trim_start().starts_with("```") && !source.ends_with("```"))
        .map_or(answer, |(_, inner)| inner.trim())
}
