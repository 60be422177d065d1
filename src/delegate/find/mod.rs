//! The job behind `pico_find`: rank all passages without a model, then have the model read the best
//! few at a time until a reply has evidence and nothing invented.

mod others;
mod reader;
mod relevance;
mod rounds;

use others::Others;
use reader::{INSTRUCTIONS, QUESTION, Reader, Reply};
use rounds::{Round, Rounds};

use super::{
    fit::{Sent, send_in_parts},
    ranked::read_and_rank,
    task::Task,
};
use crate::{
    base::progress::Count,
    contract::{
        arguments::{Find, Handling},
        error::Result,
        results::{Ending, FindResult, Support},
    },
    evidence::Verdict,
    jobs::{Outcome, Report},
    search::Query,
};

pub async fn run(task: &Task<'_>, arguments: &Find) -> Outcome {
    let support = Support {
        evidence: Some(Vec::new()),
        unverified: Some(Vec::new()),
    };
    let mut result = FindResult {
        support,
        ..FindResult::default()
    };
    match task
        .control
        .unless_stopped(work(task, arguments, &mut result))
        .await
    {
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
    let question = &arguments.question;
    let read_tokens = arguments.read_tokens as usize;
    let selection = task.select_sources(&[])?;
    let engine = task.engine_for(question, &selection).await?;
    let model = task.model(
        &engine,
        task.model_options(
            question,
            &Handling::default(),
            &[QUESTION, INSTRUCTIONS].concat(),
        )?,
    )?;
    let terms = arguments.terms.as_deref().unwrap_or_default();
    let query = Query::new(&question.prompt, terms);
    let (mut survey, ranked) = read_and_rank(task, selection, &query, read_tokens, true)?;
    survey.note_engine(&engine);
    result.job_report = survey.report();
    result.coverage.total_bytes = ranked.total_bytes;
    result.coverage.unread = survey.unread();

    let others = Others::new(&ranked.passages);
    let passages = ranked
        .passages
        .into_iter()
        .map(|ranked| ranked.passage)
        .collect();
    let mut rounds = Rounds::new(passages, ranked.leaders, read_tokens);
    let report = |completed, total| {
        task.control.progress.set_count(Count {
            completed,
            total,
            unit: "requests",
        })
    };
    let pack = |rounds: &mut Rounds| {
        let room = model.budget.room_for_parts(0)?;
        report(
            rounds.count(),
            rounds.count() + 1 + (rounds.tokens_to_read() / room) as u64,
        );
        task.control.set_started();
        Ok(rounds.next(model.ruler(), room))
    };
    let send = async |round: &Round| {
        let reply = Reader {
            model: &model,
            round,
            terms,
        }
        .read()
        .await;
        result.requests = model.requests();
        let Some(reply) = reply? else {
            return Ok(Sent::TooLong);
        };
        result.coverage.read_bytes = ranked
            .total_bytes
            .min(result.coverage.read_bytes + round.new_bytes());
        let is_last = reply.is_found() || reply.is_settled;
        record(reply, result);
        Ok(if is_last {
            Sent::Enough(())
        } else {
            Sent::Done
        })
    };
    send_in_parts(&mut rounds, pack, send).await?;
    report(rounds.count(), rounds.count());

    if result.found {
        result.also = others.beside(result.support.evidence.as_deref().unwrap_or_default());
    }
    result.hint = match result.found {
        true => None,
        false if has_evidence(result) => Some(UNVERIFIED.into()),
        false if result.coverage.unread.is_some() && rounds.is_empty() => Some(UNREAD.into()),
        false => Some(hint(ranked.has_hits, ranked.is_complete && rounds.is_empty()).into()),
    };
    Ok(())
}

/// Short of an answer, the result keeps what the first reply with evidence quoted and invented.
fn record(reply: Reply, result: &mut FindResult) {
    result.found = reply.is_found();
    if result.found {
        result.answer = Some(reply.text);
    } else if reply.is_denial || has_evidence(result) && !reply.is_settled {
        return;
    }
    let Verdict {
        evidence,
        unverified,
        ..
    } = reply.verdict;
    result.support = Support {
        evidence: Some(evidence),
        unverified: Some(unverified),
    };
}

fn has_evidence(result: &FindResult) -> bool {
    result
        .support
        .evidence
        .as_ref()
        .is_some_and(|evidence| !evidence.is_empty())
}

const UNVERIFIED: &str = "The model quoted the source, but also wrote what is in unverified, which those passages lack. \
    Judge from the evidence, or open its place with pico_read.";

const UNREAD: &str = "The model quoted no answer from what could be read, but some files or pages were not read. See skipped and warnings.";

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
