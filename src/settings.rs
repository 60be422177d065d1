//! Settings are taken as text and checked here, so that a bad one fails calls and not the start.

use std::{env, ffi::OsString, path::PathBuf, time::Duration};

use clap::{
    Args, Parser,
    builder::{OsStringValueParser, TypedValueParser},
};
use reqwest::header::HeaderValue;
use url::Url;

use crate::{
    error::{Error, Result},
    json::MAX_SAFE_INTEGER,
};

pub const USUAL_BASE_URL: &str = "http://localhost:11434";

/// The settings as given. Each is a flag and a variable, except the key.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Pico's address, such as http://localhost:11434
    #[arg(long, env = "PICO_BASE_URL", value_name = "URL", value_parser = any_text(), global = true, hide_env_values = true)]
    pub base_url: Option<String>,
    /// How long a request may queue and run [default: 300000]
    #[arg(long, env = "PICO_TIMEOUT_MS", value_name = "MS", value_parser = any_text(), global = true, allow_negative_numbers = true)]
    pub timeout_ms: Option<String>,
    /// How many requests Pico gets at once [default: 1]
    #[arg(long, env = "PICO_MAX_CONCURRENT_REQUESTS", value_name = "N", value_parser = any_text(), global = true, allow_negative_numbers = true)]
    pub max_concurrent_requests: Option<String>,
    /// Close a request that is cancelled or times out; not for Pico [default: false]
    #[arg(long, env = "PICO_ABORT_ON_CANCEL", value_name = "BOOL", value_parser = any_text(), global = true, num_args = 0..=1, default_missing_value = "true")]
    pub abort_on_cancel: Option<String>,
    /// Folders that pico_ask, pico_map and pico_job may use [env: PICO_WORKSPACE, separated as in PATH]
    #[arg(long, value_name = "DIR", global = true, num_args = 0..)]
    pub workspace: Vec<OsString>,
    /// The default model of pico_ask and pico_map; doctor times one answer from it
    #[arg(long, env = "PICO_MODEL", value_name = "NAME", value_parser = any_text(), global = true)]
    pub model: Option<String>,
    /// The context that pico_ask and pico_map plan for [default: 4096]
    #[arg(long, env = "PICO_CONTEXT_TOKENS", value_name = "N", value_parser = any_text(), global = true, allow_negative_numbers = true)]
    pub context_tokens: Option<String>,
    #[arg(skip)]
    pub api_key: Option<String>,
}

/// What the HTTP client and its queue need.
pub struct Connection {
    /// With no trailing slash.
    pub base_url: String,
    pub authorization: Option<HeaderValue>,
    pub timeout: Duration,
    pub max_concurrent_requests: usize,
    pub abort_on_cancel: bool,
}

impl Settings {
    pub fn from_env() -> Self {
        #[derive(Parser)]
        struct NoFlags {
            #[command(flatten)]
            settings: Settings,
        }
        NoFlags::try_parse_from([""]).map(|parsed| parsed.settings).unwrap_or_default().with_env_only_values()
    }

    /// Adds the two variables that clap does not read.
    pub fn with_env_only_values(mut self) -> Self {
        self.api_key = secret_from_env("PICO_API_KEY");
        if self.workspace_folders().is_empty() {
            let folders = env::var_os("PICO_WORKSPACE").unwrap_or_default();
            self.workspace = env::split_paths(&folders).map(OsString::from).collect();
        }
        self
    }

    pub fn connection(&self) -> Result<Connection> {
        let permits = integer("PICO_MAX_CONCURRENT_REQUESTS", &self.max_concurrent_requests, 1, MAX_SAFE_INTEGER)?;
        Ok(Connection {
            base_url: base_url(given(&self.base_url))?,
            authorization: self.api_key().map(authorization).transpose()?,
            timeout: Duration::from_millis(integer("PICO_TIMEOUT_MS", &self.timeout_ms, 300_000, i32::MAX as u64)?),
            max_concurrent_requests: usize::try_from(permits).unwrap_or(usize::MAX),
            abort_on_cancel: boolean("PICO_ABORT_ON_CANCEL", &self.abort_on_cancel)?,
        })
    }

