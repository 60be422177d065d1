//! Delegation: the local model reads the workspace's files, and the caller gets only what it makes of them.

pub mod ask;
mod budget;
mod condense;
pub mod fit {
    pub mod tokens;
}
mod jobs;
mod json_answer;
pub mod map;
mod material;
mod model;
mod pages;
mod task;

pub use jobs::{Control, Job, Jobs, Outcome};
pub use pages::{Page, Report};
pub use task::Task;
