//! A glyph is one drawn sign, with the letters that it stands for and its position along its line.

use hayro::kurbo::{Affine, Point, Vec2};

use super::paints::Mark;

/// A glyph's own coordinates have this many units to the font size.
pub const UNITS: f64 = 1000.0;
/// Text that is further than this from a quarter turn is slanted, as a watermark is. It is the
/// tangent of 15°.
const SLANT: f64 = 0.27;
pub const SLANTED: u8 = 4;
/// It stands for a glyph whose font does not say which letter it is.
pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;

/// Its coordinates run along and across the writing, so that turned text is read like any other.
pub struct Glyph {
    pub letters: Letters,
    /// Quarter turns from upright, or `SLANTED`.
    pub turn: u8,
    pub start: f64,
    pub end: f64,
    pub baseline: f64,
    pub size: f64,
    pub after_space: bool,
    /// None for what the page does not draw itself, such as the value of a form's field.
    pub mark: Option<Mark>,
}

/// Nearly every glyph is one letter, which then takes no memory of its own.
#[derive(Clone)]
pub enum Letters {
    One(char),
    Several(String),
}

impl Letters {
    pub fn is_blank(&self) -> bool {
        match self {
            Self::One(letter) => letter.is_whitespace(),
            Self::Several(letters) => letters.trim().is_empty(),
        }
    }
}

impl Glyph {
    /// `transform` leads from the glyph's own coordinates to the page's, and `advance` is its width
    /// in the former.
    pub fn new(letters: Letters, transform: Affine, advance: f64) -> Self {
        let [a, b, c, d, x, y] = transform.as_coeffs();
        let along = Vec2::new(a, b);
        let (turn, start, baseline) = match (a.abs() >= b.abs(), a >= 0.0, b >= 0.0) {
            _ if a.abs().min(b.abs()) > SLANT * a.abs().max(b.abs()) => (
                SLANTED,
                (x * a + y * b) / along.length(),
                (y * a - x * b) / along.length(),
            ),
            (true, true, _) => (0, x, y),
            (true, false, _) => (2, -x, -y),
            (false, _, true) => (1, y, -x),
            (false, _, false) => (3, -y, x),
        };
        let size = Vec2::new(c, d).length() * UNITS;
        let end = start + along.length() * advance;
        Self {
            letters,
            turn,
            start,
            end,
            baseline,
            size,
            after_space: false,
            mark: None,
        }
    }

    /// Whether its font does not say which letter it is.
    pub fn is_unknown(&self) -> bool {
        self.first() == UNKNOWN
    }

    /// Its first letter.
    pub fn first(&self) -> char {
        match &self.letters {
            Letters::One(letter) => *letter,
            Letters::Several(letters) => letters.chars().next().unwrap_or(' '),
        }
    }

    /// Its letters. `buffer` spares a single one an allocation.
    pub fn text<'a>(&'a self, buffer: &'a mut [u8; 4]) -> &'a str {
        match &self.letters {
            Letters::One(letter) => letter.encode_utf8(buffer),
            Letters::Several(letters) => letters,
        }
    }

    pub fn middle(&self) -> Point {
        Point::new(
            (self.start + self.end) / 2.0,
            self.baseline - 0.3 * self.size,
        )
    }

    /// Whether the two stand on one line.
    pub fn is_level_with(&self, other: &Self) -> bool {
        self.turn == other.turn
            && (self.baseline - other.baseline).abs() < 0.5 * self.size.max(other.size)
    }
}
