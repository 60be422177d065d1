//! The queue lets a fixed number of requests reach Pico at once, in arrival order.
//! A sent request and its permit belong to a task of their own, so a caller that leaves closes
//! nothing.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    select,
    sync::{OwnedSemaphorePermit, Semaphore, watch},
    task::JoinHandle,
    time::{Instant, sleep, timeout, timeout_at},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    base::limits,
    contract::error::{Error, ErrorKind, Result},
    settings::Connection,
};

pub struct Queue {
    permits: Arc<Semaphore>,
    capacity: usize,
    timeout: Duration,
    abort_on_cancel: bool,
    tasks: TaskTracker,
    /// The sent requests, oldest first.
    holders: Mutex<BTreeSet<(Instant, usize, String)>>,
    paused: watch::Sender<bool>,
    /// No more calls will arrive, so no wait may be endless.
    ending: CancellationToken,
    /// Nothing more is sent.
    closed: CancellationToken,
    /// The wait for sent requests is over.
    abandoned: CancellationToken,
}

/// The right to send one request.
pub struct Turn {
    _permit: OwnedSemaphorePermit,
    _lane: Option<OwnedSemaphorePermit>,
    deadline: Instant,
}

/// The places that one job may hold in the queue: no more than there are permits.
pub struct Lanes(Arc<Semaphore>);

impl Lanes {
    pub fn new(count: usize) -> Self {
        Self(Arc::new(Semaphore::new(count)))
    }
}

