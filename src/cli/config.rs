//! `pico-ai-bridge config`: what to give a Claude app so that it starts this binary with these
//! settings.

use std::{
    env,
    path::{self, Path, PathBuf},
    process::ExitCode,
};

use serde_json::{Value, json};

use super::{Exit, discovery, log, print};
use crate::{
    base::location::expand_home,
    settings::{
        Settings, USUAL_BASE_URL,
        table::{self, Kind},
    },
    workspace::PrivateFolders,
};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_enum)]
    host: Host,
    /// For claude-code: local is this project and only you, project is shared through .mcp.json,
    /// user is all your projects
    #[arg(long, value_parser = ["local", "project", "user"])]
    scope: Option<String>,
}

#[derive(Clone, clap::ValueEnum)]
enum Host {
    /// A command to run
    ClaudeCode,
    /// JSON for claude_desktop_config.json
    ClaudeDesktop,
}

pub async fn run(mut settings: Settings, arguments: &Arguments) -> Exit {
    if settings.text(table::BASE_URL).is_none() {
        settings.set(table::BASE_URL, choose_server().await);
    }
    // This also keeps a URL with a password in it from being printed.
    settings.check().map_err(|error| error.failure.describe())?;
    let shown = table::ALL
        .iter()
        .filter(|setting| !matches!(setting.kind, Kind::Secret | Kind::Folders));
    let mut variables: Vec<(&str, String)> = shown
        .filter_map(|setting| Some((setting.variable, settings.text(setting)?)))
        .collect();

    let private = settings.folders(table::PRIVATE);
    PrivateFolders::open(&private)?;
    let private: Vec<PathBuf> = private
        .iter()
        .map(|folder| path::absolute(expand_home(folder)))
        .collect::<Result<_, _>>()?;
    if !private.is_empty() {
        variables.push((
            table::PRIVATE.variable,
            text(env::join_paths(&private)?.into())?,
        ));
    }

    let mut command = vec![text(env::current_exe()?)?];
    for folder in settings.folders(table::WORKSPACE) {
        // The host starts the bridge in a folder of its own choosing.
        command.extend([
            "--workspace".to_owned(),
            text(path::absolute(expand_home(&folder))?)?,
        ]);
    }
    match arguments.host {
        Host::ClaudeCode => {
            let mut words = ["claude", "mcp", "add", "pico-ai-bridge"]
                .map(str::to_owned)
                .to_vec();
            words.extend(
                arguments
                    .scope
                    .iter()
                    .flat_map(|scope| ["--scope".to_owned(), scope.clone()]),
            );
            words.extend(
                variables
                    .iter()
                    .flat_map(|(name, value)| ["--env".to_owned(), format!("{name}={value}")]),
            );
            words.push("--".to_owned());
            print(&shlex::try_join(
                words.iter().chain(&command).map(String::as_str),
            )?)?;
            if arguments.scope.is_none() {
                log(
                    "That adds it to the current project only. For all your projects, run config again with --scope user.",
                );
            }
            advise_deny_rules(&private);
        }
        Host::ClaudeDesktop => {
            let server = json!({"command": command[0], "args": command[1..], "env": Value::from_iter(variables)});
            print(&format!(
                "{:#}",
                json!({"mcpServers": {"pico-ai-bridge": server}})
            ))?;
        }
    }
    if settings.text(table::API_KEY).is_some() {
        log(
            "PICO_API_KEY is set here but was left out. Add it to the server's environment yourself.",
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// The first server on this machine, or else the usual address. One on another machine is only
/// suggested, because the files would go there.
async fn choose_server() -> String {
    let found = discovery::look().await;
    for server in &found {
        log(&format!("Found {} {}.", server.url, server.how));
    }
    let chosen = found
        .iter()
        .find(|server| server.is_local)
        .map_or(USUAL_BASE_URL, |server| &server.url);
    log(&format!(
        "No address is set, so this uses {chosen}. For another, pass --base-url."
    ));
    chosen.to_owned()
}

/// `PICO_PRIVATE` binds only the bridge, and a deny rule only the host's own tools, so it takes
/// both.
fn advise_deny_rules(private: &[PathBuf]) {
    if !private.is_empty() {
        let rules = Vec::from_iter(private.iter().map(|folder| deny_rule(folder)));
        let settings = json!({"permissions": {"deny": rules}});
        log(&format!(
            "PICO_PRIVATE does not bind Claude Code's own tools. Merge this into ~/.claude/settings.json too:\n{settings:#}"
        ));
    }
}

/// A rule is read as a .gitignore line, and two slashes start an absolute path.
fn deny_rule(folder: &Path) -> String {
    let mut escaped = String::new();
    for character in folder.to_string_lossy().trim_end_matches('/').chars() {
        if "*?[]\\".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    format!("Read(/{escaped}/**)")
}

fn text(path: PathBuf) -> Result<String, String> {
    path.into_os_string()
        .into_string()
        .map_err(|path| format!("The path {path:?} is not UTF-8."))
}
