//! The first SIGTERM or SIGINT asks for an orderly stop. The second ends the process at once.

use std::{io, process};

use tokio_util::sync::CancellationToken;

/// A token that the first signal cancels.
pub fn listen() -> io::Result<CancellationToken> {
    let (mut signals, stop) = (Signals::new()?, CancellationToken::new());
    let first = stop.clone();
    tokio::spawn(async move {
        signals.next().await;
        first.cancel();
        process::exit(128 + signals.next().await);
    });
    Ok(stop)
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
        Ok(Self { interrupt: signal(SignalKind::interrupt())?, terminate: signal(SignalKind::terminate())? })
    }

    /// The next signal's number.
    async fn next(&mut self) -> i32 {
        tokio::select! {
            _ = self.interrupt.recv() => 2,
            _ = self.terminate.recv() => 15,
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
        2
    }
}
