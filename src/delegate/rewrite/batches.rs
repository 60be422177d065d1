//! Gets an answer for each of many short texts. They go several to a request, as numbered lines.
//! What comes back wrong is asked again in smaller batches, down to one text alone.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    ops::Range,
    sync::LazyLock,
};

use futures_util::{StreamExt, stream};
use indexmap::{IndexMap, IndexSet};
use regex::Regex;

use super::{Job, LONGEST_PART, memory, slips};
use crate::{
    base::{fingerprint, fingerprint::Fingerprint},
    contract::{
        arguments::Question,
        error::{ErrorKind, Result},
        results::{RewritingStep as Step, StoredAnswer},
    },
    delegate::{
        answer::{Lead, Purpose, Turn, wrapper},
        fit::{Budget, Part},
    },
};

/// A small model loses count of more lines than this.
const MOST_TEXTS: usize = 16;
/// About what a batch holds, for a dry run.
pub const USUAL_TOKENS: usize = 300;
/// A batch of long texts is closed at this size, since a slip in it costs all of them again.
const BATCH_TOKENS: usize = 600;

const EXAMPLES: usize = 3;
const EXAMPLE_BYTES: usize = 48;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*([0-9]{1,2})[.)．、](?:\s+|([^0-9]))").expect("a valid pattern")
});

/// By the fingerprint of each text, which may be asked at several steps. None for one that got no
/// usable answer at that step.
type Answers = HashMap<(Step, Fingerprint), Option<Box<str>>>;

fn by_fingerprint<T: AsRef<str>>(steps: Vec<(Step, T, Option<String>)>) -> Answers {
    let mut answers = Answers::new();
    for (step, text, answer) in steps {
        answers.insert(
            (step, fingerprint::of(text.as_ref())),
            answer.map(Into::into),
        );
    }
    answers
}

pub struct Batches<'a> {
    job: &'a Job<'a>,
    budget: Budget,
    answers: RefCell<Answers>,
    /// Those that the file needs as it is now.
    used: RefCell<IndexSet<(Step, Fingerprint)>>,
    /// An answer may run on to the model's own limit, because the caller asked for reasoning or set
    /// one.
    is_unbounded: bool,
    size: &'a BatchSize,
    /// A few short texts of this file with their answers. Without them, a small model explains a
    /// lone word.
    examples: RefCell<Vec<(String, String)>>,
}

/// How many texts go into a batch. It drops when the model loses count, and rises while it does
/// not.
pub struct BatchSize(Cell<usize>);

impl Default for BatchSize {
    fn default() -> Self {
        Self(Cell::new(MOST_TEXTS / 2))
    }
}

impl BatchSize {
    fn learn(&self, size: usize, has_kept_count: bool) {
        let most = self.0.get();
        match has_kept_count {
            true if size >= most => self.0.set((most + 1).min(MOST_TEXTS)),
            true => {}
            false => self.0.set((most / 2).max(4)),
        }
    }
}

/// Whether an answer will do for the text of this index.
type Accepts<'a> = &'a dyn Fn(usize, &str) -> bool;

impl<'a> Batches<'a> {
    pub fn new(job: &'a Job<'a>, size: &'a BatchSize, question: &Question) -> Self {
        let stored = job.progress.steps::<(Step, String, Option<String>)>();
        let answers = RefCell::new(by_fingerprint(stored));
        Self {
            job,
            budget: job.model.budget.clone(),
            answers,
            used: RefCell::default(),
            is_unbounded: question.think == Some(true) || question.max_tokens.is_some(),
            size,
            examples: RefCell::default(),
        }
    }

    /// Takes the answers that were stored when the file was last written.
    pub fn recall(&self, stored: Vec<StoredAnswer>) {
        let mut answers = self.answers.borrow_mut();
        for StoredAnswer {
            step,
            text_hash,
            answer,
        } in stored
        {
            let mut text = Fingerprint::default();
            if hex::decode_to_slice(text_hash.0, &mut text).is_ok() {
                answers
                    .entry((step, text))
                    .or_insert(answer.map(Into::into));
            }
        }
    }

    /// Has the next call ask for `text` again.
    pub fn forget(&self, step: Step, text: &str) {
        self.answers
            .borrow_mut()
            .remove(&(step, fingerprint::of(text)));
    }

