//! The command line. With no subcommand it serves stdio.

mod call;
mod config;
mod delegate;
mod discovery;
mod doctor;
mod flags;
mod folders;
mod screen;
mod serve;
mod signals;
mod waiting;
#[cfg(unix)]
mod worker;

use std::{
    env,
    io::{self, Write},
    panic,
    process::ExitCode,
};

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};

type Exit = Result<ExitCode, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(version, about, subcommand_precedence_over_arg = true)]
#[command(
    after_help = "With no command, it serves MCP on standard input and output.\n\
    Secrets come only from the environment: PICO_API_KEY for Pico, PICO_BRIDGE_TOKEN for serve --http."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run one tool and print its result as JSON
    Call(call::Arguments),
    /// Serve MCP: on stdio, or with --http to many clients
    Serve(serve::Arguments),
    /// Check the settings and the server, and say how to fix what fails
    Doctor(doctor::Arguments),
    /// Print the command or JSON that adds this binary to a Claude app
    Config(config::Arguments),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // The default hook prints the panic's message, which may quote a prompt.
    panic::set_hook(Box::new(|panic| {
        log(&format!(
            "A bug at {}.",
            panic
                .location()
                .map_or("an unknown place".into(), ToString::to_string)
        ))
    }));
    crate::documents::serve_or_offer_readers();
    crate::base::limits::raise_open_files();
    let (matches, doubtful) = parse();
    run(&matches, doubtful.as_deref()).unwrap_or_else(|error| {
        log(&error.to_string());
        ExitCode::from(2)
    })
}

fn command() -> clap::Command {
    Cli::command()
        .subcommands(delegate::commands())
        .args(flags::all())
}

/// It also tells of a folder that a flag took, and that may have been meant as a path.
fn parse() -> (ArgMatches, Option<String>) {
    let parse = |takes_more| {
        let folders::Bound { words, doubtful } =
            folders::bind(env::args_os().collect(), takes_more);
        command()
            .try_get_matches_from(words)
            .map(|matches| (matches, doubtful))
    };
    let parsed = parse(true).or_else(|error| match error.kind() {
        // In `call --workspace DIR TOOL`, a folder happens to have the tool's name.
        ErrorKind::MissingRequiredArgument => parse(false),
        _ => Err(error),
    });
    parsed.unwrap_or_else(|error| error.exit())
}

fn run(matches: &ArgMatches, doubtful: Option<&str>) -> Exit {
    let settings = flags::read(matches);
    // One thread is enough for a bridge that mostly waits, and it starts sooner.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(async {
        if let Some((name, matches)) = matches.subcommand()
            && delegate::COMMANDS.contains(&name)
        {
            return delegate::run(settings, name, matches, doubtful).await;
        }
        match Cli::from_arg_matches(matches)?.command {
            Some(Command::Completions { shell }) => complete(shell),
            None => serve::run(&settings, serve::Arguments::default()).await,
            Some(Command::Serve(arguments)) => serve::run(&settings, arguments).await,
            Some(Command::Doctor(arguments)) => doctor::run(settings, &arguments).await,
            Some(Command::Config(arguments)) => config::run(settings, &arguments).await,
            Some(Command::Call(arguments)) => call::run(&settings, arguments).await,
        }
    });
    // A thread may still be blocked on reading a terminal.
    runtime.shutdown_background();
    outcome
}

fn complete(shell: clap_complete::Shell) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), env!("CARGO_PKG_NAME"), &mut script);
    print(String::from_utf8_lossy(&script).trim_end())?;
    Ok(ExitCode::SUCCESS)
}

/// Unlike `println!`, this does not panic when the reader has gone.
fn print(text: &str) -> io::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn log(text: &str) {
    note(&format!("pico-ai-bridge: {text}"));
}

/// Writes a line to standard error.
fn note(text: &str) {
    let _ = io::stderr().write_all(format!("{}\n", screen::harmless(text)).as_bytes());
}
