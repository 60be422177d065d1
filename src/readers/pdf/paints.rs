//! What a page paints beside its text. That decides which glyphs a person sees: one may have the
//! colour of its ground, or lie under a box that was painted later.

use hayro::{
    hayro_interpret::{BlendMode, ClipPath, DrawMode, DrawProps, Paint},
    kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape},
};

/// The page is cut into this many bands from top to bottom, so that a glyph is compared only with
/// what is near it.
const BANDS: usize = 64;
/// In points. Anything thinner is a rule, and neither hides a letter nor is the ground of one.
const THINNEST: f64 = 2.5;
const MOST_PATCHES: usize = 50_000;
/// Two colours look the same if no channel differs by more than this, out of 255.
const SAME_COLOUR: u8 = 12;
const PAPER: Colour = [255; 3];

type Colour = [u8; 3];

/// How a glyph was drawn.
#[derive(Clone, Copy)]
pub struct Mark {
    /// Its middle on the page.
    pub at: Point,
    pub ink: Ink,
    /// How many patches were painted before it.
    pub layer: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ink {
    Solid(Colour),
    /// It is not drawn, as is the text that a scanner read in a picture.
    Invisible,
    /// A pattern, an outline or a blend, which is taken to be seen.
    Other,
}

/// An area that was painted.
struct Patch {
    area: Rect,
    /// None unless it is a rectangle of one colour that lets nothing show through.
    solid: Option<Colour>,
}

pub struct Paints {
    page: Rect,
    patches: Vec<Patch>,
    /// The indexes of the patches that reach into each band.
    bands: Vec<Vec<u32>>,
    /// The bounds of each open clip within the ones before it, and whether they are exact.
    clips: Vec<(Rect, bool)>,
    /// For each open group, whether it or one around it lets the ground show through.
    groups: Vec<bool>,
}

impl Paints {
    pub fn new(page: Rect) -> Self {
        Self {
            page,
            patches: Vec::new(),
            bands: vec![Vec::new(); BANDS],
            clips: Vec::new(),
            groups: Vec::new(),
        }
    }

    /// How many patches have been painted so far.
    pub fn layer(&self) -> u32 {
        self.patches.len() as u32
    }

    /// How something that is drawn in this way shows.
    pub fn ink(&self, props: &DrawProps, mode: &DrawMode) -> Ink {
        let Paint::Color(colour) = &props.paint else {
            return Ink::Other;
        };
        let [red, green, blue, alpha] = colour.to_rgba().to_rgba8();
        let is_blended = props.soft_mask.is_some()
            || props.blend_mode != BlendMode::Normal
            || self.groups.last() == Some(&true);
        match mode {
            DrawMode::Invisible => Ink::Invisible,
            DrawMode::Fill(_) if alpha == 0 => Ink::Invisible,
            DrawMode::Fill(_) if alpha == u8::MAX && !is_blended => Ink::Solid([red, green, blue]),
            _ => Ink::Other,
        }
    }

    pub fn add_path(&mut self, path: &BezPath, props: &DrawProps, mode: &DrawMode) {
        let mut area = props.transform.transform_rect_bbox(path.bounding_box());
        if let DrawMode::Stroke(stroke) = mode {
            // Only a broad stroke, as of a marker, can be the ground of letters.
            let width = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt();
            if width < THINNEST {
                return;
            }
            area = area.inflate(width / 2.0, width / 2.0);
        }
        if area.width().min(area.height()) < THINNEST {
            return;
        }
        // A box with a border is filled like any other.
        let filled = if let DrawMode::FillAndStroke(rule, _) = mode {
            &DrawMode::Fill(*rule)
        } else {
            mode
        };
        let boxes = rectangles(path, props.transform);
        match (self.ink(props, filled), boxes) {
            (Ink::Invisible, _) => {}
            (Ink::Solid(colour), Some(boxes)) => {
                for area in boxes {
                    self.add(area, Some(colour));
                }
            }
            _ => self.add(area, None),
        }
    }

