//! `pico-ai-bridge call`: one tool, run from a terminal or a script.

use std::{
    io::{self, Read},
    process::ExitCode,
};

use serde_json::Value;

use super::{Exit, print, screen, signals, waiting};
use crate::{
    base::{json, limits, progress::Progress, strings},
    settings::{Settings, table},
    tools::{Caller, Toolbox},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as pico_list_models
    tool: String,
    /// Its arguments as a JSON object, or - to read them from standard input
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
}

pub async fn run(settings: &Settings, Arguments { tool, arguments }: Arguments) -> Exit {
    let toolbox = Toolbox::new(settings);
    let Some(tool) = toolbox.find(&tool) else {
        let names: Vec<_> = toolbox.tools().map(|tool| tool.name).collect();
        let more = if settings.folders(table::WORKSPACE).is_empty() {
            " --workspace DIR adds the delegation tools."
        } else {
            ""
        };
        return Err(format!(
            "Unknown tool: {tool}. The tools are {}.{more}",
            names.join(", ")
        )
        .into());
    };
    let arguments = parse(
        if arguments == "-" {
            read_stdin()?
        } else {
            arguments
        }
        .as_str(),
    )?;
    let stop = signals::listen()?;
    let progress = Progress::default();
    let call = toolbox.call(tool, arguments, Caller::TERMINAL, &progress);
    let result = waiting::for_work(call, &toolbox, &progress, &stop).await;
    let printed = print(&screen::harmless_json(&format!("{:#}", result.structured)));
    // Exiting now would close a request that timed out, which Pico does not survive.
    toolbox.shut_down(async {}).await;
    printed?;
    let has_only_failed_rows =
        result.structured["succeeded"] == 0 && result.structured["failed"] != 0;
    Ok(
        if result.is_error || has_only_failed_rows || stop.is_cancelled() {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        },
    )
}

fn read_stdin() -> Result<String, Box<dyn std::error::Error>> {
    let mut bytes = Vec::new();
    if io::stdin()
        .take(limits::REQUEST_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?
        > limits::REQUEST_BYTES
    {
        return Err(format!(
            "The arguments are over the limit of {}.",
            limits::describe(limits::REQUEST_BYTES)
        )
        .into());
    }
    Ok(strings::decode(&bytes).into_owned())
}

fn parse(arguments: &str) -> Result<Value, String> {
    match json::parse(arguments) {
        Ok(parsed) if parsed.too_deep => Err(format!("The JSON {}.", json::too_deep())),
        Ok(parsed) if parsed.value.is_object() => Ok(parsed.value),
        Ok(_) => Err("The arguments must be a JSON object.".to_owned()),
        Err(error) => Err(format!("The arguments are not JSON: {error}.")),
    }
}
