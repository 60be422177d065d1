//! The Model Context Protocol, in both eras. It knows no transport and nothing of Pico.
//! Legacy clients agree on a revision once, in `initialize`; modern ones name theirs in every request.

mod message;
mod methods;
mod session;

pub use message::Incoming;
pub use session::{Answer, Notify, Session};

pub const MODERN_REVISION: &str = "2026-07-28";
/// Newest first.
pub const LEGACY_REVISIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const REVISIONS_WITH_BATCHES: [&str; 2] = ["2025-03-26", "2024-11-05"];
