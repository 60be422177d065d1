//! The job behind `pico_find`: rank all passages without a model, then have the model read the best few at a time
//! until a reply has evidence.

mod passages;
mod query;
mod ranking;
mod search;

use std::collections::VecDeque;

use query::Query;
use ranking::Ranking;

use super::{
    Task,
    answer::{Model, Purpose, Turn, evidence},
    fit::{Packer, Part, Piece, estimate},
};
use crate::{
    api::warnings::CUT,
    base::progress::Count,
    contract::{
        arguments::Find,
        error::{ErrorKind, Result},
        results::{Coverage, Ending, Evidence, FindResult, JobReport, Support},
    },
    documents::Shape,
    jobs::{Control, Outcome, Report},
};

const QUESTION: &str = "\nQuestion: ";
const INSTRUCTIONS: &str = "\nAnswer from the text above, and quote the sentence that says so word for word. If it does not say, reply NOT FOUND.";
const FOR_QUOTE: &str = "\nCopy the sentence of the text above that shows this answer, word for word.";
/// The least and the most that the first request shows. Each later one shows this many times more.
const FIRST_STEP_BYTES: (usize, usize) = (900, 2400);
const STEP_GROWTH: usize = 3;

pub async fn run(task: &Task<'_>, arguments: &Find) -> Outcome {
    let support = Support { evidence: Some(Vec::new()), unverified: Some(Vec::new()) };
    let coverage = Coverage { read_bytes: 0, total_bytes: 0 };
    let job_report = JobReport::default();
    let mut result = FindResult {
        status: Ending::Done,
        found: false,
        answer: None,
        hint: None,
        requests: 0,
        coverage,
        support,
        job_report,
    };
    match task.control.unless_stopped(work(task, arguments, &mut result)).await {
        Ok(()) => Report::Find(result).into(),
        Err(error) if error.is_stop() => {
            result.status = Ending::Cancelled;
            result.job_report.completed = Some(result.requests);
            Report::Find(result).into()
        }
        Err(error) => error.into(),
    }
}

async fn work(task: &Task<'_>, arguments: &Find, result: &mut FindResult) -> Result<()> {
    let options = task.options(Shape::Text)?;
    let selection = task.select(&[])?;
    let engine = task.engine(task.named_model().as_deref(), &selection).await?;
    let model = task.model(&engine, &[QUESTION, INSTRUCTIONS].concat())?;
    let query = Query::new(&task.question.prompt, arguments.terms.as_deref().unwrap_or_default());
    let mut ranking = Ranking::new(&query, arguments.read_tokens as usize);
    let mut survey = search::read_and_rank(task, selection, options, &query, &mut ranking)?;
    survey.note_engine(&engine);
    result.job_report = survey.report();
    result.coverage.total_bytes = ranking.total_bytes;
    let has_hits = ranking.has_hits();
    let is_complete = ranking.is_complete;
    let (passages, leaders) = ranking.into_best();
    // Each passage more costs time and distracts a small model, so the first request has only those in the lead.
    let step_bytes = passages
        .iter()
        .take(leaders)
        .map(|passage| passage.as_str().len())
        .sum::<usize>()
        .clamp(FIRST_STEP_BYTES.0, FIRST_STEP_BYTES.1);
    let mut reader = Reader {
        control: task.control,
        model: &model,
        passages: passages.into(),
        tokens_left: arguments.read_tokens as usize,
        step_bytes,
    };
    reader.read(result).await?;
    if !result.found {
        result.hint = Some(hint(has_hits, is_complete && reader.passages.is_empty()).into());
    }
    Ok(())
}

struct Reader<'a> {
    control: &'a Control,
    model: &'a Model<'a>,
    /// Best first.
    passages: VecDeque<Piece>,
    tokens_left: usize,
    step_bytes: usize,
}

