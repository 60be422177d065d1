//! `pico-ai-bridge ask`, `find`, `map` and `read`: the delegation tools for a person at a terminal.

mod flags;
mod show;

use std::{
    fs::File,
    io::{self, IsTerminal, Read as _},
    process::ExitCode,
};

use clap::{ArgMatches, Command};
use tempfile::TempDir;

use super::{Exit, log, print, screen, signals, waiting};
use crate::{
    base::{limits, progress::Progress},
    contract::{
        Checked,
        arguments::{Ask, Find, Map, Read},
        results::Ending,
    },
    delegate::{Assignment, Reach},
    jobs::Report,
    settings::{Settings, USUAL_BASE_URL, table},
    tools::{Caller, Output, Toolbox, decode_leniently, delegation},
};

/// What results call piped input.
const PIPED_NAME: &str = "stdin";

/// Their flags are made only when one of them is run, which keeps the server's start quick.
pub fn commands() -> [Command; 4] {
    let command = |name: &'static str, about: &'static str| {
        Command::new(name).about(about).defer(|command| {
            let schema = schema(command.get_name());
            flags::add(command, schema)
        })
    };
    [
        command("ask", "Have the model read files or piped input, and print one answer"),
        command("find", "Find the answer to a question in many files, and print it with its source"),
        command("map", "Run a prompt on each file, page, row or line"),
        command("read", "List a folder, search files with --query, or print a document as text, with no model"),
    ]
}

fn schema(command: &str) -> &'static str {
    match command {
        "ask" => Ask::SCHEMA,
        "find" => Find::SCHEMA,
        "read" => Read::SCHEMA,
        _ => Map::SCHEMA,
    }
}

pub async fn run(mut settings: Settings, command: &str, matches: &ArgMatches) -> Exit {
    if settings.text(table::BASE_URL).is_none() {
        settings.set(table::BASE_URL, USUAL_BASE_URL);
    }
    let mut arguments = flags::read(matches, schema(command))?;
    let mut paths: Vec<String> = matches.get_many(flags::PATHS).into_iter().flatten().cloned().collect();
    let piped = take_piped_input(&mut paths)?;
    if command == "read" && !arguments.contains_key("query") {
        arguments.entry("read_tokens").or_insert(u32::MAX.into());
    }
    if paths.is_empty() && ["find", "map"].contains(&command) {
        return Err(format!("{command} needs a path, or piped input.").into());
    }
    arguments.insert(flags::PATHS.to_owned(), paths.into());
    let assignment = match command {
        "ask" => decode_leniently(arguments.into()).map(Assignment::Ask),
        "find" => decode_leniently(arguments.into()).map(Assignment::Find),
        "read" => decode_leniently(arguments.into()).map(Assignment::Read),
        _ => decode_leniently(arguments.into()).map(Assignment::Map),
    };
    let assignment = assignment.map_err(|error| error.failure.cause())?;

    let toolbox = Toolbox::new(&settings);
    let stop = signals::listen()?;
    let progress = Progress::default();
    let reach = Reach::Everywhere { piped: piped.as_ref().map(|folder| folder.path().to_owned()) };
    let job =
        match toolbox.begin(Caller::TERMINAL, &progress).and_then(|call| delegation::start(call, assignment, reach)) {
            Ok(job) => job,
            Err(error) => {
                log(&error.to_string());
                return Ok(ExitCode::FAILURE);
            }
        };
    waiting::for_work(job.ended(), &toolbox, &job.control.progress, &stop).await;
    let outcome = job.outcome().ok_or("The job left no result.")?;
    let printed = match matches.get_flag("json") {
        true => print(&screen::harmless_json(&format!("{:#}", toolbox.finish(Output::whole_job(outcome)).structured))),
        false => show::outcome(outcome),
    };
    // Exiting now would close a request that timed out, which Pico does not survive.
    toolbox.shut_down(async {}).await;
    printed?;
    let has_failed = match &outcome.report {
        Some(Report::Map(result, _)) => result.failed > 0,
        Some(Report::Find(result)) => !result.found,
        _ => false,
    };
    Ok(if outcome.status() == Ending::Done && !has_failed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Copies piped input into a private folder, because a job reads its files more than once, and names it in `paths`.
fn take_piped_input(paths: &mut Vec<String>) -> io::Result<Option<TempDir>> {
    let is_named = paths.iter().any(|path| path == "-");
    if !is_named && (!paths.is_empty() || io::stdin().is_terminal()) {
        return Ok(None);
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.tempdir()?;
    let copy = folder.path().join(PIPED_NAME);
    // One byte past the limit is enough for the job to refuse it.
    let size = io::copy(&mut io::stdin().take(limits::TEXT_FILE_BYTES as u64 + 1), &mut File::create(&copy)?)?;
    if !is_named && size > 0 {
        paths.push("-".to_owned());
    }
    paths.iter_mut().filter(|path| *path == "-").for_each(|path| *path = copy.to_string_lossy().into_owned());
    Ok(Some(folder))
}
