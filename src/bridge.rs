//! The library's API: a bridge inside another program.

use std::{fmt, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use tokio_util::sync::CancellationToken;

use crate::{
    HttpOptions, Server, SetupError,
    base::{json, limits},
    mcp::{ASSUMED_REVISION, Incoming, Session},
    settings::{
        Settings,
        table::{self, Setting},
    },
    tools::{Caller, Toolbox},
    transport::http,
};

/// The tools and their queue. Clones share both. Use it inside a Tokio runtime.
#[derive(Clone)]
pub struct Bridge {
    toolbox: Arc<Toolbox>,
    caller: Caller,
    ending: CancellationToken,
}

/// A [`Bridge`]'s settings. Each has the meaning and the default of the `PICO_*` variable of its
/// name.
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    settings: Settings,
    reads_any_image: bool,
}

impl Bridge {
    /// Starts from the defaults. Only the base URL has none.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Handles one JSON-RPC message or batch, and gives the reply if there is one.
    ///
    /// No earlier `initialize` is needed, and a message that names no revision is taken as
    /// 2025-03-26. Dropping the future cancels the call. There is no way back for notifications, so
    /// no progress is reported and `subscriptions/listen` ends at once.
    pub async fn handle(&self, message: impl AsRef<[u8]>) -> Option<String> {
        let is_too_large = message.as_ref().len() > limits::REQUEST_BYTES;
        let incoming = if is_too_large {
            Incoming::too_large()
        } else {
            Incoming::parse(message.as_ref())
        };
        let ended = CancellationToken::new();
        ended.cancel();
        let session = Session::new(self.toolbox.clone(), self.caller, Arc::new(drop), ended);
        let reply = session
            .stateless(Some(ASSUMED_REVISION))
            .receive(incoming)
            .wait();
        reply.await.as_ref().map(json::to_text)
    }

    /// An axum router that serves Streamable HTTP at `/`. Mount it at any path with `Router::nest`.
    ///
    /// It bounds request bodies. Timeouts for idle connections are the mounting server's to set.
    ///
    /// # Errors
    /// If an origin, a host or the token is malformed, or `options` need a token and have none.
    pub fn router(&self, options: &HttpOptions) -> Result<axum::Router, SetupError> {
        http::router(
            self.toolbox.clone(),
            self.caller,
            self.ending.clone(),
            options,
        )
    }

    /// Listens on `address`, with MCP at `/mcp` and a health check at `/healthz`. Port 0 picks a
    /// free port.
    ///
    /// Image paths are always confined to the workspace here.
    ///
    /// # Errors
    /// As [`Bridge::router`]; if `address` is not loopback and there is no token; or if it cannot
    /// be bound.
    pub async fn serve(
        &self,
        address: SocketAddr,
        options: &HttpOptions,
    ) -> Result<Server, SetupError> {
        http::listen(
            self.toolbox.clone(),
            address,
            options,
            self.ending.child_token(),
        )
    }

    /// Ends the bridge for good: queued requests fail, jobs stop, and sent requests get a bounded
    /// time to finish.
    ///
    /// Call it before the runtime ends, because Pico does not survive a connection closed during
    /// generation.
    pub async fn shut_down(&self) {
        self.ending.cancel();
        self.toolbox.shut_down(async {}).await;
    }
}

impl Builder {
    /// Starts from the `PICO_*` environment variables.
    pub fn from_env() -> Self {
        Self {
            settings: Settings::from_env(),
            reads_any_image: false,
        }
    }

