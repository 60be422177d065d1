//! The failures that users meet most, told from the reply alone, and what to do about each.

use std::io;

use serde_json::Value;

pub const TRY_RAW: &str =
    "To see what the server sent, call a tool with raw: true. Check that PICO_BASE_URL is Pico.";

/// A reason for an HTTP error that does not depend on the prompt.
#[derive(Clone, Copy)]
pub enum Cause {
    Key,
    UnknownModel,
    NoModel,
    PartialDownload,
    NoOllamaRoutes,
    NoRoute,
    Redirect,
}

pub fn diagnose(path: &str, status: u16, body: &Value) -> Option<Cause> {
    let text = body.to_string().to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let names_a_model =
        !matches!(path, "/v1/models" | "/api/tags" | "/api/version") && text.contains("model");
    Some(match status {
        301..=308 => Cause::Redirect,
        401 | 403 => Cause::Key,
        409 => Cause::PartialDownload,
        404 if names_a_model => Cause::UnknownModel,
        404 if path.starts_with("/api/") => Cause::NoOllamaRoutes,
        404 => Cause::NoRoute,
        400 if names_a_model
            && says(&[
                "' not found",
                "model not found",
                "unknown model",
                "does not exist",
            ]) =>
        {
            Cause::UnknownModel
        }
        400 if says(&["model is required", "model name is missing"]) => Cause::NoModel,
        _ => return None,
    })
}

impl Cause {
    pub fn hint(self) -> &'static str {
        match self {
            Self::Key => {
                "The server wants an API key, or refused this one. Set PICO_API_KEY to the key that it expects."
            }
            Self::UnknownModel => {
                "The server has no such model. pico_list_models gives the names that it has."
            }
            Self::NoModel => {
                "This server has no default model. Pass model; pico_list_models gives the names."
            }
            Self::PartialDownload => {
                "The model is not fully downloaded. Let Pico finish, or pick another model."
            }
            Self::NoOllamaRoutes => {
                "This server seems to have no Ollama routes (/api/*). Use pico_chat_completions."
            }
            Self::NoRoute => {
                "The server lacks this model or this route. Check pico_list_models and PICO_BASE_URL."
            }
            Self::Redirect => {
                "The bridge follows no redirects. Set PICO_BASE_URL to the final address."
            }
        }
    }
}

pub fn for_connection(kind: io::ErrorKind, os: &str) -> Option<&'static str> {
    match kind {
        io::ErrorKind::ConnectionRefused => Some(
            "Nothing is listening there. Start Pico AI Server, and check the address and port in PICO_BASE_URL.",
        ),
        io::ErrorKind::HostUnreachable if os == "macos" => Some(
            "macOS may be blocking the local network. Allow the app that starts the bridge in \
             System Settings > Privacy & Security > Local Network, or use localhost if Pico runs on this Mac.",
        ),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_macos_blames_local_network_privacy() {
        assert!(
            for_connection(io::ErrorKind::HostUnreachable, "macos")
                .unwrap()
                .contains("Local Network")
        );
        assert_eq!(
            for_connection(io::ErrorKind::HostUnreachable, "linux"),
            None
        );
    }
}
