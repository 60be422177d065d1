//! DrawingML, the shapes that slides, sheets and Word files share: their text, tables, charts,
//! diagrams and pictures.

mod chart;
pub mod equation;

use super::{
    PICTURE,
    labels::Numerals,
    model,
    model::{Block, Cell, Grid, Look, Shift, Text},
    symbols::Font,
};
use crate::office::{
    package::{Package, Related},
    xml::Element,
};

pub const OBJECT: &str = "has an embedded object";
/// In square centimetres. A smaller picture is a logo or an icon.
const LARGE_PICTURE: f64 = 25.0;
const UNITS_A_CENTIMETRE: f64 = 360_000.0;

/// Reads the shapes of one part.
#[derive(Clone, Copy)]
pub struct Drawing<'a> {
    pub package: &'a Package<'a>,
    pub related: &'a Related,
}

impl Drawing<'_> {
    /// Adds what a person sees of `element` to `blocks`.
    pub fn read(self, element: &Element, blocks: &mut Vec<Block>) {
        let is_hidden = element
            .children()
            .next()
            .and_then(|facts| facts.child("cNvPr"))
            .is_some_and(|facts| facts.is_true("hidden"));
        match element.name.as_str() {
            _ if is_hidden => {}
            // The second copy of a shape, kept for old readers.
            "Fallback" => {}
            "tbl" => {
                let table = self.table(element, blocks);
                blocks.push(Block::Table(table));
            }
            "chart" => blocks.extend(self.chart(element)),
            "relIds" => blocks.extend(self.diagram(element)),
            "pic" => {
                if is_large(element) {
                    blocks.push(Block::Unread(PICTURE));
                }
            }
            "oleObj" => blocks.push(Block::Unread(OBJECT)),
            _ if element.child("p").is_some() => {
                blocks.extend(paragraphs(element).map(Block::Paragraph))
            }
            _ => {
                for child in element.children() {
                    self.read(child, blocks);
                }
            }
        }
    }

    /// A chart or a diagram that is damaged costs only itself.
    fn chart(self, reference: &Element) -> Vec<Block> {
        let part = self.related.by_id(reference.get(":id")).unwrap_or_default();
        chart::read(&self.package.tree(part).unwrap_or_default())
    }

    fn diagram(self, reference: &Element) -> Vec<Block> {
        let data = self
            .package
            .tree(self.related.by_id(reference.get("dm")).unwrap_or_default())
            .unwrap_or_default();
        let bodies = data
            .find_all("pt")
            .into_iter()
            .filter_map(|point| point.child("t"));
        let blocks = led_by(
            "Diagram: ",
            bodies.flat_map(paragraphs).map(Block::Paragraph).collect(),
        );
        if data.name.is_empty() {
            vec![Block::Unread("has a diagram that cannot be read")]
        } else {
            blocks
        }
    }

    fn table(self, table: &Element, unread: &mut Vec<Block>) -> Grid {
        let mut grid = Grid::default();
        for row in table.all("tr") {
            let mut cells = Vec::new();
            for (column, cell) in (0..)
                .zip(row.all("tc"))
                .filter(|(_, cell)| !cell.is_true("hMerge") && !cell.is_true("vMerge"))
            {
                let mut blocks = Vec::new();
                self.read(cell, &mut blocks);
                let width = cell.number("gridSpan").unwrap_or(1);
                let height = cell.number("rowSpan").unwrap_or(1);
                cells.push(Cell {
                    width,
                    height,
                    ..Cell::new(column, model::flatten(blocks, unread))
                });
            }
            grid.add_row(cells);
        }
        grid
    }
}

/// Writes `lead` before the first text of `blocks`.
pub fn led_by(lead: &str, mut blocks: Vec<Block>) -> Vec<Block> {
    let texts = blocks.iter_mut().filter_map(|block| {
        if let Block::Paragraph(text) = block {
            Some(text)
        } else {
            None
        }
    });
    for text in texts.filter(|text| !text.is_blank()).take(1) {
        let rest = std::mem::replace(text, lead.into());
        text.append(&rest);
    }
    blocks
}

