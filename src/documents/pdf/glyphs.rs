//! A PDF has no words, only glyphs at positions. The collector joins neighbouring glyphs into fragments.

use std::panic;

use hayro::{
    hayro_interpret::{
        BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask,
        font::{Glyph, GlyphRun},
        hayro_cmap::BfString,
    },
    kurbo::{Affine, BezPath, Vec2},
};
use unicode_normalization::UnicodeNormalization;

use super::layout::Fragment;
use crate::documents::extract::Pulse;

/// A glyph's own coordinates have this many units to the font size.
const UNITS: f64 = 1000.0;
/// Gaps, in font sizes. A wider one than the first is a space, and than the second the end of a table cell.
const SPACE: f64 = 0.13;
pub const CELL_GAP: f64 = 1.2;
/// In font sizes, and less than the narrowest letter.
const SAME_SPOT: f64 = 0.1;
/// A page with no text and more shapes than this is a drawing, or text that was turned into outlines.
const BLANK_SHAPES: usize = 10;
const STAMP_LETTERS: usize = 40;

pub struct Collector {
    pub fragments: Vec<Fragment>,
    /// The first letter and the start of each glyph on the current line.
    line: Vec<(Option<char>, f64)>,
    after_space: bool,
    is_raised: bool,
    readable: usize,
    unreadable: usize,
    shapes: usize,
    /// The area that images cover.
    pictured: f64,
    pulse: Pulse,
}

impl Collector {
    pub fn new(pulse: Pulse) -> Self {
        Self {
            fragments: Vec::new(),
            line: Vec::new(),
            after_space: false,
            is_raised: false,
            readable: 0,
            unreadable: 0,
            shapes: 0,
            pictured: 0.0,
            pulse,
        }
    }

    /// Whether the page shows something that its text does not give. Some fonts do not say which letter a glyph is.
    pub fn is_picture(&self) -> bool {
        self.unreadable > self.readable || self.readable == 0 && (self.pictured > 0.0 || self.shapes > BLANK_SHAPES)
    }

    /// Whether the page is an image with only a few words on it, such as a scanner's stamp or a page number.
    pub fn is_stamped_scan(&self, page_area: f64) -> bool {
        self.readable < STAMP_LETTERS && self.pictured > page_area / 2.0
    }

    fn add(&mut self, text: &str, transform: Affine, advance: f64) {
        if text.trim().is_empty() {
            self.after_space = true;
            return;
        }
        let [a, b, c, d, x, y] = transform.as_coeffs();
        // Coordinates along and across the writing, so that turned text is read like any other.
        let (turn, start, baseline) = match (a.abs() >= b.abs(), a >= 0.0, b >= 0.0) {
            (true, true, _) => (0, x, y),
            (true, false, _) => (2, -x, -y),
            (false, _, true) => (1, y, -x),
            (false, _, false) => (3, -y, x),
        };
        let size = Vec2::new(c, d).length() * UNITS;
        let end = start + Vec2::new(a, b).length() * advance;
        let letter = text.chars().next();
        let after_space = std::mem::take(&mut self.after_space);
        let on_line = self
            .fragments
            .last_mut()
            .filter(|last| last.turn == turn && (baseline - last.baseline).abs() < 0.5 * last.size.max(size));
        match &on_line {
            // Some writers make bold by drawing glyphs again in nearly the same spot.
            Some(last) if start < last.right - SAME_SPOT * size => {
                if self
                    .line
                    .iter()
                    .rev()
                    .take(256)
                    .any(|drawn| drawn.0 == letter && (drawn.1 - start).abs() < SAME_SPOT * size)
                {
                    return;
                }
            }
            Some(_) => {}
            None => self.line.clear(),
        }
        self.line.push((letter, start));
        self.readable += 1;
        if let Some(last) = on_line
            && let (em, gap) = (last.size.max(size), start - last.right)
            && (-em..CELL_GAP * em).contains(&gap)
        {
            let is_raised = size < 0.85 * last.size && last.baseline - baseline > 0.2 * last.size;
            let was_raised = std::mem::replace(&mut self.is_raised, is_raised);
            // A footnote mark or an exponent must not become one more digit of a number.
            let is_mark = is_raised && !was_raised && letter.is_some_and(|letter| letter.is_ascii_digit());
            last.text.extend((after_space || gap > SPACE * em).then_some(' ').or(is_mark.then_some('^')));
            last.text += text;
            last.right = last.right.max(end);
        } else {
            self.fragments.push(Fragment { text: text.to_owned(), turn, left: start, right: end, baseline, size });
        }
    }

    /// The interpreter has no way to be told to stop, so an abandoned one is unwound from here.
    fn stop_if_abandoned(&self) {
        if self.pulse.is_abandoned() {
            panic::resume_unwind(Box::new(()));
        }
    }
}

impl Device<'_> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        self.stop_if_abandoned();
        for glyph in run.glyphs() {
            let advance = match &**glyph {
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(drawn) => drawn.advance_width(),
            };
            let transform = props.transform * glyph.transform();
            let advance = advance.map_or(UNITS / 2.0, f64::from);
            match glyph.as_unicode() {
                // Ligatures and the joined forms of Arabic letters.
                Some(BfString::Char(joined @ '\u{FB00}'..='\u{FEFC}')) => {
                    self.add(&[joined].into_iter().nfkc().collect::<String>(), transform, advance);
                }
                Some(BfString::Char(letter)) if letter.is_whitespace() || !letter.is_control() => {
                    self.add(letter.encode_utf8(&mut [0; 4]), transform, advance);
                }
                Some(BfString::String(letters)) => self.add(&letters, transform, advance),
                _ => self.unreadable += 1,
            }
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {
        self.stop_if_abandoned();
        self.shapes += 1;
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        self.pictured += props.transform.determinant().abs() * f64::from(image.width()) * f64::from(image.height());
    }

    fn push_clip_path(&mut self, _: &ClipPath) {
        self.stop_if_abandoned();
    }

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode) {}

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
