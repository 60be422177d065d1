//! Writes a number into the digits of one section of a format code.

use super::code::{Section, Token};

/// A spreadsheet keeps this many digits, which hides the rounding errors in sums.
const PRECISION: usize = 15;

/// `number` is not negative.
pub fn write(section: &Section, number: f64) -> String {
    let tokens = &section.tokens[..];
    let percents = tokens
        .iter()
        .filter(|token| **token == Token::Percent)
        .count() as i32;
    if !section.has_digits() {
        return fill_text(tokens, &general(number));
    }
    if let Some(at) = tokens
        .iter()
        .position(|token| matches!(token, Token::Exponent(_)))
    {
        return scientific(&tokens[..at], &tokens[at..], number);
    }
    let is_bar =
        |at: &usize| tokens[*at] == Token::Slash && matches!(tokens[*at - 1], Token::Digit(_));
    if let Some(fraction) = (1..tokens.len())
        .find(is_bar)
        .and_then(|at| fraction(&tokens[..at], &tokens[at + 1..], number))
    {
        return fraction;
    }
    decimal(tokens, number, 2 * percents)
}

/// As a cell with no format holds it.
pub fn general(number: f64) -> String {
    if number.fract() == 0.0 {
        number.to_string()
    } else {
        format!("{number:.14e}")
            .parse()
            .unwrap_or(number)
            .to_string()
    }
}

/// `number` times ten to the power of `power`, and a thousandth of that for each comma that ends
/// its digits.
fn decimal(tokens: &[Token], number: f64, mut power: i32) -> String {
    let point = tokens
        .iter()
        .position(|token| *token == Token::Point)
        .unwrap_or(tokens.len());
    let (whole, fraction) = tokens.split_at(point);
    let mut is_grouped = false;
    for (at, _) in tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| **token == Token::Comma)
    {
        let follows_digit = tokens[..at]
            .iter()
            .rfind(|token| **token != Token::Comma)
            .is_some_and(is_digit);
        let leads_digit = tokens[at..]
            .iter()
            .find(|token| **token != Token::Comma)
            .is_some_and(is_digit);
        is_grouped |= follows_digit && leads_digit && at < point;
        if follows_digit && !leads_digit {
            power -= 3;
        }
    }
    let (whole_digits, fraction_digits) = rounded(number, power, count_digits(fraction));
    fill_whole(whole, &whole_digits, is_grouped) + &fill_fraction(fraction, &fraction_digits)
}

/// The digits before the point, with no zero at their start, and `places` digits after it. Halves
/// round up.
fn rounded(number: f64, power: i32, places: usize) -> (String, String) {
    let written = format!("{number:.*e}", PRECISION - 1);
    let (mantissa, exponent) = written.split_once('e').unwrap_or_default();
    let digits: u64 = mantissa.replace('.', "").parse().unwrap_or(0);
    let shift = exponent.parse().unwrap_or(0) - (PRECISION as i32 - 1) + power + places as i32;
    let scaled = match 10_u64.checked_pow(shift.unsigned_abs()) {
        _ if shift >= 0 => digits.to_string() + &"0".repeat(shift as usize),
        Some(step) => ((digits + step / 2) / step).to_string(),
        None => String::new(),
    };
    let padded = format!("{:0>places$}", scaled.trim_start_matches('0'));
    let (whole, fraction) = padded.split_at(padded.len() - places);
    (whole.to_owned(), fraction.to_owned())
}

/// The digits fill their places from the right, and the first place takes all that are left.
fn fill_whole(tokens: &[Token], digits: &str, is_grouped: bool) -> String {
    let mut digits = digits.chars().rev().peekable();
    let mut places = count_digits(tokens);
    let mut written = 0;
    let mut reversed = Vec::<String>::new();
    if places == 0 {
        reversed.extend(digits.by_ref().map(String::from));
    }
    for token in tokens.iter().rev() {
        let Token::Digit(place) = token else {
            reversed.push(text_of(token, ""));
            continue;
        };
        places -= 1;
        while let Some(digit) = digits.next().or((*place == '0').then_some('0')) {
            if is_grouped && written > 0 && written % 3 == 0 {
                reversed.push(",".to_owned());
            }
            reversed.push(digit.into());
            written += 1;
            if places > 0 || digits.peek().is_none() {
                break;
            }
        }
    }
    reversed.into_iter().rev().collect()
}