    /// The answers that are worth keeping for the next call.
    pub fn into_stored(self) -> Vec<StoredAnswer> {
        let mut answers = self.answers.into_inner();
        let mut stored = Vec::new();
        for (step, text) in self.used.into_inner() {
            if let Some(answer) = answers.remove(&(step, text)) {
                stored.push(StoredAnswer {
                    step,
                    text_hash: memory::hex_of(text),
                    answer: answer.map(Into::into),
                });
            }
        }
        stored
    }

    /// The most tokens that one text may have.
    pub fn room(&self) -> Result<usize> {
        Ok(self.budget.room_for_rewriting()?.min(LONGEST_PART))
    }

    /// An answer for each text, if it got one that `accepts` took. Equal texts are asked once.
    pub async fn answers(
        &self,
        step: Step,
        texts: &[&str],
        accepts: Accepts<'_>,
    ) -> Result<Vec<Option<String>>> {
        let key = |text: &str| (step, fingerprint::of(text));
        let mut firsts = IndexMap::new();
        for (index, text) in texts.iter().enumerate() {
            let key = key(text);
            self.used.borrow_mut().insert(key);
            if !self.answers.borrow().contains_key(&key) {
                firsts.entry(*text).or_insert(index);
            }
        }
        let pending: Vec<(&str, usize)> = firsts.into_iter().collect();

        let failure = RefCell::new(None);
        let mut rest = 0..pending.len();
        let batches = std::iter::from_fn(|| {
            (!rest.is_empty() && failure.borrow().is_none())
                .then(|| self.next_batch(step, &pending, &mut rest))
        });
        // After a failure, the batches that were already sent still finish and are kept.
        let asking = stream::iter(batches).map(async |batch| {
            if let Err(error) = self.settle(step, pending[batch].to_vec(), accepts).await {
                failure.borrow_mut().get_or_insert(error);
            }
        });
        asking
            .buffer_unordered(self.job.model.width)
            .collect::<()>()
            .await;
        failure.take().map_or(Ok(()), Err)?;

        let answers = self.answers.borrow();
        Ok(texts
            .iter()
            .map(|text| {
                answers
                    .get(&key(text))
                    .and_then(|answer| answer.as_deref().map(str::to_owned))
            })
            .collect())
    }

    fn next_batch(
        &self,
        step: Step,
        pending: &[(&str, usize)],
        rest: &mut Range<usize>,
    ) -> Range<usize> {
        let most = if step == Step::Again {
            1
        } else {
            self.size.0.get()
        };
        let mut room = self.room().unwrap_or(0).min(BATCH_TOKENS);
        let fitting = pending[rest.clone()]
            .iter()
            .take(most)
            .map_while(|(text, _)| {
                room = room.checked_sub(self.job.model.ruler().measure(text) + "\n10. ".len())?;
                Some(())
            });
        let start = rest.start;
        rest.start += fitting.count().max(1);
        start..rest.start
    }

    /// Asks until each text of the batch has an answer, or has failed alone.
    async fn settle(
        &self,
        step: Step,
        batch: Vec<(&str, usize)>,
        accepts: Accepts<'_>,
    ) -> Result<()> {
        let mut batches = vec![batch];
        while let Some(batch) = batches.pop() {
            let texts: Vec<&str> = batch.iter().map(|(text, _)| *text).collect();
            let is_alone = batch.len() == 1;
            // Without a number, a model may answer a lone question. With one, it may go on with the
            // list. So each is tried.
            let answers = self.ask(&texts, !is_alone || step == Step::Whole).await?;
            let answers = answers.filter(|answers| !slips::have_slipped(&texts, answers));
            if !is_alone {
                self.size.learn(batch.len(), answers.is_some());
            }
            let Some(answers) = answers.or_else(|| is_alone.then(|| vec![String::new()])) else {
                batches.extend(
                    batch
                        .chunks(if batch.len() > 4 { 4 } else { 1 })
                        .rev()
                        .map(<[_]>::to_vec),
                );
                continue;
            };
            let mut settled = Vec::new();
            for ((text, index), answer) in batch.into_iter().zip(answers) {
                match Some(answer).filter(|answer| !answer.is_empty() && accepts(index, answer)) {
                    None if !is_alone => batches.push(vec![(text, index)]),
                    answer => settled.push((step, text, answer)),
                }
            }
            if !is_alone {
                for (_, text, answer) in &settled {
                    self.offer_example(text, answer.as_deref().unwrap_or(text));
                }
            }
            self.job.progress.add(&settled)?;
            self.answers.borrow_mut().extend(by_fingerprint(settled));
        }
        Ok(())
    }

