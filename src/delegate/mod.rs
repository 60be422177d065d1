//! Delegation: the local model reads the workspace's files, and the caller gets only what it makes of them.
//! Text flows one way: select, read into segments, filter or rank, pack, ask, check, store.

mod answer;
mod ask;
mod find;
mod fit;
mod items;
mod map;
mod rows;
mod survey;
mod task;

pub use answer::UnfinishedAsks;
use task::Task;
pub use task::{Environment, Reach};

use crate::{
    contract::arguments::{Ask, Find, Handling, Map, Question},
    jobs::{Control, Outcome},
};

/// A delegation tool's arguments.
pub enum Assignment {
    Ask(Ask),
    Map(Map),
    Find(Find),
}

impl Assignment {
    pub fn question(&self) -> &Question {
        let (Self::Ask(Ask { question, .. }) | Self::Map(Map { question, .. }) | Self::Find(Find { question, .. })) =
            self;
        question
    }
}

/// The one way in and out. Whatever a job has to say passes through `Task::release` here.
pub async fn run(environment: &Environment, assignment: &Assignment, control: &Control) -> Outcome {
    let no_handling = Handling::default();
    let (handling, table, output_dir) = match assignment {
        Assignment::Ask(ask) => (&ask.handling, None, None),
        Assignment::Map(map) => (&map.handling, map.table.as_deref(), map.output_dir.as_deref()),
        Assignment::Find(_) => (&no_handling, None, None),
    };
    let task = match Task::new(environment, control, assignment.question(), handling, table, output_dir) {
        Ok(task) => task,
        // Nothing has been read yet.
        Err(error) => return error.into(),
    };
    task.release(match assignment {
        Assignment::Ask(arguments) => ask::run(&task, arguments).await,
        Assignment::Map(arguments) => map::run(&task, arguments).await,
        Assignment::Find(arguments) => find::run(&task, arguments).await,
    })
}
