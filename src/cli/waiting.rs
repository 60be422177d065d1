//! Waiting for a tool at a terminal: a progress bar, and an orderly stop on Ctrl-C.

use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use tokio::{select, time::sleep};
use tokio_util::sync::CancellationToken;

use super::log;
use crate::{base::progress::Progress, tools::Toolbox};

/// Runs `work` to its end. After `stop`, that comes as soon as the requests already sent are
/// answered.
pub async fn for_work<T>(
    work: impl Future<Output = T>,
    toolbox: &Toolbox,
    progress: &Progress,
    stop: &CancellationToken,
) -> T {
    // It is drawn on standard error if that is a terminal, and cleared when it is dropped.
    let bar = ProgressBar::new_spinner();
    let stopped = async {
        stop.cancelled().await;
        bar.suspend(|| {
            log("Waiting for what the model is working on. Interrupt again to quit now.")
        });
        toolbox.shut_down(async {}).await;
        std::future::pending().await
    };
    select! {
        result = work => result,
        never = stopped => never,
        never = draw(&bar, progress) => never,
    }
}

async fn draw<Never>(bar: &ProgressBar, progress: &Progress) -> Never {
    loop {
        sleep(Duration::from_millis(200)).await;
        if let Some(count) = progress.count()
            && let Ok(style) = ProgressStyle::with_template("{bar:24} {elapsed}, {wide_msg}")
        {
            bar.set_style(style);
            bar.set_length(count.total);
            bar.set_position(count.completed);
        }
        let left = progress
            .time_left()
            .map(|left| format!(", about {} left", HumanDuration(left)))
            .unwrap_or_default();
        bar.set_message(progress.message() + &left);
        bar.tick();
    }
}
