//! An error is why a tool call failed, in one of the two shapes of `schemas/results/error.json`.

pub use crate::contract::results::ErrorKind;
use crate::contract::results::{BridgeError, BridgeErrorSource, Failure, Notice, PicoError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", failure.describe())]
pub struct Error {
    pub failure: Box<Failure>,
    /// Any other request would fail in the same way, so a job should stop.
    pub ends_job: bool,
    /// More on the cause, in words that come from a file or a model. It stays out of the message
    /// until `told`.
    pub quote: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let error = BridgeError {
            source: BridgeErrorSource::Bridge,
            kind,
            message: Notice(message.into()),
            hint: None,
        };
        Self {
            failure: Box::new(Failure::BridgeError(error)),
            ends_job: false,
            quote: None,
        }
    }

    pub fn invalid_arguments(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArguments, message)
    }

    pub fn invalid_configuration(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidConfiguration, message)
    }

    /// Work that was told to stop. A job reports it as `cancelled`.
    pub fn shutting_down() -> Self {
        Self::new(ErrorKind::ShuttingDown, "The bridge is shutting down.").ending_job()
    }

    /// What a caught panic becomes.
    pub fn internal() -> Self {
        Self::new(
            ErrorKind::InternalError,
            "The bridge hit a bug in this call. It is still running.",
        )
    }

    /// Adds what to do about it, in the place of any earlier hint.
    pub fn with_hint(mut self, advice: impl Into<String>) -> Self {
        let (Failure::BridgeError(BridgeError { hint, .. })
        | Failure::PicoError(PicoError { hint, .. })) = &mut *self.failure;
        *hint = Some(Notice(advice.into()));
        self
    }

    /// Marks it as one that every other request would meet too.
    pub fn ending_job(self) -> Self {
        Self {
            ends_job: true,
            ..self
        }
    }

    /// Adds words from a file or a model, which a private job leaves out.
    pub fn quoting(self, words: impl Into<String>) -> Self {
        Self {
            quote: Some(words.into()),
            ..self
        }
    }

    /// The error with its quote in its message, for a reader who may see the files.
    pub fn told(mut self) -> Self {
        if let (Failure::BridgeError(error), Some(quote)) = (&mut *self.failure, self.quote.take())
        {
            error.message.0 += &format!(" {quote}");
        }
        self
    }

    /// Whether the work was told to stop, by a cancellation or a shutdown.
    pub fn is_stop(&self) -> bool {
        self.kind() == Some(ErrorKind::ShuttingDown)
    }

    /// None for an error from Pico.
    pub fn kind(&self) -> Option<ErrorKind> {
        match &*self.failure {
            Failure::BridgeError(error) => Some(error.kind),
            Failure::PicoError(_) => None,
        }
    }
}

impl From<PicoError> for Error {
    fn from(error: PicoError) -> Self {
        Self {
            failure: Box::new(Failure::PicoError(error)),
            ends_job: false,
            quote: None,
        }
    }
}

impl Failure {
    /// The kind or the HTTP status: all that can be said without quoting anyone.
    pub fn name(&self) -> String {
        match self {
            Self::BridgeError(error) => crate::base::json::name(error.kind),
            Self::PicoError(error) => format!("HTTP {}", error.status),
        }
    }

    /// The message alone, with no kind and no hint.
    pub fn cause(&self) -> String {
        match self {
            Self::BridgeError(error) => error.message.0.clone(),
            Self::PicoError(PicoError {
                body: serde_json::Value::Null,
                ..
            }) => "Pico refused the request.".to_owned(),
            Self::PicoError(error) => format!("Pico answered {}", error.body),
        }
    }

    pub fn hint(&self) -> Option<&str> {
        let (Self::BridgeError(BridgeError { hint, .. }) | Self::PicoError(PicoError { hint, .. })) =
            self;
        hint.as_ref().map(|hint| hint.0.as_str())
    }

    /// The whole failure in words, for hosts that show only text.
    pub fn describe(&self) -> String {
        let hint = self
            .hint()
            .map(|hint| format!("\nHint: {hint}"))
            .unwrap_or_default();
        format!("{}: {}{hint}", self.name(), self.cause())
    }
}
