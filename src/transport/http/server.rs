//! The listener. `axum::serve` has no timeouts and no bound on connections, so this drives hyper
//! itself.

use std::{net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use axum::{Router, routing::get};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    select,
    sync::Semaphore,
    time::sleep,
};
use tokio_io_timeout::TimeoutStream;
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use super::{HttpOptions, router};
use crate::{
    base::{limits, setup_error::SetupError},
    tools::{Caller, Toolbox},
};

/// A bridge that is listening. Dropping it stops it as [`Server::close`] does, without the wait.
#[derive(Debug)]
#[must_use = "dropping a server stops it"]
pub struct Server {
    url: String,
    closing: DropGuard,
    tasks: TaskTracker,
}

impl Server {
    /// The MCP endpoint, such as `http://127.0.0.1:3000/mcp`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Stops listening, and waits until the calls that have arrived are answered.
    pub async fn close(self) {
        drop(self.closing);
        self.tasks.close();
        self.tasks.wait().await;
    }
}

pub fn listen(
    toolbox: Arc<Toolbox>,
    address: SocketAddr,
    options: &HttpOptions,
    closing: CancellationToken,
) -> Result<Server, SetupError> {
    if !address.ip().is_loopback() && !options.has_token() {
        return Err(SetupError::needs_token("Listening beyond loopback"));
    }
    let endpoint = router(toolbox, Caller::REMOTE, closing.clone(), options)?;
    let app = Router::new()
        .nest("/mcp", endpoint)
        .route("/healthz", get(async || "ok\n"));
    let bound = bind(address).and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) =
        bound.map_err(|error| SetupError::new(format!("Cannot listen on {address}: {error}.")))?;
    let tasks = TaskTracker::new();
    tasks.spawn(closing.clone().run_until_cancelled_owned(accept(
        listener,
        app,
        closing.clone(),
        tasks.clone(),
    )));
    Ok(Server {
        url: format!("http://{address}/mcp"),
        closing: closing.drop_guard(),
        tasks,
    })
}

/// The default backlog of 128 would drop part of a burst of clients.
fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(limits::HTTP_CONNECTIONS as u32)
}

async fn accept(
    listener: TcpListener,
    app: Router,
    closing: CancellationToken,
    tasks: TaskTracker,
) {
    let places = Arc::new(Semaphore::new(limits::HTTP_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => {
                let connection = converse(stream, app.clone(), closing.clone());
                tasks.spawn(async move {
                    connection.await;
                    drop(place);
                });
            }
            // Most likely there are no file descriptors left, until a connection ends.
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn converse(stream: TcpStream, app: Router, closing: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(limits::HTTP_SILENCE));
    let mut builder = http1::Builder::new();
    // The header timeout also ends a connection that idles between requests.
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(limits::HTTP_SILENCE);
    builder
        .max_header_size(limits::HTTP_HEADER_BYTES)
        .max_buf_size(limits::HTTP_HEADER_BYTES);
    // Queued, not copied, so that a reply counts as buffered until it is written.
    builder.writev(true);
    let mut connection = pin!(builder.serve_connection(
        TokioIo::new(Box::pin(stream)),
        TowerToHyperService::new(app)
    ));
    select! {
        _ = &mut connection => return,
        () = closing.cancelled() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}
