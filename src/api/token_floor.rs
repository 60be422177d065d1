//! The fewest tokens that a text can have. A server that counts far fewer did not read all of it.

/// Even a tokenizer with a very large vocabulary needs about this many tokens for `text`.
pub fn floor(text: &str) -> usize {
    let bytes_per_token = |byte: &u8| match byte {
        b'0'..=b'9' => 3,
        b'a'..=b'z' | b'A'..=b'Z' => 10,
        0x80.. => 12,
        _ => 64,
    };
    let run_tokens = |run: &[u8]| match bytes_per_token(&run[0]) {
        // Spaces and punctuation often join a neighbour's token.
        64 => run.len() / 64,
        size => run.len().div_ceil(size),
    };
    text.as_bytes()
        .chunk_by(|a, b| bytes_per_token(a) == bytes_per_token(b))
        .map(run_tokens)
        .sum()
}

/// Whether an engine that counted `reported` tokens must have dropped part of a text with this
/// `floor`. A count of zero means that the engine does not count.
pub fn is_implausibly_low(reported: u64, floor: usize) -> bool {
    reported > 0 && floor >= 100 && reported.saturating_mul(2) < floor as u64
}
