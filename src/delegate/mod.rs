//! Delegation: the local model reads the workspace's files, and the caller gets only what it makes
//! of them. Text flows one way: select, read into segments, filter or rank, pack, ask, check,
//! store.

mod allowance;
mod answer;
mod ask;
mod find;
mod fit;
mod input;
mod map;
mod privacy;
#[cfg(feature = "query")]
mod query;
mod ranked;
mod read;
mod redaction;
mod rewrite;
mod rows;
mod task;

pub use answer::{Speeds, UnfinishedAsks};
use privacy::Outputs;
use serde_json::Number;
pub use task::{Environment, Reach};
use task::{Sources, Task};

use crate::{
    contract::arguments::{Ask, Find, Handling, Map, MapExamples, Query, Question, Read, Redact},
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
    Query(Query),
    Redact(Redact),
}

impl Assignment {
    pub fn wait_seconds(&self) -> &Number {
        match self {
            Self::Ask(Ask { question, .. })
            | Self::Map(Map { question, .. })
            | Self::Find(Find { question, .. }) => &question.wait_seconds,
            Self::Read(Read { wait_seconds, .. })
            | Self::Query(Query { wait_seconds, .. })
            | Self::Redact(Redact { wait_seconds, .. }) => wait_seconds,
        }
    }

    fn sources(&self) -> Sources<'_> {
        match self {
            Self::Ask(Ask { question, .. }) | Self::Find(Find { question, .. }) => {
                sources_of(question)
            }
            Self::Map(Map {
                question,
                examples: Some(MapExamples::String(path)),
                ..
            }) => Sources {
                other_file: Some(path),
                ..sources_of(question)
            },
            Self::Map(map) => sources_of(&map.question),
            Self::Read(read) => Sources {
                other_file: read.against.as_deref(),
                convert: read.convert,
                ..Sources::new(
                    read.files.as_deref().unwrap_or_default(),
                    &read.exclude,
                    &read.encoding,
                )
            },
            Self::Query(query) => Sources::new(&query.files, &query.exclude, &query.encoding),
            Self::Redact(redact) => Sources::new(&redact.files, &redact.exclude, &redact.encoding),
        }
    }

    fn outputs(&self) -> Outputs<'_> {
        match self {
            Self::Ask(ask) => outputs_of(&ask.handling),
            Self::Map(map) => Outputs {
                table: map.table.as_deref(),
                rewritten: map.output_dir.as_deref().or(map.output_file.as_deref()),
                ..outputs_of(&map.handling)
            },
            Self::Query(query) => Outputs {
                table: query.table.as_deref(),
                overwrite: query.overwrite,
                is_shapes_only: query.sql.is_none(),
                ..Outputs::default()
            },
            Self::Redact(redact) => Outputs {
                table: redact.key.as_deref(),
                rewritten: Some(&redact.output_dir),
                overwrite: redact.overwrite,
                ..Outputs::default()
            },
            Self::Find(_) | Self::Read(_) => Outputs::default(),
        }
    }
}

fn sources_of(question: &Question) -> Sources<'_> {
    let files = question.files.as_deref().unwrap_or_default();
    Sources {
        convert: question.convert,
        ..Sources::new(files, &question.exclude, &question.encoding)
    }
}

fn outputs_of(handling: &Handling) -> Outputs<'_> {
    Outputs {
        output: handling.output.as_deref(),
        overwrite: handling.overwrite,
        ..Outputs::default()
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
        Assignment::Redact(arguments) => redaction::run(&task, arguments).await,
        Assignment::Read(arguments) => read::run(&task, arguments),
        #[cfg(feature = "query")]
        Assignment::Query(arguments) => query::run(&task, arguments),
        #[cfg(not(feature = "query"))]
        Assignment::Query(_) => crate::contract::error::Error::invalid_configuration(
            "This build of the bridge lacks the query feature.",
        )
        .into(),
    };
    DiskCache::sweep(|path| task.workspace.veil().private.hold(path));
    task.privacy.release(&task.workspace, outcome)
}
