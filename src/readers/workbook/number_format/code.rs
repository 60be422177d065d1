//! Reads a format code, such as `#,##0.00;[Red](#,##0.00)`, into its sections and their tokens.

/// One of the parts between semicolons.
#[derive(Default)]
pub struct Section {
    /// As in `[>=1000]`: the comparison, and what a number is compared with.
    pub condition: Option<(String, f64)>,
    pub tokens: Vec<Token>,
    pub has_date: bool,
    pub has_time: bool,
    /// It counts hours or minutes without starting over, as `[h]:mm` does.
    pub is_elapsed: bool,
}

#[derive(Clone, PartialEq)]
pub enum Token {
    Text(String),
    /// `0`, `#` or `?`.
    Digit(char),
    Point,
    Comma,
    Percent,
    Slash,
    /// With whether a positive exponent shows its sign.
    Exponent(bool),
    General,
    /// `@`, which stands for a cell's text.
    CellText,
}

/// There is always at least one.
pub fn sections(code: &str) -> Vec<Section> {
    let mut sections = vec![Section::default()];
    let mut rest = code;
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix(';') {
            sections.push(Section::default());
            rest = after;
        } else if let Some(section) = sections.last_mut() {
            rest = section.take_token(rest);
        }
    }
    sections
}

impl Section {
    pub fn has(&self, token: &Token) -> bool {
        self.tokens.contains(token)
    }

    pub fn has_digits(&self) -> bool {
        self.tokens
            .iter()
            .any(|token| matches!(token, Token::Digit(_)))
    }

    /// Whether `number` meets its condition, if it has one.
    pub fn applies_to(&self, number: f64) -> bool {
        let Some((comparison, bound)) = &self.condition else {
            return true;
        };
        comparison.contains('<') && number < *bound
            || comparison.contains('>') && number > *bound
            || comparison.contains('=') && number == *bound
    }

    /// Gives the code after the token that `code` starts with.
    fn take_token<'a>(&mut self, code: &'a str) -> &'a str {
        for word in ["General", "G/標準", "G/通用格式", "G/표준", "Standard"] {
            if code
                .get(..word.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(word))
            {
                self.tokens.push(Token::General);
                return &code[word.len()..];
            }
        }
        let mut letters = code.chars();
        let Some(first) = letters.next() else {
            return code;
        };
        let after = letters.as_str();
        let token = match first {
            '"' | '[' => {
                let (inner, rest) = after
                    .split_once(if first == '"' { '"' } else { ']' })
                    .unwrap_or((after, ""));
                if first == '"' {
                    self.tokens.push(Token::Text(inner.to_owned()))
                } else {
                    self.take_bracket(inner)
                }
                return rest;
            }
            '\\' => Token::Text(letters.next().map(String::from).unwrap_or_default()),
            // These leave the width of the next letter, or fill the cell with it. Neither shows
            // that letter.
            '_' | '*' => Token::Text(letters.next().map_or("", |_| " ").to_owned()),
            '0' | '#' | '?' => Token::Digit(first),
            '.' => Token::Point,
            ',' => Token::Comma,
            '%' => Token::Percent,
            '/' => {
                // A fraction may have spaces around its bar.
                let is_fraction = self.has_digits() && after.trim_start().starts_with(['#', '?']);
                while is_fraction
                    && self
                        .tokens
                        .pop_if(|last| *last == Token::Text(" ".to_owned()))
                        .is_some()
                {}
                self.tokens.push(Token::Slash);
                return if is_fraction {
                    after.trim_start()
                } else {
                    after
                };
            }
            '@' => Token::CellText,
            'e' | 'E' if after.starts_with(['+', '-']) => {
                Token::Exponent(letters.next() == Some('+'))
            }
            letter => {
                self.note_letter(letter.to_ascii_lowercase(), after);
                Token::Text(letter.into())
            }
        };
        self.tokens.push(token);
        letters.as_str()
    }

    /// An `m` is a month, unless hours or seconds show it to be a minute. `aaa` is a weekday and
    /// `e` a year in Japan.
    fn note_letter(&mut self, letter: char, after: &str) {
        self.has_time |= matches!(letter, 'h' | 's') || letter == 'a' && after.starts_with("/P");
        self.has_date |=
            matches!(letter, 'y' | 'd' | 'm' | 'e') || letter == 'a' && after.starts_with("aa");
    }

    /// Brackets hold a condition, a currency, a unit of elapsed time, or something that changes no
    /// digit, such as a colour.
    fn take_bracket(&mut self, inner: &str) {
        let number = inner.trim_start_matches(['<', '>', '=']);
        if number.len() < inner.len() {
            let comparison = inner[..inner.len() - number.len()].to_owned();
            self.condition = number.trim().parse().ok().map(|bound| (comparison, bound));
        } else if let Some(currency) = inner.strip_prefix('$') {
            self.tokens.push(Token::Text(
                currency.split('-').next().unwrap_or_default().to_owned(),
            ));
        } else if !inner.is_empty() && inner.chars().all(|letter| "hHmMsS".contains(letter)) {
            self.is_elapsed = true;
        }
    }
}
