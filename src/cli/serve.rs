//! `pico-ai-bridge serve`: the MCP server, on stdio or over HTTP.

use std::{
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
    sync::Arc,
};

use tokio_util::sync::CancellationToken;

use super::{Exit, log, signals};
use crate::{
    HttpOptions,
    settings::{Settings, given},
    tools::Toolbox,
    transport::{http, stdio},
};

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Listen for Streamable HTTP at /mcp; the address is 127.0.0.1 unless given, and port 0 picks
    /// a free one
    #[arg(long, value_name = "PORT|ADDRESS:PORT", value_parser = address)]
    http: Option<SocketAddr>,
    /// Also allow browser pages from this origin; * means any, and needs PICO_BRIDGE_TOKEN
    #[arg(long, value_name = "ORIGIN", requires = "http", num_args = 1..)]
    allow_origin: Vec<String>,
    /// Also accept this name in the Host header; needs PICO_BRIDGE_TOKEN
    #[arg(long, value_name = "NAME", requires = "http", num_args = 1..)]
    allow_host: Vec<String>,
}

pub async fn run(settings: &Settings, arguments: Arguments) -> Exit {
    let toolbox = Arc::new(Toolbox::new(settings));
    let stop = signals::listen()?;
    let Some(address) = arguments.http else {
        return serve_stdio(toolbox, stop).await;
    };
    let options = std::env::var_os("PICO_BRIDGE_TOKEN")
        .iter()
        .filter_map(given)
        .fold(HttpOptions::default(), HttpOptions::token);
    let options = arguments
        .allow_origin
        .into_iter()
        .fold(options, HttpOptions::allow_origin);
    let options = arguments
        .allow_host
        .into_iter()
        .fold(options, HttpOptions::allow_host);
    let server = http::listen(toolbox.clone(), address, &options, stop.child_token())?;
    log(&format!("Listening on {}", server.url()));
    toolbox.configuration_error().inspect(|error| log(error));
    stop.cancelled().await;
    toolbox.shut_down(server.close()).await;
    Ok(ExitCode::SUCCESS)
}

async fn serve_stdio(toolbox: Arc<Toolbox>, stop: CancellationToken) -> Exit {
    #[cfg(unix)]
    if super::worker::is_this_process() {
        return Ok(super::worker::serve(toolbox, stop)
            .await
            .map(|()| ExitCode::SUCCESS)?);
    }
    toolbox.configuration_error().inspect(|error| log(error));
    if let Some(position) = stdio::serve(
        toolbox.clone(),
        stop.clone(),
        stdio::Position::default(),
        cfg!(unix),
    )
    .await
    {
        #[cfg(unix)]
        if let Some(status) = super::worker::hand_over(&position, &stop).await {
            return Ok(status);
        }
        stdio::serve(toolbox, stop, position, false).await;
    }
    Ok(ExitCode::SUCCESS)
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    match text
        .strip_prefix("localhost:")
        .unwrap_or(text)
        .parse::<u16>()
    {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.parse().map_err(
            |_| "expected a port such as 3000, or an IP address and port such as 0.0.0.0:3000",
        ),
    }
}
