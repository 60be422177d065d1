//! A fault is why a file cannot be read. It costs that file, and seldom the job.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::{
    base::{access, heartbeat::Abandoned, limits},
    contract::{
        error::{Error, ErrorKind},
        results::SkippedReason,
    },
};

/// Why a file cannot be read. `detail` never quotes the file, because it reaches Claude even for a
/// private one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub reason: SkippedReason,
    pub detail: String,
    pub blame: Blame,
}

/// What a fault is due to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Blame {
    /// The file itself, so it would happen again.
    File,
    /// A reader that was killed or ran out of time. It may not happen again, so it is never cached.
    Chance,
    /// The bridge cannot read any file now. Skipping them would give an answer from the few that it
    /// did read.
    Bridge,
    /// The job was told to stop.
    Stop,
}

impl Fault {
    pub fn new(reason: SkippedReason, detail: impl Into<String>) -> Self {
        Self {
            reason,
            detail: detail.into(),
            blame: Blame::File,
        }
    }

    /// The same fault, due to something else than the file.
    pub fn blaming(self, blame: Blame) -> Self {
        Self { blame, ..self }
    }

    pub fn unreadable(detail: impl Into<String>) -> Self {
        Self::new(SkippedReason::Unreadable, detail)
    }

    /// `kind` is what the file should have been, such as "a PDF".
    pub fn damaged(kind: &str) -> Self {
        Self::unreadable(format!("it is damaged, or is not {kind}"))
    }

    /// For a job that was told to stop.
    pub fn stopped() -> Self {
        Self::unreadable("reading it was stopped").blaming(Blame::Stop)
    }

    /// For a file that no longer is what the job first saw.
    pub fn changed() -> Self {
        Self::unreadable("it changed while the job ran")
    }

    pub fn encrypted() -> Self {
        Self::new(
            SkippedReason::Encrypted,
            "it is encrypted; save a copy with no password, and if it opens without one, with no protection",
        )
    }

    /// The error for a call that cannot do without the file `name`.
    pub fn of_file(&self, name: &str) -> Error {
        let error = Error::new(
            ErrorKind::FileReadFailed,
            format!("Cannot read {name:?}: {self}."),
        );
        match self.blame {
            Blame::File | Blame::Chance => error,
            Blame::Bridge => error.ending_job(),
            Blame::Stop => Error::shutting_down(),
        }
    }

    /// `what` is the part of the file that is too large, such as "its text".
    pub fn too_large(what: &str, limit: usize) -> Self {
        Self::new(
            SkippedReason::TooLarge,
            format!("{what} is over the limit of {}", limits::describe(limit)),
        )
    }

    /// `what` is the part of the file that is nested, such as "its XML".
    pub fn too_deep(what: &str, limit: usize) -> Self {
        Self::new(
            SkippedReason::TooLarge,
            format!("{what} is nested deeper than the limit of {limit} levels"),
        )
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        error.downcast::<Self>().unwrap_or_else(|error| {
            let blame = if access::is_shortage(&error) {
                Blame::Bridge
            } else {
                Blame::File
            };
            Self::unreadable(access::explain(&error)).blaming(blame)
        })
    }
}

impl From<Abandoned> for Fault {
    fn from(_: Abandoned) -> Self {
        Self::stopped()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.detail)
    }
}

impl std::error::Error for Fault {}
