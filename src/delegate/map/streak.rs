//! Tells a few bad items from a fault that will fail them all, so that a map neither gives up early nor burns a night.

use crate::{
    contract::error::{Error, ErrorKind},
    delegate::answer::Model,
};

/// After this many failures of one kind in a row, the engine is tested with a trivial request.
const SUSPICIOUS: usize = 12;
/// If the engine works and some items have succeeded, it takes this many to stop.
const HOPELESS: usize = 100;

#[derive(Default)]
pub struct Streak {
    kind: String,
    length: usize,
    /// Those that had not failed in an earlier run. Counting only these lets a repeated call get past bad items.
    new: usize,
    has_succeeded: bool,
}

impl Streak {
    pub fn succeed(&mut self) {
        *self = Self { has_succeeded: true, ..Self::default() };
    }

    /// Counts a failed item, and says whether it is time to ask `is_hopeless`.
    /// When models are scored, a bad answer is a result and not a fault.
    pub fn fail(&mut self, error: &Error, failed_before: bool, is_scored: bool) -> bool {
        match error.kind() {
            Some(ErrorKind::FileReadFailed | ErrorKind::OutputExists | ErrorKind::AccessDenied) => return false,
            Some(ErrorKind::SchemaMismatch | ErrorKind::NoAnswer) if is_scored => return false,
            _ => {}
        }
        let kind = error.failure.name();
        if kind != self.kind {
            self.kind = kind;
            self.length = 0;
            self.new = 0;
        }
        self.length = self.length + 1;
        self.new = self.new + usize::from(!failed_before);
        self.length.is_multiple_of(SUSPICIOUS)
    }

    pub async fn is_hopeless(&self, model: &Model<'_>) -> bool {
        self.new >= if self.has_succeeded { HOPELESS } else { SUSPICIOUS } || !model.is_working().await
    }

    pub fn explain(&self, error: Error) -> Error {
        let advice = error.failure.hint().map(|hint| format!(" {hint}")).unwrap_or_default();
        error.with_hint(format!("{} items in a row failed like this, so the job stopped.{advice}", self.length))
    }
}
