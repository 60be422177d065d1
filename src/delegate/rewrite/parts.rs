//! Rewrites a file as text: it is cut between paragraphs, each part is rewritten, and the answers
//! are joined in order.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    iter,
    ops::Range,
};

use futures_util::{StreamExt, stream};
use serde::de::IgnoredAny;

use super::{Job, LONGEST_PART, doubts};
use crate::{
    base::{fingerprint::Fingerprint, limits},
    contract::{
        error::{Error, ErrorKind, Result},
        results::Notice,
        warning::Warning,
    },
    delegate::{
        answer::{Lead, Model, Purpose, Turn, wrapper},
        fit::{Budget, Part, Sent, send_in_parts},
    },
    text::{Content, Fault, Label, Passage, Place, cutting, plain},
};

/// It stands in the text for a page that goes to the model as an image.
const PICTURE: &str = "\u{FFFC}\n\n";
/// A part of fewer tokens is not split again when its answer is cut off.
const SMALLEST_PART: usize = 24;

/// One file while it is rewritten.
struct Draft<'a> {
    /// The most tokens in a part. It drops when an answer is cut off.
    longest: Cell<usize>,
    /// The length of the last answer that was cut off, which shows how much the model can write.
    cut_bytes: Cell<usize>,
    model: &'a Model<'a>,
    budget: Budget,
    job: &'a Job<'a>,
    text: String,
    /// By the position of their stand-in.
    pictures: BTreeMap<usize, Passage>,
    /// Each finished part's end and answer, by its start.
    answers: RefCell<BTreeMap<usize, (usize, String)>>,
}

/// The new text, and its warnings.
pub async fn rewrite(job: &Job<'_>) -> Result<(String, Vec<Notice>)> {
    let unreadable = |fault| job.input.unreadable(&fault);
    let draft = Draft::open(job).map_err(unreadable)?;
    draft.fill().await?;

    let (text, warning) = draft.join();
    if is_json(&draft.text) && !is_json(&text) {
        job.progress.remove();
        let error = Error::new(
            ErrorKind::SchemaMismatch,
            "The file was valid JSON, and what the model made of it is not.",
        );
        return Err(
            error.with_hint("Pass keep_format: true, so that the model gets only the strings.")
        );
    }
    let is_unchanged = text == draft.text && !text.trim().is_empty();
    let warning = warning.or(is_unchanged.then_some(Warning::Unchanged));
    let line_end = job.input.document.line_end().map_err(unreadable)?;
    Ok((
        text.replace('\n', line_end),
        Vec::from_iter(warning.map(Notice::from)),
    ))
}

/// A lone number or word is JSON too, but nobody means it as that.
fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

impl<'a> Draft<'a> {
    fn open(job: &'a Job<'a>) -> Result<Self, Fault> {
        let Job {
            model,
            input,
            surveyed,
            ..
        } = *job;
        let mut text = String::new();
        let mut pictures = BTreeMap::new();
        let mut last_place = None;
        for segment in plain::strictly(input.unchanged_segments(surveyed)) {
            let segment = segment?;
            // A page or a section is a paragraph of its own. The lines of a text and the rows of a
            // sheet run on.
            let runs_on = match (&segment.place, last_place.replace(segment.place.clone())) {
                (Place::Row { sheet, .. }, Some(Place::Row { sheet: last, .. })) => *sheet == last,
                (place, last) => last.is_none() || matches!(place, Place::Line(_)),
            };
            text += if runs_on || text.ends_with("\n\n") {
                ""
            } else {
                "\n"
            };
            if let Content::Text(more) = &segment.content {
                text += more;
            } else {
                pictures.extend(
                    Passage::of(input.name.clone(), segment).map(|passage| (text.len(), passage)),
                );
                text += PICTURE;
            }
            if text.len() > limits::REWRITE_BYTES {
                return Err(Fault::too_large(
                    "for rewriting, its text",
                    limits::REWRITE_BYTES,
                ));
            }
        }
        let parts = job
            .progress
            .steps::<(Fingerprint, usize, usize, String)>()
            .into_iter();
        let parts = parts.filter(|(source, start, end, _)| {
            *source == surveyed && start < end && text.get(*start..*end).is_some()
        });
        let answers = RefCell::new(
            parts
                .map(|(_, start, end, answer)| (start, (end, answer)))
                .collect(),
        );
        Ok(Self {
            longest: Cell::new(usize::MAX),
            cut_bytes: Cell::new(0),
            model,
            budget: model.budget.clone(),
            job,
            text,
            pictures,
            answers,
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
            let next_answered = self
                .answers
                .borrow()
                .range(position..)
                .next()
                .map_or(self.text.len(), |(start, _)| *start);
            (position < self.text.len() && failure.borrow().is_none()).then(|| {
                self.next_part(position..next_answered)
                    .inspect(|part| position = part.end)
            })
        });
        // After a failure, the parts that were already sent still finish and are kept.
        let rewriting = stream::iter(parts).map(async |part| {
            if let Err(error) = async { self.rewrite_all(part?).await }.await {
                failure.borrow_mut().get_or_insert(error);
            }
        });
        rewriting
            .buffer_unordered(self.model.width)
            .collect::<()>()
            .await;
        failure
            .take()
            .map_or(Ok(()), Err)
            .inspect(|()| self.budget.confirm())
    }

