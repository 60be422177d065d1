//! Splits rich text into its groups, control words and bytes.

use std::iter;

pub enum Token<'a> {
    Open,
    Close,
    /// A control word with its number, or a sign such as `~`.
    Control(&'a str, Option<i32>),
    /// In the encoding of the current font.
    Byte(u8),
}

pub fn tokens(mut rest: &[u8]) -> impl Iterator<Item = Token<'_>> {
    iter::from_fn(move || {
        loop {
            let first;
            (first, rest) = rest.split_first()?;
            return Some(match first {
                b'{' => Token::Open,
                b'}' => Token::Close,
                b'\r' | b'\n' | 0 => continue,
                b'\\' => {
                    let token;
                    (token, rest) = escaped(rest)?;
                    token
                }
                byte => Token::Byte(*byte),
            });
        }
    })
}

/// What follows a backslash, and the rest.
fn escaped(bytes: &[u8]) -> Option<(Token<'_>, &[u8])> {
    let letters = bytes
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    match bytes {
        [b'\'', high, low, rest @ ..] => {
            let digit = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or(0) as u8;
            return Some((Token::Byte(digit(high) << 4 | digit(low)), rest));
        }
        [byte @ (b'\\' | b'{' | b'}'), rest @ ..] => return Some((Token::Byte(*byte), rest)),
        // TextEdit ends a paragraph with a backslash before the line's end.
        [b'\r' | b'\n', rest @ ..] => return Some((Token::Control("par", None), rest)),
        [_, rest @ ..] if letters == 0 => {
            return Some((
                Token::Control(str::from_utf8(&bytes[..1]).unwrap_or_default(), None),
                rest,
            ));
        }
        _ => {}
    }
    let (word, rest) = bytes.split_at(letters);
    let sign = usize::from(matches!(rest, [b'-', b'0'..=b'9', ..]));
    let (digits, rest) = rest.split_at(
        sign + rest[sign..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count(),
    );
    let number = str::from_utf8(digits).ok()?.parse::<i32>().ok();
    let rest = rest.strip_prefix(b" ").unwrap_or(rest);
    let binary = if word == b"bin" {
        number.unwrap_or(0).max(0) as usize
    } else {
        0
    };
    (letters > 0).then_some((
        Token::Control(str::from_utf8(word).ok()?, number),
        rest.get(binary..).unwrap_or_default(),
    ))
}
