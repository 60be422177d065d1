//! Mends what drawing does to letters: accents that are drawn apart, and scripts that are read from
//! right to left.

use unicode_normalization::UnicodeNormalization;

use super::glyphs::{Glyph, Letters};
use crate::text::words::is_leftward;

/// Each accent as it stands alone, and as it joins a letter.
const ACCENTS: [(char, char); 15] = [
    ('`', '\u{300}'),
    ('´', '\u{301}'),
    ('ˆ', '\u{302}'),
    ('^', '\u{302}'),
    ('˜', '\u{303}'),
    ('~', '\u{303}'),
    ('¯', '\u{304}'),
    ('˘', '\u{306}'),
    ('˙', '\u{307}'),
    ('¨', '\u{308}'),
    ('˚', '\u{30A}'),
    ('˝', '\u{30B}'),
    ('ˇ', '\u{30C}'),
    ('¸', '\u{327}'),
    ('˛', '\u{328}'),
];

/// Joins each accent to the letter that it is drawn over, just before or just after it.
pub fn join_accents(glyphs: &mut Vec<Glyph>) {
    let mut joined = Vec::new();
    for index in 0..glyphs.len() {
        let sign = glyphs[index].first();
        if sign.is_ascii_alphanumeric() {
            continue;
        }
        let Some(mark) = ACCENTS
            .iter()
            .find(|(alone, _)| *alone == sign)
            .map(|(_, mark)| *mark)
        else {
            continue;
        };
        let accent = &glyphs[index];
        let is_under = |other: &usize| {
            glyphs
                .get(*other)
                .is_some_and(|base| is_base_of(base, accent))
        };
        let Some(under) = [index + 1, index.wrapping_sub(1)]
            .into_iter()
            .find(is_under)
        else {
            continue;
        };
        let after_space = accent.after_space && under > index;
        let base = &mut glyphs[under];
        base.letters = Letters::Several(
            base.text(&mut [0; 4])
                .replace('ı', "i")
                .chars()
                .chain([mark])
                .nfc()
                .collect(),
        );
        base.after_space |= after_space;
        joined.push(index);
    }
    let mut index = 0;
    glyphs.retain(|_| {
        index += 1;
        joined.binary_search(&(index - 1)).is_err()
    });
}

/// Takes out the unknown glyphs that are bullets: each stands alone at the start of its line.
/// Says whether others are left, which may be letters or digits.
pub fn drop_bullets(glyphs: &mut Vec<Glyph>) -> bool {
    let mut bullets = (0..glyphs.len())
        .map(|index| is_bullet(glyphs, index))
        .collect::<Vec<_>>()
        .into_iter();
    glyphs.retain(|_| bullets.next() == Some(false));
    glyphs.iter().any(Glyph::is_unknown)
}

/// Some writers set a vertical column letter by letter, each as a line of its own. This makes one
/// turned line of it.
pub fn join_stacked(glyphs: &mut [Glyph]) {
    for column in glyphs
        .chunk_by_mut(is_stacked)
        .filter(|column| column.len() > 2)
    {
        let baseline = -column[0].start;
        let mut start = column[0].baseline - column[0].size;
        for glyph in column {
            (glyph.turn, glyph.baseline) = (1, baseline);
            (glyph.start, glyph.end) = (start, start + glyph.size);
            start = glyph.end;
        }
    }
}

fn is_stacked(above: &Glyph, below: &Glyph) -> bool {
    let drop = (below.baseline - above.baseline) / above.size;
    let are_wide = [above, below]
        .iter()
        .all(|glyph| glyph.turn == 0 && glyph.first() >= '\u{3000}');
    are_wide && (0.3..1.3).contains(&drop) && (below.start - above.start).abs() < 0.7 * above.size
}

/// Most writers draw Hebrew and Arabic from left to right like everything else, and some in the
/// order of reading. This makes all of it run from left to right, down to the letters of one glyph.
pub fn put_in_drawn_order(glyphs: &mut [Glyph]) {
    let is_own = |glyph: &Glyph| is_leftward(glyph.first());
    for run in glyphs
        .chunk_by_mut(|a, b| is_own(a) && is_own(b) && a.is_level_with(b))
        .filter(|run| is_own(&run[0]))
    {
        if run[0].start > run[run.len() - 1].start {
            run.sort_by(|a, b| a.start.total_cmp(&b.start));
            // The gaps still tell where the spaces are.
            for glyph in run.iter_mut() {
                glyph.after_space = false;
            }
        }
        for glyph in run {
            if let Letters::Several(letters) = &mut glyph.letters {
                *letters = letters.chars().rev().collect();
            }
        }
    }
}

fn is_bullet(glyphs: &[Glyph], index: usize) -> bool {
    let glyph = &glyphs[index];
    let starts_line = index == 0 || !glyphs[index - 1].is_level_with(glyph);
    let next = glyphs
        .get(index + 1)
        .filter(|next| next.is_level_with(glyph));
    let stands_apart = |next: &Glyph| {
        !next.is_unknown() && (next.after_space || next.start - glyph.end > 0.2 * glyph.size)
    };
    glyph.is_unknown() && starts_line && next.is_some_and(stands_apart)
}

fn is_base_of(base: &Glyph, accent: &Glyph) -> bool {
    base.first().is_alphabetic()
        && !ACCENTS.iter().any(|(alone, _)| *alone == base.first())
        && base.is_level_with(accent)
        && (base.start..base.end).contains(&accent.middle().x)
}
