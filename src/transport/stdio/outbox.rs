//! The outbox holds the lines that the client has not read yet. While it is full, the bridge takes
//! on no more work.

use std::sync::Arc;

use serde_json::Value;
use tokio::{
    io::{AsyncWrite, AsyncWriteExt},
    sync::{mpsc, watch},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{
    base::{json, limits},
    tools::Toolbox,
};

#[derive(Clone)]
pub struct Outbox {
    lines: mpsc::UnboundedSender<String>,
    backlog: Arc<Backlog>,
}

struct Backlog {
    bytes: watch::Sender<usize>,
    toolbox: Arc<Toolbox>,
}

impl Backlog {
    fn update(&self, change: impl FnOnce(usize) -> usize) {
        self.bytes.send_modify(|bytes| *bytes = change(*bytes));
        self.toolbox.hold_back(self.is_full());
    }

    fn is_full(&self) -> bool {
        *self.bytes.borrow() > limits::UNREAD_BYTES
    }
}

impl Outbox {
    /// Starts the writer, which cancels `stop` if the client has closed its end. Dropping the
    /// handle lets go of `output`.
    pub fn start(
        mut output: impl AsyncWrite + Send + Unpin + 'static,
        toolbox: Arc<Toolbox>,
        stop: CancellationToken,
    ) -> (Self, AbortOnDropHandle<()>) {
        let (lines, mut unwritten) = mpsc::unbounded_channel::<String>();
        let backlog = Arc::new(Backlog {
            bytes: watch::Sender::new(0),
            toolbox,
        });
        let outbox = Self {
            lines,
            backlog: backlog.clone(),
        };
        let writer = tokio::spawn(async move {
            while let Some(line) = unwritten.recv().await {
                if output.write_all(line.as_bytes()).await.is_err() || output.flush().await.is_err()
                {
                    stop.cancel();
                }
                backlog.update(|bytes| bytes - line.len());
            }
        });
        (outbox, AbortOnDropHandle::new(writer))
    }

    pub fn reply(&self, reply: Option<Value>) {
        reply.inspect(|reply| self.send(reply));
    }

    /// Progress is dropped while the outbox is full: it would be stale before it was read.
    pub fn notify(&self, notification: &Value) {
        if !(self.backlog.is_full() && notification["method"] == "notifications/progress") {
            self.send(notification);
        }
    }

    pub async fn has_room(&self) {
        self.backlog_at_most(limits::UNREAD_BYTES).await;
    }

    pub async fn written(&self) {
        self.backlog_at_most(0).await;
    }

    async fn backlog_at_most(&self, limit: usize) {
        let _ = self
            .backlog
            .bytes
            .subscribe()
            .wait_for(|bytes| *bytes <= limit)
            .await;
    }

    fn send(&self, message: &Value) {
        let line = json::to_text(message) + "\n";
        self.backlog.update(|bytes| bytes + line.len());
        // This fails only once the client has gone.
        let _ = self.lines.send(line);
    }
}
