//! `pico_server_info`: whether Pico answers, and what it says that it is.

use super::{Call, Output};
use crate::{
    contract::{arguments, error::Result, replies::Version, results::ServerInfo},
    pico::Request,
};

const PATH: &str = "/api/version";

pub async fn run(call: Call<'_>, arguments: arguments::ServerInfo) -> Result<Output> {
    if arguments.raw {
        return Ok(Output::raw(
            call.send(Request::get(PATH)).await?.or_error()?.raw(),
        ));
    }
    describe(call).await.map(Output::success)
}

pub async fn describe(call: Call<'_>) -> Result<ServerInfo> {
    let Version {
        name,
        version,
        build,
        bundle_identifier,
    } = call.send(Request::get(PATH)).await?.decode()?;
    let base_url = call.pico.base_url.as_str().into();
    Ok(ServerInfo {
        reachable: true,
        base_url,
        name,
        version,
        build,
        bundle_identifier,
    })
}
