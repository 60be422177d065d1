//! The one loop of every map: workers make a row for each item that has none, and consumers get all
//! the rows.

use std::time::Instant;

use futures_util::{StreamExt, stream::FuturesUnordered};

use super::{plan::Plan, streak::Streak, workers::Worker};
use crate::{
    base::progress::Count,
    contract::{error::Result, results::MapRow},
    delegate::{
        input::items::Cursor,
        rows::{Consumer, Origin, Row, Store},
    },
};

pub struct Run<'a> {
    plan: &'a Plan<'a>,
    workers: &'a [Box<dyn Worker + 'a>],
    pub store: Box<dyn Store>,
    pub consumers: Vec<Box<dyn Consumer + 'a>>,
    pub completed: u64,
}

impl<'a> Run<'a> {
    pub fn new(
        plan: &'a Plan<'a>,
        workers: &'a [Box<dyn Worker + 'a>],
        consumers: Vec<Box<dyn Consumer + 'a>>,
        store: Box<dyn Store>,
    ) -> Self {
        Self {
            plan,
            workers,
            store,
            consumers,
            completed: 0,
        }
    }

    /// Resumes the stored rows, makes the others, and has the consumers finish.
    pub async fn complete(&mut self) -> Result<()> {
        self.resume()?;
        self.report_progress();
        self.plan.task.control.set_started();
        for index in 0..self.workers.len() {
            self.run_worker(index).await?;
        }
        self.store.finish(&self.plan.items.list)?;
        for consumer in &mut self.consumers {
            consumer.finish(&mut *self.store)?;
        }
        Ok(())
    }

    /// The slot's stored row, unless it is to be done again.
    pub fn standing_row(&mut self, slot: usize, cursor: &mut Cursor) -> Result<Option<Row>> {
        let list = &self.plan.items.list;
        let Some(row) = self.store.row(list, slot)? else {
            return Ok(None);
        };
        let mut takers = self.workers.iter().filter(|worker| worker.takes(slot));
        if list.listed(slot).is_selected && !takers.all(|worker| worker.stands(slot, &row, cursor))
        {
            self.store.forget(slot, &row);
            return Ok(None);
        }
        Ok(Some(row))
    }

    /// A slot is for the last worker that takes it, so a later worker can spare an earlier one some
    /// items.
    pub fn worker_for(&self, slot: usize) -> Option<usize> {
        self.workers.iter().rposition(|worker| worker.takes(slot))
    }

    fn resume(&mut self) -> Result<()> {
        let list = &self.plan.items.list;
        let mut cursor = self.plan.items.cursor();
        for slot in 0..list.slots() {
            self.plan.task.control.check_halt()?;
            let Some(mut row) = self.standing_row(slot, &mut cursor)? else {
                continue;
            };
            let is_changed = self.amend(slot, &mut row.result, Origin::Resumed);
            if list.listed(slot).is_selected {
                self.feed(slot, &row.result, Origin::Resumed);
            }
            if is_changed {
                self.store.put(list, slot, row)?;
            }
        }
        Ok(())
    }

    async fn run_worker(&mut self, index: usize) -> Result<()> {
        let worker = &self.workers[index];
        let list = &self.plan.items.list;
        let own_slots = || {
            list.selected_slots()
                .filter(|slot| self.worker_for(*slot) == Some(index))
        };
        let has_resumed = own_slots().any(|slot| self.store.has_row(slot));
        let pending: Vec<usize> = own_slots()
            .filter(|slot| !self.store.has_row(*slot))
            .collect();
        let mut pending = pending.into_iter();

        let mut streak = Streak::new(has_resumed, self.plan.arguments.expected.is_some());
        let mut cursor = self.plan.items.cursor();
        let mut under_way = FuturesUnordered::new();
        // After this error nothing more is started. What was already sent still finishes, and its
        // rows are kept.
        let mut last_error = None;
        loop {
            // Rows that need no request never wait, so nothing else would notice a stop.
            last_error = last_error.or(self.plan.task.control.check_halt().err());
            while last_error.is_none()
                && under_way.len() < worker.model().map_or(1, |model| model.width)
                && let Some(slot) = pending.next()
            {
                let work = worker.start(slot, &mut cursor, &mut *self.store);
                under_way.push(async move { (slot, Instant::now(), async { work?.await }.await) });
            }
            let Some((slot, start, made)) = under_way.next().await else {
                return last_error.map_or(Ok(()), Err);
            };
            let mut row = match made {
                Ok(row) => {
                    streak.succeed();
                    row
                }
                Err(error) if error.ends_job => {
                    last_error.get_or_insert(error);
                    continue;
                }
                Err(error) => {
                    let verdict = streak
                        .fail(&error, self.store.has_failed_before(slot), worker.model())
                        .await;
                    last_error = last_error.or(verdict.err());
                    let mut row = Row::blank(list, slot);
                    row.result.error = Some(*error.told().failure);
                    row
                }
            };
            let origin = worker
                .model()
                .map_or(Origin::Reused, |_| Origin::Asked(start.elapsed()));
            self.amend(slot, &mut row.result, origin);
            self.feed(slot, &row.result, origin);
            self.store.put(list, slot, row)?;
            self.report_progress();
        }
    }

    fn amend(&self, slot: usize, row: &mut MapRow, origin: Origin) -> bool {
        self.consumers
            .iter()
            .filter(|consumer| consumer.amend(slot, row, origin))
            .count()
            > 0
    }

    fn feed(&mut self, slot: usize, row: &MapRow, origin: Origin) {
        for consumer in &mut self.consumers {
            consumer.add(slot, row, origin);
        }
        self.completed += 1;
    }

    fn report_progress(&self) {
        let count = Count {
            completed: self.completed,
            total: self.plan.total,
            unit: self.plan.items.cutter.unit(),
        };
        self.plan.task.control.progress.set_count(count);
    }
}
