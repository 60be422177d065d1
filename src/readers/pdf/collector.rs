//! A PDF has no words, only glyphs at positions. The collector notes them, and what else the page
//! draws.

use std::{f64::consts::FRAC_PI_2, panic};

use hayro::{
    hayro_interpret::{
        BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask,
        font::{self, GlyphRun},
        hayro_cmap::{BfString, WritingMode},
    },
    hayro_syntax::object::Dict,
    kurbo::{Affine, BezPath, Point, Rect, Shape},
};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{
    annotations::decoded,
    glyphs::{Glyph, Letters, UNITS, UNKNOWN},
    paints::{Ink, Mark, Paints},
};
use crate::base::heartbeat::Heartbeat;

/// A page with no text and more shapes than this is a drawing, or text that was turned into
/// outlines.
const BLANK_SHAPES: usize = 10;
/// A page that is mostly an image is a scan, unless it has more letters than a stamp or a header
/// does.
const STAMP_LETTERS: usize = 200;
/// In points.
const THICKEST_RULE: f64 = 2.5;
const MOST_RULES: usize = 5000;
/// How far the top of a glyph is above its baseline in vertical writing, in its own units.
const VERTICAL_ORIGIN: f64 = 880.0;

pub struct Collector {
    pub glyphs: Vec<Glyph>,
    /// Thin, level lines, which may strike words out.
    pub rules: Vec<Rect>,
    page: Rect,
    paints: Paints,
    after_space: bool,
    shapes: usize,
    /// The area that images cover.
    pictured: f64,
    /// Invisible text over an image is what a scanner read in it.
    has_invisible_text: bool,
    /// For each open stretch of marked content that has an `ActualText`: that, and where its glyphs
    /// start.
    marked: Vec<Option<(String, usize)>>,
    /// By the glyph's code, since a font is slow to ask. It holds for one run, which has one font.
    looked_up: FxHashMap<u32, (Letters, f64)>,
    heartbeat: Heartbeat,
}

impl Collector {
    pub fn new(page: Rect, heartbeat: Heartbeat) -> Self {
        Self {
            glyphs: Vec::new(),
            rules: Vec::new(),
            page,
            paints: Paints::new(page),
            after_space: false,
            shapes: 0,
            pictured: 0.0,
            has_invisible_text: false,
            marked: Vec::new(),
            looked_up: FxHashMap::default(),
            heartbeat,
        }
    }

    /// Takes out the glyphs that nobody sees, and says whether there were any.
    pub fn drop_unseen(&mut self) -> bool {
        let count = self.glyphs.len();
        self.glyphs.retain(|glyph| {
            glyph
                .mark
                .is_none_or(|mark| self.paints.shows(&mark, glyph.size))
        });
        self.glyphs.len() < count
    }

    /// Whether the page shows something, and its text gives nothing of that.
    pub fn is_picture(&self) -> bool {
        let unknown = self
            .glyphs
            .iter()
            .filter(|glyph| glyph.is_unknown())
            .count();
        2 * unknown > self.glyphs.len()
            || self.glyphs.is_empty() && (self.pictured > 0.0 || self.shapes > BLANK_SHAPES)
    }

    /// Whether the page is an image with only a few words on it, such as a scanner's stamp or a
    /// court's header.
    pub fn is_stamped_scan(&self) -> bool {
        let most_letters = if self.has_invisible_text {
            STAMP_LETTERS / 5
        } else {
            STAMP_LETTERS
        };
        self.glyphs.len() < most_letters && self.pictured > self.page.area() / 2.0
    }

    /// Whether images cover a fifth of the page, and no scanner has read them.
    pub fn has_large_picture(&self) -> bool {
        self.pictured > self.page.area() / 5.0 && !self.has_invisible_text
    }

    fn add(&mut self, letters: Letters, transform: Affine, advance: f64, mark: Mark) {
        let is_space = letters.is_blank();
        let glyph = Glyph {
            after_space: self.after_space,
            mark: Some(mark),
            ..Glyph::new(letters, transform, advance)
        };
        self.after_space = is_space;
        // What lies outside the page has been cropped away.
        let margin = glyph.size / 2.0;
        if !is_space
            && self
                .page
                .inflate(margin, margin)
                .contains(transform * Point::ZERO)
        {
            self.glyphs.push(glyph);
        }
    }

