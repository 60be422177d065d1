//! Every setting, once. The flags, the variables, `doctor`, `config`, both manifests and the table
//! in `docs/configuration.md` are all made from these rows.

use crate::base::json::MAX_SAFE_INTEGER;

pub struct Setting {
    /// Such as `PICO_BASE_URL`. The flag is then `--base-url`, and the manifests' key `base_url`.
    pub variable: &'static str,
    pub kind: Kind,
    /// The label in a host's settings form.
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "the manifests are written by a test")
    )]
    pub title: &'static str,
    pub meaning: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Url,
    Name,
    /// It has no flag, because other users can read a command line.
    Secret,
    /// A whole number from `least` to `most`.
    Count {
        default: Option<u64>,
        least: u64,
        most: u64,
    },
    /// True or false, and false by default.
    Switch,
    /// In the variable they are separated as in `PATH`.
    Folders,
}

macro_rules! table {
    ($($name:ident: $kind:expr, $title:literal, $meaning:literal;)*) => {
        $(pub const $name: &Setting = &Setting {
            variable: concat!("PICO_", stringify!($name)),
            kind: $kind,
            title: $title,
            meaning: $meaning,
        };)*
        pub const ALL: &[&Setting] = &[$($name),*];
    };
}

table! {
    BASE_URL: Kind::Url, "Server URL",
        "The model server's address, such as http://localhost:11434.";
    TIMEOUT_MS: Kind::Count { default: Some(300_000), least: 1, most: i32::MAX as u64 }, "Timeout (ms)",
        "How long a request may queue and run.";
    MAX_CONCURRENT_REQUESTS: Kind::Count { default: Some(1), least: 1, most: MAX_SAFE_INTEGER }, "Concurrent requests",
        "How many requests the server gets at once. Several large models at once can exhaust a Mac's memory.";
    ABORT_ON_CANCEL: Kind::Switch, "Abort on cancel",
        "Close a request that is cancelled or times out. Leave this off for Pico.";
    MODEL: Kind::Name, "Default model",
        "The model that the delegation tools use when a call names none.";
    CONTEXT_TOKENS: Kind::Count { default: None, least: 1, most: MAX_SAFE_INTEGER }, "Context (tokens)",
        "The context that the delegation tools plan for. Without it they use what the engine has loaded, or else 4096.";
    RETRY_SECONDS: Kind::Count { default: Some(180), least: 1, most: 86_400 }, "Retry time (s)",
        "How long a delegated job waits for an engine that is busy or restarting.";
    CACHE_MB: Kind::Count { default: Some(512), least: 0, most: 1_000_000 }, "Cache (MB)",
        "How much converted text of documents is kept on disk. 0 keeps none.";
    OCR: Kind::Name, "OCR program",
        "The program that reads scans, which takes Tesseract's arguments, or off. Without it the bridge looks for tesseract.";
    OCR_LANGUAGES: Kind::Name, "OCR languages",
        "The languages of scans, as Tesseract names them, such as deu+fra. Without it they are read as English.";
    API_KEY: Kind::Secret, "API key",
        "Sent to the server as a Bearer token. Set it only if the server asks for one.";
    WORKSPACE: Kind::Folders, "Workspace folders",
        "The folders that the delegation tools may read and write.";
    PRIVATE: Kind::Folders, "Private folders",
        "Folders whose text, and whatever a model says of it, must stay out of tool results.";
    PRIVATE_HEADERS: Kind::Name, "Private tables' headers",
        "With show, pico_query tells the names of a private table's columns. Otherwise it gives only their positions.";
}

impl Setting {
    /// Such as `base_url`.
    pub fn key(&self) -> String {
        self.variable
            .trim_start_matches("PICO_")
            .to_ascii_lowercase()
    }

    /// Such as `base-url`.
    pub fn flag(&self) -> Option<String> {
        (self.kind != Kind::Secret).then(|| self.key().replace('_', "-"))
    }

    pub fn default(&self) -> Option<String> {
        match self.kind {
            Kind::Count { default, .. } => default.map(|number| number.to_string()),
            Kind::Switch => Some(false.to_string()),
            _ => None,
        }
    }
}
