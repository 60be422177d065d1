//! Counts of tokens without the model's tokenizer. The estimate that guards the context errs on the
//! high side.
//!
//! A token may hold one byte, as with digits or with Japanese in a small vocabulary, or about five,
//! as in English. So every byte counts as a token, except in words of lower-case letters, which
//! every tokenizer shortens.

use crate::text::words::is_unspaced;

/// Meant to be at or above the real count.
pub fn estimate(text: &str) -> usize {
    costs(text).sum()
}

/// The length of the longest start of `text` whose estimate is within `budget`.
pub fn prefix_within(text: &str, budget: usize) -> usize {
    let mut total = 0;
    let over = costs(text).position(|cost| {
        total += cost;
        total > budget
    });
    over.map_or(text.len(), |index| text.floor_char_boundary(index))
}

/// Each byte costs 1 or 0. A lower-case letter costs nothing if it follows a letter that was
/// counted, and so do the first two after a space.
fn costs(text: &str) -> impl Iterator<Item = usize> {
    text.bytes().scan(0_u8, |free_letters, byte| {
        let is_free = byte.is_ascii_lowercase() && *free_letters > 0;
        *free_letters = match byte {
            _ if is_free => *free_letters - 1,
            b' ' => 2,
            _ => u8::from(byte.is_ascii_alphabetic()),
        };
        Some(usize::from(!is_free))
    })
}

/// About what a usual tokenizer makes of `text`. It is for `read_tokens`, where too much is as
/// wrong as too little.
pub fn likely_tokens(text: &str) -> usize {
    likely_costs(text)
        .map(|(_, cost)| cost)
        .sum::<usize>()
        .div_ceil(PARTS_OF_TOKEN)
}

/// The length of the longest start of `text` that is likely to be within `budget`.
pub fn likely_prefix_within(text: &str, budget: usize) -> usize {
    let mut total = 0;
    let over = likely_costs(text).find(|(_, cost)| {
        total += cost;
        total > budget.saturating_mul(PARTS_OF_TOKEN)
    });
    over.map_or(text.len(), |(at, _)| at)
}

const PARTS_OF_TOKEN: usize = 12;

/// Each character's position and cost. A word starts a token, and a long one soon needs another.
fn likely_costs(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let mut previous = ' ';
    let mut letters = 0;
    text.char_indices().map(move |(at, character)| {
        let starts_word =
            !previous.is_alphabetic() || character.is_uppercase() && previous.is_lowercase();
        letters = if starts_word { 1 } else { letters + 1 };
        let cost = match character {
            ' ' => usize::from(previous == ' '),
            '0'..='9' => 8,
            _ if !character.is_ascii() && is_unspaced(character) => 11,
            _ if !character.is_alphabetic() => {
                if character == previous {
                    2
                } else {
                    9
                }
            }
            _ if starts_word => 12,
            _ if !character.is_ascii() || character.is_uppercase() => 3,
            _ => {
                if letters > 6 {
                    2
                } else {
                    0
                }
            }
        };
        previous = character;
        (at, cost)
    })
}
