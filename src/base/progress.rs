//! Progress is what a running call is doing now. The call writes it; whoever waits reads it when
//! they like.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    activity: Option<&'static str>,
    stage: Option<String>,
    count: Option<Count>,
    /// When counting began, and how much was finished already, as by an earlier run.
    start: Option<(Instant, u64)>,
    seconds_each: Option<f64>,
    wait: Option<String>,
    following: Option<Progress>,
}

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub completed: u64,
    pub total: u64,
    pub unit: &'static str,
}

impl Progress {
    /// Such as "queued".
    pub fn set_activity(&self, activity: &'static str) {
        self.0.lock().activity = Some(activity);
    }

    /// Such as "model 2 of 3".
    pub fn set_stage(&self, stage: String) {
        self.0.lock().stage = Some(stage);
    }

    pub fn set_count(&self, count: Count) {
        let mut state = self.0.lock();
        let (since, first) = *state.start.get_or_insert((Instant::now(), count.completed));
        if count.completed > first {
            state.seconds_each =
                Some(since.elapsed().as_secs_f64() / (count.completed - first) as f64);
        }
        state.count = Some(count);
    }

    /// Says why the work is standing still, or with None that it goes on.
    pub fn set_wait(&self, reason: Option<String>) {
        self.0.lock().wait = reason;
    }

    /// From now on, reports what `job` reports.
    pub fn follow(&self, job: &Self) {
        self.0.lock().following = Some(job.clone());
    }

    pub fn count(&self) -> Option<Count> {
        self.read(|state| state.count)
    }

    pub fn wait(&self) -> Option<String> {
        self.read(|state| state.wait.clone())
    }

    /// At the pace so far. None until something has finished.
    pub fn time_left(&self) -> Option<Duration> {
        self.read(|state| {
            let Count {
                completed, total, ..
            } = state.count?;
            Duration::try_from_secs_f64(
                state.seconds_each? * total.saturating_sub(completed) as f64,
            )
            .ok()
        })
    }

    pub fn message(&self) -> String {
        self.read(|state| {
            let activity = state.activity.unwrap_or("working");
            let wait = state
                .wait
                .as_ref()
                .map(|reason| format!(", {reason}"))
                .unwrap_or_default();
            match (&state.stage, state.count) {
                (
                    _,
                    Some(Count {
                        completed,
                        total,
                        unit,
                    }),
                ) => format!("{completed} of {total} {unit}{wait}"),
                (Some(stage), None) => format!("{stage}, {activity}"),
                (None, None) => activity.to_owned(),
            }
        })
    }

    fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        let state = self.0.lock();
        match &state.following {
            Some(job) => read(&job.0.lock()),
            None => read(&state),
        }
    }
}