    fn offer_example(&self, text: &str, answer: &str) {
        let mut examples = self.examples.borrow_mut();
        if examples.len() < EXAMPLES
            && answer != text
            && text.len().max(answer.len()) <= EXAMPLE_BYTES
        {
            examples.push((text.to_owned(), answer.to_owned()));
        }
    }

    /// None if the reply is cut off, is blank, or has another number of lines.
    async fn ask(&self, texts: &[&str], is_numbered: bool) -> Result<Option<Vec<String>>> {
        let lines: Vec<String> = texts
            .iter()
            .enumerate()
            .map(|(index, text)| format!("{}. {text}", index + 1))
            .collect();
        let text = if is_numbered {
            lines.join("\n")
        } else {
            texts.concat()
        };
        let tokens = self.job.model.ruler().measure(&text);
        if tokens > self.room()? + 8 {
            return Ok(None);
        }
        let number = if is_numbered { "1. " } else { "" };
        let has_room = texts.len() == 1 && tokens + 2 * EXAMPLES * EXAMPLE_BYTES <= self.room()?;
        let mut examples = Vec::new();
        if has_room {
            for (text, answer) in self.examples.borrow().iter() {
                examples.push((format!("{number}{text}"), format!("{number}{answer}")));
            }
        }
        let sent = tokens
            + if examples.is_empty() {
                0
            } else {
                2 * EXAMPLES * EXAMPLE_BYTES
            };
        let longest_answer = if self.is_unbounded {
            usize::MAX
        } else {
            3 * tokens + 60
        };
        let turn = Turn {
            lead: Lead {
                task: &self.job.task,
                examples: &examples,
            },
            text: &text,
            part: &Part {
                passages: Vec::new(),
                tokens,
            },
            budget: &self.budget,
            max_tokens: self.budget.answer_tokens(sent).min(longest_answer),
            purpose: Purpose::Rewriting,
        };
        match self.job.model.generate(turn).await {
            Ok(written) => Ok(written
                .filter(|written| !written.is_cut)
                .and_then(|written| answers_in(&written.text, texts, is_numbered))),
            Err(error) if error.kind() == Some(ErrorKind::NoAnswer) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// The answer to each text, as one line. What stands before the first number or apart after the
/// last is a remark.
fn answers_in(reply: &str, texts: &[&str], is_numbered: bool) -> Option<Vec<String>> {
    let mut answers: Vec<String> = Vec::new();
    let mut runs_on = false;
    let numbered_lines = if is_numbered { reply } else { "" };
    for line in numbered_lines.lines() {
        if let Some(found) = NUMBER.captures(line) {
            if found[1].parse() != Ok(answers.len() + 1) {
                return None;
            }
            let start = found.get(2).map_or(found[0].len(), |first| first.start());
            answers.push(line[start..].to_owned());
            runs_on = true;
        } else if line.trim().is_empty() || line.starts_with("```") {
            runs_on = false;
        } else if let Some(last) = answers.last_mut()
            && runs_on
            && !wrapper::is_closing_remark(line)
        {
            *last += &format!(" {}", line.trim());
        } else if !answers.is_empty() && answers.len() < texts.len() {
            return None;
        }
    }
    if let ([], [only]) = (&answers[..], texts) {
        answers.push(wrapper::removed(reply.trim(), only).to_owned());
    }
    let one_line = |(answer, text): (&String, &&str)| {
        let is_break = |character: char| {
            character.is_control() && character != '\t'
                || matches!(character, '\u{2028}' | '\u{2029}')
        };
        wrapper::unquoted(answer.replace(is_break, " ").trim(), text).to_owned()
    };
    (answers.len() == texts.len()).then(|| answers.iter().zip(texts).map(one_line).collect())
}
