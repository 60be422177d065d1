//! The reader's process. One thread takes orders, one carries them out, and the first one watches
//! their memory.
//!
//! macOS does not enforce a limit on a process's address space, so the watcher asks how much is in
//! use.

use std::{
    env,
    io::{self, BufWriter, Stdout, Write},
    panic::{self, AssertUnwindSafe},
    process,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::Duration,
};

use parking_lot::Mutex;

use super::{
    HAS_CHILD, Order, Report, failed,
    process::{VARIABLE, read_message, write_message},
};
use crate::{
    base::{heartbeat::Heartbeat, limits},
    readers,
    text::Fault,
};

const WATCH_INTERVAL: Duration = Duration::from_millis(10);
const WATCHES_A_BEAT: u32 = 100;
/// A child that has grown past this exits, and so gives the memory back while the model works.
const KEPT_BYTES: usize = 64 << 20;

struct Shared {
    output: Mutex<BufWriter<Stdout>>,
    heartbeat: Heartbeat,
    /// The size of the file that is being read. Zero between files.
    file_bytes: AtomicUsize,
}

/// Serves orders and exits, if this process was started as a reader. Otherwise it lets the bridge
/// start such processes.
pub fn serve_or_offer() {
    if env::var_os(VARIABLE).is_none() {
        HAS_CHILD.get_or_init(|| ());
        return;
    }
    let _ = serve();
    process::exit(1);
}

fn serve() -> io::Result<()> {
    // A core dump would hold the document's text.
    #[cfg(unix)]
    rustix::process::setrlimit(
        rustix::process::Resource::Core,
        rustix::process::Rlimit {
            current: Some(0),
            maximum: Some(0),
        },
    )?;
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout());
    write_message(&mut output, readers::versions().as_bytes())?;
    output.flush()?;
    let shared = Arc::new(Shared {
        output: Mutex::new(output),
        heartbeat: Heartbeat::default(),
        file_bytes: AtomicUsize::new(0),
    });

    let (sender, orders) = mpsc::channel();
    // The input ends when the bridge does, however that happens.
    thread::Builder::new().spawn(move || {
        while read_order().is_some_and(|order| sender.send(order).is_ok()) {}
        process::exit(0);
    })?;
    let worker = shared.clone();
    let watcher = thread::current();
    thread::Builder::new()
        .stack_size(limits::READER_STACK_BYTES)
        .spawn(move || {
            let mut kept = None;
            for ((order, is_kept), bytes) in orders {
                let bytes = match kept.take() {
                    Some(earlier) if is_kept => earlier,
                    _ => Arc::new(bytes),
                };
                kept = order.is_one_of_many().then(|| bytes.clone());
                worker.file_bytes.store(bytes.len().max(1), Relaxed);
                watcher.unpark();
                worker.carry_out(&order, bytes);
            }
        })?;
    shared.watch()
}

/// The flag says that the order is for the last file, and comes with no bytes.
fn read_order() -> Option<((Order, bool), Vec<u8>)> {
    let mut input = io::stdin().lock();
    Some((
        postcard::from_bytes(&read_message(&mut input).ok()?).ok()?,
        read_message(&mut input).ok()?,
    ))
}

fn memory_in_use() -> usize {
    memory_stats::memory_stats().map_or(0, |used| used.physical_mem)
}

impl Shared {
    fn carry_out(&self, order: &Order, bytes: Arc<Vec<u8>>) {
        let work = || {
            order.carry_out(&bytes, self.heartbeat.clone(), &mut |frame| {
                Ok(self.report(&Report::Frame(frame))?)
            })
        };
        let outcome = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(failed()));
        self.file_bytes.store(0, Relaxed);
        let _ = self.report(&Report::End {
            outcome,
            is_spent: memory_in_use() > KEPT_BYTES,
        });
    }

    /// Returns when the reader has taken too much.
    fn watch(&self) -> io::Result<()> {
        let mut beats = 0;
        loop {
            for _ in 0..WATCHES_A_BEAT {
                thread::sleep(WATCH_INTERVAL);
                match self.file_bytes.load(Relaxed) {
                    0 => thread::park(),
                    file_bytes if memory_in_use() > limits::READER_BYTES + 2 * file_bytes => {
                        let outcome = Err(Fault::too_large(
                            "the memory that reading it takes",
                            limits::READER_BYTES,
                        ));
                        return self.report(&Report::End {
                            outcome,
                            is_spent: true,
                        });
                    }
                    _ => {}
                }
            }
            if std::mem::replace(&mut beats, self.heartbeat.beats()) != beats {
                self.report(&Report::Beat)?;
            }
        }
    }

    fn report(&self, report: &Report) -> io::Result<()> {
        let message = postcard::to_stdvec(report).map_err(io::Error::other)?;
        let mut output = self.output.lock();
        write_message(&mut *output, &message)?;
        if matches!(report, Report::Frame(_)) {
            Ok(())
        } else {
            output.flush()
        }
    }
}
