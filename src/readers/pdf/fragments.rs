//! Joins neighbouring glyphs into fragments, and tells which of them are raised, lowered or struck
//! out.

use hayro::kurbo::Rect;

use super::glyphs::Glyph;
use crate::readers::{
    model::{Look, Shift, Text},
    render::inline,
};

/// Gaps, in font sizes. A wider one than the first is a space, and than the second the end of a
/// table cell.
const SPACE: f64 = 0.13;
pub const CELL_GAP: f64 = 1.2;
/// A space that is wider than this may still part two cells, if the rows around it say so.
pub const WIDE_SPACE: f64 = 0.4;
/// It stands in a fragment's text for a space whose position is known.
const GAP: char = '\t';
/// A longer fragment is running text, and holds no cells.
const MOST_WORDS: usize = 40;
/// In font sizes, and less than the narrowest letter.
const SAME_SPOT: f64 = 0.1;
/// How far above the baseline a rule strikes letters out, in font sizes. A lower one underlines
/// them.
const STRIKE: std::ops::Range<f64> = 0.15..0.5;

/// Text on one line with no wide gap in it. `baseline` grows down the page.
#[derive(Clone)]
pub struct Fragment {
    pub text: String,
    /// The left and right of each space in it.
    gaps: Vec<(f64, f64)>,
    /// Quarter turns from upright.
    pub turn: u8,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
}

impl Fragment {
    /// Its text as it is written out.
    pub fn words(&self) -> String {
        self.text.replace(GAP, " ")
    }

    /// Takes in the fragment to its right.
    pub fn append(&mut self, next: &Self) {
        self.text.push(GAP);
        self.text += &next.text;
        self.gaps.push((self.right, next.left));
        self.gaps.extend(&next.gaps);
        self.right = next.right;
    }

    /// Cut at each space of at least `width` font sizes that `parts_cells`, which is given the text
    /// on its two sides.
    pub fn split(&self, width: f64, parts_cells: impl Fn(&Self, &Self) -> bool) -> Vec<Self> {
        let mut cells = Vec::new();
        let mut rest = self.clone();
        let mut passed = 0;
        while let Some(&(left, right)) = rest.gaps.get(passed)
            && self.gaps.len() <= MOST_WORDS
        {
            passed += 1;
            let Some((at, _)) = rest
                .text
                .match_indices(GAP)
                .nth(passed - 1)
                .filter(|_| right - left >= width * self.size)
            else {
                continue;
            };
            let before = Self {
                text: rest.text[..at].to_owned(),
                gaps: rest.gaps[..passed - 1].to_vec(),
                right: left,
                ..rest
            };
            let after = Self {
                text: rest.text[at + 1..].to_owned(),
                gaps: rest.gaps[passed..].to_vec(),
                left: right,
                ..rest
            };
            if parts_cells(&before, &after) {
                cells.push(before);
                (rest, passed) = (after, 0);
            }
        }
        cells.push(rest);
        cells
    }
}

/// `rules` are the page's thin lines, which may strike letters out.
pub fn join(glyphs: &[Glyph], mut rules: Vec<Rect>) -> Vec<Fragment> {
    rules.sort_by(|a, b| a.center().y.total_cmp(&b.center().y));
    let mut fragments = Vec::<(Fragment, Text)>::new();
    // Where the current line's glyphs start in `glyphs`.
    let mut line_start = 0;
    for (index, glyph) in glyphs.iter().enumerate() {
        let on_line = fragments.last_mut().filter(|(last, _)| {
            last.turn == glyph.turn
                && (glyph.baseline - last.baseline).abs() < 0.5 * last.size.max(glyph.size)
        });
        match &on_line {
            Some((last, _))
                if glyph.start < last.right - SAME_SPOT * glyph.size
                    && is_drawn_again(glyph, &glyphs[line_start..index]) =>
            {
                continue;
            }
            Some(_) => {}
            None => line_start = index,
        }
        let mut look = Look {
            is_struck: is_struck(glyph, &rules),
            ..Look::default()
        };
        let mut buffer = [0; 4];
        if let Some((last, text)) = on_line
            && let em = last.size.max(glyph.size)
            && let gap = glyph.start - last.right
            && (-em..CELL_GAP * em).contains(&gap)
        {
            look.shift = shift(glyph, last);
            if glyph.after_space || gap > SPACE * em {
                text.push(
                    GAP.encode_utf8(&mut buffer),
                    Look {
                        is_struck: look.is_struck,
                        ..Look::default()
                    },
                );
                last.gaps.push((last.right, glyph.start));
            }
            text.push(glyph.text(&mut buffer), look);
            last.right = last.right.max(glyph.end);
        } else {
            let Glyph {
                turn,
                start: left,
                end: right,
                baseline,
                size,
                ..
            } = *glyph;
            let mut text = Text::default();
            text.push(glyph.text(&mut buffer), look);
            fragments.push((
                Fragment {
                    text: String::new(),
                    gaps: Vec::new(),
                    turn,
                    left,
                    right,
                    baseline,
                    size,
                },
                text,
            ));
        }
    }
    fragments
        .into_iter()
        .map(|(fragment, text)| Fragment {
            text: inline(&text),
            ..fragment
        })
        .collect()
}

/// Some writers make bold by drawing glyphs again in nearly the same spot.
fn is_drawn_again(glyph: &Glyph, line: &[Glyph]) -> bool {
    line.iter().rev().take(256).any(|drawn| {
        drawn.first() == glyph.first() && (drawn.start - glyph.start).abs() < SAME_SPOT * glyph.size
    })
}

/// A footnote mark or an exponent must not become one more digit of a number.
fn shift(glyph: &Glyph, line: &Fragment) -> Shift {
    match (line.baseline - glyph.baseline) / line.size {
        _ if glyph.size >= 0.85 * line.size => Shift::None,
        0.2.. => Shift::Raised,
        ..-0.1 => Shift::Lowered,
        _ => Shift::None,
    }
}

/// `rules` are in order from the top.
fn is_struck(glyph: &Glyph, rules: &[Rect]) -> bool {
    let height = |rule: &Rect| (glyph.baseline - rule.center().y) / glyph.size;
    let first = rules.partition_point(|rule| height(rule) >= STRIKE.end);
    let mut level = rules[first..]
        .iter()
        .take_while(|rule| height(rule) >= STRIKE.start);
    glyph.turn == 0
        && level.any(|rule| {
            (rule.x0..rule.x1).contains(&glyph.middle().x) && rule.height() < 0.2 * glyph.size
        })
}
