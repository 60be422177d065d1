//! Converted documents are kept in memory and on disk, under a key that covers all that went into
//! them.

mod disk;
pub mod memory;
mod origin;

pub use disk::Disk;
pub use origin::Origin;

use super::isolate::Order;
use crate::{
    base::fingerprint::{Fingerprint, Hasher},
    readers,
};

pub type Key = Fingerprint;

/// It covers every reader's version, since mail and Word files hold other formats.
pub fn key(order: &Order, bytes: &[u8]) -> Key {
    let mut hasher = Hasher::default();
    hasher.add(readers::versions());
    hasher.add(postcard::to_stdvec(order).unwrap_or_default());
    hasher.add(bytes);
    hasher.finish()
}
