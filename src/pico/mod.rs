//! The connection to Pico: one HTTP client behind one FIFO queue.

mod body;
mod hints;
mod queue;
mod reply;

use std::{
    error::Error as _,
    sync::{Arc, OnceLock},
    time::{Duration, SystemTime},
};

pub use body::{Body, ImageFile};
pub use queue::{Lanes, Queue, Sent};
pub use reply::Reply;
use reqwest::{
    Client, Method, RequestBuilder,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, RETRY_AFTER},
};

use crate::{
    base::{limits, progress::Progress, strings},
    contract::error::{Error, ErrorKind, Result},
    settings::Connection,
};

/// Below the idle limit of common servers, so that a request is not sent into a closing connection.
const IDLE_CONNECTION: Duration = Duration::from_secs(4);

const LOOK_UP_TIME: Duration = Duration::from_secs(10);

pub struct Pico {
    pub base_url: String,
    pub queue: Arc<Queue>,
    authorization: Option<HeaderValue>,
    /// Built on first use, since loading the trusted roots would slow the start.
    client: OnceLock<Result<Client>>,
}

/// A GET, or a POST if there is a body.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub path: &'static str,
    pub query: &'a [(&'a str, &'a str)],
    pub body: Option<&'a Body>,
}

impl<'a> Request<'a> {
    pub fn get(path: &'static str) -> Self {
        Self {
            path,
            query: &[],
            body: None,
        }
    }

    pub fn post(path: &'static str, body: &'a Body) -> Self {
        Self {
            path,
            query: &[],
            body: Some(body),
        }
    }

    fn describe(self) -> String {
        match self.body.and_then(Body::model) {
            Some(model) => format!("{} for {}", self.path, strings::clip(model, 100)),
            None => self.path.to_owned(),
        }
    }
}

impl Pico {
    pub fn new(connection: Connection) -> Self {
        let queue = Arc::new(Queue::new(&connection));
        Self {
            base_url: connection.base_url,
            queue,
            authorization: connection.authorization,
            client: OnceLock::new(),
        }
    }

    pub async fn send(&self, request: Request<'_>, progress: &Progress) -> Result<Reply> {
        self.start(request, None, progress).await?.outcome().await
    }

    /// Waits for a turn, then sends. A job passes its `lanes`.
    pub async fn start(
        &self,
        request: Request<'_>,
        lanes: Option<&Lanes>,
        progress: &Progress,
    ) -> Result<Sent<Reply>> {
        let client = self.client()?;
        progress.set_activity("queued");
        let turn = match lanes {
            Some(lanes) => self.queue.wait_in_lane(lanes).await?,
            None => self.queue.wait().await?,
        };
        let http = self.prepare(client, request).await?;
        progress.set_activity(if request.body.is_some() {
            "generating"
        } else {
            "waiting for Pico"
        });
        Ok(self
            .queue
            .run(turn, request.describe(), exchange(http, request.path)))
    }

    /// For a question about the server that loads no model. It passes the queue, where each would
    /// wait for a generation.
    pub async fn look_up(&self, request: Request<'_>) -> Result<Reply> {
        let http = self
            .prepare(self.client()?, request)
            .await?
            .timeout(LOOK_UP_TIME);
        self.queue
            .unless_closed(exchange(http, request.path))
            .await?
    }

    fn client(&self) -> Result<&Client> {
        self.client
            .get_or_init(|| build_client(&self.base_url))
            .as_ref()
            .map_err(Error::clone)
    }

    async fn prepare(&self, client: &Client, request: Request<'_>) -> Result<RequestBuilder> {
        let method = if request.body.is_some() {
            Method::POST
        } else {
            Method::GET
        };
        let mut url = format!("{}{}", self.base_url, request.path);
        if !request.query.is_empty() {
            url = format!(
                "{url}?{}",
                url::form_urlencoded::Serializer::new(String::new())
                    .extend_pairs(request.query)
                    .finish()
            );
        }
        let mut http = client.request(method, url);
        if let Some(authorization) = &self.authorization {
            http = http.header(AUTHORIZATION, authorization);
        }
        if let Some(body) = request.body {
            http = http
                .header(CONTENT_TYPE, "application/json")
                .body(body.render().await?);
        }
        Ok(http)
    }
}

fn build_client(base_url: &str) -> Result<Client> {
    // This fails only if an embedding program chose a provider first, and then that one is used.
    #[allow(
        deprecated,
        reason = "ring lacks only post-quantum key exchange, and builds much faster than aws-lc"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .user_agent(concat!("pico-ai-bridge/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .pool_idle_timeout(IDLE_CONNECTION)
        .no_proxy();
    if base_url.starts_with("http:") {
        // Plain HTTP must work on a machine with no trusted roots.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| connection_failed(&error))
}

async fn exchange(request: RequestBuilder, path: &'static str) -> Result<Reply> {
    let too_large = || {
        let limit = limits::describe(limits::REPLY_BYTES);
        Error::new(
            ErrorKind::ResponseTooLarge,
            format!("The reply from {path} is over the limit of {limit}."),
        )
    };
    let mut response = request
        .send()
        .await
        .map_err(|error| connection_failed(&error))?;
    if response
        .content_length()
        .is_some_and(|length| length > limits::REPLY_BYTES as u64)
    {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response
        .chunk()
        .await
        .map_err(|error| connection_failed(&error))?
    {
        if bytes.len() + chunk.len() > limits::REPLY_BYTES {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    let retry_after = response
        .headers()
        .get(RETRY_AFTER)
        .and_then(|value| wait_named(value.to_str().ok()?.trim()));
    Ok(Reply::new(path, response.status().as_u16(), &bytes).with_retry_after(retry_after))
}

/// `Retry-After` holds seconds or a date.
fn wait_named(value: &str) -> Option<Duration> {
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(value)
            .ok()?
            .duration_since(SystemTime::now())
            .ok(),
    }
}

fn connection_failed(error: &reqwest::Error) -> Error {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    let cause = causes
        .clone()
        .last()
        .map_or_else(|| error.to_string(), ToString::to_string);
    let place = error.url().map_or("Pico", |url| url.as_str());
    let mut failure = Error::new(
        ErrorKind::ConnectionFailed,
        format!("The connection to {place} failed: {cause}."),
    );
    failure.ends_job = error.is_connect() || error.is_builder();
    let io_kind = causes
        .filter_map(|cause| cause.downcast_ref::<std::io::Error>())
        .last()
        .map(std::io::Error::kind);
    match io_kind.and_then(|kind| hints::for_connection(kind, std::env::consts::OS)) {
        Some(hint) => failure.with_hint(hint),
        None => failure,
    }
}
