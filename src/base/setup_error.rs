//! The one error type of the library's API.

/// Why a bridge, a router or a server could not be set up.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

impl SetupError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(crate) fn needs_token(what: &str) -> Self {
        Self(format!("{what} needs a token. Set PICO_BRIDGE_TOKEN."))
    }
}
