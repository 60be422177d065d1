//! The documents that were converted last, kept in memory so that a follow-up question starts at once.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::Key;
use crate::{base::limits, documents::convert::extract::Extract};

#[derive(Default)]
struct Cache {
    /// Oldest first.
    extracts: IndexMap<Key, Arc<Extract>>,
    weight: usize,
}

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);

pub fn get(key: &Key) -> Option<Arc<Extract>> {
    CACHE.lock().extracts.get(key).cloned()
}

pub fn put(key: Key, extract: &Arc<Extract>) {
    let mut cache = CACHE.lock();
    if weight(extract) <= limits::CACHE_BYTES && cache.extracts.insert(key, extract.clone()).is_none() {
        cache.weight += weight(extract);
    }
    while cache.weight > limits::CACHE_BYTES
        && let Some((_, oldest)) = cache.extracts.shift_remove_index(0)
    {
        cache.weight -= weight(&oldest);
    }
}

/// Even an empty document takes an entry.
fn weight(extract: &Extract) -> usize {
    extract.weight + 1024
}
