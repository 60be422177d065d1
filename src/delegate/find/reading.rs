//! Reads the files on the job's thread while a second thread ranks them. They are ranked in the order that they are read.

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, sync_channel},
    },
    thread,
};

use crate::{
    contract::error::{Error, Result},
    delegate::{
        Task,
        survey::{Survey, Trouble, Vision, Visited},
    },
    documents::{Fault, Options, Segment},
    search::{Counter, Query, Ranking, passages},
    workspace::Selection,
};

/// How many files, and how many segments of each, may wait to be ranked.
const READ_AHEAD: usize = 4;

pub fn read_and_rank(
    task: &Task,
    selection: Selection,
    options: Options,
    query: &Query,
    ranking: &mut Ranking,
) -> Result<Survey> {
    let (files, waiting) = sync_channel::<(Arc<str>, Receiver<Result<Segment, Fault>>)>(READ_AHEAD);
    let rank = move || {
        let mut counter = Counter::new(query);
        for (name, segments) in waiting {
            passages::offer_all(&name, segments.into_iter(), &mut counter, ranking);
        }
    };
    // The ranking ends when this closure drops `files`.
    thread::scope(move |scope| {
        thread::Builder::new().spawn_scoped(scope, rank).map_err(|_| Error::internal())?;
        let lost = || Trouble::Fatal(Error::internal());
        Survey::take(task, selection, options, Vision::Off("pico_find ranks only text"), |_, input, segments| {
            let (sender, receiver) = sync_channel(READ_AHEAD);
            files.send((input.name.clone(), receiver)).map_err(|_| lost())?;
            for segment in segments {
                let fault = segment.as_ref().err().cloned();
                sender.send(segment).map_err(|_| lost())?;
                fault.map_or(Ok(()), Err)?;
            }
            Ok(Visited { tokens: 0, is_enough: false })
        })
    })
}