/// `tokens` start with the point. Zeros at the end stay only where the code has a `0`.
fn fill_fraction(tokens: &[Token], digits: &str) -> String {
    let significant = digits.trim_end_matches('0').len();
    let mut digits = digits.chars().enumerate();
    let mut written = String::new();
    for token in tokens {
        match token {
            Token::Digit(place) => written.extend(
                digits
                    .next()
                    .filter(|(index, _)| *index < significant || *place == '0')
                    .map(|(_, digit)| digit),
            ),
            other => written += &text_of(other, ""),
        }
    }
    written
}

/// `exponent` starts with its `E`. With several digits before the point, the exponent is a multiple
/// of their count.
fn scientific(mantissa: &[Token], exponent: &[Token], number: f64) -> String {
    let point = mantissa
        .iter()
        .position(|token| *token == Token::Point)
        .unwrap_or(mantissa.len());
    let width = count_digits(&mantissa[..point]) as i32;
    let places = count_digits(&mantissa[point..]);
    let magnitude = if number == 0.0 {
        0
    } else {
        number.log10().floor() as i32
    };
    let mut power = if width == 0 {
        magnitude + 1
    } else {
        magnitude.div_euclid(width) * width
    };
    // Rounding may carry, as from 9.99 to 10.0.
    if rounded(number, -power, places).0.len() as i32 > width {
        power += width.max(1);
    }
    let sign = match exponent[0] {
        _ if power < 0 => "-",
        Token::Exponent(true) => "+",
        _ => "",
    };
    format!(
        "{}E{sign}{}",
        decimal(mantissa, number, -power),
        fill_whole(&exponent[1..], &power.abs().to_string(), false)
    )
}

/// `above` and `below` are the tokens on each side of the bar. None if those are no fraction after
/// all.
fn fraction(above: &[Token], below: &[Token], number: f64) -> Option<String> {
    let is_of_denominator = |token: &&Token| {
        is_digit(token) || matches!(token, Token::Text(text) if text.parse::<u8>().is_ok())
    };
    let (denominator, suffix) = below.split_at(below.iter().take_while(is_of_denominator).count());
    let (whole, _) = above.split_at(
        above.len()
            - above
                .iter()
                .rev()
                .take_while(|token| is_digit(token))
                .count(),
    );
    let is_mixed = count_digits(whole) > 0;
    let part = if is_mixed { number.fract() } else { number };

    let stated: String = denominator
        .iter()
        .map(|token| {
            if *token == Token::Digit('0') {
                "0".into()
            } else {
                text_of(token, "")
            }
        })
        .collect();
    let error = |denominator: &u32| {
        (part - (part * f64::from(*denominator)).round() / f64::from(*denominator)).abs()
    };
    let denominator = match stated.parse() {
        Ok(stated @ 1..) => stated,
        _ => (1..10_u32.pow(denominator.len().min(4) as u32))
            .min_by(|a, b| error(a).total_cmp(&error(b)))?,
    };
    let numerator = (part * f64::from(denominator)).round();
    let suffix = fill_text(suffix, "");
    if is_mixed && (numerator == 0.0 || numerator == f64::from(denominator)) {
        return Some(
            fill_whole(
                whole,
                &number.round().to_string(),
                whole.contains(&Token::Comma),
            ) + &suffix,
        );
    }
    let digits = if is_mixed && number >= 1.0 {
        number.trunc().to_string()
    } else {
        String::new()
    };
    Some(format!(
        "{}{numerator}/{denominator}{suffix}",
        fill_whole(whole, &digits, whole.contains(&Token::Comma))
    ))
}

/// For tokens with no digits. `value` stands for `General` and `@`.
fn fill_text(tokens: &[Token], value: &str) -> String {
    tokens.iter().map(|token| text_of(token, value)).collect()
}

fn text_of(token: &Token, value: &str) -> String {
    let text = match token {
        Token::Text(text) => text,
        Token::Point => ".",
        Token::Percent => "%",
        Token::Slash => "/",
        Token::General | Token::CellText => value,
        Token::Digit(_) | Token::Comma | Token::Exponent(_) => "",
    };
    text.to_owned()
}

fn is_digit(token: &Token) -> bool {
    matches!(token, Token::Digit(_))
}

fn count_digits(tokens: &[Token]) -> usize {
    tokens.iter().filter(|token| is_digit(token)).count()
}
