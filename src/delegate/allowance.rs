//! How much one result of `pico_read` or `pico_query` may still hold: `read_tokens`, and for a host
//! no more than a page.

use serde::Serialize;

use crate::{
    base::{json, limits},
    delegate::fit::{likely_prefix_within, likely_tokens},
};

/// For the result's other fields.
const FRAME_BYTES: usize = 1000;

#[derive(Clone)]
pub struct Allowance {
    tokens: usize,
    /// Of JSON.
    bytes: usize,
    /// The first entry or passage is given whatever it takes, so that paging always gets on.
    is_untouched: bool,
}

impl Allowance {
    pub fn new(tokens: usize, is_paged: bool) -> Self {
        Self {
            tokens,
            bytes: if is_paged {
                limits::PAGE_CHARACTERS - FRAME_BYTES
            } else {
                usize::MAX
            },
            is_untouched: true,
        }
    }

    /// What is left of `read_tokens`.
    pub fn tokens(&self) -> usize {
        self.tokens
    }

    /// Whether the result is for a host, and so has a limit on its size.
    pub fn is_paged(&self) -> bool {
        self.bytes <= limits::PAGE_CHARACTERS
    }

    /// What is left of a page, in bytes of JSON.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// For what the result holds beside its entries or passages.
    pub fn make_room_for(&mut self, value: &impl Serialize) {
        self.bytes = self
            .bytes
            .saturating_sub(json::to_text(value).len())
            .max(self.bytes / 4);
    }

    /// False if `value` does not fit.
    pub fn take(&mut self, value: &impl Serialize) -> bool {
        let json = json::to_text(value);
        let tokens = likely_tokens(&json);
        let fits = std::mem::take(&mut self.is_untouched)
            || tokens <= self.tokens && json.len() < self.bytes;
        self.tokens = self.tokens.saturating_sub(tokens);
        self.bytes = self.bytes.saturating_sub(json.len() + 1);
        fits
    }

    /// How much of `text` fits beside its `fields`. It ends with a line or a word if it can, which
    /// keeps an API key in one passage for redaction.
    pub fn take_text(&mut self, fields: &impl Serialize, text: &str) -> usize {
        let is_first = self.is_untouched;
        let for_text = self.tokens;
        self.take(fields);
        let mut fits = likely_prefix_within(text, if is_first { for_text } else { self.tokens });
        while fits > 0 && json::to_text(&&text[..fits]).len() > self.bytes {
            fits = text.floor_char_boundary(fits * 3 / 4);
        }
        let length = match text[..fits]
            .rfind('\n')
            .or_else(|| text[..fits].rfind([' ', '"', ',']).filter(|_| is_first))
        {
            _ if fits == text.len() => fits,
            Some(end) => end + 1,
            None if is_first => text.ceil_char_boundary(fits.max(1)),
            None => 0,
        };
        self.tokens = self.tokens.saturating_sub(likely_tokens(&text[..length]));
        self.bytes = self
            .bytes
            .saturating_sub(json::to_text(&&text[..length]).len());
        length
    }
}
