//! Bounds on the tokens in a text, without the model's tokenizer.
//! Bytes per token run from 1 (digits, or Japanese in a small vocabulary) to about 5, so both go by kind of character.

/// A cautious count: meant to be at or above the real one.
pub fn estimate(text: &str) -> usize {
    costs(text).sum()
}

/// The length of the longest start of `text` whose estimate is within `budget`.
pub fn fit(text: &str, budget: usize) -> usize {
    let mut total = 0;
    let over = costs(text).position(|cost| {
        total += cost;
        total > budget
    });
    over.map_or(text.len(), |index| text.floor_char_boundary(index))
}

/// Every byte is a token, except that lower-case letters ride along: one after a letter, two after a space.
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