    /// The first part of `rest`.
    fn next_part(&self, rest: Range<usize>) -> Result<Range<usize>> {
        let end = match self.pictures.range(rest.clone()).next() {
            Some((at, _)) if *at == rest.start => return Ok(rest.start..rest.start + PICTURE.len()),
            picture => picture.map_or(rest.end, |(at, _)| *at),
        };
        let text = &self.text[rest.start..end];
        let room = self
            .budget
            .room_for_rewriting()?
            .min(LONGEST_PART)
            .min(self.longest.get());
        Ok(rest.start..rest.start + cutting::next_part(text, self.model.ruler().fit(text, room).0))
    }

    /// `range` is one part, unless that turns out to be too long.
    async fn rewrite_all(&self, mut range: Range<usize>) -> Result<()> {
        let pack = |rest: &mut Range<usize>| {
            let part = (rest.start < rest.end)
                .then(|| self.next_part(rest.clone()))
                .transpose()?;
            Ok(part.inspect(|part| rest.start = part.end))
        };
        let send = async |part: &Range<usize>| {
            let Some(answer) = self.ask(part.clone()).await? else {
                return Ok(Sent::<()>::TooLong);
            };
            self.job
                .progress
                .add([(self.job.surveyed, part.start, part.end, &answer)])?;
            self.answers
                .borrow_mut()
                .insert(part.start, (part.end, answer));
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
        let as_text = || Passage {
            label: Label::Bare,
            ..Passage::new(self.job.input.name.clone(), Place::File, source.to_owned())
        };
        let part = Part {
            passages: vec![picture.cloned().unwrap_or_else(as_text)],
            tokens: self.model.ruler().measure(source),
        };
        let text = if picture.is_some() {
            part.text()
        } else {
            source.to_owned()
        };
        let turn = Turn {
            lead: Lead {
                task: &self.job.task,
                examples: &[],
            },
            text: &text,
            part: &part,
            budget: &self.budget,
            max_tokens: self.budget.answer_tokens(part.tokens),
            purpose: Purpose::Rewriting,
        };
        match self.model.generate(turn).await? {
            Some(written) if !written.is_cut => {
                // A model that rambled once must not get ever smaller parts, since it invents text
                // for those.
                let would_fit = part.tokens.saturating_mul(self.cut_bytes.get())
                    / written.text.len().max(1)
                    * 2
                    / 3;
                self.longest.set(self.longest.get().max(would_fit));
                Ok(Some(
                    wrapper::removed(written.text.trim(), source).replace("\r\n", "\n"),
                ))
            }
            Some(_) if part.tokens < SMALLEST_PART || picture.is_some() => {
                let error = Error::new(
                    ErrorKind::NoAnswer,
                    "The token limit cut off the answer even for the smallest part.",
                );
                Err(error.with_hint("Raise max_tokens, or use a model that does not run on."))
            }
            Some(written) => {
                self.cut_bytes.set(written.text.len());
                self.longest.set(self.longest.get().min(part.tokens / 2));
                Ok(None)
            }
            None => Ok(None),
        }
    }

    /// The answers, each with the white space that its source had around it. The warning is for the
    /// first doubtful one.
    fn join(&self) -> (String, Option<Warning>) {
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
