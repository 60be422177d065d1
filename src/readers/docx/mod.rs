//! A Word document: its body by heading, then its headers, footers, notes and comments.

mod content;
mod numbering;
mod styles;

use std::{collections::HashMap, sync::Arc};

use content::Content;
use numbering::Numbering;
use styles::Styles;

use super::{
    drawing::Drawing,
    frame::Frame,
    render::{Renderer, TRACKED},
};
use crate::{
    base::limits,
    office::{package::Package, xml::Element},
    text::{Fault, Place},
};

const OTHER_PARTS: [(&str, &str); 5] = [
    ("header", "Header"),
    ("footer", "Footer"),
    ("footnotes", "Footnotes"),
    ("endnotes", "Endnotes"),
    ("comments", "Comments"),
];
/// The elements that are read whole, one at a time. Deleted rows and paragraphs are inside the last
/// two.
const UNITS: [&str; 10] = [
    "p",
    "tbl",
    "altChunk",
    "footnote",
    "endnote",
    "comment",
    "oMathPara",
    "Fallback",
    "del",
    "moveFrom",
];

pub fn read(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    let package = Package::open(
        bytes,
        "a Word document",
        limits::EXPANDED_BYTES,
        &out.heartbeat,
    )?;
    let main = package.main_part()?;
    let related = package.related(&main)?;
    let tree = |kind: &str| package.tree(related.of_kind(kind).next().unwrap_or_default());
    let styles = tree("styles")?;
    let styles = Styles::new(&styles);
    let mut numbering = Numbering::new(&tree("numbering")?);
    let mut notes = HashMap::new();
    let mut has_tracked_changes = false;

    let others = OTHER_PARTS.iter().flat_map(|(kind, title)| {
        related
            .of_kind(kind)
            .map(|part| (part, Place::Section((*title).into())))
    });
    for (part, place) in [(main.as_str(), Place::File)]
        .into_iter()
        .chain(others.filter(|(part, _)| package.has(part)))
    {
        let related = package.related(part)?;
        let drawing = Drawing {
            package: &package,
            related: &related,
        };
        let mut content = Content::new(drawing, &styles, &mut numbering, &mut notes);
        out.go_to(place)?;
        package.walk(
            part,
            |name| UNITS.contains(&name),
            |unit| {
                has_tracked_changes = has_tracked_changes || is_tracked(&unit);
                out.add_all(content.blocks(&unit))
            },
        )?;
    }
    if has_tracked_changes {
        out.send(Frame::Remark(TRACKED.to_owned()))?;
    }
    Ok(())
}

fn is_tracked(element: &Element) -> bool {
    matches!(element.name.as_str(), "ins" | "del" | "moveFrom")
        || element.children().any(is_tracked)
}
