//! The documents that were converted last, kept in memory so that a follow-up question starts at once.

use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
    time::SystemTime,
};

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::{Extract, Fault, Options};
use crate::base::limits;

#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    pub path: PathBuf,
    pub size: u64,
    pub modified: SystemTime,
    pub options: Options,
}

#[derive(Default)]
struct Cache {
    /// Oldest first.
    extracts: IndexMap<Key, Arc<Extract>>,
    weight: usize,
}

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);

pub fn get_or_make(key: Key, make: impl FnOnce() -> Result<Extract, Fault>) -> Result<Arc<Extract>, Fault> {
    if let Some(extract) = CACHE.lock().extracts.get(&key) {
        return Ok(extract.clone());
    }
    let extract = Arc::new(make()?);
    let mut cache = CACHE.lock();
    if weight(&extract) <= limits::CACHE_BYTES && cache.extracts.insert(key, extract.clone()).is_none() {
        cache.weight += weight(&extract);
    }
    while cache.weight > limits::CACHE_BYTES
        && let Some((_, oldest)) = cache.extracts.shift_remove_index(0)
    {
        cache.weight -= weight(&oldest);
    }
    Ok(extract)
}

/// Even an empty document takes an entry.
fn weight(extract: &Extract) -> usize {
    extract.weight + 1024
}
