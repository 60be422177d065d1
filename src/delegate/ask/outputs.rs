//! The files that an ask writes.

use crate::{
    contract::{
        arguments::Handling,
        error::Result,
        results::{AskResult, JobReport, Support, Verbatim},
    },
    delegate::{
        Task,
        answer::{Answer, Given},
    },
    workspace::OutputFile,
};

/// Where the answer goes, if not into the result.
pub struct Outputs {
    answer: Option<OutputFile>,
    evidence: Option<OutputFile>,
}

impl Outputs {
    pub fn new(task: &Task, handling: &Handling) -> Result<Self> {
        let path = handling.output.as_ref();
        let beside = path.filter(|_| handling.evidence).map(|path| format!("{path}.evidence.json"));
        let [answer, evidence] =
            [path, beside.as_ref()].map(|path| path.map(|path| task.output("output", path)).transpose());
        Ok(Self { answer: answer?, evidence: evidence? })
    }

    pub fn all(&self) -> impl Iterator<Item = &OutputFile> {
        self.answer.iter().chain(&self.evidence)
    }

    pub fn deliver(&self, answer: Answer, support: Support, result: &mut AskResult) -> Result<()> {
        let report: &mut JobReport = &mut result.job_report;
        report.warnings.extend(answer.warnings.into_iter().map(Into::into));
        let Some(output) = &self.answer else {
            match answer.given {
                Given::Text(text) => result.answer = Some(text),
                Given::Json(value) => result.json = Some(value),
            }
            result.support = support;
            return Ok(());
        };
        if let Some(file) = &self.evidence {
            let Support { evidence, unverified } = &support;
            let [found, missing] = [evidence.as_ref().map_or(0, Vec::len), unverified.as_ref().map_or(0, Vec::len)];
            if missing > 0 || found == 0 {
                report.warnings.push(
                    format!("Found in the source: {found}. Quoted but not found: {missing}. See {}.", file.name())
                        .into(),
                );
            }
            file.write_json(support)?;
        }
        match answer.given {
            Given::Text(text) => output.write_text(text)?,
            Given::Json(value) => output.write_json(value)?,
        }
        report.output = Some(Verbatim(output.name()));
        Ok(())
    }
}
