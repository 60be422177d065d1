//! What is laid over a PDF's page: the values of a form, comments, and lines that strike words out.

use std::iter;

use hayro::{
    hayro_syntax::{
        object::{Array, Dict, Name, String as PdfString},
        page::Page,
    },
    kurbo::{Affine, Point, Rect},
};

use super::{
    collector::Collector,
    glyphs::{Glyph, Letters},
};
use crate::readers::{model::Block, symbols::check_box};

/// Flags of an annotation, and then of a field.
const NOT_SHOWN: u32 = 2 | 32;
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
/// It ends a circle of fields.
const DEEPEST_FIELD: usize = 32;

/// Adds what belongs among the page's glyphs to `collector`, and gives the rest. The glyphs from
/// `first_drawn` on are those that the annotations drew.
pub fn read(
    page: &Page,
    transform: Affine,
    collector: &mut Collector,
    first_drawn: usize,
) -> Vec<Block> {
    let mut blocks = Vec::new();
    let listed = page.raw().get::<Array>("Annots");
    for annotation in listed.iter().flat_map(|listed| listed.iter::<Dict>()) {
        if annotation.get::<u32>("F").unwrap_or(0) & NOT_SHOWN != 0 {
            continue;
        }
        let Some(area) = areas(&annotation, "Rect", 4, transform).pop() else {
            continue;
        };
        let kind = annotation
            .get::<Name>("Subtype")
            .map(|kind| kind.as_str().to_owned())
            .unwrap_or_default();
        match kind.as_str() {
            "Widget" => add_field(&annotation, area, &mut collector.glyphs, first_drawn),
            "StrikeOut" => {
                let lines = Some(areas(&annotation, "QuadPoints", 8, transform))
                    .filter(|lines| !lines.is_empty())
                    .unwrap_or(vec![area]);
                let middle = |line: &Rect| line.y1 - 0.45 * line.height();
                collector.rules.extend(
                    lines
                        .iter()
                        .map(|line| Rect::new(line.x0, middle(line), line.x1, middle(line))),
                );
            }
            "FileAttachment" => blocks.push(Block::Unread("has an attached file")),
            _ => {}
        }
        let is_drawn = kind == "FreeText" && annotation.contains_key("AP");
        let is_comment = !is_drawn && !["Widget", "Link", "Popup"].contains(&kind.as_str());
        if let Some(comment) = annotation
            .get("Contents")
            .map(decoded)
            .filter(|comment| is_comment && !comment.trim().is_empty())
        {
            blocks.push(Block::Paragraph(
                format!("[comment: {}]", comment.trim()).as_str().into(),
            ));
        }
    }
    blocks
}

/// A check box is given by its state, since its drawing is a shape. A value is given if it was not
/// drawn.
fn add_field(widget: &Dict, area: Rect, glyphs: &mut Vec<Glyph>, first_drawn: usize) {
    // A field says what its widgets do not say themselves.
    let chain = || {
        iter::successors(Some(widget.clone()), |field| field.get::<Dict>("Parent"))
            .take(DEEPEST_FIELD)
    };
    let name = |key: &str| {
        chain()
            .find_map(|field| field.get::<Name>(key))
            .map(|name| name.as_str().to_owned())
    };
    let flags = chain()
        .find_map(|field| field.get::<u32>("Ff"))
        .unwrap_or(0);
    let is_inside = |glyph: &Glyph| area.contains(glyph.middle());
    let shown = match name("FT").as_deref() {
        Some("Btn") if flags & PUSH_BUTTON == 0 => {
            glyphs
                .extract_if(first_drawn.., |glyph| is_inside(glyph))
                .for_each(drop);
            check_box(
                name("AS")
                    .or(name("V"))
                    .is_some_and(|state| state != "Off" && !state.is_empty()),
            )
            .to_owned()
        }
        Some("Tx" | "Ch")
            if flags & PASSWORD == 0 && !glyphs[first_drawn..].iter().any(is_inside) =>
        {
            chain()
                .find_map(|field| value_of(&field))
                .unwrap_or_default()
        }
        _ => return,
    };
    let size = area.height().clamp(6.0, 10.0);
    let baseline = area.y0 + (area.height().min(2.0 * size) + 0.6 * size) / 2.0;
    let letters = Letters::Several(shown.split_whitespace().collect::<Vec<_>>().join(" "));
    let glyph = Glyph {
        letters,
        turn: 0,
        start: area.x0,
        end: area.x1,
        baseline,
        size,
        after_space: true,
        mark: None,
    };
    if !shown.trim().is_empty() {
        glyphs.push(glyph);
    }
}

/// A form field's text, or all that is chosen in its list.
fn value_of(field: &Dict) -> Option<String> {
    if let Some(text) = field.get("V") {
        return Some(decoded(text));
    }
    let chosen: Vec<String> = field.get::<Array>("V")?.iter().map(decoded).collect();
    Some(chosen.join(", "))
}

/// The rectangle around each run of `count` coordinates in a list.
fn areas(annotation: &Dict, key: &str, count: usize, transform: Affine) -> Vec<Rect> {
    let numbers: Vec<f64> = annotation
        .get::<Array>(key)
        .iter()
        .flat_map(|list| list.iter::<f32>())
        .map(f64::from)
        .collect();
    numbers
        .chunks_exact(count)
        .filter_map(|coordinates| around(coordinates, transform))
        .collect()
}

fn around(coordinates: &[f64], transform: Affine) -> Option<Rect> {
    let (points, _) = coordinates.as_chunks();
    points
        .iter()
        .map(|&[x, y]| transform * Point::new(x, y))
        .map(|corner| Rect::from_points(corner, corner))
        .reduce(|area, corner| area.union(corner))
}

/// Without a BOM it is in PDF's own encoding, which is Latin-1 but for some signs.
pub fn decoded(string: PdfString) -> String {
    const SIGNS: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž €";
    let bytes = string.as_bytes();
    let letter = |byte: &u8| {
        byte.checked_sub(0x80)
            .and_then(|index| SIGNS.chars().nth(index.into()))
            .unwrap_or(char::from(*byte))
    };
    let text = match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned(),
        None => bytes.iter().map(letter).collect(),
    };
    text.replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\0', "")
}