impl Reader<'_> {
    /// How much more the model reads if it finds nothing.
    fn tokens_to_read(&self) -> usize {
        let add = |total: usize, passage: &Piece| {
            Some(total + estimate(passage.as_str())).filter(|total| *total < self.tokens_left)
        };
        self.passages.iter().take(1000).try_fold(0, add).unwrap_or(self.tokens_left)
    }

    async fn read(&mut self, result: &mut FindResult) -> Result<()> {
        let model = self.model;
        let control = self.control;
        let mut completed = 0;
        let report = |completed, total| control.progress.set_count(Count { completed, total, unit: "requests" });
        loop {
            let room = model.budget.room_for_parts(0)?;
            report(completed, completed + 1 + (self.tokens_to_read() / room) as u64);
            self.control.set_started();
            let part = self.next_part(self.step_bytes, room.min(self.tokens_left), completed == 0)?;
            if part.pieces.is_empty() {
                report(completed, completed);
                return Ok(());
            }
            let text = [&part.text(), QUESTION, model.prompt, INSTRUCTIONS].concat();
            let max_tokens = model.budget.answer_tokens(part.tokens);
            let said = model
                .generate(Turn {
                    text: &text,
                    part: &part,
                    budget: &model.budget,
                    max_tokens,
                    purpose: Purpose::Answer,
                })
                .await;
            result.requests = model.requests();
            let Some(said) = said? else {
                part.pieces.into_iter().rev().for_each(|piece| self.passages.push_front(piece));
                continue;
            };
            self.tokens_left = self.tokens_left.saturating_sub(part.tokens);
            self.step_bytes = self.step_bytes.saturating_mul(STEP_GROWTH);
            completed = completed + 1;
            result.coverage.read_bytes = result.coverage.total_bytes.min(result.coverage.read_bytes + part.length());
            let mut located = evidence::locate(&said.text, part.pieces.iter().cloned().map(Ok))?;
            if !located.is_denial && located.evidence.is_empty() {
                located.evidence = self.ask_for_quote(&part, &said.text).await?;
                result.requests = model.requests();
            }
            if !located.is_denial && !located.evidence.is_empty() {
                result.support = Support { evidence: Some(located.evidence), unverified: Some(located.unverified) };
                result.job_report.warnings.extend(said.is_cut.then(|| CUT.into()));
                result.found = true;
                result.answer = Some(said.text);
                report(completed, completed);
                return Ok(());
            }
        }
    }

    /// A small model often answers rightly and forgets to quote. If all that is new in its answer stands in the text,
    /// it is asked for the sentence, which is quick because the engine has the text cached. That sentence must hold
    /// some of the answer.
    async fn ask_for_quote(&self, part: &Part, answer: &str) -> Result<Vec<Evidence>> {
        let model = self.model;
        let material = part.text();
        let claimed = Query::of_new_terms(answer, &[model.prompt, INSTRUCTIONS].concat());
        let text = [&material, QUESTION, model.prompt, "\nAnswer: ", answer.trim(), FOR_QUOTE].concat();
        if claimed.len() == 0
            || claimed.found_in(&material) < claimed.len()
            || estimate(answer) > model.budget.context() / 16
        {
            return Ok(Vec::new());
        }
        let max_tokens = model.budget.answer_tokens(part.tokens + estimate(answer));
        let said = match model
            .generate(Turn { text: &text, part, budget: &model.budget, max_tokens, purpose: Purpose::Answer })
            .await
        {
            Err(error) if error.kind() == Some(ErrorKind::NoAnswer) => None,
            said => said?,
        };
        let located =
            evidence::locate(&said.map(|said| said.text).unwrap_or_default(), part.pieces.iter().cloned().map(Ok))?;
        Ok(located
            .evidence
            .into_iter()
            .filter(|found| !located.is_denial && claimed.found_in(&found.quote) > 0)
            .collect())
    }

    /// The next best passages, up to about `bytes` and at most `room` tokens.
    /// A passage is split only if it fits in no request, or if `must_read` says that something has to be shown.
    fn next_part(&mut self, bytes: usize, room: usize, must_read: bool) -> Result<Part> {
        let ruler = self.model.ruler();
        let mut part = Part::default();
        while let Some(passage) = self.passages.pop_front() {
            let is_first = part.pieces.is_empty();
            let mut packer = Packer::of(vec![passage.clone()]);
            let packed = packer.pack(ruler, room.saturating_sub(part.tokens))?;
            let is_whole = packer.is_empty()?;
            let may_split = is_first && (must_read || room < self.tokens_left);
            if !is_whole && !may_split || !is_first && (part.length() + passage.length()) as usize > bytes {
                self.passages.push_front(passage);
                break;
            }
            part.tokens += packed.tokens;
            part.pieces.extend(packed.pieces);
            if !is_whole {
                packer
                    .pack(ruler, u32::MAX as usize)?
                    .pieces
                    .into_iter()
                    .for_each(|rest| self.passages.push_front(rest));
                break;
            }
        }
        Ok(part)
    }
}

fn hint(has_hits: bool, has_read_all: bool) -> &'static str {
    match (has_hits, has_read_all) {
        (_, true) => {
            "The model saw every passage and quoted no answer. Reword the question, check the files, or try a larger model."
        }
        (false, _) => {
            "No word of the question is in the files. Pass terms with the words that the text would use, in its language."
        }
        (true, _) => {
            "Pass terms with synonyms or other spellings, name fewer files, or raise read_tokens. pico_ask reads everything."
        }
    }
}
