//! A hidden file with a JSON line for each finished step, so that a long file resumes in its
//! middle.

use std::io::{self, BufRead, BufReader};

use serde::{Serialize, de::DeserializeOwned};

use crate::{base::json, contract::error::Result, workspace::OutputFile};

pub struct Progress(pub OutputFile);

impl Progress {
    /// The steps that are stored as a `T`. Other lines are passed over.
    pub fn steps<T: DeserializeOwned>(&self) -> Vec<T> {
        let Ok(file) = self.0.read() else {
            return Vec::new();
        };
        let lines = BufReader::new(file).split(b'\n').map_while(io::Result::ok);
        lines
            .filter_map(|line| serde_json::from_slice(&line).ok())
            .collect()
    }

    /// Appends finished steps.
    pub fn add(&self, steps: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
        // The line end comes first, so that a line which a crash left half written spoils no other.
        let lines: String = steps
            .into_iter()
            .map(|step| format!("\n{}", self.0.json_line(json::value(step))))
            .collect();
        self.0
            .append(&lines)
            .map_err(|error| self.0.write_failed(&error))
    }

    /// For the model's words on their way into a file that is not written as text.
    pub fn redacted(&self, text: String) -> String {
        self.0.redacted(text)
    }

    pub fn remove(&self) {
        self.0.remove();
    }
}
