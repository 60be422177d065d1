//! A Jupyter notebook: each cell's source, and the text that it printed.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde_json::Value;

use super::{model::Block, render::Renderer};
use crate::text::{Fault, Place, plain};

/// Terminal colours in tracebacks, and images pasted into Markdown.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b\[[0-9;]*[A-Za-z]|data:[a-z/+-]+;base64,[A-Za-z0-9+/=]+")
        .expect("a valid pattern")
});

pub fn read(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    let damaged = || Fault::damaged("a Jupyter notebook");
    let decoded = std::io::read_to_string(plain::decode(bytes.as_slice(), out.encoding))?;
    let notebook: Value = serde_json::from_str(&decoded).map_err(|_| damaged())?;
    for (number, cell) in (1..).zip(notebook["cells"].as_array().ok_or_else(damaged)?) {
        let mut text = joined(&cell["source"], "");
        for output in cell["outputs"].as_array().into_iter().flatten() {
            let printed = match output["output_type"].as_str() {
                Some("stream") => joined(&output["text"], ""),
                Some("error") => joined(&output["traceback"], "\n"),
                _ => joined(
                    output["data"]
                        .get("text/markdown")
                        .unwrap_or(&output["data"]["text/plain"]),
                    "",
                ),
            };
            if !printed.trim().is_empty() {
                text = format!("{}\nOutput:\n{printed}", text.trim_end());
            }
        }
        let text = NOISE.replace_all(&text, "");
        out.go_to(Place::Section(format!("cell {number}").into()))?;
        out.add(Block::Lines(text.into_owned()))?;
    }
    Ok(())
}

/// A notebook stores text as a string or as a list of lines.
fn joined(text: &Value, separator: &str) -> String {
    match text {
        Value::Array(lines) => lines
            .iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(separator),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
