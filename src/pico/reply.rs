//! A reply is Pico's whole answer to one request, to be read raw or as a checked type.

use std::time::Duration;

use serde_json::Value;

use super::hints;
use crate::{
    base::{json, strings},
    contract::{
        Checked,
        error::{Error, ErrorKind, Result},
        results::{PicoError, PicoErrorSource, RawReply},
    },
};

pub struct Reply {
    path: &'static str,
    pub status: u16,
    body: Value,
    /// Why `body` is the reply's text and not its JSON.
    unparsed: Option<String>,
    /// How long the server asks to be left alone.
    pub retry_after: Option<Duration>,
}

impl Reply {
    pub fn new(path: &'static str, status: u16, bytes: &[u8]) -> Self {
        let text = strings::decode(bytes);
        match json::parse_exact(&text) {
            Ok(body) => Self {
                path,
                status,
                body,
                unparsed: None,
                retry_after: None,
            },
            Err(reason) => Self {
                path,
                status,
                body: text.into(),
                unparsed: Some(reason),
                retry_after: None,
            },
        }
    }

    pub(super) fn with_retry_after(self, retry_after: Option<Duration>) -> Self {
        Self {
            retry_after,
            ..self
        }
    }

    /// The body as text in lower case, for telling one error from another.
    pub fn wording(&self) -> String {
        self.body.to_string().to_lowercase()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Separates a success from Pico's error.
    pub fn success(self) -> Result<Self, PicoError> {
        if self.is_success() {
            Ok(self)
        } else {
            Err(self.into_pico_error())
        }
    }

    /// Like `success`, but Pico's error becomes the call's error.
    pub fn or_error(self) -> Result<Self> {
        if self.is_success() {
            Ok(self)
        } else {
            Err(self.into_error())
        }
    }

    /// An error whose cause is known, such as a wrong key, would hit every request, so it ends a
    /// job.
    pub fn into_error(self) -> Error {
        let error = self.into_pico_error();
        Error {
            ends_job: error.hint.is_some(),
            ..error.into()
        }
    }

    fn into_pico_error(self) -> PicoError {
        let hint =
            hints::diagnose(self.path, self.status, &self.body).map(|cause| cause.hint().into());
        PicoError {
            source: PicoErrorSource::Pico,
            status: self.status.into(),
            body: self.body,
            hint,
        }
    }

    pub fn raw(self) -> RawReply {
        RawReply {
            status: self.status.into(),
            body: self.body,
        }
    }

    pub fn decode<T: Checked>(self) -> Result<T> {
        let Self {
            path,
            body,
            unparsed,
            ..
        } = self.or_error()?;
        if let Some(reason) = unparsed {
            let error = Error::new(
                ErrorKind::ResponseParseFailed,
                format!("The reply from {path} {reason}."),
            );
            return Err(error.with_hint(hints::TRY_RAW));
        }
        T::decode(body).map_err(|fault| unexpected(path, &fault))
    }

    /// Decodes a copy, for a raw call that must still read some of the body.
    pub fn peek<T: Checked>(&self) -> Result<T> {
        T::decode(self.body.clone()).map_err(|fault| unexpected(self.path, &fault))
    }
}

fn unexpected(path: &str, fault: &str) -> Error {
    Error::new(
        ErrorKind::UnexpectedResponse,
        format!("Unexpected reply from {path}: {fault}."),
    )
    .with_hint(hints::TRY_RAW)
}
