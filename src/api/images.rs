//! An entry of `images` is a URL, a data URI or a local path. Each API wants a URL or bare base64.

use base64::{Engine, engine::general_purpose::STANDARD};
use data_url::DataUrl;

use crate::{
    base::{location::Location, media::image_type},
    contract::error::{Error, Result},
    pico::{Body, ImageFile},
};

/// Finds the file at a path, or refuses the caller.
pub type ImageAccess<'a> = &'a (dyn Fn(&str) -> Result<Location> + Sync);

pub fn urls(entries: Vec<String>, access: ImageAccess, body: &mut Body) -> Result<Vec<String>> {
    let mut urls = Vec::new();
    for entry in entries {
        if is_web_url(&entry) || has_scheme(&entry, "data:") {
            urls.push(entry);
            continue;
        }
        let base64 = body.embed(ImageFile::check(&entry, access(&entry)?)?)?;
        let kind = image_type(&entry).unwrap_or("application/octet-stream");
        urls.push(format!("data:{kind};base64,{base64}"));
    }
    Ok(urls)
}

/// Web URLs pass through as they are.
pub fn base64(entries: Vec<String>, access: ImageAccess, body: &mut Body) -> Result<Vec<String>> {
    let mut encoded = Vec::new();
    for (index, entry) in entries.into_iter().enumerate() {
        if is_web_url(&entry) {
            encoded.push(entry);
        } else if has_scheme(&entry, "data:") {
            let bytes = data_uri_bytes(&entry).map_err(|fault| {
                let message = format!("images.{index}: the data URI is invalid ({fault})");
                Error::invalid_arguments(message)
            })?;
            encoded.push(STANDARD.encode(bytes));
        } else {
            let file = ImageFile::check(&entry, access(&entry)?)?;
            encoded.push(body.embed(file)?.to_owned());
        }
    }
    Ok(encoded)
}

fn data_uri_bytes(uri: &str) -> Result<Vec<u8>, String> {
    url::Url::parse(uri).map_err(|error| error.to_string())?;
    let uri = DataUrl::process(uri).map_err(|error| error.to_string())?;
    uri.decode_to_vec()
        .map(|(bytes, _fragment)| bytes)
        .map_err(|error| error.to_string())
}

fn is_web_url(entry: &str) -> bool {
    has_scheme(entry, "http://") || has_scheme(entry, "https://")
}

fn has_scheme(entry: &str, scheme: &str) -> bool {
    entry
        .get(..scheme.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(scheme))
}
