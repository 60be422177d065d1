//! `pico-ai-bridge config`: what to give a Claude app so that it starts this binary with these settings.

use std::{env, path, process::ExitCode};

use serde_json::{Value, json};

use super::{Exit, log, print};
use crate::{
    base::location::expand_home,
    settings::{
        Settings, USUAL_BASE_URL,
        table::{self, Kind},
    },
};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_enum)]
    host: Host,
}

#[derive(Clone, clap::ValueEnum)]
enum Host {
    /// A command to run
    ClaudeCode,
    /// JSON for claude_desktop_config.json
    ClaudeDesktop,
}

pub fn run(settings: &Settings, arguments: &Arguments) -> Exit {
    let mut settings = settings.clone();
    if settings.text(table::BASE_URL).is_none() {
        settings.set(table::BASE_URL, USUAL_BASE_URL);
    }
    // This also keeps a URL with a password in it from being printed.
    settings.check().map_err(|error| error.failure.describe())?;
    let shown = table::ALL.iter().filter(|setting| !matches!(setting.kind, Kind::Secret | Kind::Folders));
    let variables: Vec<(&str, String)> =
        shown.filter_map(|setting| Some((setting.variable, settings.text(setting)?))).collect();

    let mut command = vec![text(env::current_exe()?)?];
    for folder in settings.folders(table::WORKSPACE) {
        // The host starts the bridge in a folder of its own choosing.
        command.extend(["--workspace".to_owned(), text(path::absolute(expand_home(&folder))?)?]);
    }
    match arguments.host {
        Host::ClaudeCode => {
            let mut words = ["claude", "mcp", "add", "pico-ai-bridge"].map(str::to_owned).to_vec();
            words.extend(variables.iter().flat_map(|(name, value)| ["--env".to_owned(), format!("{name}={value}")]));
            words.push("--".to_owned());
            print(&shlex::try_join(words.iter().chain(&command).map(String::as_str))?)?;
        }
        Host::ClaudeDesktop => {
            let server = json!({"command": command[0], "args": command[1..], "env": Value::from_iter(variables)});
            print(&format!("{:#}", json!({"mcpServers": {"pico-ai-bridge": server}})))?;
        }
    }
    if settings.text(table::API_KEY).is_some() {
        log("PICO_API_KEY is set here but was left out. Add it to the server's environment yourself.");
    }
    Ok(ExitCode::SUCCESS)
}

fn text(path: path::PathBuf) -> Result<String, String> {
    path.into_os_string().into_string().map_err(|path| format!("The path {path:?} is not UTF-8."))
}