impl Queue {
    pub fn new(connection: &Connection) -> Self {
        let capacity = connection
            .max_concurrent_requests
            .min(Semaphore::MAX_PERMITS);
        Self {
            permits: Arc::new(Semaphore::new(capacity)),
            capacity,
            timeout: connection.timeout,
            abort_on_cancel: connection.abort_on_cancel,
            tasks: TaskTracker::new(),
            holders: Mutex::default(),
            paused: watch::Sender::new(false),
            ending: CancellationToken::new(),
            closed: CancellationToken::new(),
            abandoned: CancellationToken::new(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Waits for a turn. The timeout starts now.
    pub async fn wait(&self) -> Result<Turn> {
        let deadline = Instant::now() + self.timeout;
        match timeout_at(deadline, self.permit()).await {
            Ok(permit) if Instant::now() < deadline => Ok(Turn {
                _permit: permit?,
                _lane: None,
                deadline,
            }),
            _ => Err(self.never_sent(&format!(
                "It waited {} ms in the queue",
                self.timeout.as_millis()
            ))),
        }
    }

    /// Waits for a turn for as long as Pico is answering. The timeout starts with the turn.
    pub async fn wait_in_lane(&self, lanes: &Lanes) -> Result<Turn> {
        let turn = async {
            let lane = self
                .unless_closed(lanes.0.clone().acquire_owned())
                .await?
                .ok();
            Ok(Turn {
                _permit: self.permit().await?,
                _lane: lane,
                deadline: Instant::now() + self.timeout,
            })
        };
        select! {
            biased;
            turn = turn => turn,
            () = self.stuck() => Err(self.never_sent("Pico has stopped answering").ending_job()),
        }
    }

    /// Runs `exchange` to its end, whatever becomes of the caller.
    pub fn run<T, F>(self: &Arc<Self>, turn: Turn, description: String, exchange: F) -> Sent<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let deadline = turn.deadline;
        let holder = Holder::register(self.clone(), description.clone());
        let task = self.tasks.spawn(async move {
            let outcome = holder.queue.abandoned.run_until_cancelled(exchange).await;
            drop((holder, turn));
            outcome.unwrap_or_else(|| Err(Error::shutting_down()))
        });
        Sent {
            queue: self.clone(),
            task,
            deadline,
            description,
        }
    }

    /// Whether a request to `path` has been sent and not yet answered.
    pub fn is_holding(&self, path: &str) -> bool {
        self.holders
            .lock()
            .iter()
            .any(|(.., request)| request.starts_with(path))
    }

    /// While paused, nothing is sent. Replies would pile up behind a client that does not read
    /// them.
    pub fn set_paused(&self, paused: bool) {
        self.paused
            .send_if_modified(|current| std::mem::replace(current, paused) != paused);
    }

    /// Says that no more calls will arrive. Those that have arrived still run.
    pub fn expect_end(&self) {
        self.ending.cancel();
    }

    /// Fails the queued requests, waits a while for the sent ones and for `others`, then closes
    /// what is left.
    pub async fn shut_down(&self, others: impl Future) {
        self.closed.cancel();
        self.tasks.close();
        let finished = async { tokio::join!(others, self.tasks.wait()) };
        let _ = timeout(self.shutdown_wait(), finished).await;
        self.abandoned.cancel();
    }

    fn shutdown_wait(&self) -> Duration {
        self.timeout.max(limits::SHORTEST_SHUTDOWN_WAIT)
    }

    async fn permit(&self) -> Result<OwnedSemaphorePermit> {
        let permit = self
            .unless_closed(self.permits.clone().acquire_owned())
            .await?;
        if *self.paused.borrow() {
            self.unless_closed(async {
                self.paused
                    .subscribe()
                    .wait_for(|paused| !paused)
                    .await
                    .is_ok()
            })
            .await?;
        }
        permit.map_err(|_| Error::shutting_down())
    }

    /// Waits for `wait`, but fails as soon as the bridge shuts down.
    pub async fn unless_closed<T>(&self, wait: impl Future<Output = T>) -> Result<T> {
        select! {
            biased;
            () = self.closed.cancelled() => Err(Error::shutting_down()),
            outcome = wait => Ok(outcome),
        }
    }

    /// Ends when every permit is held by a request that is long past its timeout.
    async fn stuck(&self) {
        let long_past = self.timeout + self.shutdown_wait();
        loop {
            sleep(Duration::from_secs(1)).await;
            if self
                .holders
                .lock()
                .iter()
                .filter(|(since, ..)| since.elapsed() > long_past)
                .count()
                >= self.capacity
            {
                return;
            }
        }
    }

    fn never_sent(&self, why: &str) -> Error {
        let error = |more: &str| {
            Error::new(
                ErrorKind::Timeout,
                format!("{why}, and the request was never sent.{more}"),
            )
        };
        match self.holders.lock().first() {
            Some((since, _, holder)) => {
                let seconds = since.elapsed().as_secs_f32();
                error(&format!(" The request to {holder} has held the queue for {seconds:.1} s."))
                    .with_hint("A sent request keeps its place until Pico answers it. If Pico is stuck, restart it.")
            }
            None => error(""),
        }
    }
}

/// A sent request's entry in `Queue::holders`, removed however its task ends.
struct Holder {
    queue: Arc<Queue>,
    entry: (Instant, usize, String),
}

impl Holder {
    fn register(queue: Arc<Queue>, description: String) -> Self {
        let mut entry = (Instant::now(), 0, description);
        // Two requests can be sent within one tick of the clock.
        while !queue.holders.lock().insert(entry.clone()) {
            entry.1 += 1;
        }
        Self { queue, entry }
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        self.queue.holders.lock().remove(&self.entry);
    }
}

/// The caller's view of a sent request.
pub struct Sent<T> {
    queue: Arc<Queue>,
    task: JoinHandle<Result<T>>,
    deadline: Instant,
    description: String,
}

impl<T> Sent<T> {
    /// The reply, or a timeout as soon as the deadline passes.
    pub async fn outcome(&mut self) -> Result<T> {
        if let Ok(joined) = timeout_at(self.deadline, &mut self.task).await {
            return joined.unwrap_or_else(|_| Err(Error::internal()));
        }
        let fate = if self.queue.abort_on_cancel {
            self.task.abort();
            "was closed"
        } else {
            "keeps its place in the queue until Pico finishes it"
        };
        let request = &self.description;
        let limit = self.queue.timeout.as_millis();
        let message =
            format!("The request to {request} got no answer within {limit} ms, and {fate}.");
        Err(Error::new(ErrorKind::Timeout, message)
            .with_hint("Ask for fewer tokens, or raise PICO_TIMEOUT_MS."))
    }

    /// Waits until Pico has finished a request that timed out.
    pub async fn finish(mut self) {
        if self.task.is_finished() {
            return;
        }
        let queue = &self.queue;
        let out_of_time = async {
            queue.ending.cancelled().await;
            sleep(queue.shutdown_wait()).await;
            queue.closed.cancel();
            queue.abandoned.cancel();
        };
        select! {
            _ = &mut self.task => {}
            () = queue.closed.cancelled() => {}
            () = out_of_time => {}
        }
    }
}

impl<T> Drop for Sent<T> {
    fn drop(&mut self) {
        if self.queue.abort_on_cancel {
            self.task.abort();
        }
    }
}
