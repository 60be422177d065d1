//! The endpoint turns one POST into one session, and its answer into JSON or an event stream.
//! A client that disconnects drops the future or the stream, and that cancels its call.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::State,
    http::{
        HeaderMap, HeaderName, Method, StatusCode,
        header::{ACCEPT, CONTENT_TYPE},
    },
    middleware::from_fn_with_state,
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
    routing::post,
};
use futures_util::stream;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::{
    HttpOptions, Refusal,
    buffers::Buffers,
    guard::{self, Guard},
    headers,
};
use crate::{
    base::{json, setup_error::SetupError},
    mcp::{Delivery, Fault, Incoming, Session},
    tools::{Caller, Toolbox},
};

/// Proxies close a stream that is silent for long.
const KEEP_ALIVE: Duration = Duration::from_secs(15);
/// Past this many unsent notifications, newer ones are dropped.
const UNSENT_EVENTS: usize = 64;

struct Endpoint {
    toolbox: Arc<Toolbox>,
    caller: Caller,
    /// Ends the subscriptions.
    ending: CancellationToken,
    buffers: Buffers,
}

/// Serves MCP at `/`.
pub fn router(
    toolbox: Arc<Toolbox>,
    caller: Caller,
    ending: CancellationToken,
    options: &HttpOptions,
) -> Result<Router, SetupError> {
    let guard = Arc::new(Guard::new(options)?);
    // The guard has turned away other origins by the time this mirrors one.
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_headers(AllowHeaders::mirror_request());
    let route = post(answer)
        .layer::<_, Infallible>(from_fn_with_state(guard.clone(), guard::check_token))
        .layer::<_, Infallible>(cors.allow_methods([Method::POST]))
        .layer(from_fn_with_state(guard, guard::check_origin_and_host));
    Ok(Router::new()
        .route("/", route)
        .with_state(Arc::new(Endpoint {
            toolbox,
            caller,
            ending,
            buffers: Buffers::default(),
        })))
}

async fn answer(
    State(endpoint): State<Arc<Endpoint>>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Box<Refusal>> {
    if !media_types(&headers, CONTENT_TYPE).eq(["application/json"]) {
        return Err(Refusal::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "Content-Type must be application/json.",
        ));
    }
    let (bytes, charge) = endpoint.buffers.read(body).await?;
    let incoming = Incoming::parse(&bytes);
    drop(bytes);
    let legacy_revision = headers::check(&headers, &incoming)?;
    let takes_events = !headers.contains_key(ACCEPT)
        || media_types(&headers, ACCEPT)
            .any(|kind| matches!(kind.as_str(), "text/event-stream" | "text/*" | "*/*"));
    let streams = incoming.requests().any(|request| {
        request.method == "subscriptions/listen"
            || takes_events && request.progress_token().is_some()
    });

    let (sender, events) = mpsc::channel(UNSENT_EVENTS);
    let notifications = sender.clone();
    let notify = Arc::new(move |message| drop(notifications.try_send(message)));
    let session = Session::new(
        endpoint.toolbox.clone(),
        endpoint.caller,
        notify,
        endpoint.ending.clone(),
    );
    let reply = match session.stateless(legacy_revision).receive(incoming) {
        Delivery::Later(reply) if streams => {
            // A task of its own, so that a slow reader cannot stall a call that holds a place in
            // the queue.
            let call = tokio::spawn(async move {
                let reply = reply.await;
                drop(charge);
                if let Some(reply) = reply {
                    let _ = sender.send(reply).await;
                }
            });
            return Ok(event_stream(
                events,
                AbortOnDropHandle::new(call),
                endpoint.buffers.clone(),
            ));
        }
        answer => answer.wait().await,
    };
    let Some(reply) = reply else {
        return Ok(StatusCode::ACCEPTED.into_response());
    };
    let status = status(&reply, legacy_revision.is_none());
    Ok((
        status,
        [(CONTENT_TYPE, "application/json")],
        endpoint.buffers.hold(json::to_text(&reply)),
    )
        .into_response())
}

/// The media types in a header, in lower case and without their parameters.
fn media_types(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = String> {
    let entries = headers
        .get_all(name)
        .into_iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split(','));
    entries.filter_map(|entry| Some(entry.split(';').next()?.trim().to_ascii_lowercase()))
}

fn status(reply: &Value, is_modern: bool) -> StatusCode {
    match reply["error"]["code"]
        .as_i64()
        .and_then(|code| i32::try_from(code).ok())
    {
        Some(Fault::PARSE_ERROR | Fault::INVALID_REQUEST) => StatusCode::BAD_REQUEST,
        Some(Fault::METHOD_NOT_FOUND) if is_modern => StatusCode::NOT_FOUND,
        _ => StatusCode::OK,
    }
}

/// The stream owns `call`, so a client that disconnects cancels it.
fn event_stream(
    messages: mpsc::Receiver<Value>,
    call: AbortOnDropHandle<()>,
    buffers: Buffers,
) -> Response {
    // An event counts as buffered until the next one is asked for.
    let events = stream::unfold(
        (messages, call, buffers, None),
        async |(mut messages, call, buffers, written)| {
            drop(written);
            let text = json::to_text(&messages.recv().await?);
            let charge = buffers.count(text.len());
            let event = Event::default().event("message").data(text);
            Some((
                Ok::<_, Infallible>(event),
                (messages, call, buffers, Some(charge)),
            ))
        },
    );
    (
        [("x-accel-buffering", "no")],
        Sse::new(events).keep_alive(KeepAlive::new().interval(KEEP_ALIVE)),
    )
        .into_response()
}
