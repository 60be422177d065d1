//! MCP over standard input and output: one JSON message a line.

mod outbox;
mod streams;

use std::{io, sync::Arc};

use futures_util::FutureExt;
use outbox::Outbox;
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, BufReader},
    select,
    task::unconstrained,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    base::{limits, strings},
    mcp::{Delivery, Incoming, Request, Session},
    tools::{Caller, Toolbox},
};

/// How far a conversation has come, so that another process can take it over.
#[derive(Default)]
pub struct Position {
    pub revision: Option<&'static str>,
    /// Input that was read and not yet handled.
    pub unread: Vec<u8>,
}

/// Serves until stdin ends and every call has its reply, or until stdout closes or `stop` is
/// cancelled.
///
/// With `yields`, it stops short of the first request that takes time, and gives the position. It
/// does so only when stdin is a pipe or a socket, as a host's is.
pub async fn serve(
    toolbox: Arc<Toolbox>,
    stop: CancellationToken,
    start: Position,
    yields: bool,
) -> Option<Position> {
    let streams = streams::open();
    let (outbox, _writer) = Outbox::start(streams.output, toolbox.clone(), stop.clone());
    let ending = CancellationToken::new();
    let calls = TaskTracker::new();
    let notifications = outbox.clone();
    let notify = Arc::new(move |message| notifications.notify(&message));
    let mut session = Session::new(toolbox.clone(), Caller::STDIO, notify, ending.clone());
    session.revision = start.revision;
    let replies = || async {
        ending.cancel();
        calls.close();
        calls.wait().await;
        outbox.written().await;
    };
    let serve = async {
        let input =
            BufReader::with_capacity(1 << 16, io::Cursor::new(start.unread).chain(streams.input));
        let mut reader = MessageReader {
            input,
            is_inside_long_line: false,
        };
        while let Ok(Some((incoming, mut line))) = reader.next().await {
            if yields && streams.is_piped && incoming.requests().any(Request::takes_time) {
                outbox.written().await;
                line.extend_from_slice(reader.input.buffer());
                return Some(Position {
                    revision: session.revision,
                    unread: line,
                });
            }
            drop(line);
            deliver(session.receive(incoming), &outbox, &calls);
            outbox.has_room().await;
        }
        toolbox.expect_no_more_calls();
        replies().await;
        None
    };
    let position = select! {
        biased;
        () = stop.cancelled() => None,
        () = streams.output_closed => None,
        position = serve => position,
    };
    if position.is_none() {
        toolbox.shut_down(replies()).await;
    }
    position
}

fn deliver(answer: Delivery, outbox: &Outbox, calls: &TaskTracker) {
    match answer {
        Delivery::Now(reply) => outbox.reply(reply),
        // The first poll takes the call's place in the queue, so it happens here, in arrival order.
        Delivery::Later(mut reply) => match unconstrained(&mut reply).now_or_never() {
            Some(reply) => outbox.reply(reply),
            None => {
                let outbox = outbox.clone();
                calls.spawn(async move { outbox.reply(reply.await) });
            }
        },
    }
}

struct MessageReader<R> {
    input: R,
    is_inside_long_line: bool,
}

impl<R: AsyncBufRead + Unpin> MessageReader<R> {
    /// The next message, and its bytes. A line that is too long is reported at the limit, since it
    /// may never end.
    async fn next(&mut self) -> io::Result<Option<(Incoming, Vec<u8>)>> {
        loop {
            let limit = if self.is_inside_long_line {
                1 << 16
            } else {
                limits::REQUEST_BYTES + 1
            };
            let mut line = Vec::new();
            if (&mut self.input)
                .take(limit as u64)
                .read_until(b'\n', &mut line)
                .await?
                == 0
            {
                return Ok(None);
            }
            let is_unfinished = line.len() == limit && !line.ends_with(b"\n");
            match (
                std::mem::replace(&mut self.is_inside_long_line, is_unfinished),
                is_unfinished,
            ) {
                (false, true) => return Ok(Some((Incoming::too_large(), Vec::new()))),
                (false, false) if !strings::decode(&line).trim().is_empty() => {
                    return Ok(Some((Incoming::parse(&line), line)));
                }
                _ => {}
            }
        }
    }
}
