//! A fingerprint identifies some content. Users' files store them, so how one is made must never
//! change.

use std::io::{self, Write};

use sha2::{Digest, Sha256};

/// The first half of a SHA-256.
pub type Fingerprint = [u8; 16];

#[derive(Default)]
pub struct Hasher(Sha256);

pub fn of(bytes: impl AsRef<[u8]>) -> Fingerprint {
    Hasher(Sha256::new_with_prefix(bytes)).finish()
}

impl Hasher {
    pub fn add(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.update(bytes);
    }

    pub fn finish(self) -> Fingerprint {
        let digest = self.0.finalize();
        std::array::from_fn(|index| digest[index])
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A quick hash (FNV-1a) for words and records.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct QuickHash(pub u64);

impl QuickHash {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    #[inline(always)]
    pub fn with(self, unit: impl Into<u64>) -> Self {
        Self((self.0 ^ unit.into()).wrapping_mul(0x100_0000_01b3))
    }
}
