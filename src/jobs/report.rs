//! What a job leaves behind.

use serde::{Serialize, Serializer};

use crate::{
    base::{
        seal::{Seal, Withhold},
        secret::{Redact, Secret},
    },
    contract::{
        error::Error,
        results::{
            AskResult, Ending, FindResult, MapResult, MapRow, Plan, QueryResult, ReadResult,
            RedactResult,
        },
    },
};

/// A job that failed may have a report too, of what it had finished.
pub struct Outcome {
    pub report: Option<Report>,
    pub error: Option<Error>,
}

#[derive(Clone)]
pub enum Report {
    Ask(AskResult),
    /// The rows are kept apart, so that a page can be made without copying them all.
    Map(MapResult, Option<Vec<MapRow>>),
    Find(FindResult),
    Read(ReadResult),
    Query(QueryResult),
    Redact(RedactResult),
    Plan(Plan),
}

impl Outcome {
    /// An error makes it `failed`, whatever the report says.
    pub fn status(&self) -> Ending {
        match &self.report {
            _ if self.error.is_some() => Ending::Failed,
            Some(
                Report::Ask(AskResult { status, .. }) | Report::Find(FindResult { status, .. }),
            ) => *status,
            Some(Report::Map(result, _)) => result.status,
            Some(Report::Read(result)) => result.status,
            Some(Report::Query(result)) => result.status,
            Some(Report::Redact(result)) => result.status,
            Some(Report::Plan(_)) | None => Ending::Done,
        }
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        Self {
            report: None,
            error: Some(error),
        }
    }
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        Self {
            report: Some(report),
            error: None,
        }
    }
}

/// Applies `$action` to the result, whichever tool's it is.
macro_rules! with_result {
    ($report:expr, $result:ident => $action:expr) => {
        match $report {
            Report::Ask($result) => $action,
            Report::Map($result, _) => $action,
            Report::Find($result) => $action,
            Report::Read($result) => $action,
            Report::Query($result) => $action,
            Report::Redact($result) => $action,
            Report::Plan($result) => $action,
        }
    };
}

impl Redact for Report {
    fn redact(&mut self, secret: &Secret) {
        if let Self::Map(_, rows) = self {
            rows.redact(secret);
        }
        with_result!(self, result => result.redact(secret));
    }
}

impl Withhold for Report {
    fn withhold(&mut self, seal: Seal) -> bool {
        let Self::Map(result, rows) = self else {
            return with_result!(self, result => result.withhold(seal));
        };
        *rows = None;
        // The caller asked to see these rows, and mistakes hold only what the schema lists, as
        // counts do.
        let review = result.review.take().filter(|_| seal != Seal::Private);
        let mistakes: Vec<_> = result
            .scores
            .iter_mut()
            .flatten()
            .map(|score| score.mistakes.take().filter(|_| seal == Seal::Text))
            .collect();
        let is_kept = result.withhold(seal);
        result.review = review;
        for (score, mistakes) in result.scores.iter_mut().flatten().zip(mistakes) {
            score.mistakes = mistakes;
        }
        is_kept
    }

    fn screen(&mut self, screen: &dyn Fn(&mut String)) {
        if let Self::Map(_, rows) = self {
            rows.screen(screen);
        }
        with_result!(self, result => result.screen(screen));
    }
}

/// For a page, which has its rows inside its result.
impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        with_result!(self, result => result.serialize(serializer))
    }
}
