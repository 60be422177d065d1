//! The command line. With no subcommand it serves stdio.

mod call;
mod config;
mod doctor;
mod flags;
mod screen;
mod serve;
mod signals;

use std::{
    io::{self, Write},
    panic,
    process::ExitCode,
};

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand, builder::ValueRange, error::ErrorKind};

type Exit = Result<ExitCode, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(version, about, subcommand_precedence_over_arg = true)]
#[command(after_help = "With no command, it serves MCP on standard input and output.\n\
    Secrets come only from the environment: PICO_API_KEY for Pico, PICO_BRIDGE_TOKEN for serve --http.")]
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
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // The default hook prints the panic's message, which may quote a prompt.
    panic::set_hook(Box::new(|panic| {
        log(&format!("A bug at {}.", panic.location().map_or("an unknown place".into(), ToString::to_string)))
    }));
    run(&parse()).unwrap_or_else(|error| {
        log(&error.to_string());
        ExitCode::from(2)
    })
}

fn parse() -> ArgMatches {
    let with_folders = |count: ValueRange| Cli::command().args(flags::all(count)).try_get_matches();
    let parsed = with_folders((0..).into()).or_else(|error| match error.kind() {
        // In `call --workspace DIR TOOL`, the flag has taken the tool's name for a second folder.
        ErrorKind::MissingRequiredArgument => with_folders((0..=1).into()),
        _ => Err(error),
    });
    parsed.unwrap_or_else(|error| error.exit())
}

fn run(matches: &ArgMatches) -> Exit {
    let (cli, settings) = (Cli::from_arg_matches(matches)?, flags::read(matches));
    // One thread is enough for a bridge that mostly waits, and it starts sooner.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        match cli.command {
            None => serve::run(&settings, serve::Arguments::default()).await,
            Some(Command::Serve(arguments)) => serve::run(&settings, arguments).await,
            Some(Command::Doctor(arguments)) => doctor::run(settings, &arguments).await,
            Some(Command::Config(arguments)) => config::run(&settings, &arguments),
            Some(Command::Call(arguments)) => call::run(&settings, arguments).await,
        }
    });
    // A thread may still be blocked on reading a terminal.
    runtime.shutdown_background();
    outcome
}

/// Unlike `println!`, this does not panic when the reader has gone.
fn print(text: &str) -> io::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn log(text: &str) {
    let _ = io::stderr().write_all(format!("pico-ai-bridge: {text}\n").as_bytes());
}
