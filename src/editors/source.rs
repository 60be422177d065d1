//! The text of a file that is edited in place, and the way back to its bytes.

use std::{cell::Cell, ops::Range};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Written;
use crate::{contract::warning::Warning, text::Fault};

pub struct Source {
    /// Without its BOM, and with its own line ends.
    pub text: String,
    encoding: &'static Encoding,
    has_bom: bool,
    /// A position and its line, from which the next line is counted on.
    counted: Cell<(usize, usize)>,
}

impl Source {
    /// A byte that does not decode could not be written back, so it is refused.
    pub fn decode(bytes: &[u8], given: &'static Encoding) -> Result<Self, Fault> {
        let (encoding, bom) = Encoding::for_bom(bytes).unwrap_or((given, 0));
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[bom..]);
        match text.filter(|text| !text.contains('\0')) {
            Some(text) => Ok(Self {
                text: text.into_owned(),
                encoding,
                has_bom: bom > 0,
                counted: Cell::new((0, 1)),
            }),
            None => Err(Fault::unreadable(format!(
                "it is not {} text; pass its encoding",
                encoding.name()
            ))),
        }
    }

    /// Positions must come in order.
    pub fn place(&self, position: usize) -> String {
        let (start, mut line) = self.counted.get();
        let between = &self.text.as_bytes()[start..position.max(start)];
        for at in memchr::memchr2_iter(b'\n', b'\r', between) {
            line += usize::from(!between[at..].starts_with(b"\r\n"));
        }
        self.counted.set((position.max(start), line));
        format!("line {line}")
    }

    /// The new text as the file was saved: in its encoding, and with its BOM.
    pub fn encode(&self, text: &str, mut notes: Vec<Warning>) -> Written {
        let text = [if self.has_bom { "\u{FEFF}" } else { "" }, text].concat();
        let bytes = if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else if let (bytes, _, false) = self.encoding.encode(&text) {
            bytes.into_owned()
        } else {
            notes.push(Warning::NowUtf8);
            UTF_8.encode(&text).0.into_owned()
        };
        Written { bytes, notes }
    }
}

/// `text` with each of these ranges replaced. They come in order, and do not overlap.
pub fn spliced(
    text: &str,
    edits: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>,
) -> String {
    let mut spliced = String::with_capacity(text.len());
    let mut position = 0;
    for (range, replacement) in edits {
        spliced.extend([&text[position..range.start], replacement.as_ref()]);
        position = range.end;
    }
    spliced + &text[position..]
}

/// The line end that `text` uses.
pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
