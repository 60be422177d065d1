//! The lowest layer of a turn. It sends a job's requests, and waits out an engine that is busy or
//! restarting.

use std::{cell::Cell, time::Duration};

use tokio::{
    sync::RwLock,
    time::{Instant, sleep_until},
};

use crate::{
    api::{chat, models::MODELS_PATH},
    base::progress::Progress,
    contract::error::{Error, ErrorKind, Result},
    engine::refusal,
    pico::{Body, Lanes, Pico, Reply, Request},
};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// If a running engine drops the same request this often, the request is at fault and not the
/// engine.
const DROPS: u32 = 6;

pub struct Sender<'a> {
    pico: &'a Pico,
    progress: &'a Progress,
    lanes: Lanes,
    patience: Duration,
    /// A server that has never answered is not restarting, so it is not waited for.
    has_answered: Cell<bool>,
    /// While one request waits, so do the job's others.
    not_before: Cell<Instant>,
    /// Requests that run side by side have filled a context that they share, so the rest go one at
    /// a time.
    goes_alone: Cell<bool>,
    /// Held by each request that is under way, and by no other if it goes alone.
    under_way: RwLock<()>,
    /// The chat requests that were sent.
    pub requests: Cell<u64>,
}

impl<'a> Sender<'a> {
    pub fn new(
        pico: &'a Pico,
        progress: &'a Progress,
        width: usize,
        patience: Duration,
        has_answered: bool,
    ) -> Self {
        Self {
            pico,
            progress,
            lanes: Lanes::new(width),
            patience,
            has_answered: Cell::new(has_answered),
            not_before: Cell::new(Instant::now()),
            goes_alone: Cell::new(width == 1),
            under_way: RwLock::new(()),
            requests: Cell::new(0),
        }
    }

    /// The reply may be an error, but not one that passes. A request that timed out is never sent
    /// again, because the engine may still be working on it.
    pub async fn send(&self, path: &'static str, body: &Body) -> Result<Reply> {
        let mut pause = FIRST_PAUSE;
        let mut deadline = None;
        let mut drops = 0;
        loop {
            let (asked_for, error) = match self.send_with_room(path, body).await {
                Ok(reply) if refusal::is_busy(reply.status) => {
                    (reply.retry_after, reply.into_error())
                }
                Err(error)
                    if error.kind() == Some(ErrorKind::ConnectionFailed)
                        && self.has_answered.get() =>
                {
                    drops += u32::from(
                        !error.ends_job
                            && self.pico.look_up(Request::get(MODELS_PATH)).await.is_ok(),
                    );
                    if drops == DROPS {
                        self.progress.set_wait(None);
                        return Err(error);
                    }
                    (None, error)
                }
                outcome => {
                    self.progress.set_wait(None);
                    return outcome;
                }
            };
            let left = deadline
                .get_or_insert(Instant::now() + self.patience)
                .saturating_duration_since(Instant::now());
            if left.is_zero() || asked_for.is_some_and(|wait| wait > left) {
                return Err(self.give_up(error));
            }
            let wait = asked_for.unwrap_or_default().max(pause.min(left));
            self.not_before
                .set(self.not_before.get().max(Instant::now() + wait));
            let cause = error.failure.name();
            let seconds = left.as_secs_f32().ceil();
            self.progress.set_wait(Some(format!(
                "waiting for the engine after {cause}, for up to {seconds} s more"
            )));
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn send_with_room(&self, path: &'static str, body: &Body) -> Result<Reply> {
        if !self.goes_alone.get() {
            let _beside_others = self.under_way.read().await;
            match self.send_once(path, body).await {
                Ok(reply) if refusal::says_context_is_full(&reply) => self.goes_alone.set(true),
                outcome => return outcome,
            }
        }
        let _alone = self.under_way.write().await;
        self.send_once(path, body).await
    }

    /// Waits, unless the bridge shuts down first.
    pub async fn pause_until(&self, time: Instant) -> Result<()> {
        self.pico.queue.unless_closed(sleep_until(time)).await
    }

    /// Waits for the job's turn, and does not try again.
    pub async fn send_once(&self, path: &'static str, body: &Body) -> Result<Reply> {
        while self.not_before.get() > Instant::now() {
            self.pause_until(self.not_before.get()).await?;
        }
        let mut sent = self
            .pico
            .start(Request::post(path, body), Some(&self.lanes), self.progress)
            .await?;
        self.requests
            .set(self.requests.get() + u64::from(path == chat::PATH));
        sent.outcome()
            .await
            .inspect(|_| self.has_answered.set(true))
    }

    fn give_up(&self, error: Error) -> Error {
        self.progress.set_wait(None);
        let hint = format!(
            "The engine was not ready within {} s (PICO_RETRY_SECONDS). Repeat the call when it is; finished work is kept.",
            self.patience.as_secs()
        );
        error.with_hint(hint).ending_job()
    }
}
