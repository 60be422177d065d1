//! How fast each model has been since the bridge started, so that a dry run can tell the time.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;

/// Writing a token takes about as long as reading this many.
const WRITING: f64 = 15.0;

/// By the model's name, which is None for the server's default.
#[derive(Default)]
pub struct Speeds(Mutex<HashMap<Option<String>, Sums>>);

#[derive(Default)]
struct Sums {
    requests: f64,
    tokens_read: f64,
    tokens_written: f64,
    seconds: f64,
}

impl Speeds {
    /// Adds one finished request.
    pub fn record(
        &self,
        model: Option<&str>,
        tokens_read: usize,
        tokens_written: usize,
        time: Duration,
    ) {
        let mut models = self.0.lock();
        let sums = models.entry(model.map(str::to_owned)).or_default();
        sums.requests += 1.0;
        sums.tokens_read += tokens_read as f64;
        sums.tokens_written += tokens_written as f64;
        sums.seconds += time.as_secs_f64();
    }

    /// If the answers are as long as they have been. None if the model has not answered yet.
    pub fn seconds_for(&self, model: Option<&str>, requests: u64, tokens: u64) -> Option<f64> {
        let models = self.0.lock();
        let sums = models.get(&model.map(str::to_owned))?;
        let work = tokens as f64 + WRITING * requests as f64 * sums.tokens_written / sums.requests;
        Some(sums.seconds * work / (sums.tokens_read + WRITING * sums.tokens_written).max(1.0))
    }
}
