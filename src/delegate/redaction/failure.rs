//! Why a file gets no copy, in words that name no file and no detail.

use crate::{
    contract::error::{Error, ErrorKind},
    text::{Blame, Fault},
};

pub enum Failure {
    OfFile(String),
    OfJob(Error),
}

pub fn cannot_write(error: Error) -> Failure {
    Failure::OfFile(match error.kind() {
        Some(ErrorKind::OutputExists) => {
            "its copy would replace an input, or a file that needs overwrite".to_owned()
        }
        _ => format!("its copy cannot be written ({})", error.failure.name()),
    })
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match fault.blame {
            Blame::File | Blame::Chance => Self::OfFile(fault.detail),
            Blame::Bridge | Blame::Stop => Self::OfJob(fault.of_file("a file")),
        }
    }
}

/// What the engine says may quote the file, so only the kind of its error is told.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if error.ends_job {
            return Self::OfJob(error);
        }
        Self::OfFile(format!(
            "a part of it got no usable answer from the model ({})",
            error.failure.name()
        ))
    }
}
