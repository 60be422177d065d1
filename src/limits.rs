//! The bounds on what comes from outside. `docs/limits.md` lists them for users.

use std::time::Duration;

const MIB: usize = 1 << 20;

pub const REQUEST_BYTES: usize = 128 * MIB;
pub const REPLY_BYTES: usize = 64 * MIB;
pub const IMAGE_BYTES: usize = 128 * MIB;
pub const CALL_IMAGE_BYTES: usize = 512 * MIB;
/// The deepest that serde_json parses.
pub const JSON_DEPTH: usize = 127;
pub const WAITING_CALLS: usize = 16_384;
/// Replies that a stdio client has not read. Past this, nothing more is read or sent.
pub const UNREAD_BYTES: usize = MIB;
pub const SHORTEST_SHUTDOWN_WAIT: Duration = Duration::from_secs(5);

/// A size limit as messages name it.
pub fn describe(bytes: usize) -> String {
    format!("{} MiB", bytes / MIB)
}
