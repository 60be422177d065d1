//! The memory of a rewritten file is a hidden file beside it. It has the model's answers, so that
//! only what changed is asked again, and the hash of each slot, by which a correction is noticed.

use std::{collections::HashMap, io};

use crate::{
    base::fingerprint::{self, Fingerprint},
    contract::{
        error::Result,
        results::{StoredPieces, StoredSlot, Verbatim},
    },
    editors::Contents,
    workspace::OutputFile,
};

pub struct Memory(pub OutputFile);

impl Memory {
    /// None if there is no such file.
    pub fn load(&self) -> Result<Option<StoredPieces>> {
        let text = match self.0.read().and_then(io::read_to_string) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            text => text.unwrap_or_default(),
        };
        match serde_json::from_str::<StoredPieces>(&text) {
            Ok(stored) if stored.format_version == 1 => Ok(Some(stored)),
            _ => Err(self
                .0
                .exists("is damaged or of a later version, so corrections cannot be told")),
        }
    }

    pub fn save(&self, stored: StoredPieces) -> Result<()> {
        let line = self.0.json_line(stored);
        self.0.replace(|file| writeln!(file, "{line}"))
    }
}

pub fn hex_of(fingerprint: Fingerprint) -> Verbatim {
    Verbatim(hex::encode(fingerprint))
}

/// Of a slot's text. Other line ends or other wrapping are no change.
pub fn hash_of(contents: &Contents, slot: usize) -> Verbatim {
    let lines: Vec<&str> = contents.text_in(slot).lines().map(str::trim).collect();
    hex_of(fingerprint::of(lines.join(" ")))
}

/// What to remember of `written`, which was made from `source`. It has no answers and no links yet.
/// `is_kept` tells the source's slots whose text is no answer of the model's.
pub fn of_file(
    request: Fingerprint,
    source: &Contents,
    written: Option<&Contents>,
    is_kept: impl Fn(usize) -> bool,
) -> StoredPieces {
    let mut stored = StoredPieces {
        format_version: 1,
        request_hash: hex_of(request),
        frame_hash: None,
        links: Vec::new(),
        slots: Vec::new(),
        answers: Vec::new(),
    };
    let Some(written) = written else {
        return stored;
    };
    let keys = written.slots.iter().enumerate();
    let by_key: HashMap<_, _> = keys
        .filter_map(|(index, slot)| Some((slot.key?, index)))
        .collect();
    let is_in_step = written.slots.len() == source.slots.len();
    stored.frame_hash = is_in_step.then(|| hex_of(written.frame()));
    for (index, slot) in source.slots.iter().enumerate() {
        let counterpart = match slot.key {
            Some(key) => by_key.get(&key).copied(),
            None => is_in_step.then_some(index),
        };
        // Without a counterpart it still says whether there was a correction.
        let written_hash = counterpart.map_or_else(
            || Verbatim(String::new()),
            |counterpart| hash_of(written, counterpart),
        );
        stored.slots.push(StoredSlot {
            key_hash: slot.key.map(hex_of),
            source_hash: hash_of(source, index),
            written_hash,
            kept: is_kept(index),
        });
    }
    stored
}