    pub fn add_image(&mut self, area: Rect) {
        self.add(area, None);
    }

    fn add(&mut self, area: Rect, solid: Option<Colour>) {
        let (clip, is_exact) = self.clips.last().copied().unwrap_or((self.page, true));
        let area = area.intersect(clip);
        if area.width().min(area.height()) < THINNEST || self.patches.len() == MOST_PATCHES {
            return;
        }
        for band in self.band(area.y0)..=self.band(area.y1) {
            self.bands[band].push(self.patches.len() as u32);
        }
        self.patches.push(Patch {
            area,
            solid: if is_exact { solid } else { None },
        });
    }

    pub fn push_clip(&mut self, clip: &ClipPath) {
        let (outer, is_exact) = self.clips.last().copied().unwrap_or((self.page, true));
        let is_rectangle =
            rectangles(&clip.path, Affine::IDENTITY).is_some_and(|boxes| boxes.len() == 1);
        self.clips.push((
            outer.intersect(clip.path.bounding_box()),
            is_exact && is_rectangle,
        ));
    }

    pub fn pop_clip(&mut self) {
        self.clips.pop();
    }

    pub fn push_group(&mut self, is_blended: bool) {
        self.groups
            .push(is_blended || self.groups.last() == Some(&true));
    }

    pub fn pop_group(&mut self) {
        self.groups.pop();
    }

    /// Whether a person sees a glyph of this font `size`.
    pub fn shows(&self, mark: &Mark, size: f64) -> bool {
        let mut ground = Some(PAPER);
        let mut is_in_picture = false;
        for &index in &self.bands[self.band(mark.at.y)] {
            let patch = &self.patches[index as usize];
            if !patch.area.contains(mark.at) {
                continue;
            }
            is_in_picture |= patch.solid.is_none();
            if index < mark.layer {
                ground = patch.solid;
                continue;
            }
            // A scan may paint its whole page white between its text and its picture.
            let is_page = mark.ink == Ink::Invisible && patch.area.area() > self.page.area() / 2.0;
            if patch.solid.is_some()
                && patch.area.width().min(patch.area.height()) > size / 2.0
                && !is_page
            {
                return false;
            }
        }
        match (mark.ink, ground) {
            _ if self.patches.len() == MOST_PATCHES => true,
            (Ink::Invisible, _) => is_in_picture,
            (Ink::Solid(ink), Some(ground)) => ink
                .iter()
                .zip(ground)
                .any(|(a, b)| a.abs_diff(b) > SAME_COLOUR),
            _ => true,
        }
    }

    fn band(&self, y: f64) -> usize {
        ((y / self.page.height() * BANDS as f64) as usize).min(BANDS - 1)
    }
}

/// The upright rectangles that `path` is made of. None if it has any other shape, or if two of them
/// may make a frame.
fn rectangles(path: &BezPath, transform: Affine) -> Option<Vec<Rect>> {
    const MOST: usize = 64;
    let mut boxes = Vec::<Rect>::new();
    for outline in path
        .elements()
        .chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
    {
        let mut corners = Vec::new();
        for element in outline {
            match element {
                PathEl::MoveTo(corner) | PathEl::LineTo(corner) => {
                    corners.push(transform * *corner)
                }
                PathEl::ClosePath => {}
                _ => return None,
            }
        }
        let (first, third) = (*corners.first()?, *corners.get(2)?);
        let area = Rect::from_points(first, third);
        let is_upright = corners.windows(2).all(|side| {
            (side[0].x - side[1].x)
                .abs()
                .min((side[0].y - side[1].y).abs())
                < 0.1
        });
        let overlaps = boxes
            .iter()
            .any(|other| other.intersect(area).area() > area.area().min(other.area()) / 2.0);
        if !(4..=5).contains(&corners.len()) || !is_upright || overlaps || boxes.len() == MOST {
            return None;
        }
        boxes.push(area);
    }
    Some(boxes)
}
