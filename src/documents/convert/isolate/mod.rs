//! Runs a reader apart from the bridge, so that a file which is too much for it costs only itself.
//!
//! The binary runs readers in a child process, with limits on time and memory. A program that
//! embeds the library has no such child to start, so it gets a thread, which is given up after the
//! same time and has no limit on memory.

#[cfg(feature = "cli")]
pub mod child;
mod process;

use std::{
    sync::{
        Arc, OnceLock,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use encoding_rs::Encoding;
use parking_lot::Mutex;
use process::Process;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::{
    base::{heartbeat::Heartbeat, limits},
    readers,
    readers::{frame::Frame, render::Renderer},
    tables::TableOptions,
    text::{Blame, Fault},
};

const WAIT: Duration = Duration::from_millis(50);

/// Set by a binary that serves as its own child.
static HAS_CHILD: OnceLock<()> = OnceLock::new();

/// What to do with a file's bytes.
#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    Read {
        reader: String,
        encoding: String,
        wants_records: bool,
        table: TableOptions,
    },
    Draw {
        page: usize,
    },
    DrawGrey {
        page: usize,
        is_pdf: bool,
    },
}

/// What comes back, in any number until the end.
#[derive(Serialize, Deserialize)]
enum Report {
    Frame(Frame),
    /// It is getting on.
    Beat,
    /// `is_spent` says that the child has grown, and will now exit.
    End {
        outcome: Result<(), Fault>,
        is_spent: bool,
    },
}

/// One job's way to its readers. It keeps a child alive between files, and ends it when it is
/// dropped.
pub struct Isolator {
    stop: CancellationToken,
    idle: Mutex<Option<Process>>,
}

impl Order {
    /// Whether more orders for the same file are likely, so that the child keeps it.
    fn is_one_of_many(&self) -> bool {
        !matches!(self, Self::Read { .. })
    }

    fn carry_out(
        &self,
        bytes: &Arc<Vec<u8>>,
        heartbeat: Heartbeat,
        send: &mut dyn FnMut(Frame) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        match self {
            Self::Draw { page } => send(Frame::Drawing(readers::draw(bytes, *page)?.into())),
            Self::DrawGrey { page, is_pdf } => send(Frame::Drawing(
                readers::draw_grey(bytes, *page, *is_pdf)?.into(),
            )),
            Self::Read {
                reader,
                encoding,
                wants_records,
                table,
            } => {
                let encoding =
                    Encoding::for_label(encoding.as_bytes()).unwrap_or(encoding_rs::UTF_8);
                let mut renderer = Renderer::new(encoding, *wants_records, heartbeat, send);
                renderer.table = *table;
                (readers::named(reader).ok_or_else(failed)?.read)(bytes, &mut renderer)?;
                renderer.flush()
            }
        }
    }
}

impl Isolator {
    pub fn new(stop: CancellationToken) -> Self {
        Self {
            stop,
            idle: Mutex::new(None),
        }
    }

    /// Has a reader carry out `order` on a file's bytes, and waits for all its frames.
    pub fn run(&self, order: &Order, bytes: &Arc<Vec<u8>>) -> Result<Vec<Frame>, Fault> {
        if self.stop.is_cancelled() {
            return Err(Fault::stopped());
        }
        if HAS_CHILD.get().is_none() {
            return self.run_on_thread(order.clone(), bytes.clone());
        }
        let mut idle = self.idle.lock().take();
        // One that was killed while it waited says nothing of this file.
        idle.take_if(|process| process.has_ended());
        let mut process = idle.map_or_else(
            || Process::start().map_err(|error| cannot_start(&error)),
            Ok,
        )?;
        process.send(order, bytes).map_err(|_| lost())?;
        let (outcome, is_spent) = self.collect(&process.reports, &Heartbeat::default())?;
        if !is_spent {
            *self.idle.lock() = Some(process);
        }
        outcome
    }

    fn run_on_thread(&self, order: Order, bytes: Arc<Vec<u8>>) -> Result<Vec<Frame>, Fault> {
        let heartbeat = Heartbeat::default();
        let shared = heartbeat.clone();
        let _abandon = heartbeat.guard();
        let (sender, reports) = mpsc::sync_channel(1024);
        thread::Builder::new()
            .stack_size(limits::READER_STACK_BYTES)
            .spawn(move || {
                let outcome = order.carry_out(&bytes, shared, &mut |frame| {
                    sender
                        .send(Report::Frame(frame))
                        .map_err(|_| Fault::stopped())
                });
                drop(sender.send(Report::End {
                    outcome,
                    is_spent: false,
                }));
            })?;
        self.collect(&reports, &heartbeat)?.0
    }

    /// The outer error is for a reader that did not come to an end, and the flag says whether it is
    /// spent.
    fn collect(
        &self,
        reports: &Receiver<Report>,
        heartbeat: &Heartbeat,
    ) -> Result<(Result<Vec<Frame>, Fault>, bool), Fault> {
        let mut frames = Vec::new();
        let mut weight = 0;
        let mut beats = 0;
        // The waits are added up and no clock is read, since the machine may sleep and the reader
        // with it.
        let mut silence = Duration::ZERO;
        while silence < limits::READER_SILENCE {
            silence += WAIT;
            match reports.recv_timeout(WAIT) {
                _ if self.stop.is_cancelled() => return Err(Fault::stopped()),
                Ok(Report::End { outcome, is_spent }) => {
                    return Ok((outcome.map(|()| frames), is_spent));
                }
                Ok(Report::Frame(frame)) => {
                    weight += frame.weight();
                    frames.push(frame);
                }
                Ok(Report::Beat) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(lost()),
                Err(RecvTimeoutError::Timeout) if heartbeat.beats() == beats => continue,
                Err(RecvTimeoutError::Timeout) => beats = heartbeat.beats(),
            }
            if weight > limits::EXTRACT_BYTES {
                return Err(Fault::too_large("its text", limits::EXTRACT_BYTES));
            }
            silence = Duration::ZERO;
        }
        Err(Fault::unreadable(format!(
            "its reader made no progress for {} s",
            limits::READER_SILENCE.as_secs()
        ))
        .blaming(Blame::Chance))
    }
}

fn failed() -> Fault {
    Fault::unreadable("it is damaged, and its reader failed")
}

fn lost() -> Fault {
    Fault::unreadable("its reader crashed or was killed; if that happens again, it is damaged")
        .blaming(Blame::Chance)
}

fn cannot_start(error: &std::io::Error) -> Fault {
    let detail = format!(
        "no process could be started to read it ({error}); if the bridge was upgraded, restart it"
    );
    Fault::unreadable(detail).blaming(Blame::Bridge)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A reader that panics or is killed leaves only a closed channel behind.
    #[test]
    fn a_reader_that_dies_becomes_a_fault() {
        let (_, reports) = mpsc::channel();
        let ended =
            Isolator::new(CancellationToken::new()).collect(&reports, &Heartbeat::default());
        assert_eq!(ended.err().unwrap().blame, Blame::Chance);
    }
}