    /// Pico's address, such as `http://localhost:11434`.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        self.set(table::BASE_URL, url.into())
    }

    /// The key that is sent to Pico, and redacted from its replies.
    pub fn api_key(self, key: impl Into<String>) -> Self {
        self.set(table::API_KEY, key.into())
    }

    /// How long a request may queue and run.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.set(table::TIMEOUT_MS, timeout.as_millis())
    }

    /// How many requests Pico gets at once.
    pub fn max_concurrent_requests(self, limit: usize) -> Self {
        self.set(table::MAX_CONCURRENT_REQUESTS, limit)
    }

    /// Whether to close a request that is cancelled or times out. Pico does not cope with that.
    pub fn abort_on_cancel(self, abort: bool) -> Self {
        self.set(table::ABORT_ON_CANCEL, abort)
    }

    /// How many megabytes of converted documents are kept on disk. 0 keeps none.
    pub fn cache_mb(self, megabytes: u64) -> Self {
        self.set(table::CACHE_MB, megabytes)
    }

    /// The program that reads scans, which takes Tesseract's arguments, or `off`.
    pub fn ocr(self, program: impl Into<String>) -> Self {
        self.set(table::OCR, program.into())
    }

    /// The languages of scans, as Tesseract names them, such as `deu+fra`.
    pub fn ocr_languages(self, languages: impl Into<String>) -> Self {
        self.set(table::OCR_LANGUAGES, languages.into())
    }

    /// Adds a workspace folder. With at least one, the delegation tools are listed.
    pub fn workspace(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.add_folder(table::WORKSPACE, folder.into());
        self
    }

    /// Adds a folder whose text, and whatever a model says of it, must stay out of tool results.
    pub fn private(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.add_folder(table::PRIVATE, folder.into());
        self
    }

    /// Lets `pico_query` tell the names of a private table's columns.
    pub fn show_private_headers(self) -> Self {
        self.set(table::PRIVATE_HEADERS, "show")
    }

    /// How long a delegated job waits for an engine that is busy or restarting.
    pub fn retry_seconds(self, seconds: u32) -> Self {
        self.set(table::RETRY_SECONDS, seconds)
    }

    /// The default model of the delegation tools.
    pub fn model(self, name: impl Into<String>) -> Self {
        self.set(table::MODEL, name.into())
    }

    /// The context that the delegation tools plan for.
    pub fn context_tokens(self, tokens: u32) -> Self {
        self.set(table::CONTEXT_TOKENS, tokens)
    }

    /// Lets callers of [`Bridge::handle`] and [`Bridge::router`] name any file in `images`, as on
    /// stdio. They can then have any file that this process can read sent to the model.
    pub fn allow_any_image_path(self, allow: bool) -> Self {
        Self {
            reads_any_image: allow,
            ..self
        }
    }

    /// Makes the bridge. It does not contact Pico.
    ///
    /// # Errors
    /// If the base URL is missing, or a connection setting is invalid.
    pub fn build(self) -> Result<Bridge, SetupError> {
        let toolbox = Arc::new(Toolbox::new(&self.settings));
        let caller = Caller {
            reads_any_image: self.reads_any_image,
            ..Caller::REMOTE
        };
        match toolbox.configuration_error() {
            Some(error) => Err(SetupError::new(error)),
            None => Ok(Bridge {
                toolbox,
                caller,
                ending: CancellationToken::new(),
            }),
        }
    }

    fn set(mut self, setting: &Setting, value: impl ToString) -> Self {
        self.settings.set(setting, value.to_string());
        self
    }
}

impl fmt::Debug for Bridge {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Bridge").finish_non_exhaustive()
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Builder").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_builder_has_a_method_for_every_setting() {
        let builder = Bridge::builder()
            .base_url("u")
            .api_key("k")
            .timeout(Duration::ZERO)
            .max_concurrent_requests(1);
        let builder = builder
            .abort_on_cancel(true)
            .workspace("w")
            .model("m")
            .context_tokens(1)
            .retry_seconds(1)
            .private("p");
        let builder = builder
            .cache_mb(1)
            .ocr("off")
            .ocr_languages("eng")
            .show_private_headers();
        for setting in table::ALL {
            assert!(
                builder.settings.text(setting).is_some(),
                "no method sets {}",
                setting.variable
            );
        }
    }
}
