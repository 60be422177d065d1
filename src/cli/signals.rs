//! The first SIGTERM or SIGINT asks for an orderly stop. The second ends the process at once.

use std::{io, process};

use tokio_util::sync::CancellationToken;

const SIGINT: i32 = 2;
const SIGTERM: i32 = 15;

#[cfg(unix)]
static WORKER: std::sync::OnceLock<rustix::process::Pid> = std::sync::OnceLock::new();

/// A token that the first signal cancels.
pub fn listen() -> io::Result<CancellationToken> {
    let mut signals = Signals::new()?;
    let stop = CancellationToken::new();
    let asked = stop.clone();
    tokio::spawn(async move {
        let first = signals.next().await;
        asked.cancel();
        let mut second = signals.next().await;
        // Claude Code follows its SIGINT with a SIGTERM at once. That is one request to stop, and
        // not impatience.
        if (first, second) == (SIGINT, SIGTERM) {
            second = signals.next().await;
        }
        #[cfg(unix)]
        if let Some(worker) = WORKER.get() {
            let _ = rustix::process::kill_process(*worker, rustix::process::Signal::KILL);
        }
        process::exit(128 + second);
    });
    Ok(stop)
}

/// The second signal is to end this child process too.
#[cfg(unix)]
pub fn also_kill(id: u32) {
    if let Some(worker) = i32::try_from(id)
        .ok()
        .and_then(rustix::process::Pid::from_raw)
    {
        WORKER.get_or_init(|| worker);
    }
}

#[cfg(unix)]
struct Signals {
    interrupt: tokio::signal::unix::Signal,
    terminate: tokio::signal::unix::Signal,
}

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
        })
    }

    /// The next signal's number.
    async fn next(&mut self) -> i32 {
        tokio::select! {
            _ = self.interrupt.recv() => SIGINT,
            _ = self.terminate.recv() => SIGTERM,
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) -> i32 {
        self.0.recv().await;
        SIGINT
    }
}
