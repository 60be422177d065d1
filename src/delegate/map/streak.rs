//! Tells a few bad items from a fault that will fail them all, so that a map neither gives up early
//! nor burns a night.

use crate::{
    contract::error::{Error, ErrorKind, Result},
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
    /// Those that had not failed in an earlier run. Counting only these lets a repeated call get
    /// past bad items.
    new: usize,
    has_succeeded: bool,
    /// When models are scored, a bad answer is a result and not a fault.
    is_scored: bool,
}

impl Streak {
    pub fn new(has_succeeded: bool, is_scored: bool) -> Self {
        Self {
            has_succeeded,
            is_scored,
            ..Self::default()
        }
    }

    /// An item has succeeded, which ends the streak.
    pub fn succeed(&mut self) {
        *self = Self::new(true, self.is_scored);
    }

    /// Counts a failed item, and fails if the job should stop.
    pub async fn fail(
        &mut self,
        error: &Error,
        has_failed_before: bool,
        model: Option<&Model<'_>>,
    ) -> Result<()> {
        let Some(model) = model else { return Ok(()) };
        match error.kind() {
            Some(
                ErrorKind::FileReadFailed
                | ErrorKind::OutputExists
                | ErrorKind::AccessDenied
                | ErrorKind::Incomplete,
            ) => {
                return Ok(());
            }
            Some(ErrorKind::SchemaMismatch | ErrorKind::NoAnswer) if self.is_scored => {
                return Ok(());
            }
            _ => {}
        }
        let kind = error.failure.name();
        if kind != self.kind {
            self.kind = kind;
            self.length = 0;
            self.new = 0;
        }
        self.length += 1;
        self.new += usize::from(!has_failed_before);
        if !self.length.is_multiple_of(SUSPICIOUS) || !self.is_hopeless(model).await {
            return Ok(());
        }
        let advice = error
            .failure
            .hint()
            .map(|hint| format!(" {hint}"))
            .unwrap_or_default();
        Err(error.clone().with_hint(format!(
            "{} items in a row failed like this, so the job stopped.{advice}",
            self.length
        )))
    }

    async fn is_hopeless(&self, model: &Model<'_>) -> bool {
        self.new
            >= if self.has_succeeded {
                HOPELESS
            } else {
                SUSPICIOUS
            }
            || !model.is_working().await
    }
}
