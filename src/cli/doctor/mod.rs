//! `pico-ai-bridge doctor`: checks the settings and the server, and gives a fix for each failure.

mod checks;
mod report;

use std::process::ExitCode;

use super::{Exit, print, screen, signals};
use crate::{
    base::{json, secret::Secret},
    settings::{Settings, table},
    tools,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON, for scripts
    #[arg(long)]
    json: bool,
}

pub async fn run(settings: Settings, arguments: &Arguments) -> Exit {
    let secret = Secret::new(settings.text(table::API_KEY));
    let doctor = checks::Doctor::new(settings).await;
    let stop = signals::listen()?;
    let report = stop
        .run_until_cancelled(doctor.examine())
        .await
        .map(|report| tools::redacted(report, &secret));
    let printed = report.as_ref().map(|report| {
        print(&if arguments.json {
            screen::harmless_json(&format!("{:#}", json::value(report)))
        } else {
            report::render(report)
        })
    });
    doctor.shut_down().await;
    printed.transpose()?;
    Ok(if report.is_some_and(|report| report.ok) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
