//! Delegation: the local model reads the workspace's files, and the caller gets only what it makes
//! of them. Text flows one way: select, read into segments, filter or rank, pack, ask, check,
//! store.

mod answer;
mod ask;
mod find;
mod fit;
mod input;
mod map;
mod privacy;
mod ranked;
mod read;
mod rewrite;
mod rows;
mod task;

pub use answer::{Speeds, UnfinishedAsks};
use privacy::Outputs;
use serde_json::Number;
pub use task::{Environment, Reach};
use task::{Sources, Task};

use crate::{
    contract::arguments::{Ask, Find, Map, MapExamples, Question, Read},
    documents::DiskCache,
    jobs::{Control, Outcome},
};

/// A delegation tool's arguments.
#[expect(clippy::large_enum_variant, reason = "there is one for each job")]
pub enum Assignment {
    Ask(Ask),
    Map(Map),
    Find(Find),
    Read(Read),
}

impl Assignment {
    pub fn wait_seconds(&self) -> &Number {
        match self {
            Self::Ask(Ask { question, .. })
            | Self::Map(Map { question, .. })
            | Self::Find(Find { question, .. }) => &question.wait_seconds,
            Self::Read(read) => &read.wait_seconds,
        }
    }

    fn sources(&self) -> Sources<'_> {
        let (Self::Ask(Ask {
            question:
                Question {
                    files,
                    exclude,
                    encoding,
                    convert,
                    ..
                },
            ..
        })
        | Self::Map(Map {
            question:
                Question {
                    files,
                    exclude,
                    encoding,
                    convert,
                    ..
                },
            ..
        })
        | Self::Find(Find {
            question:
                Question {
                    files,
                    exclude,
                    encoding,
                    convert,
                    ..
                },
            ..
        })
        | Self::Read(Read {
            files,
            exclude,
            encoding,
            convert,
            ..
        })) = self;
        Sources {
            files: files.as_deref().unwrap_or_default(),
            exclude: exclude.as_deref().unwrap_or_default(),
            other_file: if let Self::Map(Map {
                examples: Some(MapExamples::String(path)),
                ..
            }) = self
            {
                Some(path)
            } else {
                None
            },
            encoding: encoding.as_deref(),
            convert: *convert,
        }
    }

    fn outputs(&self) -> Outputs<'_> {
        let (Self::Ask(Ask { handling, .. }) | Self::Map(Map { handling, .. })) = self else {
            return Outputs::default();
        };
        let outputs = Outputs {
            output: handling.output.as_deref(),
            overwrite: handling.overwrite,
            ..Outputs::default()
        };
        let Self::Map(map) = self else { return outputs };
        Outputs {
            table: map.table.as_deref(),
            output_dir: map.output_dir.as_deref(),
            ..outputs
        }
    }
}

/// The one way in and out. Whatever a job has to say passes through `Privacy::release` here.
pub async fn run(environment: &Environment, assignment: &Assignment, control: &Control) -> Outcome {
    let task = match Task::new(
        environment,
        control,
        assignment.sources(),
        assignment.outputs(),
    ) {
        Ok(task) => task,
        // Nothing has been read yet.
        Err(error) => return error.into(),
    };
    let outcome = match assignment {
        Assignment::Ask(arguments) => ask::run(&task, arguments).await,
        Assignment::Map(arguments) => map::run(&task, arguments).await,
        Assignment::Find(arguments) => find::run(&task, arguments).await,
        Assignment::Read(arguments) => read::run(&task, arguments),
    };
    DiskCache::sweep(|path| task.workspace.veil().private.hold(path));
    task.privacy.release(&task.workspace, outcome)
}
