//! A notebook holds the model's notes on long material, by the stretch of the material that each
//! covers. It outlives an ask that fails, so that repeating the ask pays only for the rest.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::{
    base::{fingerprint::Fingerprint, limits},
    contract::results::Evidence,
    text::{Label, Passage, Place},
};

#[derive(Default)]
pub struct Notebook {
    /// By the position at which each stretch starts.
    pub stretches: BTreeMap<u64, Stretch>,
    pub evidence: Vec<Evidence>,
    pub has_cut_note: bool,
}

#[derive(Clone)]
pub struct Stretch {
    pub end: u64,
    /// How often its notes have been merged.
    pub level: usize,
    /// None if the stretch held nothing that matters.
    pub notes: Vec<Note>,
}

#[derive(Clone)]
pub struct Note {
    pub title: String,
    pub text: String,
}

impl Notebook {
    /// How many stretches have been merged `level` times.
    pub fn stretches_at(&self, level: usize) -> usize {
        self.stretches
            .values()
            .filter(|stretch| stretch.level == level)
            .count()
    }

    /// All the notes, in the order of the material.
    pub fn passages(&self) -> Vec<Passage> {
        self.stretches
            .values()
            .flat_map(|stretch| &stretch.notes)
            .map(Note::passage)
            .collect()
    }
}

impl Note {
    /// The note as material for the next round.
    pub fn passage(&self) -> Passage {
        Passage {
            label: Label::Note,
            ..Passage::new(self.title.as_str().into(), Place::File, self.text.clone())
        }
    }
}

/// The notebooks of the latest asks that did not finish, by the fingerprint of the question and its
/// files.
#[derive(Default)]
pub struct UnfinishedAsks(Mutex<IndexMap<Fingerprint, Notebook>>);

impl UnfinishedAsks {
    /// Removes the notebook of this ask. It is empty if there was none.
    pub fn take(&self, key: Fingerprint) -> Notebook {
        self.0.lock().shift_remove(&key).unwrap_or_default()
    }

    /// Keeps a notebook that has notes, and drops the oldest past the limit.
    pub fn put(&self, key: Fingerprint, notebook: Notebook) {
        let mut notebooks = self.0.lock();
        if !notebook.stretches.is_empty() {
            notebooks.insert(key, notebook);
        }
        let surplus = notebooks.len().saturating_sub(limits::KEPT_NOTEBOOKS);
        notebooks.drain(..surplus);
    }
}
