//! The files that an ask writes.

use crate::{
    contract::{
        arguments::Handling,
        error::Result,
        results::{AskResult, JobReport, Support, Verbatim},
    },
    delegate::{
        answer::{Answer, AnswerValue, wrapper},
        task::Task,
    },
    editors::Kind,
    text::fences,
    workspace::OutputFile,
};

const CONDENSED: &str = "The input did not fit, so the answer was made from notes on it. \
    To translate or rewrite all of a file, use pico_map with output_dir.";
const REMARKS_DROPPED: &str =
    "The model wrote remarks around its fenced block. The file holds only the block.";
const FENCES_LEFT: &str =
    "The answer has fences that are not one block around it, and the file holds them too.";

/// Where the answer goes, if not into the result.
pub struct Outputs {
    answer: Option<OutputFile>,
    evidence: Option<OutputFile>,
}

impl Outputs {
    pub fn new(task: &Task, handling: &Handling) -> Result<Self> {
        let path = handling.output.as_ref();
        let beside = match path {
            Some(path) if handling.evidence => Some(format!("{path}.evidence.json")),
            _ => None,
        };
        let [answer, evidence] = [path, beside.as_ref()]
            .map(|path| path.map(|path| task.output("output", path)).transpose());
        let outputs = Self {
            answer: answer?,
            evidence: evidence?,
        };
        for output in outputs.all() {
            output.check_text_name("output")?;
        }
        Ok(outputs)
    }

    /// The answer's file, and the one for its evidence.
    pub fn all(&self) -> impl Iterator<Item = &OutputFile> {
        self.answer.iter().chain(&self.evidence)
    }

    /// Writes the answer to its file, or puts it into `result` if there is none.
    pub fn deliver(&self, answer: Answer, support: Support, result: &mut AskResult) -> Result<()> {
        let report: &mut JobReport = &mut result.job_report;
        report
            .warnings
            .extend(answer.warnings.into_iter().map(Into::into));
        let Some(output) = &self.answer else {
            match answer.value {
                AnswerValue::Text(text) => result.answer = Some(text),
                AnswerValue::Json(value) => result.json = Some(value),
            }
            result.support = support;
            return Ok(());
        };
        if answer.is_condensed {
            report.warnings.push(CONDENSED.into());
        }
        if let Some(file) = &self.evidence {
            let Support {
                evidence,
                unverified,
            } = &support;
            let [found, missing] = [
                evidence.as_ref().map_or(0, Vec::len),
                unverified.as_ref().map_or(0, Vec::len),
            ];
            if missing > 0 || found == 0 {
                report.warnings.push(
                    format!(
                        "Found in the source: {found}. Quoted but not found: {missing}. See {}.",
                        file.name()
                    )
                    .into(),
                );
            }
            file.write_json(support)?;
        }
        match answer.value {
            AnswerValue::Text(text) => {
                let (text, warning) = if is_markdown(output) {
                    (text, None)
                } else {
                    unfenced(text)
                };
                report.warnings.extend(warning.map(Into::into));
                output.write_text(text)?;
            }
            AnswerValue::Json(value) => output.write_json(value)?,
        }
        report.output = Some(Verbatim(output.name()));
        Ok(())
    }
}

fn is_markdown(output: &OutputFile) -> bool {
    Kind::of(&output.entry.path()) == Some(Kind::Markdown)
}

/// What a fence around the answer holds, so that a file of code can be run. The warning says what
/// else there was.
fn unfenced(text: String) -> (String, Option<&'static str>) {
    let fences = fences::outer_lines(&text);
    // A longer fence can hold shorter ones. Any other pair in between ends one block and starts the
    // next.
    let is_one_block = fences.len() == 2
        || fences
            .first()
            .is_some_and(|(_, first)| first.starts_with("````"));
    match wrapper::fenced(&text)
        .filter(|fenced| is_one_block && wrapper::is_introduction(fenced.before))
    {
        Some(fenced) => {
            let has_remarks = !fenced.before.is_empty() || !fenced.after.is_empty();
            (
                fenced.inner.to_owned(),
                has_remarks.then_some(REMARKS_DROPPED),
            )
        }
        None => {
            let warning = (!fences.is_empty()).then_some(FENCES_LEFT);
            (text, warning)
        }
    }
}
