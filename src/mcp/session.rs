//! A session is one client's state: the revision it agreed on, and its requests in flight.
//! On stdio it lasts as long as the process; over HTTP, for one POST.

use std::{collections::HashMap, sync::Arc};

use futures_util::{
    FutureExt,
    future::{BoxFuture, join_all, ready},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::select;
use tokio_util::sync::CancellationToken;

use super::{
    REVISIONS_WITH_BATCHES,
    message::{Fault, Incoming, Message, Request, response},
    methods,
};
use crate::{
    base::{progress::Progress, strings},
    tools::{Caller, Toolbox},
};

/// Sends the client a notification.
pub type Notify = Arc<dyn Fn(Value) + Send + Sync>;

pub struct Session {
    toolbox: Arc<Toolbox>,
    caller: Caller,
    notify: Notify,
    /// Ends the subscriptions.
    ending: CancellationToken,
    pub revision: Option<&'static str>,
    in_flight: InFlight,
    heeds_cancellation: bool,
}

/// The way to cancel each request, by its id as JSON, so that 2 and "2" differ.
type InFlight = Arc<Mutex<HashMap<String, CancellationToken>>>;

/// The reply to a message, if it gets one.
pub enum Delivery {
    Now(Option<Value>),
    /// Dropping the future cancels the work.
    Later(BoxFuture<'static, Option<Value>>),
}

impl Delivery {
    pub fn wait(self) -> BoxFuture<'static, Option<Value>> {
        match self {
            Self::Now(reply) => ready(reply).boxed(),
            Self::Later(reply) => reply,
        }
    }

    fn fault(id: Value, fault: Fault) -> Self {
        Self::Now(Some(fault.into_response(id)))
    }
}

impl Session {
    pub fn new(
        toolbox: Arc<Toolbox>,
        caller: Caller,
        notify: Notify,
        ending: CancellationToken,
    ) -> Self {
        Self {
            toolbox,
            caller,
            notify,
            ending,
            revision: None,
            in_flight: InFlight::default(),
            heeds_cancellation: true,
        }
    }

    /// For one message that needs no `initialize`. Its ids are its own, so it has nothing to
    /// cancel.
    pub fn stateless(self, legacy_revision: Option<&'static str>) -> Self {
        Self {
            revision: legacy_revision,
            heeds_cancellation: false,
            ..self
        }
    }

    pub fn receive(&mut self, incoming: Incoming) -> Delivery {
        let refuse = |why| Delivery::fault(Value::Null, Fault::invalid_request(why));
        match incoming {
            Incoming::Single(message) => self.receive_one(message),
            Incoming::Batch(_)
                if !self
                    .revision
                    .is_some_and(|revision| REVISIONS_WITH_BATCHES.contains(&revision)) =>
            {
                refuse("Only revisions 2025-03-26 and 2024-11-05 have batches.")
            }
            Incoming::Batch(messages) if messages.is_empty() => refuse("The batch is empty."),
            Incoming::Batch(messages) => {
                let replies = join_all(
                    messages
                        .into_iter()
                        .map(|message| self.receive_batched(message).wait()),
                );
                let gather = |replies: Vec<Option<Value>>| {
                    let replies: Vec<Value> = replies.into_iter().flatten().collect();
                    (!replies.is_empty()).then_some(Value::Array(replies))
                };
                Delivery::Later(replies.map(gather).boxed())
            }
        }
    }

    fn receive_batched(&mut self, message: Message) -> Delivery {
        match message {
            Message::Request(request) if request.is_modern() || request.method == "initialize" => {
                Delivery::fault(
                    request.id,
                    Fault::invalid_request("This request cannot be part of a batch."),
                )
            }
            message => self.receive_one(message),
        }
    }

    fn receive_one(&mut self, message: Message) -> Delivery {
        match message {
            Message::Request(request) => {
                let id = request.id.clone();
                self.dispatch(request)
                    .unwrap_or_else(|fault| Delivery::fault(id, fault))
            }
            Message::Notification { method, params }
                if method == "notifications/cancelled" && self.heeds_cancellation =>
            {
                if let Some(request) = self
                    .in_flight
                    .lock()
                    .remove(&params["requestId"].to_string())
                {
                    request.cancel();
                }
                Delivery::Now(None)
            }
            Message::Notification { .. } | Message::Response => Delivery::Now(None),
            Message::Invalid { id, fault } => Delivery::fault(id, fault),
        }
    }

    fn dispatch(&mut self, mut request: Request) -> Result<Delivery, Fault> {
        if self.in_flight.lock().contains_key(&request.id.to_string()) {
            return Err(Fault::invalid_request(
                "A request with this id is still in flight.",
            ));
        }
        request.check()?;
        let is_modern = request.is_modern();
        let result = match (request.method.as_str(), is_modern) {
            ("ping", false) => json!({}),
            ("initialize", false) => methods::initialize(
                &self.toolbox,
                self.revision.insert(methods::negotiate(&request.params)?),
            ),
            (_, false) if self.revision.is_none() => {
                return Err(Fault::invalid_params(
                    "Send initialize first, or name a protocol version in params._meta.",
                ));
            }
            ("server/discover", true) => methods::discover(&self.toolbox),
            ("tools/list", false) => methods::list_tools(&self.toolbox, &request.params)?,
            ("tools/list", true) => {
                methods::cacheable(methods::list_tools(&self.toolbox, &request.params)?)
            }
            ("tools/call", _) => {
                let (tool, arguments) = methods::called_tool(&self.toolbox, &mut request.params)?;
                let toolbox = self.toolbox.clone();
                let caller = self.caller;
                let notify = self.notify.clone();
                let token = request.progress_token().cloned();
                return Ok(self.track(request.id, is_modern, async move {
                    let progress = Progress::default();
                    let call = toolbox.call(tool, arguments, caller, &progress);
                    methods::tool_result(
                        methods::with_progress(call, token, &progress, &notify).await,
                    )
                }));
            }
            ("subscriptions/listen", true) => {
                (self.notify)(methods::acknowledge(&request.id, &request.params)?);
                let end = methods::subscription_end(&request.id);
                return Ok(self.track(
                    request.id,
                    is_modern,
                    self.ending.clone().cancelled_owned().map(|()| end),
                ));
            }
            (method, _) => {
                return Err(Fault::new(
                    Fault::METHOD_NOT_FOUND,
                    format!("Unknown method: {}.", strings::clip(method, 100)),
                ));
            }
        };
        Ok(Delivery::Now(Some(reply(request.id, is_modern, result))))
    }

    /// Makes `work` cancellable by `id`, and frees the id before the reply can be written.
    fn track(
        &self,
        id: Value,
        is_modern: bool,
        work: impl Future<Output = Value> + Send + 'static,
    ) -> Delivery {
        let key = id.to_string();
        let cancellation = CancellationToken::new();
        let in_flight = self.in_flight.clone();
        in_flight.lock().insert(key.clone(), cancellation.clone());
        Delivery::Later(Box::pin(async move {
            select! {
                biased;
                () = cancellation.cancelled() => None,
                result = work => {
                    in_flight.lock().remove(&key);
                    Some(reply(id, is_modern, result))
                }
            }
        }))
    }
}

fn reply(id: Value, is_modern: bool, result: Value) -> Value {
    response(
        id,
        if is_modern {
            methods::modern(result)
        } else {
            result
        },
    )
}
