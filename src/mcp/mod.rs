//! The Model Context Protocol, in both eras. It knows no transport and nothing of Pico.
//! Legacy clients agree on a revision once, in `initialize`; modern ones name theirs in every
//! request.

mod message;
mod methods;
mod session;

pub use message::{Fault, Incoming, Message, Request};
pub use session::{Delivery, Notify, Session};

pub const MODERN_REVISION: &str = "2026-07-28";
/// Newest first.
pub const LEGACY_REVISIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/// What a client speaks that names no revision and has no session.
pub const ASSUMED_REVISION: &str = "2025-03-26";
const REVISIONS_WITH_BATCHES: [&str; 2] = ["2025-03-26", "2024-11-05"];
