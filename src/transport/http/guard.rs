//! The guard decides from the headers alone who may reach the endpoint.

use std::{fmt, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{
        HeaderValue, Method, StatusCode,
        header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE},
        uri::Authority,
    },
    middleware::Next,
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use url::{Host, Url};

use super::Refusal;
use crate::base::setup_error::SetupError;

/// Who may call over HTTP. The default needs no token, and accepts only loopback hosts and origins.
#[derive(Clone, Default)]
pub struct HttpOptions {
    token: Option<String>,
    origins: Vec<String>,
    hosts: Vec<String>,
}

impl HttpOptions {
    /// Requires this Bearer token on every POST.
    #[must_use]
    pub fn token(self, token: impl Into<String>) -> Self {
        Self {
            token: Some(token.into()),
            ..self
        }
    }

    /// Lets browser pages from an origin such as `https://app.example` call. `*` means any, and
    /// needs a token.
    #[must_use]
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.origins.push(origin.into());
        self
    }

    /// Accepts a name, such as a proxy's, in the `Host` header on any port. It needs a token.
    #[must_use]
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.hosts.push(host.into());
        self
    }

    pub(super) fn has_token(&self) -> bool {
        self.token.is_some()
    }
}

impl fmt::Debug for HttpOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("HttpOptions")
            .field("origins", &self.origins)
            .field("hosts", &self.hosts)
            .finish_non_exhaustive()
    }
}

pub struct Guard {
    /// Hashes are compared, so that the time taken does not even give away the token's length.
    token_hash: Option<Vec<u8>>,
    any_origin: bool,
    origins: Vec<String>,
    hosts: Vec<Host>,
}

impl Guard {
    pub fn new(options: &HttpOptions) -> Result<Self, SetupError> {
        let any_origin = options.origins.iter().any(|origin| origin == "*");
        match &options.token {
            None if any_origin => return Err(SetupError::needs_token("Allowing every origin")),
            None if !options.hosts.is_empty() => {
                return Err(SetupError::needs_token("Allowing another host"));
            }
            Some(token)
                if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) =>
            {
                return Err(SetupError::new(
                    "The token must be printable ASCII, with no spaces.",
                ));
            }
            _ => {}
        }
        let host = |given: &String| {
            parse_host(given)
                .ok_or_else(|| SetupError::new(format!("{given:?} is not a host name.")))
        };
        Ok(Self {
            token_hash: options
                .token
                .as_ref()
                .map(|token| Sha256::digest(token).to_vec()),
            any_origin,
            origins: options
                .origins
                .iter()
                .filter(|origin| *origin != "*")
                .map(|given| parse_origin(given))
                .collect::<Result<_, _>>()?,
            hosts: options.hosts.iter().map(host).collect::<Result<_, _>>()?,
        })
    }

    fn allows_origin(&self, origin: &HeaderValue) -> bool {
        let url = origin
            .to_str()
            .ok()
            .and_then(|origin| Url::parse(origin).ok());
        let is_local = url
            .is_some_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")));
        is_local || self.any_origin || self.origins.iter().any(|allowed| allowed == origin)
    }

    /// DNS rebinding needs a name, so an address is safe. Only a bridge with a token is reached by
    /// other than loopback.
    fn allows_host(&self, host: &str) -> bool {
        match parse_host(host) {
            Some(Host::Ipv4(address)) => address.is_loopback() || self.token_hash.is_some(),
            Some(Host::Ipv6(address)) => address.is_loopback() || self.token_hash.is_some(),
            Some(name) => name == Host::Domain("localhost") || self.hosts.contains(&name),
            None => false,
        }
    }

    fn accepts(&self, authorization: Option<&HeaderValue>) -> bool {
        let Some(expected) = &self.token_hash else {
            return true;
        };
        let given = authorization.and_then(|value| value.to_str().ok()?.split_once(' '));
        given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && Sha256::digest(token.trim())[..].ct_eq(expected).into()
        })
    }
}

/// As a browser writes it in the `Origin` header.
fn parse_origin(given: &str) -> Result<String, SetupError> {
    let url = Url::parse(given)
        .ok()
        .filter(|url| url.has_host() && matches!(url.path(), "" | "/"));
    let url = url.ok_or_else(|| {
        SetupError::new(format!(
            "{given:?} is not an origin, such as https://app.example."
        ))
    })?;
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

fn parse_host(authority: &str) -> Option<Host> {
    if authority.contains('@') {
        return None;
    }
    Host::parse(authority.parse::<Authority>().ok()?.host()).ok()
}

pub async fn check_origin_and_host(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    // HTTP/2, which an embedding app may speak, has the host in the URI.
    let host = request
        .headers()
        .get(HOST)
        .and_then(|host| host.to_str().ok())
        .or(request.uri().host());
    let refuse = |why| Refusal::new(StatusCode::FORBIDDEN, why).into_response();
    if !request
        .headers()
        .get_all(ORIGIN)
        .iter()
        .all(|origin| guard.allows_origin(origin))
    {
        refuse("This Origin is not allowed. See --allow-origin.")
    } else if host.map_or(request.headers().contains_key(HOST), |host| {
        !guard.allows_host(host)
    }) {
        refuse("This Host is not allowed. See --allow-host.")
    } else {
        next.run(request).await
    }
}

pub async fn check_token(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    if request.method() != Method::POST || guard.accepts(request.headers().get(AUTHORIZATION)) {
        return next.run(request).await;
    }
    (
        [(WWW_AUTHENTICATE, "Bearer")],
        Refusal::new(
            StatusCode::UNAUTHORIZED,
            "Send the bridge's token as a Bearer token.",
        ),
    )
        .into_response()
}
