//! An ask's progress.

use std::cell::Cell;

use crate::{
    base::progress::Count,
    delegate::{
        answer::{Model, room_for_part},
        fit::Extent,
    },
    jobs::Control,
};

/// Counts the requests, and estimates how many remain from how much each has covered so far.
pub struct Progress<'a> {
    control: &'a Control,
    extent: Extent,
    completed: Cell<u64>,
    /// The parts of the material that have notes, and the estimate for their text.
    read: Cell<(usize, usize)>,
}

impl<'a> Progress<'a> {
    /// Reports the first estimate, and marks the job as started.
    pub fn start(control: &'a Control, model: &Model, extent: Extent) -> Self {
        let progress = Self {
            control,
            extent,
            completed: Cell::new(0),
            read: Cell::new((0, 0)),
        };
        progress.report(extent.requests(room_for_part(&model.budget).unwrap_or(usize::MAX)));
        control.set_started();
        progress
    }

    /// Counts a request that covered so many `tokens` of the material.
    pub fn advance(&self, tokens: usize) {
        let (parts, read) = self.read.get();
        let parts = parts + usize::from(tokens > 0);
        let read = read + tokens;
        self.read.set((parts, read));
        self.completed.set(self.completed.get() + 1);
        let parts_left = (self.extent.tokens.saturating_sub(read) * parts).div_ceil(read.max(1));
        self.report(self.completed.get() + parts_left as u64 + 1);
    }

    /// Counts the last request.
    pub fn finish(&self) {
        self.completed.set(self.completed.get() + 1);
        self.report(self.completed.get());
    }

    fn report(&self, total: u64) {
        self.control.progress.set_count(Count {
            completed: self.completed.get(),
            total,
            unit: "requests",
        });
    }
}