    /// The text settings by the name of their variable. The key and the workspace are not among them.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, Option<&str>)> {
        let variables = [
            ("PICO_BASE_URL", &self.base_url),
            ("PICO_TIMEOUT_MS", &self.timeout_ms),
            ("PICO_MAX_CONCURRENT_REQUESTS", &self.max_concurrent_requests),
            ("PICO_ABORT_ON_CANCEL", &self.abort_on_cancel),
            ("PICO_MODEL", &self.model),
            ("PICO_CONTEXT_TOKENS", &self.context_tokens),
        ];
        variables.into_iter().map(|(name, value)| (name, given(value)))
    }

    pub fn api_key(&self) -> Option<&str> {
        given(&self.api_key)
    }

    pub fn model(&self) -> Option<&str> {
        given(&self.model)
    }

    pub fn context_tokens(&self) -> Result<u64> {
        integer("PICO_CONTEXT_TOKENS", &self.context_tokens, 4096, MAX_SAFE_INTEGER)
    }

    pub fn workspace_folders(&self) -> Vec<PathBuf> {
        self.workspace.iter().filter(|folder| is_given(folder.to_string_lossy().trim())).map(PathBuf::from).collect()
    }
}

/// A value that is set, trimmed. Hosts pass an unset option as "" or as its `${placeholder}`.
pub fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|text| is_given(text))
}

pub fn secret_from_env(name: &str) -> Option<String> {
    given(&env::var_os(name).map(lossy)).map(str::to_owned)
}

fn is_given(text: &str) -> bool {
    !(text.is_empty() || text.starts_with("${") && text.ends_with('}'))
}

fn any_text() -> impl TypedValueParser<Value = String> {
    OsStringValueParser::new().map(lossy)
}

fn lossy(text: OsString) -> String {
    text.to_string_lossy().into_owned()
}

/// The messages never quote the URL, which may hold a password.
fn base_url(text: Option<&str>) -> Result<String> {
    let Some(text) = text else {
        let hint =
            format!("Set base_url in the extension or plugin, or PICO_BASE_URL. It is usually {USUAL_BASE_URL}.");
        return Err(Error::invalid_configuration("PICO_BASE_URL is not set.").with_hint(hint));
    };
    normalize_url(text).map_err(|fault| {
        let error = Error::invalid_configuration(format!("PICO_BASE_URL {fault}."));
        match normalize_url(&format!("http://{text}")) {
            Ok(corrected) if !text.contains("://") => error.with_hint(format!("Add the scheme: {corrected}")),
            _ => error,
        }
    })
}

fn normalize_url(text: &str) -> Result<String, String> {
    let url = Url::parse(text).map_err(|error| format!("is not a URL ({error})"))?;
    if !matches!(url.scheme(), "http" | "https") {
        Err("must start with http:// or https://".into())
    } else if !url.username().is_empty() || url.password().is_some() {
        Err("must not hold credentials; use PICO_API_KEY".into())
    } else if url.query().is_some() || url.fragment().is_some() {
        Err("must not have a query or a fragment".into())
    } else {
        // Pico's own guide gives the address with /v1, which the routes add again.
        let path = url.path().trim_end_matches('/');
        Ok(url.origin().ascii_serialization() + path.strip_suffix("/v1").unwrap_or(path).trim_end_matches('/'))
    }
}

fn authorization(key: &str) -> Result<HeaderValue> {
    let header = HeaderValue::from_str(&format!("Bearer {key}")).ok().filter(|_| key.is_ascii());
    let fault =
        "PICO_API_KEY cannot be sent in a header: it holds a line break, a control character or non-ASCII text.";
    let mut header = header.ok_or_else(|| Error::invalid_configuration(fault))?;
    header.set_sensitive(true);
    Ok(header)
}

/// Reads through a float, because a host may write a number as `5000.0` or `3e5`.
fn integer(name: &str, value: &Option<String>, default: u64, most: u64) -> Result<u64> {
    let Some(text) = given(value) else { return Ok(default) };
    match text.parse::<f64>() {
        Ok(number) if number.fract() == 0.0 && (1.0..=most as f64).contains(&number) => Ok(number as u64),
        _ => {
            Err(Error::invalid_configuration(format!("{name} must be a whole number from 1 to {most}, not {text:?}.")))
        }
    }
}

fn boolean(name: &str, value: &Option<String>) -> Result<bool> {
    match given(value).map(str::to_ascii_lowercase).as_deref() {
        Some("true" | "1") => Ok(true),
        Some("false" | "0") | None => Ok(false),
        Some(text) => Err(Error::invalid_configuration(format!("{name} must be true or false, not {text:?}."))),
    }
}
