//! Settings are kept as text and checked when used, so that a bad one fails calls and not the
//! start.

#[cfg(test)]
mod derived;
pub mod table;

use std::{collections::HashMap, env, ffi::OsString, path::PathBuf, time::Duration};

use reqwest::header::HeaderValue;
use table::{Kind, Setting};
use url::Url;

use crate::contract::error::{Error, Result};

pub const USUAL_BASE_URL: &str = "http://localhost:11434";

/// The values that were given, by the name of their variable. Only a setting of folders has more
/// than one.
#[derive(Clone, Default)]
pub struct Settings(HashMap<&'static str, Vec<OsString>>);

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
        let mut settings = Self::default();
        for (setting, value) in table::ALL
            .iter()
            .filter_map(|setting| Some((setting, env::var_os(setting.variable)?)))
        {
            match setting.kind {
                Kind::Folders => {
                    settings.replace_folders(setting, env::split_paths(&value).map(OsString::from))
                }
                _ => settings.set(setting, value),
            }
        }
        settings
    }

    pub fn set(&mut self, setting: &Setting, value: impl Into<OsString>) {
        self.0.insert(setting.variable, vec![value.into()]);
    }

    pub fn add_folder(&mut self, setting: &Setting, folder: PathBuf) {
        self.0
            .entry(setting.variable)
            .or_default()
            .push(folder.into());
    }

    /// If `folders` names none, as when a host passes an empty option, the earlier ones stay.
    pub fn replace_folders(&mut self, setting: &Setting, folders: impl Iterator<Item = OsString>) {
        let folders: Vec<OsString> = folders.filter(|folder| given(folder).is_some()).collect();
        if !folders.is_empty() {
            self.0.insert(setting.variable, folders);
        }
    }

    pub fn text(&self, setting: &Setting) -> Option<String> {
        given(self.0.get(setting.variable)?.first()?)
    }

    pub fn folders(&self, setting: &Setting) -> Vec<PathBuf> {
        let folders = self.0.get(setting.variable).into_iter().flatten();
        folders
            .filter(|folder| given(folder).is_some())
            .map(PathBuf::from)
            .collect()
    }

    /// The number that was given, or else the default if there is one.
    pub fn count(&self, setting: &Setting) -> Result<Option<u64>> {
        let Kind::Count {
            default,
            least,
            most,
        } = setting.kind
        else {
            return Ok(None);
        };
        let Some(text) = self.text(setting) else {
            return Ok(default);
        };
        // It is read as a float, because a host may write a number as `5000.0` or `3e5`.
        match text.parse::<f64>() {
            Ok(number)
                if number.fract() == 0.0 && (least as f64..=most as f64).contains(&number) =>
            {
                Ok(Some(number as u64))
            }
            _ => Err(Error::invalid_configuration(format!(
                "{} must be a whole number from {least} to {most}, not {text:?}.",
                setting.variable
            ))),
        }
    }

    fn switch(&self, setting: &Setting) -> Result<bool> {
        match self
            .text(setting)
            .map(|text| text.to_ascii_lowercase())
            .as_deref()
        {
            Some("true" | "1") => Ok(true),
            Some("false" | "0") | None => Ok(false),
            Some(text) => Err(Error::invalid_configuration(format!(
                "{} must be true or false, not {text:?}.",
                setting.variable
            ))),
        }
    }

    /// The value in force, checked, and in a form that may be shown: a secret is hidden.
    pub fn in_force(&self, setting: &Setting) -> Result<Option<String>> {
        Ok(match setting.kind {
            Kind::Url => Some(base_url(self.text(setting).as_deref())?),
            Kind::Name => self.text(setting),
            Kind::Secret => self
                .text(setting)
                .map(|key| authorization(&key))
                .transpose()?
                .map(|_| "(hidden)".to_owned()),
            Kind::Count { .. } => self.count(setting)?.map(|number| number.to_string()),
            Kind::Switch => Some(self.switch(setting)?.to_string()),
            Kind::Folders => self
                .folders(setting)
                .iter()
                .map(|folder| folder.display().to_string())
                .reduce(|all, next| all + ", " + &next),
        })
    }

    /// Fails for the first setting that is wrong.
    pub fn check(&self) -> Result<()> {
        for setting in table::ALL {
            self.in_force(setting)?;
        }
        Ok(())
    }

    pub fn connection(&self) -> Result<Connection> {
        let permits = self.count(table::MAX_CONCURRENT_REQUESTS)?.unwrap_or(1);
        Ok(Connection {
            base_url: base_url(self.text(table::BASE_URL).as_deref())?,
            authorization: self
                .text(table::API_KEY)
                .as_deref()
                .map(authorization)
                .transpose()?,
            timeout: Duration::from_millis(self.count(table::TIMEOUT_MS)?.unwrap_or_default()),
            max_concurrent_requests: usize::try_from(permits).unwrap_or(usize::MAX),
            abort_on_cancel: self.switch(table::ABORT_ON_CANCEL)?,
        })
    }
}

/// The value, trimmed, if it is really set. Hosts pass an unset option as "" or as its
/// `${placeholder}`.
pub fn given(value: &OsString) -> Option<String> {
    let text = value.to_string_lossy().trim().to_owned();
    (!(text.is_empty() || text.starts_with("${") && text.ends_with('}'))).then_some(text)
}

/// The messages never quote the URL, which may hold a password.
fn base_url(text: Option<&str>) -> Result<String> {
    let Some(text) = text else {
        let hint = format!(
            "Set base_url in the extension or plugin, or PICO_BASE_URL. It is usually {USUAL_BASE_URL}."
        );
        return Err(Error::invalid_configuration("PICO_BASE_URL is not set.").with_hint(hint));
    };
    normalize_url(text).map_err(|fault| {
        let error = Error::invalid_configuration(format!("PICO_BASE_URL {fault}."));
        match normalize_url(&format!("http://{text}")) {
            Ok(corrected) if !text.contains("://") => {
                error.with_hint(format!("Add the scheme: {corrected}"))
            }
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
        Ok(url.origin().ascii_serialization()
            + path
                .strip_suffix("/v1")
                .unwrap_or(path)
                .trim_end_matches('/'))
    }
}

fn authorization(key: &str) -> Result<HeaderValue> {
    let header = if key.is_ascii() {
        HeaderValue::from_str(&format!("Bearer {key}")).ok()
    } else {
        None
    };
    let fault = "PICO_API_KEY cannot be sent in a header: it holds a line break, a control character or non-ASCII text.";
    let mut header = header.ok_or_else(|| Error::invalid_configuration(fault))?;
    header.set_sensitive(true);
    Ok(header)
}
