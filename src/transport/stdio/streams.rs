//! Standard input and output as async streams.
//! Tokio's own go through a thread for every read and write, so a host's pipes are polled directly.

use futures_util::{FutureExt, future::BoxFuture};
use tokio::io::{AsyncRead, AsyncWrite};

pub struct Streams {
    pub input: Box<dyn AsyncRead + Send + Unpin>,
    pub output: Box<dyn AsyncWrite + Send + Unpin>,
    /// Ends when the client closes stdout, where that can be seen without writing.
    pub output_closed: BoxFuture<'static, ()>,
    /// Whether stdin is a pipe or a socket.
    pub is_piped: bool,
    #[cfg(unix)]
    _polled: Vec<unix::Polled>,
}

pub fn open() -> Streams {
    let streams = Streams {
        input: Box::new(tokio::io::stdin()),
        output: Box::new(tokio::io::stdout()),
        output_closed: std::future::pending().boxed(),
        is_piped: false,
        #[cfg(unix)]
        _polled: Vec::new(),
    };
    #[cfg(unix)]
    let streams = unix::poll_pipes(streams);
    streams
}

#[cfg(unix)]
mod unix {
    use std::{
        fs::File,
        io,
        os::{
            fd::{AsFd, OwnedFd},
            unix::{fs::FileTypeExt, net::UnixStream},
        },
    };

    use futures_util::FutureExt;
    use tokio::{io::Interest, net::unix::pipe};

    use super::Streams;

    /// A pipe or socket in non-blocking mode. Other processes may share it, so the mode is put back
    /// on drop.
    pub struct Polled(UnixStream);

    impl Polled {
        /// None for a terminal or a file. `UnixStream` only lends its `set_nonblocking`, which
        /// suits a pipe too.
        fn new(stream: &impl AsFd) -> Option<Self> {
            let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
            let kind = file.metadata().ok()?.file_type();
            let stream = UnixStream::from(OwnedFd::from(file));
            ((kind.is_fifo() || kind.is_socket()) && stream.set_nonblocking(true).is_ok())
                .then(|| Self(stream))
        }

        fn register<T>(&self, with: impl FnOnce(OwnedFd) -> io::Result<T>) -> Option<T> {
            with(self.0.as_fd().try_clone_to_owned().ok()?).ok()
        }
    }

    impl Drop for Polled {
        fn drop(&mut self) {
            let _ = self.0.set_nonblocking(false);
        }
    }

    pub fn poll_pipes(mut streams: Streams) -> Streams {
        if let Some(stdin) = Polled::new(&io::stdin())
            && let Some(input) = stdin.register(pipe::Receiver::from_owned_fd_unchecked)
        {
            streams.input = Box::new(input);
            streams.is_piped = true;
            streams._polled.push(stdin);
        }
        if let Some(stdout) = Polled::new(&io::stdout())
            && let Some(output) = stdout.register(pipe::Sender::from_owned_fd_unchecked)
            && let Some(watched) = stdout.register(pipe::Sender::from_owned_fd_unchecked)
        {
            streams.output = Box::new(output);
            streams.output_closed = closed(watched).boxed();
            streams._polled.push(stdout);
        }
        streams
    }

    async fn closed(stdout: pipe::Sender) {
        while stdout
            .ready(Interest::WRITABLE)
            .await
            .is_ok_and(|ready| !ready.is_write_closed())
        {
            // Forgets this event, to wait for the next.
            let _ = stdout.try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
        }
    }
}
