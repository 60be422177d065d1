//! Reads the files on the job's thread while a second thread ranks them. They are ranked in the
//! order that they are read.

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, sync_channel},
    },
    thread,
};

use super::{
    input::survey::{Survey, Vision, VisitError, Visited},
    task::Task,
};
use crate::{
    contract::error::{Error, Result},
    documents::Shape,
    search::{Query, Ranked, Ranking},
    text::{Fault, Segment},
    workspace::Selection,
};

/// How many files, and how many segments of each, may wait to be ranked.
const READ_AHEAD: usize = 4;

/// Text that `is_for_evidence` holds only what a person sees.
pub fn read_and_rank(
    task: &Task,
    selection: Selection,
    query: &Query,
    read_tokens: usize,
    is_for_evidence: bool,
) -> Result<(Survey, Ranked)> {
    let opener = task.opener(Shape::Text)?;
    let (files, waiting) = sync_channel::<(Arc<str>, Receiver<Result<Segment, Fault>>)>(READ_AHEAD);
    let rank = move || {
        let mut ranking = Ranking::new(query, read_tokens);
        for (name, segments) in waiting {
            // The survey sees the same fault, and reports the file as skipped.
            let _ = ranking.add_file(&name, segments.into_iter(), false);
        }
        ranking.finish()
    };
    thread::scope(move |scope| {
        let ranker = thread::Builder::new()
            .spawn_scoped(scope, rank)
            .map_err(|_| Error::internal())?;
        let lost = || VisitError::Fatal(Error::internal());
        let survey = Survey::take(
            &opener,
            selection,
            Vision::Off("only text is searched"),
            |_, input, segments| {
                let (sender, receiver) = sync_channel(READ_AHEAD);
                files
                    .send((input.name.clone(), receiver))
                    .map_err(|_| lost())?;
                for segment in if is_for_evidence {
                    input.shown(segments)
                } else {
                    segments
                } {
                    let fault = segment.as_ref().err().cloned();
                    sender.send(segment).map_err(|_| lost())?;
                    fault.map_or(Ok(()), Err)?;
                }
                Ok(Visited {
                    tokens: 0,
                    is_enough: false,
                })
            },
        );
        // This ends the ranking.
        drop(files);
        Ok((survey?, ranker.join().map_err(|_| Error::internal())?))
    })
}
