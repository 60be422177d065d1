//! On stdio, calls are served by a second process, the worker.
//!
//! A host that exits sends SIGKILL to the process that it started, which would close a request in
//! mid-generation. It does not signal a child, so the worker can see its requests through. The
//! first process answers alone until the first call, then hands its standard streams over, and from
//! there on only passes on signals and the exit status.

use std::{
    env,
    fs::File,
    io,
    os::{
        fd::{AsFd, OwnedFd},
        unix::{net, process::ExitStatusExt},
    },
    process::{ExitCode, Stdio},
    sync::Arc,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::UnixStream,
    process::Command,
    select,
};
use tokio_util::sync::CancellationToken;

use super::signals;
use crate::{
    mcp::LEGACY_REVISIONS,
    tools::Toolbox,
    transport::stdio::{self, Position},
};

/// Marks the worker. Its value is the revision that the client agreed on.
const VARIABLE: &str = "PICO_BRIDGE_WORKER";
/// After the unread input, the only thing that the first process writes. It asks for an orderly
/// stop.
const STOP: u8 = b'.';

pub fn is_this_process() -> bool {
    env::var_os(VARIABLE).is_some()
}

/// Starts the worker and waits for it. None if it cannot be started, as when the binary has been
/// removed.
pub async fn hand_over(position: &Position, stop: &CancellationToken) -> Option<ExitCode> {
    // The worker's standard error is the line between the two, so it holds none of the host's but
    // input and output.
    let (ours, theirs) = net::UnixStream::pair().ok()?;
    let (mut from_worker, mut to_worker) = asynchronous(ours).ok()?.into_split();
    let mut worker = Command::new(env::current_exe().ok()?)
        .args(env::args_os().skip(1))
        .env(VARIABLE, position.revision.unwrap_or("none"))
        .stderr(Stdio::from(OwnedFd::from(theirs)))
        // A Ctrl-C at a terminal must reach only this process, or the worker would count it twice.
        .process_group(0)
        .spawn()
        .ok()?;
    if let Some(id) = worker.id() {
        signals::also_kill(id);
    }
    let instruct = async {
        to_worker.write_u64(position.unread.len() as u64).await?;
        to_worker.write_all(&position.unread).await?;
        stop.cancelled().await;
        to_worker.write_u8(STOP).await?;
        std::future::pending::<io::Result<()>>().await
    };
    let mut log = tokio::io::stderr();
    let relay = async {
        let _ = tokio::io::copy(&mut from_worker, &mut log).await;
    };
    select! {
        () = relay => {}
        _ = instruct => {}
    }
    let status = worker.wait().await.ok();
    let code =
        status.and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal)));
    Some(code.map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}

/// The worker's side.
pub async fn serve(toolbox: Arc<Toolbox>, stop: CancellationToken) -> io::Result<()> {
    let mut first_process = asynchronous(io::stderr().as_fd().try_clone_to_owned()?.into())?;
    let mut unread = vec![0; first_process.read_u64().await? as usize];
    first_process.read_exact(&mut unread).await?;
    let revision = LEGACY_REVISIONS
        .into_iter()
        .find(|revision| env::var(VARIABLE).is_ok_and(|agreed| agreed == *revision));
    let orphaned = async {
        while first_process.read_u8().await.is_ok() {
            stop.cancel();
        }
    };
    select! {
        _ = stdio::serve(toolbox.clone(), stop.clone(), Position { revision, unread }, false) => return Ok(()),
        () = orphaned => {}
    }
    // Killed with no warning, the bridge may be started again at once, and that one needs the jobs'
    // locks.
    if !stop.is_cancelled() {
        toolbox.cancel_jobs();
    }
    // The host waits until its pipes close.
    let nowhere = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&nowhere).and(rustix::stdio::dup2_stdout(&nowhere))?;
    toolbox.shut_down(async {}).await;
    Ok(())
}

fn asynchronous(socket: net::UnixStream) -> io::Result<UnixStream> {
    socket.set_nonblocking(true)?;
    UnixStream::from_std(socket)
}
