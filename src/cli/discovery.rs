//! Looks for a model server when none is named: on this machine's usual ports, and by Bonjour.
//! Nobody has vouched for what it finds, so it sends no key, and nothing at all to another machine.

use std::{
    net::{IpAddr, SocketAddr},
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use mdns_sd::{ServiceDaemon, ServiceEvent};
use tokio::{task::spawn_blocking, time::timeout};

use crate::{
    api::models::MODELS_PATH,
    base::strings,
    contract::replies::ModelIds,
    pico::{Pico, Request},
    settings::{Settings, table},
};

/// Those of Pico and Ollama, LM Studio, llama-server and mlx-lm, and vLLM.
const USUAL_PORTS: [u16; 4] = [11434, 1234, 8080, 8000];
const SERVICE: &str = "_pico._tcp.local.";
const PATIENCE: Duration = Duration::from_millis(1500);

pub struct Found {
    pub url: String,
    /// How it was found.
    pub how: String,
    pub is_local: bool,
}

/// Those on this machine come first.
pub async fn look() -> Vec<Found> {
    let announced = spawn_blocking(browse);
    let local = join_all(USUAL_PORTS.map(try_port)).await;
    local
        .into_iter()
        .flatten()
        .chain(announced.await.unwrap_or_default())
        .collect()
}

async fn try_port(port: u16) -> Option<Found> {
    let url = format!("http://localhost:{port}");
    let mut settings = Settings::default();
    settings.set(table::BASE_URL, &url);
    let pico = Pico::new(settings.connection().ok()?);
    let reply = timeout(PATIENCE, pico.look_up(Request::get(MODELS_PATH)))
        .await
        .ok()?
        .ok()?;
    let how = match reply.status {
        401 => "on this machine, and wants a key".to_owned(),
        _ => format!(
            "on this machine, with {}",
            strings::count(
                reply
                    .decode::<ModelIds>()
                    .ok()?
                    .data
                    .map_or(0, |models| models.len()),
                "model"
            )
        ),
    };
    Some(Found {
        url,
        how,
        is_local: true,
    })
}

fn browse() -> Vec<Found> {
    let Ok(daemon) = ServiceDaemon::new() else {
        return Vec::new();
    };
    let events = daemon.browse(SERVICE);
    let deadline = Instant::now() + PATIENCE;
    let mut found = Vec::<Found>::new();
    while let Some(event) = events
        .as_ref()
        .ok()
        .and_then(|events| events.recv_deadline(deadline).ok())
    {
        let ServiceEvent::ServiceResolved(service) = event else {
            continue;
        };
        // Pico gives the address to use in its TXT record.
        let address = service
            .get_property_val_str("IPAddress")
            .and_then(|address| address.parse::<IpAddr>().ok());
        let address = address.or(service.get_addresses_v4().into_iter().min().map(IpAddr::V4));
        let port = service
            .get_property_val_str("Port")
            .and_then(|port| port.parse().ok())
            .unwrap_or(service.get_port());
        let name = service
            .get_property_val_str("LocalHostName")
            .unwrap_or(service.get_hostname());
        let url = address.map(|address| format!("http://{}", SocketAddr::new(address, port)));
        if let Some(url) = url.filter(|url| !found.iter().any(|known| known.url == *url)) {
            found.push(Found {
                url,
                how: format!("by Bonjour, as Pico on {}", strings::clip(name, 80)),
                is_local: false,
            });
        }
    }
    let _ = daemon.shutdown();
    found
}
