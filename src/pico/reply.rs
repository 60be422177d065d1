//! A reply is Pico's whole answer to one request, to be read raw or as a checked type.

use serde_json::Value;

use super::hints;
use crate::{
    base::{json, text},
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
}

impl Reply {
    pub fn new(path: &'static str, status: u16, bytes: &[u8]) -> Self {
        let text = text::decode(bytes);
        match json::parse_exact(&text) {
            Ok(body) => Self { path, status, body, unparsed: None },
            Err(reason) => Self { path, status, body: text.into(), unparsed: Some(reason) },
        }
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Separates a success from Pico's error.
    pub fn success(self) -> Result<Self, PicoError> {
        if self.is_success() {
            return Ok(self);
        }
        let hint = hints::diagnose(self.path, self.status, &self.body).map(|cause| cause.hint().to_owned());
        Err(PicoError { source: PicoErrorSource::Pico, status: self.status.into(), body: self.body, hint })
    }

    /// As `success`, for a caller that passes the error on.
    pub fn or_error(self) -> Result<Self> {
        let ends_job = !self.is_success() && hints::diagnose(self.path, self.status, &self.body).is_some();
        self.success().map_err(|error| Error { ends_job, ..error.into() })
    }

    pub fn raw(self) -> RawReply {
        RawReply { status: self.status.into(), body: self.body }
    }

    pub fn decode<T: Checked>(self) -> Result<T> {
        let Self { path, body, unparsed, .. } = self.or_error()?;
        if let Some(reason) = unparsed {
            let error = Error::new(ErrorKind::ResponseParseFailed, format!("The reply from {path} {reason}."));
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
    Error::new(ErrorKind::UnexpectedResponse, format!("Unexpected reply from {path}: {fault}."))
        .with_hint(hints::TRY_RAW)
}
