//! A job is work that can outlast the call that started it.
//! Each runs on a thread of its own, so that its file access never delays the protocol.

mod awake;
mod pages;
mod report;

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
pub use report::{Outcome, Report};
use tokio::{
    runtime::Handle,
    select,
    sync::{Semaphore, oneshot},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use uuid::Uuid;

use crate::{
    base::{
        limits,
        progress::{Count, Progress},
    },
    contract::error::{Error, ErrorKind, Result},
};

/// A caller's schema is compiled and run on this stack.
const STACK_BYTES: usize = 16 << 20;

pub struct Jobs {
    by_id: Mutex<HashMap<String, Arc<Job>>>,
    threads: Arc<Semaphore>,
    unfinished: TaskTracker,
}

pub struct Job {
    pub id: String,
    pub tool: &'static str,
    pub control: Control,
    created: Instant,
    end: OnceLock<(Instant, Outcome)>,
    ended: CancellationToken,
    is_collected: AtomicBool,
}

/// What a job's work shares with those who wait for it.
pub struct Control {
    pub progress: Progress,
    /// The job is cancelled, and waits for nothing more.
    pub stop: CancellationToken,
    /// The job is cancelled or the bridge shuts down. It reads and starts nothing more, but may
    /// still take a reply.
    pub halt: CancellationToken,
    started: CancellationToken,
}

impl Default for Control {
    fn default() -> Self {
        let stop = CancellationToken::new();
        Self {
            progress: Progress::default(),
            halt: stop.child_token(),
            stop,
            started: CancellationToken::new(),
        }
    }
}

impl Control {
    /// For a loop that never waits. The error says `is_stop`.
    pub fn check_halt(&self) -> Result<()> {
        if self.halt.is_cancelled() {
            Err(Error::shutting_down())
        } else {
            Ok(())
        }
    }

    /// How far the job is. It is zero until the work reports.
    pub fn count(&self) -> Count {
        self.progress.count().unwrap_or_default()
    }

    /// The arguments have proved good, and the total is known.
    pub fn set_started(&self) {
        self.started.cancel();
    }

    /// Drops `work` as soon as the job is cancelled. The error then says `is_stop`.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        select! {
            biased;
            () = self.stop.cancelled() => Err(Error::shutting_down()),
            outcome = work => outcome,
        }
    }
}

impl Job {
    /// None while it runs.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.end.get().map(|(_, outcome)| outcome)
    }

    /// As `outcome`, for a caller who will now have seen it.
    pub fn collect(&self) -> Option<&Outcome> {
        self.outcome()
            .inspect(|_| self.is_collected.store(true, Relaxed))
    }

    /// Waits until its arguments have proved good, or it has ended.
    pub async fn started(&self) {
        self.control.started.cancelled().await;
    }

    /// Waits until it has an outcome.
    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }
}

impl Default for Jobs {
    fn default() -> Self {
        Self {
            by_id: Mutex::default(),
            threads: Arc::new(Semaphore::new(limits::active_jobs())),
            unfinished: TaskTracker::new(),
        }
    }
}

impl Jobs {
    /// Starts `work` on a thread of its own. It fails if too many jobs are unfinished.
    pub fn start(
        &self,
        tool: &'static str,
        work: impl AsyncFnOnce(&Control) -> Outcome + Send + 'static,
    ) -> Result<Arc<Job>> {
        if self.unfinished.len() >= limits::WAITING_CALLS {
            return Err(Error::new(
                ErrorKind::TooManyCalls,
                format!(
                    "The limit of {} unfinished jobs is reached.",
                    limits::WAITING_CALLS
                ),
            ));
        }
        let id = Uuid::new_v4().simple().to_string();
        let created = Instant::now();
        let job = Arc::new(Job {
            id,
            tool,
            control: Control::default(),
            created,
            end: OnceLock::new(),
            ended: CancellationToken::new(),
            is_collected: AtomicBool::new(false),
        });
        job.control.progress.set_activity("reading files");
        self.by_id.lock().insert(job.id.clone(), job.clone());
        self.unfinished
            .spawn(supervise(job.clone(), self.threads.clone(), work));
        Ok(job)
    }

    /// None also for a job that has expired.
    pub fn find(&self, id: &str) -> Option<Arc<Job>> {
        self.expire();
        self.by_id.lock().get(id).cloned()
    }

    /// Oldest first.
    pub fn list(&self) -> Vec<Arc<Job>> {
        self.expire();
        let mut jobs: Vec<_> = self.by_id.lock().values().cloned().collect();
        jobs.sort_by_key(|job| job.created);
        jobs
    }

    /// Drops a job whose id was never given out, so that nobody can ask for it.
    pub fn forget(&self, job: &Job) {
        self.by_id.lock().remove(&job.id);
    }

    /// Keeps only the latest of the ended jobs. One whose result nobody has seen yet outlasts the
    /// others.
    pub fn expire(&self) {
        let mut jobs = self.by_id.lock();
        for (is_collected, retention) in [(true, limits::JOB_RETENTION), (false, Duration::MAX)] {
            let end = |job: &Job| {
                job.end
                    .get()
                    .filter(|_| job.is_collected.load(Relaxed) == is_collected)
                    .map(|(end, _)| *end)
            };
            let mut ends: Vec<Instant> = jobs.values().filter_map(|job| end(job)).collect();
            ends.sort_unstable();
            let oldest_kept = ends
                .get(ends.len().saturating_sub(limits::KEPT_JOBS))
                .copied();
            jobs.retain(|_, job| {
                end(job).is_none_or(|end| Some(end) >= oldest_kept && end.elapsed() < retention)
            });
        }
    }

    /// It does not wait for their ends.
    #[cfg(unix)]
    pub fn cancel_all(&self) {
        for job in self.by_id.lock().values() {
            job.control.stop.cancel();
        }
    }

    /// Halts every job, and waits for their ends.
    pub async fn ended(&self) {
        for job in self.by_id.lock().values() {
            job.control.halt.cancel();
        }
        self.unfinished.close();
        self.unfinished.wait().await;
    }
}

/// Runs `work` on a new thread and records how it ended, a panic included.
async fn supervise(
    job: Arc<Job>,
    threads: Arc<Semaphore>,
    work: impl AsyncFnOnce(&Control) -> Outcome + Send + 'static,
) {
    // A job that is cancelled while it waits goes ahead without a permit, since it ends at once.
    let _permit = job
        .control
        .halt
        .run_until_cancelled(threads.acquire())
        .await;
    let (sender, receiver) = oneshot::channel();
    let runtime = Handle::current();
    let shared = job.clone();
    let run = move || sender.send(runtime.block_on(work(&shared.control))).is_ok();
    // If the thread cannot start, `sender` is dropped and the job fails below.
    let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
    let outcome = select! {
     outcome = receiver => outcome.ok(),
     () = awake::keep() => None,
    };
    let outcome = outcome.unwrap_or_else(|| Error::internal().into());
    job.end.get_or_init(|| (Instant::now(), outcome));
    job.control.started.cancel();
    job.ended.cancel();
}
