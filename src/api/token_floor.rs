//! The fewest tokens that a text can have. A server that counts far fewer did not read all of it.

const SPACES_PER_TOKEN: u8 = 64;

/// Even a tokenizer with a very large vocabulary needs about this many tokens for `text`.
pub fn floor(text: &str) -> usize {
    let mut tokens = 0;
    let mut run_size = 0;
    // The bytes that still fit before the next token is counted.
    let mut room = 0;
    for byte in text.bytes() {
        let size = bytes_per_token(byte);
        if size != run_size {
            run_size = size;
            // Spaces and punctuation often join a neighbour's token, so only a full one counts.
            room = if size == SPACES_PER_TOKEN {
                size - 1
            } else {
                0
            };
        }
        if room == 0 {
            tokens += 1;
            room = size;
        }
        room -= 1;
    }
    tokens
}

fn bytes_per_token(byte: u8) -> u8 {
    match byte {
        b'0'..=b'9' => 3,
        b'a'..=b'z' | b'A'..=b'Z' => 10,
        0x80.. => 12,
        _ => SPACES_PER_TOKEN,
    }
}

/// Whether an engine that counted `reported` tokens must have dropped part of a text with this
/// `floor`. A count of zero means that the engine does not count.
pub fn is_implausibly_low(reported: u64, floor: usize) -> bool {
    reported > 0 && floor >= 100 && reported.saturating_mul(2) < floor as u64
}