    /// The writer gave `text` for the glyphs from `start` on, as it does for a ligature that its
    /// font cannot name.
    fn replace_from(&mut self, start: usize, text: &str) {
        let drawn = self.glyphs.get(start..).unwrap_or_default();
        let Some(first) = drawn.first() else { return };
        let written: String = drawn
            .iter()
            .map(|glyph| glyph.text(&mut [0; 4]).to_owned())
            .collect();
        let words: Vec<&str> = text.split_whitespace().collect();
        if words.concat() == written {
            return;
        }
        let on_line = || drawn.iter().filter(|glyph| glyph.is_level_with(first));
        let glyph = Glyph {
            letters: Letters::Several(unjoined(&words.join(" "))),
            start: on_line()
                .map(|glyph| glyph.start)
                .fold(first.start, f64::min),
            end: on_line().map(|glyph| glyph.end).fold(first.end, f64::max),
            ..*first
        };
        self.glyphs.truncate(start);
        if !words.is_empty() {
            self.glyphs.push(glyph);
        }
    }

    /// The interpreter has no way to be told to stop, so an abandoned one is unwound from here.
    fn stop_if_abandoned(&self) {
        if self.heartbeat.is_abandoned() {
            panic::resume_unwind(Box::new(()));
        }
    }
}

/// What the font says of a glyph: its letters and its width.
fn look_up(glyph: &font::Glyph) -> (Letters, f64) {
    let advance = match glyph {
        font::Glyph::Outline(outline) => outline.advance_width(),
        font::Glyph::Type3(drawn) => drawn.advance_width(),
    };
    let width = advance.map_or(UNITS / 2.0, f64::from);
    let is_blank = || matches!(glyph, font::Glyph::Outline(drawn) if drawn.outline().is_empty());
    let letters = match glyph.as_unicode() {
        Some(BfString::Char(joined @ '\u{FB00}'..='\u{FEFC}')) => {
            Letters::Several(unjoined(&joined.to_string()))
        }
        Some(BfString::Char(letter)) if letter.is_whitespace() || !letter.is_control() => {
            Letters::One(letter)
        }
        Some(BfString::String(letters)) => Letters::Several(letters),
        // A space draws nothing, and is narrower than a digit whose font is missing.
        _ if width < 0.45 * UNITS && is_blank() => Letters::One(' '),
        _ => Letters::One(UNKNOWN),
    };
    (letters, width)
}

/// With ligatures and the joined forms of Arabic letters written as plain letters.
fn unjoined(text: &str) -> String {
    let mut plain = String::new();
    for letter in text.chars() {
        if ('\u{FB00}'..='\u{FEFC}').contains(&letter) {
            plain.extend([letter].into_iter().nfkc());
        } else {
            plain.push(letter);
        }
    }
    plain
}

impl Device<'_> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, mode: &DrawMode) {
        self.stop_if_abandoned();
        let ink = self.paints.ink(&props, mode);
        self.has_invisible_text |= ink == Ink::Invisible;
        self.looked_up.clear();
        for glyph in run.glyphs() {
            let (letters, width) = self
                .looked_up
                .entry(glyph.char_code())
                .or_insert_with(|| look_up(glyph))
                .clone();
            let transform = props.transform * glyph.transform();
            // A glyph that is a drawing may bring its own colours.
            let ink = if ink != Ink::Invisible && matches!(**glyph, font::Glyph::Type3(_)) {
                Ink::Other
            } else {
                ink
            };
            let mark = Mark {
                at: transform * Point::new(width / 2.0, 0.3 * UNITS),
                ink,
                layer: self.paints.layer(),
            };
            if run.writing_mode() == WritingMode::Vertical {
                // A column is read as a line that is turned to run down the page.
                let turned = transform
                    * Affine::translate((0.0, VERTICAL_ORIGIN))
                    * Affine::rotate(-FRAC_PI_2);
                self.add(letters, turned, UNITS, mark);
            } else {
                self.add(letters, transform, width, mark);
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'_>, mode: &DrawMode) {
        self.stop_if_abandoned();
        self.shapes += 1;
        self.paints.add_path(path, &props, mode);
        if path.elements().len() <= 6 && self.rules.len() < MOST_RULES {
            let bounds = props.transform.transform_rect_bbox(path.bounding_box());
            if bounds.height() <= THICKEST_RULE && bounds.width() > THICKEST_RULE {
                self.rules.push(bounds);
            }
        }
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.pictured += props.transform.determinant().abs() * pixels.area();
        self.paints
            .add_image(props.transform.transform_rect_bbox(pixels));
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.stop_if_abandoned();
        self.paints.push_clip(clip);
    }

    fn pop_clip(&mut self) {
        self.paints.pop_clip();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'_>>,
        blend: BlendMode,
    ) {
        self.paints
            .push_group(opacity < 1.0 || mask.is_some() || blend != BlendMode::Normal);
    }

    fn pop_transparency_group(&mut self) {
        self.paints.pop_group();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties
            .and_then(|properties| properties.get("ActualText"))
            .map(decoded);
        self.marked.push(text.map(|text| (text, self.glyphs.len())));
    }

    fn end_marked_content(&mut self) {
        if let Some(Some((text, start))) = self.marked.pop() {
            self.replace_from(start, &text);
        }
    }
}
