//! A heartbeat is how slow work shows that it is getting on, and learns that nobody waits for it
//! any more.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use tokio_util::sync::{CancellationToken, DropGuard};

#[derive(Clone, Default)]
pub struct Heartbeat {
    beats: Arc<AtomicU64>,
    abandoned: CancellationToken,
}

/// Nobody waits for the work, so it should end.
pub struct Abandoned;

impl Heartbeat {
    /// Counts one step of the work.
    pub fn beat(&self) -> Result<(), Abandoned> {
        self.beats.fetch_add(1, Relaxed);
        if self.is_abandoned() {
            Err(Abandoned)
        } else {
            Ok(())
        }
    }

    /// How many steps there have been.
    pub fn beats(&self) -> u64 {
        self.beats.load(Relaxed)
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.is_cancelled()
    }

    /// The work is abandoned when the guard is dropped.
    pub fn guard(&self) -> DropGuard {
        self.abandoned.clone().drop_guard()
    }
}
