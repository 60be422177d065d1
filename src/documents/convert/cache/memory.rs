//! The documents that were used last, kept in memory so that a follow-up question starts at once.

use std::sync::{Arc, LazyLock};

use lru::LruCache;
use parking_lot::Mutex;

use super::Key;
use crate::{base::limits, documents::convert::extract::Extract};

/// It is bounded by the weight of its documents, and not by their number.
struct Cache {
    extracts: LruCache<Key, Arc<Extract>>,
    weight: usize,
}

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(|| {
    Mutex::new(Cache {
        extracts: LruCache::unbounded(),
        weight: 0,
    })
});

pub fn get(key: &Key) -> Option<Arc<Extract>> {
    CACHE.lock().extracts.get(key).cloned()
}

/// Keeps `extract` unless it is larger than the whole cache, and drops what was used longest ago to
/// make room.
pub fn put(key: Key, extract: &Arc<Extract>) {
    let mut cache = CACHE.lock();
    if weight(extract) <= limits::CACHE_BYTES && cache.extracts.put(key, extract.clone()).is_none()
    {
        cache.weight += weight(extract);
    }
    while cache.weight > limits::CACHE_BYTES
        && let Some((_, oldest)) = cache.extracts.pop_lru()
    {
        cache.weight -= weight(&oldest);
    }
}

/// Even an empty document takes an entry.
fn weight(extract: &Extract) -> usize {
    extract.weight + 1024
}
