//! An extract is all the segments of a converted document. A reader fills it on a thread of its own,
//! so that a parser which panics or hangs costs only that file.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use tokio_util::sync::CancellationToken;

use super::{Content, Convert, Fault, Options, Place, Segment};
use crate::base::limits;

/// Parsers recurse. Only the pages that are touched take memory.
pub const STACK_BYTES: usize = 256 << 20;

pub struct Extract {
    pub options: Options,
    pub segments: Vec<Segment>,
    /// About how many bytes of memory the segments take.
    pub weight: usize,
    /// How many mails or attachments enclose what is being read.
    pub depth: usize,
    pub pulse: Pulse,
    /// How many sections have had each title, and the title of the last.
    titles: (HashMap<Arc<str>, usize>, Option<Arc<str>>),
}

/// How a reader shows that it is getting on, and learns that nobody is waiting any more.
#[derive(Clone, Default)]
pub struct Pulse {
    beats: Arc<AtomicU64>,
    abandoned: CancellationToken,
}

impl Pulse {
    pub fn beat(&self) -> Result<(), Fault> {
        self.beats.fetch_add(1, Relaxed);
        if self.is_abandoned() { Err(Fault::unreadable("reading it was stopped")) } else { Ok(()) }
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.is_cancelled()
    }
}

impl Extract {
    /// An empty extract for a document inside this one.
    pub fn inner(&self) -> Result<Self, Fault> {
        if self.depth >= limits::ATTACHMENT_DEPTH {
            return Err(Fault::too_deep("an attachment", limits::ATTACHMENT_DEPTH));
        }
        Ok(Self {
            segments: Vec::new(),
            depth: self.depth + 1,
            pulse: self.pulse.clone(),
            titles: Default::default(),
            ..*self
        })
    }

    pub fn push(&mut self, place: Place, content: Content) -> Result<(), Fault> {
        self.add_weight(
            size_of::<Segment>()
                + match &content {
                    Content::Text(text) => text.len(),
                    Content::Record(record) => record.cells.iter().map(|cell| size_of::<String>() + cell.len()).sum(),
                    Content::Picture(_) | Content::Unread(_) => 0,
                },
        )?;
        self.push_weighed(place, content);
        Ok(())
    }

    /// As `push`, for content whose weight has been added. A section whose title was used before gets a number,
    /// so that a place names one spot.
    pub fn push_weighed(&mut self, mut place: Place, content: Content) {
        if let (Place::Section(title), (counts, last)) = (&mut place, &mut self.titles) {
            let count = counts.entry(title.clone()).or_default();
            *count += usize::from(last.replace(title.clone()).as_ref() != Some(title));
            if *count > 1 {
                *title = format!("{title} ({count})").into();
            }
        }
        self.segments.push(Segment { place, content });
    }

    /// Leaves out text that is blank, and ends any other with one line end.
    pub fn push_text(&mut self, place: Place, text: &str) -> Result<(), Fault> {
        match text.trim_start_matches(['\r', '\n']).trim_end() {
            "" => self.pulse.beat(),
            text => self.push(place, Content::Text(text.replace("\r\n", "\n") + "\n")),
        }
    }

    pub fn add_weight(&mut self, bytes: usize) -> Result<(), Fault> {
        self.weight += bytes;
        if self.weight > limits::EXTRACT_BYTES {
            return Err(Fault::too_large("its text", limits::EXTRACT_BYTES));
        }
        self.pulse.beat()
    }
}

pub fn convert_apart(
    convert: Convert,
    bytes: Arc<Vec<u8>>,
    options: Options,
    stop: &CancellationToken,
) -> Result<Extract, Fault> {
    run_apart(stop, move |pulse| {
        let mut extract =
            Extract { options, segments: Vec::new(), weight: 0, depth: 0, pulse, titles: Default::default() };
        convert(&bytes, &mut extract).map(|()| extract)
    })
}

/// Runs `work` on a new thread. It gives up if the work shows no progress for too long, or if the job is stopped.
pub fn run_apart<T: Send + 'static>(
    stop: &CancellationToken,
    work: impl FnOnce(Pulse) -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let pulse = Pulse::default();
    let (sender, receiver) = mpsc::channel();
    let shared = pulse.clone();
    let _abandon = pulse.abandoned.clone().drop_guard();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(work(shared))))?;
    let mut beats = 0;
    let mut last_change = Instant::now();
    while last_change.elapsed() < limits::READER_SILENCE && !stop.is_cancelled() {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Fault::unreadable("it is damaged, and its reader failed"));
            }
            Err(RecvTimeoutError::Timeout) if pulse.beats.load(Relaxed) == beats => {}
            Err(RecvTimeoutError::Timeout) => (beats, last_change) = (pulse.beats.load(Relaxed), Instant::now()),
        }
    }
    Err(Fault::unreadable(format!("its reader made no progress for {} s", limits::READER_SILENCE.as_secs())))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No file is known to make a reader panic, so this brings its own.
    #[test]
    fn a_panic_becomes_a_fault() {
        let fault = run_apart::<()>(&CancellationToken::new(), |_| panic!("a parser's bug")).unwrap_err();
        assert_eq!(fault.detail, "it is damaged, and its reader failed");
    }
}
