//! Progress is what a running call is doing now. The call writes it; whoever waits reads it when they like.

use std::sync::Arc;

use parking_lot::Mutex;

#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    activity: Option<&'static str>,
    stage: Option<String>,
    count: Option<Count>,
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
        self.0.lock().count = Some(count);
    }

    /// From now on, reports what `job` reports.
    pub fn follow(&self, job: &Self) {
        self.0.lock().following = Some(job.clone());
    }

    pub fn count(&self) -> Option<Count> {
        let state = self.0.lock();
        state.following.as_ref().map_or(state.count, Self::count)
    }

    pub fn message(&self) -> String {
        let state = self.0.lock();
        if let Some(job) = &state.following {
            return job.message();
        }
        let activity = state.activity.unwrap_or("working");
        match (&state.stage, state.count) {
            (_, Some(Count { completed, total, unit })) => format!("{completed} of {total} {unit}"),
            (Some(stage), None) => format!("{stage}, {activity}"),
            (None, None) => activity.to_owned(),
        }
    }
}
