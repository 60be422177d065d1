//! Counts of tokens without the model's tokenizer. The estimate that guards the context errs on the
//! high side.
//!
//! A token may hold one byte, as with digits or with Japanese in a small vocabulary, or about five,
//! as in English. So every byte counts as a token, except in words of lower-case letters, which
//! every tokenizer shortens.

use crate::text::words::is_unspaced;

const PARTS_OF_TOKEN: usize = 12;

/// Meant to be at or above the real count.
pub fn estimate(text: &str) -> usize {
    let mut free_letters = 0;
    let mut total = 0;
    for byte in text.bytes() {
        total += cost(byte, &mut free_letters);
    }
    total
}

/// The length of the longest start of `text` whose estimate is within `budget`, and that estimate.
pub fn prefix_within(text: &str, budget: usize) -> (usize, usize) {
    let mut free_letters = 0;
    let mut total = 0;
    for (index, byte) in text.bytes().enumerate() {
        total += cost(byte, &mut free_letters);
        if total > budget {
            // If this is inside a letter, each of its earlier bytes has cost 1.
            let length = text.floor_char_boundary(index);
            return (length, budget - (index - length));
        }
    }
    (text.len(), total)
}

/// Each byte costs 1 or 0. A lower-case letter costs nothing if it follows a letter that was
/// counted, and so do the first two after a space.
// Every byte passes through here, and a build for size would not inline it.
#[inline(always)]
fn cost(byte: u8, free_letters: &mut u8) -> usize {
    if byte.is_ascii_lowercase() && *free_letters > 0 {
        *free_letters -= 1;
        return 0;
    }
    *free_letters = match byte {
        b' ' => 2,
        _ => u8::from(byte.is_ascii_alphabetic()),
    };
    1
}

/// About what a usual tokenizer makes of `text`. It is for `read_tokens`, where too much is as
/// wrong as too little.
pub fn likely_tokens(text: &str) -> usize {
    let (_, parts) = likely_start(text, usize::MAX);
    parts.div_ceil(PARTS_OF_TOKEN)
}

/// The length of the longest start of `text` that is likely to be within `budget`.
pub fn likely_prefix_within(text: &str, budget: usize) -> usize {
    let (length, _) = likely_start(text, budget.saturating_mul(PARTS_OF_TOKEN));
    length
}

/// The length of the longest start of `text` within so many parts of a token, and its parts. A word
/// starts a token, and a long one soon needs another.
fn likely_start(text: &str, most_parts: usize) -> (usize, usize) {
    let mut previous = ' ';
    // In the word so far.
    let mut letters = 0;
    let mut parts = 0;
    for (at, character) in text.char_indices() {
        letters = match character {
            'a'..='z' => letters + 1,
            ' ' => 0,
            _ if !character.is_alphabetic() => 0,
            _ if character.is_uppercase() && previous.is_lowercase() => 1,
            _ => letters + 1,
        };
        let cost = match character {
            'a'..='z' if letters > 1 => 2 * usize::from(letters > 6),
            ' ' => usize::from(previous == ' '),
            '0'..='9' => 8,
            _ if !character.is_ascii() && is_unspaced(character) => 11,
            _ if letters == 0 && character == previous => 2,
            _ if letters == 0 => 9,
            _ if letters == 1 => 12,
            _ => 3,
        };
        if parts + cost > most_parts {
            return (at, parts);
        }
        parts += cost;
        previous = character;
    }
    (text.len(), parts)
}