/// One with no size of its own fills a placeholder.
fn is_large(picture: &Element) -> bool {
    let side = |name: &str| {
        Some(picture.find("xfrm")?.child("ext")?.number::<f64>(name)? / UNITS_A_CENTIMETRE)
    };
    side("cx")
        .zip(side("cy"))
        .is_none_or(|(width, height)| width * height >= LARGE_PICTURE)
}

fn paragraphs(body: &Element) -> impl Iterator<Item = Text> {
    // By level: the numbering in use, and the last number.
    let mut counts = Vec::<(&str, usize)>::new();
    body.all("p").map(move |paragraph| {
        let mut own = Text::default();
        add_runs(paragraph, &mut own);
        let properties = paragraph.child("pPr");
        let level = properties
            .and_then(|properties| properties.number("lvl"))
            .unwrap_or(0)
            .min(8);
        let numbering = properties.and_then(|properties| properties.child("buAutoNum"));
        if own.is_blank() {
            return own;
        }
        counts.resize(level + 1, ("", 0));
        let scheme = numbering
            .and_then(|numbering| numbering.get("type"))
            .unwrap_or_default();
        let start = numbering
            .and_then(|numbering| numbering.number::<usize>("startAt"))
            .unwrap_or(1);
        counts[level] = (
            scheme,
            if counts[level].0 == scheme {
                counts[level].1.saturating_add(1)
            } else {
                start
            },
        );
        let mut text = if scheme.is_empty() {
            Text::default()
        } else {
            label(scheme, counts[level].1).as_str().into()
        };
        text.append(&own);
        text
    })
}

/// `scheme` is such as `alphaLcParenR`.
fn label(scheme: &str, number: usize) -> String {
    let is_upper = scheme.contains("Uc");
    let numerals = match scheme {
        _ if scheme.starts_with("alpha") => Numerals::Letters { is_upper },
        _ if scheme.starts_with("roman") => Numerals::Roman { is_upper },
        _ => Numerals::Arabic,
    };
    let before = if scheme.ends_with("Both") { "(" } else { "" };
    let after = if scheme.contains("Paren") {
        ")"
    } else if scheme.ends_with("Period") {
        "."
    } else {
        ""
    };
    format!("{before}{}{after} ", numerals.write(number))
}

fn add_runs(parent: &Element, text: &mut Text) {
    for child in parent.children() {
        match child.name.as_str() {
            "fld" if child.get("type") == Some("slidenum") => {}
            "r" | "fld" => add_run(child, text),
            "br" => text.push_plain("\n"),
            "oMath" | "oMathPara" => text.push_plain(&equation::linear(child)),
            "Fallback" | "pPr" => {}
            _ => add_runs(child, text),
        }
    }
}

fn add_run(run: &Element, text: &mut Text) {
    let blank = Element::default();
    let properties = run.child("rPr").unwrap_or(&blank);
    let baseline = properties
        .get("baseline")
        .and_then(|share| share.trim_end_matches('%').parse::<f64>().ok())
        .unwrap_or(0.0);
    let shift = if baseline > 0.0 {
        Shift::Raised
    } else if baseline < 0.0 {
        Shift::Lowered
    } else {
        Shift::None
    };
    let is_struck = properties
        .get("strike")
        .is_some_and(|strike| strike != "noStrike");
    let font_of = |name: &str| {
        properties
            .child(name)
            .and_then(|font| font.get("typeface"))
            .map_or(Font::Text, Font::named)
    };
    for letter in run
        .child("t")
        .map(Element::text)
        .unwrap_or_default()
        .chars()
    {
        let font = font_of(if ('\u{F020}'..='\u{F0FF}').contains(&letter) {
            "sym"
        } else {
            "latin"
        });
        text.push(
            letter.encode_utf8(&mut [0; 4]),
            Look {
                shift,
                is_struck,
                font,
                is_hidden: false,
            },
        );
    }
}
