//! Surveys one file's tables. A second thread looks at the cells while the job's own reads on.

use std::{
    mem,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
};

use regex::Regex;

use super::{
    catalog::Source,
    records::{self, Found},
};
use crate::{
    contract::results::SkippedReason,
    delegate::input::survey::Input,
    text::{Fault, Record, Segments},
};

/// About how much memory the records of one batch take.
const BATCH_BYTES: usize = 1 << 16;

/// Each record with its sheet.
type Batch = Vec<(Option<Arc<str>>, Record)>;

/// A file's tables, and notes on what it has beside their records.
pub fn read_file(
    file: usize,
    input: &Input,
    segments: Segments,
    pattern: Option<&Regex>,
) -> Result<(Vec<Source>, Vec<String>), Fault> {
    let (mut unmatched, mut damaged, mut failed, mut unverified) = (0, 0, 0, 0);
    let path = &input.name;
    let sources = thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(4);
        let (giver, used) = mpsc::channel();
        let surveyor = thread::Builder::new()
            .spawn_scoped(scope, move || survey(file, path, batches, giver))?;
        let mut batch = Batch::new();
        let mut bytes = 0;
        for found in records::of(input, segments, pattern) {
            match found? {
                Found::Record(sheet, record) => {
                    bytes += size_of::<Record>() + record.row.weight();
                    batch.push((sheet, record));
                }
                Found::Unmatched => unmatched += 1,
                Found::Damaged => damaged += 1,
                Found::Failed => failed += 1,
                Found::Unverified => unverified += 1,
            }
            if bytes > BATCH_BYTES {
                bytes = 0;
                // If the surveyor has ended, it says why below.
                if sender.send(mem::take(&mut batch)).is_err() {
                    break;
                }
                // Memory is freed much faster by the thread that took it.
                while let Ok(mut old) = used.try_recv() {
                    old.clear();
                    batch = old;
                }
            }
        }
        let _ = sender.send(batch);
        drop(sender);
        surveyor
            .join()
            .map_err(|_| Fault::unreadable("its cells could not be surveyed"))?
    })?;
    if sources.is_empty() {
        let why = if pattern.is_some() {
            "none of its lines fits match"
        } else {
            "it has no rows below a header"
        };
        return Err(Fault::new(SkippedReason::NoText, why));
    }
    let mut notes = Vec::new();
    for (count, what) in [
        (unmatched, "Lines that do not fit match, and are left out"),
        (damaged, "Lines that hold no stored row, and are left out"),
        (
            failed,
            "Rows that failed in the map, and so have an error and no answer",
        ),
        (
            unverified,
            "Rows with values that their source lacks, which the column unverified names",
        ),
    ] {
        if count > 0 {
            notes.push(format!("{what}, in {}: {count}.", input.name));
        }
    }
    Ok((sources, notes))
}

/// Each batch goes back through `used`.
fn survey(
    file: usize,
    path: &Arc<str>,
    batches: Receiver<Batch>,
    used: Sender<Batch>,
) -> Result<Vec<Source>, Fault> {
    let mut sources: Vec<Source> = Vec::new();
    for batch in batches {
        for (sheet, record) in &batch {
            if sources.last().is_none_or(|last| last.sheet != *sheet) {
                sources.push(Source::new(file, path.clone(), sheet.clone()));
            }
            if let Some(source) = sources.last_mut() {
                source.checksum.add(record);
                source.surveyed.add(record)?;
            }
        }
        let _ = used.send(batch);
    }
    Ok(sources)
}
