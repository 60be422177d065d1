//! The job behind `pico_find`: rank all passages without a model, then have the model read the best few at a time
//! until a reply has evidence.

mod reading;
mod rounds;

use rounds::Rounds;

use super::{
    Task,
    answer::{Model, Purpose, Turn},
    fit::{Part, Sent, estimate, send_in_parts},
};
use crate::{
    api::warnings::CUT,
    base::progress::Count,
    contract::{
        arguments::Find,
        error::{ErrorKind, Result},
        results::{Ending, Evidence, FindResult, Support},
    },
    documents::Shape,
    evidence,
    jobs::{Outcome, Report},
    search::{Query, Ranking},
};

const QUESTION: &str = "\nQuestion: ";
const INSTRUCTIONS: &str = "\nAnswer from the text above, and quote the sentence that says so word for word. If it does not say, reply NOT FOUND.";
const FOR_QUOTE: &str = "\nCopy the sentence of the text above that shows this answer, word for word.";

pub async fn run(task: &Task<'_>, arguments: &Find) -> Outcome {
    let support = Support { evidence: Some(Vec::new()), unverified: Some(Vec::new()) };
    let mut result = FindResult { support, ..FindResult::default() };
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
    let mut survey = reading::read_and_rank(task, selection, options, &query, &mut ranking)?;
    survey.note_engine(&engine);
    result.job_report = survey.report();
    result.coverage.total_bytes = ranking.total_bytes;
    let has_hits = ranking.has_hits();
    let is_complete = ranking.is_complete;
    let (passages, leaders) = ranking.into_best();
    let mut rounds =
        Rounds::new(passages.into_iter().map(Into::into).collect(), leaders, arguments.read_tokens as usize);

    let report = |completed, total| task.control.progress.set_count(Count { completed, total, unit: "requests" });
    let pack = |rounds: &mut Rounds| {
        let room = model.budget.room_for_parts(0)?;
        report(rounds.count(), rounds.count() + 1 + (rounds.tokens_to_read() / room) as u64);
        task.control.set_started();
        rounds.next(model.ruler(), room)
    };
    let reader = Reader { model: &model };
    let send = async |part: &Part| {
        let sent = reader.read(part, result).await;
        result.requests = model.requests();
        sent
    };
    send_in_parts(&mut rounds, pack, send).await?;
    report(rounds.count(), rounds.count());
    if !result.found {
        result.hint = Some(hint(has_hits, is_complete && rounds.is_empty()).into());
    }
    Ok(())
}

struct Reader<'a> {
    model: &'a Model<'a>,
}

impl Reader<'_> {
    async fn read(&self, part: &Part, result: &mut FindResult) -> Result<Sent<()>> {
        let model = self.model;
        let text = [&part.text(), QUESTION, model.prompt, INSTRUCTIONS].concat();
        let max_tokens = model.budget.answer_tokens(part.tokens);
        let turn = Turn { text: &text, part, budget: &model.budget, max_tokens, purpose: Purpose::Answer };
        let Some(said) = model.generate(turn).await? else { return Ok(Sent::TooLong) };
        result.coverage.read_bytes = result.coverage.total_bytes.min(result.coverage.read_bytes + part.length());

        let mut located = evidence::locate(&said.text, part.passages())?;
        if !located.is_denial && located.evidence.is_empty() {
            result.requests = model.requests();
            located.evidence = self.ask_for_quote(part, &said.text).await?;
        }
        if located.is_denial || located.evidence.is_empty() {
            return Ok(Sent::Done);
        }
        result.support = Support { evidence: Some(located.evidence), unverified: Some(located.unverified) };
        result.job_report.warnings.extend(said.is_cut.then(|| CUT.into()));
        result.found = true;
        result.answer = Some(said.text);
        Ok(Sent::Enough(()))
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
        let located = evidence::locate(&said.map(|said| said.text).unwrap_or_default(), part.passages())?;
        Ok(located
            .evidence
            .into_iter()
            .filter(|found| !located.is_denial && claimed.found_in(&found.quote) > 0)
            .collect())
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
