//! `pico_server_info`: whether Pico answers, and what it says that it is.

use super::{Call, Output};
use crate::{
    error::Result,
    pico::Request,
    schema::{arguments, replies::Version, results::ServerInfo},
};

pub async fn run(call: Call<'_>, arguments: arguments::ServerInfo) -> Result<Output> {
    let reply = call.send(Request::get("/api/version")).await?;
    if arguments.raw {
        return Ok(Output::raw(reply.or_error()?.raw()));
    }
    let Version { name, version, build, bundle_identifier } = reply.decode()?;
    let base_url = call.pico.base_url.as_str().into();
    Ok(Output::success(ServerInfo { reachable: true, base_url, name, version, build, bundle_identifier }))
}
