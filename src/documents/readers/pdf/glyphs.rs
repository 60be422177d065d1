//! A PDF has no words, only glyphs at positions. The collector notes them, and what else the page draws.

use std::panic;

use hayro::{
    hayro_interpret::{
        BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask,
        font::{self, GlyphRun},
        hayro_cmap::BfString,
    },
    kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2},
};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::documents::isolate::Pulse;

/// A glyph's own coordinates have this many units to the font size.
const UNITS: f64 = 1000.0;
/// A page with no text and more shapes than this is a drawing, or text that was turned into outlines.
const BLANK_SHAPES: usize = 10;
/// A page that is mostly an image is a scan, unless it has more letters than a stamp or a header does.
const STAMP_LETTERS: usize = 200;
/// Text that is further than this from a quarter turn is slanted, as a watermark is. It is the tangent of 15°.
const SLANT: f64 = 0.27;
/// In points.
const THICKEST_RULE: f64 = 2.5;
const MOST_RULES: usize = 5000;
pub const SLANTED: u8 = 4;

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
}

/// Nearly every glyph is one letter, which then takes no memory of its own.
pub enum Letters {
    One(char),
    Several(String),
}

pub struct Collector {
    pub glyphs: Vec<Glyph>,
    /// Thin, level lines, which may strike words out.
    pub rules: Vec<Rect>,
    /// Glyphs whose font does not say which letter they are.
    pub unreadable: usize,
    page: Rect,
    after_space: bool,
    shapes: usize,
    /// The area that images cover.
    pictured: f64,
    /// Invisible text over an image is what a scanner read in it.
    has_invisible_text: bool,
    /// By the glyph's code, since a font is slow to ask. It holds for one run, which has one font.
    looked_up: FxHashMap<u32, (Option<BfString>, Option<f32>)>,
    pulse: Pulse,
}

impl Glyph {
    pub fn first(&self) -> char {
        match &self.letters {
            Letters::One(letter) => *letter,
            Letters::Several(letters) => letters.chars().next().unwrap_or(' '),
        }
    }

    pub fn text<'a>(&'a self, buffer: &'a mut [u8; 4]) -> &'a str {
        match &self.letters {
            Letters::One(letter) => letter.encode_utf8(buffer),
            Letters::Several(letters) => letters,
        }
    }

    pub fn middle(&self) -> Point {
        Point::new((self.start + self.end) / 2.0, self.baseline - 0.3 * self.size)
    }

    pub fn is_level_with(&self, other: &Self) -> bool {
        self.turn == other.turn && (self.baseline - other.baseline).abs() < 0.5 * self.size.max(other.size)
    }
}

impl Collector {
    pub fn new(page: Rect, pulse: Pulse) -> Self {
        Self {
            glyphs: Vec::new(),
            rules: Vec::new(),
            unreadable: 0,
            page,
            after_space: false,
            shapes: 0,
            pictured: 0.0,
            has_invisible_text: false,
            looked_up: FxHashMap::default(),
            pulse,
        }
    }

    /// Whether the page shows something, and its text gives nothing of that.
    pub fn is_picture(&self) -> bool {
        self.unreadable > self.glyphs.len()
            || self.glyphs.is_empty() && (self.pictured > 0.0 || self.shapes > BLANK_SHAPES)
    }

    /// Whether the page is an image with only a few words on it, such as a scanner's stamp or a court's header.
    pub fn is_stamped_scan(&self) -> bool {
        let most_letters = if self.has_invisible_text { STAMP_LETTERS / 5 } else { STAMP_LETTERS };
        self.glyphs.len() < most_letters && self.pictured > self.page.area() / 2.0
    }

    pub fn has_large_picture(&self) -> bool {
        self.pictured > self.page.area() / 5.0 && !self.has_invisible_text
    }

    fn add(&mut self, letters: Letters, transform: Affine, advance: f64) {
        let [a, b, c, d, x, y] = transform.as_coeffs();
        let along = Vec2::new(a, b);
        let (turn, start, baseline) = match (a.abs() >= b.abs(), a >= 0.0, b >= 0.0) {
            _ if a.abs().min(b.abs()) > SLANT * a.abs().max(b.abs()) => {
                (SLANTED, (x * a + y * b) / along.length(), (y * a - x * b) / along.length())
            }
            (true, true, _) => (0, x, y),
            (true, false, _) => (2, -x, -y),
            (false, _, true) => (1, y, -x),
            (false, _, false) => (3, -y, x),
        };
        let size = Vec2::new(c, d).length() * UNITS;
        let glyph = Glyph {
            letters,
            turn,
            start,
            end: start + along.length() * advance,
            baseline,
            size,
            after_space: self.after_space,
        };
        self.after_space = glyph.text(&mut [0; 4]).trim().is_empty();
        // What lies outside the page has been cropped away.
        if !self.after_space && self.page.inflate(size / 2.0, size / 2.0).contains(Point::new(x, y)) {
            self.glyphs.push(glyph);
        }
    }

    /// The interpreter has no way to be told to stop, so an abandoned one is unwound from here.
    fn stop_if_abandoned(&self) {
        if self.pulse.is_abandoned() {
            panic::resume_unwind(Box::new(()));
        }
    }
}

/// What the font says of a glyph: its letters and its width.
fn look_up(glyph: &font::Glyph) -> (Option<BfString>, Option<f32>) {
    let advance = match glyph {
        font::Glyph::Outline(outline) => outline.advance_width(),
        font::Glyph::Type3(drawn) => drawn.advance_width(),
    };
    (glyph.as_unicode(), advance)
}

impl Device<'_> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, mode: &DrawMode) {
        self.stop_if_abandoned();
        self.has_invisible_text |= matches!(mode, DrawMode::Invisible);
        self.looked_up.clear();
        for glyph in run.glyphs() {
            let (unicode, advance) = self.looked_up.entry(glyph.char_code()).or_insert_with(|| look_up(glyph)).clone();
            let letters = match unicode {
                // Ligatures and the joined forms of Arabic letters.
                Some(BfString::Char(joined @ '\u{FB00}'..='\u{FEFC}')) => {
                    Letters::Several([joined].into_iter().nfkc().collect())
                }
                Some(BfString::Char(letter)) if letter.is_whitespace() || !letter.is_control() => Letters::One(letter),
                Some(BfString::String(letters)) => Letters::Several(letters),
                _ => {
                    self.unreadable += 1;
                    continue;
                }
            };
            self.add(letters, props.transform * glyph.transform(), advance.map_or(UNITS / 2.0, f64::from));
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'_>, _: &DrawMode) {
        self.stop_if_abandoned();
        self.shapes += 1;
        if path.elements().len() <= 6 && self.rules.len() < MOST_RULES {
            let bounds = props.transform.transform_rect_bbox(path.bounding_box());
            self.rules.extend((bounds.height() <= THICKEST_RULE && bounds.width() > THICKEST_RULE).then_some(bounds));
        }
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
