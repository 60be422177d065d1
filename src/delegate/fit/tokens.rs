//! A count of tokens without the model's tokenizer. It errs on the high side.
//!
//! A token may hold one byte, as with digits or with Japanese in a small vocabulary, or about five, as in English.
//! So every byte counts as a token, except in words of lower-case letters, which every tokenizer shortens.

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

/// Each byte costs 1 or 0. A lower-case letter costs nothing if it follows a letter that was counted,
/// and so do the first two after a space.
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
