//! A view is some of a file's text as a person reads it, with the way back to the file's bytes.

use std::{ops::Range, sync::LazyLock};

use percent_encoding::percent_decode_str;
use regex::Regex;

/// An entity, bytes of an address, an escape of JSON or Office, or a hyphen at a line's end.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let json = r#"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}|\\["\\/nrt]"#;
    Regex::new(&format!(r"&#?[0-9A-Za-z]{{1,31}};|(?:%[89A-Fa-f][0-9A-Fa-f]){{2,}}|%[0-7][0-9A-Fa-f]|{json}|_x00[0-9A-F]{{2}}_|-\r?\n")).expect("a valid pattern")
});

#[derive(Default)]
pub struct View {
    pub text: String,
    pieces: Vec<Piece>,
}

struct Piece {
    /// In the view.
    bytes: Range<usize>,
    raw: Range<usize>,
    /// It is an escape, so it can only be replaced whole.
    is_escape: bool,
}

impl View {
    /// Those `bytes` of `file`, as they are.
    pub fn plain(file: &str, bytes: Range<usize>) -> Self {
        let mut view = Self::default();
        view.push(&file[bytes.clone()], bytes, false);
        view
    }

    /// Those `bytes` of `file`, without their escapes.
    pub fn decoded(file: &str, bytes: Range<usize>) -> Self {
        let mut view = Self::default();
        view.add(file, bytes);
        view
    }

    /// Adds those `bytes` of `file`, without their escapes.
    pub fn add(&mut self, file: &str, bytes: Range<usize>) {
        let mut position = bytes.start;
        for escape in ESCAPE.find_iter(&file[bytes.clone()]) {
            let raw = bytes.start + escape.start()..bytes.start + escape.end();
            let meaning = match escape.as_str().starts_with('-') {
                true => file[raw.end..]
                    .starts_with(char::is_lowercase)
                    .then(String::new),
                false => meaning_of(escape.as_str()),
            };
            if let Some(meaning) = meaning {
                self.push(&file[position..raw.start], position..raw.start, false);
                position = raw.end;
                self.push(&meaning, raw, true);
            }
        }
        self.push(&file[position..bytes.end], position..bytes.end, false);
    }

    /// Parts two words with a sign that the file does not have.
    pub fn separate(&mut self, sign: char) {
        if !self.text.ends_with(sign) {
            self.text.push(sign);
        }
    }

    fn push(&mut self, text: &str, raw: Range<usize>, is_escape: bool) {
        if !text.is_empty() {
            let bytes = self.text.len()..self.text.len() + text.len();
            self.text += text;
            self.pieces.push(Piece {
                bytes,
                raw,
                is_escape,
            });
        }
    }

    /// The stretches of the file that these `bytes` of the view come from.
    pub fn raw(&self, bytes: Range<usize>) -> Vec<Range<usize>> {
        let first = self
            .pieces
            .partition_point(|piece| piece.bytes.end <= bytes.start);
        let mut stretches: Vec<Range<usize>> = Vec::new();
        for piece in self.pieces[first..]
            .iter()
            .take_while(|piece| piece.bytes.start < bytes.end)
        {
            let mut raw = piece.raw.clone();
            if !piece.is_escape {
                raw.start += bytes.start.saturating_sub(piece.bytes.start);
                raw.end -= piece.bytes.end.saturating_sub(bytes.end);
            }
            match stretches.last_mut() {
                Some(last) if last.end == raw.start => last.end = raw.end,
                _ => stretches.push(raw),
            }
        }
        stretches
    }
}

/// None for something that only looks like an escape.
fn meaning_of(escape: &str) -> Option<String> {
    match escape.as_bytes()[0] {
        b'%' => Some(percent_decode_str(escape).decode_utf8().ok()?.into_owned()),
        b'\\' => serde_json::from_str(&format!("\"{escape}\"")).ok(),
        b'_' => Some(char::from(u8::from_str_radix(&escape[4..6], 16).ok()?).to_string()),
        _ => Some(html_escape::decode_html_entities(escape).into_owned())
            .filter(|meaning| meaning != escape),
    }
}
