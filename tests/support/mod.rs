//! What the tests, the live suite and the benchmark share: a scripted Pico and clients for the real
//! binary.
#![allow(dead_code, unused_imports, reason = "each user needs a different part")]

mod bridge;
pub mod files;
pub mod http;
mod pico;
pub mod schemas;

use std::{
    fs,
    path::Path,
    thread,
    time::{Duration, Instant},
};

pub use bridge::{Bridge, Setup, Transport, call_message, modern, peak_of, request};
pub use pico::{CHAT_PATH, Exchange, Pico, Reply, Seen, chat_reply, unused_url};
pub use serde_json::{Value, json};
use tempfile::TempDir;

pub const CHAT: &str = "pico_chat_completions";
/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(2));
    }
}

#[track_caller]
pub fn assert_says(value: &Value, phrase: &str) {
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    assert!(text.contains(phrase), "expected {phrase:?} in {text:.2000}");
}

#[track_caller]
pub fn assert_fails(result: &Value, kind: &str, phrase: &str) {
    assert_eq!(result["kind"], kind, "{:.2000}", result.to_string());
    assert_says(&result["message"], phrase);
}

/// One field of each item in an array.
pub fn pluck(items: &Value, field: &str) -> Value {
    items
        .as_array()
        .unwrap_or_else(|| panic!("not an array: {items}"))
        .iter()
        .map(|item| item[field].clone())
        .collect()
}

/// `base` with the fields of `more`.
pub fn with(base: &Value, more: Value) -> Value {
    let mut merged = base.as_object().unwrap().clone();
    merged.extend(more.as_object().unwrap().clone());
    merged.into()
}

pub fn repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read_json(path: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(repository(path)).unwrap()).unwrap()
}

/// A scratch folder.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::new();
        files
            .iter()
            .for_each(|(name, text)| drop(folder.write(name, text)));
        folder
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A file of zeros that takes no room on disk.
    pub fn sparse(&self, name: &str, bytes: u64) -> String {
        fs::File::create(self.path(name))
            .unwrap()
            .set_len(bytes)
            .unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn rows(&self, name: &str) -> Value {
        let row = |line| {
            serde_json::from_str::<Value>(line)
                .inspect(|row| schemas::check("results/stored_row.json", row))
                .unwrap()
        };
        self.read(name).lines().map(row).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        Path::new(&self.path(name)).exists()
    }
}
