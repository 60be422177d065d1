//! What OCR made of a picture. It is fallible, so whatever comes from it says so.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

/// Some for text that was read by OCR, and for a picture that was.
pub type Ocr = Option<Arc<Recognised>>;

#[derive(Default, Serialize, Deserialize)]
pub struct Recognised {
    pub text: String,
    /// The figures that the engine was unsure of, which verify nothing.
    pub doubted: Vec<String>,
}

impl Recognised {
    /// Where `text` has one of the doubted figures, and not a longer one.
    pub fn doubts_in(&self, text: &str) -> Vec<Range<usize>> {
        let is_digit = |character: char| character.is_ascii_digit();
        let mut doubts = Vec::new();
        for figure in &self.doubted {
            for (start, _) in text.match_indices(figure) {
                let end = start + figure.len();
                let before = text[..start]
                    .strip_suffix(['.', ','])
                    .unwrap_or(&text[..start]);
                let after = text[end..].strip_prefix(['.', ',']).unwrap_or(&text[end..]);
                if !before.ends_with(is_digit) && !after.starts_with(is_digit) {
                    doubts.push(start..end);
                }
            }
        }
        doubts
    }
}
