//! An idle Mac sleeps in the middle of a long job, unless a process asks it not to.

use std::{
    future::pending,
    process::{self, Child, Command, Stdio},
    time::Duration,
};

/// A shorter job is not worth a process.
const DELAY: Duration = Duration::from_secs(20);

/// Keeps a Mac awake until it is dropped. It never returns.
pub async fn keep() {
    if cfg!(target_os = "macos") {
        tokio::time::sleep(DELAY).await;
        let _awake = Awake::start(Command::new("/usr/bin/caffeinate"));
        pending::<()>().await;
    }
    pending().await
}

struct Awake(Child);

impl Awake {
    /// With `-w` it ends by itself if the bridge is killed.
    fn start(mut caffeinate: Command) -> Option<Self> {
        caffeinate.args(["-i", "-w", &process::id().to_string()]);
        caffeinate
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok()
            .map(Self)
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[cfg(all(test, unix))]
mod tests {
    use rustix::process::{Pid, test_kill_process};

    use super::*;

    #[test]
    fn the_process_lasts_as_long_as_the_job() {
        let mut stand_in = Command::new("sh");
        stand_in.args(["-c", "exec sleep 600"]);
        let awake = Awake::start(stand_in).unwrap();
        let id = Pid::from_child(&awake.0);
        assert!(test_kill_process(id).is_ok());
        drop(awake);
        assert!(test_kill_process(id).is_err());
    }
}
