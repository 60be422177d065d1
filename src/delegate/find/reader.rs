//! Puts the question to the model on one round of passages, and checks its reply against them.

use super::rounds::Round;
use crate::{
    contract::{
        error::{ErrorKind, Result},
        results::Evidence,
    },
    delegate::{
        answer::{Lead, Model, Purpose, Said, Turn},
        fit::estimate,
    },
    evidence::{self, Figures},
    search::Query,
};

pub const QUESTION: &str = "\nQuestion: ";
pub const INSTRUCTIONS: &str = "\nAnswer from the text above, and quote the sentence that says so word for word. If it does not say, reply NOT FOUND.";
const FOR_QUOTE: &str = "\nCopy the sentence of the text above that shows this answer, word for word.";
const NOT_IN_TEXT: &str = "\nDo not write this, which is not in the text: ";

pub struct Reply {
    pub said: Said,
    pub evidence: Vec<Evidence>,
    pub unverified: Vec<String>,
    /// It says that the text holds no answer.
    pub is_denial: bool,
}

impl Reply {
    pub fn is_found(&self) -> bool {
        !self.is_denial && !self.evidence.is_empty() && self.unverified.is_empty()
    }
}

pub struct Reader<'a> {
    pub model: &'a Model<'a>,
    pub round: &'a Round,
}

impl Reader<'_> {
    /// None if the round did not fit. A reply with a true quote and something invented is sent back once.
    pub async fn read(&self) -> Result<Option<Reply>> {
        let Some(said) = self.ask(INSTRUCTIONS).await? else { return Ok(None) };
        let reply = self.check(said).await?;
        if reply.is_found() || reply.is_denial || reply.evidence.is_empty() {
            return Ok(Some(reply));
        }
        let Some(said) = self.follow_up(&[INSTRUCTIONS, NOT_IN_TEXT, &reply.unverified.join("; ")].concat()).await?
        else {
            return Ok(Some(reply));
        };
        let second = self.check(said).await?;
        Ok(Some(if second.is_found() { second } else { reply }))
    }

    /// A figure must stand in a passage that the reply quotes, since another may be about something else.
    async fn check(&self, said: Said) -> Result<Reply> {
        let mut located = evidence::locate(&said.text, self.round.passages.iter().cloned().map(Ok))?;
        if !located.is_denial && located.evidence.is_empty() && located.unverified.is_empty() {
            located.evidence = self.ask_for_quote(&said.text).await?;
        }
        let mut figures = Figures::new(&said.text, self.model.prompt);
        for passage in &self.round.passages {
            let is_quoted = |found: &Evidence| found.path.0 == *passage.name && passage.text.contains(&found.quote);
            if located.evidence.is_empty() || located.evidence.iter().any(is_quoted) {
                figures.scan(passage);
            } else {
                figures.scan_label(passage);
            }
        }
        located.unverified.extend(figures.missing(&located.unverified));
        Ok(Reply { said, evidence: located.evidence, unverified: located.unverified, is_denial: located.is_denial })
    }

    /// A small model often answers rightly and forgets to quote. If all that is new in its answer stands in the text,
    /// it is asked for the sentence. That sentence must hold some of the answer.
    async fn ask_for_quote(&self, answer: &str) -> Result<Vec<Evidence>> {
        let claimed = Query::of_new_terms(answer, &[self.model.prompt, INSTRUCTIONS].concat());
        if claimed.len() == 0 || claimed.found_in(&self.round.part.text()) < claimed.len() {
            return Ok(Vec::new());
        }
        let Some(said) = self.follow_up(&["\nAnswer: ", answer.trim(), FOR_QUOTE].concat()).await? else {
            return Ok(Vec::new());
        };
        let mut located = evidence::locate(&said.text, self.round.passages.iter().cloned().map(Ok))?;
        located.evidence.retain(|found| !located.is_denial && claimed.found_in(&found.quote) > 0);
        Ok(located.evidence)
    }

    /// One more request on the same text, which is quick because the engine has that cached. None if it comes to nothing.
    async fn follow_up(&self, ending: &str) -> Result<Option<Said>> {
        if estimate(ending) > estimate(INSTRUCTIONS) + self.model.budget.context() / 16 {
            return Ok(None);
        }
        match self.ask(ending).await {
            Err(error) if error.kind() == Some(ErrorKind::NoAnswer) => Ok(None),
            said => said,
        }
    }

    async fn ask(&self, ending: &str) -> Result<Option<Said>> {
        let Self { model, round: Round { part, .. } } = self;
        let text = [&part.text(), QUESTION, model.prompt, ending].concat();
        let max_tokens =
            model.budget.answer_tokens(part.tokens + estimate(ending).saturating_sub(estimate(INSTRUCTIONS)));
        model
            .generate(Turn {
                lead: Lead::default(),
                text: &text,
                part,
                budget: &model.budget,
                max_tokens,
                purpose: Purpose::Answer,
            })
            .await
    }
}
