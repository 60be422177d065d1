//! Puts the question to the model on one round of passages, and checks its reply against them.

use super::{relevance, rounds::Round};
use crate::{
    contract::{
        error::{ErrorKind, Result},
        results::Evidence,
    },
    delegate::{
        answer::{Lead, Model, Purpose, Turn},
        fit::estimate,
    },
    evidence::{Quoted, Verdict},
    search::Query,
};

pub const QUESTION: &str = "\nQuestion: ";
pub const INSTRUCTIONS: &str = "\nAnswer from the text above, and quote the sentence that says so word for word. If it does not say, reply NOT FOUND.";
const FOR_QUOTE: &str =
    "\nCopy the sentence of the text above that shows this answer, word for word.";
const NOT_IN_TEXT: &str = "\nDo not write this, which is not in the text: ";

pub struct Reply {
    pub text: String,
    pub verdict: Verdict,
    /// It says that the text holds no answer.
    pub is_denial: bool,
    /// The model has twice drawn a figure of its own from the same evidence, as it does with a sum.
    /// More text would not change that.
    pub is_settled: bool,
}

impl Reply {
    /// Whether it has evidence, and nothing that the source lacks.
    pub fn is_found(&self) -> bool {
        !self.is_denial && !self.verdict.evidence.is_empty() && self.verdict.unverified.is_empty()
    }

    /// Whether it has evidence, and none from another place than `earlier` had.
    fn repeats_evidence_of(&self, earlier: &Self) -> bool {
        let is_known = |found: &Evidence| {
            earlier
                .verdict
                .evidence
                .iter()
                .any(|old| old.path == found.path && old.place == found.place)
        };
        !self.is_denial
            && !self.verdict.evidence.is_empty()
            && self.verdict.evidence.iter().all(is_known)
    }
}

pub struct Reader<'a> {
    pub model: &'a Model<'a>,
    pub round: &'a Round,
    pub terms: &'a [String],
}

impl Reader<'_> {
    /// None if the round did not fit. A reply with a true quote and something invented is sent back
    /// once.
    pub async fn read(&self) -> Result<Option<Reply>> {
        let Some(text) = self.ask(INSTRUCTIONS).await? else {
            return Ok(None);
        };
        let first = self.check(text).await?;
        if first.is_found() || first.is_denial || first.verdict.evidence.is_empty() {
            return Ok(Some(first));
        }
        let objection = [
            INSTRUCTIONS,
            NOT_IN_TEXT,
            &first.verdict.unverified.join("; "),
        ]
        .concat();
        let Some(text) = self.follow_up(&objection).await? else {
            return Ok(Some(first));
        };
        let second = self.check(text).await?;
        if second.is_found() {
            return Ok(Some(second));
        }
        let is_settled = first.verdict.lacks_only_figures && second.repeats_evidence_of(&first);
        Ok(Some(Reply {
            is_settled,
            ..first
        }))
    }

    async fn check(&self, text: String) -> Result<Reply> {
        let passages = &self.round.passages;
        let mut quoted = Quoted::find(&text, passages.iter().cloned().map(Ok))?;
        let is_denial = quoted.is_denial();
        let has_no_quote = quoted.evidence().is_empty() && !quoted.has_failed_quote();
        relevance::keep_relevant(&mut quoted, self.model.prompt, self.terms);
        let evidence = if has_no_quote && !is_denial {
            self.ask_for_quote(&text).await?
        } else {
            quoted.evidence()
        };
        let verdict = quoted.check_in_evidence(self.model.prompt, passages, evidence);
        Ok(Reply {
            text,
            verdict,
            is_denial,
            is_settled: false,
        })
    }

    /// A small model often answers rightly and forgets to quote. If all that is new in its answer
    /// stands in the text, it is asked for the sentence. That sentence must hold some of the
    /// answer.
    async fn ask_for_quote(&self, answer: &str) -> Result<Vec<Evidence>> {
        let claimed = Query::of_new_terms(answer, &[self.model.prompt, INSTRUCTIONS].concat());
        if claimed.len() == 0 || claimed.found_in(&self.round.part.text()) < claimed.len() {
            return Ok(Vec::new());
        }
        let Some(text) = self
            .follow_up(&["\nAnswer: ", answer.trim(), FOR_QUOTE].concat())
            .await?
        else {
            return Ok(Vec::new());
        };
        let mut quoted = Quoted::find(&text, self.round.passages.iter().cloned().map(Ok))?;
        quoted.retain(|found| claimed.found_in(&found.quote) > 0);
        Ok(if quoted.is_denial() {
            Vec::new()
        } else {
            quoted.evidence()
        })
    }

    /// One more request on the same text, which is quick because the engine has that cached. None
    /// if it comes to nothing.
    async fn follow_up(&self, ending: &str) -> Result<Option<String>> {
        if estimate(ending) > estimate(INSTRUCTIONS) + self.model.budget.context() / 16 {
            return Ok(None);
        }
        match self.ask(ending).await {
            Err(error) if error.kind() == Some(ErrorKind::NoAnswer) => Ok(None),
            outcome => outcome,
        }
    }

    async fn ask(&self, ending: &str) -> Result<Option<String>> {
        let Self {
            model,
            round: Round { part, .. },
            ..
        } = self;
        let text = [&part.text(), QUESTION, model.prompt, ending].concat();
        let max_tokens = model
            .budget
            .answer_tokens(part.tokens + estimate(ending).saturating_sub(estimate(INSTRUCTIONS)));
        let turn = Turn {
            lead: Lead::default(),
            text: &text,
            part,
            budget: &model.budget,
            max_tokens,
            purpose: Purpose::Answer,
        };
        let Some(written) = model.generate(turn).await? else {
            return Ok(None);
        };
        Ok(Some(written.finished()?.text))
    }
}
