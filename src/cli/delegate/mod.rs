//! `pico-ai-bridge ask`, `find`, `map`, `query`, `read` and `redact`: the delegation tools for a
//! person at a terminal.

mod flags;
mod hints;
mod pipe;
mod show;

use std::{
    env,
    io::{self, IsTerminal},
    path::Path,
    process::ExitCode,
};

use clap::{ArgMatches, Command};
use hints::Hints;
use serde_json::Value;

use super::{Exit, log, note, print, screen, signals, waiting};
use crate::{
    base::progress::Progress,
    contract::{
        Checked,
        arguments::{Ask, Find, Map, Query, Read, Redact},
        results::Ending,
    },
    delegate::{Assignment, Reach},
    jobs::Report,
    settings::{Settings, USUAL_BASE_URL, table},
    tools::{Caller, Output, Toolbox, decode_leniently, delegation},
};

pub const COMMANDS: [&str; 6] = ["ask", "find", "map", "query", "read", "redact"];

/// Their flags are made only when one of them is run, which keeps the server's start quick.
pub fn commands() -> [Command; 6] {
    let command = |name: &'static str, about: &'static str| {
        Command::new(name).about(about).defer(|command| {
            let schema = schema(command.get_name());
            flags::add(command, schema)
        })
    };
    [
        command(
            "ask",
            "Have the model read files or piped input, and print one answer",
        ),
        command(
            "find",
            "Find the answer to a question in many files, and print it with its source",
        ),
        command("map", "Run a prompt on each file, page, row or line"),
        command(
            "query",
            "Run an SQL SELECT over tables, mail or logs, with no model",
        ),
        command(
            "read",
            "List a folder, search, match or compare files, or print a document as text, with no model",
        ),
        command(
            "redact",
            "Write copies of files with names and other personal details replaced",
        ),
    ]
}

fn schema(command: &str) -> &'static str {
    match command {
        "ask" => Ask::SCHEMA,
        "find" => Find::SCHEMA,
        "read" => Read::SCHEMA,
        "query" => Query::SCHEMA,
        "redact" => Redact::SCHEMA,
        _ => Map::SCHEMA,
    }
}

/// `doubtful` says which folder a flag took that may have been meant as a path.
pub async fn run(
    mut settings: Settings,
    command: &str,
    matches: &ArgMatches,
    doubtful: Option<&str>,
) -> Exit {
    if settings.text(table::BASE_URL).is_none() {
        settings.set(table::BASE_URL, USUAL_BASE_URL);
    }
    let mut arguments = flags::read(matches, schema(command))?;
    let mut paths: Vec<String> = matches
        .get_many(flags::PATHS)
        .into_iter()
        .flatten()
        .cloned()
        .collect();
    // With paths alone, a query describes the tables.
    if let Some(Value::String(first)) = arguments.get("sql")
        && (!first.contains(char::is_whitespace) || Path::new(first).exists())
    {
        paths.insert(0, first.clone());
        arguments.shift_remove("sql");
    }
    let piped = pipe::take(&mut paths)?;
    let is_pipe_unread = piped.is_none();
    if let Some(doubtful) = doubtful {
        if paths.is_empty() {
            return Err(format!(
                "{doubtful}, so no path is left to read. Put the paths before the flag."
            )
            .into());
        }
        note(&format!(
            "Warning: {doubtful}. To have it read, put it before the flag."
        ));
    }
    if ["read", "query"].contains(&command) && !arguments.contains_key("query") {
        arguments.entry("read_tokens").or_insert(u32::MAX.into());
    }
    if paths.is_empty() && ["find", "map", "query", "redact"].contains(&command) {
        return Err(format!("{command} needs a path, or piped input.").into());
    }
    arguments.insert(flags::PATHS.to_owned(), paths.into());
    let assignment = match command {
        "ask" => decode_leniently(arguments.into()).map(Assignment::Ask),
        "find" => decode_leniently(arguments.into()).map(Assignment::Find),
        "read" => decode_leniently(arguments.into()).map(Assignment::Read),
        "query" => decode_leniently(arguments.into()).map(Assignment::Query),
        "redact" => decode_leniently(arguments.into()).map(Assignment::Redact),
        _ => decode_leniently(arguments.into()).map(Assignment::Map),
    };
    let hints = Hints {
        arguments: flags::names(schema(command)),
    };
    let assignment = assignment.map_err(|error| hints.for_terminal(&error.failure.cause()))?;

    let toolbox = Toolbox::new(&settings);
    let stop = signals::listen()?;
    let progress = Progress::default();
    // Claude Code can give a command a terminal too, and then it is Claude who reads the screen.
    let is_on_screen = io::stdout().is_terminal() && env::var_os("CLAUDECODE").is_none();
    let reach = Reach::Everywhere {
        piped,
        is_on_screen,
    };
    let job = match toolbox
        .begin(Caller::TERMINAL, &progress)
        .and_then(|call| delegation::start(call, assignment, reach))
    {
        Ok(job) => job,
        Err(error) => {
            log(&error.to_string());
            return Ok(ExitCode::FAILURE);
        }
    };
    waiting::for_work(job.ended(), &toolbox, &job.control.progress, &stop).await;
    let outcome = job.outcome().ok_or("The job left no result.")?;
    let printed = match matches.get_flag("json") {
        true => print(&screen::harmless_json(&format!(
            "{:#}",
            toolbox.finish(Output::whole_job(outcome)).structured
        ))),
        false => show::outcome(outcome, &hints),
    };
    // By now even a slow command has written to the pipe.
    if is_pipe_unread && pipe::has_unread() {
        note(pipe::UNREAD);
    }
    // Exiting now would close a request that timed out, which Pico does not survive.
    toolbox.shut_down(async {}).await;
    printed?;
    let has_failed = match &outcome.report {
        Some(Report::Map(result, _)) => result.failed > 0,
        Some(Report::Redact(result)) => result.failed > 0,
        Some(Report::Find(result)) => !result.found,
        Some(Report::Read(result)) => result.matches == Some(0),
        _ => false,
    };
    Ok(if outcome.status() == Ending::Done && !has_failed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
