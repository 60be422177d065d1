//! Buffers counts the bytes held for all clients together, and reads a request's body within that
//! bound.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use axum::{
    body::{Body, Bytes, HttpBody},
    http::StatusCode,
};
use futures_util::StreamExt;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::Refusal;
use crate::{base::limits, mcp::Fault};

#[derive(Clone, Default)]
pub struct Buffers(Arc<AtomicUsize>);

/// Bytes that count until this is dropped.
pub struct Charge {
    buffers: Buffers,
    bytes: usize,
}

impl Buffers {
    pub async fn read(&self, body: Body) -> Result<(Vec<u8>, Charge), Box<Refusal>> {
        let too_large = || {
            Box::new(Refusal {
                status: StatusCode::PAYLOAD_TOO_LARGE,
                id: Value::Null,
                fault: Fault::too_large(),
            })
        };
        if body.size_hint().lower() > limits::REQUEST_BYTES as u64 {
            return Err(too_large());
        }
        let mut chunks = body.into_data_stream();
        let mut bytes = Vec::new();
        let mut charge = self.count(0);
        let deadline = Instant::now() + limits::HTTP_BODY_TIME;
        loop {
            let chunk = match timeout_at(
                deadline.min(Instant::now() + limits::HTTP_SILENCE),
                chunks.next(),
            )
            .await
            {
                Ok(Some(Ok(chunk))) => chunk,
                Ok(None) => return Ok((bytes, charge)),
                Ok(Some(Err(_))) => {
                    return Err(Refusal::new(
                        StatusCode::BAD_REQUEST,
                        "The body is broken off.",
                    ));
                }
                Err(_) => {
                    return Err(Refusal::new(
                        StatusCode::REQUEST_TIMEOUT,
                        "The body came too slowly.",
                    ));
                }
            };
            if bytes.len() + chunk.len() > limits::REQUEST_BYTES {
                return Err(too_large());
            }
            if charge.add(chunk.len()) > limits::HTTP_BUFFERED_BYTES {
                let limit = limits::describe(limits::HTTP_BUFFERED_BYTES);
                return Err(Refusal::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    format!("The bridge holds its limit of {limit}. Try again soon."),
                ));
            }
            bytes.extend_from_slice(&chunk);
        }
    }

    /// A reply is never refused, but until it is written it counts against new requests.
    pub fn hold(&self, reply: String) -> Bytes {
        struct Held(
            String,
            #[expect(dead_code, reason = "held for its drop")] Charge,
        );
        impl AsRef<[u8]> for Held {
            fn as_ref(&self) -> &[u8] {
                self.0.as_bytes()
            }
        }
        let charge = self.count(reply.len());
        Bytes::from_owner(Held(reply, charge))
    }

    pub fn count(&self, bytes: usize) -> Charge {
        let mut charge = Charge {
            buffers: self.clone(),
            bytes: 0,
        };
        charge.add(bytes);
        charge
    }
}

impl Charge {
    /// Gives the new total for all clients.
    fn add(&mut self, bytes: usize) -> usize {
        self.bytes += bytes;
        self.buffers.0.fetch_add(bytes, Relaxed) + bytes
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.buffers.0.fetch_sub(self.bytes, Relaxed);
    }
}
