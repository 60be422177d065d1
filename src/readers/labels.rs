//! Writes the number of a list's item, for every format that stores only the rule for it.

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Numerals {
    #[default]
    Arabic,
    /// 01, 02
    Padded,
    /// 1st, 2nd
    Ordinal,
    Letters {
        is_upper: bool,
    },
    Roman {
        is_upper: bool,
    },
    Chinese,
    Circled,
    None,
}

impl Numerals {
    /// By the first number, as HTML and OpenDocument name them.
    pub fn starting_with(first: &str) -> Self {
        match first.chars().next() {
            Some(first @ ('a' | 'A')) => Self::Letters {
                is_upper: first == 'A',
            },
            Some(first @ ('i' | 'I')) => Self::Roman {
                is_upper: first == 'I',
            },
            Some('一') => Self::Chinese,
            Some('①') => Self::Circled,
            Some(_) => Self::Arabic,
            None => Self::None,
        }
    }

    /// A number that these numerals cannot write is given in digits.
    pub fn write(self, number: usize) -> String {
        let in_case = |lower: String, is_upper| {
            if is_upper {
                lower.to_uppercase()
            } else {
                lower
            }
        };
        match (self, number) {
            (Self::None, _) => String::new(),
            (Self::Padded, _) => format!("{number:02}"),
            (Self::Ordinal, _) => {
                let ending = if number / 10 % 10 != 1 {
                    ["th", "st", "nd", "rd"].get(number % 10)
                } else {
                    None
                };
                format!("{number}{}", ending.unwrap_or(&"th"))
            }
            // After z come aa and bb.
            (Self::Letters { is_upper }, 1..=780) => in_case(
                char::from(b'a' + ((number - 1) % 26) as u8)
                    .to_string()
                    .repeat(number.div_ceil(26)),
                is_upper,
            ),
            (Self::Roman { is_upper }, 1..=3999) => in_case(roman(number), is_upper),
            (Self::Chinese, 1..=99) => chinese(number),
            (Self::Circled, 1..=20) => ('①'..).nth(number - 1).into_iter().collect(),
            _ => number.to_string(),
        }
    }
}

fn roman(number: usize) -> String {
    let digit = |value: usize, [one, five, ten]: [&str; 3]| match value {
        4 => [one, five].concat(),
        9 => [one, ten].concat(),
        _ => five.repeat(value / 5) + &one.repeat(value % 5),
    };
    [
        "m".repeat(number / 1000),
        digit(number / 100 % 10, ["c", "d", "m"]),
        digit(number / 10 % 10, ["x", "l", "c"]),
        digit(number % 10, ["i", "v", "x"]),
    ]
    .concat()
}

fn chinese(number: usize) -> String {
    let digit = |value: usize| "一二三四五六七八九".chars().nth(value.checked_sub(1)?);
    [
        digit(number / 10).filter(|_| number >= 20),
        (number >= 10).then_some('十'),
        digit(number % 10),
    ]
    .into_iter()
    .flatten()
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_word_writes_them() {
        let written = [
            ("a", 28),
            ("I", 1949),
            ("i", 44),
            ("一", 21),
            ("一", 10),
            ("①", 3),
        ]
        .map(|(first, number)| Numerals::starting_with(first).write(number));
        assert_eq!(written, ["bb", "MCMXLIX", "xliv", "二十一", "十", "③"]);
        assert_eq!(
            [2, 12, 21].map(|number| Numerals::Ordinal.write(number)),
            ["2nd", "12th", "21st"]
        );
    }
}
