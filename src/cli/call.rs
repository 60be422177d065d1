//! `pico-ai-bridge call`: one tool, run from a terminal or a script.

use std::{
    io::{self, Read},
    process::ExitCode,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use tokio::{select, time::sleep};

use super::{Exit, print, signals};
use crate::{
    base::{json, limits, progress::Progress, text},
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
        let more = if settings.folders(table::WORKSPACE).is_empty() { " --workspace DIR adds three." } else { "" };
        return Err(format!("Unknown tool: {tool}. The tools are {}.{more}", names.join(", ")).into());
    };
    let arguments = parse(if arguments == "-" { read_stdin()? } else { arguments }.as_str())?;
    let (stop, progress) = (signals::listen()?, Progress::default());
    let call = toolbox.call(tool, arguments, Caller::TERMINAL, &progress);
    let stopped = async {
        stop.cancelled().await;
        super::log("Waiting for what Pico is working on. Interrupt again to quit now.");
        toolbox.shut_down(async {}).await;
        std::future::pending().await
    };
    let result = select! {
        result = call => result,
        never = stopped => never,
        never = show(&progress) => never,
    };
    let printed = print(&format!("{:#}", result.structured));
    // Exiting now would close a request that timed out, which Pico does not survive.
    toolbox.shut_down(async {}).await;
    printed?;
    Ok(if result.is_error || stop.is_cancelled() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn read_stdin() -> Result<String, Box<dyn std::error::Error>> {
    let mut bytes = Vec::new();
    if io::stdin().take(limits::REQUEST_BYTES as u64 + 1).read_to_end(&mut bytes)? > limits::REQUEST_BYTES {
        return Err(format!("The arguments are over the limit of {}.", limits::describe(limits::REQUEST_BYTES)).into());
    }
    Ok(text::decode(&bytes).into_owned())
}

fn parse(arguments: &str) -> Result<Value, String> {
    match json::parse(arguments) {
        Ok(parsed) if parsed.too_deep => Err(format!("The JSON {}.", json::too_deep())),
        Ok(parsed) if parsed.value.is_object() => Ok(parsed.value),
        Ok(_) => Err("The arguments must be a JSON object.".to_owned()),
        Err(error) => Err(format!("The arguments are not JSON: {error}.")),
    }
}

/// Draws progress on stderr if that is a terminal, and clears it when dropped.
async fn show<Never>(progress: &Progress) -> Never {
    let bar = ProgressBar::new_spinner();
    loop {
        sleep(Duration::from_millis(200)).await;
        if let Some(count) = progress.count()
            && let Ok(style) = ProgressStyle::with_template("{bar:30} {msg}, {elapsed}")
        {
            bar.set_style(style);
            bar.set_length(count.total);
            bar.set_position(count.completed);
        }
        bar.set_message(progress.message());
        bar.tick();
    }
}
